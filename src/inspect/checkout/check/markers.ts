import { annotationKey } from '../../../api/annotations.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { valueAt } from '../../../base/json.ts';
import { inScope, isWithin } from '../../../base/paths.ts';
import { canonicalImageName } from '../../../clients/oci/name.ts';
import { type ImageUpdatePlan, ImageUpdatePlanner } from '../../../engine/images/fields/plan.ts';
import { type PolicyClaim, type PolicyName, policyKey } from '../../../engine/images/fields/policy-claims.ts';
import { PolicyNotFound } from '../../../engine/images/fields/policy-index.ts';
import type { FilePosition } from '../../../engine/render/kustomize/failures.ts';
import type { Marker } from '../../../engine/yaml-edit/markers.ts';
import { accessDenied } from '../../../runtime/access/access-denied.ts';
import type { AccessRequest } from '../../../runtime/access/decide.ts';
import {
  type AutomationJob,
  automationJobsOf,
  catchAllJob,
  imageOfPolicy,
  type KnownPolicy,
  knownPoliciesOf,
  type MarkersByFile,
  markersIn,
  placeholderImage,
  planRequestFor,
} from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { labelOfDeclared } from '../walk/cluster.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import { allowedPathsFor, checkWriteAccess } from './access.ts';
import { objectIdOfParsed } from './declared-references.ts';
import type { FindingCollector, Problem, Severity } from './findings.ts';
import { mayHaveUnbuiltObjects } from './references.ts';
import { checkUpdatePath } from './update-path.ts';
import { checkMarkedImage } from './wrong-image.ts';

/** A marker or an annotation, and the policy that it names. */
type PolicyUse = FilePosition & { policy: PolicyName; marker?: Marker };

type RatedProblem = readonly [Severity, Problem];

