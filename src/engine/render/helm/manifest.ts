/** The YAML that goes to Helm and comes from it. */
import { pacer } from '../../../base/concurrency.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { stringifyYaml, YamlSeries } from '../../../dialects/yaml.ts';
import { asKubeObject } from '../kustomize/objects.ts';
import type { ReleasePlace } from './place.ts';

export function isHook({ metadata }: KubeObject): boolean {
  return metadata.annotations?.['helm.sh/hook'] !== undefined;
}

export const RELEASE_NAME_ANNOTATION = 'meta.helm.sh/release-name';
export const RELEASE_NAMESPACE_ANNOTATION = 'meta.helm.sh/release-namespace';

/** With what Helm adds to an object as it applies it, and leaves out of the manifest. */
export function withHelmMetadata(object: KubeObject, { name, namespace }: ReleasePlace): KubeObject {
  const { labels, annotations } = object.metadata;
  const metadata = {
    ...object.metadata,
    labels: { ...labels, 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: {
      ...annotations,
      [RELEASE_NAME_ANNOTATION]: name,
      [RELEASE_NAMESPACE_ANNOTATION]: namespace,
    },
  };
  return { ...object, metadata };
}

export async function parseManifest(manifest: string, series = new YamlSeries()): Promise<KubeObject[]> {
  return (await splitManifest(manifest, series)).map(asKubeObject);
}

/** Leaves out those with only a `generateName`, which can replace nothing. */
export async function parseNamedHooks(manifests: readonly string[]): Promise<KubeObject[]> {
  const hooks = await splitManifest(manifests.join('\n---\n'), new YamlSeries());
  return hooks.filter((hook) => valueAt(hook, 'metadata', 'name')).map(asKubeObject);
}

/** As Helm splits it. A List gives its items. */
async function splitManifest(manifest: string, series: YamlSeries): Promise<unknown[]> {
  const items: unknown[] = [];
  const pace = pacer();
  for (const text of manifest.split(/(?<=^|\n)---/)) {
    await pace();
    for (const document of series.documents(text)) items.push(...itemsOf(document));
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
  const pace = pacer();
  for (const object of objects) {
    await pace();
    // Helm parses and trims this once more, which a block scalar doesn't always survive, and a quoted one does.
    manifest += `---\n${stringifyYaml(object, { quoteLines: true })}`;
  }
  // Helm takes no output for a failure, but a chart may render nothing.
  return manifest || '# No objects\n';
}
