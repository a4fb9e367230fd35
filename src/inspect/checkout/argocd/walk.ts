/** Walks a checkout that has Applications, and perhaps Flux objects too. */
import { Application, ApplicationSet, AppProject } from '../../../api/application.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure, unlessRejected } from '../../../base/failure.ts';
import { groupOf } from '../../../base/objects.ts';
import { clampPath, isWithin } from '../../../base/paths.ts';
import type { Checkout } from '../walk/checkout.ts';
import { builtFileFilter, type CheckoutIndex } from '../walk/checkout-index.ts';
import { placeholderFor } from '../walk/placeholders.ts';
import { type WalkOptions, walkCheckout } from '../walk/walk.ts';
import { Walker } from '../walk/walker.ts';
import { ArgoCheckout, installedFlags } from './argo-checkout.ts';
import { type ArgoObject, Deployment, isOfType, isRelevant } from './argo-object.ts';
import { ArgoSources, type ChartFetcher, workingTreeOf } from './argo-sources.ts';
import { discover } from './discovery.ts';
import { OwnRepository } from './own-repository.ts';
import { Survey } from './survey.ts';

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
  const isEmpty = (error: unknown) => error instanceof Failure && error.reason === 'NotFound';
  const walked =
    survey.fluxFiles.length > 0 ? await unlessRejected(walkCheckout(checkout, options), isEmpty) : [];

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
  const isArgos = ({ object }: ArgoObject) => groupOf(object.apiVersion) === groupOf(Application.apiVersion);
  if (argo.faults.length > 0 || argo.selected.some(isArgos))
    return { indexes: (walked ?? []).filter((index) => isForFlux(index, survey)), argo };
  // The text only mentions Applications, or the paths lead to none.
  return { indexes: walked?.length ? walked : await walkCheckout(checkout, options) };
}

/** Flux's rules would give false errors for the guessed folders that Argo CD deploys. */
function isForFlux(index: CheckoutIndex, { fluxFiles }: Survey): boolean {
  const { entryPoint, builds } = index.cluster;
  if (entryPoint.bootstrapped) return true;
  const hasFailed = builds.some(({ outcome }) => outcome instanceof Failure);
  return fluxFiles.some(hasFailed ? (file) => isWithin(file, entryPoint.path) : builtFileFilter([index]));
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
