import { getOrInsert } from '../../base/collections.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { valueAt } from '../../base/json.ts';
import { groupKindOf, type KubeObject, keyOf, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { isNewer } from '../../clients/kube/informer.ts';
import type { TargetCluster } from '../credentials/cluster.ts';
import { labelledOwner } from './conventions.ts';
import { MAX_CONCURRENT_REQUESTS } from './order.ts';
import { ownValuesDigest, settableValues, shortDigest } from './ssa/digests.ts';
import { withObjectErrors } from './ssa/errors.ts';
import { type AppliedWatches, summarizeObject, type WatchSubscription } from './watches.ts';

/** With fewer objects of one kind and namespace, single reads cost the server less than a list. */
const MIN_LISTED = 10;
const PAGE_SIZE = 100;

/** An object's state when it last matched the desired state. */
interface Baseline {
  digest: string;
  /** Absent for an object that is skipped, and need not exist. */
  summary: KubeObject | undefined;
  digestField: 'ownFields' | 'content';
  /** A digest of the values that `digestField` covers. */
  values: string | undefined;
  /** When a direct read from the API server last confirmed this state. */
  readAt: number;
}

/** Watches one applied object, and wakes its owner when it drifts from its baseline. */
export class TrackedObject {
  readonly ref: ObjectRef;
  /** A Job with a TTL. As in Flux, it is recreated at the next interval, not as soon as it is deleted. */
  expires = false;
  /** The version at which it was found healthy. */
  healthyAt: string | undefined;
  /** The owner's health check failed on this object, so a status change wakes the owner too. */
  unhealthy = false;
  /** The label selector that finds it with the rest of its owner's objects. */
  selector: string | undefined;
  /** The API server has shown drift. Only `setBaseline` resets this. */
  hasDrifted = false;
  readonly #watches: AppliedWatches;
  readonly #wake: () => void;
  #subscription: WatchSubscription | undefined;
  #baseline: Baseline | undefined;
  /** True during a compare or write, when watch events may come from our own write. */
  #isApplying = false;
  #deletedUid: string | undefined;
  /** The watch's copy before the last direct read. The read's result overrides it, whatever their versions. */
  #seenBeforeRead: KubeObject | undefined;
  #status: string | undefined;

  constructor(ref: ObjectRef, watches: AppliedWatches, wake: () => void) {
    this.ref = ref;
    this.#watches = watches;
    this.#wake = wake;
  }

  get digest(): string | undefined {
    return this.#baseline?.digest;
  }

  get uid(): string | undefined {
    return this.#baseline?.summary?.metadata.uid;
  }

  /** The newest version that the watch or our own write has shown. Undefined if the watch doesn't have it. */
  get version(): string | undefined {
    const [seen, settled] = [this.#subscription?.latest(), this.#baseline?.summary];
    return (seen && settled && !this.#isAfterBaseline(seen) ? settled : seen)?.metadata.resourceVersion;
  }

  /** Call before reading or writing the object, so that no change before `setBaseline` is missed. */
  async beginApply(target: TargetCluster): Promise<void> {
    this.#isApplying = true;
    this.#deletedUid = undefined;
    this.#subscription ??= await this.#watches.subscribe(target, this.ref, (before, after) =>
      this.#onChange(before, after),
    );
    this.expectRead();
  }

  /** `exact` means that we manage every field that we set. */
  setBaseline(
    desired: { object: KubeObject; digest: string },
    live: KubeObject | undefined,
    exact: boolean,
  ): void {
    const summary = live && summarizeObject(live, this.#watches.conventions);
    const digestField = exact ? 'ownFields' : 'content';
    const values = live && this.#valuesOf(live, digestField);
    this.#baseline = { digest: desired.digest, summary, digestField, values, readAt: performance.now() };
    const { conventions } = this.#watches;
    const owner = live && labelledOwner(live, conventions);
    this.selector = owner && `${conventions.group}/name=${owner.name}`;
    this.hasDrifted = false;
    if (summary) this.#checkWatch(summary);
    this.#isApplying = false;
    this.expires =
      groupKindOf(this.ref) === 'batch/Job' &&
      valueAt(desired.object, 'spec', 'ttlSecondsAfterFinished') !== undefined;
    const seen = this.#subscription?.latest();
    if (seen ? this.#differs(seen) : this.#wasDeleted()) this.#wake();
  }

  /** Whether the object matches its baseline. Reads it if `isDue`, else trusts the watch. Never writes. */
  async isInSync(kube: KubeClient, routine: boolean, intervalMs: number): Promise<boolean> {
    if (this.isDue(routine, intervalMs)) {
      await this.read(kube);
      return !this.hasDrifted;
    }
    if (!this.#baseline || this.#isApplying || this.hasDrifted) return false;
    if (!this.#baseline.summary) return true;
    const seen = this.#subscription?.latest() ?? (await this.#readMetadata(kube));
    return seen ? !this.#differs(seen) : this.expires && !routine;
  }

  /**
   * Whether a direct read is due. It goes by age, because each commit also triggers a routine run, and
   * because a steady stream of changes leaves no routine runs at all.
   */
  isDue(routine: boolean, intervalMs: number): boolean {
    if (!this.#baseline?.summary || this.#isApplying || this.hasDrifted) return false;
    const ageMs = performance.now() - this.#baseline.readAt;
    return ageMs >= (routine ? intervalMs / 2 : intervalMs);
  }

  /** Call before the request whose answer goes to `confirm`. */
  expectRead(): void {
    this.#seenBeforeRead = this.#subscription?.latest();
  }

  async read(kube: KubeClient): Promise<void> {
    this.expectRead();
    this.confirm(await withObjectErrors(this.ref, () => kube.get(this.ref)));
  }

  /** Compares a live object with the baseline. Versions are not trusted, since an etcd restore reuses them. */
  confirm(live: KubeObject | undefined): void {
    const baseline = this.#baseline;
    if (!baseline?.summary) return;
    const { summary: settled, digestField } = baseline;
    const seen = live && summarizeObject(live, this.#watches.conventions);
    const isSame =
      seen?.[digestField] === settled[digestField] &&
      live &&
      this.#valuesOf(live, digestField) === baseline.values;
    // As in Flux, fields that kubectl added are removed at the interval. Sooner would cancel a rollout restart.
    this.hasDrifted = !seen || !isSame || Boolean(seen.hasOverriddenFields && !settled.hasOverriddenFields);
    const watched = this.#subscription?.latest();
    if (watched && watched[digestField] !== seen?.[digestField] && !isNewer(watched, settled))
      this.#subscription?.relist();
    if (!live || !seen) return;
    this.#checkWatch(seen);
    const status = shortDigest(live.status);
    if (status !== this.#status) this.healthyAt = undefined;
    this.#status = status;
    if (!this.hasDrifted) Object.assign(baseline, { summary: seen, readAt: performance.now() });
  }

  wakeOnChangeFrom(evaluated: KubeObject | undefined): void {
    this.unhealthy = true;
    const seen = this.#subscription?.latest();
    if (seen && evaluated && seen !== this.#seenBeforeRead && isNewer(seen, evaluated)) this.#wake();
  }

  close(): void {
    this.#subscription?.close();
  }

  async #readMetadata(kube: KubeClient): Promise<KubeObject | undefined> {
    const live = await withObjectErrors(this.ref, () => kube.get(this.ref, { metadataOnly: true }));
    return live && summarizeObject(live, this.#watches.conventions);
  }

  #differs(seen: KubeObject): boolean {
    const { summary, digestField = 'content' } = this.#baseline ?? {};
    return summary !== undefined && this.#isAfterBaseline(seen) && seen[digestField] !== summary[digestField];
  }

  #isAfterBaseline(seen: KubeObject): boolean {
    const summary = this.#baseline?.summary;
    return summary !== undefined && seen !== this.#seenBeforeRead && isNewer(seen, summary);
  }

  #valuesOf(live: KubeObject, digestField: Baseline['digestField']): string {
    return digestField === 'ownFields'
      ? ownValuesDigest(live, this.#watches.conventions)
      : shortDigest(settableValues(live));
  }

  /** If the watch was ahead of a later read, the cluster was restored, and the watch must relist. */
  #checkWatch(answer: KubeObject): void {
    if (this.#seenBeforeRead && isNewer(this.#seenBeforeRead, answer)) this.#subscription?.relist();
  }

  #wasDeleted(): boolean {
    return this.#deletedUid !== undefined && this.#deletedUid === this.uid && !this.expires;
  }

  #onChange(before: KubeObject | undefined, after: KubeObject | undefined): void {
    if (!after) this.#deletedUid = before?.metadata.uid;
    if (this.#isApplying) return;
    const wentBack = before && after && !isNewer(after, before);
    if (wentBack && after.metadata.resourceVersion !== this.#baseline?.summary?.metadata.resourceVersion)
      this.hasDrifted = true;
    if (
      this.unhealthy ||
      (wentBack && this.hasDrifted) ||
      (after ? this.#differs(after) : this.#wasDeleted())
    )
      this.#wake();
    this.unhealthy = false;
  }
}

/** The objects that one owner has applied. Keep it in the owner's memory, and close it with that. */
export class DriftDetector {
  readonly #watches: AppliedWatches;
  readonly #wake: () => void;
  readonly #tracked = new Map<string, TrackedObject>();

  constructor(watches: AppliedWatches, wake: () => void) {
    this.#watches = watches;
    this.#wake = wake;
  }

  get(id: string): TrackedObject | undefined {
    return this.#tracked.get(id);
  }

  hasUid(uid: string | undefined): boolean {
    for (const tracked of this.#tracked.values()) if (uid && tracked.uid === uid) return true;
    return false;
  }

  track(id: string, ref: ObjectRef): TrackedObject {
    if (this.#tracked.get(id)?.ref.apiVersion !== ref.apiVersion) this.forget(id);
    return getOrInsert(this.#tracked, id, () => new TrackedObject(ref, this.#watches, this.#wake));
  }

  /** As `TrackedObject.isInSync` for all objects, with batched requests. */
  async isInSync(kube: KubeClient, routine: boolean, intervalMs: number): Promise<boolean> {
    const due: TrackedObject[] = [];
    for (const tracked of this.#tracked.values()) {
      if (tracked.isDue(routine, intervalMs)) due.push(tracked);
      else if (!(await tracked.isInSync(kube, routine, intervalMs))) return false;
    }
    await mapLimited(await confirmByList(due, kube), MAX_CONCURRENT_REQUESTS, (tracked) =>
      tracked.read(kube),
    );
    return !due.some((tracked) => tracked.hasDrifted);
  }

  forget(id: string): void {
    this.#tracked.get(id)?.close();
    this.#tracked.delete(id);
  }

  keepOnly(ids: ReadonlySet<string>): void {
    for (const id of this.#tracked.keys()) if (!ids.has(id)) this.forget(id);
  }

  close(): void {
    this.keepOnly(new Set());
  }
}

/** Confirms large groups of objects with one list each, and returns the objects still to be read. */
async function confirmByList(due: readonly TrackedObject[], kube: KubeClient): Promise<TrackedObject[]> {
  const groups = new Map<string, Map<string, TrackedObject>>();
  for (const tracked of due) {
    const { ref, selector } = tracked;
    const key = [ref.apiVersion, ref.kind, ref.namespace, selector].join(' ');
    getOrInsert(groups, key, () => new Map()).set(keyOf(ref), tracked);
  }
  for (const group of groups.values()) {
    const [first] = group.values();
    if (!first?.selector || group.size < MIN_LISTED) continue;
    const options = { namespace: first.ref.namespace, labelSelector: first.selector, limit: PAGE_SIZE };
    for (const tracked of group.values()) tracked.expectRead();
    const list = async () => {
      for await (const { items } of kube.pages(first.ref, options)) {
        for (const live of items) {
          group.get(keyOf(live.metadata))?.confirm(live);
          group.delete(keyOf(live.metadata));
        }
      }
    };
    // On failure, fall back to single reads, which name the object in errors and need no right to list.
    await list().catch(() => kube.signal.throwIfAborted());
  }
  return [...groups.values()].flatMap((group) => [...group.values()]);
}
