import { Failure } from '../../../base/failure.ts';
import { CRD, groupKindOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { pauseInstances } from '../../../engine/apply/flux-pause.ts';
import { refOfId, withoutRefs } from '../../../engine/apply/inventory.ts';
import { crdsOf } from '../../../engine/render/helm/crds.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { type Outcome, ready, waiting } from '../../../runtime/outcome.ts';
import { postRenderDigests, UNKNOWN_POST_RENDER_DIGESTS } from '../digests.ts';
import {
  eventMetadataOf,
  releaseFailure,
  releaseSucceeded,
  testFailed,
  testSucceeded,
} from './action-results.ts';
import { INTERRUPTED_INSTALL, performAction } from './actions.ts';
import { adoptedUids, pruneReleaseObjects } from './deletion.ts';
import { checkDrift } from './drift.ts';
import {
  describeSnapshot,
  limitHistory,
  type RevisionProvenance,
  testResultOf,
  truncateHistory,
} from './history.ts';
import { addOwnerLabels, hasOwnerLabels } from './objects.ts';
import { type ObservedRelease, observeRelease, type ReleaseRevision, type WantedRelease } from './observe.ts';
import type { Release } from './release.ts';
import {
  ignoresTests,
  nextReleaseAction,
  type ReleaseAction,
  type ReleaseFacts,
  retryIntervalOf,
  whyActionIsNeeded,
} from './state.ts';

/** The record whose objects have been given their owner labels. */
const lastLabelled = defineMemory<{ uid?: string }>(() => ({}));
const chartCrds = defineMemory<{ refs: ObjectRef[] }>(() => ({ refs: [] }));

/** Observes the release, determines its state and acts, until it is in sync or has used its one attempt. */
export class ReleaseReconciler {
  readonly #release: Release;
  readonly #wanted: WantedRelease;
  readonly #overriddenManagers: readonly string[];
  readonly #done = new Set<ReleaseAction['do']>();
  #observed: ObservedRelease = { history: [], refs: [], origin: 'known' };

  constructor(release: Release, wanted: WantedRelease, overriddenManagers: readonly string[]) {
    this.#overriddenManagers = overriddenManagers;
    this.#release = release;
    this.#wanted = wanted;
  }

  async run(): Promise<Outcome> {
    const [release, wanted] = [this.#release, this.#wanted];
    const observe = (provenance?: RevisionProvenance) => this.#observe(provenance);
    await observe();
    for (;;) {
      const facts = this.#facts();
      const action = nextReleaseAction(facts);
      const { latest } = this.#observed;
      if (action.do === 'nothing' && latest) return this.#finishInSync(latest);
      if (action.do === 'stall' || !this.#mayPerform(action)) {
        this.#declareFailed();
        release.ctx.unfinished = {};
        throw releaseFailure(release, facts, action);
      }
      if (release.ctx.dryRun) {
        release.ctx.dryRun.skip(action.do, whyActionIsNeeded(facts));
        release.applier.declare(release.inventory);
        return ready('A dry run skips the action', { quiet: true });
      }
      this.#done.add(action.do);
      if (action.do === 'rollback' || action.do === 'uninstall') this.#recordHistory(truncateHistory);
      await performAction(action, { release, wanted, facts, observed: this.#observed, observe });
    }
  }

  /** After a failure, it declares both its inventory and the objects that it tried to apply. */
  #declareFailed(): void {
    const { applier, inventory, run } = this.#release;
    applier.declare([...inventory, ...[...(run.record.declared ?? [])].flatMap((id) => refOfId(id) ?? [])]);
  }

  /** Each action runs once per reconcile, with one install or upgrade at most, so that retries back off. */
  #mayPerform({ do: next }: ReleaseAction): boolean {
    const attempts = ['install', 'upgrade', 'rollback', 'uninstall'] as const;
    const isAttempt = next === 'install' || next === 'upgrade';
    return !this.#done.has(next) && !(isAttempt && attempts.some((done) => this.#done.has(done)));
  }

  async #observe(provenance?: RevisionProvenance): Promise<ObservedRelease> {
    const release = this.#release;
    const uidBefore = this.#observed.latest?.entry.metadata.uid;
    const observed = await observeRelease(release, this.#wanted, uidBefore, provenance);
    const { latest } = observed;
    const isElsewhere = latest && latest.snapshot.namespace !== release.place.namespace;
    if (isElsewhere && latest.entry.status !== 'uninstalled') throw installedElsewhere(latest);
    // A release that someone else installed becomes ours only once it is in sync or we have changed it.
    const isOurs =
      release.status.history?.length ||
      observed.origin === 'made' ||
      (latest && hasOwnerLabels(latest.entry, release));
    this.#observed = observed;
    if (observed.origin === 'foreign') {
      release.clearFailures();
      release.clearConditions('Remediated', 'TestSuccess');
      // It may be a rollback to a revision with post-rendering that the spec has since dropped.
      const { observedPostRenderersDigest, observedCommonMetadataDigest } = release.status;
      if (observedPostRenderersDigest ?? observedCommonMetadataDigest)
        release.record(UNKNOWN_POST_RENDER_DIGESTS);
    }
    if (isOurs && latest && !isElsewhere) this.#recordHistory(limitHistory);
    return observed;
  }

  #recordHistory(shorten: typeof truncateHistory): void {
    const release = this.#release;
    const { history, refs } = this.#observed;
    const ignoreTests = ignoresTests(release.spec, release.status.lastAttemptedReleaseAction ?? 'upgrade');
    release.record({ history: shorten(history, ignoreTests) });
    // An object's first mention decides its place in the list, and its last one its version.
    if (history[0]?.status !== 'uninstalled')
      release.recordInventory([...refs, ...release.inventory, ...refs]);
  }

  #facts(): ReleaseFacts {
    const { spec, status } = this.#release;
    const { latest, history } = this.#observed;
    return {
      spec,
      history,
      outdated: latest && this.#whyOutdated(latest),
      interrupted: latest?.description === INTERRUPTED_INSTALL,
      blockedByHook: latest?.blockedByHook ?? false,
      lastAttempt: status.lastAttemptedReleaseAction ?? 'upgrade',
      failures: { install: status.installFailures ?? 0, upgrade: status.upgradeFailures ?? 0 },
      remediated: this.#release.condition('Remediated') !== undefined,
      released: this.#release.condition('Released')?.status === 'True',
      testRunFailed: this.#release.condition('TestSuccess')?.status === 'False',
      forced: this.#wanted.forced && !this.#done.has('install') && !this.#done.has('upgrade'),
    };
  }

  #whyOutdated({ snapshot, includesValues }: ReleaseRevision): string | undefined {
    const { spec, status } = this.#release;
    const { chart, valuesDigest } = this.#wanted;
    const [deployed, wanted] = [
      `${snapshot.chartName}@${snapshot.chartVersion}`,
      `${chart.name}@${chart.version}`,
    ];
    if (deployed !== wanted) return `the chart changes from ${deployed} to ${wanted}`;
    if (spec.upgrade?.preserveValues ? !includesValues : snapshot.configDigest !== valuesDigest)
      return 'the values have changed';
    const digests = postRenderDigests(spec);
    if (digests.observedPostRenderersDigest !== status.observedPostRenderersDigest)
      return 'the post-renderers have changed';
    if (digests.observedCommonMetadataDigest !== status.observedCommonMetadataDigest)
      return 'commonMetadata has changed';
    return undefined;
  }

  async #finishInSync(latest: ReleaseRevision): Promise<Outcome> {
    const release = this.#release;
    const { ctx, spec } = release;
    const [snapshot = latest.snapshot] = this.#observed.history;
    const isTakeover = this.#observed.origin === 'foreign';
    await this.#ensureOwnerLabels(latest);
    await pauseInstances(latest.refs, release.target);
    const rollsBack =
      retryIntervalOf(spec, release.status.lastAttemptedReleaseAction ?? 'upgrade') === undefined;
    this.#recordHistory(rollsBack ? truncateHistory : limitHistory);
    if (isTakeover) {
      await ctx.persist();
      ctx.event(
        'Normal',
        'ReleaseAdopted',
        `Took over the release ${describeSnapshot(snapshot)} as it is`,
        eventMetadataOf(snapshot),
      );
    }
    await this.#prune(latest);
    release.clearConditions('Remediated');
    release.confirmCondition('Released', releaseSucceeded(snapshot));
    const hasFailedTests = testResultOf(snapshot) === 'failed';
    if (!spec.test?.enable) release.clearConditions('TestSuccess');
    else if (!hasFailedTests) release.confirmCondition('TestSuccess', testSucceeded(snapshot));

    const reverted = await ctx.step('DriftCorrectionFailed', () =>
      checkDrift(release, latest, this.#overriddenManagers),
    );
    const testsCount = spec.test?.enable && !spec.test.ignoreFailures;
    if (testsCount && hasFailedTests) {
      const { reason, message } =
        release.condition('TestSuccess') ?? testFailed(snapshot, 'a test hook failed');
      return waiting(reason, message, { quiet: true, final: true });
    }
    if (reverted) return reverted;
    const { reason, message } = testsCount ? testSucceeded(snapshot) : releaseSucceeded(snapshot);
    return ready(message, { reason, quiet: true });
  }

  async #ensureOwnerLabels({ labelled, refs, entry }: ReleaseRevision): Promise<void> {
    const memory = this.#release.ctx.memory(lastLabelled);
    if (labelled || memory.uid === entry.metadata.uid) return;
    const unreadable = await addOwnerLabels(refs, this.#release);
    if (unreadable.length === 0) memory.uid = entry.metadata.uid;
  }

  /** Prunes the inventory down to the deployed revision's objects and its chart's CRDs. */
  async #prune({ refs }: ReleaseRevision): Promise<void> {
    const release = this.#release;
    const others = withoutRefs(release.inventory, refs);
    const memory = release.ctx.memory(chartCrds);
    if (others.some((ref) => groupKindOf(ref) === CRD) && withoutRefs(others, memory.refs).length > 0)
      memory.refs = (await crdsOf(await this.#wanted.chart.open(), this.#wanted.values)).map(refOf);
    const stale = withoutRefs(others, memory.refs);
    const staying = [...refs, ...withoutRefs(others, stale)];
    release.applier.declare(staying);
    release.ctx.memory(adoptedUids).clear();
    const { remaining, failure } = await pruneReleaseObjects(stale, release, { cause: 'prune', staying });
    release.recordInventory(withoutRefs(release.inventory, withoutRefs(stale, remaining)));
    if (failure) throw failure;
  }
}

function installedElsewhere({ snapshot, entry }: ReleaseRevision): Failure {
  const message = `${entry.metadata.namespace} already stores a release ${snapshot.name}, which is installed in ${snapshot.namespace}`;
  return new Failure('ReleaseConflict', message, {
    fix: 'Set spec.targetNamespace to that namespace, or set another spec.releaseName',
  });
}
