import { annotationOf } from '../../../api/annotations.ts';
import { ImagePolicy, type ImageRef } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import type { PolicyFilter } from '../../../api/policy-filter.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { sleep } from '../../../base/concurrency.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { keyOf, type ObjectName } from '../../../base/objects.ts';
import type { PolicySummary } from '../../../engine/images/fields/policy-claims.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { pendingRequest } from '../../../runtime/reconcile-context.ts';

/** Debounce times. The first is short. After a second change more are likely, so the wait is longer. */
const DEBOUNCE_MS = { first: 200, later: 1000 };
const MAX_DEBOUNCE_MS = 10_000;

interface SeenPolicy extends PolicySummary {
  repository: Required<ObjectName>;
}

/** Flux's `status.observedPolicies`. A policy from another namespace is keyed as `namespace/name`. */
export function observedPoliciesOf(
  policies: readonly PolicySummary[],
  ownNamespace: string,
): Record<string, ImageRef> {
  return Object.fromEntries(
    policies.flatMap(({ namespace, name, latest, excluded }) =>
      latest && !excluded ? [[namespace === ownNamespace ? name : `${namespace}/${name}`, latest]] : [],
    ),
  );
}

/** The usable policies, once they have stopped changing, so that changes made together share a commit. */
export async function debouncedPolicies(
  automation: ImageUpdateAutomation,
  filter: PolicyFilter,
  ctx: RunContext,
) {
  const summary = (policies: readonly PolicySummary[]) =>
    canonicalJson(observedPoliciesOf(policies, ctx.self.namespace));
  const deadline = Date.now() + MAX_DEBOUNCE_MS;
  let before = canonicalJson(automation.status.observedPolicies ?? {});
  let policies = await usablePolicies(filter, ctx);
  for (let round = 0, wasPending = false; Date.now() < deadline; round++) {
    const changed = summary(policies) !== before;
    const pending = (changed || round > 0) && (await hasPendingScans(policies, ctx));
    // A policy chooses a moment after its scan ends, so that takes one more round.
    if (!changed && !pending && !wasPending) break;
    await ctx.idle(() => sleep(round > 0 && !pending ? DEBOUNCE_MS.later : DEBOUNCE_MS.first, ctx.signal));
    wasPending = pending;
    before = summary(policies);
    policies = await usablePolicies(filter, ctx);
  }
  // The automation may have been suspended, changed or deleted during the wait.
  const config = await ctx.observe(ImageUpdateAutomation, automation.metadata, configView);
  if (config !== configView(automation)) throw new Superseded();
  return policies;
}

function configView(automation: ImageUpdateAutomation | undefined): string {
  return canonicalJson([
    automation?.metadata.generation,
    automation && annotationOf(automation, 'policy-namespaces'),
  ]);
}

async function usablePolicies(filter: PolicyFilter, ctx: RunContext): Promise<SeenPolicy[]> {
  const view = policyView(filter);
  const lists = (filter.namespaces ?? [undefined]).map((namespace) =>
    ctx.observeAll(ImagePolicy, view, namespace),
  );
  const usable: SeenPolicy[] = [];
  for (const policy of (await Promise.all(lists)).flat()) {
    if (!(await ctx.decide({ ...policy, kind: ImagePolicy.kind })).allowed) continue;
    usable.push((await matchesImageRepository(policy, ctx)) ? policy : { ...policy, latest: undefined });
  }
  return usable;
}

function policyView({ follows, selector }: PolicyFilter) {
  return ({ metadata: { namespace, name, labels }, spec, status }: ImagePolicy): SeenPolicy | undefined => {
    if (!follows(namespace)) return undefined;
    const excluded = !matchesSelector(labels, selector);
    const repository = {
      name: spec.imageRepositoryRef.name,
      namespace: spec.imageRepositoryRef.namespace || namespace,
    };
    return { namespace, name, excluded, repository, latest: excluded ? undefined : status.latestRef };
  };
}

/** A status can be forged, or outlive its Grant, so the image must match an ImageRepository that the policy may use. */
async function matchesImageRepository(policy: SeenPolicy, ctx: RunContext): Promise<boolean> {
  const { namespace, name, latest, repository } = policy;
  if (!ctx.tenancy.crossNamespaceRefsDisabled || !latest) return true;
  const from = { kind: ImagePolicy.kind, namespace, name };
  try {
    return (await ctx.observe(ImageRepository, repository, imageOf, { from })) === latest.name;
  } catch (error) {
    if (error instanceof Failure && error.terminal) return false;
    throw error;
  }
}

function imageOf(repository: ImageRepository | undefined): string | undefined {
  return repository?.spec.image;
}

/** Whether any of these policies' ImageRepositories has an unfinished reconcile request. */
async function hasPendingScans(policies: readonly SeenPolicy[], ctx: RunContext): Promise<boolean> {
  const used = new Set(policies.flatMap(({ excluded, repository }) => (excluded ? [] : keyOf(repository))));
  return (await ctx.observeAll(ImageRepository, pendingScanView(used))).length > 0;
}

function pendingScanView(used: ReadonlySet<string>) {
  return (repository: ImageRepository) =>
    used.has(keyOf(repository.metadata)) && !repository.spec.suspend
      ? pendingRequest({ ...repository })
      : undefined;
}
