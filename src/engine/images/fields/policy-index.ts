import { asFailure, Failure } from '../../../base/failure.ts';
import { nearest } from '../../../base/text.ts';
import { joinImage, parseImage } from '../../../clients/oci/name.ts';
import { type ChosenPolicy, type Policy, type PolicyName, policyKey } from './claims.ts';

/** More than this and a suggestion costs more than it is worth. */
const MOST_SUGGESTIONS = 20;

export interface PolicyScope {
  /** Those that exist in followed namespaces and may be used. */
  policies: readonly Policy[];
  follows(namespace: string): boolean;
  /** Asked about a followed name that isn't in `policies`: throws if it may not be used, whether or not it exists. */
  checkAccess?(policy: PolicyName): Promise<unknown>;
}

/** References that are in order but have no effect now. */
export interface Idle {
  /** How many name each namespace that isn't followed. */
  unfollowed: Map<string, number>;
  /** Policies that `policySelector` leaves out. */
  excluded: Set<string>;
  /** Policies that have not chosen a tag. */
  undecided: Set<string>;
}

export class PolicyNotFound extends Failure {
  readonly policy: PolicyName;

  constructor(policy: PolicyName, like: string | undefined) {
    super('PolicyNotFound', `there is no ImagePolicy ${policy.namespace}/${policy.name}`, {
      fix: `Create it, or correct the name${like ? `; the nearest is ${like}` : ''}`,
    });
    this.policy = policy;
  }
}

/** Resolves references to policies, and keeps count of those that lead nowhere yet. */
export class PolicyIndex {
  readonly idle: Idle = { unfollowed: new Map(), excluded: new Set(), undecided: new Set() };
  readonly #scope: PolicyScope;
  readonly #byKey: ReadonlyMap<string, Policy>;
  readonly #checked = new Set<Policy>();
  #suggestions = 0;

  constructor(scope: PolicyScope) {
    this.#scope = scope;
    this.#byKey = new Map(scope.policies.map((policy) => [policyKey(policy), policy]));
  }

  /** Counts the reference if the answer is no. */
  follows(namespace: string): boolean {
    if (this.#scope.follows(namespace)) return true;
    this.idle.unfollowed.set(namespace, (this.idle.unfollowed.get(namespace) ?? 0) + 1);
    return false;
  }

  /** Undefined if the reference is idle. Throws a Failure if it is wrong. */
  async resolve(name: PolicyName): Promise<ChosenPolicy | undefined> {
    if (!this.follows(name.namespace)) return undefined;
    const policy = this.#byKey.get(policyKey(name));
    if (policy) return this.choiceOf(policy);
    await this.#scope.checkAccess?.(name);
    const like =
      this.#suggestions++ < MOST_SUGGESTIONS && nearest(policyKey(name).slice(0, 100), this.#byKey.keys());
    throw new PolicyNotFound(name, like || undefined);
  }

  matching(test: (policy: PolicyName) => boolean): Policy[] {
    return this.#scope.policies.filter(test);
  }

  choiceOf(policy: Policy): ChosenPolicy | undefined {
    const { latest, excluded } = policy;
    if (excluded || !latest) {
      this.idle[excluded ? 'excluded' : 'undecided'].add(policyKey(policy));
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
    // Each part may be written alone, so each must be what it claims to be.
    if (parsed.tag !== tag || parsed.digest !== (digest || undefined)) {
      throw new Failure('InvalidPolicy', `${JSON.stringify(tag)} is not a tag of ${name}`, {
        fix: 'Reconcile the policy, so that it chooses again',
      });
    }
  } catch (error) {
    throw asFailure(error, 'InvalidPolicy').within(`the choice of ${policyKey(policy)}`, 'InvalidPolicy');
  }
}
