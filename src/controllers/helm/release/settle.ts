import { Failure } from '../../../base/failure.ts';
import { type ObjectRef, refOf } from '../../../base/objects.ts';
import { refOfId, without } from '../../../engine/apply/inventory.ts';
import { CRD, groupKindOf } from '../../../engine/apply/order.ts';
import { crdsOf } from '../../../engine/render/helm/crds.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { type Outcome, ready, waiting } from '../../../runtime/outcome.ts';
import { postRenderDigests, UNKNOWN_POST_RENDERING } from '../digests.ts';
import { INTERRUPTED_INSTALL, perform, type Stage, type Wanted } from './actions.ts';
import { adopted, sweep } from './deletion.ts';
import { checkDrift } from './drift.ts';
import { describeSnapshot, type Provenance, testResultOf, truncated } from './history.ts';
import { addOwnerLabels, hasOwnerLabels } from './objects.ts';
import { type Observed, observe, type Revision } from './observe.ts';
import type { Release } from './release.ts';
import { type Action, actionFor, type Facts, ignoresTests, stateOf } from './state.ts';
import { released, setback, tested, testFailed } from './verdicts.ts';

/** The record whose objects have been given their owner labels. */
const lastLabelled = defineMemory<{ uid?: string }>(() => ({}));
const chartCrds = defineMemory<{ refs: ObjectRef[] }>(() => ({ refs: [] }));

/** Observes the release, names its state and acts, until it is as wanted or has had its one try of this run. */
export class Settling implements Stage {
  readonly release: Release;
  readonly wanted: Wanted;
  readonly #done = new Set<Action['do']>();
  observed: Observed = { history: [], refs: [], origin: 'known' };

  constructor(release: Release, wanted: Wanted) {
    this.release = release;
    this.wanted = wanted;
  }

  async run(): Promise<Outcome> {
    await this.observe();
    for (;;) {
      const facts = this.#facts();
      const action = actionFor(stateOf(facts), facts);
      const { latest } = this.observed;
      if (action.do === 'nothing' && latest) return this.#conclude(latest);
      if (action.do === 'stall' || !this.#mayDo(action)) {
        this.#declareFailed();
        throw setback(this.release, facts, action.do === 'stall' ? action : undefined);
      }
      this.#done.add(action.do);
      await perform(action, facts, this);
    }
  }

