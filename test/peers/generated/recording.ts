/** What the real Flux answered for the generated cases. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type FluxController, fluxVersion } from '../../../lab/peers/programs.ts';
import { fingerprint } from '../../../src/base/digest.ts';
import { peersFolder } from '../harness/scenario.ts';
import { rangeCases } from './range-cases.ts';
import { valuesCases } from './values-cases.ts';

const SEED = 'fairlead';

/** The answer where there is no digest or no version. */
export const FAILS = '-';

export const generated = { values: () => valuesCases(SEED, 1400), ranges: () => rangeCases(SEED, 1760) };

type Topic = keyof typeof generated;

const recordingSchema = z.strictObject({
  versions: z.record(z.string(), z.string()),
  /** Of the cases. */
  fingerprint: z.string(),
  /** In the order of the cases. */
  answers: z.array(z.string()),
});

const pathOf = (topic: Topic) => join(peersFolder, 'generated', `${topic}.recorded.json`);

/** Long enough to tell any two cases apart. */
export function shortDigest(digest: string): string {
  return digest.slice(0, 'sha256:'.length + 16);
}

export function fluxAnswers(topic: Topic, cases: readonly object[]): string[] {
  const recording = recordingSchema.parse(JSON.parse(readFileSync(pathOf(topic), 'utf8')));
  if (recording.fingerprint === fingerprint(cases)) return recording.answers;
  throw new Error('Flux was not recorded on these cases. Run npm run peers:record');
}

export function recordAnswers(
  topic: Topic,
  cases: readonly object[],
  answers: readonly string[],
  controllers: readonly FluxController[],
): void {
  const versions = Object.fromEntries(controllers.map((controller) => [controller, fluxVersion(controller)]));
  const recording = { versions, fingerprint: fingerprint(cases), answers };
  writeFileSync(pathOf(topic), `${JSON.stringify(recording, undefined, 2)}\n`);
}
