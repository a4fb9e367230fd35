/** Finds the Flux or Fairlead that a cluster's own manifests install, since its flags decide what they mean. */
import { type Adoption, adoptFluxFlags } from '../../../../api/flux-flags/adopt.ts';
import { fluxControllers } from '../../../../api/flux-flags/controllers.ts';
import { type FluxProcess, fluxProcessOf } from '../../../../api/flux-flags/process.ts';
import {
  FLUX_INSTANCE,
  instanceInValues,
  isFluxInstance,
  OPERATOR_GROUP,
} from '../../../../api/flux-operator.ts';
import { HelmRelease } from '../../../../api/helm-release.ts';
import { OCIRepository } from '../../../../api/oci-repository.ts';
import { Failure, orFailure } from '../../../../base/failure.ts';
import type { FieldPath } from '../../../../base/field-path.ts';
import { listAt, textAt, valueAt } from '../../../../base/json.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import {
  configuresFlux,
  containersOf,
  fluxControllerIn,
  isFluxItself,
} from '../../../../engine/apply/flux-installation.ts';
import { renderFluxInstance } from '../../../../engine/render/flux-instance.ts';
import { addCommonMetadata } from '../../../../engine/render/kustomize/objects.ts';
import { asKind, type DeclaredCluster, type DeclaredObject, generatedObject } from '../cluster.ts';
import { declaredValues, deploymentsOfFluxChart } from './charts.ts';
import { type ControllerFlags, flagsOf, watchesEverything } from './flags.ts';

const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };

const NO_LOCKDOWN = { noCrossNamespaceRefs: false, noRemoteBases: false, defaultServiceAccount: '' };

/** The first minor version of the operator's manifests that holds each minor version of Flux 2, oldest first. */
const MANIFESTS_SINCE = [
  { flux: 8, manifests: 42 },
  { flux: 9, manifests: 53 },
];

/** One object that installs Flux or a part of it: a Deployment, a FluxInstance or a HelmRelease. */
export interface FluxPart {
  declared: DeclaredObject;
  /** The field of `declared` that has the settings. */
  at: FieldPath;
  controllers: { process: FluxProcess; deployment: KubeObject }[];
  /** It is a release of the chart flux2, which has the controllers themselves. */
  isFluxChart: boolean;
  /** The FluxInstance, also if a chart renders it. */
  instance?: KubeObject | undefined;
  /** What the operator makes of `spec.sync`. */
  root?: Root | undefined;
  /** Why its settings are unknown, in part or in full. */
  unread?: Failure | undefined;
}

export interface Root {
  source: DeclaredObject;
  kustomization: DeclaredObject;
}

export interface Installation {
  flux: FluxPart[];
  /** What `install` would make of Flux's arguments. */
  adoption: Adoption;
  /** The Deployment of a Fairlead for the whole cluster. With one, the takeover is over. */
  fairlead: DeclaredObject | undefined;
  /** Fairlead's own, or else those that it would adopt. */
  flags: ControllerFlags;
}

export async function readInstallation(cluster: DeclaredCluster, signal: AbortSignal): Promise<Installation> {
  const siblings = cluster.ofType(OCIRepository).map(({ object }) => object);
  const candidates = [DEPLOYMENT, HelmRelease, { group: OPERATOR_GROUP, kind: FLUX_INSTANCE.kind }]
    .flatMap((type) => cluster.ofType(type))
    .filter(isInThisCluster);
  const parts: FluxPart[] = [];
  for (const declared of candidates.filter(({ object }) => configuresFlux(object, siblings))) {
    const at = declared.object.kind === HelmRelease.kind ? ['spec', 'values'] : ['spec'];
    const isFluxChart = declared.object.kind === HelmRelease.kind && isFluxItself(declared.object, siblings);
    const part = { declared, at, isFluxChart, controllers: [] };
    const read = await orFailure(() => readPart(part, cluster, signal));
    parts.push(read instanceof Failure ? { ...part, unread: read } : read);
  }
  const flux = parts.filter((part) => !isTeams(part));
  const adoption = adoptFluxFlags(
    flux.flatMap(({ controllers }) => controllers.map(({ process }) => process)),
  );
  const fairlead = candidates.find(isClusterFairlead);
  return { flux, adoption, fairlead, flags: flagsOf(fairlead ? argsOf(fairlead.object) : adoption.args) };
}

