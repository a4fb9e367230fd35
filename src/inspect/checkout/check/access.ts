import { GitRepository } from '../../../api/git-repository.ts';
import { findKind } from '../../../api/kinds.ts';
import { Failure } from '../../../base/failure.ts';
import { restrictTree } from '../../../base/file-tree.ts';
import { inScope, type PathScope } from '../../../base/paths.ts';
import { readsUnchanged } from '../../../engine/render/kustomize/source-reads.ts';
import { followedBranch } from '../../../engine/writeback/destinations.ts';
import { accessDenied } from '../../../runtime/access/access-denied.ts';
import { type AccessRequest, decideAccess } from '../../../runtime/access/decide.ts';
import type { AutomationJob } from '../walk/automations.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import { type DeclaredReference, objectIdOfParsed } from './declared-references.ts';
import type { FindingCollector } from './findings.ts';

/** Undefined if the target's name or either namespace can't be determined from the checkout. */
export function allowedPathsFor(
  reference: AccessRequest,
  index: CheckoutIndex,
): PathScope | 'denied' | undefined {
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
  for (const { from, to, use, at, type } of links) {
    const reference = { from: objectIdOfParsed(from), to, use };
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
      const refuse = (path: string) => accessDenied(reference, index.settings, path);
      readsUnchanged(build.outcome.inputs.reads, restrictTree(build.source.tree, scope, refuse));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      findings.addAtField(from, ['spec', 'path'], 'error', error);
    }
  }
}

/** Reports an automation that may write to its repository, but not to its path or its branch. */
export function checkWriteAccess(
  { automation, source, path }: AutomationJob,
  index: CheckoutIndex,
  findings: FindingCollector,
): void {
  if (!automation) return;
  const to = { ...source, namespace: source.namespace ?? '' };
  const reference: AccessRequest = { from: objectIdOfParsed(automation), to, use: 'write' };
  if (allowedPathsFor(reference, index) === 'denied') return;

  const { git } = automation.resource.spec;
  const repository = index.get(GitRepository, source)?.resource;
  const ownBranch = repository && followedBranch(repository.spec.ref ?? {});
  const branch = git?.push?.branch || followedBranch(git?.checkout?.ref ?? repository?.spec.ref ?? {});
  const pushing = repository && branch ? { ...reference, push: { branch, ownBranch } } : reference;
  const scope = allowedPathsFor(pushing, index);
  if (scope === 'denied')
    findings.addAtField(automation, ['spec', 'git'], 'error', accessDenied(pushing, index.settings));
  else if (scope && !inScope(path, scope)) {
    findings.addAtField(
      automation,
      ['spec', 'update', 'path'],
      'error',
      accessDenied(pushing, index.settings, path),
    );
  }
}
