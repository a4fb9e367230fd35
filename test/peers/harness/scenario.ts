import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { projectRoot } from '../../../lab/tools.ts';
import { fingerprint, sha256 } from '../../../src/base/digest.ts';

export const peersFolder = join(projectRoot, 'test', 'peers');

/** Its other keys are actions, which run in the order in which they are written. */
const stepSchema = z.looseObject({
  /** False leaves the controller to find out about a push by itself. */
  notify: z.boolean().optional(),
  /** By the name of a listed difference, what Fairlead has at each path. It holds until a later step names the difference again. */
  differs: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
});

const fileSchema = z.strictObject({
  /** For both Fairlead and those of Flux's controllers that have the flag. */
  flags: z.array(z.string()).default([]),
  scenarios: z.array(z.strictObject({ name: z.string(), steps: z.array(stepSchema).min(1) })),
});

export type Step = z.infer<typeof stepSchema>;

export interface Scenario {
  /** The file's name, without its ending. */
  file: string;
  name: string;
  flags: readonly string[];
  steps: readonly Step[];
  /** The same in every run, so that digests which depend on it can be compared. */
  namespace: string;
  /** Changes when Flux's outcome has to be recorded again. */
  fingerprint: string;
}

/** Finds the namespace of a scenario in any name that was made from it. */
export const SCENARIO_NAMESPACE = /\bsc[0-9a-f]{8}\b/;

export function loadScenarios(): Scenario[] {
  const folder = join(peersFolder, 'scenarios');
  return readdirSync(folder).flatMap((entry) => {
    const parsed = fileSchema.safeParse(
      parse(readFileSync(join(folder, entry), 'utf8'), { merge: true, maxAliasCount: -1 }),
    );
    if (!parsed.success) throw new Error(`${entry}: ${z.prettifyError(parsed.error)}`);
    const { flags, scenarios } = parsed.data;
    const file = basename(entry, '.yaml');
    return scenarios.map(({ name, steps }) => ({
      file,
      name,
      flags,
      steps,
      namespace: `sc${sha256(`${file}/${name}`).slice(0, 8)}`,
      fingerprint: fingerprint([flags, steps.map(({ differs: _, ...rest }) => rest)]).slice(0, 12),
    }));
  });
}

export function actionsOf({ notify: _notify, differs: _differs, ...actions }: Step): [string, unknown][] {
  return Object.entries(actions);
}
