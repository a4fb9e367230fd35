/** Most repositories that Flux ran also install Flux. Applying that would start a second set of controllers. */

import { parseFlags } from '../../api/flux-flags/process.ts';
import { instanceInValues, isFluxInstance } from '../../api/flux-operator.ts';
import { Failure } from '../../base/failure.ts';
import { listAt, valueAt } from '../../base/json.ts';
import { CRD, formatRef, groupKindOf, type KubeObject, type ObjectRef, refOf } from '../../base/objects.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import type { TenantIdentity } from '../credentials/cluster.ts';
import type { PruneOptions } from './deletion/prune.ts';

export const PART_OF = 'app.kubernetes.io/part-of';
const CONTROLLER =
  /(?:^|\/)((?:source|kustomize|helm|notification|image-reflector|image-automation)-controller|source-watcher)(?:$|[:@])/;
const FLUX_CRD = /\.(?:toolkit|extensions)\.fluxcd\.io$/;

/** Flux's Services that `install` points at Fairlead. */
export const EVENTS_SERVICE = 'notification-controller';
export const WEBHOOKS_SERVICE = 'webhook-receiver';

const DEPLOYMENT = 'apps/Deployment';
const RELEASE = 'helm.toolkit.fluxcd.io/HelmRelease';

function isPartOfFlux({ metadata }: KubeObject): boolean {
  return metadata.labels?.[PART_OF] === 'flux';
}

export function containersOf({ spec }: KubeObject): unknown[] {
  return listAt(spec, 'template', 'spec', 'containers');
}

/** The flags of all its containers, as names and values. */
export function deploymentFlags(deployment: KubeObject): Array<[string, string]> {
  return containersOf(deployment)
    .flatMap((container) => parseFlags(listAt(container, 'args').map(String)))
    .map(({ name, value }) => [name, value]);
}

