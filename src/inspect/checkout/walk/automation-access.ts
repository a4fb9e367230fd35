/** What tenancy lets an automation of a checkout do, by the Grants that the checkout declares. */
import { GitRepository } from '../../../api/git-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { type Failure, unlessInvalid } from '../../../base/failure.ts';
import { clampPath, inScope } from '../../../base/paths.ts';
import { FileRights } from '../../../engine/images/fields/file-rights.ts';
import type { PolicyName } from '../../../engine/images/fields/policy-claims.ts';
import { decideSteering, type SteeringCheck } from '../../../engine/images/fields/steering.ts';
import {
  destinationsOf,
  finalPushOf,
  followedBranch,
  pushTargetOf,
} from '../../../engine/writeback/destinations.ts';
import { accessDenied } from '../../../runtime/access/access-denied.ts';
import type { AccessRequest, ObjectId } from '../../../runtime/access/decide.ts';
import type { CheckoutIndex } from './checkout-index.ts';
import { type ParsedObject, sourceIdOf } from './cluster.ts';
import { isKnownNamespace } from './placeholders.ts';

type Automation = ParsedObject<ImageUpdateAutomation>;

/** Without an automation, a write Grant for any branch counts. */
export function steeringCheckOf(
  index: CheckoutIndex,
  source: ObjectId,
  automation?: Automation,
): SteeringCheck {
  if (!isKnownNamespace(source.namespace)) return () => undefined;
  const target = automation && pushTargetIn(automation, index);
  const named = index.clusters.flatMap(({ declared }) =>
    declared.map(({ id }) => (id.kind === 'Namespace' ? id.name : id.namespace)),
  );
  const rights = new FileRights({
    settings: index.settings,
    reader: index,
    namespaces: [...new Set(named)].filter(isKnownNamespace),
    source,
    pusher: automation?.id.namespace,
    push: target && finalPushOf(target),
    pushBranch: target?.branch,
  });
  return ({ policy, ...request }) =>
    decideSteering(policy && isKnownNamespace(policy.namespace) ? { ...request, policy } : request, rights);
}

export function policyRefusalOf(
  automation: Automation,
  { namespace, name }: PolicyName,
  index: CheckoutIndex,
): Failure | undefined {
  const to = { kind: ImagePolicy.kind, namespace, name };
  const request: AccessRequest = { from: automation.id, to, use: 'read' };
  return index.allowedPathsFor(request) === 'denied' ? accessDenied(request, index.settings) : undefined;
}

/** Why an automation may not push: for its source, a branch or its path. Each has the field at fault. */
export function writeRefusalsOf(automation: Automation, index: CheckoutIndex): Failure[] {
  const path = clampPath(automation.resource.spec.update.path ?? '');
  const to = sourceIdOf(automation.resource);
  const request: AccessRequest = { from: automation.id, to, use: 'write', paths: [path] };
  if (index.allowedPathsFor(request) === 'denied')
    return [index.refusalOf(request).with({ field: ['spec', 'sourceRef'] })];

  const target = pushTargetIn(automation, index);
  const ownBranch = target && followedBranch(target.trackedRef);
  const branches = target && unlessInvalid(() => destinationsOf(target));
  const pushes = branches?.map((branch) => ({ ...request, push: { branch, ownBranch } }));
  return (pushes ?? [request]).flatMap((pushing) => {
    const scope = index.allowedPathsFor(pushing);
    if (scope === 'denied') return index.refusalOf(pushing).with({ field: ['spec', 'git'] });
    if (!scope || inScope(path, scope)) return [];
    return accessDenied(pushing, index.settings, scope).with({ field: ['spec', 'update', 'path'] });
  });
}

/** Undefined if the GitRepository is not in the checkout, or the automation has no branch to push to. */
export function pushTargetIn({ resource }: Automation, index: CheckoutIndex) {
  const { git } = resource.spec;
  const repository = index.get(GitRepository, sourceIdOf(resource));
  return repository && git && unlessInvalid(() => pushTargetOf(git, repository.spec.ref ?? {}));
}
