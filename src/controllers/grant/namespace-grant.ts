import { type GrantedNamespace, NamespaceGrant } from '../../api/namespace-grant.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { count } from '../../base/text.ts';
import { dropGone } from '../../engine/apply/namespaces/namespace-records.ts';
import { namespaceGrantFault } from '../../runtime/access/namespace-grants.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';

/** A name is reserved before its namespace is made. After this long, whoever reserved it has crashed or failed. */
const RESERVATION_MS = 60_000;

const reservedSince = defineMemory(() => new Map<string, number>());

/** Tells a NamespaceGrant's owner what it does, and forgets the namespaces that are gone. */
export const namespaceGrants = defineReconciler(NamespaceGrant, {
  controller: 'fairlead',
  needsFinalizer: () => false,

  async reconcile({ metadata, spec }, ctx) {
    const records = await ctx.observe(NamespaceGrant, metadata, recordsOf);
    await dropGone(metadata.name, await suspectsAmong(records, ctx), ctx.kube);

    const fault = namespaceGrantFault(spec);
    if (fault) throw fault.within('this NamespaceGrant gives nothing');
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
    const made = records.filter(({ uid }) => uid).length;
    const requeueAfterMs = made < records.length ? RESERVATION_MS : undefined;
    return ready(`Holds ${count(made, 'namespace')}`, { requeueAfterMs, quiet: true });
  },
});

async function suspectsAmong(
  records: readonly GrantedNamespace[],
  ctx: RunContext,
): Promise<GrantedNamespace[]> {
  const since = ctx.memory(reservedSince);
  for (const name of since.keys())
    if (!records.some((record) => record.name === name && !record.uid)) since.delete(name);
  const suspects: GrantedNamespace[] = [];
  for (const record of records) {
    const { name, uid } = record;
    if (!uid && !since.has(name)) since.set(name, Date.now());
    const isSuspect = uid
      ? uid !== (await ctx.observations.one(coreKinds.Namespace, { name }, uidOf))
      : Date.now() - (since.get(name) ?? 0) >= RESERVATION_MS;
    if (isSuspect) suspects.push(record);
  }
  return suspects;
}

function recordsOf(grant: NamespaceGrant | undefined): GrantedNamespace[] {
  return grant?.status.namespaces ?? [];
}

function uidOf(namespace: KubeObject | undefined): string | undefined {
  return namespace?.metadata.uid;
}
