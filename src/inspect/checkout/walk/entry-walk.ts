/** One walk from one entry point, with given settings. */
import { Kustomization } from '../../../api/kustomization.ts';
import { Failure } from '../../../base/failure.ts';
import { normalizePath } from '../../../base/paths.ts';
import { joinPath } from '../../../engine/artifacts/memory-tree.ts';
import type { Checkout } from './checkout.ts';
import { asKind, DeclaredCluster, type LocalBuild, sourceIdOf } from './cluster.ts';
import { declaredData } from './declared-data.ts';
import { BOOTSTRAP_FOLDER, type EntryPoint } from './entry-points.ts';
import type { Root } from './installation/installation.ts';
import { expandResourceSets } from './operator/resource-sets.ts';
import { hasUnknownValue } from './placeholders.ts';
import { checkoutFolder, ignoreRulesOf, wholeCheckout } from './source-files.ts';
import { SourceResolver } from './sources.ts';
import type { BuildSettings, Walker, WalkScope } from './walker.ts';

export interface WalkStart {
  checkout: Checkout;
  entryPoint: EntryPoint;
  walker: Walker;
  signal: AbortSignal;
}

/** `root` is what the Flux Operator makes for the FluxInstance that an earlier walk found. */
export async function walkEntryPoint(start: WalkStart, settings: BuildSettings, root?: Root) {
  const { checkout, entryPoint, signal } = start;
  const walker = start.walker.with(settings);
  const generated = root ? [root.source, root.kustomization] : [];
  const first = await buildEntryPoint({ ...start, walker }, root);
  const bootstrapped = entryPoint.bootstrapped || first.owner !== undefined;
  const cluster = new DeclaredCluster({ ...entryPoint, bootstrapped });
  // The root of a FluxInstance that syncs another folder belongs to another walk.
  if (root && first.owner === root.kustomization) for (const declared of generated) cluster.declare(declared);
  cluster.add(first);
  const sources = new SourceResolver(checkout, cluster, signal);
  const filesOf: WalkScope['filesOf'] = async ({ resource }) =>
    hasUnknownValue(resource.spec.path) ? undefined : sources.filesOf(sourceIdOf(resource));
  // Called to record the source's errors, since no other Kustomization may use this source.
  if (first.owner) await filesOf(first.owner);
  const generate = (isStuck: boolean) => expandResourceSets(cluster, isStuck);
  await walker.descend(cluster, { data: declaredData(cluster), filesOf, followsKubeConfig: true, generate });
  await sources.runGenerators();
  return { cluster, sources };
}

/** An entry point usually declares its own Kustomization, or `root` has it. If so, it is rebuilt with that spec. */
async function buildEntryPoint(
  { entryPoint, checkout, walker }: WalkStart,
  root: Root | undefined,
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
  if (root) provisional.declare(root.source);
  provisional.add(hasFailed && checkout.tree.entry(bootstrap) ? await buildFolder(bootstrap) : first);
  const owner = [...provisional.all(Kustomization), asKind(Kustomization, root?.kustomization) ?? []]
    .flat()
    .find(({ resource }) => artifactFolderOf(resource, entryPoint) !== undefined);
  if (!owner) return first;
  const ignore = ignoreRulesOf(provisional.findSource(sourceIdOf(owner.resource))?.object);
  if (hasFailed && !ignore) return first;
  const folder = artifactFolderOf(owner.resource, entryPoint);
  const source = folder
    ? checkoutFolder(checkout.tree, folder)
    : wholeCheckout((await checkout.treeIgnoringOrDefault(ignore)).tree);
  return { ...(await walker.build(owner.resource, source, data)), owner };
}

/** If a Kustomization builds the entry point, the folder of the checkout that its source holds. */
function artifactFolderOf({ metadata, spec }: Kustomization, entryPoint: EntryPoint): string | undefined {
  const path = normalizePath(spec.path ?? '');
  const isRoot = metadata.name === 'flux-system';
  // Many Kustomizations build the root of some other source.
  if (path === entryPoint.path) return path !== '' || isRoot ? '' : undefined;
  // CI may publish a subfolder as an OCI artifact, or to a bucket.
  const isPublished = isRoot && ['OCIRepository', 'Bucket'].includes(spec.sourceRef.kind);
  return isPublished && entryPoint.path.endsWith(`/${path}`)
    ? entryPoint.path.slice(0, -path.length - 1)
    : undefined;
}
