import { count, some } from '../../base/text.ts';
import { type CheckReport, check } from '../../inspect/checkout/check/check.ts';
import { type TenancyFlags, tenancySettings } from '../../runtime/access/settings.ts';
import type { CheckoutFlags } from '../flags.ts';
import { fromFlag } from '../run/settings.ts';
import { interruptible, painterFor, printable, printableJson } from '../terminal.ts';
import { countOf, formatFinding, requireFolder } from './findings.ts';

export type CheckFlags = CheckoutFlags & TenancyFlags;

export async function runCheck(folder: string, flags: CheckFlags): Promise<void> {
  await requireFolder(folder);
  const tenancy = fromFlag('--admin-namespaces', () => tenancySettings(flags));
  const report = await interruptible((signal) => check(folder, { paths: flags.path, tenancy, signal }));
  process.stdout.write(flags.json ? `${printableJson(report)}\n` : format(report, folder));
  if (countOf(report.findings, 'error') > 0) process.exitCode = 1;
}

function format({ entryPoints, findings }: CheckReport, folder: string): string {
  const paint = painterFor(process.stdout);
  const total = (field: 'builds' | 'objects') => entryPoints.reduce((sum, entry) => sum + entry[field], 0);
  const from = printable(some(entryPoints.map(({ path }) => path)));
  const tally = (['error', 'warning', 'note'] as const).map((severity) =>
    count(countOf(findings, severity), severity),
  );
  return [
    ...findings.map((finding) => formatFinding(finding, folder, paint)),
    `Checked ${count(total('objects'), 'object')} in ${count(total('builds'), 'build')}, from ${from}\n`,
    `${paint(countOf(findings, 'error') > 0 ? 'red' : 'green', tally.join(', '))}\n`,
  ].join('');
}
