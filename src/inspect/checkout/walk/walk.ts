import { GitRepository } from '../../../api/git-repository.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { clampPath, normalizePath } from '../../../base/paths.ts';
import { joinPath } from '../../../engine/artifacts/memory-tree.ts';
import { Builder, type BuildRequest, type PreviewBuild } from '../../../engine/render/kustomize/build.ts';
import type { RemoteFetcher } from '../../../engine/render/kustomize/remote-address.ts';
import type { Checkout } from './checkout.ts';
import { DeclaredCluster, type LocalBuild, type ParsedObject, withDefaultNamespace } from './cluster.ts';
import { BOOTSTRAP_FOLDER, type EntryPoint, entryPointAt, findEntryPoints } from './entry-points.ts';
import { hasUnknownValue, placeholderFor } from './placeholders.ts';
import { type SourceFiles, wholeCheckout } from './source-files.ts';
import { SourceResolver } from './sources.ts';
import { variablesFor } from './variables.ts';

/** A Kustomization that builds a renamed copy of itself would otherwise never end. */
const MAX_NESTING = 32;
const MAX_BUILDS = 20_000;
const PARALLEL_BUILDS = 8;

export interface WalkOptions {
  /** Entry points, relative to the root of the checkout. By default they are discovered. */
  paths?: readonly string[] | undefined;
  /** False makes a remote base an error, as it is for the controller. Either way none is fetched. */
  remoteBases: boolean;
  signal: AbortSignal;
}

export interface WalkResult {
  cluster: DeclaredCluster;
  sources: SourceResolver;
}

/** Builds each entry point, then each Kustomization that it declares, and so on, with no cluster and no network. */
export async function walkCheckout(checkout: Checkout, options: WalkOptions): Promise<WalkResult[]> {
  const walker = new Walker(checkout, options);
  const given = [...new Set(options.paths?.map(clampPath))].map((path) => entryPointAt(checkout, path));
  const entryPoints = given.length > 0 ? given : await findEntryPoints(checkout);
  const walked = await mapLimited(entryPoints, PARALLEL_BUILDS, (entryPoint) => walker.walk(entryPoint));
  if (walked.length > 0) return given.length > 0 ? walked : withoutNestedEntryPoints(walked);
  throw new Failure('NotFound', `found no manifests in ${checkout.root}`, {
    fix: 'Name the root of the repository, and check .sourceignore; or give an entry point with --path',
  });
}

/** Drops guessed entry points that another one builds, as when a Kustomization's path comes from a patch. */
function withoutNestedEntryPoints(walked: readonly WalkResult[]): WalkResult[] {
  const isBuiltIn = (cluster: DeclaredCluster, folder: string) =>
    cluster.builds.some(
      ({ owner, source, outcome }) =>
        owner &&
        !(outcome instanceof Failure) &&
        outcome.files.some((file) => file && source.checkoutPath(file)?.startsWith(`${folder}/`)),
    );
  const builders = walked.filter(({ cluster }) => cluster.builds.some(({ owner }) => owner));
  const kept = new Set(walked);
  for (const candidate of walked) {
    const { bootstrapped, path } = candidate.cluster.entryPoint;
    const reaches = (other: WalkResult) =>
      other !== candidate && kept.has(other) && isBuiltIn(other.cluster, path);
    if (!bootstrapped && builders.some(reaches)) kept.delete(candidate);
  }
  return [...kept];
}

class Walker {
  readonly #checkout: Checkout;
  readonly #options: WalkOptions;
  readonly #builder = new Builder();

  constructor(checkout: Checkout, options: WalkOptions) {
    this.#checkout = checkout;
    this.#options = options;
  }

  async walk(entryPoint: EntryPoint): Promise<WalkResult> {
    const root = await this.#buildEntryPoint(entryPoint);
    const cluster = new DeclaredCluster({
      ...entryPoint,
      bootstrapped: entryPoint.bootstrapped || root.owner !== undefined,
    });
    const sources = new SourceResolver(this.#checkout, cluster, root.owner?.resource, this.#options.signal);
    cluster.add(root);
    // Called to record the source's errors, since no other Kustomization may use this source.
    if (root.owner) await sources.filesOf(root.owner.resource.spec.sourceRef, root.owner.resource);
    const done = new Set(root.owner ? [keyOfOwner(root.owner)] : []);
    const pending = () => cluster.all(Kustomization).filter((owner) => !done.has(keyOfOwner(owner)));

    for (let batch = await nextBatch(pending(), cluster, sources); batch.length > 0; ) {
      for (const { owner } of batch) done.add(keyOfOwner(owner));
      const builds = await mapLimited(batch, PARALLEL_BUILDS, ({ owner, source }) =>
        this.#buildOwned(owner, source, cluster, done.size),
      );
      for (const build of builds) cluster.add(build);
      batch = await nextBatch(pending(), cluster, sources);
    }
    await sources.runGenerators();
    cluster.unbuilt.push(...pending());
    return { cluster, sources };
  }

  /** An entry point usually declares its own Kustomization. If so, it is rebuilt with that spec. */
  async #buildEntryPoint(entryPoint: EntryPoint): Promise<LocalBuild> {
    const first = await this.#buildFolder(entryPoint.path);
    // The build may have failed on a file that the source ignores. The bootstrap folder has the ignore rules.
    const hasFailed = first.outcome instanceof Failure;
    const bootstrap = joinPath(entryPoint.path, BOOTSTRAP_FOLDER);
    const provisional = new DeclaredCluster(entryPoint);
    provisional.add(
      hasFailed && this.#checkout.tree.entry(bootstrap) ? await this.#buildFolder(bootstrap) : first,
    );
    const own = provisional.all(Kustomization).find(({ resource }) => buildsEntryPoint(resource, entryPoint));
    if (!own) return first;
    const ref = withDefaultNamespace(own.resource.spec.sourceRef, own.resource);
    const ignore =
      ref.kind === GitRepository.kind ? provisional.get(GitRepository, ref)?.resource.spec.ignore : undefined;
    if (hasFailed && !ignore) return first;
    const { tree } = await this.#checkout.treeIgnoringOrDefault(ignore);
    return this.#buildOwned(own, wholeCheckout(tree), provisional, 0);
  }

