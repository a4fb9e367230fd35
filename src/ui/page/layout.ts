/** Places cards in a grid, with a column for each stage and a lane for each namespace. */
import { groupBy } from '../../base/collections.ts';
import type { Item, ItemLink } from '../protocol.ts';
import type { Model } from './model.ts';
import { byName } from './selection.ts';
import { isDrawn, stageOf, stages, WORKLOAD } from './stages.ts';

export const CARD_HEIGHT = 62;
const ROW = CARD_HEIGHT + 12;
const LANE_HEAD = 38;
const LANE_FOOT = 6;
const MARGIN = 20;
const CARD_WIDTH = { min: 148, max: 260 };
const GUTTER = 40;
/** The extra width of a gutter on the side that has badges. */
export const BADGE_WIDTH = 78;

export interface Card {
  item: Item;
  column: StageColumn;
  y: number;
}

export interface StageColumn {
  stage: number;
  title: string;
  x: number;
  /** Where the gutter to its right has room for vertical lines. */
  trunkX: number;
}

export interface NamespaceLane {
  namespace: string;
  y: number;
  height: number;
}

export interface GraphLayout {
  width: number;
  height: number;
  cardWidth: number;
  columns: readonly StageColumn[];
  lanes: readonly NamespaceLane[];
  /** By lane, then column, then row. */
  cards: ReadonlyMap<string, Card>;
  links: readonly ItemLink[];
}

/** A badge sits at the end that has fewer edges: many policies feed one automation, one source many users. */
export function badgeEnd({ relation }: ItemLink): 'from' | 'to' {
  return relation === 'choice' || relation === 'commit' ? 'from' : 'to';
}

export function hasBadge({ access }: ItemLink): boolean {
  return access?.state === 'refused' || (access?.state === 'allowed' && access.by !== 'open references');
}

export function layOut(model: Model, items: readonly Item[], availableWidth: number): GraphLayout {
  const ids = new Set(items.map(({ id }) => id));
  const links = [...model.links.values()].filter(
    (link) => ids.has(link.from) && ids.has(link.to) && isDrawn(link, model),
  );
  const { columns, cardWidth, width } = placeColumns(model, items, links, availableWidth);
  const cards = new Map<string, Card>();
  const lanes: NamespaceLane[] = [];
  let top = 0;
  for (const [namespace, members] of groupBy(items.toSorted(byName), (item) => item.namespace)) {
    let bottom = top;
    for (const { item, column, row } of placeRows(model, members, columns)) {
      const y = top + LANE_HEAD + row * ROW;
      cards.set(item.id, { item, column, y });
      bottom = Math.max(bottom, y + ROW + LANE_FOOT);
    }
    lanes.push({ namespace, y: top, height: bottom - top });
    top = bottom;
  }
  return { width, height: top, cardWidth, columns, lanes, cards, links };
}

function placeColumns(
  model: Model,
  items: readonly Item[],
  links: readonly ItemLink[],
  availableWidth: number,
) {
  const badged = (end: 'from' | 'to') => {
    const ids = links.filter((link) => hasBadge(link) && badgeEnd(link) === end).map((link) => link[end]);
    return new Set(model.pick(ids).map(stageOf));
  };
  const [badgedBefore, badgedAfter] = [badged('to'), badged('from')];
  const used = new Set(items.map(stageOf));
  const spacing =
    2 * MARGIN + (used.size - 1) * GUTTER + (badgedBefore.size + badgedAfter.size) * BADGE_WIDTH;
  const fitting = Math.floor((availableWidth - spacing) / used.size);
  const cardWidth = Math.min(Math.max(fitting, CARD_WIDTH.min), CARD_WIDTH.max);

  const columns: StageColumn[] = [];
  let next = MARGIN;
  for (const [stage, { title }] of stages.entries()) {
    if (!used.has(stage)) continue;
    const x = next + (badgedBefore.has(stage) ? BADGE_WIDTH : 0);
    next = x + cardWidth + (badgedAfter.has(stage) ? BADGE_WIDTH : 0) + GUTTER;
    columns.push({ stage, title, x, trunkX: next - GUTTER / 2 - 3 });
  }
  return { columns, cardWidth, width: Math.max(next - GUTTER + MARGIN, availableWidth) };
}

/** Aligns each card with its topmost upstream card if there is room, so that a chain reads as one line. */
function placeRows(model: Model, members: readonly Item[], columns: readonly StageColumn[]) {
  const placed = new Map<string, { item: Item; column: StageColumn; row: number }>();
  const byStage = groupBy(members, stageOf);
  const levelOf = ({ id }: Item) =>
    model
      .into(id)
      .filter((link) => isDrawn(link, model))
      .reduce((level, { from }) => Math.min(level, placed.get(from)?.row ?? level), Number.MAX_SAFE_INTEGER);
  const workloads = new Set(byStage.get(WORKLOAD)?.map(({ id }) => id));
  for (const column of columns) {
    const preferred = (byStage.get(column.stage) ?? []).map((item) => ({ item, level: levelOf(item) }));
    let free = 0;
    for (const { item, level } of preferred.sort((a, b) => a.level - b.level)) {
      const row = level === Number.MAX_SAFE_INTEGER ? free : Math.max(free, level);
      placed.set(item.id, { item, column, row });
      free = row + Math.max(1, model.outOf(item.id).filter(({ to }) => workloads.has(to)).length);
    }
  }
  return placed.values();
}

const distanceByKey: Record<string, ((from: Card, to: Card) => number | false) | undefined> = {
  ArrowDown: (from, to) => to.column === from.column && to.y > from.y && to.y - from.y,
  ArrowUp: (from, to) => to.column === from.column && to.y < from.y && from.y - to.y,
  ArrowRight: (from, to) => to.column.x > from.column.x && sidewaysDistance(from, to),
  ArrowLeft: (from, to) => to.column.x < from.column.x && sidewaysDistance(from, to),
  Home: (_, to) => to.y,
  End: (_, to) => -to.y,
};

/** The next column always wins, so that every card can be reached. */
function sidewaysDistance(from: Card, to: Card): number {
  return Math.abs(to.column.stage - from.column.stage) * 1e9 + Math.abs(to.y - from.y);
}

/** The card that a navigation key moves to. */
export function cardAfter({ cards }: GraphLayout, id: string, key: string): string | undefined {
  const [from, distanceTo] = [cards.get(id), distanceByKey[key]];
  if (!from || !distanceTo) return undefined;
  let best = { id, distance: Infinity };
  for (const to of cards.values()) {
    const distance = distanceTo(from, to);
    if (distance !== false && distance < best.distance) best = { id: to.item.id, distance };
  }
  return best.id;
}
