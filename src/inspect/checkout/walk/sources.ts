import { ArtifactGenerator } from '../../../api/artifact-generator.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { groupBy } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { formatRef, type ObjectName } from '../../../base/objects.ts';
import { normalizePath } from '../../../base/paths.ts';
import { buildOutput } from '../../../engine/artifacts/generator/copy.ts';
import { outputsOf } from '../../../engine/artifacts/generator/outputs.ts';
import { walkTree } from '../../../engine/artifacts/memory-tree.ts';
import type { Checkout } from './checkout.ts';
import {
  type DeclaredCluster,
  type DeclaredObject,
  type ParsedObject,
  withDefaultNamespace,
} from './cluster.ts';
import { ignoreRulesOf, type SourceFiles, wholeCheckout } from './source-files.ts';

export interface DeclaredSourceRef extends ObjectName {
  kind: string;
}

type Referrer = { metadata: { namespace?: string } };

/** Where `flux bootstrap` and the Flux Operator put the objects that sync the entry point. */
const BOOTSTRAP_SOURCE = { namespace: 'flux-system', name: 'flux-system' };

const BOOTSTRAP_KINDS = ['GitRepository', 'OCIRepository', 'Kustomization'];

/** Works out which of a cluster's sources are this checkout, or are generated from it. */
export class SourceResolver {
  /** The sources and ArtifactGenerators that would fail, each with the field of its spec that is at fault. */
  readonly faults: { object: DeclaredObject; field: string; failure: Failure }[] = [];
  readonly #checkout: Checkout;
  readonly #cluster: DeclaredCluster;
  /** The source of the Kustomization that builds the entry point. */
  readonly #entrySource: DeclaredSourceRef | undefined;
  readonly #signal: AbortSignal;
  readonly #files = new Map<string, SourceFiles>();
  readonly #generators = new Set<unknown>();
  readonly #generated = new Set<string>();
  #byDigest: Map<string, [string, unknown][]> | undefined;
  #pathUseCache = { declared: -1, withPaths: new Set<string>(), withPathsHere: new Set<string>() };

  constructor(
    checkout: Checkout,
    cluster: DeclaredCluster,
    entry: Kustomization | undefined,
    signal: AbortSignal,
  ) {
    this.#checkout = checkout;
    this.#cluster = cluster;
    this.#entrySource = entry && withDefaultNamespace(entry.spec.sourceRef, entry);
    this.#signal = signal;
  }

