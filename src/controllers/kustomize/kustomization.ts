import { ORIGIN_REVISION } from '../../api/annotations.ts';
import { isReady } from '../../api/conditions.ts';
import { Kustomization, sourceOf } from '../../api/kustomization.ts';
import { asFailure, type Failure } from '../../base/failure.ts';
import { formatDuration, parseDuration } from '../../dialects/duration.ts';
import { Applier } from '../../engine/apply/applier.ts';
import { KUSTOMIZE_CONTROLLER } from '../../engine/apply/conventions.ts';
import {
  type DependencyCheck,
  unmetDependency,
  waitingForDependency,
} from '../../engine/apply/health/depends-on.ts';
import { artifactVersion } from '../../engine/apply/ownership/owner-record.ts';
import { OwnerRun, Waiting } from '../../engine/apply/ownership/owner-run.ts';
import { waitOrContinue } from '../../engine/apply/wait.ts';
import { checkSourceGate, type OpenSource, openSource } from '../../engine/artifacts/open.ts';
import { buildRequest } from '../../engine/render/kustomize/build-request.ts';
import { checkDecryptionAccount, withControllerKeys } from '../../engine/render/kustomize/decryption-keys.ts';
import { sshLoginsOf } from '../../engine/render/kustomize/ssh-logins.ts';
import { Superseded } from '../../runtime/context.ts';
import { parseInterval } from '../../runtime/interval.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { type Outcome, ready, waiting } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import type { SourceRevision } from './deployed-revisions.ts';
import { asReconciliationFailed, inFluxWords } from './failure-words.ts';
import { finalizeKustomization } from './finalize.ts';
import { checkHealth } from './health.ts';
import { withAttempt } from './history.ts';
import type { KustomizationContext, KustomizeServices } from './services.ts';
import { Sync } from './sync.ts';
import { validate } from './validate.ts';

const SUCCEEDED = 'ReconciliationSucceeded';
/** A dependency on the same commit is usually only a moment behind, which is not worth reporting. */
const DEPENDENCY_GRACE_MS = 2000;
/** An error in one of these fields of the spec stops the apply, but not the build. */
const APPLY_FIELDS: readonly unknown[] = ['dependsOn', 'healthCheckExprs', 'ignore'];

type KustomizationSource = OpenSource & SourceRevision;

export function kustomizations(services: KustomizeServices): LoopDefinition {
  const { registry } = services;
  return defineReconciler(Kustomization, {
    controller: KUSTOMIZE_CONTROLLER,
    statusManager: `gotk-${KUSTOMIZE_CONTROLLER}`,
    hasDeployed: ({ status }) => status.inventory !== undefined,
    validate,
    whileInvalid: (self, ctx, failure) => declareAndFail(self, ctx, failure, services),
    reconcile: (self, ctx) => OwnerRun.around(ctx, registry, (run) => reconcile(self, ctx, run, services)),
    whileSuspended: (self, ctx) => declareIfAwaited(self, ctx, services),
    finalize: (self, ctx) =>
      OwnerRun.around(ctx, registry, (run) => finalizeKustomization(self, ctx, run, services)),
  });
}

async function reconcile(
  self: Kustomization,
  ctx: KustomizationContext,
  run: OwnerRun,
  services: KustomizeServices,
): Promise<Outcome> {
  const startedAt = performance.now();
  checkDecryptionAccount(self.spec, ctx);
  const source = await openOwnSource(self, ctx, services);
  const sync = await declare(self, source, ctx, run, services);
  if (await shouldDefer(sync)) throw new Superseded();
  const unmet = await dependencyToWaitFor(sync);
  if (unmet) {
    await sync.postpone();
    return waitForDependency(source, sync, unmet);
  }

  run.resume();
  await deploy(source, sync, async () => {
    await sync.apply();
    await sync.prune();
    await sync.namespaces.releaseUnused(sync.inventory);
    sync.applier.reportOverlap();
  });
  const reverted = sync.applier.revertedOutcome(parseInterval(self.spec.interval));
  if (reverted) return reverted;
  ctx.eventMetadata.commit_status = 'update';
  const message = `Applied revision: ${source.revision}`;
  const took = formatDuration(Math.round(performance.now() - startedAt));
  const interval = formatDuration(parseDuration(self.spec.interval));
  const eventMessage = `Reconciliation finished in ${took}, next run in ${interval}. ${message}`;
  return ready(message, { reason: SUCCEEDED, eventMessage, summary: eventMessage });
}

