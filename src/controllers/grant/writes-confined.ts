import { AppProject } from '../../api/application.ts';
import type { Condition } from '../../api/conditions.ts';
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
import { StepBudget } from '../../engine/tenancy/step-budget.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { storedCondition } from '../../runtime/status.ts';
import type { LiveClusterIndex } from './cluster-index.ts';

const MAX_SHOWN = 5;
/** The search is repeated while objects change, and any tenant can write many Grants. */
const MAX_STEPS = { platform: 200_000, tenant: 5_000 };

export interface GrantServices {
  index: LiveClusterIndex;
  /** A Grant for an AppProject counts only there. */
  argocdNamespace: string;
}

/** Sets or clears the condition that says who gains rights by pushing under a Grant. Returns its status, if it is set. */
export async function reportWritesConfined(
  grant: Grant,
  ctx: ReconcileContext<Grant['status']>,
  { index, argocdNamespace }: GrantServices,
): Promise<Condition['status'] | undefined> {
  const { metadata, spec } = grant;
  const isArgos = metadata.namespace === argocdNamespace;
  // Whoever owns Argo CD's namespace has Argo CD's rights, and with references open anyone may use any source.
  const seesAll =
    isArgos ||
    !ctx.tenancy.crossNamespaceRefsDisabled ||
    ctx.tenancy.adminNamespaces.matches(metadata.namespace);
  const stored = storedCondition(ctx.object, WRITES_CONFINED);
  const verdict = stored?.observedGeneration === metadata.generation ? stored?.status : undefined;
  // Reading the index would run a tenant's oversized Grant again after each change in the cluster.
  if (verdict === 'Unknown' && !seesAll) return verdict;
  const cluster = spec.resources.some(isPushRule) ? await index.read(ctx) : undefined;
  // After a restart, a warning would go and come back while the Kustomizations are built again.
  if (cluster?.appliers.hasPending && verdict) return verdict;

  const sharesProjects = isArgos && spec.resources.some(({ kind }) => kind === AppProject.kind);
  const projects =
    sharesProjects &&
    (await unlessForbidden(ctx.observations.all(AppProject, metadata.namespace, nameAndSpec)));
  const budget = new StepBudget(seesAll ? MAX_STEPS.platform : MAX_STEPS.tenant);
  const options = { projects: projects || [], budget, ownRepositoriesOnly: !seesAll };
  const found = (cluster ? findEscalations(grant, cluster, options) : []).map((one) =>
    seesAll ? describeEscalation(one, ctx.tenancy) : describeToTenant(one, grant, ctx.tenancy),
  );
  if (!found[0] && budget.isExceeded) {
    const message =
      'It has too many grantees, paths and copies of them to be compared with what is applied. Split it into several Grants, or run "fairlead check"';
    ctx.condition(WRITES_CONFINED, 'Unknown', 'LimitExceeded', message, { warn: true });
    return 'Unknown';
  }
  if (!found[0]) {
    ctx.clearCondition(WRITES_CONFINED);
    return undefined;
  }
  const causes = shortList([...new Set(found.map(({ message }) => message))], MAX_SHOWN, '; ');
  ctx.condition(WRITES_CONFINED, 'False', APPLIED_WITH_MORE_RIGHTS, `${causes}. ${found[0].fix}`, {
    warn: true,
  });
  return 'False';
}

function nameAndSpec({ apiVersion, kind, metadata, spec }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { name: metadata.name }, spec };
}