/** Which of Flux's controllers a Deployment runs, if any. */
export function fluxControllerIn(deployment: KubeObject): string | undefined {
  const images = containersOf(deployment).map((container) => String(valueAt(container, 'image')));
  const { name, labels } = deployment.metadata;
  const clues = isPartOfFlux(deployment)
    ? [...images, name, labels?.['app.kubernetes.io/component'] ?? '']
    : images.filter((image) => /(?:^|\/)fluxcd\//.test(image));
  return clues.map((clue) => CONTROLLER.exec(clue)?.[1]).find(Boolean);
}

function chartNameOf({ metadata, spec, status }: KubeObject, siblings: readonly KubeObject[]) {
  const sourceName = valueAt(spec, 'chartRef', 'name');
  const sourceNamespace = valueAt(spec, 'chartRef', 'namespace') ?? metadata.namespace;
  const source = siblings.find(
    (other) =>
      other.kind === 'OCIRepository' &&
      other.metadata.name === sourceName &&
      other.metadata.namespace === sourceNamespace,
  );
  const chart =
    valueAt(spec, 'chart', 'spec', 'chart') ??
    valueAt(source?.spec, 'url') ??
    valueAt(listAt(status, 'history')[0], 'chartName') ??
    sourceName;
  return String(chart).split('/').at(-1);
}

/** Whether an object runs or defines Flux, and so is never applied or pruned. `siblings` is its build. */
export function isFluxItself(object: KubeObject, siblings: readonly KubeObject[] = []): boolean {
  const kind = groupKindOf(object);
  if (kind === DEPLOYMENT) return fluxControllerIn(object) !== undefined;
  if (kind === RELEASE) return chartNameOf(object, siblings) === 'flux2';
  if (kind === 'Service') return object.metadata.name === EVENTS_SERVICE && isPartOfFlux(object);
  // Fairlead's own CRDs have the same names, and a repository may keep those up to date.
  return kind === CRD && FLUX_CRD.test(object.metadata.name) && isPartOfFlux(object);
}

/** Whether an object says which flags Flux's controllers have. */
export function configuresFlux(object: KubeObject, siblings: readonly KubeObject[]): boolean {
  if (isFluxInstance(object) || isFluxItself(object, siblings)) return true;
  return groupKindOf(object) === RELEASE && chartNameOf(object, siblings) === 'flux-instance';
}

/** Fairlead stands in for these, and on a new cluster they never exist. */
export function namesFluxController(ref: ObjectRef): boolean {
  return groupKindOf(ref) === DEPLOYMENT && ref.namespace === 'flux-system' && CONTROLLER.test(ref.name);
}

export function fluxPruneProtection({ cluster }: TenantIdentity): Pick<PruneOptions, 'isProtected'> {
  return cluster ? {} : { isProtected: isNeverPruned };
}

/** Flux itself, and the parts of its installation that Kustomizations still use. */
export function isNeverPruned(live: KubeObject): boolean {
  const kind = groupKindOf(live);
  if (kind === CRD) return FLUX_CRD.test(live.metadata.name);
  if (kind === 'Namespace') return isPartOfFlux(live) || live.metadata.name === 'flux-system';
  if (kind === 'Service' && live.metadata.name === WEBHOOKS_SERVICE) return isPartOfFlux(live);
  const givesRights = kind === 'ServiceAccount' || kind.startsWith('rbac.authorization.k8s.io/');
  return givesRights ? isPartOfFlux(live) : isFluxItself(live);
}

const lockdownFlags: ReadonlyArray<{ pattern: RegExp; isMatched(ours: TenancySettings): boolean }> = [
  {
    pattern: /--no-cross-namespace-refs(?:=(?:true|t|1))?(?![=\w-])/i,
    isMatched: (ours) => ours.crossNamespaceRefsDisabled,
  },
  { pattern: /--no-remote-bases(?:=(?:true|t|1))?(?![=\w-])/i, isMatched: (ours) => !ours.remoteBases },
  {
    pattern: /--default-service-account[= ][a-z\d][a-z\d.-]*/,
    isMatched: (ours) => ours.defaultServiceAccount !== undefined,
  },
  ...(['cloud', 'decryption', 'kubeconfig'] as const).map((use) => ({
    pattern: new RegExp(String.raw`--default-${use}-service-account[= ][a-z\d][a-z\d.-]*`),
    isMatched: (ours: TenancySettings) => ours.multiTenant || ours.defaultIdentities[use] !== undefined,
  })),
];

/** The text in which an object gives flags to Flux's controllers. */
function flagsIn(object: KubeObject): string {
  const kind = groupKindOf(object);
  if (kind === DEPLOYMENT) {
    const args = containersOf(object)
      .flatMap((container) => [...listAt(container, 'command'), ...listAt(container, 'args')])
      .join(' ');
    // In the other controllers, that flag names an account for cloud identity, not for impersonation.
    return /^(?:kustomize|helm)-/.test(fluxControllerIn(object) ?? '')
      ? args
      : args.replaceAll('--default-service-account', '--default-cloud-service-account');
  }
  const values = valueAt(object.spec, 'values');
  const instance = (kind === RELEASE ? instanceInValues(object) : object)?.spec;
  const isMultiTenant =
    valueAt(instance, 'cluster', 'multitenant') ?? valueAt(values, 'multitenancy', 'enabled');
  const account = valueAt(instance, 'cluster', 'tenantDefaultServiceAccount') ?? 'default';
  return [
    isMultiTenant === true
      ? `--no-cross-namespace-refs --no-remote-bases --default-service-account=${account}`
      : '',
    ...listAt(instance, 'kustomize', 'patches').map((entry) => valueAt(entry, 'patch')),
  ].join(' ');
}

/** A failure if these Flux objects restrict tenants more than Fairlead's settings do. */
export function lockdownFailure(flux: readonly KubeObject[], ours: TenancySettings): Failure | undefined {
  const lost = lockdownFlags
    .filter(({ isMatched }) => !isMatched(ours))
    .flatMap(({ pattern }) =>
      flux
        .flatMap((object) => pattern.exec(flagsIn(object))?.map((flag) => ({ flag, object })) ?? [])
        .slice(0, 1),
    );
  const [first] = lost;
  if (!first) return undefined;
  const flags = lost.map(({ flag }) => flag).join(' ');
  return new Failure(
    'FluxLockdown',
    `Flux is locked down with ${flags} (see ${formatRef(refOf(first.object))}), and Fairlead is not`,
    {
      fix: 'Run Fairlead with the same flags or with --multi-tenant, or accept the loss with --ignore-flux-lockdown',
      terminal: true,
    },
  );
}
