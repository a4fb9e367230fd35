/** Walks a checkout that has Applications, and perhaps Flux objects too. */
import { Application, ApplicationSet, AppProject } from '../../../api/application.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure, unlessRejected } from '../../../base/failure.ts';
import { clampPath, isWithin } from '../../../base/paths.ts';
import { intendedTypeOf } from '../walk/argo-kinds.ts';
import type { Checkout } from '../walk/checkout.ts';
import { builtFileFilter, type CheckoutIndex } from '../walk/checkout-index.ts';
import { placeholderFor } from '../walk/placeholders.ts';
import { type WalkOptions, walkCheckout } from '../walk/walk.ts';
import { Walker } from '../walk/walker.ts';
import { ArgoCheckout, installedFlags } from './argo-checkout.ts';
import { type ArgoObject, Deployment, isOfType, isRelevant } from './argo-object.ts';
import { ArgoSources, type ChartFetcher, workingTreeOf } from './argo-sources.ts';
import { discover } from './discovery.ts';
import { gitReferencesIn, OwnRepository } from './own-repository.ts';
import { isArgoText, Survey } from './survey.ts';

/** What a checkout has Flux and Argo CD deploy. */
export interface Deployments {
  indexes: CheckoutIndex[];
  /** Absent if the checkout has no Application. */
  argo?: ArgoCheckout;
}

export interface DeploymentOptions extends WalkOptions {
  /** Called only if there are Applications. Without it, no chart is fetched. */
  charts?(): Promise<ChartFetcher>;
}

export async function walkWithApplications(
  checkout: Checkout,
  options: DeploymentOptions,
): Promise<Deployments> {
  const { flags = {}, signal } = options;
  const paths = (options.paths ?? []).map(clampPath);
  const survey = await Survey.of(checkout);
  const hasFlux = survey.fluxFiles.size > 0;
  // Fairlead would do nothing with its Applications.
  if (hasFlux && !survey.mentionsImageUpdater) return { indexes: await walkCheckout(checkout, options) };
  const isEmpty = (error: unknown) => error instanceof Failure && error.reason === 'NotFound';
  const walked =
    hasFlux || paths.length > 0 ? await unlessRejected(walkCheckout(checkout, options), isEmpty) : [];

  const repository = await OwnRepository.open(checkout);
  const argoNamespace = flags.argocdNamespace ?? (await argoNamespaceIn(checkout, survey));
  const context = {
    checkout,
    survey,
    repository,
    argoNamespace,
    workingTree: await workingTreeOf(checkout),
    sources: new ArgoSources({ repository, argoNamespace, charts: await options.charts?.(), signal }),
    walker: new Walker({ remotes: 'skip', placeholder: placeholderFor, signal }),
  };
  const argo = new ArgoCheckout(context, await discover(context, walked ?? []), paths, flags);
  const isArgos = ({ object }: ArgoObject) => intendedTypeOf(object) && !isOfType(object, ImageUpdater);
  if (argo.faults.length > 0 || argo.selected.some(isArgos)) {
    const sourcePaths = argo.objects
      .flatMap(({ object }) => gitReferencesIn(object))
      .flatMap((one) => one.paths);
    return { indexes: (walked ?? []).filter((index) => !isOnlyForArgo(index, survey, sourcePaths)), argo };
  }
  // The text only mentions Applications, or the paths lead to none.
  return { indexes: walked?.length ? walked : await walkCheckout(checkout, options) };
}

/** Flux's rules would give false errors for a folder with no Flux object that has Applications, or that one deploys. */
function isOnlyForArgo(index: CheckoutIndex, survey: Survey, sourcePaths: readonly string[]): boolean {
  const { path, bootstrapped } = index.cluster.entryPoint;
  if (bootstrapped || survey.leadsToFlux(path) || [...survey.fluxFiles].some(builtFileFilter([index])))
    return false;
  const reached = survey.filesOf(path);
  const declares = [...survey.declaring].some(
    ([file, text]) => (isWithin(file, path) || reached.includes(file)) && isArgoText(text),
  );
  const isDeployed = sourcePaths.some((source) => isWithin(path, source) || isWithin(source, path));
  return declares || (isDeployed && reached.length > 0);
}

/** Projects exist only in Argo CD's namespace, and most Applications are there too. */
async function argoNamespaceIn(checkout: Checkout, survey: Survey): Promise<string> {
  const documents = await Promise.all([...survey.declaring.keys()].map((file) => checkout.documentsOf(file)));
  const objects = documents.flat().filter(isRelevant);
  const deployments = objects.filter((object) => isOfType(object, Deployment)).map((object) => ({ object }));
  const installed = installedFlags(deployments);
  if (installed) return installed.argocdNamespace ?? 'argocd';
  const namespacesOf = (...types: { apiVersion: string; kind: string }[]) =>
    objects.flatMap(
      (object) => (types.some((type) => isOfType(object, type)) && object.metadata.namespace) || [],
    );
  const ofProjects = namespacesOf(AppProject);
  const candidates =
    ofProjects.length > 0
      ? ofProjects
      : namespacesOf(Application, ApplicationSet).filter((name) => /argo|gitops/.test(name));
  const [commonest] = [...groupBy(candidates, (name) => name).values()].sort((a, b) => b.length - a.length);
  return commonest?.[0] ?? 'argocd';
}
