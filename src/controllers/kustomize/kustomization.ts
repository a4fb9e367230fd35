import { isReady } from '../../api/conditions.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { asFailure } from '../../base/failure.ts';
import { Applier } from '../../engine/apply/applier.ts';
import { type Objection, unmetDependency } from '../../engine/apply/health/depends-on.ts';
import { judgeBy } from '../../engine/apply/health/health.ts';
import { OwnerRun, Waiting } from '../../engine/apply/ownership/owner-run.ts';
import { artifactVersion } from '../../engine/apply/ownership/record.ts';
import { waitAtMost } from '../../engine/apply/wait.ts';
import { Watches } from '../../engine/apply/watches.ts';
import { type OpenSource, openSource } from '../../engine/artifacts/open.ts';
import { Superseded } from '../../runtime/context.ts';
import { parseInterval } from '../../runtime/interval.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { type Outcome, ready, waiting } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { DeployedRevisions, type SourceRevision } from './deployed-revisions.ts';
import { finalize } from './finalize.ts';
import { checkHealth } from './health.ts';
import { withAttempt } from './history.ts';
import { buildRequest } from './request.ts';
import type { Services } from './services.ts';
import { CONTROLLER, kustomizeConventions, sourceOf, unsupportedFields } from './spec.ts';
import { type Context, SUCCEEDED, Sync } from './sync.ts';
import { Triage } from './triage.ts';

const ORIGIN_REVISION = 'org.opencontainers.image.revision';
/** A dependency that shares a commit with us is usually a moment behind, which is not worth reporting. */
const DEPENDENCY_GRACE_MS = 2000;

type Source = OpenSource & SourceRevision;

export function kustomizations(shared: Omit<Services, 'watches' | 'deployed' | 'triage'>): LoopDefinition {
  const { env, flags, registry } = shared;
  const watches = new Watches(kustomizeConventions(flags.overrideManager), env.kube.signal, env.log);
  const services = { ...shared, watches, deployed: new DeployedRevisions(), triage: new Triage() };
  return defineReconciler(Kustomization, {
    controller: CONTROLLER,
    statusManager: `gotk-${CONTROLLER}`,
    hasDeployed: ({ status }) => status.inventory !== undefined,
    reconcile: (self, ctx) => OwnerRun.around(ctx, registry, (run) => reconcile(self, ctx, run, services)),
    whileSuspended: (self, ctx) => declareIfAwaited(self, ctx, services),
    finalize: (self, ctx) => OwnerRun.around(ctx, registry, (run) => finalize(self, ctx, run, services)),
  });
}

async function reconcile(
  self: Kustomization,
  ctx: Context,
  run: OwnerRun,
  services: Services,
): Promise<Outcome> {
  const source = await openOwnSource(self, ctx, services);
  const sync = await declare(self, source, ctx, run, services);
  if (await shouldGiveWay(self, sync, services)) throw new Superseded();
  const unmet = await dependencyToWaitFor(self, sync);
  if (unmet) {
    await sync.postpone();
    return waitForDependency(self, source, sync, unmet, services);
  }

  run.resume();
  await deploy(self, source, sync, services, async () => {
    await sync.apply();
    await sync.prune();
    await sync.namespaces.releaseUnused(sync.inventory);
    sync.applier.reportOverlap();
  });
  const fight = sync.applier.fight(parseInterval(self.spec.interval));
  if (fight) return fight;
  ctx.eventMetadata.commit_status = 'update';
  return ready(`Applied revision: ${source.revision}`, { reason: SUCCEEDED });
}

async function openOwnSource(
  self: Kustomization,
  ctx: Context,
  { store, triage }: Services,
): Promise<Source> {
  const [refusal] = unsupportedFields(self.spec);
  if (refusal) throw refusal;
  const latestAt = performance.now();
  const source = await openSource(ctx, store, self.spec.sourceRef);
  if (!source.available) throw new Waiting(waiting('ArtifactFailed', source.message));
  Object.assign(ctx.eventMetadata, revisionsOf(source));
  triage.examine(sourceOf(self), source.unrestricted, artifactVersion(source.artifact));
  return { ...source, latestAt };
}

/** It comes before the dependencies: an object may be moving here from one of them, which must not prune it. */
async function declare(self: Kustomization, source: Source, ctx: Context, run: OwnerRun, services: Services) {
  const { revision } = source;
  try {
    const request = await run.settled(() => buildRequest(self.spec, source.tree, ctx));
    services.deployed.noteSettled(self, source, ctx, run);
    const target = await services.clusters.targetOf(self.spec, ctx);
    const sync = new Sync(
      self,
      { revision, request },
      new Applier(ctx, run, target, services.watches),
      services,
    );
    await sync.declare();
    return sync;
  } catch (error) {
    if (error instanceof Superseded) throw error;
    // What the build lacks may be the dependency's to create.
    const unmet = await unmetDependency(Kustomization, self, ctx, behindOn(sourceOf(self), revision));
    if (unmet) throw new Waiting(waiting('DependencyNotReady', unmet), run.lagAfter(error));
    ctx.record({ lastAttemptedRevision: revision });
    throw error;
  }
}