  /** Undefined if the builds so far suggest that the source is not this checkout. */
  async filesOf(reference: DeclaredSourceRef, from: Referrer): Promise<SourceFiles | undefined> {
    const ref = withDefaultNamespace(reference, from);
    if (ref.kind === 'ExternalArtifact') await this.runGenerators();
    else if (!this.#files.has(formatRef(ref)) && this.isCheckout(ref)) {
      const source = this.#cluster.findSource(ref);
      const { tree, failure } = await this.#checkout.treeIgnoringOrDefault(ignoreRulesOf(source?.object));
      if (source && failure) this.faults.push({ object: source, field: 'ignore', failure });
      const { include = [], recurseSubmodules } = this.#cluster.get(GitRepository, ref)?.resource.spec ?? {};
      this.#files.set(formatRef(ref), {
        ...wholeCheckout(tree),
        partial: include.length > 0 || recurseSubmodules === true,
      });
    }
    return this.#files.get(formatRef(ref));
  }

  /** Whether a generator in the checkout names this ExternalArtifact, even one that we can't run. */
  isGenerated(ref: DeclaredSourceRef): boolean {
    return (
      ref.kind === 'ExternalArtifact' &&
      (this.#generated.has(formatRef(ref)) || this.#files.has(formatRef(ref)))
    );
  }

  /** Whether the object exists before anything in the checkout is applied. */
  isBootstrap(ref: DeclaredSourceRef): boolean {
    if (this.#entrySource && formatRef(this.#entrySource) === formatRef(ref)) return true;
    const isStandard = ref.namespace === BOOTSTRAP_SOURCE.namespace && ref.name === BOOTSTRAP_SOURCE.name;
    return isStandard && this.#cluster.entryPoint.bootstrapped && BOOTSTRAP_KINDS.includes(ref.kind);
  }

  isCheckout(ref: DeclaredSourceRef): boolean {
    if (this.isBootstrap(ref)) return true;
    if (ref.kind !== GitRepository.kind) return false;
    return this.#isCheckoutByUrl(ref) ?? this.#sourcesByPaths().withPathsHere.has(formatRef(ref));
  }

  /** Whether the source's URL, or the paths used with it, show that it is not this checkout. */
  isElsewhere(ref: DeclaredSourceRef): boolean {
    const namesPaths = this.#sourcesByPaths().withPaths.has(formatRef(ref));
    return !this.isCheckout(ref) && (this.#isCheckoutByUrl(ref) === false || namesPaths);
  }

  /** Compares repository names only, which forks and mirrors keep. Undefined if the URLs can't decide. */
  #isCheckoutByUrl(ref: DeclaredSourceRef): boolean | undefined {
    const spec = this.#cluster.get(GitRepository, ref)?.resource.spec;
    const own = this.#entrySource && this.#cluster.get(GitRepository, this.#entrySource)?.resource.spec;
    const urls = own ? [own.url] : this.#checkout.remoteUrls;
    if (!spec || urls.length === 0) return undefined;
    if (!urls.map(repositoryName).includes(repositoryName(spec.url))) return false;
    if (own) return canonicalJson(own.ref) === canonicalJson(spec.ref);
    const { tag, semver, commit } = spec.ref ?? {};
    if (tag || semver || commit) return false;
    // Sources with the same URL follow different branches. Only their paths show which is this checkout.
    const sameUrl = this.#cluster.all(GitRepository).filter(({ resource }) => resource.spec.url === spec.url);
    return sameUrl.length > 1 || this.#cluster.entryPoint.bootstrapped ? undefined : true;
  }

  /** `withPaths`: sources that some object uses with a path. `withPathsHere`: the checkout has that path. */
  #sourcesByPaths(): Record<'withPaths' | 'withPathsHere', ReadonlySet<string>> {
    const { declared } = this.#cluster;
    if (this.#pathUseCache.declared !== declared.length) {
      const uses = this.#pathsUsed().filter(({ path }) => normalizePath(path) !== '');
      const usesHere = uses.filter(({ path }) => {
        const parts = normalizePath(path).split('/');
        // With no bootstrap the parent folder suffices, or a typo would look like another repository's path.
        const depth = this.#cluster.entryPoint.bootstrapped ? parts.length : Math.max(parts.length - 1, 1);
        return this.#checkout.tree.entry(parts.slice(0, depth).join('/')) !== undefined;
      });
      const sourcesOf = (some: typeof uses) => new Set(some.map(({ ref }) => formatRef(ref)));
      this.#pathUseCache = {
        declared: declared.length,
        withPaths: sourcesOf(uses),
        withPathsHere: sourcesOf(usesHere),
      };
    }
    return this.#pathUseCache;
  }

  #pathsUsed(): { ref: DeclaredSourceRef; path: string }[] {
    const resources = <R>(parsed: ParsedObject<R>[]) => parsed.map(({ resource }) => resource);
    return [
      ...resources(this.#cluster.all(Kustomization)).map((it) => ({
        ref: withDefaultNamespace(it.spec.sourceRef, it),
        path: it.spec.path ?? '',
      })),
      ...resources(this.#cluster.all(ImageUpdateAutomation)).map((it) => ({
        ref: withDefaultNamespace(it.spec.sourceRef, it),
        path: it.spec.update.path ?? '',
      })),
      ...resources(this.#cluster.all(ArtifactGenerator)).flatMap((it) =>
        it.spec.sources.flatMap((source) =>
          it.spec.artifacts
            .flatMap(({ copy }) => copy.filter(({ from }) => from.startsWith(`@${source.alias}/`)))
            .map(({ from }) => ({
              ref: withDefaultNamespace(source, it),
              path: from.slice(source.alias.length + 2),
            })),
        ),
      ),
    ];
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
    const label = (name: string) =>
      formatRef(withDefaultNamespace({ kind: 'ExternalArtifact', name }, generator));
    for (const { name } of generator.spec.artifacts) this.#generated.add(label(name));
    const inputs = new Map<string, SourceFiles>();
    for (const source of generator.spec.sources) {
      const files = await this.filesOf(source, generator);
      if (!files || files.partial) return false;
      inputs.set(source.alias, files);
    }
    for (const output of outputsOf(generator.spec, inputs)) {
      const tree = await buildOutput(output, inputs, this.#signal);
      const hints = output.copy.map(({ from }) => from.replace(/^@[^/]*\/|[*?[{].*/g, ''));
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

function repositoryName(url: string): string {
  return url
    .replace(/(?:\.git)?\/*$/, '')
    .replace(/^.*[/:]/, '')
    .toLowerCase();
}
