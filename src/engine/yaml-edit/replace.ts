import { isAlias, isScalar, type ParsedNode } from 'yaml';
import { Failure } from '../../base/failure.ts';
import { cannotEdit } from './failure.ts';
import { formatScalar, type Quote } from './format-scalar.ts';
import { type Leaf, parseForEditing, scalarText, type YamlFile } from './yaml-file.ts';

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
  return isBlockScalar(node) ? scalarText(node)?.trim() : scalarText(node);
}

/** Why this node's value can't be replaced with a string, if it can't. */
export function whyNotReplaceable(node: ParsedNode): string | undefined {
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
  const wanted = file.leaves.map((leaf) => leafSignature(leaf, values.get(leaf)?.toString()));
  return spliceAndVerify(file, splices, ({ leaves }) => sameLeaves(leaves, wanted));
}

function replacement(text: string, { node, inFlow }: Leaf, value: string | boolean): Splice {
  const obstacle = whyNotReplaceable(node);
  if (obstacle) throw cannotEdit(`the value ${obstacle}`);
  const [start, end] = node.range;
  if (isBlockScalar(node)) {
    const old = scalarValue(node) ?? '';
    const at = text.lastIndexOf(old, end - old.length);
    return { start: at, end: at + old.length, text: String(value) };
  }
  const formatted = formatScalar(value, (isScalar(node) && quotes[node.type ?? '']) || '', inFlow);
  if (start < end) return { start, end, text: formatted };
  // An empty value has zero width, so it may need a space after its colon or before its comment.
  const before = /\s/.test(text[start - 1] ?? ' ') ? '' : ' ';
  return { start, end, text: `${before}${formatted}${text[start] === '#' ? ' ' : ''}` };
}

export async function spliceAndVerify(
  file: YamlFile,
  splices: readonly Splice[],
  isExpected: (edited: YamlFile) => boolean,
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
  if (!edited || !isExpected(edited)) throw cannotEdit('the edit would change more than that value');
  return edited;
}

/** A comparable string of a leaf's path and value, independent of quoting. */
export function leafSignature({ document, path, node }: Leaf, newValue?: string): string {
  const old = scalarText(node);
  const value = newValue === undefined ? old : old?.replace(scalarValue(node) ?? '', () => newValue);
  return JSON.stringify([document, path, node.anchor, value ?? [node.toString()]]);
}

export function sameLeaves(leaves: readonly Leaf[], wanted: readonly string[]): boolean {
  return (
    leaves.length === wanted.length && leaves.every((leaf, index) => leafSignature(leaf) === wanted[index])
  );
}