/** A marker in a file that no build reads may be in a chart's values, or only in an example. */
export interface MarkerCoverage {
  isBuilt(file: string): boolean;
  /** Whether to warn about files that no build reads. */
  everyFile: boolean;
  /** Files that a build already reported as invalid YAML. Their markers are not reported again. */
  unreadable: ReadonlySet<string>;
}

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
    this.#hasInvalidAutomation = indexes.some(
      ({ cluster }) =>
        cluster.ofType(ImageUpdateAutomation).length > cluster.all(ImageUpdateAutomation).length,
    );
    this.#findings = findings;
    this.#signal = signal;
  }

  async run(coverage: MarkerCoverage): Promise<void> {
    const markers = await markersIn(this.#checkout.yamlFiles);
    for (const file of coverage.unreadable) {
      for (const { line } of markers.get(file)?.broken ?? []) this.#reported.add(`${file}:${line}`);
    }
    for (const index of this.#indexes) {
      for (const policy of knownPoliciesOf(index, markers))
        this.#policies.set(policyKey(policy), [...this.#policiesNamed(policy), policy]);
      for (const job of automationJobsOf(index, markers)) await this.#checkAutomation(job, index);
    }
    const { claims, faults } = await this.#planEverything();
    const uses = [...markerUses(markers), ...claims.filter(isAnnotation).map(annotationUse)];
    const report = (place: FilePosition, [severity, problem]: RatedProblem) => {
      const capped = severity === 'error' && !coverage.isBuilt(place.file) ? 'warning' : severity;
      if (coverage.isBuilt(place.file) || coverage.everyFile) this.#reportOnce(place, capped, problem);
    };
    for (const { failure, ...place } of faults) {
      report(
        place,
        failure instanceof PolicyNotFound ? this.#missingPolicyProblem(failure) : ['error', failure],
      );
    }
    for (const use of uses.filter(({ policy }) => this.#policiesNamed(policy).length > 0)) {
      const verdict = this.#notFollowedProblem(use) ?? (await this.#checkImage(use));
      if (verdict) report(use, verdict);
    }
    this.#warnOfUnusedPolicies(new Set(uses.map(({ policy }) => policyKey(policy))));
  }

  /** What an automation that followed every policy through the whole repository would find. */
  async #planEverything(): Promise<Pick<ImageUpdatePlan, 'claims' | 'faults'>> {
    const [index] = this.#indexes;
    const policies = [...this.#policies.values()].flatMap(
      (known) => known.find(imageOfPolicy) ?? known.slice(0, 1),
    );
    return index ? this.#plan(catchAllJob(index, policies), index) : { claims: [], faults: [] };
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
  async #plan(job: AutomationJob, index: CheckoutIndex): Promise<ImageUpdatePlan> {
    const { automation, source } = job;
    const requireAccess = async (reference: AccessRequest, file?: string) => {
      const scope = automation && allowedPathsFor(reference, index);
      if (scope === 'denied') throw accessDenied(reference, index.settings);
      if (scope && file !== undefined && !inScope(file, scope))
        throw accessDenied(reference, index.settings, file);
    };
    const policyId = ({ namespace, name }: PolicyName) => ({ kind: ImagePolicy.kind, namespace, name });
    const readRequest = (policy: PolicyName): AccessRequest => ({
      from: automation ? objectIdOfParsed(automation) : policyId(policy),
      to: policyId(policy),
      use: 'read',
    });
    const policies = job.policies.filter(
      (policy) => allowedPathsFor(readRequest(policy), index) !== 'denied',
    );
    const plan = await this.#planner.plan({
      ...planRequestFor({ ...job, policies }, placeholderImage, {
        tree: this.#checkout.yamlFiles,
        signal: this.#signal,
      }),
      checkAccess: (policy) => requireAccess(readRequest(policy)),
      checkPolicyWriteAccess: (policy, file) =>
        requireAccess({ from: policyId(policy), to: { namespace: '', ...source }, use: 'write' }, file),
      holds: () => true,
    });
    // An image that can't be parsed is already reported at its own line.
    return { ...plan, faults: plan.faults.filter(({ failure }) => failure.reason !== 'InvalidPolicy') };
  }

  async #checkAutomation(job: AutomationJob, index: CheckoutIndex): Promise<void> {
    const { automation } = job;
    if (!automation || hasUnknownValue(job.path)) return;
    this.#jobs.push(job);
    checkWriteAccess(job, index, this.#findings);
    if (!checkUpdatePath(job, this.#checkout, this.#findings)) return;
    const { claims, faults } = await this.#plan(job, index);
    for (const { policy } of claims.filter(isAnnotation)) this.#annotationsRead.add(policy);
    for (const { failure, ...place } of faults) {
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
    const problem = {
      reason: 'NotFollowed',
      message: `no automation would follow ${policyKey(use.policy)} here`,
      fix,
    };
    const hasGap = (index: CheckoutIndex) => mayHaveUnbuiltObjects(use.policy.namespace, index);
    if (this.#hasInvalidAutomation || this.#distinctIndexes.some(hasGap)) return ['note', problem];
    // A team's repository may rely on an automation that the platform declares.
    return [this.#jobs.length > 0 || this.#isBootstrapped() ? 'error' : 'warning', problem];
  }

  #howToFollow({ file, policy, marker }: PolicyUse): string | undefined {
    const nameOf = ({ automation }: AutomationJob) => automation && labelOfDeclared(automation);
    const covering = this.#jobs.filter(({ path }) => isWithin(file, path));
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

function isAnnotation({ by }: PolicyClaim): boolean {
  return by === 'annotation';
}

function mayBeElsewhere(policy: PolicyName, index: CheckoutIndex): boolean {
  const names = index.ofType(ImagePolicy).map(({ object }) => object.metadata.name);
  return hasUnknownValue([policy, names]) || mayHaveUnbuiltObjects(policy.namespace, index);
}

function definedElsewhereNote({ namespace, name }: PolicyName): RatedProblem {
  const message = `ImagePolicy/${namespace}/${name} is not among the objects that were built`;
  return ['note', { reason: 'DefinedElsewhere', message }];
}

function markerUses(markers: MarkersByFile): PolicyUse[] {
  return [...markers].flatMap(([file, scan]) =>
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
