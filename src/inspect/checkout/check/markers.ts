import { annotationKey } from '../../../api/annotations.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef } from '../../../base/objects.ts';
import { isWithin } from '../../../base/paths.ts';
import { canonicalImageName } from '../../../clients/oci/name.ts';
import {
  type ImageUpdatePlan,
  ImageUpdatePlanner,
  type PlanRequest,
} from '../../../engine/images/fields/plan.ts';
import { type PolicyClaim, type PolicyName, policyKey } from '../../../engine/images/fields/policy-claims.ts';
import { PolicyNotFound } from '../../../engine/images/fields/policy-index.ts';
import { BuildYamlFailure, type FilePosition } from '../../../engine/render/kustomize/failures.ts';
import type { Marker } from '../../../engine/yaml-edit/markers.ts';
import {
  type AutomationJob,
  automationJobsOf,
  type CheckoutMarkers,
  catchAllJob,
  followSymlinks,
  imageOfPolicy,
  type KnownPolicy,
  knownPoliciesOf,
  markersIn,
  placeholderImage,
  planRequestFor,
} from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import { builtFileFilter, type CheckoutIndex } from '../walk/checkout-index.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector, Problem, RatedProblem, Severity } from './findings.ts';
import { mayHaveUnbuiltObjects } from './references.ts';
import { checkUpdatePath } from './update-path.ts';
import { checkMarkedImage } from './wrong-image.ts';

/** A marker or an annotation, and the policy that it names. */
type PolicyUse = FilePosition & { policy: PolicyName; marker?: Marker };

/** Checks that each marker has a policy and an automation, and that each policy has a marker. */
export class MarkerCheck {
  readonly #checkout: Checkout;
  readonly #indexes: readonly CheckoutIndex[];
  /** One index from each group that sees the same objects. */
  readonly #distinctIndexes: readonly CheckoutIndex[];
  readonly #hasInvalidAutomation: boolean;
  readonly #findings: FindingCollector;
  readonly #signal: AbortSignal;
  readonly #planner = new ImageUpdatePlanner();
  readonly #policies = new Map<string, KnownPolicy[]>();
  readonly #jobs: AutomationJob[] = [];
  /** The policies that some automation finds through an annotation. */
  readonly #annotationsRead = new Set<string>();
  /** Each line gets one finding. An automation's own error takes precedence. */
  readonly #reported = new Set<string>();

  constructor(
    checkout: Checkout,
    indexes: readonly CheckoutIndex[],
    findings: FindingCollector,
    signal: AbortSignal,
  ) {
    this.#checkout = checkout;
    this.#indexes = indexes;
    this.#distinctIndexes = [...new Map(indexes.map((index) => [index.clusters, index])).values()];
    const automations = indexes.flatMap(({ cluster }) => cluster.ofType(ImageUpdateAutomation));
    this.#hasInvalidAutomation = automations.some(({ resource }) => !resource);
    this.#findings = findings;
    this.#signal = signal;
  }