async function openOwnSource(
  self: Kustomization,
  ctx: KustomizationContext,
  { store, triage }: KustomizeServices,
): Promise<KustomizationSource> {
  const latestAt = performance.now();
  checkSourceGate(self.spec.sourceRef, ctx);
  const source = await openSource(ctx, store, self.spec.sourceRef);
  if (!source.available) {
    const message =
      source.why === 'NotFound' ? source.message : `Source artifact not found: ${source.message}`;
    // As in Flux, there is no event: the source reports its own failure.
    throw new Waiting(waiting('ArtifactFailed', message, { quiet: true, beforeWork: true }));
  }
  Object.assign(ctx.eventMetadata, revisionsOf(source));
  triage.examine(sourceOf(self), source.unrestricted, artifactVersion(source.artifact));
  return { ...source, latestAt };
}

/** Runs before the `dependsOn` check, so that a dependency doesn't prune an object that is moving here. */
async function declare(
  self: Kustomization,
  source: KustomizationSource,
  ctx: KustomizationContext,
  run: OwnerRun,
  services: KustomizeServices,
) {
  const { revision } = source;
  let isBuilding = false;
  try {
    const inputs = await run.settled(async () =>
      withControllerKeys(await buildRequest(self.spec, source.tree, ctx), ctx, services),
    );
    const request = { ...inputs, sshLogins: sshLoginsOf(source, ctx, services.mirrors) };
    services.deployed.noteSettled(self, source, ctx, run);
    const target = await services.clusters.targetOf(self.spec, ctx).catch(asReconciliationFailed);
    const applier = new Applier(ctx, run, target, services.watches);
    const sync = new Sync(self, { revision, request }, applier, services);
    isBuilding = true;
    await sync.declare();
    return sync;
  } catch (error) {
    if (error instanceof Superseded) throw error;
    // The build may have failed on something that a dependency has yet to create.
    const unmet = await unmetDependency(Kustomization, self, ctx, requireRevision(sourceOf(self), revision));
    if (unmet) throw new Waiting(waitingForDependency(unmet), run.lagAfter(error));
    // Also for a missing path: other instances tell from this that they needn't wait for the build.
    ctx.record({ lastAttemptedRevision: revision });
    const { reason } = asFailure(error, 'BuildFailed');
    // Flux refuses such objects only when it applies them, so they enter the history. There is no build to give a digest.
    if (isBuilding && reason === 'ReconciliationFailed') {
      const attempt = { digest: source.artifact.digest, reason, metadata: revisionsOf(source) };
      ctx.record({ history: withAttempt(self.status.history, { ...attempt, tookMs: 0, noteworthy: false }) });
    }
    throw inFluxWords(error);
  }
}

/** An invalid Kustomization declares if it can build, so that no other owner prunes objects that move to it. */
async function declareAndFail(
  self: Kustomization,
  ctx: KustomizationContext,
  failure: Failure,
  services: KustomizeServices,
): Promise<Outcome> {
  await OwnerRun.around(ctx, services.registry, async (run) => {
    if (APPLY_FIELDS.includes(failure.field?.[1]))
      await declare(self, await openOwnSource(self, ctx, services), ctx, run, services);
    throw failure;
  }).catch((error: unknown) => {
    if (error instanceof Superseded) throw error;
  });
  // Other owners learn of a wait or a failed build, but the status reports the error in the spec.
  throw failure;
}