  /** After a failure it has what it had before, and still wants what it tried. */
  #declareFailed(): void {
    const { applier, inventory, run } = this.release;
    applier.declare([...inventory, ...[...(run.record.declared ?? [])].flatMap((id) => refOfId(id) ?? [])]);
  }

  /** Anything more waits for the next run, and so for the backoff. */
  #mayDo({ do: next }: Action): boolean {
    const attempts = ['install', 'upgrade', 'rollback', 'uninstall'] as const;
    const isAttempt = next === 'install' || next === 'upgrade';
    return !this.#done.has(next) && !(isAttempt && attempts.some((done) => this.#done.has(done)));
  }

  async observe(provenance?: Provenance): Promise<void> {
    const release = this.release;
    const uidBefore = this.observed.latest?.entry.metadata.uid;
    const observed = await observe(release, this.wanted.values, provenance && { provenance, uidBefore });
    const { latest } = observed;
    if (
      latest &&
      latest.snapshot.namespace !== release.place.namespace &&
      latest.entry.status !== 'uninstalled'
    )
      throw installedElsewhere(latest);
    // A release that someone else made becomes ours only once it is as wanted, or we have changed it.
    const isOurs =
      release.status.history?.length ||
      observed.origin === 'made' ||
      (latest && hasOwnerLabels(latest.entry, release));
    this.observed = observed;
    if (observed.origin === 'foreign') {
      release.clearFailures();
      release.retract('Remediated', 'TestSuccess');
      // It may be a rollback to a revision with post-rendering that the spec has since dropped.
      const { observedPostRenderersDigest, observedCommonMetadataDigest } = release.status;
      if (observedPostRenderersDigest ?? observedCommonMetadataDigest) release.record(UNKNOWN_POST_RENDERING);
    }
    if (isOurs && latest?.snapshot.namespace === release.place.namespace) this.#recordHistory();
  }

  #recordHistory(): void {
    const release = this.release;
    const { history, refs } = this.observed;
    const ignoreTests = ignoresTests(release.spec, release.status.lastAttemptedReleaseAction ?? 'upgrade');
    release.record({
      history: truncated(history, ignoreTests),
      storageNamespace: release.place.storageNamespace,
    });
    if (history[0]?.status !== 'uninstalled') release.recordInventory([...release.inventory, ...refs]);
  }

  #facts(): Facts {
    const { spec, status } = this.release;
    const { latest, history } = this.observed;
    return {
      spec,
      history,
      upToDate: latest !== undefined && this.#isUpToDate(latest),
      interrupted: latest?.description === INTERRUPTED_INSTALL,
      heldByHook: latest?.heldByHook ?? false,
      lastAttempt: status.lastAttemptedReleaseAction ?? 'upgrade',
      failures: { install: status.installFailures ?? 0, upgrade: status.upgradeFailures ?? 0 },
      remediated: this.release.condition('Remediated') !== undefined,
      forced: this.wanted.forced && !this.#done.has('install') && !this.#done.has('upgrade'),
    };
  }

  #isUpToDate({ snapshot, includesValues }: Revision): boolean {
    const { spec, status } = this.release;
    const { chart, values } = this.wanted;
    const digests = postRenderDigests(spec);
    return (
      snapshot.chartName === chart.name &&
      snapshot.chartVersion === chart.version &&
      (spec.upgrade?.preserveValues ? includesValues : snapshot.configDigest === values.digest) &&
      digests.observedPostRenderersDigest === status.observedPostRenderersDigest &&
      digests.observedCommonMetadataDigest === status.observedCommonMetadataDigest
    );
  }

  async #conclude(latest: Revision): Promise<Outcome> {
    const { release } = this;
    const { ctx, spec } = release;
    const [snapshot = latest.snapshot] = this.observed.history;
    const isTakeover = this.observed.origin === 'foreign';
    await this.#label(latest);
    this.#recordHistory();
    if (isTakeover) {
      await ctx.persist();
      ctx.event('Normal', 'ReleaseAdopted', `Took over the release ${describeSnapshot(snapshot)} as it is`);
    }
    await this.#sweep(latest);
    release.retract('Remediated');
    release.tell('Released', 'True', released(snapshot));
    const hasFailedTests = testResultOf(snapshot) === 'failed';
    if (!spec.test?.enable) release.retract('TestSuccess');
    else if (!hasFailedTests) release.tell('TestSuccess', 'True', tested(snapshot));

    const fight = await ctx.step('DriftCorrectionFailed', () => checkDrift(release, latest));
    const testsCount = spec.test?.enable && !spec.test.ignoreFailures;
    if (testsCount && hasFailedTests) {
      const { reason, message } =
        release.condition('TestSuccess') ?? testFailed(snapshot, 'a test hook failed');
      return waiting(reason, message, { quiet: true });
    }
    if (fight) return fight;
    const { reason, message } = testsCount ? tested(snapshot) : released(snapshot);
    return ready(message, { reason, quiet: isTakeover || this.#done.size > 0 });
  }

  async #label({ labelled, refs, entry }: Revision): Promise<void> {
    const memory = this.release.ctx.memory(lastLabelled);
    if (labelled || memory.uid === entry.metadata.uid) return;
    const unread = await addOwnerLabels(refs, this.release);
    if (unread.length === 0) memory.uid = entry.metadata.uid;
  }

  /** Leaves the inventory with the objects of the deployed revision and the CRDs of its chart. */
  async #sweep({ refs }: Revision): Promise<void> {
    const { release, wanted } = this;
    const others = without(release.inventory, refs);
    const memory = release.ctx.memory(chartCrds);
    if (others.some((ref) => groupKindOf(ref) === CRD) && without(others, memory.refs).length > 0)
      memory.refs = (await crdsOf(await wanted.chart.open(), wanted.values.values)).map(refOf);
    const stale = without(others, memory.refs);
    const staying = [...refs, ...without(others, stale)];
    release.applier.declare(staying);
    release.ctx.memory(adopted).clear();
    const { remaining, failure } = await sweep(stale, release, { cause: 'prune', staying });
    release.recordInventory(without(release.inventory, without(stale, remaining)));
    if (failure) throw failure;
  }
}

function installedElsewhere({ snapshot, entry }: Revision): Failure {
  const message = `${entry.metadata.namespace} already stores a release ${snapshot.name}, which is installed in ${snapshot.namespace}`;
  return new Failure('ReleaseConflict', message, {
    fix: 'Set spec.targetNamespace to that namespace, or set another spec.releaseName',
  });
}
