/** The editor's paths, on parsed JSON. */
import { isRecord, valueAt } from '../../base/json.ts';
import type { Assignment } from '../../engine/yaml-edit/set-value.ts';
import type { Step } from '../../engine/yaml-edit/yaml-file.ts';
import type { Reader } from './slots.ts';

function positionIn(list: readonly unknown[], step: Exclude<Step, string>): number {
  return typeof step === 'number'
    ? step
    : list.findLastIndex((item) => valueAt(item, step.key) === step.value);
}

export function nodeIn(root: unknown, path: readonly Step[]): unknown {
  return path.reduce<unknown>((node, step) => {
    if (typeof step === 'string') return valueAt(node, step);
    return Array.isArray(node) ? node[positionIn(node, step)] : undefined;
  }, root);
}

export function readerOf(root: unknown): Reader {
  return (path) => {
    const node = nodeIn(root, path);
    return node === undefined || typeof node === 'object' ? undefined : String(node);
  };
}

/** A copy of `node` with one value set, and whatever leads to it added. */
export function withValue(node: unknown, { path: [step, ...path], value }: Assignment): unknown {
  if (step === undefined) return value;
  if (typeof step === 'string') {
    return { ...(isRecord(node) && node), [step]: withValue(valueAt(node, step), { path, value }) };
  }
  const list: unknown[] = Array.isArray(node) ? node : [];
  const index = positionIn(list, step);
  if (index in list) return list.with(index, withValue(list[index], { path, value }));
  return [
    ...list,
    withValue(typeof step === 'number' ? undefined : { [step.key]: step.value }, { path, value }),
  ];
}

/** The assignments that would build `node` at `path`. */
export function assignmentsOf(node: unknown, path: readonly Step[]): Assignment[] {
  if (Array.isArray(node)) return node.flatMap((item, index) => assignmentsOf(item, [...path, index]));
  if (isRecord(node))
    return Object.entries(node).flatMap(([key, item]) => assignmentsOf(item, [...path, key]));
  return node === undefined || node === null
    ? []
    : [{ path, value: typeof node === 'boolean' ? node : String(node) }];
}
