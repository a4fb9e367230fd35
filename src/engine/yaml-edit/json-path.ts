/** Reads and writes parsed JSON with the paths that the YAML editor uses. */
import { isRecord, valueAt } from '../../base/json.ts';
import type { ScalarReader } from '../images/fields/image-field.ts';
import type { Assignment } from './set-value.ts';
import type { PathStep } from './yaml-file.ts';

function indexIn(list: readonly unknown[], step: Exclude<PathStep, string>): number {
  return typeof step === 'number'
    ? step
    : list.findLastIndex((item) => valueAt(item, step.key) === step.value);
}

export function jsonNodeAt(root: unknown, path: readonly PathStep[]): unknown {
  return path.reduce<unknown>((node, step) => {
    if (typeof step === 'string') return valueAt(node, step);
    return Array.isArray(node) ? node[indexIn(node, step)] : undefined;
  }, root);
}

export function jsonReaderOf(root: unknown): ScalarReader {
  return (path) => {
    const node = jsonNodeAt(root, path);
    return node === undefined || typeof node === 'object' ? undefined : String(node);
  };
}

/** A copy of `node` with one value set, and any missing parents created. */
export function withValue(node: unknown, { path: [step, ...path], value }: Assignment): unknown {
  if (step === undefined) return value;
  if (typeof step === 'string') {
    return { ...(isRecord(node) && node), [step]: withValue(valueAt(node, step), { path, value }) };
  }
  const list: unknown[] = Array.isArray(node) ? node : [];
  const index = indexIn(list, step);
  if (index in list) return list.with(index, withValue(list[index], { path, value }));
  return [
    ...list,
    withValue(typeof step === 'number' ? undefined : { [step.key]: step.value }, { path, value }),
  ];
}

/** The assignments that would build `node` at `path`. */
export function assignmentsOf(node: unknown, path: readonly PathStep[]): Assignment[] {
  if (Array.isArray(node)) return node.flatMap((item, index) => assignmentsOf(item, [...path, index]));
  if (isRecord(node))
    return Object.entries(node).flatMap(([key, item]) => assignmentsOf(item, [...path, key]));
  return node === undefined || node === null
    ? []
    : [{ path, value: typeof node === 'boolean' ? node : String(node) }];
}
