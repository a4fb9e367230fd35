/** Follows aliases and `<<` merges, as Helm and kustomize do when they read a file. */
import { isAlias, isMap, isSeq, type ParsedNode } from 'yaml';
import { cannotEdit } from './failure.ts';
import { childrenOf, type PathStep, scalarText, type YamlFile, type YamlPath } from './yaml-file.ts';

const MERGE = '<<';

/** A node, and the path at which it is written. */
interface WrittenNode {
  node: ParsedNode;
  path: YamlPath;
}

export interface ResolvedPath extends WrittenNode {
  missing: readonly PathStep[];
  /** The map that has the path's last key only through a merge. */
  mergedInto?: WrittenNode;
}

const anchorsByDocument = new WeakMap<ParsedNode, Map<ParsedNode, WrittenNode | undefined>>();

/** The deepest node that a reader finds on a path. It is never an alias. */
export function resolvePath(file: YamlFile, document: number, path: readonly PathStep[]): ResolvedPath {
  const top = file.documents[document]?.contents;
  if (!top) throw cannotEdit(`the file has no document ${document + 1}`, 'Check the file');
  const follow = (written: WrittenNode): WrittenNode => {
    if (!isAlias(written.node)) return written;
    const anchor = anchorsOf(top).get(written.node);
    if (anchor) return anchor;
    throw cannotEdit(
      `the alias on line ${file.lineAt(written.node.range[0])} names no value above it`,
      'Put its anchor on an earlier value',
    );
  };

  let current: WrittenNode = { node: top, path: [] };
  let mergedInto: WrittenNode | undefined;
  for (const [index, step] of path.entries()) {
    const child = childAt(current, step, follow);
    if (!child) return { ...current, missing: path.slice(index) };
    const isOwn = typeof step !== 'string' || childrenOf(current.node).some(([key]) => key === step);
    mergedInto = isOwn ? undefined : current;
    current = child;
  }
  return { ...current, missing: [], mergedInto };
}

type Follow = (written: WrittenNode) => WrittenNode;

function childAt(parent: WrittenNode, step: PathStep, follow: Follow): WrittenNode | undefined {
  if (typeof step === 'string') return entryOf(parent, step, follow);
  const items = isSeq(parent.node) ? writtenChildren(parent) : [];
  const item =
    typeof step === 'number'
      ? items[step]
      : items.findLast((one) => scalarText(entryOf(follow(one), step.key, follow)?.node) === step.value);
  return item && follow(item);
}

/** As in Go's parser, a merge replaces the keys above it, and of several merged maps the first counts. */
function entryOf(map: WrittenNode, key: string, follow: Follow): WrittenNode | undefined {
  const entries = isMap(map.node) ? writtenChildren(map) : [];
  // Maps can merge each other in a circle, or many times over.
  const seen = new Set([map.node]);
  for (let entry = entries.pop(); entry; entry = entries.pop()) {
    if (entry.path.at(-1) === key) return follow(entry);
    if (entry.path.at(-1) !== MERGE) continue;
    const merged = follow(entry);
    for (const source of isSeq(merged.node) ? writtenChildren(merged).map(follow).reverse() : [merged]) {
      if (!seen.has(source.node)) entries.push(...writtenChildren(source));
      seen.add(source.node);
    }
  }
  return undefined;
}

function writtenChildren({ node, path }: WrittenNode): WrittenNode[] {
  return childrenOf(node).map(([step, child]) => ({ node: child, path: [...path, step] }));
}

/** What each alias of a document names: the last anchor of that name above it. */
function anchorsOf(top: ParsedNode): ReadonlyMap<ParsedNode, WrittenNode | undefined> {
  const known = anchorsByDocument.get(top);
  if (known) return known;
  const byAlias = new Map<ParsedNode, WrittenNode | undefined>();
  const byName = new Map<string, WrittenNode>();
  const visit = (written: WrittenNode) => {
    const { node } = written;
    if (isAlias(node)) byAlias.set(node, byName.get(node.source));
    else if (node.anchor) byName.set(node.anchor, written);
    writtenChildren(written).forEach(visit);
  };
  visit({ node: top, path: [] });
  anchorsByDocument.set(top, byAlias);
  return byAlias;
}
