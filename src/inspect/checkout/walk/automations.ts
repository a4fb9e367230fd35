import { ImagePolicy, type ImageRef } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { policyFilterOf } from '../../../api/policy-filter.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { groupBy } from '../../../base/collections.ts';
import { type Failure, unlessInvalid } from '../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import { clampPath, isYamlPath } from '../../../base/paths.ts';
import type { PlanRequest } from '../../../engine/images/fields/plan.ts';
import type { PolicyName, PolicySummary } from '../../../engine/images/fields/policy-claims.ts';
import { updateScopeOf } from '../../../engine/images/fields/symlinks.ts';
import { type MarkerScan, scanMarkers } from '../../../engine/yaml-edit/markers.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { policyRefusalOf, steeringCheckOf, writeRefusalsOf } from './automation-access.ts';
import type { Checkout } from './checkout.ts';
import type { CheckoutIndex } from './checkout-index.ts';
import {
  asKind,
  type DeclaredObject,
  type ParsedObject,
  sourceIdOf,
  withDefaultNamespace,
} from './cluster.ts';
import { hasUnknownValue, isKnownNamespace } from './placeholders.ts';

/** An ImagePolicy under a name that markers can use. */
export interface KnownPolicy extends PolicyName {
  declared: DeclaredObject;
  /** `policy` and `repository` are undefined if invalid or not in the checkout. */
  policy: ImagePolicy | undefined;
  repository: ImageRepository | undefined;
  /** The `policySelector` of its job leaves it out. */
  excluded?: boolean;
}

/** The files and policies that one automation covers. `automation` is undefined for `catchAllJob`. */
export interface AutomationJob
  extends Pick<
    PlanRequest,
    'path' | 'linked' | 'refusedLinks' | 'follows' | 'checkAccess' | 'checkSteering'
  > {
  automation: ParsedObject<ImageUpdateAutomation> | undefined;
  source: ObjectId;
  /** Without those that tenancy keeps from the automation. */
  policies: readonly KnownPolicy[];
  /** Why tenancy would not let it push. */
  refusals: readonly Failure[];
}

export interface CheckoutMarkers {
  byFile: ReadonlyMap<string, MarkerScan>;
  /** By the policy's name alone. */
  byName: ReadonlyMap<string, readonly PolicyName[]>;
}

export async function markersIn(tree: FileTree): Promise<CheckoutMarkers> {
  const byFile = new Map<string, MarkerScan>();
  for (const file of [...filesIn(tree)].filter(isYamlPath))
    byFile.set(file, await scanMarkers(await tree.read(file)));
  const setters = [...byFile.values()].flatMap(({ markers }) => markers.map(({ setter }) => setter));
  return { byFile, byName: groupBy(setters, ({ name }) => name) };
}

/** If a policy's namespace is set outside the checkout, the namespaces in its markers are assumed. */
export function knownPoliciesOf(
  index: CheckoutIndex,
  markers: CheckoutMarkers,
  among = index.cluster.ofType(ImagePolicy),
): KnownPolicy[] {
  return among.flatMap((declared) => {
    const { namespace, name } = declared.id;
    const policy = asKind(ImagePolicy, declared)?.resource;
    const repository =
      policy && index.get(ImageRepository, withDefaultNamespace(policy.spec.imageRepositoryRef, policy));
    const marked = isKnownNamespace(namespace) ? undefined : markers.byName.get(name);
    const namespaces = new Set(marked?.map((setter) => setter.namespace) ?? [namespace]);
    return [...namespaces].map((guess) => ({ namespace: guess, name, declared, policy, repository }));
  });
}

/** One job for each automation that writes to this repository. Invalid automations are left out. */
export function automationJobsOf(
  index: CheckoutIndex,
  markers: CheckoutMarkers,
  onInvalid?: (automation: DeclaredObject) => void,
): AutomationJob[] {
  const visible = index.ofType(ImagePolicy);
  const jobOf = (automation: ParsedObject<ImageUpdateAutomation>): AutomationJob => {
    const { id, resource } = automation;
    const filter = policyFilterOf(resource);
    const follows = isKnownNamespace(id.namespace) ? filter.follows : () => true;
    const candidates = visible.filter(
      ({ id: { namespace } }) => !isKnownNamespace(namespace) || follows(namespace),
    );
    const policies = knownPoliciesOf(index, markers, candidates)
      .filter((policy) => follows(policy.namespace) && !policyRefusalOf(automation, policy, index))
      .map((policy) => ({
        ...policy,
        excluded: !matchesSelector(policy.declared.object.metadata.labels, filter.selector),
      }));
    const path = clampPath(resource.spec.update.path ?? '');
    const source = sourceIdOf(resource);
    return {
      automation,
      source,
      path,
      follows,
      policies,
      refusals: writeRefusalsOf(automation, index),
      checkSteering: steeringCheckOf(index, source, automation),
      async checkAccess(policy) {
        const refusal = policyRefusalOf(automation, policy, index);
        if (refusal) throw refusal;
      },
    };
  };
  return index.cluster.ofType(ImageUpdateAutomation).flatMap((declared) => {
    const automation = asKind(ImageUpdateAutomation, declared);
    if (automation && index.sources.isElsewhere(sourceIdOf(automation.resource))) return [];
    const job = automation && unlessInvalid(() => jobOf(automation));
    if (!job) onInvalid?.(declared);
    return job ?? [];
  });
}

/** The job with the files that its path reaches through symlinks, as in the controller. */
export async function followSymlinks(job: AutomationJob, checkout: Checkout): Promise<AutomationJob> {
  return { ...job, ...updateScopeOf(job.path, await checkout.symlinks(), 'all', job.checkSteering) };
}

/** A job with no automation, which follows every marker and annotation. */
export function catchAllJob(
  indexes: readonly CheckoutIndex[],
  policies: readonly KnownPolicy[],
): AutomationJob {
  const sources = indexes[0]?.cluster.builds.flatMap(({ owner }) =>
    owner ? sourceIdOf(owner.resource) : [],
  );
  const unnamed = { kind: 'GitRepository', namespace: '', name: '' };
  const source = sources?.find(({ kind }) => kind === 'GitRepository') ?? unnamed;
  const checks = indexes.map((index) => steeringCheckOf(index, source));
  return {
    automation: undefined,
    source,
    path: '',
    follows: () => true,
    policies,
    refusals: [],
    checkSteering: (request) => checks.map((check) => check(request)).find(Boolean),
  };
}

export function imageOfPolicy({ repository }: KnownPolicy): string | undefined {
  const image = repository?.spec.image;
  return hasUnknownValue(image) ? undefined : image;
}

/** For plans in which only the locations of the edits matter. */
export function placeholderImage(policy: KnownPolicy): ImageRef | undefined {
  const name = imageOfPolicy(policy);
  return name === undefined ? undefined : { name, tag: 'any' };
}

export function planRequestFor(
  { automation: _automation, refusals: _refusals, policies, ...search }: AutomationJob,
  choiceOf: (policy: KnownPolicy) => ImageRef | undefined,
): Omit<PlanRequest, 'tree' | 'signal'> {
  const chosen = policies.map((policy): PolicySummary => {
    const { namespace, name, excluded } = policy;
    return { namespace, name, excluded, latest: excluded ? undefined : choiceOf(policy) };
  });
  return { ...search, policies: chosen };
}
