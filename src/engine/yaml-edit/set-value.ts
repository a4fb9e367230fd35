import { isAlias, isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { formatFieldPath } from '../../base/field-path.ts';
import { resolvePath } from './anchors.ts';
import { cannotEdit, missingListItem } from './failure.ts';
import { insertionSplices } from './insert.ts';
import { leafSignature, replaceValues, sameLeaves, scalarValue, spliceAndVerify } from './replace.ts';
import {
  childrenOf,
  type Leaf,
  nodeAt,
  type PathMatch,
  type PathStep,
  scalarText,
  type YamlFile,
  type YamlPath,
} from './yaml-file.ts';

export interface Assignment {
  /** Counted from 0, which is the default. */
  document?: number;
  path: readonly PathStep[];
  value: string | boolean;
  /** The positions in the path must exist, since an item with only this value would be of no use. */
  needsItems?: boolean;
}

function matchPath(file: YamlFile, document: number, path: readonly PathStep[]): PathMatch {
  let node = file.documents[document]?.contents;
  if (!node) throw cannotEdit(`the file has no document ${document + 1}`, 'Check the file');
  const found: Array<string | number> = [];
  for (const step of path) {
    const child: [string | number, ParsedNode] | undefined = childrenOf(node).findLast(([key, value]) =>
      typeof step === 'object'
        ? isSeq(node) && scalarText(nodeAt(value, [step.key])) === step.value
        : key === step,
    );
    if (!child) break;
    found.push(child[0]);
    node = child[1];
  }
  return { node, found, missing: path.slice(found.length) };
}

/** The text of the scalar at a path; undefined if there is none. It may be behind an alias or a merge. */
export function getValue(file: YamlFile, path: readonly PathStep[], document = 0): string | undefined {
  const { node, missing } = resolvePath(file, document, path);
  return missing.length === 0 ? scalarValue(node) : undefined;
}

/**
 * Sets one value with the smallest diff, adding missing keys and list entries in the file's own style.
 * Returns the same file if the value is already set. Refuses an edit that would reach other places.
 */
export async function setValue(file: YamlFile, assignment: Assignment): Promise<YamlFile> {
  const location = matchPath(file, assignment.document ?? 0, assignment.path);
  if (location.missing.length > 0) requireUnshared(location);
  return setAt(file, location, assignment);
}

/**
 * As `setValue`, but a value behind an alias is set at its anchor, and so for all that share it. A value that its
 * map has only through a merge gets a key in that map.
 */
export async function setSharedValue(file: YamlFile, assignment: Assignment): Promise<YamlFile> {
  const { document = 0, path, value, needsItems } = assignment;
  const resolved = resolvePath(file, document, path);
  const { node, missing, mergedInto } = resolved;
  if (missing.length === 0 && scalarValue(node) === String(value)) return file;
  if (needsItems) requireItems(path, missing, isSeq(node) ? childrenOf(node).length : 0);
  const location =
    mergedInto && isScalar(node)
      ? { node: mergedInto.node, found: mergedInto.path, missing: path.slice(-1) }
      : { node, found: resolved.path, missing };
  return setAt(file, location, assignment);
}

function requireItems(path: readonly PathStep[], missing: readonly PathStep[], length: number): void {
  const depth = missing.findIndex((step) => typeof step === 'number');
  const index = missing[depth];
  if (typeof index !== 'number') return;
  const list = path.slice(0, path.length - missing.length + depth).filter((step) => typeof step !== 'object');
  throw missingListItem(list, index, depth === 0 ? length : 0);
}

async function setAt(file: YamlFile, location: PathMatch, assignment: Assignment): Promise<YamlFile> {
  const { document = 0, path, value } = assignment;
  const { node, found, missing } = location;
  if (missing.length === 0) {
    const leaf = file.leaves.find((candidate) => candidate.node === node);
    if (!leaf) throw cannotEdit(`${nameOf(found)} is a map or a list`, 'Name a single value inside it');
    return scalarValue(node) === String(value) ? file : replaceValues(file, new Map([[leaf, value]]));
  }

  requireExtensible(location);
  const others = file.leaves.filter((leaf) => leaf.node !== node).map((leaf) => leafSignature(leaf));
  return spliceAndVerify(file, insertionSplices(file, document, location, value), (edited) => {
    const added = matchPath(edited, document, [...found, ...missing]).found.slice(0, found.length + 1);
    const isOld = (leaf: Leaf) =>
      leaf.document !== document || added.some((step, index) => leaf.path[index] !== step);
    return (
      getValue(edited, path, document) === String(value) && sameLeaves(edited.leaves.filter(isOld), others)
    );
  });
}

function requireUnshared({ node, found, missing }: PathMatch): void {
  const name = nameOf(found);
  const writeOut = 'Write that part out in full';
  if (isAlias(node)) throw cannotEdit(`${name} is an alias, so an edit would reach other places`, writeOut);
  // A `<<` merge is shallow: a new key would hide everything under the merged key of the same name.
  if (missing.length > 1 && nodeAt(node, ['<<'])) throw cannotEdit(`${name} merges another map`, writeOut);
}

function requireExtensible({ node, found, missing }: PathMatch): void {
  const name = nameOf(found);
  const next = (index: number) => (index === 0 ? childrenOf(node).length : 0);
  if (missing.some((step, index) => typeof step === 'number' && step !== next(index))) {
    throw cannotEdit(
      `a list at or below ${name} is too short for that position`,
      'Correct the file or the path',
    );
  }
  const wantsMap = typeof missing[0] === 'string';
  const isNull =
    isScalar(node) && node.type === 'PLAIN' && /^(?:|~|null|Null|NULL)$/.test(scalarText(node) ?? '');
  if (!isNull && !(wantsMap ? isMap(node) : isSeq(node))) {
    throw cannotEdit(`${name} is not a ${wantsMap ? 'map' : 'list'}`, 'Correct the file or the path');
  }
}

function nameOf(path: YamlPath): string {
  return path.length > 0 ? formatFieldPath(path) : 'the document';
}
