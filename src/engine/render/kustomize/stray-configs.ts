/** A copy such as `kustomization.old.yaml` is read as a manifest. If it has a name, kustomize outputs it. */
import { groupOf, type KubeObject } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { describeLocation } from './location.ts';
import type { BuildStage } from './stage.ts';

const GROUP = 'kustomize.config.k8s.io';
/** Matches only unindented lines, so not a kustomization embedded in a ConfigMap. */
const DECLARATION = /^(?:\{ *)?["']?apiVersion["']?: *["']?kustomize\.config\.k8s\.io\//m;

export function isKustomizeConfig({ apiVersion }: KubeObject): boolean {
  return groupOf(apiVersion) === GROUP;
}

export async function describeStrayConfigs(
  configs: readonly KubeObject[],
  stage: BuildStage,
): Promise<string[]> {
  if (configs.length === 0) return [];
  const files = new Set<string>();
  for (const { holds, content, origin } of stage.files.values()) {
    if (holds === 'objects' && DECLARATION.test((await content.read()).toString()))
      files.add(describeLocation(origin));
  }
  const names = shortList(configs.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
  const place = files.size > 0 ? ` in ${shortList([...files])}` : '';
  return [`${names}${place} is ignored: it configures kustomize, and is not a Kubernetes object`];
}
