import { isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { cannotEdit, isBlockScalar, type Splice } from './replace.ts';
import { spell } from './spelling.ts';
import { childrenOf, type Location, lineStart, nodeAt, type Step, type YamlFile } from './yaml-file.ts';

type Fresh = string | boolean | [Fresh] | Map<string, Fresh>;

/** How far a file indents a map, and a list, under its key. */
interface Style {
  map: number;
  list: number;
}

/** The text that adds what is `missing` below `node`, which is a collection or null. */
export function additionTo(
  file: YamlFile,
  document: number,
  { node, found, missing }: Location,
  value: string | boolean,
): Splice[] {
  const { text } = file;
  const fresh = build(missing, value);
  const top = file.documents[document]?.contents ?? node;
  const parent = found.length > 0 ? nodeAt(top, found.slice(0, -1)) : undefined;
  const last = childrenOf(node).at(-1)?.[1];
  const [start, end] = node.range;

  if (last ? isFlow(node) : isFlow(parent)) {
    const spelled = flowText(fresh, /^\{\s*"/.test(text.slice(top.range[0], top.range[1])));
    if (!last) return [{ start, end, text: start === end ? ` ${spelled}` : spelled }];
    return [{ start: last.range[1], end: last.range[1], text: `, ${spelled.slice(1, -1)}` }];
  }

  const style = styleOf(text, top);
  const lines = (indent: number) => blockLines(fresh, style).map((line) => ' '.repeat(indent) + line);
  if (last) return [linesAfter(text, contentEnd(text, last), lines(columnOf(text, node)))];

  const step = isMap(parent) ? style[Array.isArray(fresh) ? 'list' : 'map'] : 2;
  const blanks = start < end ? text.slice(lineStart(text, start), start).trimEnd().length : 0;
  const removal = { start: start < end ? lineStart(text, start) + blanks : start, end, text: '' };
  const emptied = removal.start === lineStart(text, start);
  return [removal, linesAfter(text, end, lines(parent ? columnOf(text, parent) + step : 0), emptied)];
}

function build([step, ...rest]: readonly Step[], value: string | boolean): Fresh {
  if (step === undefined) return value;
  const inner = build(rest, value);
  if (typeof step === 'string') return new Map([[step, inner]]);
  if (typeof step === 'number') return [inner];
  return [new Map([[step.key, step.value], ...(inner instanceof Map ? inner : [])])];
}

function isFlow(node: ParsedNode | undefined): boolean {
  return (isMap(node) || isSeq(node)) && node.flow === true;
}

function flowText(fresh: Fresh, json: boolean): string {
  if (Array.isArray(fresh)) return `[${flowText(fresh[0], json)}]`;
  if (!(fresh instanceof Map)) return spell(fresh, json ? '"' : '', true);
  return `{${[...fresh].map(([key, value]) => `${flowText(key, json)}: ${flowText(value, json)}`).join(', ')}}`;
}

function blockLines(fresh: Fresh, style: Style): string[] {
  if (Array.isArray(fresh))
    return blockLines(fresh[0], style).map((line, n) => (n === 0 ? '- ' : '  ') + line);
  if (!(fresh instanceof Map)) return [spell(fresh, '', false)];
  return [...fresh].flatMap(([key, value]) => {
    const name = spell(key, '', false);
    if (typeof value !== 'object') return [`${name}: ${spell(value, '', false)}`];
    const indent = ' '.repeat(Array.isArray(value) ? style.list : style.map);
    return [`${name}:`, ...blockLines(value, style).map((line) => indent + line)];
  });
}

function styleOf(text: string, top: ParsedNode): Style {
  const seen: Partial<Style> = {};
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

/** Where a node's own text ends, short of the comments and blank lines that introduce what follows. */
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

/** Whole lines, below the line that holds `offset`; or on that line, if it is `emptied` and has no comment. */
function linesAfter(text: string, offset: number, lines: readonly string[], emptied = false): Splice {
  const lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const at = offset + text.slice(offset).search(/[\r\n]|$/);
  const block = lines.join(lineBreak);
  if (at > offset || !emptied) return { start: at, end: at, text: lineBreak + block };
  return { start: at, end: at, text: at === text.length ? block + lineBreak : block };
}
