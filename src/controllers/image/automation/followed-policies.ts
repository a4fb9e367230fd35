import { annotationOf } from '../../../api/annotations.ts';
import { ImagePolicy, type ImageRef } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { type LabelSelector, matchesSelector } from '../../../api/selectors.ts';
import { sleep } from '../../../base/concurrency.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { keyOf, type ObjectName } from '../../../base/objects.ts';
import { Patterns } from '../../../dialects/patterns.ts';
import type { Policy } from '../../../engine/images/fields/claims.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { pendingRequest } from '../../../runtime/reconcile-context.ts';

/** A lone change waits briefly for company. Once a second one shows, more are likely. */
const QUIET_MS = { first: 200, later: 1000 };
const LONGEST_SETTLING_MS = 10_000;

interface SeenPolicy extends Policy {
  repository: Required<ObjectName>;
}

export interface Following {
  /** Whether markers for this namespace are the automation's to update. */
  follows(namespace: string): boolean;
  /** Undefined if a pattern is among them. */
  namespaces: readonly string[] | undefined;
  selector: LabelSelector;
}

/** Which policies an automation follows, by its manifest alone. */
export function followingOf(automation: Pick<ImageUpdateAutomation, 'metadata' | 'spec'>): Following {
  const own = automation.metadata.namespace;
  const others = Patterns.parse(annotationOf(automation, 'policy-namespaces') ?? '');
  const selector = automation.spec.policySelector ?? {};
  try {
    matchesSelector({}, selector);
  } catch (error) {
    throw asFailure(error, 'InvalidPolicySelector').within('spec.policySelector', 'InvalidPolicySelector');
  }
  return {
    follows: (namespace) => namespace === own || others.matches(namespace),
    namespaces: others.exactNames && [...new Set([own, ...others.exactNames])],
    selector,
  };
}

/** As Flux's `status.observedPolicies`, with the namespace before the name of a policy from another. */
export function choicesOf(policies: readonly Policy[], ownNamespace: string): Record<string, ImageRef> {
  return Object.fromEntries(
    policies.flatMap(({ namespace, name, latest, excluded }) =>
      latest && !excluded ? [[namespace === ownNamespace ? name : `${namespace}/${name}`, latest]] : [],
    ),
  );
}

/** The policies that may be used, once they have stopped changing, so that changes made together share a commit. */
export async function settledPolicies(
  automation: ImageUpdateAutomation,
  following: Following,
  ctx: RunContext,
) {
  const summary = (policies: readonly Policy[]) => canonicalJson(choicesOf(policies, ctx.self.namespace));
  const deadline = Date.now() + LONGEST_SETTLING_MS;
  let before = canonicalJson(automation.status.observedPolicies ?? {});
  let policies = await usablePolicies(following, ctx);
  for (let round = 0, wereDue = false; Date.now() < deadline; round++) {
    const changed = summary(policies) !== before;
    const due = (changed || round > 0) && (await scansAreDue(policies, ctx));
    // A policy chooses a moment after its scan ends, so that takes one more round.
    if (!changed && !due && !wereDue) break;
    await ctx.idle(() => sleep(round > 0 && !due ? QUIET_MS.later : QUIET_MS.first, ctx.signal));
    wereDue = due;
    before = summary(policies);
    policies = await usablePolicies(following, ctx);
  }
  // It may have been suspended, changed or deleted while we waited.
  const intent = await ctx.observe(ImageUpdateAutomation, automation.metadata, intentView);
  if (intent !== intentView(automation)) throw new Superseded();
  return policies;
}

function intentView(automation: ImageUpdateAutomation | undefined): string {
  return canonicalJson([
    automation?.metadata.generation,
    automation && annotationOf(automation, 'policy-namespaces'),
  ]);
}

async function usablePolicies(following: Following, ctx: RunContext): Promise<SeenPolicy[]> {
  const view = policyView(following);
  const lists = (following.namespaces ?? [undefined]).map((namespace) =>
    ctx.observeAll(ImagePolicy, view, namespace),
  );
  const usable: SeenPolicy[] = [];
  for (const policy of (await Promise.all(lists)).flat()) {
    if (!(await ctx.decide({ ...policy, kind: ImagePolicy.kind })).allowed) continue;
    usable.push((await isBacked(policy, ctx)) ? policy : { ...policy, latest: undefined });
  }
  return usable;
}

function policyView({ follows, selector }: Following) {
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

/** A tenant's status is no evidence: its choice counts only for the image of an ImageRepository that it may use. */
async function isBacked(policy: SeenPolicy, ctx: RunContext): Promise<boolean> {
  const { namespace, name, latest, repository } = policy;
  if (!ctx.tenancy.referencesClosed || !latest || namespace === ctx.self.namespace) return true;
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

/** Whether a scan that someone asked for, and that one of these policies reads, has yet to end. */
async function scansAreDue(policies: readonly SeenPolicy[], ctx: RunContext): Promise<boolean> {
  const used = new Set(policies.flatMap(({ excluded, repository }) => (excluded ? [] : keyOf(repository))));
  return (await ctx.observeAll(ImageRepository, dueView(used))).length > 0;
}

function dueView(used: ReadonlySet<string>) {
  return (repository: ImageRepository) =>
    used.has(keyOf(repository.metadata)) && !repository.spec.suspend
      ? pendingRequest({ ...repository })
      : undefined;
}
