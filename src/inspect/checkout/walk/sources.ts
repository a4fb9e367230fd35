import { ArtifactGenerator } from '../../../api/artifact-generator.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { groupBy } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { formatRef } from '../../../base/objects.ts';
import { normalizePath } from '../../../base/paths.ts';
import { buildOutput } from '../../../engine/artifacts/generator/copy.ts';
import { outputsOf } from '../../../engine/artifacts/generator/outputs.ts';
import { joinPath, walkTree } from '../../../engine/artifacts/memory-tree.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import type { Checkout } from './checkout.ts';
import {
  asKind,
  type DeclaredCluster,
  type DeclaredObject,
  sourceIdOf,
  withDefaultNamespace,
} from './cluster.ts';
import { foldersAbove } from './entry-points.ts';
import { checkoutFolder, ignoreRulesOf, type SourceFiles, wholeCheckout } from './source-files.ts';

/** Where `flux bootstrap` and the Flux Operator put the objects that sync the entry point. */
export const BOOTSTRAP_SOURCE = { namespace: 'flux-system', name: 'flux-system' };

const PUBLISHED_KINDS = ['OCIRepository', 'Bucket'];
const BOOTSTRAP_KINDS = ['GitRepository', ...PUBLISHED_KINDS, 'Kustomization'];

/** Works out which of a cluster's sources are this checkout, or are generated from it. */
export class SourceResolver {
  /** The sources and ArtifactGenerators that would fail, each with the field of its spec that is at fault. */
  readonly faults: { object: DeclaredObject; field: string; failure: Failure }[] = [];
  readonly #checkout: Checkout;
  readonly #cluster: DeclaredCluster;
  /** The source of the Kustomization that builds the entry point. */
  readonly #entrySource: ObjectId | undefined;
  readonly #signal: AbortSignal;
  readonly #files = new Map<string, SourceFiles>();
  readonly #generators = new Set<DeclaredObject>();
  readonly #generated = new Set<string>();
  #byDigest: Map<string, [string, unknown][]> | undefined;
  #pathCache = { declared: -1, bySource: new Map<string, boolean>() };

  /** `cluster` must hold the build of its entry point. */
  constructor(checkout: Checkout, cluster: DeclaredCluster, signal: AbortSignal) {
    const entry = cluster.builds[0]?.owner;
    this.#checkout = checkout;
    this.#cluster = cluster;
    this.#entrySource = entry && sourceIdOf(entry.resource);
    this.#signal = signal;
  }

