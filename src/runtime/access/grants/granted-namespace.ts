/** Whom a namespace belongs to. The records in NamespaceGrants' statuses are the only evidence. */

import type { GrantedNamespace } from '../../../api/namespace-grant.ts';
import { NamespaceGrant } from '../../../api/namespace-grant.ts';
import { getOrInsert, groupBy } from '../../../base/collections.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { coreKinds } from '../../core-kinds.ts';
import type { Observations } from '../../observations.ts';
import {
  allowsName,
  type NamespaceGrantRules,
  namespaceGrantRulesOf,
  type Requester,
} from './namespace-grant.ts';

/** Names the grant on a namespace that was created under it. Anyone who may edit the Namespace can set it. */
export const GRANTED_BY = 'fairlead.dev/granted-by';

/** What a decision needs of a Namespace. */
export interface NamespaceFacts extends Requester {
  createdAt?: string | undefined;
  grantedBy?: string | undefined;
  isTerminating?: boolean;
}

export type NamespaceReader = (name: string) => Promise<NamespaceFacts | undefined>;

export interface GrantRecord {
  record: GrantedNamespace;
  grant: NamespaceGrantRules;
}

/** `withdrawn`: the grant no longer allows it. `orphaned`: its requester is gone, even if the name is back. */
export type Ownership = GrantRecord & { namespace: NamespaceFacts } & (
    | { state: 'granted' | 'withdrawn'; requester: Requester }
    | { state: 'orphaned'; requester?: undefined }
  );

const PRECEDENCE = ['granted', 'withdrawn', 'orphaned'];

export function factsOf(namespace: KubeObject | undefined): NamespaceFacts | undefined {
  if (!namespace) return undefined;
  const {
    name,
    uid,
    labels,
    creationTimestamp: createdAt,
    annotations,
    deletionTimestamp,
  } = namespace.metadata;
  return {
    name,
    uid,
    labels,
    createdAt,
    grantedBy: annotations?.[GRANTED_BY],
    isTerminating: Boolean(deletionTimestamp),
  };
}

/** By the namespace's name. In one grant the latest comes first, so that an added record replaces the old. */
export function recordsByName(grants: readonly NamespaceGrantRules[]): Map<string, GrantRecord[]> {
  const records = grants.flatMap((grant) =>
    grant.namespaces.toReversed().map((record) => ({ record, grant })),
  );
  return groupBy(records, ({ record }) => record.name);
}

/** Undefined for an ordinary namespace, or a missing one. `records` are all that have its name. */
export function decideOwnership(
  records: readonly GrantRecord[],
  namespaceOf: (name: string) => NamespaceFacts | undefined,
): Ownership | undefined {
  const candidates = records.flatMap(({ record, grant }): Ownership | [] => {
    const namespace = namespaceOf(record.name);
    // A record with no UID is a reservation, and someone else may have created the namespace since.
    if (!namespace || (record.uid ? record.uid !== namespace.uid : namespace.grantedBy !== grant.name))
      return [];
    const requester = namespaceOf(record.requester);
    if (!requester || !isRequesterOf(record, requester, namespace))
      return { record, grant, namespace, state: 'orphaned' };
    const state = allowsName(grant, requester, record.name) ? 'granted' : 'withdrawn';
    return { record, grant, namespace, state, requester };
  });
  const rankOf = ({ record, state }: Ownership) => PRECEDENCE.indexOf(state) + (record.uid ? 0 : 3);
  return candidates.toSorted((a, b) => rankOf(a) - rankOf(b))[0];
}

/** Where a record has no UID for it, a requester that is younger than the namespace can't have asked for it. */
function isRequesterOf(record: GrantedNamespace, requester: NamespaceFacts, namespace: NamespaceFacts) {
  if (record.requesterUid) return record.requesterUid === requester.uid;
  return Date.parse(requester.createdAt ?? '') <= Date.parse(namespace.createdAt ?? '');
}

/** As `decideOwnership`, for namespaces that have yet to be read. */
export async function readOwnership(
  records: readonly GrantRecord[] | undefined,
  read: NamespaceReader,
): Promise<Ownership | undefined> {
  const namespaces = new Map<string, NamespaceFacts | undefined>();
  for (const name of new Set(records?.flatMap(({ record }) => [record.name, record.requester])))
    namespaces.set(name, await read(name));
  return decideOwnership(records ?? [], (name) => namespaces.get(name));
}

/** The records of these names. An instance that may not read NamespaceGrants sees none. */
export async function observeRecords(
  names: readonly string[],
  observations: Pick<Observations, 'one' | 'all'>,
): Promise<Map<string, GrantRecord[]>> {
  const grants = observations.all(NamespaceGrant, undefined, grantWithRecordsOf(new Set(names)));
  return recordsByName((await unlessForbidden(grants)) ?? []);
}

/** Who owns those of these namespaces that were created under a NamespaceGrant. */
export async function observeOwnerships(
  names: readonly string[],
  observations: Pick<Observations, 'one' | 'all'>,
): Promise<Map<string, Ownership | undefined>> {
  const owners = new Map<string, Ownership | undefined>();
  for (const [name, records] of names.length > 0 ? await observeRecords(names, observations) : [])
    owners.set(name, await readOwnership(records, cachedNamespaces(observations)));
  return owners;
}

/** Reads from the cache, so that a change wakes the run. */
export function cachedNamespaces(observations: Pick<Observations, 'one' | 'all'>): NamespaceReader {
  return (name) => unlessForbidden(observations.one(coreKinds.Namespace, { name }, factsOf));
}

/** Each change of a grant is viewed by every object that uses a Grant, so its records are indexed once. */
const indexes = new WeakMap<readonly GrantedNamespace[], Map<string, GrantedNamespace[]>>();

function grantWithRecordsOf(names: ReadonlySet<string>) {
  return (object: KubeObject): NamespaceGrantRules | undefined => {
    const grant = namespaceGrantRulesOf(object);
    if (!grant) return undefined;
    const index = getOrInsert(indexes, grant.namespaces, () => groupBy(grant.namespaces, ({ name }) => name));
    const namespaces = [...names].flatMap((name) => index.get(name) ?? []);
    return namespaces.length > 0 ? { ...grant, namespaces } : undefined;
  };
}
