import { annotationKey } from '../../../api/annotations.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { valueAt } from '../../../base/json.ts';
import { inScope, isWithin } from '../../../base/paths.ts';
import { canonicalName } from '../../../clients/oci/name.ts';
import { type Claim, type PolicyName, policyKey } from '../../../engine/images/fields/claims.ts';
import { type Plan, Planner } from '../../../engine/images/fields/plan.ts';
import { PolicyNotFound } from '../../../engine/images/fields/policy-index.ts';
import type { Place } from '../../../engine/render/kustomize/faults.ts';
import type { Marker } from '../../../engine/yaml-edit/markers.ts';
import type { Reference } from '../../../runtime/access/decide.ts';
import { refusal } from '../../../runtime/access/refusal.ts';
import {
  anyChoice,
  everything,
  type Follower,
  followersOf,
  imageOf,
  type KnownPolicy,
  type MarkersByFile,
  markersIn,
  planRequest,
  policiesOf,
} from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import { labelOfDeclared } from '../walk/cluster.ts';
import { isUnknown } from '../walk/unknown.ts';
import type { World } from '../walk/world.ts';
import { checkWriteAccess, scopeOf } from './access.ts';
import type { Findings, Problem, Severity } from './findings.ts';
import { partyOf } from './links.ts';
import { mayBeUnseen } from './references.ts';
import { hasYaml } from './update-path.ts';
import { wrongImage } from './wrong-image.ts';

/** A marker or an annotation, and the policy that it names. */
type Tie = Place & { policy: PolicyName; marker?: Marker };

type Verdict = readonly [Severity, Problem];

/** A marker in a file that no build reads may be in a chart's values, but may as well be in an example. */
export interface Coverage {
  isBuilt(file: string): boolean;
  /** Whether to warn of the others. */
  everyFile: boolean;
  /** Files that a build has found not to be YAML, which each of their markers needn't say again. */
  unreadable: ReadonlySet<string>;
}

/** Checks that each marker meets its policy and an automation, and that each policy meets a marker. */
export class MarkerCheck {
  readonly #checkout: Checkout;
  readonly #worlds: readonly World[];
  /** One of each set of worlds that see the same objects. */
  readonly #distinctWorlds: readonly World[];
  readonly #hasInvalidAutomation: boolean;
  readonly #findings: Findings;
  readonly #signal: AbortSignal;
  readonly #planner = new Planner();
  readonly #policies = new Map<string, KnownPolicy[]>();
  readonly #followers: Follower[] = [];
  /** The policies that some automation finds through an annotation. */
  readonly #annotationsRead = new Set<string>();
  /** One finding is enough for a line, and an automation's own complaint comes first. */
  readonly #reported = new Set<string>();

