import { conditionOf, isReady } from '../api/conditions.ts';
import { Kustomization } from '../api/kustomization.ts';
import { type Objection, unmetDependency } from '../apply/depends-on.ts';
import { judgeBy } from '../apply/health.ts';
import { Keeper } from '../apply/holdings.ts';
import type { Owners } from '../apply/owners.ts';
import { allowFor } from '../apply/wait.ts';
import { type OpenSource, openSource } from '../artifacts/open.ts';
import { asFailure, Failure } from '../base/failure.ts';
import type { KubeObject } from '../base/objects.ts';
import { Superseded } from '../runtime/context.ts';
import { parseInterval } from '../runtime/interval.ts';
import type { LoopDefinition } from '../runtime/loop.ts';
import { type Outcome, ready, waiting } from '../runtime/outcome.ts';
import { defineReconciler } from '../runtime/reconciler.ts';
import { finalize } from './finalize.ts';
import { checkHealth } from './health.ts';
import { withAttempt } from './history.ts';
import { isKustomization, isMishap, Peers } from './peers.ts';
import type { Services } from './services.ts';
import { CONTROLLER, kustomizeConventions, sourceOf, unsupportedFields } from './spec.ts';
import { type Context, SUCCEEDED, Sync } from './sync.ts';
import { Triage } from './triage.ts';

const ORIGIN_REVISION = 'org.opencontainers.image.revision';
/** A dependency that shares a commit with us is usually a moment behind, which is not worth reporting. */
const DEPENDENCY_GRACE_MS = 2000;
/** How often to ask whether an object that waits for its next owner has waited long enough. */
const HANDOVER_CHECK_MS = 30_000;

export function kustomizations(
  shared: Omit<Services, 'keeper' | 'peers' | 'triage'> & { owners: Owners },
): LoopDefinition {
  const { env, flags, owners } = shared;
  const keeper = new Keeper(kustomizeConventions(flags.overrideManager), owners, env);
  const services = { ...shared, keeper, peers: new Peers(env), triage: new Triage() };
  return defineReconciler(Kustomization, {
    controller: CONTROLLER,
    statusManager: `gotk-${CONTROLLER}`,
    reconcile: (self, ctx) => reconcile(self, ctx, services),
    finalize: (self, ctx) => finalize(self, ctx, services),
  });
}

async function reconcile(self: Kustomization, ctx: Context, services: Services): Promise<Outcome> {
  const { peers, clusters, keeper, store, triage } = services;
  peers.withdraw(self);
  const source = await openOwnSource(self, ctx, services);
  if (!source.available) return waiting('ArtifactFailed', source.message);
  Object.assign(ctx.eventMetadata, revisionsOf(source));
  // Not `source.tree`, which a Grant may have narrowed to this one's own folder.
  const wholeTree = store.remembered(source.source);
  if (wholeTree) triage.examine(sourceOf(self), wholeTree);

  const reach = () => peers.reach(self, source.revision, ctx);
  let sync: Sync | undefined;
  try {
    const target = await clusters.targetOf(self.spec, ctx);
    const holdings = await keeper.holdingsOf(ctx, target);
    sync = new Sync(self, source, { ctx, target, holdings }, services);
    const isNewRevision =
      !ctx.routine && isReady(self) && self.status.lastAppliedRevision !== source.revision;
    if (isNewRevision && peers.shouldGiveWay(self) && (await sync.isInSync())) {
      reach();
      // It runs again in a moment as routine work, which any change goes ahead of.
      throw new Superseded();
    }
    const unmet = await dependencyToWaitFor(self, source, sync, ctx);
    peers.noteHeldBack(self, unmet ? await buildAhead(sync) : [], ctx);
    if (!unmet) return await deploy(self, source, sync, ctx, services);
    reach();
    if (isReady(self)) await allowFor(ctx, DEPENDENCY_GRACE_MS, () => false);
    return waiting('DependencyNotReady', unmet);
  } catch (error) {
    // After an outage, what it would build is unknown, and so are the peers that it would create.
    const isUnheard = isMishap(error) && (!sync?.digest || sync.refs.some(isKustomization));
    if (!isUnheard && !(error instanceof Superseded)) reach();
    throw error;
  }
}

