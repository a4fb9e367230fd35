import { findKind } from '../../../api/kinds.ts';
import { Failure } from '../../../base/failure.ts';
import { restrictTree } from '../../../base/file-tree.ts';
import { readsUnchanged } from '../../../engine/render/kustomize/source-reads.ts';
import { accessDenied } from '../../../runtime/access/access-denied.ts';
import { requestFor } from '../../../runtime/access/declared-request.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { FindingCollector } from './findings.ts';
import type { DeclaredReference } from './references.ts';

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
    const scope = to.name === '*' ? undefined : index.allowedPathsFor(reference);
    if (scope === 'denied') {
      const isHere = index.find(findKind(to.kind) ?? { group: '', kind: to.kind }, to) !== undefined;
      // If the target is declared in another repository, its Grant may be too.
      const severity = isHere || index.settings.crossNamespaceRefsDisabled ? 'error' : 'note';
      findings.addAtField(from, at, severity, index.refusalOf(reference));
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
