import { join } from 'node:path';
import { HelmRelease } from '../api/helm-release.ts';
import { Kustomization } from '../api/kustomization.ts';
import type { Mirrors } from '../base/mirrors.ts';
import type { ObjectType } from '../base/objects.ts';
import { GitCache } from '../clients/git/cache.ts';
import { useSshAlgorithms } from '../clients/git/ssh-algorithms.ts';
import * as argocd from '../controllers/argocd/index.ts';
import * as grant from '../controllers/grant/index.ts';
import * as helm from '../controllers/helm/index.ts';
import * as image from '../controllers/image/index.ts';
import * as kustomize from '../controllers/kustomize/index.ts';
import * as notification from '../controllers/notification/index.ts';
import * as operator from '../controllers/operator/index.ts';
import * as source from '../controllers/source/index.ts';
import { NamespaceManager } from '../engine/apply/namespaces/namespaces.ts';
import type { OwnerServices } from '../engine/apply/owner-services.ts';
import { OwnerRegistry } from '../engine/apply/ownership/registry.ts';
import { ClusterClients } from '../engine/credentials/cluster.ts';
import { BuildReads } from '../engine/tenancy/build-reads.ts';
import { GitWriteQueue } from '../engine/writeback/write-queue.ts';
import type { Environment } from '../runtime/environment.ts';
import type { LoopDefinition } from '../runtime/loop.ts';
import type { ControllerName, RunFlags } from './run/options.ts';
import type { Listener } from './run/servers.ts';
import { openArtifactStore } from './run/storage.ts';

/** What `fairlead run` passes to the controllers once it is the leader. */
export interface ControllerHost {
  flags: RunFlags;
  env: Environment;
  mirrors: Mirrors;
  /** A folder for caches. Each cache uses its own subfolder. */
  storagePath: string;
  /** Open if the `source` controller runs. Set its `handler`. */
  storageListener: Listener | undefined;
  /** Open if the `notification` controller runs. Set its `handler`. */
  receiverListener: Listener | undefined;
  /** Likewise, for the events of other controllers. */
  eventsListener?: Listener | undefined;
  /** Open with `--enable-webhook`, for the `argocd` controller. */
  webhookListener?: Listener | undefined;
}

const ownerKindOf: Partial<Record<ControllerName, ObjectType>> = {
  kustomize: Kustomization,
  helm: HelmRelease,
};

/** The mechanisms that controllers share, made once. */
function sharedServices(host: ControllerHost) {
  useSshAlgorithms(host.flags);
  const reconciled = host.flags.controllers.flatMap((name) => ownerKindOf[name] ?? []);
  return {
    ...host,
    clusters: new ClusterClients(),
    registry: new OwnerRegistry(host.env, reconciled),
    buildReads: new BuildReads(),
    namespaces: new NamespaceManager(),
    store: openArtifactStore(host.storagePath, host.storageListener, host.flags, host.env),
    git: new GitCache(join(host.storagePath, 'git'), host.mirrors),
    writes: new GitWriteQueue(join(host.storagePath, 'git-writes'), host.mirrors),
  };
}

const controllers = { source, kustomize, helm, image, argocd, notification };

/** A dry run has `overrides`, to keep the loops from reaching beyond the client in `host`. */
export function loopDefinitions(
  host: ControllerHost,
  overrides: Partial<Pick<OwnerServices, 'clusters' | 'store'>> = {},
): LoopDefinition[] {
  const services = { ...sharedServices(host), ...overrides };
  return [grant, operator, ...host.flags.controllers.map((name) => controllers[name])].flatMap(({ loops }) =>
    loops(services),
  );
}