  /** `everyFile` also warns about files that no build reads. They may be a chart's values, or only examples. */
  async run({ everyFile }: { everyFile: boolean }): Promise<void> {
    const markers = await markersIn(this.#checkout.yamlFiles);
    // A build already reported these files as invalid YAML.
    for (const file of unreadableFiles(this.#indexes)) {
      for (const { line } of markers.byFile.get(file)?.broken ?? []) this.#reported.add(`${file}:${line}`);
    }
    for (const index of this.#indexes) {
      for (const policy of knownPoliciesOf(index, markers))
        this.#policies.set(policyKey(policy), [...this.#policiesNamed(policy), policy]);
      for (const job of automationJobsOf(index, markers)) await this.#checkAutomation(job, index);
    }
    // What an automation that followed every policy through the whole repository would find.
    const policies = [...this.#policies.values()].flatMap(
      (known) => known.find(imageOfPolicy) ?? known.slice(0, 1),
    );
    const { claims, faults } = await this.#plan(
      planRequestFor(catchAllJob(this.#indexes, policies), placeholderImage),
    );
    const uses = [...markerUses(markers), ...claims.filter(isAnnotation).map(annotationUse)];
    const isBuilt = builtFileFilter(this.#indexes);
    const report = (place: FilePosition, [severity, problem]: RatedProblem) => {
      if (isBuilt(place.file)) this.#reportOnce(place, severity, problem);
      else if (everyFile) this.#reportOnce(place, severity === 'error' ? 'warning' : severity, problem);
    };
    for (const { failure, ...place } of faults) {
      // An automation has reported it, by the Grants of its own cluster and for its own branch.
      if (place.deniedToTenant && this.#jobs.length > 0) continue;
      if (failure instanceof PolicyNotFound) report(place, this.#missingPolicyProblem(failure));
      else report(place, ['error', failure]);
    }
    for (const use of uses.filter(({ policy }) => this.#policiesNamed(policy).length > 0)) {
      const verdict = this.#notFollowedProblem(use) ?? (await this.#checkImage(use));
      if (verdict) report(use, verdict);
    }
    this.#warnOfUnusedPolicies(new Set(uses.map(({ policy }) => policyKey(policy))));
  }

  #policiesNamed(policy: PolicyName): KnownPolicy[] {
    return this.#policies.get(policyKey(policy)) ?? [];
  }

  #reportOnce(place: FilePosition, severity: Severity, problem: Problem): void {
    const key = `${place.file}:${place.line}`;
    if (!this.#reported.has(key)) this.#findings.addAtLine(place, severity, problem);
    this.#reported.add(key);
  }

  /** Plans as the controller does, but makes no edit. */
  async #plan(request: Omit<PlanRequest, 'tree' | 'signal'>): Promise<ImageUpdatePlan> {
    const tree = this.#checkout.yamlFiles;
    const plan = await this.#planner.plan({ ...request, tree, signal: this.#signal, holds: () => true });
    // An image that can't be parsed is already reported at its own line.
    return { ...plan, faults: plan.faults.filter(({ failure }) => failure.reason !== 'InvalidPolicy') };
  }

  async #checkAutomation(declared: AutomationJob, index: CheckoutIndex): Promise<void> {
    const { automation } = declared;
    if (!automation || hasUnknownValue(declared.path)) return;
    // A refused source is reported with the other references.
    for (const refusal of declared.refusals.filter(({ field }) => field?.[1] !== 'sourceRef'))
      this.#findings.addAtField(automation, refusal.field ?? [], 'error', refusal);
    const job = await followSymlinks(declared, this.#checkout);
    this.#jobs.push(job);
    if (!checkUpdatePath(job, this.#checkout, this.#findings)) return;
    const { claims, faults } = await this.#plan(planRequestFor(job, placeholderImage));
    for (const { policy } of claims.filter(isAnnotation)) this.#annotationsRead.add(policy);
    for (const { failure, ...place } of faults) {
      // Until the automation may push, these would only repeat its own refusal.
      if (place.deniedToTenant && job.refusals.length > 0) continue;
      const missing = failure instanceof PolicyNotFound && failure.policy;
      if (missing && mayBeElsewhere(missing, index))
        this.#reportOnce(place, ...definedElsewhereNote(missing));
      else this.#reportOnce(place, 'error', failure);
    }
  }

  /** Policies with one name may follow different images in different clusters. One match is enough. */
  async #checkImage({ file, policy, marker }: PolicyUse): Promise<RatedProblem | undefined> {
    if (!marker) return undefined;
    const document = (await this.#checkout.documentsOf(file)).find((it) => isDocumentOf(marker, it));
    const verdicts = this.#policiesNamed(policy)
      .map(imageOfPolicy)
      .map((image) =>
        image ? checkMarkedImage(marker, document, image, (other) => this.#policyFor(other)) : undefined,
      );
    return verdicts.every(Boolean) ? verdicts[0] : undefined;
  }

  #policyFor(image: string): string | undefined {
    const follows = (policy: KnownPolicy) =>
      canonicalImageName(imageOfPolicy(policy) ?? '') === canonicalImageName(image);
    return [...this.#policies].find(([, known]) => known.some(follows))?.[0];
  }

  #missingPolicyProblem(failure: PolicyNotFound): RatedProblem {
    const isExpected = this.#policies.size > 0 || this.#isBootstrapped();
    const isSure =
      isExpected && !this.#distinctIndexes.some((index) => mayBeElsewhere(failure.policy, index));
    return isSure ? ['error', failure] : definedElsewhereNote(failure.policy);
  }

  #notFollowedProblem(use: PolicyUse): RatedProblem | undefined {
    const fix = this.#howToFollow(use);
    if (!fix) return undefined;
    const message = `no automation would follow ${policyKey(use.policy)} here`;
    const problem = { reason: 'NotFollowed', message, fix };
    const hasGap = (index: CheckoutIndex) => mayHaveUnbuiltObjects(use.policy.namespace, index);
    if (this.#hasInvalidAutomation || this.#distinctIndexes.some(hasGap)) return ['note', problem];
    // A team's repository may rely on an automation that the platform declares.
    return [this.#jobs.length > 0 || this.#isBootstrapped() ? 'error' : 'warning', problem];
  }

  #howToFollow({ file, policy, marker }: PolicyUse): string | undefined {
    const nameOf = ({ automation }: AutomationJob) => automation && formatRef(automation.id);
    const covering = this.#jobs.filter(({ path, linked }) => isWithin(file, path) || linked?.has(file));
    const following = covering.filter(({ follows }) => follows(policy.namespace));
    const [[nearby], [job]] = [covering, following];
    if (!nearby) return 'Add an ImageUpdateAutomation whose spec.update.path holds this file';
    if (!job) return `Add ${annotationKey('policy-namespaces')}: ${policy.namespace} to ${nameOf(nearby)}`;
    const leavesOut = ({ policies }: AutomationJob) =>
      policies.some((it) => it.excluded && policyKey(it) === policyKey(policy));
    if (following.every(leavesOut))
      return `Label the policy so that spec.policySelector of ${nameOf(job)} matches it`;
    if (marker || this.#annotationsRead.has(policyKey(policy))) return undefined;
    return `Widen spec.update.path of ${nameOf(job)} so that it also holds the annotated manifest`;
  }

  #isBootstrapped(): boolean {
    return this.#indexes.some(({ cluster }) => cluster.entryPoint.bootstrapped);
  }

  #warnOfUnusedPolicies(used: ReadonlySet<string>): void {
    for (const [key, known] of this.#policies) {
      // Skip a policy whose image is unknown: a pattern in an annotation might match it.
      for (const { declared } of used.has(key) || hasUnknownValue(key) ? [] : known.filter(imageOfPolicy)) {
        this.#findings.addAtField(declared, ['metadata', 'name'], 'warning', {
          reason: 'UnusedPolicy',
          message: 'no marker or annotation in this checkout uses this policy',
          fix: `Put # {"$imagepolicy": "${key}"} after its image, or remove the policy`,
        });
      }
    }
  }
}

function unreadableFiles(indexes: readonly CheckoutIndex[]): string[] {
  const builds = indexes.flatMap(({ cluster }) => cluster.builds);
  return builds.flatMap(({ outcome, source }) =>
    outcome instanceof BuildYamlFailure ? (source.checkoutPath(outcome.place?.file ?? '') ?? []) : [],
  );
}

function isAnnotation({ by }: PolicyClaim): boolean {
  return by === 'annotation';
}

function mayBeElsewhere(policy: PolicyName, index: CheckoutIndex): boolean {
  const names = index.ofType(ImagePolicy).map(({ id }) => id.name);
  return hasUnknownValue([policy, names]) || mayHaveUnbuiltObjects(policy.namespace, index);
}

function definedElsewhereNote({ namespace, name }: PolicyName): RatedProblem {
  const message = `ImagePolicy/${namespace}/${name} is not among the objects that were built`;
  return ['note', { reason: 'DefinedElsewhere', message }];
}

function markerUses({ byFile }: CheckoutMarkers): PolicyUse[] {
  return [...byFile].flatMap(([file, scan]) =>
    scan.markers.map((marker) => ({ file, line: marker.line, policy: marker.setter, marker })),
  );
}

function annotationUse({ file, line, policy }: PolicyClaim): PolicyUse {
  const [namespace = '', name = ''] = policy.split(':');
  return { file, line, policy: { namespace, name } };
}

/** Matches by kind and name, because empty documents make document indexes unreliable. */
function isDocumentOf({ object }: Marker, document: unknown): boolean {
  const text = (...path: string[]) => String(valueAt(document, ...path) ?? '');
  return (
    text('kind') === object.kind &&
    text('metadata', 'name') === object.name &&
    text('metadata', 'namespace') === object.namespace
  );
}
