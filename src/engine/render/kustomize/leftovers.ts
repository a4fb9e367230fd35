/** A copy such as `kustomization.old.yaml` is read as a manifest, and passes through kustomize if it has a name. */
import { groupOf, type KubeObject } from '../../../base/objects.ts';
import { some } from '../../../base/text.ts';
import { nameOf } from './location.ts';
import type { Stage } from './stage.ts';

const GROUP = 'kustomize.config.k8s.io';
/** Not indented, which leaves out a ConfigMap that holds one. */
const DECLARATION = /^(?:\{ *)?["']?apiVersion["']?: *["']?kustomize\.config\.k8s\.io\//m;

export function isKustomizeConfig({ apiVersion }: KubeObject): boolean {
  return groupOf(apiVersion) === GROUP;
}

export async function describeLeftovers(leftovers: readonly KubeObject[], stage: Stage): Promise<string[]> {
  if (leftovers.length === 0) return [];
  const files = new Set<string>();
  for (const { holds, content, origin } of stage.files.values()) {
    if (holds === 'objects' && DECLARATION.test((await content.read()).toString())) files.add(nameOf(origin));
  }
  const names = some(leftovers.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
  const place = files.size > 0 ? ` in ${some([...files])}` : '';
  return [`${names}${place} is ignored: it configures kustomize, and is no Kubernetes object`];
}
