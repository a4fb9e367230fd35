/** Finds Flux's running controllers by their leader-election Leases. */

import { findKind } from '../../api/kinds.ts';
import { parseSelector } from '../../api/selectors.ts';
import { getOrInsert } from '../../base/collections.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { sha256 } from '../../base/digest.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../base/json.ts';
import { type KubeObject, keyOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { readJson } from '../../clients/kube/response.ts';
import { accountMay } from '../../engine/apply/access-review.ts';
import { deploymentFlags, fluxControllerIn } from '../../engine/apply/flux-installation.ts';
import { LEASE } from '../../runtime/leader.ts';
import { type DescribedRival, reconciles } from '../../runtime/standby.ts';
import { runsImageUpdater } from './image-updater/process.ts';
import { mayUpdateIn } from './image-updater/scope.ts';

export const FLUX_NAMESPACE = 'flux-system';
const MAX_CONCURRENT_READS = 8;
/** Flux's default. A released Lease no longer shows its duration. */
const LEASE_DURATION_MS = 35_000;
/** The API server's times have whole seconds. */
const CLOCK_RESOLUTION_MS = 1000;
/** A shard's Lease ends in a hash of its label selector. */
const LEASE_NAME = /^(.+)-leader-election(?:-([\da-f]{8}))?$/;

/** Leaves out the Lease that each node renews. A page can't exceed the limit on answers, whatever a tenant writes. */
export const LEASE_LIST = { fieldSelector: 'metadata.namespace!=kube-node-lease', limit: 100 };

const kindsByController = new Map([
  ['source-controller', ['GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart', 'Bucket']],
  ['source-watcher', ['ArtifactGenerator']],
  ['kustomize-controller', ['Kustomization']],
  ['helm-controller', ['HelmRelease']],
  ['image-reflector-controller', ['ImageRepository', 'ImagePolicy']],
  ['image-automation-controller', ['ImageUpdateAutomation']],
  ['notification-controller', ['Receiver', 'Provider']],
]);

export interface FluxController extends DescribedRival {
  /** The Lease's `namespace/name`. */
  lease: string;
  /** A digest of the holder's name. Empty between two of its Pods. */
  holder: string;
}

export interface RunningFlux {
  controllers: FluxController[];
  /** When the first of their Leases lapses, unless it is renewed. */
  lapsesInMs: number;
  /** The namespaces whose Leases could be listed. Undefined stands for all. */
  listed: (string | undefined)[];
  forbidden: string[];
}

type DeploymentsIn = (namespace: string) => Promise<KubeObject[] | undefined>;

export function fluxControllerOf({ metadata }: KubeObject): string | undefined {
  const name = LEASE_NAME.exec(metadata.name)?.[1] ?? '';
  return kindsByController.has(name) ? name : undefined;
}

export function holderOf(lease: KubeObject): string {
  return textAt(lease.spec, 'holderIdentity');
}

/** Keeps a Lease's name and a digest of its holder, since a tenant's Lease can be of any size. */
export function trimLease(lease: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion } = lease.metadata;
  const holder = holderOf(lease);
  const spec = { holderIdentity: holder && sha256(holder) };
  return { ...LEASE, metadata: { name, namespace, uid, resourceVersion }, spec };
}

/** The messages of the controllers that reconcile any of these objects. */
export function standbyMessages(
  controllers: readonly DescribedRival[],
  objects: readonly KubeObject[],
): string[] {
  const active = controllers.filter((one) => objects.some((object) => reconciles(one, object)));
  return [...new Set(active.map(({ message }) => message))];
}

/**
 * Looks in the whole cluster or, if that is forbidden, in flux-system and `namespaces`. A controller in
 * `known` keeps its scope while it keeps its Lease, since a Pod outlives its Deployment.
 */
