import { UNGUARDED } from '../../../../src/base/address-guard.ts';
import { Mirrors } from '../../../../src/base/mirrors.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';
import { GitCache } from '../../../../src/clients/git/cache.ts';
import { parseApplication } from '../../../../src/engine/argocd/application.ts';
import { GitSources } from '../../../../src/engine/render/argocd/git-sources.ts';
import {
  chartRepositoryAt,
  readChartSource,
  readOciSource,
} from '../../../../src/engine/render/argocd/packaged-sources.ts';
import { renderedImages, renderSource } from '../../../../src/engine/render/argocd/render-source.ts';
import type { RenderTarget } from '../../../../src/engine/render/argocd/render-target.ts';
import type { SourceReader } from '../../../../src/engine/render/argocd/source-files.ts';
import { NetworkRemoteFetcher } from '../../../../src/engine/render/kustomize/network-fetcher.ts';

/** Renders Applications from public repositories, with its clones in `folder`. */
export function publicRenderer(folder: string) {
  const [signal, mirrors, cache] = [new AbortController().signal, new Mirrors(), new GitCache(folder)];
  const git = new GitSources(cache);
  const access = { guard: UNGUARDED, insecure: true } as const;
  const remoteFor = async (url: string) => ({ url, guard: access.guard });
  const repositoryAt = async (url: string) => chartRepositoryAt(url, access, { signal, mirrors });
  const read: SourceReader = async (source) => {
    const { repoURL, chart } = source;
    if (repoURL.startsWith('oci://')) return readOciSource(source, access, { signal, mirrors });
    if (chart) return readChartSource(await repositoryAt(repoURL), { ...source, chart }, signal);
    return git.read(await remoteFor(repoURL), source, { signal, since: 0, remoteFor });
  };
  const remotes = new NetworkRemoteFetcher(cache, mirrors);
  const targetOf = (application: KubeObject): RenderTarget => ({
    app: parseApplication(application),
    argoNamespace: 'argocd',
    signal,
    mirrors,
    guard: UNGUARDED,
    chartRepositoryAt: repositoryAt,
    remotes,
  });
  const each = <T>(
    application: KubeObject,
    render: (...args: Parameters<typeof renderSource>) => Promise<T>,
  ) => {
    const target = targetOf(application);
    return Promise.all(target.app.sources.map((source) => render(target, source, read)));
  };
  return {
    read,
    targetOf,
    objects: async (application: KubeObject) => (await each(application, renderSource)).flat(),
    images: async (application: KubeObject) =>
      (await each(application, renderedImages)).flatMap(({ images }) => images).sort(),
  };
}

export function applicationWith(name: string, spec: object, namespace = 'argocd'): KubeObject {
  return { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name, namespace }, spec };
}
