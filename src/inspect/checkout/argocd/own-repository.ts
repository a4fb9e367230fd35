/** Tells which of the Applications' repositories and revisions the working tree is. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { groupOf, type KubeObject } from '../../../base/objects.ts';
import { normalizePath } from '../../../base/paths.ts';
import { trackedBranchOf } from '../../../engine/argocd/git-destination.ts';
import type { Checkout } from '../walk/checkout.ts';
import { repositoryName } from '../walk/sources.ts';

const USUAL_DEFAULT_BRANCHES = ['main', 'master'];
/** A commit, a version, a range of versions, or a template. */
const NO_BRANCH = /^(?:[0-9a-f]{7,64}$|v?\d+\.|refs\/|[<>=~^*])|\{\{/;

interface GitReference {
  repoURL: string;
  revision: string | undefined;
  /** The files and folders that are used with it. */
  paths: string[];
}

/** Those of an Application's sources, or of an ApplicationSet's generators and template. */
export function gitReferencesIn(object: KubeObject): GitReference[] {
  const referencesIn = (value: unknown): GitReference[] => {
    if (typeof value !== 'object' || value === null || valueAt(value, 'chart')) return [];
    const repoURL = textAt(value, 'repoURL');
    if (!repoURL) return Object.values(value).flatMap(referencesIn);
    const globs = ['directories', 'files']
      .flatMap((key) => listAt(value, key))
      .map((rule) => textAt(rule, 'path'));
    const ref = `$${textAt(value, 'ref')}/`;
    const valueFiles = listAt(object.spec, 'sources').flatMap((source) =>
      listAt(source, 'helm', 'valueFiles'),
    );
    const lent = valueFiles
      .map(String)
      .flatMap((file) => (file.startsWith(ref) ? file.slice(ref.length) : []));
    const paths = [textAt(value, 'path'), ...globs, ...lent].map((path) => path.replace(/[^/]*[*{].*/s, ''));
    const revision = textAt(value, 'targetRevision') || textAt(value, 'revision');
    return [{ repoURL, revision, paths: paths.map((path) => normalizePath(path)).filter(Boolean) }];
  };
  return groupOf(textAt(object, 'apiVersion')) === 'argoproj.io' ? referencesIn(object.spec) : [];
}

export class OwnRepository {
  readonly #checkout: Checkout;
  readonly #names: Set<string>;
  readonly #current: string | undefined;
  readonly #defaults: readonly string[];
  readonly #tracked = new Set<string | undefined>();

  static async open(checkout: Checkout): Promise<OwnRepository> {
    const branchIn = async (file: string) => {
      const text = await readFile(join(checkout.root, '.git', file), 'utf8').catch(() => '');
      return /^ref: refs\/(?:heads|remotes\/origin)\/(\S+)/.exec(text)?.[1];
    };
    return new OwnRepository(checkout, await branchIn('HEAD'), await branchIn('refs/remotes/origin/HEAD'));
  }

  private constructor(checkout: Checkout, current: string | undefined, defaultBranch: string | undefined) {
    this.#checkout = checkout;
    this.#names = new Set(checkout.remoteUrls.map(repositoryName));
    this.#current = current;
    this.#defaults = defaultBranch ? [defaultBranch] : USUAL_DEFAULT_BRANCHES;
  }

  /** Undefined unless the clone, or the usual name of its branch, shows it. */
  get defaultBranch(): string | undefined {
    return this.#defaults.length === 1
      ? this.#defaults[0]
      : this.#defaults.find((name) => name === this.#current);
  }

  /** Without a remote, a repository is this one if the checkout has a path that is used with it. */
  learn(references: readonly GitReference[]): void {
    const { remoteUrls, tree } = this.#checkout;
    for (const { repoURL, paths } of remoteUrls.length > 0 ? [] : references)
      if (paths.some((path) => tree.entry(path))) this.#names.add(repositoryName(repoURL));
    for (const { repoURL, revision } of references) {
      const branch = trackedBranchOf(revision);
      if (this.#names.has(repositoryName(repoURL)) && !NO_BRANCH.test(branch ?? ''))
        this.#tracked.add(branch);
    }
  }

  /** A branch that no Application tracks is taken to be on its way into the default branch, or the only tracked one. */
  holds(repoURL: string, revision: string | undefined): boolean {
    if (!this.#names.has(repositoryName(repoURL))) return false;
    const branch = trackedBranchOf(revision);
    const isDefault = (name: string | undefined) => name === undefined || this.#defaults.includes(name);
    if (this.#current && !isDefault(this.#current) && this.#tracked.has(this.#current))
      return branch === this.#current;
    if (isDefault(branch)) return true;
    const isOnDefault = this.#current !== undefined && isDefault(this.#current);
    return !isOnDefault && this.#tracked.size === 1 && this.#tracked.has(branch);
  }
}