/** A suspended Kustomization applies nothing, but what a commit moves to it must not be pruned by another. */
async function declareIfAwaited(self: Kustomization, ctx: Context, services: Services): Promise<void> {
  if (!OwnerRun.isAwaited(ctx, services.registry)) return;
  await OwnerRun.around(ctx, services.registry, async (run) => {
    await declare(self, await openOwnSource(self, ctx, services), ctx, run, services);
    return undefined;
  });
}

/**
 * A commit wakes every user of its source. Where there are many, those that it didn't change run again in a moment
 * as routine work, which any change goes ahead of. Only a dependency must record its revision at once.
 */
async function shouldGiveWay(
  self: Kustomization,
  sync: Sync,
  { triage, deployed }: Services,
): Promise<boolean> {
  const isNewRevision =
    !sync.applier.ctx.routine && isReady(self) && self.status.lastAppliedRevision !== sync.revision;
  return isNewRevision && triage.isCrowded() && !deployed.isDependency(self) && sync.isInSync();
}

async function dependencyToWaitFor(self: Kustomization, sync: Sync): Promise<string | undefined> {
  if (!self.spec.dependsOn?.length) return undefined;
  const { ctx } = sync.applier;
  // Dependencies order changes. Correcting what is deployed already needn't wait for them.
  const isDeployed = sync.isBuilt() && isReady(self) && self.status.lastAppliedRevision === sync.revision;
  if (isDeployed && !ctx.routine && !ctx.requested) return undefined;
  return unmetDependency(Kustomization, self, ctx, behindOn(sourceOf(self), sync.revision));
}

function behindOn(
  source: string,
  revision: string,
): Objection<Kustomization['spec'], Kustomization['status']> {
  return (dependency) =>
    sourceOf(dependency) === source && dependency.status.lastAppliedRevision !== revision
      ? 'revision is not up to date'
      : undefined;
}

/** Meanwhile it deploys the revision that its dependencies have got to, if that is newer than its own. */
async function waitForDependency(
  self: Kustomization,
  source: Source,
  { applier, request }: Sync,
  unmet: string,
  services: Services,
): Promise<Outcome> {
  const { ctx } = applier;
  const next = await services.deployed.nextFor(self, ctx);
  if (next && next.revision !== source.revision) {
    const inputs = {
      revision: next.revision,
      request: { ...request, tree: source.restrict(next.unrestricted) },
    };
    const sync = new Sync(self, inputs, applier, services);
    Object.assign(ctx.eventMetadata, revisionsOf(next));
    await deploy(self, next, sync, services, () => sync.applyOutdated());
  } else if (isReady(self)) await waitAtMost(ctx, DEPENDENCY_GRACE_MS);
  return waiting('DependencyNotReady', unmet);
}

/** Runs `steps`, waits for health, and records the attempt. */
async function deploy(
  self: Kustomization,
  source: SourceRevision,
  sync: Sync,
  { deployed }: Services,
  steps: () => Promise<void>,
): Promise<void> {
  const { spec, status } = self;
  const { ctx } = sync.applier;
  const { revision } = source;
  const metadata = revisionsOf(source);
  const startedAt = performance.now();
  const remember = (reason: string) => {
    if (!sync.digest) return;
    const attempt = { digest: sync.digest, reason, metadata, tookMs: performance.now() - startedAt };
    ctx.record({
      history: withAttempt(status.history, { ...attempt, noteworthy: sync.wrote || ctx.requested }),
    });
  };

  const judge = judgeBy(spec.healthCheckExprs);
  ctx.record({ lastAttemptedRevision: revision });
  try {
    await steps();
    await checkHealth(self, revision, sync, judge, ctx);
  } catch (error) {
    if (!(error instanceof Superseded)) remember(asFailure(error, 'ReconciliationFailed').reason);
    throw error;
  }
  remember(SUCCEEDED);
  ctx.record({ lastAppliedRevision: revision, lastAppliedOriginRevision: metadata.originRevision });
  deployed.noteDeployed(self, source, ctx);
}

function revisionsOf({ revision, metadata }: Pick<OpenSource, 'revision' | 'metadata'>): {
  revision: string;
  originRevision?: string;
} {
  const originRevision = metadata[ORIGIN_REVISION];
  return { revision, ...(originRevision && { originRevision }) };
}
