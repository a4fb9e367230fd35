import { ArtifactGenerator } from '../../../api/artifact-generator.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { groupBy } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { labelOf, type ObjectName } from '../../../base/objects.ts';
import { buildOutput } from '../../../engine/artifacts/generator/copy.ts';
import { outputsOf } from '../../../engine/artifacts/generator/outputs.ts';
import { walk } from '../../../engine/artifacts/snapshot.ts';
import type { Checkout } from './checkout.ts';
import { type Cluster, type Declared, type Parsed, referent } from './cluster.ts';
import { type SourceFiles, wholeCheckout } from './source-files.ts';

export interface SourceRef extends ObjectName {
  kind: string;
}

type Referrer = { metadata: { namespace?: string } };

/** Where `flux bootstrap` and the Flux Operator put the objects that sync the entry point. */
const BOOTSTRAP_SOURCE = { namespace: 'flux-system', name: 'flux-system' };

const BOOTSTRAP_KINDS = ['GitRepository', 'OCIRepository', 'Kustomization'];

/** Tells which of a cluster's sources are the checkout, or are made from it. */
export class Sources {
  /** The sources and ArtifactGenerators that would fail, each with the field of its spec that is at fault. */
  readonly faults: { culprit: Declared; field: string; failure: Failure }[] = [];
  readonly #checkout: Checkout;
  readonly #cluster: Cluster;
  /** The source of the Kustomization that builds the entry point. */
  readonly #own: SourceRef | undefined;
  readonly #signal: AbortSignal;
  readonly #files = new Map<string, SourceFiles>();
  readonly #generators = new Set<unknown>();
  readonly #generated = new Set<string>();
  #byDigest: Map<string, [string, unknown][]> | undefined;
  #evidence = { declared: -1, withPaths: new Set<string>(), withPathsHere: new Set<string>() };

  constructor(checkout: Checkout, cluster: Cluster, entry: Kustomization | undefined, signal: AbortSignal) {
    this.#checkout = checkout;
    this.#cluster = cluster;
    this.#own = entry && referent(entry.spec.sourceRef, entry);
    this.#signal = signal;
  }

