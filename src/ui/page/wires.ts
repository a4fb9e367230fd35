/** Routes edges at right angles through the gutters. Those that share an end share a trunk. */
import type { Link } from '../protocol.ts';
import { BADGE_ROOM, badgeEnd, CARD_HEIGHT, type Card, hasBadge, type Layout } from './layout.ts';

const CORNER = 8;
const ARROW = 5;
/** How far from a card's corner an edge within a column leaves and arrives. */
const LOOP = 12;
const BADGE_STEP = 21;
/** Offsets from the gutter's middle. They are dealt out in turn, so that neighbouring trunks stay apart. */
const CHANNELS = [-3, 4, -10];

type Point = readonly [x: number, y: number];

export interface Wire {
  link: Link;
  path: string;
  arrow: string;
  top: number;
  bottom: number;
  trunkX: number;
  /** The middle of its badge. */
  badge: Point | undefined;
}

export function wiresOf({ links, cards, cardWidth, columns }: Layout): Wire[] {
  const channels = new Map<string, number>();
  const turns = new Map<unknown, number>();
  const turnAt = (place: unknown) => {
    const turn = turns.get(place) ?? 0;
    turns.set(place, turn + 1);
    return turn;
  };
  const trunkOf = (link: Link, to: Card) => {
    const hub = badgeEnd(link) === 'to' ? link.from : link.to;
    const before = columns[columns.indexOf(to.column) - 1];
    const key = `${hub} ${to.column.stage} ${link.access?.state === 'refused'}`;
    const channel = channels.get(key) ?? CHANNELS[turnAt(to.column) % CHANNELS.length] ?? 0;
    channels.set(key, channel);
    return before ? before.trunkX + channel : 6;
  };

  return links.flatMap((link) => {
    const [from, to] = [cards.get(link.from), cards.get(link.to)];
    if (!from || !to) return [];
    const end = badgeEnd(link);
    const shift = hasBadge(link) ? stagger(turnAt(`${end} ${link[end]}`)) : 0;
    const isForward = from.column.x < to.column.x;
    const start: Point = isForward
      ? [from.column.x + cardWidth, from.y + CARD_HEIGHT / 2 + (end === 'from' ? shift : 0)]
      : [from.column.x, from.y + CARD_HEIGHT - LOOP];
    const isLoop = !isForward && !hasBadge(link);
    const finish: Point = [
      to.column.x,
      to.y + (isLoop ? LOOP : CARD_HEIGHT / 2 + (end === 'to' ? shift : 0)),
    ];
    const trunkX = isLoop ? to.column.x - LOOP - 2 : trunkOf(link, to);
    const badge: Point =
      end === 'to' ? [finish[0] - BADGE_ROOM / 2 - 10, finish[1]] : [start[0] + BADGE_ROOM / 2 + 5, start[1]];
    return {
      link,
      path: elbow(start, trunkX, finish),
      arrow: `M${finish}l${-ARROW - 1},${-ARROW + 1}v${2 * ARROW - 2}z`,
      top: Math.min(start[1], finish[1]),
      bottom: Math.max(start[1], finish[1]),
      trunkX,
      badge: hasBadge(link) ? badge : undefined,
    };
  });
}

/** 0, then one step down, then one up. */
function stagger(turn: number): number {
  return (((turn + 1) % 3) - 1) * BADGE_STEP;
}

function elbow([x1, y1]: Point, x: number, [x2, y2]: Point): string {
  const bend = Math.sign(y2 - y1) * Math.min(CORNER, Math.abs(y2 - y1) / 2);
  const entry = x - Math.sign(x - x1) * CORNER;
  return `M${x1},${y1}H${entry}Q${x},${y1} ${x},${y1 + bend}V${y2 - bend}Q${x},${y2} ${x + CORNER},${y2}H${x2}`;
}
