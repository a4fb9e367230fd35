import { isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { cannotEdit } from './failure.ts';
import { formatScalar } from './format-scalar.ts';
import { isBlockScalar, type Splice } from './replace.ts';
import {
  childrenOf,
  isFlow,
  lineStart,
  nodeAt,
  type PathMatch,
  type PathStep,
  type YamlFile,
} from './yaml-file.ts';

type NewNode = string | boolean | [NewNode] | Map<string, NewNode>;

/** How far a file indents a map, and a list, under its key. */
interface IndentStyle {
  map: number;
  list: number;
}

/** The text that adds what is `missing` below `node`, which is a collection or null. */
export function insertionSplices(
  file: YamlFile,
  document: number,
  { node, found, missing }: PathMatch,
  value: string | boolean,
): Splice[] {
  const { text } = file;
  const newNode = buildNode(missing, value);
  const top = file.documents[document]?.contents ?? node;
  const parent = found.length > 0 ? nodeAt(top, found.slice(0, -1)) : undefined;
  const last = childrenOf(node).at(-1)?.[1];
  const [start, end] = node.range;

  if (last ? isFlow(node) : isFlow(parent)) {
    const formatted = flowText(newNode, /^\{\s*"/.test(text.slice(top.range[0], top.range[1])));
    if (!last) return [{ start, end, text: start === end ? ` ${formatted}` : formatted }];
    return [{ start: last.range[1], end: last.range[1], text: `, ${formatted.slice(1, -1)}` }];
  }

  const style = detectIndentStyle(text, top);
  const lines = (indent: number) => blockLines(newNode, style).map((line) => ' '.repeat(indent) + line);
  if (last) return [linesAfter(text, contentEnd(text, last), lines(columnOf(text, node)))];

  const step = isMap(parent) ? style[Array.isArray(newNode) ? 'list' : 'map'] : 2;
  const blanks = start < end ? text.slice(lineStart(text, start), start).trimEnd().length : 0;
  const removal = { start: start < end ? lineStart(text, start) + blanks : start, end, text: '' };
  const emptied = removal.start === lineStart(text, start);
  return [removal, linesAfter(text, end, lines(parent ? columnOf(text, parent) + step : 0), emptied)];
}

function buildNode([step, ...rest]: readonly PathStep[], value: string | boolean): NewNode {
  if (step === undefined) return value;
  const inner = buildNode(rest, value);
  if (typeof step === 'string') return new Map([[step, inner]]);
  if (typeof step === 'number') return [inner];
  return [new Map([[step.key, step.value], ...(inner instanceof Map ? inner : [])])];
}

function flowText(newNode: NewNode, json: boolean): string {
  if (Array.isArray(newNode)) return `[${flowText(newNode[0], json)}]`;
  if (!(newNode instanceof Map)) return formatScalar(newNode, json ? '"' : '', true);
  return `{${[...newNode].map(([key, value]) => `${flowText(key, json)}: ${flowText(value, json)}`).join(', ')}}`;
}

function blockLines(newNode: NewNode, style: IndentStyle): string[] {
  if (Array.isArray(newNode))
    return blockLines(newNode[0], style).map((line, n) => (n === 0 ? '- ' : '  ') + line);
  if (!(newNode instanceof Map)) return [formatScalar(newNode, '', false)];
  return [...newNode].flatMap(([key, value]) => {
    const name = formatScalar(key, '', false);
    if (typeof value !== 'object') return [`${name}: ${formatScalar(value, '', false)}`];
    const indent = ' '.repeat(Array.isArray(value) ? style.list : style.map);
    return [`${name}:`, ...blockLines(value, style).map((line) => indent + line)];
  });
}

function detectIndentStyle(text: string, top: ParsedNode): IndentStyle {
  const seen: Partial<IndentStyle> = {};
  const visit = (node: ParsedNode) => {
    for (const [, child] of childrenOf(node)) {
      if (isFlow(child) || childrenOf(child).length === 0) continue;
      if (isMap(node)) seen[isSeq(child) ? 'list' : 'map'] ??= columnOf(text, child) - columnOf(text, node);
      visit(child);
    }
  };
  visit(top);
  const map = seen.map ?? 2;
  return { map, list: seen.list ?? map };
}

function columnOf(text: string, { range: [start] }: ParsedNode): number {
  return start - lineStart(text, start);
}

/** Where a node's own text ends, excluding the comments and blank lines before the next node. */
function contentEnd(text: string, node: ParsedNode): number {
  const last = childrenOf(node).at(-1)?.[1];
  if (last && !isFlow(node)) return contentEnd(text, last);
  const end = node.range[1];
  if (!isScalar(node) || !isBlockScalar(node)) return end;
  const ending = /\r?\n$|\r$/.exec(text.slice(end - 2, end));
  // A line added after it would give the block a final line break that it didn't have.
  if (!ending) throw cannotEdit('the file ends in the middle of a block of text', 'End it with a line break');
  return end - ending[0].length;
}

/** Inserts lines below the line at `offset`, or on that line if it is `emptied` and has no comment. */
function linesAfter(text: string, offset: number, lines: readonly string[], emptied = false): Splice {
  const lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const at = offset + text.slice(offset).search(/[\r\n]|$/);
  const block = lines.join(lineBreak);
  if (at > offset || !emptied) return { start: at, end: at, text: lineBreak + block };
  return { start: at, end: at, text: at === text.length ? block + lineBreak : block };
}
