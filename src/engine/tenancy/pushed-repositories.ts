/** Which GitRepositories fetch what a Grant's rule lets a namespace push. */

import { AppProject, appProjectSpec } from '../../api/application.ts';
import type { GitRepository } from '../../api/git-repository.ts';
import type { GrantedResource } from '../../api/grant.ts';
import { groupBy } from '../../base/collections.ts';
import { unlessInvalid } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { projectAllowsRepository } from '../../dialects/argo-repositories.ts';
import { matchesPattern, Patterns } from '../../dialects/patterns.ts';
import { followedBranch } from '../writeback/destinations.ts';
import { COMPARISON, costOf, type StepBudget } from './step-budget.ts';

/** A rule with `{namespace}` filled in, and the namespace of its Grant. */
export type PushRule = Pick<GrantedResource, 'kind' | 'name' | 'branches'> & { namespace: string };

export interface SearchOptions {
  /** The AppProjects in the Grant's namespace. */
  projects: readonly KubeObject[];
  budget: StepBudget;
  /**
   * Leaves out other namespaces' GitRepositories. Anyone can create a GitRepository with any URL, so a tenant's Grant
   * would otherwise be a probe for what others apply.
   */
  ownRepositoriesOnly?: boolean;
}

export class PushedRepositories {
  readonly #byNamespace: ReadonlyMap<string, readonly GitRepository[]>;
  readonly #addresses: ReadonlyMap<GitRepository, string>;
  readonly #byAddress: ReadonlyMap<string, readonly GitRepository[]>;

  constructor(repositories: readonly GitRepository[]) {
    this.#byNamespace = groupBy(repositories, ({ metadata }) => metadata.namespace);
    this.#addresses = new Map(repositories.map((one) => [one, addressOf(one.spec.url)]));
    this.#byAddress = groupBy(repositories, (one) => this.#addresses.get(one) ?? '');
  }

  of(rule: PushRule, { projects, budget, ownRepositoriesOnly }: SearchOptions): GitRepository[] {
    const local = this.#byNamespace.get(rule.namespace) ?? [];
    if (!budget.spend(local.length * costOf([rule.name]))) return [];
    const isCounted = ({ metadata }: GitRepository) =>
      !ownRepositoriesOnly || metadata.namespace === rule.namespace;
    const branchCost = COMPARISON + costOf(rule.branches ?? []);
    const isNamed = ({ metadata }: Pick<KubeObject, 'metadata'>) => matchesPattern(rule.name, metadata.name);
    const patterns = rule.branches && new Patterns(rule.branches);
    const following = (all: readonly GitRepository[], own: ReadonlyArray<string | undefined>) => {
      const [counted, ownBranches] = [all.filter(isCounted), new Set(own)];
      return (budget.spend(counted.length * branchCost) ? counted : []).filter((one) =>
        patterns
          ? patterns.matches(followedRef(one) ?? '') && followedRef(one)
          : ownBranches.has(branchOf(one) ?? ''),
      );
    };
    if (rule.kind !== AppProject.kind) {
      const granted = local.filter(isNamed);
      return [
        ...groupBy(budget.spend(granted.length) ? granted : [], (one) => this.#addresses.get(one) ?? ''),
      ].flatMap(([address, some]) => following(this.#byAddress.get(address) ?? [], some.map(branchOf)));
    }
    const named = projects.filter(isNamed);
    return (named.length > 0 ? [...this.#byAddress] : []).flatMap(([address, all]) => {
      if (!named.some((project) => isSourceOf(project, address, all))) return [];
      // An Application can track any branch.
      return following(all, all.map(branchOf));
    });
  }
}

function branchOf({ spec }: GitRepository): string | undefined {
  return followedBranch(spec.ref ?? {});
}

/** As a Grant's `branches` name it. Undefined for a commit, or for a range of tags. */
function followedRef(repository: GitRepository): string | undefined {
  const { commit, name, tag } = repository.spec.ref ?? {};
  return commit ? undefined : (branchOf(repository) ?? (name || (tag && `refs/tags/${tag}`)));
}

/** The host and the path, which a repository keeps whether it is reached over HTTPS or SSH. */
function addressOf(url: string): string {
  const { hostname, pathname } = URL.canParse(url) ? new URL(url) : { hostname: '', pathname: url };
  return `${hostname}${pathname.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '')}`.toLowerCase();
}

function isSourceOf(project: KubeObject, address: string, repositories: readonly GitRepository[]): boolean {
  const urls = [...repositories.map(({ spec }) => spec.url), `https://${address}`, `ssh://git@${address}`];
  const spec = appProjectSpec.parse(project.spec);
  return urls.some((url) => unlessInvalid(() => projectAllowsRepository(spec, url)));
}
