import { GitRepository } from '../../../api/git-repository.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { clamp } from '../../../base/paths.ts';
import { joinPath } from '../../../engine/artifacts/snapshot.ts';
import { Builder, type BuildRequest, type PreviewBuild } from '../../../engine/render/kustomize/build.ts';
import type { Remotes } from '../../../engine/render/kustomize/remote-address.ts';
import type { Checkout } from './checkout.ts';
import { Cluster, type LocalBuild, type Parsed, referent } from './cluster.ts';
import { BOOTSTRAP_FOLDER, type EntryPoint, entryPointAt, findEntryPoints } from './entry-points.ts';
import { type SourceFiles, wholeCheckout } from './source-files.ts';
import { Sources } from './sources.ts';
import { isUnknown, standInFor } from './unknown.ts';
import { variablesFor } from './variables.ts';

/** A Kustomization that builds a renamed copy of itself would otherwise never end. */
const MOST_NESTING = 32;
const MOST_BUILDS = 20_000;
const PARALLEL_BUILDS = 8;

export interface WalkOptions {
  /** Entry points, from the root of the checkout. Default: those that can be found. */
  paths?: readonly string[] | undefined;
  /** False makes a remote base an error, as it is for the controller. Either way none is fetched. */
  remoteBases: boolean;
  signal: AbortSignal;
}

export interface Walked {
  cluster: Cluster;
  sources: Sources;
}

/** Builds each entry point, then each Kustomization that it declares, and so on, with no cluster and no network. */
export async function walkCheckout(checkout: Checkout, options: WalkOptions): Promise<Walked[]> {
  const walker = new Walker(checkout, options);
  const given = [...new Set(options.paths?.map(clamp))].map((path) => entryPointAt(checkout, path));
  const entryPoints = given.length > 0 ? given : await findEntryPoints(checkout);
  const walked = await mapLimited(entryPoints, PARALLEL_BUILDS, (entryPoint) => walker.walk(entryPoint));
  if (walked.length > 0) return given.length > 0 ? walked : withoutReached(walked);
  throw new Failure('NotFound', `found no manifests in ${checkout.root}`, {
    fix: 'Name the root of the repository, and check .sourceignore; or give an entry point with --path',
  });
}

