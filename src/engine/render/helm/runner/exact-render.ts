/**
 * Gets exactly what a plain `helm install` renders. A post-renderer's input differs: Helm trims, parses and
 * rewrites each document, after which a final `key: |` can't be distinguished from `key: |-`.
 */
import { z } from 'zod';
import { isRecord } from '../../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../../base/objects.ts';
import { compareText } from '../../../../base/text.ts';
import { YamlBatchParser } from '../../../../dialects/yaml.ts';
import { type Chart, withChartFile } from '../charts/chart.ts';
import { parseManifest } from '../manifest.ts';

/** Helm adds this annotation for the post-renderer, and removes it before it applies. */
export const FILE_ANNOTATION = 'postrenderer.helm.sh/postrender-filename';

/** Helm sorts this kind last, so it marks where the hooks start, and is trimmed instead of a real object. */
const LAST_DOCUMENT = `kind: "~${crypto.randomUUID()}"`;

interface RenderedDocument {
  path: string;
  manifest: string;
}

const dryRun = z.object({
  manifest: z.string().default(''),
  hooks: z.array(z.object({ path: z.string(), manifest: z.string() })).default([]),
});

/** Helm's rewrite can change only block scalars (which may become escaped), empty values and anchors. */
export function mayBeAltered(rewritten: string): boolean {
  return /[|>\\&]|''|""/.test(rewritten);
}

/** From the JSON that a dry run of `install` or `upgrade` prints. */
export function objectsOfDryRun(output: string): Promise<KubeObject[]> {
  const { manifest, hooks } = dryRun.parse(JSON.parse(output));
  return objectsOf([...documentsIn(manifest), ...hooks]);
}

/** Adds the end marker that `objectsOfTemplate` needs in the output of `helm template`. */
export function withEndMarker(chart: Chart): Chart {
  return withChartFile(chart, 'templates/fairlead-end-mark.yaml', LAST_DOCUMENT);
}

export function objectsOfTemplate(output: string): Promise<KubeObject[]> {
  const [manifest = '', printedHooks = ''] = output.split(LAST_DOCUMENT);
  // Helm prints each hook with an extra newline, which is not applied.
  const hooks = documentsIn(printedHooks).map((hook) => ({ ...hook, manifest: hook.manifest.slice(0, -1) }));
  return objectsOf([...documentsIn(manifest), ...hooks]);
}

function documentsIn(manifest: string): RenderedDocument[] {
  return manifest
    .split(/(?<=^|\n)---\n# Source: /)
    .slice(1)
    .map((text) => ({
      path: text.slice(0, text.indexOf('\n')),
      manifest: text.slice(text.indexOf('\n') + 1),
    }));
}

/** In the order, and with the annotation, that a post-renderer gets. */
async function objectsOf(documents: RenderedDocument[]): Promise<KubeObject[]> {
  const objects: KubeObject[] = [];
  const parser = new YamlBatchParser();
  const inOrder = documents.sort((a, b) => compareText(a.path, b.path));
  for (const { path, manifest } of inOrder) {
    for (const object of await parseManifest(manifest, parser)) {
      object.metadata.annotations = { ...object.metadata.annotations, [FILE_ANNOTATION]: path };
      objects.push(object);
    }
  }
  return objects;
}

/** Takes each string from `plain` (rendered offline) where `altered` differs from it only in whitespace. */
export function withWhiteSpaceOf(plain: readonly KubeObject[], altered: readonly KubeObject[]): KubeObject[] {
  const originals = new Map(plain.map((object) => [formatRef(refOf(object)), object]));
  return altered.map((object) => restored(object, originals.get(formatRef(refOf(object)))) as KubeObject);
}

function restored(value: unknown, original: unknown): unknown {
  if (Array.isArray(value) && Array.isArray(original))
    return value.map((item, index) => restored(item, original[index]));
  if (isRecord(value) && isRecord(original))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, restored(item, original[key])]),
    );
  if (typeof value !== 'string' || typeof original !== 'string') return value;
  return value.replace(/\s/g, '') === original.replace(/\s/g, '') ? original : value;
}
