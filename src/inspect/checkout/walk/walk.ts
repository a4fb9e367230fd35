import { featureGates } from '../../../api/flux-flags/gates.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { filesIn } from '../../../base/file-tree.ts';
import { clampPath, isWithin, isYamlPath } from '../../../base/paths.ts';
import { joinPath } from '../../../engine/artifacts/memory-tree.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../../../engine/render/kustomize/kustomization-file.ts';
import { tenancySettings } from '../../../runtime/access/settings.ts';
import type { Checkout } from './checkout.ts';
import { CheckoutIndex } from './checkout-index.ts';
import type { DeclaredCluster, LocalBuild } from './cluster.ts';
import { entryPointAt, findEntryPoints } from './entry-points.ts';
import { type WalkStart, walkEntryPoint } from './entry-walk.ts';
import type { ControllerFlags } from './installation/flags.ts';
import { effectiveFlags, readInstallation } from './installation/installation.ts';
import { placeholderFor } from './placeholders.ts';
import { type BuildSettings, PARALLEL_BUILDS, Walker } from './walker.ts';

export interface WalkOptions {
  /** Entry points, relative to the root of the checkout. By default they are discovered. */
  paths?: readonly string[] | undefined;
  /** They override those that the checkout installs. Whether or not they allow remote bases, none is fetched. */
  flags?: ControllerFlags;
  signal: AbortSignal;
}

/** Builds each entry point, then each Kustomization that it declares, and so on, with no cluster and no network. */
export async function walkCheckout(checkout: Checkout, options: WalkOptions): Promise<CheckoutIndex[]> {
  const { paths = [], flags = {}, signal } = options;
  const walker = new Walker({ remotes: 'skip', placeholder: placeholderFor, signal });
  const given = [...new Set(paths.map(clampPath))].map((path) => entryPointAt(checkout, path));
  const entryPoints = given.length > 0 ? given : await findEntryPoints(checkout);
  const walked = await mapLimited(entryPoints, PARALLEL_BUILDS, (entryPoint) =>
    walkAsInstalled({ checkout, entryPoint, walker, signal }, flags),
  );
  const indexes =
    given.length > 0 ? walked : await withoutStrayFolders(withoutNestedEntryPoints(walked), checkout);
  CheckoutIndex.linkGuessed(indexes);
  if (indexes.length > 0) return indexes;
  throw new Failure('NotFound', `found no manifests in ${checkout.root}`, {
    fix: 'Name the root of the repository, and check .sourceignore; or give an entry point with --path',
  });
}

/** Only a walk finds the controller's flags and the operator's root. If they affect builds, it is done again. */
async function walkAsInstalled(start: WalkStart, given: ControllerFlags): Promise<CheckoutIndex> {
  const assumed = buildSettingsOf(given);
  const first = await walkEntryPoint(start, assumed);
  // The build that fails may be the one that declares lax substitution.
  const mayBeLax = !assumed.laxSubstitution && first.cluster.builds.some(failsOnVariables);
  const surveyed = mayBeLax ? { ...assumed, laxSubstitution: true } : assumed;
  const survey = mayBeLax ? await walkEntryPoint(start, surveyed) : first;
  const installation = await readInstallation(survey.cluster, start.signal);
  const settings = buildSettingsOf(effectiveFlags(installation, given));
  const root = installation.flux.find((part) => part.root)?.root;
  const isSame = (earlier: BuildSettings) => !root && canonicalJson(earlier) === canonicalJson(settings);
  const reusable = isSame(assumed) ? first : isSame(surveyed) ? survey : undefined;
  const { cluster, sources } = reusable ?? (await walkEntryPoint(start, settings, root));
  return new CheckoutIndex(cluster, sources, installation, given);
}

function buildSettingsOf(flags: ControllerFlags): BuildSettings {
  return {
    remotes: tenancySettings(flags).remoteBases ? 'skip' : undefined,
    laxSubstitution: !featureGates(flags.featureGates).StrictPostBuildSubstitutions,
  };
}

function failsOnVariables({ outcome }: LocalBuild): boolean {
  return outcome instanceof Failure && outcome.code === 'Substitution';
}

/**
 * Once some folders are known to be clusters, the others are parts of them or no manifests at all, such as test
 * data. Those with no Flux object and no kustomization file are dropped, and so is a folder around a cluster.
 */
async function withoutStrayFolders(walked: CheckoutIndex[], checkout: Checkout): Promise<CheckoutIndex[]> {
  const clusters = walked.filter(({ sources }) => sources.hasOutsideRoot());
  if (clusters.length === 0) return walked;
  const isStray = async (folder: string) => {
    if (KUSTOMIZATION_FILE_NAMES.some((name) => checkout.tree.entry(joinPath(folder, name)))) return false;
    if (clusters.some(({ cluster }) => isWithin(cluster.entryPoint.path, folder))) return true;
    const files = [...filesIn(checkout.tree, folder)].filter(isYamlPath);
    const texts = await Promise.all(files.map((file) => checkout.read(file)));
    return !texts.some((text) => text.includes('.fluxcd.io/'));
  };
  const kept: CheckoutIndex[] = [];
  for (const index of walked)
    if (clusters.includes(index) || !(await isStray(index.cluster.entryPoint.path))) kept.push(index);
  return kept;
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
