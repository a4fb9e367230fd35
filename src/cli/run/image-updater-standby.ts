import { ImageUpdater } from '../../api/image-updater.ts';
import { canonicalJson } from '../../base/digest.ts';
import { watchedApplications } from '../../controllers/argocd/index.ts';
import { UPDATED_KINDS, watchRunningUpdaters } from '../../inspect/cluster/image-updater/running.ts';
import type { Environment } from '../../runtime/environment.ts';

const SOURCE = 'Image Updater';

/**
 * Keeps `settings.standby` in step with Argo CD Image Updater, since two updaters would undo each other's writes.
 * Most clusters have no Application, so it looks only once there is one, and stands by until it has looked.
 */
export function standByForImageUpdater(env: Environment, argocdNamespace: string): void {
  env.settings.standby.replace([{ kinds: UPDATED_KINDS, shard: {} }], SOURCE);
  let isFollowing = false;
  const start = () => {
    if (isFollowing) return;
    isFollowing = true;
    void follow(env, argocdNamespace);
  };
  for (const cache of [watchedApplications, ImageUpdater].map((type) => env.caches.of(type))) {
    cache.subscribe({}, start);
    if (cache.list().length > 0) start();
  }
}

async function follow({ kube, log, settings, tenancy }: Environment, argocdNamespace: string): Promise<void> {
  const search = {
    argocdNamespace,
    namespaces: settings.namespaces.exactNames ?? [],
    isTrusted: (namespace: string) => tenancy.adminNamespaces.matches(namespace),
  };
  let said: ReadonlySet<string> | undefined;
  let known: string | undefined;
  for await (const { rivals, listed } of watchRunningUpdaters(kube, search, log)) {
    if (!said && !listed.some(({ namespace }) => namespace === argocdNamespace))
      log.warn(
        {},
        `An Argo CD Image Updater in ${argocdNamespace} would go unnoticed: we may not list Deployments there`,
      );
    const ours = rivals.filter(({ namespace }) => !namespace || settings.namespaces.matches(namespace));
    const messages = new Set(ours.map(({ message }) => message));
    // Each change makes every loop go through its objects.
    if (canonicalJson(ours) !== known) settings.standby.replace(ours, SOURCE);
    known = canonicalJson(ours);
    for (const message of messages) if (!said?.has(message)) log.warn({}, message);
    if (said?.size && messages.size === 0)
      log.info({}, 'Argo CD Image Updater has stopped, so Fairlead stops standing by');
    said = messages;
  }
}
