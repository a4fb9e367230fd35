import { stringifyYaml } from '../../dialects/yaml.ts';
import type { CrossNamespaceAccess } from '../../inspect/cluster/cross-namespace.ts';
import type { SummaryState } from '../../inspect/cluster/summary.ts';
import { paint, printable, type TextStyle } from '../terminal.ts';

const GAP = '  ';
const LABEL_WIDTH = 13;
/** If the last column has less room than this, the terminal wraps it and it isn't truncated. */
const MIN_LAST_COLUMN_WIDTH = 30;

/** May hold untrusted text, which `formatTable` escapes. */
export type Cell = string | StyledText;
type StyledText = { text: string; style: TextStyle };

export const stateIcons: Record<SummaryState, { sign: string; style: TextStyle }> = {
  ready: { sign: '✔', style: 'green' },
  failed: { sign: '✗', style: 'red' },
  progressing: { sign: '◌', style: 'yellow' },
  suspended: { sign: '‖', style: 'magenta' },
};

export function stateIcon(state: SummaryState): string {
  return paint(stateIcons[state].style, stateIcons[state].sign);
}

export function oneLine(text: string): string {
  return printable(text.trim().replace(/\s*[\n\t]\s*/g, ' '));
}

/** `main@sha1:5d12a0c4`, as Flux shortens it. */
export function shortRevision(text: string): string {
  return text
    .replace(/\b(sha\d+:[\da-f]{8})[\da-f]{24,}\b/g, '$1')
    .replace(/^([\da-f]{8})[\da-f]{32}$/, '$1');
}

/** Aligns columns. With `width`, the last one is cut to fit. */
export function formatTable(rows: ReadonlyArray<readonly Cell[]>, width = Infinity): string[] {
  const texts = rows.map((row) => row.map((cell) => oneLine(typeof cell === 'string' ? cell : cell.text)));
  const widths: number[] = [];
  for (const row of texts)
    for (const [index, { length }] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, length);
  const used = widths.slice(0, -1).reduce((sum, each) => sum + each + GAP.length, 0);
  const room = width - used < MIN_LAST_COLUMN_WIDTH ? Infinity : width - used;
  return texts.map((row, at) =>
    row
      .map((text, index) => {
        const cell = rows[at]?.[index];
        const shown =
          index === widths.length - 1 && text.length > room ? `${text.slice(0, room - 1)}…` : text;
        const padding = ' '.repeat(Math.max((widths[index] ?? 0) - shown.length, 0));
        return (typeof cell === 'object' ? paint(cell.style, shown) : shown) + padding;
      })
      .join(GAP)
      .trimEnd(),
  );
}

export function headings(...names: readonly string[]): Cell[] {
  return names.map((text) => ({ text, style: 'bold' }));
}

/** A line of a trace. `value` must already be escaped and styled. */
export function field(label: string, value: string): string {
  return `${paint('dim', label)}${' '.repeat(Math.max(LABEL_WIDTH - label.length, 1))}${value}`;
}

/** What is wrong, under `label`, and then the fix and its Grant. */
export function problemLines(
  label: string,
  { message, fix, grant }: { message: string; fix?: string | undefined; grant?: object | undefined },
): string[] {
  const lines = shortRevision(message).split('\n').map(printable);
  return [
    ...lines.map((line, index) => field(index === 0 ? label : '', line)),
    ...(fix ? [field('fix', paint('green', oneLine(fix)))] : []),
    ...(grant ? yamlLines(grant).map((line) => field('', line)) : []),
  ];
}

export function indented(lines: readonly string[], by = '  '): string[] {
  return lines.map((line) => (line ? by + line : line));
}

/** Joins the non-empty blocks, with an empty line between them. */
export function paragraphs(blocks: ReadonlyArray<readonly string[]>): string[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index > 0 ? ['', ...block] : block));
}

export function yamlLines(value: unknown): string[] {
  return stringifyYaml(value).trimEnd().split('\n').map(printable);
}

const units = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

/** `3m ago`; '' for no time. */
export function ago(time: string | undefined): string {
  const seconds = Math.max((Date.now() - Date.parse(time ?? '')) / 1000, 0);
  if (Number.isNaN(seconds)) return '';
  const [unit, size] = units.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit} ago`;
}

export function describeCrossNamespaceAccess(access: CrossNamespaceAccess): StyledText {
  if (access.state === 'refused') return { text: 'refused', style: 'red' };
  if (access.state === 'unknown') return { text: 'a Grant that you may not read, or none', style: 'yellow' };
  if (access.state !== 'allowed') return { text: 'no Grant', style: 'yellow' };
  return { text: access.by === 'Grant' ? `Grant ${access.grants.join(', ')}` : access.by, style: 'green' };
}
