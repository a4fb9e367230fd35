import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { peersFolder } from './scenario.ts';

const pattern = z.string().transform((source) => new RegExp(`^(?:${source})$`, 's'));

/** Each side is a pattern for the value. A value that is missing reads `absent`. */
const rule = z.strictObject({ path: pattern, flux: pattern, fairlead: pattern });

const difference = z.strictObject({
  when: z.string(),
  flux: z.string(),
  fairlead: z.string(),
  /** What users gain. Without a gain, Fairlead has to do as Flux does. */
  gain: z.string(),
  /** For a difference that shows in many scenarios, none of which has to name it. */
  everywhere: z.array(rule).default([]),
  /** The file of the test that shows it on the real Flux, where a scenario can't. */
  test: z.string().optional(),
  /** Why nothing shows it on the real Flux. The docs mark it as read from Flux's source. */
  unverified: z.string().optional(),
});

const section = z.strictObject({ title: z.string(), differences: z.record(z.string(), difference) });

export type Difference = z.infer<typeof difference>;
export type Section = z.infer<typeof section>;

/** The one list of differences from Flux, in a file for each section of docs/compatibility.md. */
export function loadSections(): Section[] {
  const folder = join(peersFolder, 'differences');
  return readdirSync(folder).map((file) => {
    const parsed = section.safeParse(parse(readFileSync(join(folder, file), 'utf8')));
    if (!parsed.success) throw new Error(`${file}: ${z.prettifyError(parsed.error)}`);
    return parsed.data;
  });
}

export function loadDifferences(): Map<string, Difference> {
  return new Map(loadSections().flatMap(({ differences }) => Object.entries(differences)));
}
