import { asFailure, Failure } from '../../../base/failure.ts';
import { closestMatch } from '../../../base/text.ts';
import { joinImage, parseImage } from '../../../clients/oci/name.ts';
import { type ChosenPolicy, type PolicyName, type PolicySummary, policyKey } from './policy-claims.ts';

/** Finding the nearest name is expensive, so only this many missing policies get a suggestion. */
const MAX_SUGGESTIONS = 20;

export interface PolicyScope {
  /** The usable policies in the followed namespaces. */
  policies: readonly PolicySummary[];
  follows(namespace: string): boolean;
  /** Called for a followed name that isn't in `policies`. Throws if denied, even if it doesn't exist. */
  checkAccess?(policy: PolicyName): Promise<unknown>;
}

/** Valid references that currently have no effect. */
export interface InactiveReferences {
  /** The number of references to each namespace that isn't followed. */
  unfollowed: Map<string, number>;
  /** Policies that `policySelector` leaves out. */
  excluded: Set<string>;
  /** Policies that have not chosen a tag. */
  undecided: Set<string>;
}

export class PolicyNotFound extends Failure {
  readonly policy: PolicyName;

  constructor(policy: PolicyName, suggestion: string | undefined) {
    super('PolicyNotFound', `there is no ImagePolicy ${policy.namespace}/${policy.name}`, {
      fix: `Create it, or correct the name${suggestion ? `; the nearest is ${suggestion}` : ''}`,
    });
    this.policy = policy;
  }
}

/** Resolves references to policies, and records the inactive ones. */
export class PolicyIndex {
  readonly inactive: InactiveReferences = {
    unfollowed: new Map(),
    excluded: new Set(),
    undecided: new Set(),
  };
  readonly #scope: PolicyScope;
  readonly #byKey: ReadonlyMap<string, PolicySummary>;
  readonly #checked = new Set<PolicySummary>();
  #suggestions = 0;

  constructor(scope: PolicyScope) {
    this.#scope = scope;
    this.#byKey = new Map(scope.policies.map((policy) => [policyKey(policy), policy]));
  }

  /** Also counts the reference as inactive if the namespace isn't followed. */
  follows(namespace: string): boolean {
    if (this.#scope.follows(namespace)) return true;
    this.inactive.unfollowed.set(namespace, (this.inactive.unfollowed.get(namespace) ?? 0) + 1);
    return false;
  }

  /** Undefined if the reference is inactive. Throws a Failure if it is invalid. */
  async resolve(name: PolicyName): Promise<ChosenPolicy | undefined> {
    if (!this.follows(name.namespace)) return undefined;
    const policy = this.#byKey.get(policyKey(name));
    if (policy) return this.choiceOf(policy);
    await this.#scope.checkAccess?.(name);
    const suggestion =
      this.#suggestions++ < MAX_SUGGESTIONS &&
      closestMatch(policyKey(name).slice(0, 100), this.#byKey.keys());
    throw new PolicyNotFound(name, suggestion || undefined);
  }

  choiceOf(policy: PolicySummary): ChosenPolicy | undefined {
    const { latest, excluded } = policy;
    if (excluded || !latest) {
      this.inactive[excluded ? 'excluded' : 'undecided'].add(policyKey(policy));
      return undefined;
    }
    if (!this.#checked.has(policy)) checkChoice({ ...policy, latest });
    this.#checked.add(policy);
    return { ...policy, latest };
  }
}

/** Whoever can edit a policy's status must not be able to write arbitrary text into the repository. */
function checkChoice(policy: ChosenPolicy): void {
  try {
    const { name, tag, digest } = policy.latest;
    const parsed = parseImage(joinImage(policy.latest));
    // A marker may write the tag or digest alone, so each must be valid by itself.
    if (parsed.tag !== tag || parsed.digest !== (digest || undefined)) {
      throw new Failure('InvalidPolicy', `${JSON.stringify(tag)} is not a tag of ${name}`, {
        fix: 'Reconcile the policy, so that it chooses again',
      });
    }
  } catch (error) {
    throw asFailure(error, 'InvalidPolicy').wrap(`the choice of ${policyKey(policy)}`, 'InvalidPolicy');
  }
}
