/** An edit of a file as a list of values, which can be made again in another version of that file. */
import { isScalar, isSeq } from 'yaml';
import { resolvePath } from './anchors.ts';
import { scalarValue } from './replace.ts';
import { getValue, setSharedValue } from './set-value.ts';
import { type Leaf, nodeAt, type PathStep, type YamlFile } from './yaml-file.ts';

export interface ValueEdit {
  path: readonly PathStep[];
  value: string | boolean;
  /** Undefined for a value that was added. */
  was?: string | undefined;
}

/** The values that `after` has changed or added in the first document. */
export function editsBetween(before: YamlFile, after: YamlFile): ValueEdit[] {
  return after.leaves.flatMap((leaf) => {
    const { document, node } = leaf;
    const old = nodeAt(before.documents[0]?.contents, leaf.path);
    const [text, was] = [scalarValue(node), old && scalarValue(old)];
    if (document > 0 || text === undefined || text === was) return [];
    const path = pathByNames(leaf, before, after);
    // The path of the entry's other values has its name.
    if (path.at(-1) === 'name' && typeof path.at(-2) === 'object') return [];
    const isTrue = text === 'true' && isScalar(node) && node.type === 'PLAIN';
    return [{ path, value: isTrue || text, was }];
  });
}

/** Names a list's entry by its `name` where that tells it apart, since its position may change. */
function pathByNames({ path }: Leaf, before: YamlFile, after: YamlFile): PathStep[] {
  return path.map((step, depth) => {
    if (typeof step === 'string') return step;
    const item = path.slice(0, depth + 1);
    const name = getValue(after, [...item, 'name']);
    if (name === undefined || (getValue(before, [...item, 'name']) ?? name) !== name) return step;
    const byName = { key: 'name', value: name };
    const found = resolvePath(after, 0, [...item.slice(0, -1), byName]);
    return found.path.at(-1) === step ? byName : step;
  });
}

export function hasEdit(file: YamlFile, { path, value }: ValueEdit): boolean {
  return typeof path.at(-1) === 'number'
    ? itemsOf(file, path.slice(0, -1)).includes(String(value))
    : getValue(file, path) === String(value);
}

/** Undefined stands for an item that is no scalar. */
function itemsOf(file: YamlFile, list: readonly PathStep[]): Array<string | undefined> {
  const { node, missing } = resolvePath(file, 0, list);
  return missing.length === 0 && isSeq(node) ? node.items.map((item) => scalarValue(item)) : [];
}

/** Returns the same file if it has the value already, or no longer has the place. */
export async function applyEdit(file: YamlFile, { path, value, was }: ValueEdit): Promise<YamlFile> {
  if (typeof path.at(-1) !== 'number') {
    const isGone = was !== undefined && getValue(file, path) === undefined;
    return isGone ? file : setSharedValue(file, { path, value, needsItems: true });
  }
  const list = path.slice(0, -1);
  const items = itemsOf(file, list);
  const index = was === undefined ? items.length : items.indexOf(was);
  return index < 0 || items.includes(String(value))
    ? file
    : setSharedValue(file, { path: [...list, index], value });
}
