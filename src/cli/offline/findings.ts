import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { usageError } from '../../base/failure.ts';
import { stringifyYaml } from '../../dialects/yaml.ts';
import { formatPosition } from '../../engine/render/kustomize/failures.ts';
import type { Finding, Severity } from '../../inspect/checkout/check/findings.ts';
import { type Paint, printable, type TextStyle } from '../terminal.ts';

const styles: Record<Severity, TextStyle> = {
  error: ['red', 'bold'],
  warning: ['yellow', 'bold'],
  note: 'cyan',
};

/** Starts with the file position, relative to the current folder, so that an editor or terminal can open it. */
export function formatFinding(finding: Finding, folder: string, paint: Paint): string {
  const { severity, object, message, fix, grant } = finding;
  const place = formatPosition({ ...finding, file: join(folder, finding.file) });
  const lines = [
    `${paint('bold', printable(place))}: ${paint(styles[severity], severity)}: ${printable(message)}`,
    ...(object ? [`    ${paint('dim', 'in')}   ${printable(object)}`] : []),
    ...(fix ? [`    ${paint('green', 'fix')}  ${printable(fix)}`] : []),
    ...(grant ? stringifyYaml(grant).trimEnd().split('\n') : []).map((line) => `         ${printable(line)}`),
  ];
  return `${lines.join('\n')}\n\n`;
}

export function countFindings(findings: readonly Finding[], severity: Severity): number {
  return findings.filter((finding) => finding.severity === severity).length;
}

export async function requireFolder(folder: string): Promise<void> {
  if ((await stat(folder).catch(() => undefined))?.isDirectory()) return;
  throw usageError(`${JSON.stringify(folder)} is not a folder`, 'Name the root of the repository');
}
