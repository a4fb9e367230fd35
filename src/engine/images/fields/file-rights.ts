import { GitRepository } from '../../../api/git-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { failuresOf, unlessInvalid } from '../../../base/failure.ts';
import { isDnsLabel } from '../../../base/objects.ts';
import { inScope, isWithin, type PathScope } from '../../../base/paths.ts';
import { isExactName, matchesPattern } from '../../../dialects/patterns.ts';
import {
  type AccessReader,
  type AccessRequest,
  allowedWithoutGrant,
  decideAccess,
} from '../../../runtime/access/decide.ts';
import { isMeantFor } from '../../../runtime/access/grants/chosen-names.ts';
import {
  checkGrant,
  expandNamespace,
  type GrantRules,
  grantedPath,
  grantsTo,
} from '../../../runtime/access/grants/grant.ts';
import type { TenancySettings } from '../../../runtime/access/settings.ts';
import type { PolicyName } from './policy-claims.ts';

const NAMESPACE = '{namespace}';

/** Everything that decides whose a file is. None of it is read from the files, which tenants write. */
export interface RepositoryFacts {
  settings: TenancySettings;
  /** Must know the Grants in the namespaces of the GitRepository and of the policies. */
  reader: AccessReader;
  /** The namespaces that are known to exist. A Grant's patterns and selectors are tried on them. */
  namespaces: readonly string[];
  /** The GitRepository. */
  source: { namespace: string; name: string };
  /** The automation's namespace. Its own right to the branches is checked when it pushes. */
  pusher: string | undefined;
  /** The branch on which the changes end up. */
  push: AccessRequest['push'];
  /** The branch that the automation pushes to, which may only propose them. */
  pushBranch?: string;
  /** The repository `isDivided` by Grants that may have gone since. */
  wasDivided?: boolean;
}

/**
 * A namespace's part of the repository, by the first of these that it has:
 * - `write`: the paths of its write Grants;
 * - `folder`: the paths with `{namespace}` that it may read;
 * - `read`: the other paths that it may read, which may be shared. With no Grant, they are all paths.
 */
export interface RepositoryShare {
  by: 'write' | 'folder' | 'read';
  paths: PathScope;
}

/** One entry of `paths` in a valid Grant. */
interface GrantedPath {
  spec: GrantRules['spec'];
  /** The pattern for the GitRepository's name. */
  name: string;
  path: string;
  /** A path that a namespace may write, or that bears its name, is its own. */
  owned: boolean;
}

/** Which namespace has which files of a GitRepository, by the Grants on it. It caches its answers. */
export class FileRights {
  readonly facts: RepositoryFacts;
  /** The name of an invalid Grant that may have been meant to give some of the files to someone. */
  readonly invalidGrant: string | undefined;
  /** Whether Grants share it by `paths`. Then no namespace steers a file that it wasn't given. */
  readonly isDivided: boolean;
  readonly #paths: readonly GrantedPath[];
  readonly #shares = new Map<string, RepositoryShare>();
  readonly #namedPaths = new Map<string, PathScope>();
  readonly #readers = new Map<string, string[]>();
  readonly #owners = new Map<string, string[]>();

