/** The YAML that goes to Helm and comes from it. */
import { createYielder } from '../../../base/concurrency.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { stringifyYaml, YamlBatchParser } from '../../../dialects/yaml.ts';
import { addCommonMetadata, asKubeObject } from '../kustomize/objects.ts';
import type { ReleasePlace } from './release-place.ts';

export function isHook({ metadata }: KubeObject): boolean {
  return metadata.annotations?.['helm.sh/hook'] !== undefined;
}

export function withoutHooks(objects: readonly KubeObject[]): KubeObject[] {
  return objects.filter((object) => !isHook(object));
}

export function isMarkedToKeep({ metadata }: KubeObject): boolean {
  return metadata.annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep';
}

export const RELEASE_NAME_ANNOTATION = 'meta.helm.sh/release-name';
export const RELEASE_NAMESPACE_ANNOTATION = 'meta.helm.sh/release-namespace';

/** Adds the label and annotations that Helm sets when it applies, which are not in the manifest. */
export function withHelmMetadata(object: KubeObject, { name, namespace }: ReleasePlace): KubeObject {
  const copy = { ...object, metadata: { ...object.metadata } };
  addCommonMetadata(copy, {
    labels: { 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { [RELEASE_NAME_ANNOTATION]: name, [RELEASE_NAMESPACE_ANNOTATION]: namespace },
  });
  return copy;
}

export async function parseManifest(manifest: string, parser = new YamlBatchParser()): Promise<KubeObject[]> {
  return (await splitManifest(manifest, parser)).map(asKubeObject);
}

/** Omits hooks with only a `generateName`, since they can't replace an existing object. */
export async function parseNamedHooks(manifests: readonly string[]): Promise<KubeObject[]> {
  const hooks = await splitManifest(manifests.join('\n---\n'), new YamlBatchParser());
  return hooks.filter((hook) => valueAt(hook, 'metadata', 'name')).map(asKubeObject);
}

/** Splits documents as Helm does, and expands each List into its items. */
async function splitManifest(manifest: string, parser: YamlBatchParser): Promise<unknown[]> {
  const items: unknown[] = [];
  const pace = createYielder();
  for (const text of manifest.split(/(?<=^|\n)---/)) {
    await pace();
    for (const document of parser.documents(text)) items.push(...itemsOf(document));
  }
  return items;
}

function itemsOf(document: unknown): unknown[] {
  if (!isRecord(document) || !String(document.kind).endsWith('List') || !('items' in document))
    return [document];
  return Array.isArray(document.items) ? document.items.flatMap(itemsOf) : [];
}

export async function writeManifest(objects: readonly KubeObject[]): Promise<string> {
  let manifest = '';
  const pace = createYielder();
  for (const object of objects) {
    await pace();
    // Helm parses and trims this again, which can change a block scalar but not a quoted string.
    manifest += `---\n${stringifyYaml(object, { quoteLines: true })}`;
  }
  // Helm treats empty output as a failure, but a chart may render nothing.
  return manifest || '# No objects\n';
}