async function openOwnSource(self: Kustomization, ctx: Context, { store, peers }: Services) {
  try {
    const [refusal] = unsupportedFields(self.spec);
    if (refusal) throw refusal;
    return await openSource(ctx, store, self.spec.sourceRef);
  } catch (error) {
    if (error instanceof Failure && (error.terminal || error.reason === 'AccessDenied'))
      peers.excuse(self, ctx);
    throw error;
  }
}

async function dependencyToWaitFor(self: Kustomization, { revision }: OpenSource, sync: Sync, ctx: Context) {
  if (!self.spec.dependsOn?.length) return undefined;
  const isBuilt = await sync.isBuilt().catch(() => false);
  // Dependencies order changes. Putting right what is deployed already needn't wait for them.
  const isDeployed = isBuilt && isReady(self) && self.status.lastAppliedRevision === revision;
  if (isDeployed && !ctx.routine && !ctx.requested) return undefined;
  return unmetDependency(Kustomization, self, ctx, behindOn(sourceOf(self), revision));
}

/**
 * An object may be moving here from the dependency, which must not prune it. Returns what a new build would apply
 * to our own cluster. A fault is reported in its turn.
 */
async function buildAhead(sync: Sync): Promise<KubeObject[]> {
  if (await sync.isBuilt().catch(() => false)) return [];
  try {
    const { objects } = await sync.build();
    return sync.acting.target.cluster ? [] : objects.map(({ object }) => object);
  } catch (error) {
    if (isMishap(error)) throw error;
    return [];
  }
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

async function deploy(
  self: Kustomization,
  source: OpenSource,
  sync: Sync,
  ctx: Context,
  { peers }: Services,
): Promise<Outcome> {
  const { spec, status } = self;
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
    await sync.apply();
    peers.reach(self, revision, ctx);
    await sync.prune();
    await sync.namespaces.releaseUnused(sync.inventory);
    await reportOverlap(self, revision, sync, ctx, peers);
    await checkHealth(self, revision, sync, judge, ctx);
  } catch (error) {
    if (!(error instanceof Superseded)) remember(asFailure(error, 'ReconciliationFailed').reason);
    throw error;
  }
  remember(SUCCEEDED);

  ctx.record({ lastAppliedRevision: revision, lastAppliedOriginRevision: metadata.originRevision });
  return conclusion(self, revision, sync, ctx);
}

function conclusion({ spec, status }: Kustomization, revision: string, sync: Sync, ctx: Context): Outcome {
  const intervalMs = parseInterval(spec.interval);
  const fight = sync.acting.holdings.fights(intervalMs);
  if (fight) {
    if (conditionOf(status, 'Ready')?.message !== fight.message)
      ctx.event('Warning', 'Reverted', fight.message);
    return waiting('Reverted', fight.message, { requeueAfterMs: Math.max(fight.againMs, 100), quiet: true });
  }
  const isHandingOver = sync.inventory.length > sync.refs.length && intervalMs > HANDOVER_CHECK_MS;
  ctx.eventMetadata.commit_status = 'update';
  return ready(`Applied revision: ${revision}`, {
    reason: SUCCEEDED,
    requeueAfterMs: isHandingOver ? HANDOVER_CHECK_MS : undefined,
  });
}

async function reportOverlap(
  self: Kustomization,
  revision: string,
  { acting: { holdings, target } }: Sync,
  ctx: Context,
  peers: Peers,
): Promise<void> {
  const isShared = () => holdings.overlap(target) !== undefined;
  if (!conditionOf(self.status, 'SoleOwner')) await peers.untilLetGo(self, revision, isShared, ctx);
  const overlap = holdings.overlap(target);
  if (overlap) ctx.condition('SoleOwner', 'False', 'Overlap', overlap, { warn: true });
  else ctx.clearCondition('SoleOwner');
}

function revisionsOf({ revision, metadata }: OpenSource): { revision: string; originRevision?: string } {
  const originRevision = metadata[ORIGIN_REVISION];
  return { revision, ...(originRevision && { originRevision }) };
}
