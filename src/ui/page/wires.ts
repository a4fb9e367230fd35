/** Routes edges at right angles through the gutters. Edges that share an end share a vertical trunk. */
import type { ItemLink } from '../protocol.ts';
import { BADGE_WIDTH, badgeEnd, CARD_HEIGHT, type Card, type GraphLayout, hasBadge } from './layout.ts';

const CORNER = 8;
const ARROW = 5;
/** How far from a card's corner an edge within a column leaves and arrives. */
const LOOP = 12;
const BADGE_STEP = 21;
/** Offsets from the gutter's middle, assigned round-robin so that neighbouring trunks stay apart. */
const CHANNELS = [-3, 4, -10];

type Point = readonly [x: number, y: number];

export interface Wire {
  link: ItemLink;
  path: string;
  arrow: string;
  top: number;
  bottom: number;
  trunkX: number;
  /** The middle of its badge. */
  badge: Point | undefined;
}

export function wiresOf({ links, cards, cardWidth, columns }: GraphLayout): Wire[] {
  const channels = new Map<string, number>();
  const counters = new Map<unknown, number>();
  const nextIndex = (place: unknown) => {
    const index = counters.get(place) ?? 0;
    counters.set(place, index + 1);
    return index;
  };
  const trunkOf = (link: ItemLink, to: Card) => {
    const hub = badgeEnd(link) === 'to' ? link.from : link.to;
    const before = columns[columns.indexOf(to.column) - 1];
    const key = `${hub} ${to.column.stage} ${link.access?.state === 'refused'}`;
    const channel = channels.get(key) ?? CHANNELS[nextIndex(to.column) % CHANNELS.length] ?? 0;
    channels.set(key, channel);
    return before ? before.trunkX + channel : 6;
  };

  return links.flatMap((link) => {
    const [from, to] = [cards.get(link.from), cards.get(link.to)];
    if (!from || !to) return [];
    const end = badgeEnd(link);
    const shift = hasBadge(link) ? stagger(nextIndex(`${end} ${link[end]}`)) : 0;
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
      end === 'to'
        ? [finish[0] - BADGE_WIDTH / 2 - 10, finish[1]]
        : [start[0] + BADGE_WIDTH / 2 + 5, start[1]];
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
function stagger(index: number): number {
  return (((index + 1) % 3) - 1) * BADGE_STEP;
}

function elbow([x1, y1]: Point, x: number, [x2, y2]: Point): string {
  const bend = Math.sign(y2 - y1) * Math.min(CORNER, Math.abs(y2 - y1) / 2);
  const entry = x - Math.sign(x - x1) * CORNER;
  return `M${x1},${y1}H${entry}Q${x},${y1} ${x},${y1 + bend}V${y2 - bend}Q${x},${y2} ${x + CORNER},${y2}H${x2}`;
}
