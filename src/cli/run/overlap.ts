import { z } from 'zod';
import { valueAt } from '../../base/json.ts';
import { Lru } from '../../base/lru.ts';
import { type KubeObject, keyOf, labelOf, type ObjectName, refOf } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import { Informer } from '../../clients/kube/informer.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { Loop } from '../../runtime/loop.ts';
import { LEASE, LEASE_LABELS, SHARE } from './lease-metadata.ts';
import { membershipOf } from './share.ts';

/** A renewal sooner than this after the last that we judged isn't judged. */
const SHORTEST_GAP_MS = 4000;
/** Kubernetes forgets an event after an hour. */
const REPEAT_MS = 30 * 60_000;

// Whoever can write a Lease can write this, so it is bounded and proves nothing.
const shareSchema = z.object({
  controllers: z.array(z.string()).max(16),
  namespaces: z.string().max(4096),
  selector: z.string().max(4096),
});

/**
 * Warns while another instance claims objects that we handle. It judges a Lease when it is renewed, so
 * one that a dead instance left counts for nothing, and by real objects, since two patterns can't be compared.
 */
export function reportOverlaps(
  env: Environment,
  own: Required<ObjectName>,
  loops: () => readonly Loop[],
): void {
  const judgedAt = new Lru<string, number>(256);
  const toldAt = new Lru<string, number>(256);
  const isRecent = (times: typeof toldAt, key: string, spanMs: number) => {
    if (performance.now() - (times.get(key) ?? -Infinity) < spanMs) return true;
    times.set(key, performance.now());
    return false;
  };
  const judge = (lease: KubeObject) => {
    const key = keyOf(lease.metadata);
    if (key === keyOf(own) || !valueAt(lease, 'spec', 'holderIdentity')) return;
    if (isRecent(judgedAt, key, SHORTEST_GAP_MS)) return;
    const shared = claimedBy(lease, loops());
    if (shared.length > 0 && !isRecent(toldAt, key, REPEAT_MS)) tell(env, own, lease, shared);
  };

  const { exactNames } = env.settings.namespaces;
  const labelSelector = Object.entries(LEASE_LABELS)
    .map((label) => label.join('='))
    .join();
  for (const namespace of exactNames ? new Set([own.namespace, ...exactNames]) : [undefined]) {
    const leases = new Informer(env.kube, LEASE, { namespace, labelSelector, log: env.log });
    leases.subscribe((before, after) => before && after && judge(after));
  }
}

function claimedBy(lease: KubeObject, loops: readonly Loop[]): string[] {
  try {
    const isTheirs = membershipOf(shareSchema.parse(JSON.parse(lease.metadata.annotations?.[SHARE] ?? '')));
    const ours = loops.filter(({ definition }) => !definition.unsharded).flatMap((loop) => loop.objects());
    return ours.filter(isTheirs).map((object) => labelOf(refOf(object)));
  } catch {
    // No instance wrote that share.
    return [];
  }
}

/** The other side may hold only Roles, and so not see us. It is told too, without the names of our objects. */
function tell({ events }: Environment, own: ObjectName, theirs: KubeObject, shared: readonly string[]): void {
  const sides = [
    [{ ...LEASE, ...own }, theirs.metadata, some(shared)],
    [{ ...refOf(theirs), uid: theirs.metadata.uid }, own, 'some objects of this one'],
  ] as const;
  for (const [object, other, what] of sides) {
    const message =
      `the instance with the Lease ${keyOf(other)} also handles ${what}. ` +
      'Keep them apart with --watch-namespaces, --watch-label-selector or --controllers';
    events.record({
      object,
      type: 'Warning',
      reason: 'InstancesOverlap',
      message,
      metadata: {},
      controller: 'fairlead',
    });
  }
}
