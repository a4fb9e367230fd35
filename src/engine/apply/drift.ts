import { mapLimited } from '../../base/concurrency.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, keyOf, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { isNewer } from '../../clients/kube/informer.ts';
import type { Target } from '../credentials/cluster.ts';
import { labelledOwner } from './conventions.ts';
import { groupKindOf } from './order.ts';
import { about } from './ssa/errors.ts';
import { allValuesStamp, ownValuesStamp, stamp } from './ssa/stamps.ts';
import { type Subscription, sightingOf, type Watches } from './watches.ts';

const READS_AT_ONCE = 4;
/** Fewer objects of one kind and namespace are read one by one, which costs the server less than a search. */
const MIN_LISTED = 10;
const PAGE_SIZE = 100;

/** How an object stood when it last matched what is wanted. */
interface Baseline {
  digest: string;
  /** Absent for an object that is skipped, and need not exist. */
  sighting: KubeObject | undefined;
  mark: 'ownFields' | 'content';
  /** A stamp of the values that `mark` stands for. */
  values: string | undefined;
  /** When the API server itself last showed it so. */
  readAt: number;
}

/** Follows one applied object, and wakes its owner when it leaves its baseline. */
export class Tracked {
  readonly ref: ObjectRef;
  /** A Job that Kubernetes deletes when it has run. As in Flux it comes back at the interval, not at once. */
  expires = false;
  /** The version at which it was found healthy. */
  healthyAt: string | undefined;
  /** Its owner has failed on its health, so a change of status is news too. */
  unhealthy = false;
  /** The label selector that finds it with the rest of its owner's objects. */
  selector: string | undefined;
  readonly #watches: Watches;
  readonly #wake: () => void;
  #subscription: Subscription | undefined;
  #baseline: Baseline | undefined;
  /** While it is being compared or written, what the watch shows may be our own doing. */
  #inHand = false;
  #deletedUid: string | undefined;
  /** What the watch showed before we last asked the API server. The answer outranks it, whatever their versions. */
  #outranked: KubeObject | undefined;
  #hasDeparted = false;
  #status: string | undefined;

  constructor(ref: ObjectRef, watches: Watches, wake: () => void) {
    this.ref = ref;
    this.#watches = watches;
    this.#wake = wake;
  }

  get digest(): string | undefined {
    return this.#baseline?.digest;
  }

  get uid(): string | undefined {
    return this.#baseline?.sighting?.metadata.uid;
  }