  #buildFolder(path: string): Promise<LocalBuild> {
    const source = wholeCheckout(this.#checkout.tree);
    const request = { tree: source.tree, spec: { path, decryption: { provider: 'sops' } } };
    return this.#build({ owner: undefined, source, request }, false);
  }

  async #buildOwned(
    owner: ParsedObject<Kustomization>,
    source: SourceFiles,
    cluster: DeclaredCluster,
    buildCount: number,
  ): Promise<LocalBuild> {
    const { values, mayHaveMore } = variablesFor(owner.resource, cluster);
    const request = { tree: source.tree, spec: owner.resource.spec, variables: values };
    const outcome = limitFailure(nestingOf(owner), buildCount);
    if (!outcome) return this.#build({ owner, source, request }, mayHaveMore);
    return { owner, source, request, outcome, missing: { variables: [], remotes: [], encrypted: [] } };
  }

  async #build(
    plan: Pick<LocalBuild, 'owner' | 'source' | 'request'>,
    mayHaveMore: boolean,
  ): Promise<LocalBuild> {
    const missing: LocalBuild['missing'] = { variables: [], remotes: [], encrypted: [] };
    return { ...plan, missing, outcome: await this.#preview(plan.request, mayHaveMore, missing) };
  }

  async #preview(
    request: BuildRequest,
    mayHaveMore: boolean,
    missing: LocalBuild['missing'],
  ): Promise<PreviewBuild | Failure> {
    const leaveOut = async (url: string) => void missing.remotes.push(url);
    const remotes: RemoteFetcher = { file: leaveOut, repository: ({ url }) => leaveOut(url) };
    const placeholder = (name: string) => {
      missing.variables.push(name);
      return placeholderFor(name);
    };
    const preview = {
      placeholder: mayHaveMore ? placeholder : undefined,
      remotes: this.#options.remoteBases ? remotes : undefined,
      onEncrypted: (file: string) => void missing.encrypted.push(file),
    };
    try {
      return await this.#builder.preview(request, preview, this.#options.signal);
    } catch (error) {
      if (error instanceof Failure && error.reason !== 'MissingTool') return error;
      throw error;
    }
  }
}

function limitFailure(nesting: number, buildCount: number): Failure | undefined {
  const fix = 'Look for one that builds the folder it is declared in, under a new name';
  if (nesting > MAX_NESTING)
    return new Failure('BuildFailed', `there are over ${MAX_NESTING} levels of Kustomizations`, { fix });
  if (buildCount <= MAX_BUILDS) return undefined;
  return new Failure('BuildFailed', `one entry point leads to over ${MAX_BUILDS} Kustomizations`, {
    fix: `${fix}, or give entry points further down with --path`,
  });
}

/** Kustomizations with all their inputs go first, since they may declare the inputs of the rest. */
async function nextBatch(
  pending: readonly ParsedObject<Kustomization>[],
  cluster: DeclaredCluster,
  sources: SourceResolver,
) {
  const ranked: { owner: ParsedObject<Kustomization>; source: SourceFiles; lacks: number }[] = [];
  for (const owner of pending) {
    const { resource } = owner;
    const source = hasUnknownValue(resource.spec.path)
      ? undefined
      : await sources.filesOf(resource.spec.sourceRef, resource);
    if (source)
      ranked.push({ owner, source, lacks: Number(variablesFor(resource, cluster).awaitsConfigMap) });
  }
  const least = ranked.reduce((fewest, { lacks }) => Math.min(fewest, lacks), 1);
  const batch = ranked.filter(({ lacks }) => lacks === least);
  if (least === 0) return batch;
  const independent = batch.filter(
    ({ owner }) =>
      !owner.resource.spec.dependsOn?.some(({ name }) =>
        batch.some((other) => other.owner.resource.metadata.name === name),
      ),
  );
  return independent.length > 0 ? independent : batch;
}

function buildsEntryPoint({ metadata, spec }: Kustomization, { path }: EntryPoint): boolean {
  // Many Kustomizations build the root of some other source.
  return normalizePath(spec.path ?? '') === path && (path !== '' || metadata.name === 'flux-system');
}

function keyOfOwner({ resource: { metadata } }: ParsedObject<Kustomization>): string {
  return `${metadata.namespace}/${metadata.name}`;
}

function nestingOf({ build }: ParsedObject<Kustomization>): number {
  return build.owner ? nestingOf(build.owner) + 1 : 1;
}
