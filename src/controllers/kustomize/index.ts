import type { Mirrors } from '../../base/mirrors.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import { Builder } from '../../engine/render/kustomize/build.ts';
import { NetworkRemoteFetcher } from '../../engine/render/kustomize/network-fetcher.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { kustomizations } from './kustomization.ts';

export type { KustomizeFlags } from './services.ts';

type Shared = Omit<Parameters<typeof kustomizations>[0], 'builder'> & { git: GitCache; mirrors: Mirrors };

export function loops(services: Shared): LoopDefinition[] {
  const { env, git, mirrors } = services;
  const remotes = env.tenancy.remoteBases ? new NetworkRemoteFetcher(git, mirrors) : undefined;
  return [kustomizations({ ...services, builder: new Builder({ remotes }) })];
}
