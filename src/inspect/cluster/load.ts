import { setMaxListeners } from 'node:events';
import { Application } from '../../api/application.ts';
import { Grant } from '../../api/grant.ts';
import { kinds } from '../../api/kinds.ts';
import { groupBy } from '../../base/collections.ts';
import { mapLimited } from '../../base/concurrency.ts';
import type { KubeObject, ObjectType } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { UnknownKindError, unlessForbidden } from '../../clients/kube/errors.ts';
import { Informer } from '../../clients/kube/informer.ts';
import { generatedChartOf, ownerOf, referencesOf } from '../references.ts';
import { type Coverage, type Scope, Snapshot, scopeKey } from './snapshot.ts';

const LISTS_AT_ONCE = 8;

export interface ListedType extends ObjectType {
  namespaced: boolean;
}

export const workloadTypes: readonly ListedType[] = [
  { apiVersion: 'apps/v1', kind: 'Deployment', namespaced: true },
  { apiVersion: 'apps/v1', kind: 'StatefulSet', namespaced: true },
  { apiVersion: 'apps/v1', kind: 'DaemonSet', namespaced: true },
  { apiVersion: 'batch/v1', kind: 'CronJob', namespaced: true },
  { apiVersion: 'batch/v1', kind: 'Job', namespaced: true },
];

/** All that the graph is made of but the workloads. Namespaces are there for the labels that Grants select. */
export const pipelineTypes: readonly ListedType[] = [
  ...kinds,
  Application,
  { apiVersion: 'v1', kind: 'Namespace', namespaced: false },
];

export interface SnapshotRequest {
  /** Default: `pipelineTypes` and `workloadTypes`. */
  types?: readonly ListedType[];
  /** Where to look. With `everywhere`, only for the kinds that the user may not list across the cluster. */
  namespaces: readonly string[];
  everywhere?: boolean;
  /** Also tries the namespaces that the objects refer to. */
  follow?: boolean;
  labelSelector?: string | undefined;
}

interface Listing {
  type: ListedType;
  namespace?: string | undefined;
}

/** The objects of one listing, or that the cluster doesn't serve their kind. It rejects as the server does. */
type Lister = (listing: Listing) => Promise<KubeObject[] | 'uninstalled'>;

/** Reads with the user's own rights. What they may not list is noted in `coverage`, and is no error. */
export async function loadSnapshot(kube: KubeClient, request: SnapshotRequest): Promise<Snapshot> {
  const { objects, coverage } = await load(request, ({ type, namespace }) =>
    kube
      .list(type, { namespace, labelSelector: request.labelSelector })
      .then((listed) => listed.map(trim), orUninstalled),
  );
  return new Snapshot(objects, coverage);
}

