import { annotationKey, annotationOf } from '../../../api/annotations.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { failuresOf, unlessInvalid } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { commonScope } from '../../../base/paths.ts';
import { checkBorrowedPush, checkBorrowedRefs } from '../../../engine/writeback/borrowed-credentials.ts';
import { destinationRefsOf, destinationsOf, followedBranch } from '../../../engine/writeback/destinations.ts';
import { forgeSecretOf, noForgeToken } from '../../../engine/writeback/forge-secret.ts';
import { asVerifyingSource, wouldStop } from '../../../engine/writeback/verifying-sources.ts';
import { allowedWithoutGrant } from '../../../runtime/access/decide.ts';
import { pushTargetIn } from '../walk/automation-access.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { asKind, type ParsedObject, sourceIdOf } from '../walk/cluster.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector, Problem } from './findings.ts';

/** Reports the automations whose push or pull request would be refused, as far as manifests can show it. */
export function checkPushes(index: CheckoutIndex, findings: FindingCollector): void {
  for (const declared of index.cluster.ofType(ImageUpdateAutomation)) {
    const automation = asKind(ImageUpdateAutomation, declared);
    for (const [field, problem] of automation ? refusalsOf(automation, index) : [])
      findings.addAtField(declared, field, 'error', problem);
  }
}

function* refusalsOf(
  automation: ParsedObject<ImageUpdateAutomation>,
  index: CheckoutIndex,
): Generator<[FieldPath, Problem]> {
  const { id, resource } = automation;
  const sourceId = sourceIdOf(resource);
  const source = index.get(GitRepository, sourceId);
  const target = pushTargetIn(automation, index);
  if (!source || !target || hasUnknownValue(target) || !unlessInvalid(() => destinationRefsOf(target)))
    return;

  const wantsPullRequest = annotationOf(resource, 'pull-request') !== undefined;
  if (
    wantsPullRequest &&
    source.spec.url.startsWith('ssh:') &&
    !forgeSecretOf(resource.metadata, source.metadata)
  )
    yield [['metadata', 'annotations', annotationKey('pull-request')], noForgeToken(sourceId)];

  const namespaces = [id.namespace, sourceId.namespace];
  const areKnown = !namespaces.includes('') && !hasUnknownValue(namespaces);
  const request = { from: id, to: sourceId, use: 'write' } as const;
  if (areKnown && !allowedWithoutGrant(request, index.settings)) {
    const ownBranch = followedBranch(target.trackedRef);
    // A missing Grant is reported by itself.
    const paths = destinationsOf(target)
      .map((branch) => index.allowedPathsFor({ ...request, push: { branch, ownBranch } }))
      .map((scope) => (scope === undefined || scope === 'denied' ? 'all' : scope))
      .reduce(commonScope);
    const failures = failuresOf(() => {
      checkBorrowedRefs(target);
      checkBorrowedPush(target, paths, source.metadata);
    });
    for (const failure of failures) yield [['spec', 'git', 'push'], failure];
  }

  // Keys are rarely readable in Git, so whether one is trusted is left to the controller.
  const push = { ...target, url: source.spec.url, namespaces };
  for (const declared of index.ofType(GitRepository)) {
    const other = asKind(GitRepository, declared)?.resource;
    const verifying = other && asVerifyingSource(other, push, index.settings);
    if (verifying && (verifying.needsSignedTag || !resource.spec.git?.commit.signingKey))
      yield [
        ['spec', 'git', 'commit'],
        wouldStop(verifying, 'has no signature without spec.git.commit.signingKey'),
      ];
  }
}
