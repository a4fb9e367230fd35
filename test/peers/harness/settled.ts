import type { LiveObject } from '../../../lab/kube-client.ts';
import { conditionIn } from '../../../lab/objects.ts';
import { sleep } from '../../../src/base/concurrency.ts';
import { formatRef, refOf } from '../../../src/base/objects.ts';
import { isFluxKind } from './mirror.ts';
import type { World } from './world.ts';

export const POLL_MS = 100;

/** How long nothing may change before a wait gives up. `PATIENCE` gives it in seconds. */
export const PATIENCE_MS = Number(process.env.PATIENCE ?? 60) * 1000;

/** The objects that a controller still has to look at, or is working on. */
export function unsettled(world: World): string[] {
  const { objects, written } = world;
  const versions = new Map(objects.map((object) => [formatRef(refOf(object)), versionOf(object)]));
  for (const [name, object] of written)
    if ((versions.get(name) ?? 0) >= versionOf(object)) written.delete(name);
  const unseen = [...written].filter(([, object]) => isFluxKind(object)).map(([name]) => name);
  return [...unseen, ...objects.filter(isBusy).map((object) => formatRef(refOf(object)))];
}

export async function untilSettled(world: World): Promise<void> {
  const deadline = Date.now() + Math.max(PATIENCE_MS, 60_000);
  while (unsettled(world).length > 0) {
    if (Date.now() > deadline) throw new Error(`these did not settle: ${unsettled(world).join(', ')}`);
    await sleep(POLL_MS);
  }
}

const versionOf = ({ metadata }: LiveObject) => Number(metadata.resourceVersion);

function isBusy(object: LiveObject): boolean {
  const { kind, metadata, spec, status } = object;
  if (!isFluxKind(object) || ['Alert', 'Provider', 'ExternalArtifact', 'Bucket'].includes(kind)) return false;
  if (spec?.suspend || (kind === 'HelmRepository' && spec?.type === 'oci')) return false;
  const ready = conditionIn(object, 'Ready');
  if (metadata.deletionTimestamp) return ready?.status !== 'False';
  if (ready?.observedGeneration !== metadata.generation || ready?.status === 'Unknown') return true;
  const request = metadata.annotations?.['reconcile.fluxcd.io/requestedAt'];
  // A HelmRelease with retries left tries again after its remediation.
  if (conditionIn(object, 'Remediated') && conditionIn(object, 'Reconciling')) return true;
  if (ready?.status === 'False') return false;
  return request !== status?.lastHandledReconcileAt || conditionIn(object, 'Reconciling') !== undefined;
}
