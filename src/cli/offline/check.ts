import { pluralize, shortList } from '../../base/text.ts';
import { type CheckReport, checkCheckout } from '../../inspect/checkout/check/check.ts';
import type { ControllerFlags } from '../../inspect/checkout/walk/installation/flags.ts';
import type { CheckoutFlags } from '../flags.ts';
import { parseTenancyFlags } from '../run/settings.ts';
import { interruptible, paint, printable, printJson } from '../terminal.ts';
import { countFindings, formatFinding, requireFolder } from './findings.ts';

export type CheckFlags = CheckoutFlags & ControllerFlags;

const NOT_CHECKED = ['NotBuilt', 'NotExpanded', 'NotRendered'];

export async function runCheck(folder: string, flags: CheckFlags): Promise<void> {
  await requireFolder(folder);
  parseTenancyFlags(flags);
  const report = await interruptible((signal) => checkCheckout(folder, { paths: flags.path, flags, signal }));
  if (flags.json) printJson(report);
  else process.stdout.write(format(report, folder));
  if (countFindings(report.findings, 'error') > 0) process.exitCode = 1;
}

function format({ entryPoints, applications, findings }: CheckReport, folder: string): string {
  const total = (field: 'builds' | 'objects') => entryPoints.reduce((sum, entry) => sum + entry[field], 0);
  const from = printable(shortList(entryPoints.map(({ path }) => path)));
  const totals = (['error', 'warning', 'note'] as const).map((severity) =>
    pluralize(countFindings(findings, severity), severity),
  );
  const left = findings.filter(({ reason }) => NOT_CHECKED.includes(reason)).length;
  const other = applications ? 'source' : 'ResourceSet';
  return [
    ...findings.map((finding) => formatFinding(finding, folder, paint)),
    entryPoints.length > 0
      ? `Checked ${pluralize(total('objects'), 'object')} in ${pluralize(total('builds'), 'build')}, from ${from}\n`
      : '',
    applications
      ? `Checked ${pluralize(applications.total, 'Application')}, ${applications.followed} with image updates\n`
      : '',
    left > 0
      ? `${pluralize(left, `build or ${other}`, `builds or ${other}s`)} could not be checked here, as the notes say\n`
      : '',
    `${paint(countFindings(findings, 'error') > 0 ? 'red' : 'green', totals.join(', '))}\n`,
  ].join('');
}
