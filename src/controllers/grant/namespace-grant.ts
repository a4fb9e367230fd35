import { type GrantedNamespace, NamespaceGrant } from '../../api/namespace-grant.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { pluralize } from '../../base/text.ts';
import { dropStaleRecords } from '../../engine/apply/namespaces/namespace-records.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { validate } from './validate.ts';

/** A name is reserved before its namespace is created. An older reservation means a crash or a failure. */
const RESERVATION_TIMEOUT_MS = 60_000;

const reservedSince = defineMemory(() => new Map<string, number>());

/** Reports a NamespaceGrant's status, and removes the records of namespaces that no longer exist. */
export const namespaceGrantReconciler = defineReconciler(NamespaceGrant, {
  controller: 'fairlead',
  validate,
  needsFinalizer: () => false,

  async reconcile({ metadata, spec }, ctx) {
    const records = await ctx.observe(NamespaceGrant, metadata, recordsOf);
    await dropStaleRecords(metadata.name, await possiblyStaleRecords(records, ctx), ctx.kube);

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
    const created = records.filter(({ uid }) => uid).length;
    const requeueAfterMs = created < records.length ? RESERVATION_TIMEOUT_MS : undefined;
    return ready(`Holds ${pluralize(created, 'namespace')}`, { requeueAfterMs, quiet: true });
  },
});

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
      ? uid !== (await ctx.observations.one(coreKinds.Namespace, { name }, uidOf))
      : Date.now() - (since.get(name) ?? 0) >= RESERVATION_TIMEOUT_MS;
    if (mayBeStale) stale.push(record);
  }
  return stale;
}

function recordsOf(grant: NamespaceGrant | undefined): GrantedNamespace[] {
  return grant?.status.namespaces ?? [];
}

function uidOf(namespace: KubeObject | undefined): string | undefined {
  return namespace?.metadata.uid;
}
