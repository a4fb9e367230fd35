import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { fluxControllers, fluxVersion } from '../../../lab/peers/programs.ts';
import { getOrInsert } from '../../../src/base/collections.ts';
import { canonicalJson } from '../../../src/base/digest.ts';
import type { Outcome } from './outcome/outcome.ts';
import { peersFolder, type Scenario } from './scenario.ts';

const recordingSchema = z.strictObject({
  versions: z.record(z.string(), z.string()),
  scenarios: z.record(
    z.string(),
    /** Each step has the entries that it changed, and null for those that it removed. */
    z.strictObject({ fingerprint: z.string(), steps: z.array(z.record(z.string(), z.unknown())) }),
  ),
});

type Recording = z.infer<typeof recordingSchema>;

const recordings = new Map<string, Recording>();
const pathOf = (file: string) => join(peersFolder, 'recordings', `${file}.json`);

export function recordingOf(file: string): Recording {
  return getOrInsert(recordings, file, () =>
    existsSync(pathOf(file))
      ? recordingSchema.parse(JSON.parse(readFileSync(pathOf(file), 'utf8')))
      : { versions: {}, scenarios: {} },
  );
}

/** What Flux had made of the scenario after each step. */
export function fluxOutcomes({ file, name, fingerprint }: Scenario): Outcome[] {
  const recorded = recordingOf(file).scenarios[name];
  if (recorded?.fingerprint !== fingerprint)
    throw new Error('Flux was not recorded on these steps. Run npm run peers:record');
  let outcome: Outcome = {};
  return recorded.steps.map((changes) => {
    outcome = Object.fromEntries(
      Object.entries({ ...outcome, ...changes }).filter(([, value]) => value !== null),
    );
    return outcome;
  });
}

let versions: Record<string, string> | undefined;

/** Also drops the recordings of scenarios that their file no longer has. */
export function record(scenario: Scenario, outcomes: readonly Outcome[], all: readonly Scenario[]): void {
  const steps = outcomes.map((outcome, index) => {
    const before = outcomes[index - 1] ?? {};
    const entries = [...new Set([...Object.keys(before), ...Object.keys(outcome)])].sort();
    const changed = entries.filter((entry) => canonicalJson(before[entry]) !== canonicalJson(outcome[entry]));
    return Object.fromEntries(changed.map((entry) => [entry, outcome[entry] ?? null]));
  });
  const { scenarios } = recordingOf(scenario.file);
  scenarios[scenario.name] = { fingerprint: scenario.fingerprint, steps };
  versions ??= Object.fromEntries(fluxControllers.map((controller) => [controller, fluxVersion(controller)]));
  const kept = all.flatMap(({ file, name }) =>
    file === scenario.file && scenarios[name] ? [[name, scenarios[name]]] : [],
  );
  writeFileSync(pathOf(scenario.file), `${layOut({ versions, scenarios: Object.fromEntries(kept) }, 5)}\n`);
}

/** JSON with one line for each value at this depth, which keeps both the files and their diffs short. */
function layOut(value: unknown, depth: number, indent = ''): string {
  if (depth === 0 || typeof value !== 'object' || value === null) return canonicalJson(value);
  const isList = Array.isArray(value);
  const lines = Object.entries(value).map(
    ([key, child]) =>
      `\n${indent} ${isList ? '' : `${JSON.stringify(key)}: `}${layOut(child, depth - 1, `${indent} `)}`,
  );
  return `${isList ? '[' : '{'}${lines.join(',')}\n${indent}${isList ? ']' : '}'}`;
}
