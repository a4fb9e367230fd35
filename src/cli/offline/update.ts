import { Mirrors } from '../../base/mirrors.ts';
import { pluralize } from '../../base/text.ts';
import { joinImage } from '../../clients/oci/name.ts';
import type { UpdateOptions, UpdateReport } from '../../inspect/checkout/update/report.ts';
import { updateCheckout } from '../../inspect/checkout/update/update.ts';
import type { TenancyFlags } from '../../runtime/access/settings.ts';
import type { CheckoutFlags, MirrorFlags } from '../flags.ts';
import { parseTenancyFlags } from '../run/settings.ts';
import { interruptible, type Paint, painterFor, printable, printJson } from '../terminal.ts';
import { countFindings, formatFinding, requireFolder } from './findings.ts';

export type UpdateFlags = CheckoutFlags &
  MirrorFlags &
  TenancyFlags & { dryRun?: boolean; registriesConfPath?: string };

const CLEAR_LINE = '\r\x1b[K';

/** The diff alone goes to stdout, so that it can be saved or piped to `git apply`. */
export async function runUpdate(folder: string, flags: UpdateFlags): Promise<void> {
  await requireFolder(folder);
  const { path: paths, dryRun = false, registriesConfPath } = flags;
  const mirrors = new Mirrors(flags.mirror);
  parseTenancyFlags(flags);
  const report = await interruptible((signal) =>
    updateCheckout(folder, { paths, flags, dryRun, mirrors, registriesConfPath, signal, onProgress }),
  );
  const written = !dryRun && report.changes.length > 0;
  if (flags.json) printJson({ written, ...report });
  else {
    const { stdout } = process;
    stdout.write(stdout.isTTY ? coloured(report.diff, painterFor(stdout)) : report.diff);
    const paint = painterFor(process.stderr);
    const findings = report.findings.map((finding) => formatFinding(finding, folder, paint));
    process.stderr.write(`\n${findings.join('')}${summary(report, dryRun)}\n`);
  }
  if (countFindings(report.findings, 'error') > 0) process.exitCode = 1;
}

/** A line for each policy and, on a terminal, a last line that counts them. */
const onProgress: UpdateOptions['onProgress'] = ({ done, total, last }) => {
  const { stderr } = process;
  const paint = painterFor(stderr);
  if (stderr.isTTY) stderr.write(CLEAR_LINE);
  if (last) {
    const outcome = last.image ? printable(joinImage(last.image)) : paint('red', 'failed');
    stderr.write(`${paint('dim', `[${done}/${total}]`)} ${printable(last.policy)}  ${outcome}\n`);
  }
  if (stderr.isTTY && done < total) stderr.write(`Scanning for ${pluralize(total - done, 'image')}…`);
};

function coloured(diff: string, paint: Paint): string {
  const styles = [
    [/^(?:--- a|--- |\+\+\+ b)\//, 'bold'],
    [/^@/, 'cyan'],
    [/^-/, 'red'],
    [/^\+/, 'green'],
  ] as const;
  const lines = diff.split(/\r?\n/).map((line) => {
    const style = styles.find(([pattern]) => pattern.test(line))?.[1];
    return style ? paint(style, printable(line)) : printable(line);
  });
  return lines.join('\n');
}

function summary({ choices, changes, findings }: UpdateReport, dryRun: boolean): string {
  const errors = countFindings(findings, 'error');
  const skipped = countFindings(findings, 'note');
  const tail =
    (errors > 0 ? `; ${pluralize(errors, 'error')}` : '') +
    (skipped > 0 ? `; ${skipped} skipped, as the notes say` : '');
  if (choices.length === 0 && skipped === 0)
    return `No value follows a policy through an automation, or an Application's settings${tail}. "fairlead check" says why`;
  if (changes.length === 0) return tail ? `Nothing changed${tail}` : 'Everything is up to date';
  const files = new Set(changes.map(({ file }) => file)).size;
  return `${dryRun ? 'Would change' : 'Changed'} ${pluralize(changes.length, 'value')} in ${pluralize(files, 'file')}${tail}`;
}
