import { releaseLabels } from '../../../api/generated-chart.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { MemoryTree, memoryFile } from '../../artifacts/memory-tree.ts';
import { Builder } from '../kustomize/build.ts';
import { addCommonMetadata } from '../kustomize/objects.ts';
import { jsonContent } from '../kustomize/stage.ts';
import { isHook, withoutHooks } from './manifest.ts';

/** No cache: the objects contain secret values, and Helm renders only when something has changed. */
const builder = new Builder({ cacheBytes: 0 });

/** The post-renderers in order, then `commonMetadata`, then the owner labels. */
export async function postRender(
  objects: KubeObject[],
  release: HelmRelease,
  signal: AbortSignal,
): Promise<KubeObject[]> {
  const { postRenderStrategy = 'combined' } = release.spec;
  const render = (group: KubeObject[]) => renderGroup(group, release, signal);
  if (postRenderStrategy === 'combined') return render(objects);
  const hooks = objects.filter(isHook);
  const others = await render(withoutHooks(objects));
  return [...(postRenderStrategy === 'separate' ? await render(hooks) : hooks), ...others];
}

async function renderGroup(group: KubeObject[], { metadata, spec }: HelmRelease, signal: AbortSignal) {
  const unnamed = group.find((object) => !object.metadata.name);
  if (unnamed) {
    throw new Failure(
      'BuildFailed',
      `a ${unnamed.kind} hook has no metadata.name, which post-rendering needs`,
      {
        fix: 'Give it one, or set spec.postRenderStrategy to nohooks',
      },
    );
  }
  let objects = group;
  for (const [index, { kustomize }] of (spec.postRenderers ?? []).entries()) {
    if (!kustomize || objects.length === 0) continue;
    const tree = new MemoryTree();
    tree.addFile('helm-output.yaml', memoryFile(await jsonContent(objects).read()));
    const request = { tree, spec: kustomize, namespace: metadata.namespace };
    ({ objects } = await builder.build(request, signal).catch((error: unknown) => {
      throw asFailure(error, 'BuildFailed').wrap(`spec.postRenderers[${index}]`);
    }));
  }
  for (const object of objects) {
    addCommonMetadata(object, spec.commonMetadata);
    addCommonMetadata(object, { labels: releaseLabels(metadata) });
  }
  return objects;
}
