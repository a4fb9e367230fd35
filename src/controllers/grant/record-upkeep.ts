/** Keeps a NamespaceGrant's `status.namespaces` to one complete record of each namespace that exists. */

import type { GrantedNamespace } from '../../api/namespace-grant.ts';
import { canonicalJson } from '../../base/digest.ts';
import { liveNamespaces } from '../../engine/apply/namespaces/granted-namespaces.ts';
import { dropStaleRecords, editGrantRecords } from '../../engine/apply/namespaces/namespace-records.ts';
import {
  cachedNamespaces,
  type GrantRecord,
  readOwnership,
} from '../../runtime/access/grants/granted-namespace.ts';
import type { NamespaceGrantRules } from '../../runtime/access/grants/namespace-grant.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';

/** A name is reserved before its namespace is created. An older reservation means a crash or a failure. */
export const RESERVATION_TIMEOUT_MS = 60_000;

/** For a requester that was gone before its UID was recorded. No namespace has this UID. */
const UNKNOWN_UID = 'unknown';

const reservedSince = defineMemory(() => new Map<string, number>());

export async function tidyRecords(
  grant: NamespaceGrantRules,
  all: ReadonlyMap<string, readonly GrantRecord[]>,
  ctx: RunContext,
): Promise<void> {
  await dropStaleRecords(grant.name, await possiblyStaleRecords(grant.namespaces, ctx), ctx.kube);
  for (const name of new Set(grant.namespaces.map((record) => record.name))) {
    const records = all.get(name) ?? [];
    const isComplete = records.length === 1 && records[0]?.record.requesterUid;
    if (!isComplete && records.every(({ record }) => record.uid))
      await keepOneRecord(name, grant, records, ctx);
  }
}

/** Adds the requester's UID where it is missing, and drops the records that a hand-over has replaced. */
async function keepOneRecord(
  name: string,
  grant: NamespaceGrantRules,
  records: readonly GrantRecord[],
  ctx: RunContext,
): Promise<void> {
  const ownership = await readOwnership(records, liveNamespaces(ctx));
  if (!ownership) return;
  const { record, requester } = ownership;
  const requesterUid = record.requesterUid ?? requester?.uid ?? UNKNOWN_UID;
  const kept = ownership.grant.name === grant.name ? [{ ...record, requesterUid }] : [];
  const named = (namespaces: readonly GrantedNamespace[]) =>
    canonicalJson(namespaces.filter((other) => other.name === name));
  await editGrantRecords(grant.name, ctx.kube, (latest) =>
    named(latest) === named(grant.namespaces) && named(latest) !== named(kept)
      ? [...latest.filter((other) => other.name !== name), ...kept]
      : latest,
  );
}

async function possiblyStaleRecords(
  records: readonly GrantedNamespace[],
  ctx: RunContext,
): Promise<GrantedNamespace[]> {
  const since = ctx.memory(reservedSince);
  for (const name of since.keys())
    if (!records.some((record) => record.name === name && !record.uid)) since.delete(name);
  const stale: GrantedNamespace[] = [];
  for (const record of records) {
    const { name, uid } = record;
    if (!uid && !since.has(name)) since.set(name, Date.now());
    const mayBeStale = uid
      ? uid !== (await cachedNamespaces(ctx.observations)(name))?.uid
      : Date.now() - (since.get(name) ?? 0) >= RESERVATION_TIMEOUT_MS;
    if (mayBeStale) stale.push(record);
  }
  return stale;
}
