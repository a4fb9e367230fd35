import { Kustomization } from '../../../api/kustomization.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { clampPath, normalizePath } from '../../../base/paths.ts';
import { joinPath } from '../../../engine/artifacts/memory-tree.ts';
import { type TenancySettings, tenancySettings } from '../../../runtime/access/settings.ts';
import type { Checkout } from './checkout.ts';
import { CheckoutIndex } from './checkout-index.ts';
import { DeclaredCluster, type LocalBuild, sourceIdOf } from './cluster.ts';
import { declaredData } from './declared-data.ts';
import { BOOTSTRAP_FOLDER, type EntryPoint, entryPointAt, findEntryPoints } from './entry-points.ts';
import { expandResourceSets } from './operator/resource-sets.ts';
import { hasUnknownValue, placeholderFor } from './placeholders.ts';
import { ignoreRulesOf, wholeCheckout } from './source-files.ts';
import { SourceResolver } from './sources.ts';
import { PARALLEL_BUILDS, Walker, type WalkScope } from './walker.ts';

export interface WalkOptions {
  /** Entry points, relative to the root of the checkout. By default they are discovered. */
  paths?: readonly string[] | undefined;
  /** The controller's settings. Whether or not they allow remote bases, none is fetched. */
  tenancy?: TenancySettings;
  signal: AbortSignal;
}

/** Builds each entry point, then each Kustomization that it declares, and so on, with no cluster and no network. */
export async function walkCheckout(checkout: Checkout, options: WalkOptions): Promise<CheckoutIndex[]> {
  const { paths = [], tenancy = tenancySettings(), signal } = options;
  const remotes = tenancy.remoteBases ? 'skip' : undefined;
  const walker = new Walker({ remotes, placeholder: placeholderFor, signal });
  const given = [...new Set(paths.map(clampPath))].map((path) => entryPointAt(checkout, path));
  const entryPoints = given.length > 0 ? given : await findEntryPoints(checkout);
  const walked = await mapLimited(entryPoints, PARALLEL_BUILDS, async (entryPoint) => {
    const root = await buildEntryPoint(entryPoint, checkout, walker);
    const bootstrapped = entryPoint.bootstrapped || root.owner !== undefined;
    const cluster = new DeclaredCluster({ ...entryPoint, bootstrapped });
    cluster.add(root);
    const sources = new SourceResolver(checkout, cluster, signal);
    const filesOf: WalkScope['filesOf'] = async ({ resource }) =>
      hasUnknownValue(resource.spec.path) ? undefined : sources.filesOf(sourceIdOf(resource));
    // Called to record the source's errors, since no other Kustomization may use this source.
    if (root.owner) await filesOf(root.owner);
    const generate = (isStuck: boolean) => expandResourceSets(cluster, isStuck);
    await walker.descend(cluster, {
      data: declaredData(cluster),
      filesOf,
      followsKubeConfig: true,
      generate,
    });
    await sources.runGenerators();
    return new CheckoutIndex(cluster, sources, tenancy);
  });
  const indexes = given.length > 0 ? walked : withoutNestedEntryPoints(walked);
  CheckoutIndex.linkGuessed(indexes);
  if (indexes.length > 0) return indexes;
  throw new Failure('NotFound', `found no manifests in ${checkout.root}`, {
    fix: 'Name the root of the repository, and check .sourceignore; or give an entry point with --path',
  });
}

/** Drops guessed entry points that another one builds, as when a Kustomization's path comes from a patch. */
function withoutNestedEntryPoints(walked: readonly CheckoutIndex[]): CheckoutIndex[] {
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
    const reaches = (other: CheckoutIndex) =>
      other !== candidate && kept.has(other) && isBuiltIn(other.cluster, path);
    if (!bootstrapped && builders.some(reaches)) kept.delete(candidate);
  }
  return [...kept];
}

/** An entry point usually declares its own Kustomization. If so, it is rebuilt with that spec. */
async function buildEntryPoint(
  entryPoint: EntryPoint,
  checkout: Checkout,
  walker: Walker,
): Promise<LocalBuild> {
  const provisional = new DeclaredCluster(entryPoint);
  const data = declaredData(provisional);
  const buildFolder = (path: string) =>
    walker.build(
      { metadata: { name: '', namespace: '' }, spec: { path, decryption: { provider: 'sops' } } },
      wholeCheckout(checkout.tree),
      data,
    );
  const first = await buildFolder(entryPoint.path);
  // The build may have failed on a file that the source ignores. The bootstrap folder has the ignore rules.
  const hasFailed = first.outcome instanceof Failure;
  const bootstrap = joinPath(entryPoint.path, BOOTSTRAP_FOLDER);
  provisional.add(hasFailed && checkout.tree.entry(bootstrap) ? await buildFolder(bootstrap) : first);
  const owner = provisional.all(Kustomization).find(({ resource }) => buildsEntryPoint(resource, entryPoint));
  if (!owner) return first;
  const ignore = ignoreRulesOf(provisional.findSource(sourceIdOf(owner.resource))?.object);
  if (hasFailed && !ignore) return first;
  const { tree } = await checkout.treeIgnoringOrDefault(ignore);
  return { ...(await walker.build(owner.resource, wholeCheckout(tree), data)), owner };
}

function buildsEntryPoint({ metadata, spec }: Kustomization, { path }: EntryPoint): boolean {
  // Many Kustomizations build the root of some other source.
  return normalizePath(spec.path ?? '') === path && (path !== '' || metadata.name === 'flux-system');
}