  constructor(checkout: Checkout, worlds: readonly World[], findings: Findings, signal: AbortSignal) {
    this.#checkout = checkout;
    this.#worlds = worlds;
    this.#distinctWorlds = [...new Map(worlds.map((world) => [world.clusters, world])).values()];
    this.#hasInvalidAutomation = worlds.some(
      ({ cluster }) =>
        cluster.named(ImageUpdateAutomation).length > cluster.all(ImageUpdateAutomation).length,
    );
    this.#findings = findings;
    this.#signal = signal;
  }

  async run(coverage: Coverage): Promise<void> {
    const markers = await markersIn(this.#checkout.yamlFiles);
    for (const file of coverage.unreadable) {
      for (const { line } of markers.get(file)?.broken ?? []) this.#reported.add(`${file}:${line}`);
    }
    for (const world of this.#worlds) {
      for (const policy of policiesOf(world, markers))
        this.#policies.set(policyKey(policy), [...this.#known(policy), policy]);
      for (const follower of followersOf(world, markers)) await this.#asAutomation(follower, world);
    }
    const { claims, faults } = await this.#planEverything();
    const ties = [...tiesOf(markers), ...claims.filter(isAnnotation).map(annotationTie)];
    const report = (place: Place, [severity, problem]: Verdict) => {
      const capped = severity === 'error' && !coverage.isBuilt(place.file) ? 'warning' : severity;
      if (coverage.isBuilt(place.file) || coverage.everyFile) this.#once(place, capped, problem);
    };
    for (const { failure, ...place } of faults) {
      report(place, failure instanceof PolicyNotFound ? this.#noPolicy(failure) : ['error', failure]);
    }
    for (const tie of ties.filter(({ policy }) => this.#known(policy).length > 0)) {
      const verdict = this.#unfollowed(tie) ?? (await this.#onWrongImage(tie));
      if (verdict) report(tie, verdict);
    }
    this.#checkUse(new Set(ties.map(({ policy }) => policyKey(policy))));
  }

  /** What an automation that followed every policy through the whole repository would find. */
  async #planEverything(): Promise<Pick<Plan, 'claims' | 'faults'>> {
    const [world] = this.#worlds;
    const policies = [...this.#policies.values()].flatMap(
      (known) => known.find(imageOf) ?? known.slice(0, 1),
    );
    return world ? this.#plan(everything(world, policies), world) : { claims: [], faults: [] };
  }

  #known(policy: PolicyName): KnownPolicy[] {
    return this.#policies.get(policyKey(policy)) ?? [];
  }

  #once(place: Place, severity: Severity, problem: Problem): void {
    const key = `${place.file}:${place.line}`;
    if (!this.#reported.has(key)) this.#findings.at(place, severity, problem);
    this.#reported.add(key);
  }

  /** Plans as the controller does, holding back every edit. */
  async #plan(follower: Follower, world: World): Promise<Plan> {
    const { automation, source } = follower;
    const demand = async (reference: Reference, file?: string) => {
      const scope = automation && scopeOf(reference, world);
      if (scope === 'denied') throw refusal(reference, world.settings);
      if (scope && file !== undefined && !inScope(file, scope))
        throw refusal(reference, world.settings, file);
    };
    const party = ({ namespace, name }: PolicyName) => ({ kind: ImagePolicy.kind, namespace, name });
    const reading = (policy: PolicyName): Reference => ({
      from: automation ? partyOf(automation) : party(policy),
      to: party(policy),
      use: 'read',
    });
    const policies = follower.policies.filter((policy) => scopeOf(reading(policy), world) !== 'denied');
    const plan = await this.#planner.plan({
      ...planRequest({ ...follower, policies }, anyChoice, {
        tree: this.#checkout.yamlFiles,
        signal: this.#signal,
      }),
      checkAccess: (policy) => demand(reading(policy)),
      checkSteering: (policy, file) =>
        demand({ from: party(policy), to: { namespace: '', ...source }, use: 'write' }, file),
      holds: () => true,
    });
    // An image that can't be parsed has an error of its own, at its own line.
    return { ...plan, faults: plan.faults.filter(({ failure }) => failure.reason !== 'InvalidPolicy') };
  }

  async #asAutomation(follower: Follower, world: World): Promise<void> {
    const { automation } = follower;
    if (!automation || isUnknown(follower.path)) return;
    this.#followers.push(follower);
    checkWriteAccess(follower, world, this.#findings);
    if (!hasYaml(follower, this.#checkout, this.#findings)) return;
    const { claims, faults } = await this.#plan(follower, world);
    for (const { policy } of claims.filter(isAnnotation)) this.#annotationsRead.add(policy);
    for (const { failure, ...place } of faults) {
      const missing = failure instanceof PolicyNotFound && failure.policy;
      if (missing && mayBeElsewhere(missing, world)) this.#once(place, ...elsewhere(missing));
      else this.#once(place, 'error', failure);
    }
  }

  /** Policies of one name may follow different images in different clusters, and one that fits will do. */
  async #onWrongImage({ file, policy, marker }: Tie): Promise<Verdict | undefined> {
    if (!marker) return undefined;
    const document = (await this.#checkout.documentsOf(file)).find((it) => isDocumentOf(marker, it));
    const verdicts = this.#known(policy)
      .map(imageOf)
      .map((image) =>
        image ? wrongImage(marker, document, image, (other) => this.#policyFor(other)) : undefined,
      );
    return verdicts.every(Boolean) ? verdicts[0] : undefined;
  }

  #policyFor(image: string): string | undefined {
    const follows = (policy: KnownPolicy) => canonicalName(imageOf(policy) ?? '') === canonicalName(image);
    return [...this.#policies].find(([, known]) => known.some(follows))?.[0];
  }

  #noPolicy(failure: PolicyNotFound): Verdict {
    const isExpected = this.#policies.size > 0 || this.#isBootstrapped();
    const isSure = isExpected && !this.#distinctWorlds.some((world) => mayBeElsewhere(failure.policy, world));
    return isSure ? ['error', failure] : elsewhere(failure.policy);
  }

  #unfollowed(tie: Tie): Verdict | undefined {
    const fix = this.#howToFollow(tie);
    if (!fix) return undefined;
    const problem = {
      reason: 'NotFollowed',
      message: `no automation would follow ${policyKey(tie.policy)} here`,
      fix,
    };
    const hasGap = (world: World) => mayBeUnseen(tie.policy.namespace, world);
    if (this.#hasInvalidAutomation || this.#distinctWorlds.some(hasGap)) return ['note', problem];
    // A team's repository may rely on an automation that the platform declares.
    return [this.#followers.length > 0 || this.#isBootstrapped() ? 'error' : 'warning', problem];
  }

  #howToFollow({ file, policy, marker }: Tie): string | undefined {
    const nameOf = ({ automation }: Follower) => automation && labelOfDeclared(automation);
    const covering = this.#followers.filter(({ path }) => isWithin(file, path));
    const following = covering.filter(({ follows }) => follows(policy.namespace));
    const [[nearby], [follower]] = [covering, following];
    if (!nearby) return 'Add an ImageUpdateAutomation whose spec.update.path holds this file';
    if (!follower)
      return `Add ${annotationKey('policy-namespaces')}: ${policy.namespace} to ${nameOf(nearby)}`;
    const leavesOut = ({ policies }: Follower) =>
      policies.some((it) => it.excluded && policyKey(it) === policyKey(policy));
    if (following.every(leavesOut))
      return `Label the policy so that spec.policySelector of ${nameOf(follower)} takes it`;
    if (marker || this.#annotationsRead.has(policyKey(policy))) return undefined;
    return `Widen spec.update.path of ${nameOf(follower)} so that it also holds the annotated manifest`;
  }

  #isBootstrapped(): boolean {
    return this.#worlds.some(({ cluster }) => cluster.entryPoint.bootstrapped);
  }

  #checkUse(used: ReadonlySet<string>): void {
    for (const [key, known] of this.#policies) {
      // Without its image we can't tell what a pattern in an annotation would take.
      for (const { declared } of used.has(key) || isUnknown(key) ? [] : known.filter(imageOf)) {
        this.#findings.on(declared, ['metadata', 'name'], 'warning', {
          reason: 'UnusedPolicy',
          message: 'no marker or annotation in this checkout uses this policy',
          fix: `Put # {"$imagepolicy": "${key}"} after its image, or remove the policy`,
        });
      }
    }
  }
}

