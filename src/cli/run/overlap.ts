import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { selectorOf } from '../../api/selectors.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, keyOf, type ObjectName, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { Informer } from '../../clients/kube/informer.ts';
import type { Environment } from '../../runtime/environment.ts';
import { REPEAT_WARNING_MS } from '../../runtime/events.ts';
import { LEASE } from '../../runtime/leader.ts';
import type { Loop } from '../../runtime/loop.ts';
import { scopeMatcher } from './instance-scope.ts';

export const LEASE_LABELS = { 'app.kubernetes.io/name': 'fairlead' };
/** Its value is the leader's `InstanceScope`, as JSON. */
export const SCOPE_ANNOTATION = 'fairlead.dev/share';
/** Each Lease is checked at most this often. */
const MIN_CHECK_INTERVAL_MS = 4000;

// Anyone who can write a Lease can set this annotation, so it is untrusted and its size is limited.
const scopeSchema = z.object({
  controllers: z.array(z.string()).max(16),
  namespaces: z.string().max(4096),
  selector: z.string().max(4096),
});

/**
 * Warns while another instance handles some of our objects. A Lease is checked only when it is renewed, which
 * ignores those of dead instances. The check uses real objects, since two patterns can't be compared.
 */
export function reportOverlaps(
  env: Environment,
  own: Required<ObjectName>,
  loops: () => readonly Loop[],
): void {
  const checked = new LRUCache<string, true>({ max: 256, ttl: MIN_CHECK_INTERVAL_MS });
  const warned = new LRUCache<string, true>({ max: 256, ttl: REPEAT_WARNING_MS });
  const checkLease = (lease: KubeObject) => {
    const key = keyOf(lease.metadata);
    if (key === keyOf(own) || !valueAt(lease, 'spec', 'holderIdentity') || checked.has(key)) return;
    checked.set(key, true);
    const shared = overlappingObjects(lease, loops());
    if (shared.length === 0 || warned.has(key)) return;
    warned.set(key, true);
    recordOverlap(env, own, lease, shared);
  };

  const { exactNames } = env.settings.namespaces;
  const labelSelector = selectorOf(LEASE_LABELS);
  for (const namespace of exactNames ? new Set([own.namespace, ...exactNames]) : [undefined]) {
    const leases = new Informer(env.kube, LEASE, { namespace, labelSelector, log: env.log });
    leases.subscribe((before, after) => before && after && checkLease(after));
  }
}

function overlappingObjects(lease: KubeObject, loops: readonly Loop[]): string[] {
  try {
    const isTheirs = scopeMatcher(
      scopeSchema.parse(JSON.parse(lease.metadata.annotations?.[SCOPE_ANNOTATION] ?? '')),
    );
    const ours = loops.filter(({ definition }) => !definition.unsharded).flatMap((loop) => loop.objects());
    return ours.filter(isTheirs).map((object) => formatRef(refOf(object)));
  } catch {
    // The annotation is invalid, so no Fairlead instance wrote it.
    return [];
  }
}

/** Warns on both Leases, since an instance with only Roles may not see ours. Its event omits object names. */
function recordOverlap(
  { events }: Environment,
  own: ObjectName,
  theirs: KubeObject,
  shared: readonly string[],
): void {
  const sides = [
    [{ ...LEASE, ...own }, theirs.metadata, shortList(shared)],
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