  /** Undefined for a source whose files are elsewhere, as far as the builds so far tell. */
  async filesOf(reference: SourceRef, from: Referrer): Promise<SourceFiles | undefined> {
    const ref = referent(reference, from);
    if (ref.kind === 'ExternalArtifact') await this.runGenerators();
    else if (!this.#files.has(labelOf(ref)) && this.isCheckout(ref)) {
      const repository = this.#cluster.get(GitRepository, ref);
      const { ignore, include = [], recurseSubmodules } = repository?.resource.spec ?? {};
      const { tree, failure } = await this.#checkout.tryIgnoring(ignore);
      if (repository && failure) this.faults.push({ culprit: repository, field: 'ignore', failure });
      this.#files.set(labelOf(ref), {
        ...wholeCheckout(tree),
        partial: include.length > 0 || recurseSubmodules === true,
      });
    }
    return this.#files.get(labelOf(ref));
  }

  /** Whether a generator in the checkout names this ExternalArtifact, even one that we can't run. */
  isGenerated(ref: SourceRef): boolean {
    return (
      ref.kind === 'ExternalArtifact' && (this.#generated.has(labelOf(ref)) || this.#files.has(labelOf(ref)))
    );
  }

  /** Whether the object exists before anything in the checkout is applied. */
  isBootstrap(ref: SourceRef): boolean {
    if (this.#own && labelOf(this.#own) === labelOf(ref)) return true;
    const isStandard = ref.namespace === BOOTSTRAP_SOURCE.namespace && ref.name === BOOTSTRAP_SOURCE.name;
    return isStandard && this.#cluster.entryPoint.bootstrapped && BOOTSTRAP_KINDS.includes(ref.kind);
  }

  isCheckout(ref: SourceRef): boolean {
    if (this.isBootstrap(ref)) return true;
    if (ref.kind !== GitRepository.kind) return false;
    return this.#isCheckoutByUrl(ref) ?? this.#sourcesByPaths().withPathsHere.has(labelOf(ref));
  }

  /** Whether anything speaks against it being the checkout: its URL, or paths that aren't here. */
  isElsewhere(ref: SourceRef): boolean {
    const namesPaths = this.#sourcesByPaths().withPaths.has(labelOf(ref));
    return !this.isCheckout(ref) && (this.#isCheckoutByUrl(ref) === false || namesPaths);
  }

  /** Undefined if there are no two URLs to compare. Only names are compared, since forks and mirrors keep those. */
  #isCheckoutByUrl(ref: SourceRef): boolean | undefined {
    const spec = this.#cluster.get(GitRepository, ref)?.resource.spec;
    const own = this.#own && this.#cluster.get(GitRepository, this.#own)?.resource.spec;
    const urls = own ? [own.url] : this.#checkout.remoteUrls;
    if (!spec || urls.length === 0) return undefined;
    if (!urls.map(repositoryName).includes(repositoryName(spec.url))) return false;
    if (own) return canonicalJson(own.ref) === canonicalJson(spec.ref);
    const { tag, semver, commit } = spec.ref ?? {};
    if (tag || semver || commit) return false;
    // Two sources of one repository follow different branches, and only their paths tell which one this is.
    const twins = this.#cluster.all(GitRepository).filter(({ resource }) => resource.spec.url === spec.url);
    return twins.length > 1 || this.#cluster.entryPoint.bootstrapped ? undefined : true;
  }

  /** The sources of which some object names a folder, and a folder that the checkout has. */
  #sourcesByPaths(): Record<'withPaths' | 'withPathsHere', ReadonlySet<string>> {
    const { declared } = this.#cluster;
    if (this.#evidence.declared !== declared.length) {
      const uses = this.#pathsUsed().filter(({ path }) => /[^./]/.test(path));
      const usesHere = uses.filter(({ path }) => {
        const parts = path.split('/').filter((part) => !/^\.{0,2}$/.test(part));
        // With no bootstrap to go by, the parent will do, or a misspelt folder would pass for another repository's.
        const depth = this.#cluster.entryPoint.bootstrapped ? parts.length : Math.max(parts.length - 1, 1);
        const folder = parts.slice(0, depth).join('/');
        return folder !== '' && this.#checkout.tree.entry(folder) !== undefined;
      });
      const sourcesOf = (some: typeof uses) => new Set(some.map(({ ref }) => labelOf(ref)));
      this.#evidence = {
        declared: declared.length,
        withPaths: sourcesOf(uses),
        withPathsHere: sourcesOf(usesHere),
      };
    }
    return this.#evidence;
  }

  #pathsUsed(): { ref: SourceRef; path: string }[] {
    const resources = <R>(parsed: Parsed<R>[]) => parsed.map(({ resource }) => resource);
    return [
      ...resources(this.#cluster.all(Kustomization)).map((it) => ({
        ref: referent(it.spec.sourceRef, it),
        path: it.spec.path ?? '',
      })),
      ...resources(this.#cluster.all(ImageUpdateAutomation)).map((it) => ({
        ref: referent(it.spec.sourceRef, it),
        path: it.spec.update.path ?? '',
      })),
      ...resources(this.#cluster.all(ArtifactGenerator)).flatMap((it) =>
        it.spec.sources.flatMap((source) =>
          it.spec.artifacts
            .flatMap(({ copy }) => copy.filter(({ from }) => from.startsWith(`@${source.alias}/`)))
            .map(({ from }) => ({ ref: referent(source, it), path: from.slice(source.alias.length + 2) })),
        ),
      ),
    ];
  }

  /** Runs each ArtifactGenerator whose sources are all at hand, once. */
  async runGenerators(): Promise<void> {
    for (const generator of this.#cluster.all(ArtifactGenerator)) {
      if (this.#generators.has(generator)) continue;
      // Marked first, since one of its sources may be its own output.
      this.#generators.add(generator);
      try {
        if (!(await this.#run(generator.resource))) this.#generators.delete(generator);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        this.faults.push({ culprit: generator, field: 'artifacts', failure });
      }
    }
  }

  async #run(generator: ArtifactGenerator): Promise<boolean> {
    const label = (name: string) => labelOf(referent({ kind: 'ExternalArtifact', name }, generator));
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

  /** A copy has the content of its original. Among equals, the one with that name in a copied folder is taken. */
  #originsOf(copies: FileTree, folders: readonly string[]): SourceFiles['checkoutPath'] {
    return (path) => {
      this.#byDigest ??= groupBy(walk(this.#checkout.tree), ([, entry]) =>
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
