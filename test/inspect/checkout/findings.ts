import { expect } from 'vitest';
import { checkCheckout } from '../../../src/inspect/checkout/check/check.ts';
import type { ControllerFlags } from '../../../src/inspect/checkout/walk/installation/flags.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { checkoutOf, type Files, fleet } from '../fleet.ts';

export async function checked(files: Files, flags: ControllerFlags = {}, paths?: string[]) {
  const report = await checkCheckout(await checkoutOf(files), {
    paths,
    flags,
    signal,
  });
  const lines = report.findings.map(
    ({ file, line, severity, message, fix }) => `${file}:${line} ${severity}: ${message}. ${fix ?? ''}`,
  );
  return { lines, entryPoints: report.entryPoints.map(({ path }) => path) };
}

/** Each finding must start with its expected text, and there must be no other. */
export async function expectFindings(changes: Files, expected: readonly string[], flags?: ControllerFlags) {
  const { lines } = await checked({ ...fleet, ...changes }, flags);
  expect(lines.map((line, index) => line.slice(0, expected[index]?.length))).toEqual(expected);
}
