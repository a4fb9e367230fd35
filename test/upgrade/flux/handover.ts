/** What must hold when one controller takes the fleet over from the other. */
import { expect } from 'vitest';
import { listAt, valueAt } from '../../../src/base/json.ts';
import { formatRef, refOf } from '../../../src/base/objects.ts';
import { type Cluster, conditionIn, type LiveObject } from '../../support/index.ts';
import { SHOP } from './fleet.ts';
import type { Remotes } from './recording.ts';

const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart'];
const RECONCILED_KINDS = [...SOURCE_KINDS, 'ArtifactGenerator', 'Kustomization', 'HelmRelease'];
/** Helm's records are among the Secrets, its hooks among the Jobs, and its tests among the Pods. */
const DEPLOYED_KINDS = ['Deployment', 'Job', 'Pod', 'Service', 'ConfigMap', 'Secret'];
/** For a crowded machine. */
export const PATIENTLY = { timeout: 150_000, interval: 250 };

export const nameOf = (object: LiveObject) => formatRef(refOf(object));

async function listAll(
  cluster: Cluster,
  kinds: readonly string[],
  namespace?: string,
): Promise<LiveObject[]> {
  return (await Promise.all(kinds.map((kind) => cluster.kube.list({ kind, namespace })))).flat();
}

export function sources(cluster: Cluster): Promise<LiveObject[]> {
  return listAll(cluster, [...SOURCE_KINDS, 'ExternalArtifact']);
}

export function reconciledObjects(cluster: Cluster): Promise<LiveObject[]> {
  return listAll(cluster, RECONCILED_KINDS);
}

/** By name, `ready`, `stalled`, `suspended`, or what else the object says of itself. */
export async function statesOf(cluster: Cluster, requests?: ReadonlyMap<string, string>) {
  const stateOf = (object: LiveObject) => {
    const ready = conditionIn(object, 'Ready');
    const request = requests?.get(nameOf(object));
    if (object.spec?.suspend) return 'suspended';
    if (request && object.status?.lastHandledReconcileAt !== request) return 'not yet reconciled';
    if (conditionIn(object, 'Stalled')) return 'stalled';
    const isReady = ready?.status === 'True' && !conditionIn(object, 'Reconciling');
    return isReady ? 'ready' : `${ready?.reason}: ${ready?.message}`;
  };
  return Object.fromEntries((await reconciledObjects(cluster)).map((one) => [nameOf(one), stateOf(one)]));
}

/** A status that was already right shows only by the request's value that a controller has looked at it. */
export async function requestAll(cluster: Cluster): Promise<Map<string, string>> {
  const request = async (one: LiveObject) => [nameOf(one), await cluster.requestReconcile(one)] as const;
  return new Map(await Promise.all((await reconciledObjects(cluster)).map(request)));
}

/** Changes with any write to a workload, any Helm revision, hook or test, and any change of a spec. */
export async function footprint(cluster: Cluster): Promise<Record<string, unknown>> {
  const deployed = (await listAll(cluster, DEPLOYED_KINDS, SHOP)).map((object) => {
    const { uid, generation, managedFields = [] } = object.metadata;
    const writes = managedFields.filter(
      ({ manager }) => !/^kube(?:let|-controller-manager)$/.test(`${manager}`),
    );
    return [nameOf(object), { uid, generation, writes, data: object.data }];
  });
  const specs = (await reconciledObjects(cluster)).map((object) => {
    const revision = valueAt(listAt(object, 'status', 'history')[0], 'version');
    return [nameOf(object), { uid: object.metadata.uid, generation: object.metadata.generation, revision }];
  });
  return Object.fromEntries([...deployed, ...specs]);
}

/** Each occurrence, since an event can reach Kubernetes while nothing sends alerts yet. */
async function warnings(cluster: Cluster): Promise<string[]> {
  const events = await cluster.kube.list({ apiVersion: 'v1', kind: 'Event', fieldSelector: 'type=Warning' });
  return events
    .filter((event) => RECONCILED_KINDS.includes(`${valueAt(event, 'involvedObject', 'kind')}`))
    .map((event) => `${event.metadata.name} (${valueAt(event, 'count')}): ${valueAt(event, 'message')}`);
}

/** Call before a handover. The returned function checks that it has left no trace but statuses and info alerts. */
export async function watchForHarm(cluster: Cluster, { alerts }: Remotes): Promise<() => Promise<void>> {
  const before = {
    footprint: await footprint(cluster),
    warnings: await warnings(cluster),
    alerts: alerts().length,
  };
  return async () => {
    const sent = () => alerts().slice(before.alerts);
    await expect.poll(() => sent().length, { message: 'the Alert is at work' }).toBeGreaterThan(0);
    const errors = sent().filter(({ severity }) => severity !== 'info');
    expect
      .soft(errors.map(({ involvedObject, message }) => `${involvedObject.name}: ${message}`))
      .toEqual([]);
    expect.soft((await warnings(cluster)).filter((one) => !before.warnings.includes(one))).toEqual([]);
    expect.soft(await footprint(cluster)).toEqual(before.footprint);
  };
}
