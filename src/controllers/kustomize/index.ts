import type { GitCache } from '../../clients/git/cache.ts';
import { kustomizeConventions } from '../../engine/apply/conventions.ts';
import { AppliedWatches } from '../../engine/apply/watches.ts';
import { Builder } from '../../engine/render/kustomize/build.ts';
import { NetworkRemoteFetcher } from '../../engine/render/kustomize/network-fetcher.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { CommitTriage } from './commit-triage.ts';
import { DeployedRevisions } from './deployed-revisions.ts';
import { kustomizations } from './kustomization.ts';
import type { KustomizeServices } from './services.ts';

export type { KustomizeFlags } from './services.ts';

type Shared = Omit<KustomizeServices, 'builder' | 'watches' | 'deployed' | 'triage'>;

export function loops(shared: Shared & { git: GitCache }): LoopDefinition[] {
  const { env, flags, git, mirrors } = shared;
  const remotes = env.tenancy.remoteBases ? new NetworkRemoteFetcher(git, mirrors) : undefined;
  const builder = new Builder({ remotes });
  const watches = new AppliedWatches(
    kustomizeConventions(flags.overrideManager, env.settings.gates),
    env.kube.signal,
    env.log,
  );
  const deployed = new DeployedRevisions();
  const triage = new CommitTriage();
  return [kustomizations({ ...shared, builder, watches, deployed, triage })];
}
