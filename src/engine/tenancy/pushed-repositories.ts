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

/** Only the Git server knows which branch is the default. */
const USUAL_DEFAULT_BRANCHES = ['main', 'master'];

/** A rule with `{namespace}` filled in, and the namespace of its Grant. */
export type PushRule = Pick<GrantedResource, 'kind' | 'name' | 'branches'> & { namespace: string };

export class PushedRepositories {
  readonly #byNamespace: ReadonlyMap<string, readonly GitRepository[]>;
  readonly #byAddress: ReadonlyMap<string, readonly GitRepository[]>;

  constructor(repositories: readonly GitRepository[]) {
    this.#byNamespace = groupBy(repositories, ({ metadata }) => metadata.namespace);
    this.#byAddress = groupBy(repositories, ({ spec }) => addressOf(spec.url));
  }

  /** `projects` are the AppProjects in the rule's namespace. */
  of(rule: PushRule, projects: readonly KubeObject[]): GitRepository[] {
    const isNamed = ({ metadata }: Pick<KubeObject, 'metadata'>) => matchesPattern(rule.name, metadata.name);
    const patterns = rule.branches && new Patterns(rule.branches);
    const following = (all: readonly GitRepository[], own: ReadonlyArray<string | undefined>) =>
      all.filter((one) =>
        patterns
          ? patterns.matches(followedRef(one) ?? '') && followedRef(one)
          : own.includes(branchOf(one) ?? ''),
      );
    if (rule.kind !== AppProject.kind) {
      const granted = (this.#byNamespace.get(rule.namespace) ?? []).filter(isNamed);
      return [
        ...new Set(
          granted.flatMap((one) =>
            following(this.#byAddress.get(addressOf(one.spec.url)) ?? [], [branchOf(one)]),
          ),
        ),
      ];
    }
    const named = projects.filter(isNamed);
    return [...this.#byAddress].flatMap(([address, all]) => {
      if (!named.some((project) => isSourceOf(project, address, all))) return [];
      const branches = all.map(branchOf);
      const usual = USUAL_DEFAULT_BRANCHES.filter((branch) => branches.includes(branch));
      return following(all, usual.length > 0 ? usual : branches);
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
  return `${hostname}${pathname.replace(/\/+$/, '').replace(/\.git$/, '')}`.toLowerCase();
}

function isSourceOf(project: KubeObject, address: string, repositories: readonly GitRepository[]): boolean {
  const urls = [...repositories.map(({ spec }) => spec.url), `https://${address}`, `ssh://git@${address}`];
  const spec = appProjectSpec.parse(project.spec);
  return urls.some((url) => unlessInvalid(() => projectAllowsRepository(spec, url)));
}
