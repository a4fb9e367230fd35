import { isAlias, isScalar, type ParsedNode } from 'yaml';
import { Failure } from '../../base/failure.ts';
import { type Quote, spell } from './spelling.ts';
import { type Leaf, parseForEditing, stringOf, type YamlFile } from './yaml-file.ts';

/** Text to put in place of the characters from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

const quotes: Readonly<Record<string, Quote>> = { QUOTE_DOUBLE: '"', QUOTE_SINGLE: "'" };

export function isBlockScalar(node: ParsedNode): boolean {
  return isScalar(node) && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');
}

/** A scalar's value, without the line break that ends a block. */
export function scalarValue(node: ParsedNode): string | undefined {
  return isBlockScalar(node) ? stringOf(node)?.trim() : stringOf(node);
}

/** Why this node's value can't be replaced with a string, if it can't. */
export function obstacleTo(node: ParsedNode): string | undefined {
  if (isAlias(node)) return 'is an alias, whose value lives at its anchor';
  if (!isScalar(node)) return 'is a map or a list';
  if (node.tag && node.tag !== 'tag:yaml.org,2002:str') return 'has a tag other than !!str';
  if (isBlockScalar(node) && !/^\S+$/.test(scalarValue(node) ?? ''))
    return 'is a block of more than one word';
  return undefined;
}

/** Gives scalars new values and changes no other byte. The result is parsed again to prove it. */
export function replaceValues(
  file: YamlFile,
  values: ReadonlyMap<Leaf, string | boolean>,
): Promise<YamlFile> {
  const splices = [...values].map(([leaf, value]) => replacement(file.text, leaf, value));
  const wanted = file.leaves.map((leaf) => describeLeaf(leaf, values.get(leaf)?.toString()));
  return applyAndConfirm(file, splices, ({ leaves }) => sameLeaves(leaves, wanted));
}

function replacement(text: string, { node, inFlow }: Leaf, value: string | boolean): Splice {
  const obstacle = obstacleTo(node);
  if (obstacle) throw cannotEdit(`the value ${obstacle}`);
  const [start, end] = node.range;
  if (isBlockScalar(node)) {
    const old = scalarValue(node) ?? '';
    const at = text.lastIndexOf(old, end - old.length);
    return { start: at, end: at + old.length, text: String(value) };
  }
  const spelled = spell(value, (isScalar(node) && quotes[node.type ?? '']) || '', inFlow);
  if (start < end) return { start, end, text: spelled };
  // An empty value has no bytes of its own, so it may touch its colon or its comment.
  const before = /\s/.test(text[start - 1] ?? ' ') ? '' : ' ';
  return { start, end, text: `${before}${spelled}${text[start] === '#' ? ' ' : ''}` };
}

export async function applyAndConfirm(
  file: YamlFile,
  splices: readonly Splice[],
  isRight: (edited: YamlFile) => boolean,
): Promise<YamlFile> {
  let text = '';
  let copied = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    text += file.text.slice(copied, splice.start) + splice.text;
    copied = splice.end;
  }
  const edited = await parseForEditing(text + file.text.slice(copied), file.encoding).catch(
    (error: unknown) => {
      if (error instanceof Failure) return undefined;
      throw error;
    },
  );
  if (!edited || !isRight(edited)) throw cannotEdit('the edit would change more than that value');
  return edited;
}

/** A leaf's place and meaning, whatever its spelling. */
export function describeLeaf({ document, path, node }: Leaf, newValue?: string): string {
  const old = stringOf(node);
  const value = newValue === undefined ? old : old?.replace(scalarValue(node) ?? '', () => newValue);
  return JSON.stringify([document, path, node.anchor, value ?? [node.toString()]]);
}

export function sameLeaves(leaves: readonly Leaf[], wanted: readonly string[]): boolean {
  return (
    leaves.length === wanted.length && leaves.every((leaf, index) => describeLeaf(leaf) === wanted[index])
  );
}

export function cannotEdit(why: string, fix = 'Write the value out as a plain or quoted string'): Failure {
  return new Failure('UpdateFailed', why, { fix });
}
