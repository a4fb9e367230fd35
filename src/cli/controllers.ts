import { join } from 'node:path';
import { HelmRelease } from '../api/helm-release.ts';
import { Kustomization } from '../api/kustomization.ts';
import { Namespaces } from '../apply/namespaces.ts';
import { OwnerRegistry } from '../apply/ownership/registry.ts';
import { argoLoops } from '../argocd/controller.ts';
import type { Mirrors } from '../base/mirrors.ts';
import type { ObjectType } from '../base/objects.ts';
import { Clusters } from '../credentials/cluster.ts';
import { GitWriteQueue } from '../edit/write-queue.ts';
import { GitCache } from '../git/cache.ts';
import { grants } from '../grants/grant.ts';
import { namespaceGrants } from '../grants/namespace-grant.ts';
import { helmReleases } from '../helm/helm-release.ts';

import { imageUpdateAutomations } from '../images/automation/automation.ts';
import { imageScanning } from '../images/scanning.ts';
import { kustomizations } from '../kustomize/kustomization.ts';
import { alerts } from '../notify/alert/alert.ts';
import { providers } from '../notify/providers/provider.ts';
import { receivers } from '../notify/receiver/receiver.ts';
import { WebhookServer } from '../notify/receiver/server.ts';
import { Builder } from '../render/build.ts';
import { NetworkRemotes } from '../render/remotes.ts';
import type { Environment } from '../runtime/environment.ts';
import type { LoopDefinition } from '../runtime/loop.ts';
import { buckets } from '../sources/bucket.ts';
import { artifactGenerators } from '../sources/generator/artifact-generator.ts';
import { gitRepositories } from '../sources/git-repository.ts';
import { helmCharts } from '../sources/helm/helm-chart.ts';
import { helmRepositories } from '../sources/helm/helm-repository.ts';
import { ociRepositories } from '../sources/oci-repository.ts';
import type { ControllerName, RunFlags } from './run/options.ts';
import type { Listener } from './run/servers.ts';
import { openStore } from './run/storage.ts';

/** What `fairlead run` has prepared when it starts to lead. */
export interface Host {
  flags: RunFlags;
  env: Environment;
  mirrors: Mirrors;
  /** A folder for caches. Each user keeps to a subfolder of its own. */
  storagePath: string;
  /** Open if the `source` controller runs. Set its `handler`. */
  storageListener: Listener | undefined;
  /** Open if the `notification` controller runs. Set its `handler`. */
  receiverListener: Listener | undefined;
}

const ownerKindOf: Partial<Record<ControllerName, ObjectType>> = {
  kustomize: Kustomization,
  helm: HelmRelease,
};

/** The mechanisms that controllers share, made once. */
function sharedServices(host: Host) {
  const reconciled = host.flags.controllers.flatMap((name) => ownerKindOf[name] ?? []);
  return {
    ...host,
    clusters: new Clusters(),
    registry: new OwnerRegistry(host.env, reconciled),
    namespaces: new Namespaces(host.env),
    store: openStore(host.storagePath, host.storageListener, host.flags, host.env.tenancy),
    git: new GitCache(join(host.storagePath, 'git'), host.mirrors),
    writes: new GitWriteQueue(join(host.storagePath, 'git-writes'), host.mirrors),
  };
}

type Services = ReturnType<typeof sharedServices>;

/** Each controller is given what it needs here, and nowhere else do they meet. */
const controllers: Record<ControllerName, (services: Services) => LoopDefinition[]> = {
  source: (services) => [
    gitRepositories(services),
    ociRepositories(services),
    artifactGenerators(services),
    buckets(services),
    helmRepositories(services),
    helmCharts(services),
  ],

  kustomize: (services) => {
    const remotes = services.env.tenancy.remoteBases
      ? new NetworkRemotes(services.git, services.mirrors)
      : undefined;
    return [kustomizations({ ...services, builder: new Builder({ remotes }) })];
  },

  helm: (services) => [helmReleases(services)],

  image: (services) => [...imageScanning(services), imageUpdateAutomations(services)],

  argocd: argoLoops,

  notification: ({ env, mirrors, flags, receiverListener }) => {
    const webhooks = new WebhookServer(env.log);
    if (receiverListener) receiverListener.handler = webhooks.handler;
    return [receivers(env, webhooks), alerts(env, mirrors, flags.rateLimitInterval), providers(mirrors)];
  },
};

export function loopDefinitions(host: Host): LoopDefinition[] {
  const services = sharedServices(host);
  // An instance with a plain list of namespaces may hold only Roles, which can't watch a cluster-scoped kind.
  const clusterWide = host.env.settings.namespaces.exactNames ? [] : [namespaceGrants];
  return [grants, ...clusterWide, ...host.flags.controllers.flatMap((name) => controllers[name](services))];
}
