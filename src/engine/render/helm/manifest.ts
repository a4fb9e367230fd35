/** The YAML that goes to Helm and comes from it. */
import { createYielder } from '../../../base/concurrency.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { stringifyYaml, YamlBatchParser } from '../../../dialects/yaml.ts';
import { addCommonMetadata, asKubeObject } from '../kustomize/objects.ts';
import type { ReleasePlace } from './release-place.ts';

const HOOK = 'helm.sh/hook';

export function isHook({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[HOOK] !== undefined;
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

/** A hook may have only a `generateName`. Its name is then empty. */
export async function parseManifest(manifest: string, parser = new YamlBatchParser()): Promise<KubeObject[]> {
  return (await splitManifest(manifest, parser)).map((item) => {
    const isUnnamedHook =
      valueAt(item, 'metadata', 'annotations', HOOK) && !valueAt(item, 'metadata', 'name');
    if (!isUnnamedHook || !isRecord(item) || !isRecord(item.metadata)) return asKubeObject(item);
    const hook = asKubeObject({ ...item, metadata: { ...item.metadata, name: 'a hook' } });
    return { ...hook, metadata: { ...hook.metadata, name: '' } };
  });
}

/** Splits documents as Helm does, and expands each List into its items. */
export async function splitManifest(manifest: string, parser = new YamlBatchParser()): Promise<unknown[]> {
  const items: unknown[] = [];
  const pace = createYielder();
  for (const text of manifest.split(/(?<=^|\n)---/)) {
    await pace();
    for (const document of parser.documents(text)) items.push(...itemsOf(document));
  }
  return items;
}

/** The objects in a List, or else the document itself. */
export function itemsOf(document: unknown): unknown[] {
  if (!isRecord(document) || !String(document.kind).endsWith('List') || !('items' in document))
    return [document];
  return Array.isArray(document.items) ? document.items.flatMap(itemsOf) : [];
}

export async function writeManifest(objects: readonly KubeObject[]): Promise<string> {
  let manifest = '';
  const pace = createYielder();
  for (const object of objects) {
    await pace();
    const metadata = { ...object.metadata, name: object.metadata.name || undefined };
    // Helm parses and trims this again, which can change a block scalar but not a quoted string.
    manifest += `---\n${stringifyYaml({ ...object, metadata }, { quoteLines: true })}`;
  }
  // Helm treats empty output as a failure, but a chart may render nothing.
  return manifest || '# No objects\n';
}