function isAnnotation({ leaf }: Claim): boolean {
  return leaf === undefined;
}

function mayBeElsewhere(policy: PolicyName, world: World): boolean {
  const names = world.named(ImagePolicy).map(({ object }) => object.metadata.name);
  return isUnknown([policy, names]) || mayBeUnseen(policy.namespace, world);
}

function elsewhere({ namespace, name }: PolicyName): Verdict {
  const message = `ImagePolicy/${namespace}/${name} is not among the objects that were built`;
  return ['note', { reason: 'DefinedElsewhere', message }];
}

function tiesOf(markers: MarkersByFile): Tie[] {
  return [...markers].flatMap(([file, scan]) =>
    scan.markers.map((marker) => ({ file, line: marker.line, policy: marker.setter, marker })),
  );
}

function annotationTie({ file, line, policy }: Claim): Tie {
  const [namespace = '', name = ''] = policy.split(':');
  return { file, line, policy: { namespace, name } };
}

/** Documents are counted differently where some are empty, so the marker's is found by what it says. */
function isDocumentOf({ object }: Marker, document: unknown): boolean {
  const text = (...path: string[]) => String(valueAt(document, ...path) ?? '');
  return (
    text('kind') === object.kind &&
    text('metadata', 'name') === object.name &&
    text('metadata', 'namespace') === object.namespace
  );
}