export async function findRunningFlux(
  kube: KubeClient,
  namespaces: readonly string[],
  known: readonly FluxController[] = [],
): Promise<RunningFlux> {
  const everywhere = await listLeases(kube, undefined);
  const scopes = everywhere ? [undefined] : [...new Set([FLUX_NAMESPACE, ...namespaces])];
  const lists = everywhere
    ? [everywhere]
    : await mapLimited(scopes, MAX_CONCURRENT_READS, (namespace) => listLeases(kube, namespace));

  const deployments = new Map<string, ReturnType<DeploymentsIn>>();
  const deploymentsIn: DeploymentsIn = (namespace) =>
    getOrInsert(deployments, namespace, () =>
      unlessForbidden(kube.list({ apiVersion: 'apps/v1', kind: 'Deployment' }, { namespace })),
    );
  const knownByLease = new Map(known.map((one) => [one.lease, one]));
  const current = lists.flatMap((list) => list ?? []).filter(({ lapsesInMs }) => lapsesInMs > 0);
  const found = await mapLimited(current, MAX_CONCURRENT_READS, async ({ lease }) => {
    const same = knownByLease.get(keyOf(lease.metadata));
    return same?.holder && same.holder === holderOf(lease)
      ? same
      : controllerWith(lease, kube, deploymentsIn);
  });
  return {
    controllers: found.filter((controller) => controller !== undefined),
    lapsesInMs: current
      .filter((_, index) => found[index])
      .reduce((least, { lapsesInMs }) => Math.min(least, lapsesInMs), Infinity),
    listed: scopes.filter((_, index) => lists[index]),
    forbidden: scopes.flatMap((namespace, index) => (lists[index] ? [] : (namespace ?? []))),
  };
}

/** Flux's Leases, or undefined if the list is forbidden. `kube.pages` doesn't give the server's time. */
async function listLeases(kube: KubeClient, namespace: string | undefined) {
  const place = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  const query = new URLSearchParams({ ...LEASE_LIST, limit: String(LEASE_LIST.limit) });
  const leases: { lease: KubeObject; lapsesInMs: number }[] = [];
  do {
    const path = `/apis/${LEASE.apiVersion}${place}/leases?${query}`;
    const response = await kube.send({ method: 'GET', path, repeatable: true });
    const body = await unlessForbidden(readJson(response));
    if (!body) return undefined;
    const now = Date.parse(String(response.headers.date)) || Date.now();
    for (const lease of (listAt(body, 'items') as KubeObject[]).filter(fluxControllerOf))
      leases.push({ lease: trimLease(lease), lapsesInMs: remainingMs(lease, now) });
    query.set('continue', textAt(body, 'metadata', 'continue'));
  } while (query.get('continue'));
  return leases;
}

/**
 * `now` is the API server's time. The same clock stamps `managedFields`, whereas `renewTime` comes from the
 * clock of the holder's node, which may be wrong.
 */
function remainingMs(lease: KubeObject, now: number): number {
  const stamps = (lease.metadata.managedFields ?? []).map((entry) => textAt(entry, 'time'));
  const times = (stamps.length > 0 ? stamps : [textAt(lease.spec, 'renewTime')]).map(Date.parse);
  const writtenAt = Math.max(...times.filter(Number.isFinite));
  const seconds = holderOf(lease) ? Number(valueAt(lease.spec, 'leaseDurationSeconds')) : 0;
  return writtenAt + (seconds * 1000 || LEASE_DURATION_MS) + CLOCK_RESOLUTION_MS - now;
}