  /** Undefined if the builds so far suggest that the source is not this checkout. */
  async filesOf(ref: ObjectId): Promise<SourceFiles | undefined> {
    if (ref.kind === 'ExternalArtifact') await this.runGenerators();
    else if (!this.#files.has(formatRef(ref)) && this.isCheckout(ref)) {
      const source = this.#cluster.findSource(ref);
      const folder = this.#publishedFolderOf(ref);
      const { tree, failure } = await this.#checkout.treeIgnoringOrDefault(ignoreRulesOf(source?.object));
      if (source && failure) this.faults.push({ object: source, field: 'ignore', failure });
      const { include = [], recurseSubmodules = false } = this.#gitSpecOf(ref) ?? {};
      const partial = include.length > 0 || recurseSubmodules;
      const files = folder ? checkoutFolder(this.#checkout.tree, folder) : wholeCheckout(tree);
      this.#files.set(formatRef(ref), { ...files, partial });
    }
    return this.#files.get(formatRef(ref));
  }

  /** Whether a generator in the checkout names this ExternalArtifact, even one that we can't run. */
  isGenerated(ref: ObjectId): boolean {
    return this.#generated.has(formatRef(ref));
  }

  /** Whether the object exists before anything in the checkout is applied. */
  isBootstrap(ref: ObjectId): boolean {
    if (this.#entrySource && formatRef(this.#entrySource) === formatRef(ref)) return true;
    if (!hasBootstrapName(ref) || !BOOTSTRAP_KINDS.includes(ref.kind)) return false;
    return (
      this.#cluster.entryPoint.bootstrapped || (ref.kind === Kustomization.kind && this.hasOutsideRoot())
    );
  }

  /** Whether a root that the checkout doesn't declare, such as one of Terraform, evidently syncs this entry point. */
  hasOutsideRoot(): boolean {
    const { entryPoint } = this.#cluster;
    const isUndeclared = (ref: ObjectId) => hasBootstrapName(ref) && !this.#cluster.findSource(ref);
    const sources = [...pathsUsedIn(this.#cluster)].map(([source]) => source);
    return !entryPoint.bootstrapped && sources.some((ref) => isUndeclared(ref) && this.isCheckout(ref));
  }

  isCheckout(ref: ObjectId): boolean {
    if (this.isBootstrap(ref)) return true;
    if (ref.kind !== GitRepository.kind) return this.#publishedFolderOf(ref) !== undefined;
    return this.#isCheckoutByUrl(ref) ?? this.#isCheckoutByPaths(ref) ?? false;
  }

  /** Whether the source's URL, or the paths used with it, show that it is not this checkout. */
  isElsewhere(ref: ObjectId): boolean {
    if (this.isCheckout(ref)) return false;
    return this.#isCheckoutByUrl(ref) === false || this.#isCheckoutByPaths(ref) !== undefined;
  }

  /**
   * CI may publish the root's artifact from a subfolder. That is the folder around the entry point which has the
   * most of the paths that are used with the source.
   */
  #publishedFolderOf(ref: ObjectId): string | undefined {
    if (!PUBLISHED_KINDS.includes(ref.kind) || !hasBootstrapName(ref)) return undefined;
    const paths = [...pathsUsedIn(this.#cluster)]
      .flatMap(([source, path = '']) => (formatRef(source) === formatRef(ref) ? normalizePath(path) : []))
      .filter(Boolean);
    const { path: entry } = this.#cluster.entryPoint;
    const scored = [entry, ...foldersAbove(entry)].toReversed().map((folder) => ({
      folder,
      found: paths.filter((path) => this.#checkout.tree.entry(joinPath(folder, path))).length,
    }));
    const [best] = scored.sort((a, b) => b.found - a.found);
    return best?.found ? best.folder : undefined;
  }

  #gitSpecOf(ref: ObjectId): GitRepository['spec'] | undefined {
    return asKind(GitRepository, this.#cluster.find(GitRepository, ref))?.resource.spec;
  }

  /** Compares repository names only, which forks and mirrors keep. Undefined if the URLs can't decide. */
  #isCheckoutByUrl(ref: ObjectId): boolean | undefined {
    const spec = this.#gitSpecOf(ref);
    const own = this.#entrySource && this.#gitSpecOf(this.#entrySource);
    const urls = own ? [own.url] : this.#checkout.remoteUrls;
    if (!spec || urls.length === 0) return undefined;
    if (!urls.map(repositoryName).includes(repositoryName(spec.url))) return false;
    if (own) return followedRef(own) === followedRef(spec);
    const { tag, semver, commit } = spec.ref ?? {};
    if (tag || semver || commit) return false;
    // Sources with the same URL follow different branches. Only their paths show which is this checkout.
    const sameUrl = this.#cluster.all(GitRepository).filter(({ resource }) => resource.spec.url === spec.url);
    return sameUrl.length > 1 || this.#cluster.entryPoint.bootstrapped ? undefined : true;
  }

  /** Whether the checkout has a path that some object uses with this source. Undefined if none uses a path. */
  #isCheckoutByPaths(ref: ObjectId): boolean | undefined {
    const { declared, entryPoint } = this.#cluster;
    if (this.#pathCache.declared !== declared.length) {
      const bySource = new Map<string, boolean>();
      for (const [source, path = ''] of pathsUsedIn(this.#cluster)) {
        if (normalizePath(path) === '') continue;
        const parts = normalizePath(path).split('/');
        // With no bootstrap the parent folder suffices, or a typo would look like another repository's path.
        const depth = entryPoint.bootstrapped ? parts.length : Math.max(parts.length - 1, 1);
        const isHere = this.#checkout.tree.entry(parts.slice(0, depth).join('/')) !== undefined;
        if (!bySource.get(formatRef(source))) bySource.set(formatRef(source), isHere);
      }
      this.#pathCache = { declared: declared.length, bySource };
    }
    return this.#pathCache.bySource.get(formatRef(ref));
  }

  /** Runs each ArtifactGenerator once, if all of its sources are available. */
  async runGenerators(): Promise<void> {
    for (const generator of this.#cluster.all(ArtifactGenerator)) {
      if (this.#generators.has(generator)) continue;
      // Marked first, since one of its sources may be its own output.
      this.#generators.add(generator);
      try {
        if (!(await this.#run(generator.resource))) this.#generators.delete(generator);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        this.faults.push({ object: generator, field: 'artifacts', failure });
      }
    }
  }

  async #run(generator: ArtifactGenerator): Promise<boolean> {
    const { namespace } = generator.metadata;
    const label = (name: string) => formatRef({ kind: 'ExternalArtifact', namespace, name });
    for (const { name } of generator.spec.artifacts) this.#generated.add(label(name));
    const inputs = new Map<string, SourceFiles>();
    for (const source of generator.spec.sources) {
      const files = await this.filesOf(withDefaultNamespace(source, generator));
      if (!files || files.partial) return false;
      inputs.set(source.alias, files);
    }
    for (const output of outputsOf(generator.spec, inputs)) {
      const tree = await buildOutput(output, inputs, this.#signal);
      const hints = output.copy.map(({ from }) => from.replace(/^@[^/]*\/|[*?[{].*/g, ''));
      this.#generated.add(label(output.name));
      this.#files.set(label(output.name), {
        tree,
        partial: false,
        checkoutPath: this.#originsOf(tree, hints),
      });
    }
    return true;
  }

  /** Finds a copy's original by digest. Prefers a file with the same name in a copied folder. */
  #originsOf(copies: FileTree, folders: readonly string[]): SourceFiles['checkoutPath'] {
    return (path) => {
      this.#byDigest ??= groupBy(walkTree(this.#checkout.tree), ([, entry]) =>
        entry.type === 'file' ? entry.digest : '',
      );
      const copy = copies.entry(path);
      const equals =
        copy?.type === 'file' ? this.#byDigest.get(copy.digest)?.map(([file]) => file) : undefined;
      const copied = equals?.filter((file) => folders.some((folder) => file.startsWith(folder)));
      return copied?.find((file) => `/${file}`.endsWith(`/${path}`)) ?? copied?.[0] ?? equals?.[0];
    };
  }
}

function hasBootstrapName({ namespace, name }: ObjectId): boolean {
  return namespace === BOOTSTRAP_SOURCE.namespace && name === BOOTSTRAP_SOURCE.name;
}

/** The operator writes a branch as `name: refs/heads/main`. */
function followedRef({ ref = {} }: GitRepository['spec']): string {
  const { name, ...rest } = ref;
  const [, type, short] = /^refs\/(heads|tags)\/(.+)/.exec(name ?? '') ?? [];
  return canonicalJson(
    short && !ref.commit ? { [type === 'heads' ? 'branch' : 'tag']: short } : { name, ...rest },
  );
}

function* pathsUsedIn(cluster: DeclaredCluster): Generator<[source: ObjectId, path: string | undefined]> {
  for (const { resource } of cluster.all(Kustomization)) yield [sourceIdOf(resource), resource.spec.path];
  for (const { resource } of cluster.all(ImageUpdateAutomation))
    yield [sourceIdOf(resource), resource.spec.update.path];
  for (const { resource } of cluster.all(ArtifactGenerator)) {
    for (const { from } of resource.spec.artifacts.flatMap(({ copy }) => copy)) {
      const source = resource.spec.sources.find(({ alias }) => from.startsWith(`@${alias}/`));
      if (source) yield [withDefaultNamespace(source, resource), from.slice(`@${source.alias}/`.length)];
    }
  }
}

export function repositoryName(url: string): string {
  return url
    .replace(/(?:\.git)?\/*$/, '')
    .replace(/^.*[/:]/, '')
    .toLowerCase();
}