  /** The newest version that the watch or our own write has shown. Undefined if the watch doesn't have it. */
  get version(): string | undefined {
    const [seen, settled] = [this.#subscription?.latest(), this.#baseline?.sighting];
    return (seen && settled && !this.#isNews(seen) ? settled : seen)?.metadata.resourceVersion;
  }

  /** Call before reading or writing it, so that nothing between then and `settle` is missed. */
  async take(target: Target): Promise<void> {
    this.#inHand = true;
    this.#deletedUid = undefined;
    this.#subscription ??= await this.#watches.subscribe(target, this.ref, (before, after) =>
      this.#onChange(before, after),
    );
    this.expectRead();
  }

  /** `exact` says that we hold every field that we set. */
  settle(
    desired: { object: KubeObject; digest: string },
    live: KubeObject | undefined,
    exact: boolean,
  ): void {
    const sighting = live && sightingOf(live, this.#watches.conventions);
    const mark = exact ? 'ownFields' : 'content';
    const values = live && this.#valuesOf(live, mark);
    this.#baseline = { digest: desired.digest, sighting, mark, values, readAt: performance.now() };
    const { conventions } = this.#watches;
    const owner = live && labelledOwner(live, conventions);
    this.selector = owner && `${conventions.group}/name=${owner.name}`;
    this.#hasDeparted = false;
    if (sighting) this.#checkWatch(sighting);
    this.#inHand = false;
    this.expires =
      groupKindOf(this.ref) === 'batch/Job' &&
      valueAt(desired.object, 'spec', 'ttlSecondsAfterFinished') !== undefined;
    const seen = this.#subscription?.latest();
    if (seen ? this.#departs(seen) : this.#wasDeleted()) this.#wake();
  }

  /** The API server has shown it to differ, which only `settle` undoes. */
  get hasDeparted(): boolean {
    return this.#hasDeparted;
  }

  /** Whether it is as we left it. A routine run asks the API server; any other believes the watch. Never a write. */
  async holds(kube: KubeClient, routine: boolean, intervalMs: number): Promise<boolean> {
    if (this.isDue(routine, intervalMs)) {
      await this.read(kube);
      return !this.#hasDeparted;
    }
    if (!this.#baseline || this.#inHand || this.#hasDeparted) return false;
    if (!this.#baseline.sighting) return true;
    const seen = this.#subscription?.latest() ?? (await this.#readMetadata(kube));
    return seen ? !this.#departs(seen) : this.expires && !routine;
  }

  /**
   * Whether the API server must be asked. That doesn't follow each commit, which also brings
   * a routine run, and isn't put off by a stream of changes, which leaves none.
   */
  isDue(routine: boolean, intervalMs: number): boolean {
    if (!this.#baseline?.sighting || this.#inHand || this.#hasDeparted) return false;
    const ageMs = performance.now() - this.#baseline.readAt;
    return ageMs >= (routine ? intervalMs / 2 : intervalMs);
  }

  /** Call before the request whose answer goes to `confirm`. */
  expectRead(): void {
    this.#outranked = this.#subscription?.latest();
  }

  async read(kube: KubeClient): Promise<void> {
    this.expectRead();
    this.confirm(await about(this.ref, () => kube.get(this.ref)));
  }

  /** Compares what the API server holds now with the baseline. No version is trusted: a restore reuses them. */
  confirm(live: KubeObject | undefined): void {
    const baseline = this.#baseline;
    if (!baseline?.sighting) return;
    const { sighting: settled, mark } = baseline;
    const seen = live && sightingOf(live, this.#watches.conventions);
    const isSame = seen?.[mark] === settled[mark] && live && this.#valuesOf(live, mark) === baseline.values;
    // Fields that kubectl added go at the interval, as in Flux. Any sooner would cancel a rollout restart.
    this.#hasDeparted = !seen || !isSame || Boolean(seen.untidy && !settled.untidy);
    const watched = this.#subscription?.latest();
    if (watched && watched[mark] !== seen?.[mark] && !isNewer(watched, settled)) this.#subscription?.relist();
    if (!live || !seen) return;
    this.#checkWatch(seen);
    const status = stamp(live.status);
    if (status !== this.#status) this.healthyAt = undefined;
    this.#status = status;
    if (!this.#hasDeparted) Object.assign(baseline, { sighting: seen, readAt: performance.now() });
  }

  wakeOnChangeFrom(judged: KubeObject | undefined): void {
    this.unhealthy = true;
    const seen = this.#subscription?.latest();
    if (seen && judged && seen !== this.#outranked && isNewer(seen, judged)) this.#wake();
  }

  close(): void {
    this.#subscription?.close();
  }

  async #readMetadata(kube: KubeClient): Promise<KubeObject | undefined> {
    const live = await about(this.ref, () => kube.get(this.ref, { metadataOnly: true }));
    return live && sightingOf(live, this.#watches.conventions);
  }

  #departs(seen: KubeObject): boolean {
    const { sighting, mark = 'content' } = this.#baseline ?? {};
    return sighting !== undefined && this.#isNews(seen) && seen[mark] !== sighting[mark];
  }

  #isNews(seen: KubeObject): boolean {
    const sighting = this.#baseline?.sighting;
    return sighting !== undefined && seen !== this.#outranked && isNewer(seen, sighting);
  }

  #valuesOf(live: KubeObject, mark: Baseline['mark']): string {
    return mark === 'ownFields' ? ownValuesStamp(live, this.#watches.conventions) : allValuesStamp(live);
  }

  /** A watch that was ahead of a later answer follows a history that the cluster has lost. */
  #checkWatch(answer: KubeObject): void {
    if (this.#outranked && isNewer(this.#outranked, answer)) this.#subscription?.relist();
  }

  #wasDeleted(): boolean {
    return this.#deletedUid !== undefined && this.#deletedUid === this.uid && !this.expires;
  }

  #onChange(before: KubeObject | undefined, after: KubeObject | undefined): void {
    if (!after) this.#deletedUid = before?.metadata.uid;
    if (this.#inHand) return;
    const wentBack = before && after && !isNewer(after, before);
    if (wentBack && after.metadata.resourceVersion !== this.#baseline?.sighting?.metadata.resourceVersion)
      this.#hasDeparted = true;
    if (
      this.unhealthy ||
      (wentBack && this.#hasDeparted) ||
      (after ? this.#departs(after) : this.#wasDeleted())
    )
      this.#wake();
    this.unhealthy = false;
  }
}

/** The objects that one owner has applied. Keep it in the owner's memory, and close it with that. */
export class Drift {
  readonly #watches: Watches;
  readonly #wake: () => void;
  readonly #tracked = new Map<string, Tracked>();

  constructor(watches: Watches, wake: () => void) {
    this.#watches = watches;
    this.#wake = wake;
  }

  get(id: string): Tracked | undefined {
    return this.#tracked.get(id);
  }

  hasUid(uid: string | undefined): boolean {
    for (const tracked of this.#tracked.values()) if (uid && tracked.uid === uid) return true;
    return false;
  }

  track(id: string, ref: ObjectRef): Tracked {
    if (this.#tracked.get(id)?.ref.apiVersion !== ref.apiVersion) this.forget(id);
    const tracked = this.#tracked.get(id) ?? new Tracked(ref, this.#watches, this.#wake);
    this.#tracked.set(id, tracked);
    return tracked;
  }

  /** As `Tracked.holds` for all, in few requests. */
  async holds(kube: KubeClient, routine: boolean, intervalMs: number): Promise<boolean> {
    const due: Tracked[] = [];
    for (const tracked of this.#tracked.values()) {
      if (tracked.isDue(routine, intervalMs)) due.push(tracked);
      else if (!(await tracked.holds(kube, routine, intervalMs))) return false;
    }
    await mapLimited(await unlisted(due, kube), READS_AT_ONCE, (tracked) => tracked.read(kube));
    return !due.some((tracked) => tracked.hasDeparted);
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

/** Confirms those that are worth a list, and returns the rest. */
async function unlisted(due: readonly Tracked[], kube: KubeClient): Promise<Tracked[]> {
  const groups = new Map<string, Map<string, Tracked>>();
  for (const tracked of due) {
    const { ref, selector } = tracked;
    const key = [ref.apiVersion, ref.kind, ref.namespace, selector].join(' ');
    groups.set(key, (groups.get(key) ?? new Map<string, Tracked>()).set(keyOf(ref), tracked));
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
    // Reading each in turn then names the object in an error, and needs no right to list.
    await list().catch(() => kube.signal.throwIfAborted());
  }
  return [...groups.values()].flatMap((group) => [...group.values()]);
}