async function controllerWith(
  lease: KubeObject,
  kube: KubeClient,
  deploymentsIn: DeploymentsIn,
): Promise<FluxController | undefined> {
  const { name: leaseName, namespace: home = '' } = lease.metadata;
  const [, name = '', hash] = LEASE_NAME.exec(leaseName) ?? [];
  const kinds = kindsByController.get(name) ?? [];
  const candidates = (await deploymentsIn(home))?.filter(
    (one) => fluxControllerIn(one) === name && hashOf(selectorIn(one)) === hash,
  );
  const wanted = candidates?.find(
    ({ metadata, spec }) => !metadata.deletionTimestamp && valueAt(spec, 'replicas') !== 0,
  );
  const holder = holderOf(lease);
  // In a rollout, the old Pod releases the Lease some seconds before the new one takes it.
  if (!holder && !wanted) return undefined;

  const deployment = wanted ?? candidates?.[0];
  const selector = deployment ? selectorIn(deployment) : '';
  const isClusterWide = await spansCluster(home, deployment, kube);
  const scope = [
    kinds.join(', '),
    isClusterWide ? '' : ` in ${home}`,
    selector && ` with the labels ${selector}`,
    hash && !deployment ? ', in all shards, since no readable Deployment shows which is its own' : '',
  ];
  const state = holder ? 'holds' : 'is being restarted, and has just released';
  return {
    kinds,
    namespace: isClusterWide ? undefined : home,
    shard: unlessInvalid(() => parseSelector(selector)) ?? {},
    lease: keyOf(lease.metadata),
    holder,
    message: `Flux's ${name} ${state} the Lease ${keyOf(lease.metadata)}, so Fairlead stands by for each ${scope.join('')}`,
  };
}

/** notification-controller accepts a selector, and ignores it. */
function selectorIn(deployment: KubeObject): string {
  if (fluxControllerIn(deployment) === 'notification-controller') return '';
  return new Map(deploymentFlags(deployment)).get('watch-label-selector') ?? '';
}

function hashOf(selector: string): string | undefined {
  return selector ? sha256(selector).slice(0, 8) : undefined;
}

/**
 * A tenant can write a Lease and a Deployment with any name, and must not stop other teams that way. So
 * outside flux-system, a controller counts beyond its namespace only if its service account has those rights.
 */
async function spansCluster(
  home: string,
  deployment: KubeObject | undefined,
  kube: KubeClient,
): Promise<boolean> {
  const watchesAll = deployment && new Map(deploymentFlags(deployment)).get('watch-all-namespaces');
  if (/^(?:false|f|0)$/i.test(watchesAll ?? '')) return false;
  if (home === FLUX_NAMESPACE) return true;
  return deployment !== undefined && (await hasClusterRights(deployment, kube)) === true;
}

/**
 * Leaves out the Deployments that any tenant could have made. Where the rights of one can't be checked, it
 * stays, since overlooking a real Flux would drop its restrictions.
 */
export async function withoutLookAlikes(
  deployments: readonly KubeObject[],
  kube: Pick<KubeClient, 'create'>,
  isTrusted: (namespace: string) => boolean,
): Promise<KubeObject[]> {
  const isReal = await mapLimited(deployments, MAX_CONCURRENT_READS, async (deployment) => {
    const { namespace = '' } = deployment.metadata;
    if (namespace === FLUX_NAMESPACE || isTrusted(namespace)) return true;
    return (await hasClusterRights(deployment, kube)) ?? true;
  });
  return deployments.filter((_, index) => isReal[index]);
}

/** Whether a controller's account may reconcile its kind in all namespaces. Undefined if we may not ask. */
export async function hasClusterRights(
  deployment: KubeObject,
  kube: Pick<KubeClient, 'create'>,
): Promise<boolean | undefined> {
  const { namespace: home } = deployment.metadata;
  if (runsImageUpdater(deployment)) return mayUpdateIn(deployment, undefined, kube);
  // The Flux Operator is a cluster admin, so any kind serves for it.
  const [kind = 'Kustomization'] = kindsByController.get(fluxControllerIn(deployment) ?? '') ?? [];
  const account = textAt(deployment.spec, 'template', 'spec', 'serviceAccountName') || 'default';
  const { group, plural: resource } = findKind(kind) ?? {};
  return accountMay(
    kube,
    { name: account, namespace: home },
    { verb: 'patch', group, resource, subresource: 'status' },
  );
}
