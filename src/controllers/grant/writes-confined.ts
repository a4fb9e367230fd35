import { AppProject } from '../../api/application.ts';
import type { Grant } from '../../api/grant.ts';
import type { KubeObject } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import {
  APPLIED_WITH_MORE_RIGHTS,
  describeEscalation,
  describeToTenant,
  WRITES_CONFINED,
} from '../../engine/tenancy/escalation-words.ts';
import { findEscalations, isPushRule } from '../../engine/tenancy/escalations.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { storedCondition } from '../../runtime/status.ts';
import type { LiveClusterIndex } from './cluster-index.ts';

const MAX_SHOWN = 5;

export interface GrantServices {
  index: LiveClusterIndex;
  /** A Grant for an AppProject counts only there. */
  argocdNamespace: string;
}

/** Sets or clears the condition that says who gains rights by pushing under a Grant. False if anyone does. */
export async function reportWritesConfined(
  grant: Grant,
  ctx: ReconcileContext<Grant['status']>,
  { index, argocdNamespace }: GrantServices,
): Promise<boolean> {
  const { metadata, spec } = grant;
  const cluster = spec.resources.some(isPushRule) ? await index.read(ctx) : undefined;
  // After a restart, a warning would go and come back while the Kustomizations are built again.
  const stored = storedCondition(ctx.object, WRITES_CONFINED);
  if (cluster?.appliers.hasPending && stored && stored.observedGeneration === metadata.generation)
    return false;

  const isArgos = metadata.namespace === argocdNamespace;
  const sharesProjects = isArgos && spec.resources.some(({ kind }) => kind === AppProject.kind);
  const projects =
    sharesProjects &&
    (await unlessForbidden(ctx.observations.all(AppProject, metadata.namespace, nameAndSpec)));
  // Whoever owns Argo CD's namespace has Argo CD's rights, and with references open anyone may use any source.
  const seesAll =
    isArgos ||
    !ctx.tenancy.crossNamespaceRefsDisabled ||
    ctx.tenancy.adminNamespaces.matches(metadata.namespace);
  const found = (cluster ? findEscalations(grant, cluster, projects || []) : []).flatMap(
    (one) =>
      (seesAll ? describeEscalation(one, ctx.tenancy) : describeToTenant(one, grant, ctx.tenancy)) ?? [],
  );
  if (!found[0]) {
    ctx.clearCondition(WRITES_CONFINED);
    return true;
  }
  const causes = shortList([...new Set(found.map(({ message }) => message))], MAX_SHOWN, '; ');
  ctx.condition(WRITES_CONFINED, 'False', APPLIED_WITH_MORE_RIGHTS, `${causes}. ${found[0].fix}`, {
    warn: true,
  });
  return false;
}

function nameAndSpec({ apiVersion, kind, metadata, spec }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { name: metadata.name }, spec };
}
