import { GitRepository } from '../../../api/git-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { findKind } from '../../../api/kinds.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { restrictTree } from '../../../base/file-tree.ts';
import { inScope, type PathScope } from '../../../base/paths.ts';
import type { PolicyName } from '../../../engine/images/fields/policy-claims.ts';
import { readsUnchanged } from '../../../engine/render/kustomize/source-reads.ts';
import {
  destinationsOf,
  finalPushOf,
  followedBranch,
  pushTargetOf,
} from '../../../engine/writeback/destinations.ts';
import { accessDenied } from '../../../runtime/access/access-denied.ts';
import { type AccessRequest, decideAccess, type ObjectId } from '../../../runtime/access/decide.ts';
import { requestFor } from '../../../runtime/access/declared-request.ts';
import { type AutomationJob, placeholderImage, planRequestFor } from '../walk/automations.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector } from './findings.ts';
import type { DeclaredReference } from './references.ts';

/** Undefined if the target's name or either namespace can't be determined from the checkout. */
function allowedPathsFor(reference: AccessRequest, index: CheckoutIndex): PathScope | 'denied' | undefined {
  const namespaces = [reference.from.namespace, reference.to.namespace];
  if (namespaces.includes('') || hasUnknownValue([namespaces, reference.to.name])) return undefined;
  const decision = decideAccess(reference, index.settings, index);
  return decision.allowed ? decision.paths : 'denied';
}

/** Reports the references that tenancy would refuse, and the builds that read outside their Grant. */
export function checkAccess(
  links: readonly DeclaredReference[],
  index: CheckoutIndex,
  findings: FindingCollector,
): void {
  const buildsByOwner = new Map(index.cluster.builds.map((build) => [build.owner?.object, build]));
  for (const link of links) {
    const { from, to, at, type } = link;
    const reference = requestFor(from.id, link);
    // A wildcard matches only the objects that are allowed, so it is never denied.
    const scope = to.name === '*' ? undefined : allowedPathsFor(reference, index);
    if (scope === 'denied') {
      const isHere = index.find(findKind(to.kind) ?? { group: '', kind: to.kind }, to) !== undefined;
      // If the target is declared in another repository, its Grant may be too.
      const severity = isHere || index.settings.crossNamespaceRefsDisabled ? 'error' : 'note';
      findings.addAtField(from, at, severity, accessDenied(reference, index.settings));
    }
    const build = type === 'source' ? buildsByOwner.get(from.object) : undefined;
    if (!build || build.outcome instanceof Failure || !scope || scope === 'denied') continue;
    try {
      const refuse = (path: string) => accessDenied({ ...reference, paths: [path] }, index.settings, scope);
      readsUnchanged(build.outcome.inputs.reads, restrictTree(build.source.tree, scope, refuse));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      findings.addAtField(from, ['spec', 'path'], 'error', error);
    }
  }
}

/** Undefined if the GitRepository is not in the checkout, or the automation has no branch to push to. */
function pushTargetIn({ automation, source }: AutomationJob, index: CheckoutIndex) {
  const git = automation?.resource.spec.git;
  const repository = index.get(GitRepository, source);
  return repository && git && unlessInvalid(() => pushTargetOf(git, repository.spec.ref ?? {}));
}

/** Reports an automation that may write to its repository, but not to its path or its branch. */
export function checkWriteAccess(job: AutomationJob, index: CheckoutIndex, findings: FindingCollector): void {
  const { automation, source, path } = job;
  if (!automation) return;
  const reference: AccessRequest = { from: automation.id, to: source, use: 'write', paths: [path] };
  if (allowedPathsFor(reference, index) === 'denied') return;

  const target = pushTargetIn(job, index);
  const ownBranch = target && followedBranch(target.trackedRef);
  const branches = target && unlessInvalid(() => destinationsOf(target));
  const pushes = branches?.map((branch) => ({ ...reference, push: { branch, ownBranch } }));
  for (const pushing of pushes ?? [reference]) {
    const scope = allowedPathsFor(pushing, index);
    if (scope === 'denied')
      findings.addAtField(automation, ['spec', 'git'], 'error', accessDenied(pushing, index.settings));
    else if (scope && !inScope(path, scope)) {
      const denied = accessDenied(pushing, index.settings, scope);
      findings.addAtField(automation, ['spec', 'update', 'path'], 'error', denied);
    }
  }
}

/** The request for an automation's plan, limited to the policies and files that tenancy allows. */
export function planRequestUnderTenancy(job: AutomationJob, automation: ObjectId, index: CheckoutIndex) {
  const idOf = ({ namespace, name }: PolicyName) => ({ kind: ImagePolicy.kind, namespace, name });
  const reading = (policy: PolicyName): AccessRequest => ({
    from: automation,
    to: idOf(policy),
    use: 'read',
  });
  const requireAccess = async (reference: AccessRequest, file?: string) => {
    const scope = allowedPathsFor(reference, index);
    if (scope === 'denied') throw accessDenied(reference, index.settings);
    if (scope && file !== undefined && !inScope(file, scope))
      throw accessDenied(reference, index.settings, scope);
  };
  const policies = job.policies.filter((policy) => allowedPathsFor(reading(policy), index) !== 'denied');
  const target = pushTargetIn(job, index);
  const push = target && finalPushOf(target);
  return {
    ...planRequestFor({ ...job, policies }, placeholderImage),
    checkAccess: (policy: PolicyName) => requireAccess(reading(policy)),
    checkPolicyWriteAccess: (policy: PolicyName, file: string) =>
      requireAccess({ from: idOf(policy), to: job.source, use: 'write', push, paths: [file] }, file),
  };
}
