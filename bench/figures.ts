/** One line of the report. */
export interface Figure {
  what: string;
  measured: string;
  baseline?: string;
  target?: { text: string; met: boolean };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export function duration(ms: number): string {
  return Math.abs(ms) < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
}

export function spread(samplesMs: readonly number[]): string {
  const slowest = duration(Math.max(...samplesMs));
  return `median ${duration(median(samplesMs))}, slowest ${slowest}, of ${samplesMs.length}`;
}

export function mebibytes(amount: number): string {
  return `${Math.round(amount)} MiB`;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)} times`;
}

export function allWithin(limitMs: number, samplesMs: readonly number[]): Figure['target'] {
  return { text: `within ${duration(limitMs)}`, met: Math.max(...samplesMs) <= limitMs };
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function upTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function print({ what, measured, baseline, target }: Figure): void {
  console.log(`${what}\n  measured  ${measured}`);
  if (baseline) console.log(`  baseline  ${baseline}`);
  if (target) console.log(`  target    ${target.text}: ${target.met ? 'met' : 'MISSED'}`);
}