  constructor(facts: RepositoryFacts) {
    this.facts = facts;
    const grants = facts.reader.grantsIn(facts.source.namespace);
    const invalid = grants.filter(({ spec }) => failuresOf(() => checkGrant(spec)).length > 0);
    this.invalidGrant = invalid.find(({ spec }) => pathsIn(spec, facts.source.name).length > 0)?.name;
    this.#paths = grants
      .filter((grant) => !invalid.includes(grant))
      .flatMap(({ spec }) => pathsIn(spec, facts.source.name));
    const isOnSource = (granted: GrantedPath) =>
      !granted.name.includes(NAMESPACE) || facts.namespaces.some((name) => this.#isFor(name, granted));
    this.isDivided = Boolean(facts.wasDivided || this.invalidGrant) || this.#paths.some(isOnSource);
  }

  /** The request of a namespace to use the repository. */
  requestOf(namespace: string, use: 'read' | 'write'): AccessRequest {
    const { source, pusher, push } = this.facts;
    return {
      from: { kind: ImagePolicy.kind, namespace, name: '' },
      to: { kind: GitRepository.kind, namespace: source.namespace, name: source.name },
      use,
      push: use === 'write' && namespace !== pusher ? push : undefined,
    };
  }

  shareOf(namespace: string): RepositoryShare {
    return getOrInsert(this.#shares, namespace, (): RepositoryShare => {
      const writing = this.requestOf(namespace, 'write');
      // A write Grant for other branches still confines its holder.
      if (this.#pathsFor({ ...writing, push: undefined }))
        return { by: 'write', paths: this.#pathsFor(writing) ?? [] };
      const { reader, source } = this.facts;
      const owners = [reader.ownershipOf?.(namespace), reader.ownershipOf?.(source.namespace)] as const;
      const folders = this.#paths
        .filter((granted) => granted.owned && this.#isFor(namespace, granted))
        // `ownersOf` leaves this test out, or the folder of such a namespace would count as the platform's.
        .filter(({ spec }) => isMeantFor({ spec, namespace: source.namespace }, ...owners))
        .map(({ path }) => grantedPath(path, namespace));
      if (folders.length > 0) return { by: 'folder', paths: folders };
      return { by: 'read', paths: this.#pathsFor(this.requestOf(namespace, 'read')) ?? 'all' };
    });
  }

  /** What a namespace may read by the Grants that list it by name. Any other Grant shares its paths among many. */
  namedPathsOf(namespace: string): PathScope {
    return getOrInsert(this.#namedPaths, namespace, () => {
      const { reader } = this.facts;
      const naming: AccessReader = {
        grantsIn: (home) =>
          reader.grantsIn(home).filter(({ spec }) => spec.to.namespaces?.includes(namespace)),
        labelsOf: () => undefined,
        accessFromOf: () => undefined,
      };
      return this.#pathsFor(this.requestOf(namespace, 'read'), naming) ?? [];
    });
  }

  /** The tenants whose own the file is, sorted. With none, it belongs to the owner of the GitRepository. */
  ownersOf(file: string): string[] {
    return getOrInsert(this.#owners, file, () => this.#granteesOf(file, true));
  }

  /** The tenants that may read the file by `paths` that are not their own. */
  readersOf(file: string): string[] {
    return getOrInsert(this.#readers, file, () => this.#granteesOf(file, false));
  }

  /** The tenants that may have written the file: its owners, or else those that have only shared paths. */
  authorsOf(file: string): string[] {
    const owners = this.ownersOf(file);
    if (owners.length > 0) return owners;
    return this.readersOf(file).filter((namespace) => this.shareOf(namespace).by === 'read');
  }

  /** Whether the namespace could push a change of this file to the automation's push branch itself. */
  mayPropose(namespace: string, file: string): boolean {
    const { push, pushBranch: branch } = this.facts;
    if (!push || branch === undefined) return false;
    return inScope(
      file,
      this.#pathsFor({ ...this.requestOf(namespace, 'write'), push: { ...push, branch } }) ?? [],
    );
  }

  mayUse(namespace: string, policy: PolicyName): boolean {
    return this.#pathsFor(policyRequestOf(namespace, policy)) !== undefined;
  }

  #pathsFor(request: AccessRequest, reader = this.facts.reader): PathScope | undefined {
    const decision = decideAccess(request, this.facts.settings, reader);
    return decision.allowed ? decision.paths : undefined;
  }

  #granteesOf(file: string, owned: boolean): string[] {
    const grantees = this.#paths
      .filter((granted) => granted.owned === owned)
      .flatMap((granted) =>
        this.#candidatesFor(file, granted).filter((namespace) => this.#isFor(namespace, granted)),
      );
    const isTenant = (namespace: string) =>
      !allowedWithoutGrant(this.requestOf(namespace, 'write'), this.facts.settings);
    return [...new Set(grantees)].filter(isTenant).sort();
  }

  /** A team's folder is not the platform's while the team's namespace is missing, so names also come from paths. */
  #candidatesFor(file: string, { spec, path }: GrantedPath): readonly string[] {
    const template = grantedPath(path, NAMESPACE);
    const start = template.indexOf(NAMESPACE);
    if (start < 0) {
      if (!isWithin(file, template)) return [];
      return [...this.facts.namespaces, ...(spec.to.namespaces ?? []).filter(isExactName)];
    }
    const [rest = ''] = file.slice(start, start + 63).split('/');
    return Array.from(rest, (_, index) => rest.slice(0, index + 1)).filter(
      (namespace) => isDnsLabel(namespace) && isWithin(file, expandNamespace(template, namespace)),
    );
  }

  #isFor(namespace: string, { spec, name }: GrantedPath): boolean {
    const { reader, source } = this.facts;
    return (
      grantsTo(spec, namespace, reader.labelsOf(namespace)) &&
      matchesPattern(expandNamespace(name, namespace), source.name)
    );
  }
}

export function policyRequestOf(namespace: string, policy: PolicyName): AccessRequest {
  return {
    from: { kind: GitRepository.kind, namespace, name: '' },
    to: { kind: ImagePolicy.kind, namespace: policy.namespace, name: policy.name },
    use: 'read',
  };
}

/** The paths that a Grant may give in the GitRepository of this name. The root is no one's own, so it is left out. */
export function pathsIn(spec: GrantRules['spec'], repository: string): GrantedPath[] {
  const mayName = (name: string) =>
    name.includes(NAMESPACE) || (unlessInvalid(() => matchesPattern(name, repository)) ?? true);
  return spec.resources
    .filter(({ kind, name }) => kind === GitRepository.kind && mayName(name))
    .flatMap(({ name, access, paths = [] }) =>
      paths
        .filter((path) => unlessInvalid(() => grantedPath(path, NAMESPACE)) !== '')
        .map((path) => ({ spec, name, path, owned: access === 'write' || path.includes(NAMESPACE) })),
    );
}