/** A suspended Kustomization still declares, so that no other owner prunes objects that move to it. */
async function declareIfAwaited(
  self: Kustomization,
  ctx: KustomizationContext,
  services: KustomizeServices,
): Promise<void> {
  if (!OwnerRun.isAwaited(ctx, services.registry)) return;
  await OwnerRun.around(ctx, services.registry, async (run) => {
    await declare(self, await openOwnSource(self, ctx, services), ctx, run, services);
    return undefined;
  });
}

/**
 * A commit wakes every Kustomization of its source. If there are many, the unaffected ones are requeued as
 * routine work, behind any change. A dependency is never deferred, since dependents wait for its revision.
 */
async function shouldDefer(sync: Sync): Promise<boolean> {
  const { self, ctx, revision } = sync;
  const { triage, deployed } = sync.services;
  const isNewRevision = !ctx.routine && isReady(self) && self.status.lastAppliedRevision !== revision;
  return isNewRevision && triage.hasManyReaders() && !deployed.isDependency(self) && sync.isInSync();
}

async function dependencyToWaitFor(sync: Sync): Promise<string | undefined> {
  const { self, ctx } = sync;
  if (!self.spec.dependsOn?.length) return undefined;
  // `dependsOn` orders new changes only. Drift correction doesn't wait for it.
  const isDeployed = sync.isBuilt() && isReady(self) && self.status.lastAppliedRevision === sync.revision;
  if (isDeployed && !ctx.routine && !ctx.requested) return undefined;
  return unmetDependency(Kustomization, self, ctx, requireRevision(sourceOf(self), sync.revision));
}

function requireRevision(
  source: string,
  revision: string,
): DependencyCheck<Kustomization['spec'], Kustomization['status']> {
  return (dependency) =>
    sourceOf(dependency) === source && dependency.status.lastAppliedRevision !== revision
      ? 'revision is not up to date'
      : undefined;
}

/** While waiting, deploys the revision that the dependencies have reached, if it is newer than its own. */
async function waitForDependency(source: KustomizationSource, sync: Sync, unmet: string): Promise<Outcome> {
  const { self, ctx, applier, services } = sync;
  const next = await services.deployed.nextFor(self, ctx);
  if (next && next.revision !== source.revision) {
    const request = { ...sync.request, tree: source.restrict(next.unrestricted) };
    const outdated = new Sync(self, { revision: next.revision, request }, applier, services);
    Object.assign(ctx.eventMetadata, revisionsOf(next));
    await deploy(next, outdated, () => outdated.applyOutdated());
  } else if (isReady(self)) await waitOrContinue(ctx, DEPENDENCY_GRACE_MS);
  return waitingForDependency(unmet);
}

/** Runs `steps`, waits for health, and records the attempt. */
async function deploy(source: SourceRevision, sync: Sync, steps: () => Promise<void>): Promise<void> {
  const { self, ctx, revision } = sync;
  const metadata = revisionsOf(source);
  const startedAt = performance.now();
  const remember = (reason: string) => {
    if (!sync.digest) return;
    const attempt = { digest: sync.digest, reason, metadata, tookMs: performance.now() - startedAt };
    ctx.record({
      history: withAttempt(self.status.history, { ...attempt, noteworthy: sync.wrote || ctx.requested }),
    });
  };

  // A build can take long, and the change that is waiting may be the end of its Grant.
  if (ctx.superseded.aborted) await ctx.confirmAccess();
  ctx.record({ lastAttemptedRevision: revision });
  try {
    await steps();
    await checkHealth(sync);
  } catch (error) {
    if (!(error instanceof Superseded)) remember(asFailure(error, 'ReconciliationFailed').reason);
    throw error;
  }
  remember(SUCCEEDED);
  ctx.record({ lastAppliedRevision: revision, lastAppliedOriginRevision: metadata.originRevision });
  sync.services.deployed.noteDeployed(self, source, ctx);
}

function revisionsOf({ revision, metadata }: Pick<OpenSource, 'revision' | 'metadata'>) {
  const originRevision = metadata[ORIGIN_REVISION];
  return { revision, ...(originRevision && { originRevision }) };
}
