import type { Condition } from '../../api/conditions.ts';
import { Failure, orFailure } from '../../base/failure.ts';
import { listAt, textAt } from '../../base/json.ts';
import { type KubeObject, timestamp } from '../../base/objects.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { EVENTS_SERVICE, lockdownFailure } from '../../engine/apply/flux-installation.ts';
import { type RenderedInstance, renderFluxInstance } from '../../engine/render/flux-instance.ts';
import { RunContext, type RunParts } from '../../runtime/context.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import type { Requeue } from '../../runtime/loop.ts';
import { storedCondition } from '../../runtime/status.ts';
import { flagChanges } from './flag-changes.ts';
import { followRoot } from './root.ts';

const INTERVAL_MS = 10 * 60_000;
const [PAUSED, EDIT_NEEDED] = ['Paused', 'EditNeeded'];
const STANDS_IN = 'Fairlead runs in place of Flux';
const MAX_MESSAGE_LENGTH = 8000;

export interface OperatorFlags {
  controllers: readonly string[];
  ignoreFluxLockdown?: boolean;
}

export async function reconcileInstance(parts: RunParts, flags: OperatorFlags): Promise<Requeue> {
  const ctx = new RunContext(parts);
  const { object } = ctx;
  if (object.metadata.deletionTimestamp) return {};
  const rendered = await orFailure(() => renderFluxInstance(object, ctx.signal));
  if (rendered instanceof Failure) {
    await report([rendered.wrap('the root stays as it is')], ctx);
    return { failed: true };
  }
  const ready = storedCondition(object, 'Ready');
  const isNews =
    ![PAUSED, EDIT_NEEDED].includes(ready?.reason ?? '') ||
    ready?.observedGeneration !== object.metadata.generation;
  const { problems, retryMs = INTERVAL_MS } = await followRoot(rendered.root, isNews, ctx);
  await report(
    [...problems, ...lostFlags(rendered, flags, ctx), ...(await lostEvents(rendered, flags, ctx))],
    ctx,
  );
  return { afterMs: retryMs };
}

function lostFlags({ deployments }: RenderedInstance, flags: OperatorFlags, ctx: RunContext): Failure[] {
  const lockdown = flags.ignoreFluxLockdown ? undefined : lockdownFailure(deployments, ctx.tenancy);
  // `install` has adopted the defaults of the version that last ran, which a range such as 2.x doesn't show.
  const { spec, status } = ctx.object;
  const fluxVersion = textAt(status, 'lastAppliedRevision') || textAt(spec, 'distribution', 'version');
  const changes = flagChanges(deployments, fluxVersion, { flags, gates: ctx.settings.gates });
  return lockdown ? [lockdown, ...changes] : changes;
}

/** The operator retries each event that no one takes, which holds up its ResourceSets for 15 s. */
async function lostEvents(
  { deployments }: RenderedInstance,
  flags: OperatorFlags,
  { kube, object, self, settings, dryRun }: RunContext,
): Promise<Failure[]> {
  const posts = deployments.some(({ metadata }) => metadata.name === EVENTS_SERVICE);
  if (!posts || dryRun || settings.namespaces.exactNames || !flags.controllers.includes('notification'))
    return [];
  const ref = { apiVersion: 'v1', kind: 'Service', name: EVENTS_SERVICE, namespace: self.namespace };
  const spec = (await unlessForbidden(kube.get(ref)))?.spec;
  const domain = textAt(object.spec, 'cluster', 'domain') || 'cluster.local';
  const isAnswered =
    textAt(spec, 'type') === 'ExternalName'
      ? textAt(spec, 'externalName').replace(/\.$/, '').endsWith(`.svc.${domain}`)
      : spec !== undefined && textAt(spec, 'selector', 'app') !== EVENTS_SERVICE;
  if (isAnswered) return [];
  const message = `the operator posts its events to the Service ${self.namespace}/${EVENTS_SERVICE}, which doesn't lead to Fairlead`;
  return [new Failure('EventsLost', message, { fix: 'Run "fairlead install" again' })];
}

/**
 * ResourceSets depend on a FluxInstance to learn that Flux's kinds are reconciled, which holds whatever is left to
 * edit. So Ready stays true, and its reason tells. The operator replaces that condition when it is resumed.
 */
async function report(problems: readonly Failure[], ctx: RunContext): Promise<void> {
  const { object } = ctx;
  const edits = problems.map((problem) => ctx.describe(problem)).join('\n');
  const message = edits ? `${STANDS_IN}, but ${edits}`.slice(0, MAX_MESSAGE_LENGTH) : STANDS_IN;
  const change = (latest: KubeObject) => {
    const before = storedCondition(latest, 'Ready');
    const stored = listAt(latest.status, 'conditions');
    const others = stored.filter((one) => !['Ready', 'Reconciling', 'Stalled'].includes(textAt(one, 'type')));
    const { generation: observedGeneration } = object.metadata;
    const isSame = before?.message === message && before.observedGeneration === observedGeneration;
    if (isSame && stored.length === others.length + 1) return undefined;
    const ready: Condition = {
      type: 'Ready',
      status: 'True',
      reason: edits ? EDIT_NEEDED : PAUSED,
      message,
      observedGeneration,
      lastTransitionTime: (before?.status === 'True' && before.lastTransitionTime) || timestamp(),
    };
    return { status: { conditions: [ready, ...others] } };
  };
  await guardedPatch(ctx.kube, object, change, { subresource: 'status', fieldManager: 'fairlead' });
  if (edits && storedCondition(object, 'Ready')?.message !== message)
    ctx.event('Warning', EDIT_NEEDED, edits);
}
