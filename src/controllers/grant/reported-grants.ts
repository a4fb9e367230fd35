/** Grants and NamespaceGrants as one of their grantees may know them: without the others, or the owner's status. */

import { Grant } from '../../api/grant.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { unlessInvalid } from '../../base/failure.ts';
import type { KubeObject, ObjectMeta } from '../../base/objects.ts';
import { isMeantFor } from '../../runtime/access/grants/chosen-names.ts';
import { compileGrantees, grantsTo } from '../../runtime/access/grants/grant.ts';
import {
  cachedNamespaces,
  observeRecords,
  readOwnership,
} from '../../runtime/access/grants/granted-namespace.ts';
import type { RunContext } from '../../runtime/context.ts';

export type ReportedGrant = KubeObject & Pick<Grant, 'metadata' | 'spec'>;

const IN_FORCE = {
  conditions: [{ type: 'Ready', status: 'True', reason: 'Succeeded', message: 'In force' }],
};

export async function grantsReaching(home: ObjectMeta, ctx: RunContext): Promise<ReportedGrant[]> {
  const matching = await ctx.observeAll(Grant, matchingGrant(home));
  const records = await observeRecords(
    [home.name, ...matching.map(({ namespace }) => namespace)],
    ctx.observations,
  );
  const ownershipOf = (namespace: string) =>
    readOwnership(records.get(namespace), cachedNamespaces(ctx.observations));
  const own = await ownershipOf(home.name);
  const { apiVersion, kind } = Grant;
  const reported: ReportedGrant[] = [];
  for (const grant of matching) {
    if (!isMeantFor(grant, own, await ownershipOf(grant.namespace))) continue;
    const spec = { to: { namespaces: [home.name] }, resources: grant.spec.resources };
    reported.push({
      apiVersion,
      kind,
      metadata: { name: grant.name, namespace: grant.namespace },
      spec,
      status: IN_FORCE,
    });
  }
  return reported;
}

export function namespaceGrantsReaching(home: ObjectMeta, ctx: RunContext): Promise<KubeObject[]> {
  return ctx.observeAll(NamespaceGrant, reportedNamespaceGrant(home));
}

// These views outlive the run, so they are defined where they can't capture its context.

function matchingGrant(home: ObjectMeta) {
  return ({ metadata: { name, namespace, deletionTimestamp }, spec }: Grant) =>
    namespace !== home.name && !deletionTimestamp && grantsTo(spec, home.name, home.labels)
      ? { name, namespace, spec }
      : undefined;
}

function reportedNamespaceGrant(home: ObjectMeta) {
  return ({ apiVersion, kind, metadata, spec, status }: NamespaceGrant): KubeObject | undefined => {
    if (unlessInvalid(() => compileGrantees(spec.to)(home.name, home.labels)) !== true) return undefined;
    const { names, limit, clusterRole, subjects } = spec;
    const conditions = status.conditions
      ?.filter(({ type }) => type === 'Ready')
      .map((ready) => ({ ...ready, message: '' }));
    // An earlier namespace of the same name was someone else's.
    const namespaces = status.namespaces
      ?.filter(({ requester, requesterUid }) => requester === home.name && requesterUid === home.uid)
      .map(({ name, requester }) => ({ name, requester }));
    const own = { to: { namespaces: [home.name] }, names, limit, clusterRole, subjects };
    return {
      apiVersion,
      kind,
      metadata: { name: metadata.name },
      spec: own,
      status: { conditions, namespaces },
    };
  };
}
