/** Removes from the statuses what only a running Fairlead can make good, so that Flux has nothing to wait out. */
import { CONDITIONS } from '../../api/annotations.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { kinds } from '../../api/kinds.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { listAt, textAt } from '../../base/json.ts';
import { type KubeObject, refOf, timestamp } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { KubeError, unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { deploymentFlags, fluxControllerIn } from '../../engine/apply/flux-installation.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import { FIX_SUGGESTED, GRANT_SUGGESTED } from '../../runtime/status.ts';
import { scopeMatcher } from '../run/instance-scope.ts';
import { controllerNames } from '../run/options.ts';
import { namespacesWatchedBy } from './flux-findings.ts';
import type { InstanceName } from './instance.ts';
import type { InstallReport } from './report.ts';

const MAX_CONCURRENT_WRITES = 8;

/** Flux would never clear these. `NamespacesRequested` stays, since it is the only record of what to clean up. */
const OWN_CONDITIONS = [
  FIX_SUGGESTED,
  GRANT_SUGGESTED,
  'ContentIgnored',
  'FluxSkipped',
  'MarkersResolved',
  'PoliciesConfined',
  'Pruned',
  'SoleOwner',
];

/** What one instance leaves behind. */
export interface Leftovers {
  /** The origin of its artifacts' URLs. */
  origin: string;
  reconciled(object: KubeObject): boolean;
  /** The origin at which Flux would serve the artifacts, if it is installed. */
  fluxOrigin: string | undefined;
}

/** Call it when the instance has stopped. `deployment` is absent if someone else has deleted it. */
export async function resetStatuses(
  kube: KubeClient,
  instance: InstanceName,
  deployment: KubeObject | undefined,
  report: InstallReport,
  { dryRun }: { dryRun?: boolean },
): Promise<void> {
  const leftovers = await leftoversOf(kube, instance, deployment);
  const namespaces = deployment && Patterns.parse(namespacesWatchedBy(deployment)).exactNames;
  const refusals = new Map<string, string>();
  for (const kind of kinds.filter(({ group }) => group.endsWith('.fluxcd.io'))) {
    // A refusal, also a webhook's, must not keep the instance's permissions from being removed.
    const allowed = <T>(request: Promise<T>) =>
      request.catch((error: unknown) => {
        if (!(error instanceof KubeError)) throw error;
        return void refusals.set(kind.plural, error.message);
      });
    for (const namespace of namespaces ?? [undefined]) {
      const objects = (await allowed(unlessUnknownKind(kube.list(kind, { namespace })))) ?? [];
      const change = (object: KubeObject) =>
        (kind.hasStatus ? statusReset : annotationReset)(object, leftovers);
      await mapLimited(objects.filter(change), MAX_CONCURRENT_WRITES, async (object) => {
        const options = {
          ...(kind.hasStatus && { subresource: 'status' }),
          fieldManager: 'fairlead-install',
        };
        if (dryRun) report.change(refOf(object), 'would have its status reset');
        else if (await allowed(guardedPatch(kube, object, change, options)))
          report.change(refOf(object), 'status reset');
      });
    }
  }
  const [cause] = refusals.values();
  if (cause === undefined) return;
  const message = `the statuses of ${shortList([...refusals.keys()])} could not be reset, so Flux may send errors for some minutes after it starts: ${cause}`;
  report.warning(
    new Failure('StatusKept', message, { fix: "Start Flux's source-controller before its others" }),
  );
}

async function leftoversOf(
  kube: KubeClient,
  { name, namespace }: InstanceName,
  deployment: KubeObject | undefined,
): Promise<Leftovers> {
  const flags = new Map(deployment ? deploymentFlags(deployment) : []);
  const deployments = await unlessForbidden(kube.list({ apiVersion: 'apps/v1', kind: 'Deployment' }));
  const flux = deployments?.find((one) => fluxControllerIn(one) === 'source-controller');
  return {
    origin: (deployment && storageOrigin(deployment)) ?? `http://${name}.${namespace}.svc`,
    reconciled: deployment
      ? scopeMatcher({
          controllers: flags.get('controllers')?.split(/\s*,\s*/) ?? controllerNames,
          namespaces: namespacesWatchedBy(deployment),
          selector: flags.get('watch-label-selector') ?? '',
        })
      : () => false,
    fluxOrigin: flux && storageOrigin(flux),
  };
}

function storageOrigin(deployment: KubeObject): string | undefined {
  const address = new Map(deploymentFlags(deployment)).get('storage-adv-addr');
  const url = `http://${address?.replace('$(RUNTIME_NAMESPACE)', deployment.metadata.namespace ?? '')}`;
  return address && URL.canParse(url) ? new URL(url).origin : undefined;
}

/** The merge patch for one object, or undefined if it needs none. */
export function statusReset(object: KubeObject, { origin, reconciled, fluxOrigin }: Leftovers) {
  const stored = listAt(object, 'status', 'conditions');
  const without = (types: readonly string[]) => stored.filter((one) => !types.includes(textAt(one, 'type')));
  const url = textAt(object, 'status', 'artifact', 'url');
  const isServedByUs = url.startsWith(`${origin}/`);
  const conditions = without(OWN_CONDITIONS);

  // Flux applies this status without force, so any field that another manager owns would block it for good.
  if (isServedByUs && object.kind === ExternalArtifact.kind)
    return { status: { artifact: null, conditions: null } };
  if (isServedByUs && !isSuspended(object)) {
    const ready = {
      type: 'Ready',
      status: 'Unknown',
      reason: 'Progressing',
      message: 'Fairlead was uninstalled, and its artifact with it',
      observedGeneration: object.metadata.generation,
      lastTransitionTime: timestamp(),
    };
    const others = without([...OWN_CONDITIONS, 'Ready', 'ArtifactInStorage']);
    return { status: { artifact: null, url: null, conditions: [ready, ...others] } };
  }
  // Nothing else records the revision at which a source was suspended. Flux answers 404, as after its own restart.
  if (isServedByUs && fluxOrigin)
    return { status: { artifact: { url: fluxOrigin + url.slice(origin.length) }, url: null, conditions } };
  return conditions.length < stored.length && reconciled(object) ? { status: { conditions } } : undefined;
}

/** The same for an Alert or a Provider, which has its conditions in an annotation. */
export function annotationReset(object: KubeObject, { reconciled }: Pick<Leftovers, 'reconciled'>) {
  const isOurs = object.metadata.annotations?.[CONDITIONS] !== undefined && reconciled(object);
  return isOurs ? { metadata: { annotations: { [CONDITIONS]: null } } } : undefined;
}
