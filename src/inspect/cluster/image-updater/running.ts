/** Finds a running Argo CD Image Updater by its Deployment, since 0.x holds no Lease and 1.x needn't. */
import { Application } from '../../../api/application.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { groupBy } from '../../../base/collections.ts';
import { backoffMs, mapLimited, sleep } from '../../../base/concurrency.ts';
import { describeError } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { type Logger, silentLogger } from '../../../base/log.ts';
import { type KubeObject, keyOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { KubeClient, ListOptions } from '../../../clients/kube/client.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { Informer } from '../../../clients/kube/informer.ts';
import type { DescribedRival } from '../../../runtime/standby.ts';
import { flagOf, readUpdater, runsImageUpdater, UPDATER_PROGRAM } from './process.ts';
import { updatedNamespaces } from './scope.ts';

const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
/** The upstream manifests and the chart set one of these. */
const LABELLED = `app.kubernetes.io/name in (${UPDATER_PROGRAM},${UPDATER_PROGRAM}-controller)`;
const MAX_CONCURRENT_READS = 4;
/** Each costs requests, and no Application is updated until all are read. */
const MAX_IN_TENANT_NAMESPACE = 4;
const RETRY_MS = { first: 100, max: 5000 };
/** A tenant can rewrite a Deployment at any rate. */
const MIN_PAUSE_MS = 250;

export const UPDATED_KINDS = [Application.kind, ImageUpdater.kind];

export interface UpdaterSearch {
  argocdNamespace: string;
  /** Where to look if the whole cluster can't be listed. */
  namespaces: readonly string[];
  /** Whether only administrators can create a Deployment there. Argo CD's namespace always counts. */
  isTrusted?(namespace: string): boolean;
}

export interface RunningUpdaters {
  rivals: DescribedRival[];
  /** The lists that were allowed. */
  listed: ListOptions[];
}

export function isRunning({ spec, status }: KubeObject): boolean {
  return valueAt(spec, 'replicas') !== 0 || Boolean(valueAt(status, 'replicas'));
}

export async function findRunningUpdaters(kube: KubeClient, search: UpdaterSearch): Promise<RunningUpdaters> {
  const { argocdNamespace, namespaces } = search;
  const [listed, found] = [[] as ListOptions[], new Map<string, KubeObject>()];
  const list = async (options: ListOptions) => {
    const deployments = await unlessForbidden(kube.list(DEPLOYMENT, options));
    if (deployments) listed.push(options);
    for (const one of deployments?.filter(runsImageUpdater).filter(isRunning) ?? [])
      found.set(keyOf(one.metadata), one);
    return deployments !== undefined;
  };
  const [isClusterWide] = await Promise.all([
    list({ labelSelector: LABELLED }),
    list({ namespace: argocdNamespace }),
  ]);
  const others = isClusterWide ? [] : [...new Set(namespaces)].filter((name) => name !== argocdNamespace);
  await mapLimited(others, MAX_CONCURRENT_READS, (namespace) => list({ namespace, labelSelector: LABELLED }));
  const counted = [...groupBy([...found.values()], ({ metadata }) => metadata.namespace ?? '')].flatMap(
    ([namespace, some]) => (isTrusted(namespace, search) ? some : some.slice(0, MAX_IN_TENANT_NAMESPACE)),
  );
  const rivals = await mapLimited(counted, MAX_CONCURRENT_READS, (one) => rivalsIn(one, kube, search));
  return { rivals: rivals.flat(), listed };
}

function isTrusted(namespace: string, search: UpdaterSearch): boolean {
  return namespace === search.argocdNamespace || search.isTrusted?.(namespace) === true;
}

async function rivalsIn(deployment: KubeObject, kube: KubeClient, search: UpdaterSearch) {
  const process = await readUpdater(kube, deployment);
  if (flagOf(process, 'dry-run') === 'true') return [];
  const namespaces = await updatedNamespaces(process, isTrusted(process.namespace, search), kube);
  const where = namespaces ? ` in ${shortList(namespaces)}` : '';
  const message = `Argo CD Image Updater runs as the Deployment ${keyOf(deployment.metadata)}, so Fairlead stands by for each Application and ImageUpdater${where}`;
  return (namespaces ?? [undefined]).map((namespace) => ({
    kinds: UPDATED_KINDS,
    namespace,
    shard: {},
    deployment: keyOf(deployment.metadata),
    message,
  }));
}

/** Keeps little of any Deployment. */
function trim(deployment: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion, generation } = deployment.metadata;
  const spec = runsImageUpdater(deployment) && isRunning(deployment) ? { generation } : undefined;
  return { ...DEPLOYMENT, metadata: { name, namespace, uid, resourceVersion }, spec };
}

/** Yields them now, and whenever they may have changed, until the client's signal aborts. */
export async function* watchRunningUpdaters(
  kube: KubeClient,
  search: UpdaterSearch,
  log: Logger = silentLogger,
): AsyncGenerator<RunningUpdaters> {
  const watched = new Set<string | undefined>();
  let stale = new AbortController();
  kube.signal.addEventListener('abort', () => stale.abort());
  for (let failures = 0; !kube.signal.aborted; ) {
    stale = new AbortController();
    const found = await findRunningUpdaters(kube, search).catch((error: unknown) => {
      if (!kube.signal.aborted)
        log.warn({ error: describeError(error) }, "Image Updater's Deployment could not be read");
    });
    failures = found ? 0 : failures + 1;
    for (const options of found?.listed.filter(({ namespace }) => !watched.has(namespace)) ?? []) {
      watched.add(options.namespace);
      const informer = new Informer(kube, DEPLOYMENT, { ...options, trim, log });
      informer.subscribe((before, after) => {
        if (valueAt(before?.spec, 'generation') !== valueAt(after?.spec, 'generation')) stale.abort();
      });
      // One that stopped before the watch began would go unnoticed.
      informer.synced().then(
        () => stale.abort(),
        () => stale.abort(),
      );
    }
    if (found) yield found;
    const waitMs = found ? Infinity : backoffMs(failures, RETRY_MS.first, RETRY_MS.max);
    await Promise.allSettled([sleep(waitMs, stale.signal), sleep(MIN_PAUSE_MS, kube.signal)]);
  }
}
