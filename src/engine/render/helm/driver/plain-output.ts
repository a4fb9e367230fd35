/**
 * What a chart renders under a plain `helm install`. A post-renderer gets something else: Helm first trims each
 * document, parses it and writes it again, after which `key: |` at the end of one can't be told from `key: |-`.
 */
import { z } from 'zod';
import { isRecord } from '../../../../base/json.ts';
import { type KubeObject, labelOf, refOf } from '../../../../base/objects.ts';
import { YamlSeries } from '../../../../dialects/yaml.ts';
import { type Chart, withFile } from '../charts/chart.ts';
import { parseManifest } from '../manifest.ts';

/** Helm lends a post-renderer this annotation, and takes it off again before it applies. */
export const FILE_ANNOTATION = 'postrenderer.helm.sh/postrender-filename';

/** Helm sorts this kind last, so it marks where `helm template` goes on to the hooks, and takes the trimming. */
const LAST_DOCUMENT = `kind: "~${crypto.randomUUID()}"`;

interface RenderedDocument {
  path: string;
  manifest: string;
}

const dryRun = z.object({
  manifest: z.string().default(''),
  hooks: z.array(z.object({ path: z.string(), manifest: z.string() })).default([]),
});

/** Rewriting can change only block scalars, which may come out with escapes, empty values, and what has an anchor. */
export function mayBeAltered(rewritten: string): boolean {
  return /[|>\\&]|''|""/.test(rewritten);
}

/** From the JSON that a dry run of `install` or `upgrade` prints. */
export function objectsOfDryRun(output: string): Promise<KubeObject[]> {
  const { manifest, hooks } = dryRun.parse(JSON.parse(output));
  return objectsOf([...documentsIn(manifest), ...hooks]);
}

/** The chart to give `helm template`, for `objectsOfTemplate`. */
export function withEndMark(chart: Chart): Chart {
  return withFile(chart, 'templates/fairlead-end-mark.yaml', LAST_DOCUMENT);
}

export function objectsOfTemplate(output: string): Promise<KubeObject[]> {
  const [manifest = '', printedHooks = ''] = output.split(LAST_DOCUMENT);
  // Each hook is printed with a newline that it isn't applied with.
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
  const series = new YamlSeries();
  const inOrder = documents.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  for (const { path, manifest } of inOrder) {
    for (const object of await parseManifest(manifest, series)) {
      object.metadata.annotations = { ...object.metadata.annotations, [FILE_ANNOTATION]: path };
      objects.push(object);
    }
  }
  return objects;
}

/** `altered`, with each text that differs only in white space taken from a plain rendering that had no cluster. */
export function withWhiteSpaceOf(plain: readonly KubeObject[], altered: readonly KubeObject[]): KubeObject[] {
  const originals = new Map(plain.map((object) => [labelOf(refOf(object)), object]));
  return altered.map((object) => restored(object, originals.get(labelOf(refOf(object)))) as KubeObject);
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
