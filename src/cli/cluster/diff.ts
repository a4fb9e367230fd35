import { groupBy } from '../../base/collections.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { formatRef } from '../../base/objects.ts';
import { type Difference, differencesOf } from '../../inspect/checkout/diff/diff.ts';
import { paint, printable, printJson, printLines, printNote, type TextStyle } from '../terminal.ts';
import { type BuildFlags, builderFor } from './build.ts';
import { indented, oneLine, paragraphs } from './format.ts';
import { withProgress } from './progress.ts';
import { withSession } from './session.ts';

const actionFormats: Record<
  Difference['action'],
  { sign: string; style: TextStyle; word: string; differs: boolean }
> = {
  created: { sign: '+', style: 'green', word: 'to create', differs: true },
  configured: { sign: '~', style: 'yellow', word: 'to change', differs: true },
  recreated: { sign: '±', style: 'magenta', word: 'to recreate', differs: true },
  deleted: { sign: '-', style: 'red', word: 'to prune', differs: true },
  failed: { sign: '✗', style: 'red', word: 'refused', differs: true },
  unknown: { sign: '?', style: 'yellow', word: 'not compared', differs: true },
  skipped: { sign: '·', style: 'dim', word: 'left alone', differs: false },
  unchanged: { sign: '=', style: 'dim', word: 'unchanged', differs: false },
};

const lineStyles: Record<string, TextStyle> = { '+': 'green', '-': 'red', '@': 'cyan' };

export async function runDiff(words: string[], flags: BuildFlags): Promise<void> {
  const build = builderFor(words, 'diff', flags);
  const { items, notes } = await withSession(flags, async ({ kube, namespace }) => {
    const { all, secrets, notes } = await build({ kube, namespace, signal: kube.signal });
    const warn = (message: string) => void notes.push(message);
    const compared = await withProgress('comparing', (update) =>
      mapLimited(all, 1, async (rendered) => {
        update(`comparing ${formatRef(rendered.owner)}`);
        const differences = await differencesOf(rendered, { kube, secrets, all, warn });
        return differences.map((difference) => ({ ...difference, owner: rendered.owner }));
      }),
    );
    return { items: compared.flat(), notes };
  });
  const differs = items.some(({ action }) => actionFormats[action].differs);
  if (differs) process.exitCode = 1;
  if (flags.json) return printJson({ differs, items, notes });
  const shown = items.filter(({ action, message }) => actionFormats[action].differs || message);
  printLines(paragraphs([...shown.map((difference) => linesOf(difference)), [formatTotals(items)]]));
  printNote(...notes);
}

function linesOf(difference: Difference): string[] {
  const { action, diff, message } = difference;
  const { sign, style, word } = actionFormats[action];
  const hunks = (diff?.split('\n') ?? []).flatMap((line) => {
    const colour = lineStyles[line.charAt(0)];
    if (line === '@@ @@') return action === 'created' ? [] : [paint('cyan', '@@')];
    return colour ? paint(colour, printable(line)) : printable(line);
  });
  return [
    `${paint(style, sign)} ${paint('bold', oneLine(formatRef(difference)))} ${paint(style, word)}${message ? `: ${oneLine(message)}` : ''}`,
    ...indented(hunks),
  ];
}

function formatTotals(differences: readonly Difference[]): string {
  const byAction = groupBy(differences, ({ action }): string => action);
  const parts = Object.entries(actionFormats).flatMap(([action, { style, word }]) => {
    const amount = byAction.get(action)?.length;
    return amount ? [paint(style, `${amount} ${word}`)] : [];
  });
  return parts.join(', ') || 'It holds no objects';
}
