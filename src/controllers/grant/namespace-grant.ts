import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { causeAndFix, Failure, unlessInvalid } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { pluralize, shortList } from '../../base/text.ts';
import { KubeError } from '../../clients/kube/errors.ts';
import { usableOriginal } from '../../engine/apply/namespaces/copies.ts';
import { liveNamespaces } from '../../engine/apply/namespaces/granted-namespaces.ts';
import { editGrantRecords } from '../../engine/apply/namespaces/namespace-records.ts';
import { revoke } from '../../engine/apply/namespaces/provision.ts';
import { MAX_CONCURRENT_REQUESTS } from '../../engine/apply/order.ts';
import {
  cachedNamespaces,
  GRANTED_BY,
  type GrantRecord,
  readOwnership,
  recordsByName,
} from '../../runtime/access/grants/granted-namespace.ts';
import {
  checkNamespaceGrant,
  type NamespaceGrantRules,
  namespaceGrantRulesOf,
} from '../../runtime/access/grants/namespace-grant.ts';
import { Superseded } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import { ready } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { NamespaceSync } from './namespace-sync.ts';
import { RESERVATION_TIMEOUT_MS, tidyRecords } from './record-upkeep.ts';
import { validate } from './validate.ts';

const RETRY_MS = 60_000;

/** Keeps a NamespaceGrant's records, and the copies and RoleBindings in its namespaces, up to date. */
export const namespaceGrantReconciler = defineReconciler(NamespaceGrant, {
  controller: 'fairlead',
  validate,

  async reconcile({ metadata, status }, ctx) {
    // Uninstalling another instance removes the finalizer. This wakes the run that puts it back.
    await ctx.observe(NamespaceGrant, metadata, finalizersOf);
    const grants = await ctx.observations.all(NamespaceGrant, undefined, namespaceGrantRulesOf);
    const grant = grants.find(({ name }) => name === metadata.name);
    if (!grant) throw new Superseded();
    // A hand-over appends to the list, so there must be one.
    if (!status.namespaces) await editGrantRecords(grant.name, ctx.kube, (records) => records);
    const records = recordsByName(grants);
    await tidyRecords(grant, records, ctx);
    const sync = new NamespaceSync(records, ctx);
    const isInSync = await syncNamespaces(grant, sync, ctx);
    await reportUnowned(grant, records, ctx);
    await checkReferences(grant, sync, ctx);

    const created = grant.namespaces.filter(({ uid }) => uid).length;
    const isReserving = created < grant.namespaces.length;
    const requeueAfterMs = isReserving ? RESERVATION_TIMEOUT_MS : isInSync ? undefined : RETRY_MS;
    return ready(`Holds ${pluralize(created, 'namespace')}`, { requeueAfterMs, quiet: true });
  },

  /** The namespaces stay, with their restrictions. */
  async finalize({ metadata, status }, ctx) {
    const grants = (await ctx.kube.list(NamespaceGrant)).flatMap((one) => namespaceGrantRulesOf(one) ?? []);
    const records = recordsByName(grants);
    const revoked = await mapLimited(status.namespaces ?? [], MAX_CONCURRENT_REQUESTS, async ({ name }) => {
      const ownership = await readOwnership(records.get(name), liveNamespaces(ctx));
      if (ownership?.grant.name !== metadata.name) return [];
      await revoke(name, ctx.kube);
      return [`${name} of ${ownership.record.requester}`];
    });
    const message = `Deleted its RoleBindings and copies of Secrets in ${shortList(revoked.flat(), 20)}. Hand each namespace over to another NamespaceGrant, or delete it`;
    if (revoked.flat().length > 0) ctx.event('Warning', 'NamespacesRevoked', message);
    return undefined;
  },
});

/** A tenant can cause a fault in its own namespace, so that fails neither the other namespaces nor the grant. */
async function syncNamespaces(grant: NamespaceGrantRules, sync: NamespaceSync, ctx: ReconcileContext) {
  const names = [...new Set(grant.namespaces.map(({ name }) => name))];
  const faults = await mapLimited(names, MAX_CONCURRENT_REQUESTS, async (name) => {
    const failures = await sync.sync(name).catch((error: unknown) => {
      if (error instanceof KubeError) return [error];
      throw error;
    });
    return failures.map((failure) => `${name}: ${causeAndFix(failure)}`);
  });
  const lines = faults.flat();
  if (lines.length === 0) ctx.clearCondition('NamespacesInSync');
  else ctx.condition('NamespacesInSync', 'False', 'SyncFailed', shortList(lines, 5, '; '), { warn: true });
  return lines.length === 0;
}

/** Nothing deletes these namespaces, so an administrator has to hear of them. */
async function reportUnowned(
  grant: NamespaceGrantRules,
  records: ReadonlyMap<string, readonly GrantRecord[]>,
  ctx: ReconcileContext,
): Promise<void> {
  const marked = await ctx.observations.all(coreKinds.Namespace, undefined, nameIfGrantedBy(grant.name));
  const lines: string[] = [];
  for (const name of new Set([...grant.namespaces.map((record) => record.name), ...marked])) {
    const ownership = await readOwnership(records.get(name), cachedNamespaces(ctx.observations));
    if (!ownership && marked.includes(name)) lines.push(`${name} has no record`);
    if (ownership?.grant.name !== grant.name || ownership.namespace.isTerminating) continue;
    const { state, record } = ownership;
    if (state === 'orphaned')
      lines.push(`${name} was created for a ${record.requester} that has been deleted`);
    if (state === 'withdrawn') lines.push(`${name} is no longer allowed for ${record.requester}`);
  }
  const message = `${shortList(lines, 10, '; ')}. Hand each over, or delete it`;
  if (lines.length === 0) ctx.clearCondition('NamespacesOwned');
  else ctx.condition('NamespacesOwned', 'False', 'NoOwner', message, { warn: true });
}

async function checkReferences(
  { name, spec }: NamespaceGrantRules,
  sync: NamespaceSync,
  ctx: ReconcileContext,
): Promise<void> {
  // The runtime reports an invalid spec.
  if (!unlessInvalid(() => checkNamespaceGrant(spec))) return;
  const role = spec.clusterRole && {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    name: spec.clusterRole,
  };
  if (role && !(await ctx.kube.get(role, { metadataOnly: true }))) {
    throw new Failure('InvalidGrant', `the ClusterRole ${role.name} doesn't exist`, {
      fix: 'Create it, or correct spec.clusterRole',
    });
  }
  for (const entry of spec.copy ?? []) {
    // Each requester has its own, whose absence fails only that requester.
    if (`${entry.namespace}/${entry.name}`.includes('{namespace}')) continue;
    const original = usableOriginal(await sync.original(entry), entry, name);
    if (original instanceof Failure) throw original;
  }
}

function finalizersOf(grant: NamespaceGrant | undefined) {
  return grant?.metadata.finalizers;
}

function nameIfGrantedBy(grant: string) {
  return ({ metadata }: KubeObject) =>
    metadata.annotations?.[GRANTED_BY] === grant && !metadata.deletionTimestamp ? metadata.name : undefined;
}