/** Keeps what a snapshot covers up to date by watches, until the client's signal aborts. */
export async function followSnapshot(
  kube: KubeClient,
  request: SnapshotRequest,
  onChange: (before: KubeObject | undefined, after: KubeObject | undefined) => void,
  onOutage: (error: unknown) => void,
): Promise<() => Snapshot> {
  setMaxListeners(0, kube.signal);
  const informers: Informer[] = [];
  const { coverage } = await load(request, async ({ type, namespace }) => {
    kube.signal.throwIfAborted();
    // An informer never gives up, so one whose first list fails has to be stopped.
    const own = new AbortController();
    kube.signal.addEventListener('abort', () => own.abort(kube.signal.reason), { signal: own.signal });
    const informer: Informer = new Informer(kube.withSignal(own.signal), type, {
      namespace,
      labelSelector: request.labelSelector,
      trim,
      // A first list that fails is no outage: `synced` reports it.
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
  let current: Snapshot | undefined;
  for (const informer of informers) {
    informer.subscribe((before, after) => {
      current = undefined;
      onChange(before, after);
    });
  }
  return () => {
    current ??= new Snapshot(
      informers.flatMap((informer) => [...informer.values()]),
      coverage,
    );
    return current;
  };
}

async function load(request: SnapshotRequest, lister: Lister): Promise<Loader> {
  const loader = new Loader(lister);
  const types = request.types ?? [...pipelineTypes, ...workloadTypes];
  await loader.list(
    types.filter(({ namespaced }) => request.everywhere || !namespaced).map((type) => ({ type })),
  );
  await loader.list(types.flatMap((type) => request.namespaces.map((namespace) => ({ type, namespace }))));
  for (let found = loader.objects; request.follow && found.length > 0; ) {
    found = await loader.list(listingsOf(found.flatMap(scopesUsedBy), types));
  }
  return loader;
}

/** A sentence for each place where the user may not look. */
export function describeGaps({ forbidden }: Pick<Coverage, 'forbidden'>): string[] {
  const places = [...groupBy(forbidden, ({ namespace }) => namespace)].map(([namespace, scopes]) => {
    const listed = some([...new Set(scopes.map(({ kind }) => kind))].sort(), 4);
    return { namespace, listed };
  });
  return [...groupBy(places, ({ namespace, listed }) => `${!namespace} ${listed}`).values()].map((group) => {
    const namespaces = group.flatMap(({ namespace }) => namespace ?? []).sort();
    const where = namespaces.length > 0 ? `in ${some(namespaces)}` : 'across the cluster';
    return `you may not list ${group[0].listed} ${where}`;
  });
}

class Loader {
  readonly objects: KubeObject[] = [];
  readonly coverage = { read: [] as Scope[], forbidden: [] as Scope[], uninstalled: new Set<string>() };
  readonly #lister: Lister;
  readonly #settled = new Set<string>();
  /** The kinds of which no namespace can tell more. */
  readonly #complete = new Set<string>();

  constructor(lister: Lister) {
    this.#lister = lister;
  }

  /** Returns the objects that are new. */
  async list(listings: readonly Listing[]): Promise<KubeObject[]> {
    const found = (await mapLimited(listings, LISTS_AT_ONCE, (listing) => this.#listOne(listing))).flat();
    for (const object of found) this.objects.push(object);
    return found;
  }

  async #listOne({ type, namespace }: Listing): Promise<KubeObject[]> {
    const scope = { kind: type.kind, namespace: type.namespaced ? namespace : undefined };
    if (this.#complete.has(type.kind) || this.#settled.has(scopeKey(scope))) return [];
    this.#settled.add(scopeKey(scope));
    const objects = await unlessForbidden(this.#lister({ type, namespace: scope.namespace }));
    this.coverage[objects ? 'read' : 'forbidden'].push(scope);
    if (objects && !scope.namespace) this.#complete.add(type.kind);
    if (objects !== 'uninstalled') return objects ?? [];
    this.coverage.uninstalled.add(type.kind);
    return [];
  }
}

function orUninstalled(error: unknown): 'uninstalled' {
  if (error instanceof UnknownKindError) return 'uninstalled';
  throw error;
}

function listingsOf(scopes: readonly Scope[], types: readonly ListedType[]): Listing[] {
  return scopes.flatMap(({ kind, namespace }) =>
    types.filter((type) => type.kind === kind).map((type) => ({ type, namespace })),
  );
}

function scopesUsedBy(object: KubeObject): Scope[] {
  const referred = referencesOf(object).map(({ to }) => to);
  const grants = referred.map(({ namespace }) => ({ kind: Grant.kind, namespace }));
  return [...referred, ...grants, generatedChartOf(object), ownerOf(object)]
    .filter((scope) => scope !== undefined)
    .filter(({ namespace }) => isNamespaceName(namespace));
}

export function isNamespaceName(text: string): boolean {
  return /^[a-z\d](?:[-a-z\d]{0,61}[a-z\d])?$/.test(text);
}

function trim(object: KubeObject): KubeObject {
  const { managedFields: _fields, ...metadata } = object.metadata;
  return { ...object, metadata };
}
