import { setMaxListeners } from 'node:events';
import { Application } from '../../api/application.ts';
import { ApplicationReport } from '../../api/application-report.ts';
import { Grant } from '../../api/grant.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { kinds } from '../../api/kinds.ts';
import { TenantReport } from '../../api/tenant-report.ts';
import { groupBy } from '../../base/collections.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { textAt } from '../../base/json.ts';
import { isDnsLabel, isDnsSubdomain, type KubeObject, type ObjectType, refTo } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { Informer } from '../../clients/kube/informer.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { generatedChartOf, knownReferencesOf, ownerOf } from '../references.ts';
import { isApplication } from './applications/argo-status.ts';
import { ClusterSnapshot, type ListCoverage, type ListScope, scopeKey } from './snapshot.ts';

const MAX_CONCURRENT_LISTS = 8;

export interface ListedType extends ObjectType {
  namespaced: boolean;
  fieldSelector?: string;
  /** As in a request, but for this type alone. */
  everywhere?: boolean;
}

export const workloadTypes: readonly ListedType[] = [
  { apiVersion: 'apps/v1', kind: 'Deployment', namespaced: true },
  { apiVersion: 'apps/v1', kind: 'StatefulSet', namespaced: true },
  { apiVersion: 'apps/v1', kind: 'DaemonSet', namespaced: true },
  { apiVersion: 'batch/v1', kind: 'CronJob', namespaced: true },
  { apiVersion: 'batch/v1', kind: 'Job', namespaced: true },
];

/** Every type in the graph except workloads. Namespaces are read for the labels that Grants select. */
export const pipelineTypes: readonly ListedType[] = [
  ...kinds,
  Application,
  ApplicationReport,
  { apiVersion: 'v1', kind: 'Namespace', namespaced: false },
];

export interface SnapshotRequest {
  /** Default: `pipelineTypes` and `workloadTypes`. */
  types?: readonly ListedType[];
  /** With `everywhere`, these are only the fallback for kinds that the user may not list cluster-wide. */
  namespaces: readonly string[];
  everywhere?: boolean;
  /** Also tries the namespaces that the objects refer to. Where that is forbidden: TenantReports, then names. */
  follow?: boolean;
  labelSelector?: string | undefined;
}

/** Returns 'uninstalled' if the cluster doesn't serve the kind. Rejects with the server's error. */
type Lister = (type: ListedType, scope: ListScope) => Promise<KubeObject[] | 'uninstalled'>;

/** Reads with the user's permissions. A forbidden list is recorded in `coverage` and is not an error. */
export async function loadSnapshot(kube: KubeClient, request: SnapshotRequest): Promise<ClusterSnapshot> {
  const { objects, coverage } = await load(request, async (type, { namespace, name }) => {
    if (name) return [(await kube.get(refTo(type, { namespace, name }))) ?? []].flat().map(trim);
    const listed = await unlessUnknownKind(
      kube.list(type, { namespace, labelSelector: request.labelSelector, fieldSelector: type.fieldSelector }),
    );
    return listed?.map(trim) ?? 'uninstalled';
  });
  return new ClusterSnapshot(objects, coverage);
}

/** Keeps a snapshot up to date with watches, until the client's signal aborts. */
export async function watchSnapshot(
  kube: KubeClient,
  request: SnapshotRequest,
  onChange: (before: KubeObject | undefined, after: KubeObject | undefined) => void,
  onOutage: (error: unknown) => void,
): Promise<() => ClusterSnapshot> {
  setMaxListeners(0, kube.signal);
  const informers: Informer[] = [];
  const { coverage } = await load(request, async (type, { namespace, name }) => {
    kube.signal.throwIfAborted();
    // An informer never gives up, so one whose first list fails has to be stopped.
    const own = new AbortController();
    kube.signal.addEventListener('abort', () => own.abort(kube.signal.reason), { signal: own.signal });
    const informer: Informer = new Informer(kube.withSignal(own.signal), type, {
      namespace,
      labelSelector: request.labelSelector,
      // With this selector, RBAC allows a list and a watch by `resourceNames`.
      fieldSelector: name ? `metadata.name=${name}` : type.fieldSelector,
      trim,
      // A failed first list is not an outage: `synced` reports it.
      onOutage: (error) =>
        void informer.synced().then(
          () => onOutage(error),
          () => {},
        ),
    });
    await informer.synced().catch((error: unknown) => {
      own.abort();
      throw error;
    });
    informers.push(informer);
    return informer.installed ? [...informer.values()] : 'uninstalled';
  });
  let current: ClusterSnapshot | undefined;
  for (const informer of informers) {
    informer.subscribe((before, after) => {
      current = undefined;
      onChange(before, after);
    });
  }
  return () => {
    current ??= new ClusterSnapshot(
      informers.flatMap((informer) => [...informer.values()]),
      coverage,
    );
    return current;
  };
}