/** What the user gives wins, flag by flag and gate by gate. */
export function effectiveFlags({ flags, fairlead }: Installation, given: ControllerFlags): ControllerFlags {
  const declined = !fairlead && given.ignoreFluxLockdown && NO_LOCKDOWN;
  const set = Object.entries(given).filter(([, value]) => value !== undefined);
  const featureGates = { ...flags.featureGates, ...given.featureGates };
  return { ...flags, ...declined, ...Object.fromEntries(set), featureGates };
}

function isInThisCluster({ object, build }: DeclaredObject): boolean {
  const above = build.owner;
  if (valueAt(object.spec, 'kubeConfig')) return false;
  return !build.self.spec.kubeConfig && (!above || isInThisCluster(above));
}

async function readPart(part: FluxPart, cluster: DeclaredCluster, signal: AbortSignal): Promise<FluxPart> {
  const { object } = part.declared;
  if (isFluxInstance(object)) return withInstance(part, object, signal);
  if (object.kind === DEPLOYMENT.kind) return { ...part, controllers: controllersIn([object]) };
  const release = asKind(HelmRelease, part.declared)?.resource;
  if (!release) return part;
  const { values, isComplete } = await declaredValues(release, cluster);
  const unread = isComplete ? undefined : new Failure('NotFound', 'only the cluster has some of its values');
  if (part.isFluxChart) {
    const namespace = release.spec.targetNamespace || release.metadata.namespace;
    return { ...part, unread, controllers: controllersIn(deploymentsOfFluxChart(values, namespace)) };
  }
  const instance = instanceInValues(object, { instance: {}, ...values });
  if (!instance) return part;
  addCommonMetadata(instance, { annotations: Object(values.commonAnnotations) });
  return withInstance({ ...part, unread, at: [...part.at, 'instance'] }, instance, signal);
}

async function withInstance(part: FluxPart, instance: KubeObject, signal: AbortSignal): Promise<FluxPart> {
  const { deployments, root } = await renderFluxInstance(instance, signal);
  const generated = (object: KubeObject) =>
    generatedObject(object, { declared: part.declared, at: [...part.at, 'sync'] });
  return {
    ...part,
    instance,
    controllers: controllersIn(deployments, versionOf(instance)),
    root: root && { source: generated(root.source), kustomization: generated(root.kustomization) },
  };
}

/** A range such as `2.x` gives the newest Flux in the operator's manifests, which may be pinned. */
function versionOf({ spec }: KubeObject): string {
  const version = textAt(spec, 'distribution', 'version');
  const [, pinned] =
    /\/flux-operator-manifests:v0\.(\d+)\./.exec(textAt(spec, 'distribution', 'artifact')) ?? [];
  const lacking = MANIFESTS_SINCE.find(({ manifests }) => Number(pinned) < manifests);
  return lacking && !/^[v~=]?2\.\d/.test(version) ? `2.${lacking.flux - 1}.x` : version;
}

function controllersIn(deployments: readonly KubeObject[], fluxVersion?: string): FluxPart['controllers'] {
  return deployments.flatMap((deployment) => {
    const controller = fluxControllers.find((name) => name === fluxControllerIn(deployment));
    if (!controller) return [];
    return {
      deployment,
      process: { ...fluxProcessOf(controller, deployment), ...(fluxVersion && { fluxVersion }) },
    };
  });
}

/** A Flux that watches only its own namespace, and is not the one that syncs the cluster. */
function isTeams({ controllers }: FluxPart): boolean {
  return controllers.some(
    ({ process }) => process.namespace !== 'flux-system' && !watchesEverything(flagsOf(process.args)),
  );
}

function isClusterFairlead({ object }: DeclaredObject): boolean {
  if (object.kind !== DEPLOYMENT.kind || object.metadata.labels?.['app.kubernetes.io/name'] !== 'fairlead')
    return false;
  const flags = flagsOf(argsOf(object));
  // An instance for Argo CD alone, or for a shard, leaves the Kustomizations to another.
  const builds = flags.controllers?.split(',').includes('kustomize') ?? true;
  return (
    argsOf(object).length > 0 &&
    builds &&
    watchesEverything(flags) &&
    !/=/.test(flags.watchLabelSelector ?? '')
  );
}

export function argsOf(deployment: KubeObject): string[] {
  const lists = containersOf(deployment).map((container) => listAt(container, 'args').map(String));
  return lists.find(([command]) => command === 'run') ?? [];
}
