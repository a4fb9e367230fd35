/** The settings of a fuzzer. `SEED` picks other cases, and `TIMES` multiplies their number. */
export function seeded(numRuns: number): { seed: number; numRuns: number } {
  return { seed: Number(process.env.SEED ?? 1), numRuns: numRuns * Number(process.env.TIMES ?? 1) };
}
