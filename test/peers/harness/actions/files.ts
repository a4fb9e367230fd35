import { z } from 'zod';
import { archiveOf } from '../../../../lab/charts.ts';
import { toYaml } from '../../../../lab/manifests.ts';
import type { FileChange } from '../../../../lab/repository.ts';
import { fill } from '../placeholders.ts';
import { expandShorthand } from '../shorthand.ts';
import type { World } from '../world.ts';

/** By path: text, a YAML document, a list of documents, `{base64}` or `{tarball: files}`. Git also takes null, `{symlink}` and `{submodule}`. */
export const filesSchema = z.record(z.string(), z.unknown());

type Files = z.infer<typeof filesSchema>;

const link = z.union([z.strictObject({ symlink: z.string() }), z.strictObject({ submodule: z.string() })]);
const tarball = z.strictObject({ tarball: filesSchema });
const bytes = z.strictObject({ base64: z.string() });

export async function fileChanges(world: World, files: Files): Promise<Record<string, FileChange>> {
  const changes: Record<string, FileChange> = {};
  for (const [path, content] of Object.entries(files)) {
    const documents = await fill(world, [content].flat().map(expandShorthand));
    const [first] = documents;
    const binary = bytes.safeParse(first).data;
    const packed = tarball.safeParse(first).data;
    if (first === null || typeof first === 'string') changes[path] = first;
    else if (binary) changes[path] = Buffer.from(binary.base64, 'base64');
    else if (packed) changes[path] = await archiveOf(await fileContents(world, packed.tarball));
    else changes[path] = link.safeParse(first).data ?? toYaml(...(documents as object[]));
  }
  return changes;
}

export async function fileContents(world: World, files: Files): Promise<Record<string, string | Uint8Array>> {
  const content = z.union([z.string(), z.instanceof(Uint8Array)]);
  return z.record(z.string(), content).parse(await fileChanges(world, files));
}