async function load(request: SnapshotRequest, lister: Lister) {
  const { types = [...pipelineTypes, ...workloadTypes], namespaces, everywhere, follow } = request;
  const attempted = new Map<string, ListScope>();
  const read = new Map<string, ListScope>();
  const uninstalled = new Set<string>();

  const listOnce = async ({ kind, namespace, name }: ListScope): Promise<KubeObject[]> => {
    const type: ListedType | undefined = [...types, TenantReport].find((it) => it.kind === kind);
    const scope = { kind, namespace: type?.namespaced ? namespace : undefined, ...(name && { name }) };
    if (!type || read.has(scopeKey({ kind })) || attempted.has(scopeKey(scope))) return [];
    attempted.set(scopeKey(scope), scope);
    const listed = await unlessForbidden(lister(type, scope));
    if (listed) read.set(scopeKey(scope), scope);
    if (listed !== 'uninstalled') return listed ?? [];
    uninstalled.add(kind);
    return [];
  };
  const list = async (scopes: readonly ListScope[]) =>
    (await mapLimited(scopes, MAX_CONCURRENT_LISTS, listOnce)).flat();

  let objects = [
    ...(await list(types.filter((type) => everywhere || type.everywhere || !type.namespaced))),
    ...(await list(types.flatMap(({ kind }) => namespaces.map((namespace) => ({ kind, namespace }))))),
  ];
  // In the order of the requests, since responses arrive in any order.
  const refused = () => [...attempted.values()].filter((scope) => !scope.name && !read.has(scopeKey(scope)));
  const seen = () => new ClusterSnapshot(objects, { read: [...read.values()], forbidden: [] });
  if (follow) {
    const reported = [
      ...(refused().length > 0 ? namespaces : []),
      ...objects.flatMap(namespaceIfWatchesOthers),
    ];
    objects = objects.concat(
      await list(reported.map((namespace) => ({ kind: TenantReport.kind, namespace }))),
    );
  }
  for (let found = objects; follow && found.length > 0; ) {
    const used = [...found.flatMap(objectsUsedBy), ...found.flatMap(updaterNamedBy)];
    found = await list(
      used.flatMap(({ kind, namespace }) => [kind, Grant.kind].map((it) => ({ kind: it, namespace }))),
    );
    if (refused().length > 0) found = found.concat(await list(used.filter(isUnknownTo(seen()))));
    objects = objects.concat(found);
  }
  const gaps = follow && refused().length > 0 ? gapsAmong(refused(), seen(), namespaces) : refused();
  // Where there is no Application, there is no report to miss.
  const lacksApplications = types.includes(Application) && !objects.some(isApplication);
  const forbidden = gaps.filter(({ kind }) => kind !== ApplicationReport.kind || !lacksApplications);
  return { objects, coverage: { read: [...read.values()], forbidden, uninstalled } };
}

/** An Alert has no status, and a Receiver's names one refusal. The rest follow from the flags in a TenantReport. */
function namespaceIfWatchesOthers(object: KubeObject): string[] {
  const { namespace = '' } = object.metadata;
  const watchesOthers = knownReferencesOf(object).some(
    ({ type, to }) => type === 'watched' && to.namespace !== namespace,
  );
  return watchesOthers ? [namespace] : [];
}

function isUnknownTo(snapshot: ClusterSnapshot) {
  return (id: ObjectId) => isDnsSubdomain(id.name) && !snapshot.get(id) && !snapshot.covers(id);
}

/** A list in a namespace that was only followed is no gap if all that it was needed for is known anyway. */
function gapsAmong(refused: readonly ListScope[], snapshot: ClusterSnapshot, requested: readonly string[]) {
  const needed = snapshot.objects.flatMap((object) => {
    const grantee = object.metadata.namespace ?? '';
    return objectsUsedBy(object).flatMap((id) => [
      ...(snapshot.get(id) || snapshot.covers(id) ? [] : [id]),
      ...(id.namespace === grantee || snapshot.hasGrants(id.namespace, grantee)
        ? []
        : [{ ...id, kind: Grant.kind }]),
    ]);
  });
  const keys = new Set(needed.map(({ kind, namespace }) => scopeKey({ kind, namespace })));
  return refused.filter((scope) => {
    const { kind, namespace } = scope;
    if (kind === TenantReport.kind) return keys.size > 0;
    return !namespace || requested.includes(namespace) || keys.has(scopeKey(scope));
  });
}

/** Sentences that say which kinds the user may not list, and where. */
export function describeForbidden({ forbidden }: Pick<ListCoverage, 'forbidden'>): string[] {
  const reports = forbidden.filter(({ kind }) => kind === TenantReport.kind);
  const others = forbidden.filter((scope) => !reports.includes(scope));
  const remedy =
    'which shows what Grants share; "fairlead install" adds that right to the roles view and edit';
  return [...describeLists(others), ...describeLists(reports).map((gap) => `${gap}, ${remedy}`)];
}

function describeLists(forbidden: readonly ListScope[]): string[] {
  const places = [...groupBy(forbidden, ({ namespace }) => namespace)].map(([namespace, scopes]) => {
    const listed = shortList([...new Set(scopes.map(({ kind }) => kind))].sort(), 4);
    return { namespace, listed };
  });
  return [...groupBy(places, ({ namespace, listed }) => `${!namespace} ${listed}`).values()].map((group) => {
    const namespaces = group.flatMap(({ namespace }) => namespace ?? []).sort();
    const where = namespaces.length > 0 ? `in ${shortList(namespaces)}` : 'across the cluster';
    return `you may not list ${group[0].listed} ${where}`;
  });
}

function objectsUsedBy(object: KubeObject): ObjectId[] {
  const referred = knownReferencesOf(object).map(({ to }) => to);
  return [...referred, generatedChartOf(object), ownerOf(object)]
    .filter((scope) => scope !== undefined)
    .filter(({ namespace }) => isDnsLabel(namespace));
}

/** Not among the objects used: a report says enough of its ImageUpdater, so a hidden one is no gap. */
function updaterNamedBy({ kind, status }: KubeObject): ObjectId[] {
  const [namespace, name] = [textAt(status, 'updater', 'namespace'), textAt(status, 'updater', 'name')];
  return kind === ApplicationReport.kind && isDnsLabel(namespace)
    ? [{ kind: ImageUpdater.kind, namespace, name }]
    : [];
}

function trim(object: KubeObject): KubeObject {
  const { managedFields: _fields, ...metadata } = object.metadata;
  return { ...object, metadata };
}
