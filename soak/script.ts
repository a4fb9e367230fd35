/** What the soak's scripts share. */
import { groupBy } from '../src/base/collections.ts';

/** Registers a part that must be stopped at the end. */
export type StopAtExit = <T extends { stop(): Promise<void> }>(part: T) => T;

/** Stops what `main` registered, in reverse order, and exits with 0 if it resolved to true. */
export async function runScript(main: (stopAtExit: StopAtExit) => Promise<boolean>): Promise<never> {
  const running: { stop(): Promise<void> }[] = [];
  const stopAtExit: StopAtExit = (part) => {
    running.unshift(part);
    return part;
  };
  try {
    process.exitCode = (await main(stopAtExit)) ? 0 : 1;
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  } finally {
    for (const part of running) await part.stop();
  }
  // After an error, a part may still have been starting.
  process.exit();
}

export function printCounts(names: readonly string[]): void {
  for (const [name, { length }] of groupBy(names.toSorted(), (name) => name))
    console.log(`${String(length).padStart(5)} ${name}`);
}
