/** Whose a namespace is, as an owner's run sees it. */

import { Failure } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import {
  cachedNamespaces,
  factsOf,
  type GrantRecord,
  type NamespaceReader,
  type Ownership,
  observeRecords,
  readOwnership,
} from '../../../runtime/access/grants/granted-namespace.ts';
import type { Requester } from '../../../runtime/access/grants/namespace-grant.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { ACCOUNT_BINDING, bindingRef, RoleBinding } from './bindings.ts';
import { readNamespace } from './namespace-records.ts';

/** A stale cache could take a new namespace for an old one of the same name. */
export function liveNamespaces(ctx: RunContext): NamespaceReader {
  return async (name) => factsOf(await readNamespace(name, ctx.kube));
}

/** Of the named namespaces, those that exist and were created under a NamespaceGrant. */
export async function grantedAmong(names: readonly string[], ctx: RunContext): Promise<Ownership[]> {
  const granted: Ownership[] = [];
  // The records may be stale. A change in them wakes the run.
  for (const records of (await observeRecords(names, ctx.observations)).values()) {
    const ownership = await readOwnership(records, liveNamespaces(ctx));
    if (ownership) granted.push(ownership);
    // A label that is put back gives the namespace back.
    if (ownership?.state === 'withdrawn')
      await cachedNamespaces(ctx.observations)(ownership.record.requester);
  }
  return granted;
}

/** The requester that `namespace` was granted to, or else `namespace` itself. Undefined for an orphan. */
export async function originalRequester(namespace: string, ctx: RunContext): Promise<Requester | undefined> {
  const [granted] = await grantedAmong([namespace], ctx);
  return granted ? granted.requester : liveNamespaces(ctx)(namespace);
}

/** Whether the objects in `namespace` act for the requester of a granted namespace. */
export async function actsForRequester(namespace: string, { requester }: Ownership, ctx: RunContext) {
  return requester !== undefined && requester.uid === (await originalRequester(namespace, ctx))?.uid;
}

/** The namespace of a record's service account, unless that has since gone or passed to someone else. */
export async function accountHomeOf(
  { record }: GrantRecord,
  requester: Requester,
  records: ReadonlyMap<string, readonly GrantRecord[]>,
  read: NamespaceReader,
): Promise<Requester | undefined> {
  const home = accountNamespaceOf(record);
  if (home === requester.name) return requester;
  const ownership = await readOwnership(records.get(home), read);
  return ownership?.requester && ownership.requester.uid === requester.uid ? read(home) : undefined;
}

export function accountNamespaceOf({ serviceAccount = '' }: GrantRecord['record']): string {
  return serviceAccount.split('/')[0] ?? '';
}

/** Throws unless this run's object may apply objects into a granted namespace. */
export async function checkMayUse(ownership: Ownership, ctx: RunContext): Promise<void> {
  const { record, grant, state } = ownership;
  const denied = (problem: string, fix: string) =>
    new Failure('AccessDenied', `the namespace ${record.name} ${problem}`, { fix, terminal: true });
  if (state === 'orphaned') {
    throw denied(
      `was created for another tenant, a namespace ${record.requester} that has since been deleted`,
      'Use another namespace, or ask an administrator to delete this one or to hand it over',
    );
  }
  if (!(await actsForRequester(ctx.self.namespace, ownership, ctx)))
    throw denied(
      `was created for another tenant, under NamespaceGrant/${grant.name}`,
      'Use another namespace',
    );
  if (state === 'withdrawn') {
    throw denied(
      `was created under NamespaceGrant/${grant.name}, which no longer allows it for ${record.requester}`,
      'Use another namespace, or ask an administrator why',
    );
  }
  // After a hand-over or a changed grant, the binding may come a moment after this run has been refused.
  await unlessForbidden(ctx.observations.one(RoleBinding, bindingRef(ACCOUNT_BINDING, record.name), uidOf));
}

export function uidOf(object: KubeObject | undefined): string | undefined {
  return object?.metadata.uid;
}
