import { valueAt } from '../base/json.ts';
import type { KubeObject, ObjectRef } from '../base/objects.ts';
import type { Target } from '../credentials/cluster.ts';
import type { KubeClient } from '../kube/client.ts';
import { isNewer } from '../kube/informer.ts';
import { about } from './errors.ts';
import { groupKindOf } from './order.ts';
import { type Subscription, sightingOf, type Watches } from './watches.ts';

/** How an object stood when it last matched what is wanted. */
interface Baseline {
  digest: string;
  /** Absent for an object that is skipped, and need not exist. */
  sighting: KubeObject | undefined;
  mark: 'ownFields' | 'content';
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
  readonly #watches: Watches;
  readonly #wake: () => void;
  #subscription: Subscription | undefined;
  #baseline: Baseline | undefined;
  /** While it is being compared or written, what the watch shows may be our own doing. */
  #inHand = false;
  #deletedUid: string | undefined;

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
    return (seen && settled && isNewer(settled, seen) ? settled : seen)?.metadata.resourceVersion;
  }

  /** Call before reading or writing it, so that nothing between then and `settle` is missed. */
  async take(target: Target): Promise<void> {
    this.#inHand = true;
    this.#deletedUid = undefined;
    this.#subscription ??= await this.#watches.subscribe(target, this.ref, (before, after) =>
      this.#onChange(before, after),
    );
  }

  /** `exact` says that we hold every field that we set. */
  settle(
    desired: { object: KubeObject; digest: string },
    live: KubeObject | undefined,
    exact: boolean,
  ): void {
    const sighting = live && sightingOf(live, this.#watches.conventions);
    this.#baseline = { digest: desired.digest, sighting, mark: exact ? 'ownFields' : 'content' };
    this.#inHand = false;
    this.expires =
      groupKindOf(this.ref) === 'batch/Job' &&
      valueAt(desired.object, 'spec', 'ttlSecondsAfterFinished') !== undefined;
    const seen = this.#subscription?.latest();
    if (seen ? this.#departs(seen) : this.#wasDeleted()) this.#wake();
  }

  /** Whether it is as we left it. That costs no request while the watch has it, and never a write. */
  async holds(kube: KubeClient, routine: boolean): Promise<boolean> {
    const settled = this.#baseline?.sighting;
    if (!this.#baseline || this.#inHand) return false;
    if (!settled) return true;
    const seen = this.#subscription?.latest() ?? (await this.#read(kube));
    if (!seen) return this.expires && !routine;
    // Fields that kubectl added go at the interval, as in Flux. Any sooner would cancel a rollout restart.
    const hasNewLitter = routine && seen.untidy && !settled.untidy && isNewer(seen, settled);
    return !this.#departs(seen) && !hasNewLitter;
  }

  wakeOnChangeFrom(judged: KubeObject | undefined): void {
    this.unhealthy = true;
    const seen = this.#subscription?.latest();
    if (seen && judged && isNewer(seen, judged)) this.#wake();
  }

  close(): void {
    this.#subscription?.close();
  }

  async #read(kube: KubeClient): Promise<KubeObject | undefined> {
    const live = await about(this.ref, () => kube.get(this.ref, { metadataOnly: true }));
    return live && sightingOf(live, this.#watches.conventions);
  }

  #departs(seen: KubeObject): boolean {
    const { sighting, mark = 'content' } = this.#baseline ?? {};
    return sighting !== undefined && isNewer(seen, sighting) && seen[mark] !== sighting[mark];
  }

  #wasDeleted(): boolean {
    return this.#deletedUid !== undefined && this.#deletedUid === this.uid && !this.expires;
  }

  #onChange(before: KubeObject | undefined, after: KubeObject | undefined): void {
    if (!after) this.#deletedUid = before?.metadata.uid;
    if (this.#inHand) return;
    if (this.unhealthy || (after ? this.#departs(after) : this.#wasDeleted())) this.#wake();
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

  async holds(kube: KubeClient, routine: boolean): Promise<boolean> {
    for (const tracked of this.#tracked.values()) if (!(await tracked.holds(kube, routine))) return false;
    return true;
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