/** A folder that looked like a root may turn out to be built by a Kustomization whose path comes from a patch. */
function withoutReached(walked: readonly Walked[]): Walked[] {
  const isBuiltIn = (cluster: Cluster, folder: string) =>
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
    const reaches = (other: Walked) =>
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

  async walk(entryPoint: EntryPoint): Promise<Walked> {
    const root = await this.#buildEntryPoint(entryPoint);
    const cluster = new Cluster({
      ...entryPoint,
      bootstrapped: entryPoint.bootstrapped || root.owner !== undefined,
    });
    const sources = new Sources(this.#checkout, cluster, root.owner?.resource, this.#options.signal);
    cluster.add(root);
    // For the faults of its source, which nothing else may use.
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
    cluster.foreign.push(...pending());
    return { cluster, sources };
  }

  /** The entry point usually declares the Kustomization that builds it, and is then built again as that one says. */
  async #buildEntryPoint(entryPoint: EntryPoint): Promise<LocalBuild> {
    const first = await this.#buildFolder(entryPoint.path);
    // What broke the build may be a file that the source ignores, which the bootstrap's own folder tells.
    const hasFailed = first.outcome instanceof Failure;
    const bootstrap = joinPath(entryPoint.path, BOOTSTRAP_FOLDER);
    const provisional = new Cluster(entryPoint);
    provisional.add(
      hasFailed && this.#checkout.tree.entry(bootstrap) ? await this.#buildFolder(bootstrap) : first,
    );
    const own = provisional.all(Kustomization).find(({ resource }) => describes(resource, entryPoint));
    if (!own) return first;
    const ref = referent(own.resource.spec.sourceRef, own.resource);
    const ignore =
      ref.kind === GitRepository.kind ? provisional.get(GitRepository, ref)?.resource.spec.ignore : undefined;
    if (hasFailed && !ignore) return first;
    const { tree } = await this.#checkout.tryIgnoring(ignore);
    return this.#buildOwned(own, wholeCheckout(tree), provisional, 0);
  }

  #buildFolder(path: string): Promise<LocalBuild> {
    const source = wholeCheckout(this.#checkout.tree);
    const request = { tree: source.tree, spec: { path, decryption: { provider: 'sops' } } };
    return this.#build({ owner: undefined, source, request }, false);
  }

  async #buildOwned(
    owner: Parsed<Kustomization>,
    source: SourceFiles,
    cluster: Cluster,
    begun: number,
  ): Promise<LocalBuild> {
    const { values, open } = variablesFor(owner.resource, cluster);
    const request = { tree: source.tree, spec: owner.resource.spec, variables: values };
    const outcome = overLimit(nestingOf(owner), begun);
    if (!outcome) return this.#build({ owner, source, request }, open);
    return { owner, source, request, outcome, gaps: { variables: [], remotes: [], encrypted: [] } };
  }

  async #build(plan: Pick<LocalBuild, 'owner' | 'source' | 'request'>, open: boolean): Promise<LocalBuild> {
    const gaps: LocalBuild['gaps'] = { variables: [], remotes: [], encrypted: [] };
    return { ...plan, gaps, outcome: await this.#preview(plan.request, open, gaps) };
  }

  async #preview(
    request: BuildRequest,
    open: boolean,
    gaps: LocalBuild['gaps'],
  ): Promise<PreviewBuild | Failure> {
    const leaveOut = async (url: string) => void gaps.remotes.push(url);
    const remotes: Remotes = { file: leaveOut, repository: ({ url }) => leaveOut(url) };
    const standIn = (name: string) => {
      gaps.variables.push(name);
      return standInFor(name);
    };
    const preview = {
      standIn: open ? standIn : undefined,
      remotes: this.#options.remoteBases ? remotes : undefined,
      onEncrypted: (file: string) => void gaps.encrypted.push(file),
    };
    try {
      return await this.#builder.preview(request, preview, this.#options.signal);
    } catch (error) {
      if (error instanceof Failure && error.reason !== 'MissingTool') return error;
      throw error;
    }
  }
}

function overLimit(nesting: number, begun: number): Failure | undefined {
  const fix = 'Look for one that builds the folder it is declared in, under a new name';
  if (nesting > MOST_NESTING)
    return new Failure('BuildFailed', `there are over ${MOST_NESTING} levels of Kustomizations`, { fix });
  if (begun <= MOST_BUILDS) return undefined;
  return new Failure('BuildFailed', `one entry point leads to over ${MOST_BUILDS} Kustomizations`, {
    fix: `${fix}, or give entry points further down with --path`,
  });
}

/** Those that lack nothing go first, since what they declare may be what the others are waiting for. */
async function nextBatch(pending: readonly Parsed<Kustomization>[], cluster: Cluster, sources: Sources) {
  const ranked: { owner: Parsed<Kustomization>; source: SourceFiles; lacks: number }[] = [];
  for (const owner of pending) {
    const { resource } = owner;
    const source = isUnknown(resource.spec.path)
      ? undefined
      : await sources.filesOf(resource.spec.sourceRef, resource);
    if (source) ranked.push({ owner, source, lacks: Number(variablesFor(resource, cluster).awaited) });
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

function describes({ metadata, spec }: Kustomization, { path }: EntryPoint): boolean {
  const builds = `/${spec.path ?? ''}`
    .split('/')
    .filter((part) => !/^\.{0,2}$/.test(part))
    .join('/');
  // Many Kustomizations build the root of some other source.
  return builds === path && (path !== '' || metadata.name === 'flux-system');
}

function keyOfOwner({ resource: { metadata } }: Parsed<Kustomization>): string {
  return `${metadata.namespace}/${metadata.name}`;
}

function nestingOf({ build }: Parsed<Kustomization>): number {
  return build.owner ? nestingOf(build.owner) + 1 : 1;
}
