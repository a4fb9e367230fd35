import { ImageRepository } from '../../api/image-repository.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { timestamp } from '../../base/objects.ts';
import { canonicalImageName } from '../../clients/oci/name.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import { exclusionsOf, openImageRepository, scanTags } from '../../engine/images/select/scan-tags.ts';
import { MIN_INTERVAL_MS, parseInterval } from '../../runtime/interval.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import type { ScanStore } from './scan-store.ts';
import { validate } from './validate.ts';

const SAMPLE_SIZE = 10;
/** Objects created or changed within this time share one scan, and later one more to catch up. */
const BURST_MS = 10_000;

interface Freshness {
  uid?: string;
  /** When the object last changed. A scan from before then is used for at most `BURST_MS`. */
  changedAt: number;
  /** When the last reconcile request or failure happened. A scan from before then is never reused. */
  notBefore: number;
}

export function imageRepositories(scans: ScanStore, mirrors: Mirrors): LoopDefinition {
  const freshness = defineMemory<Freshness>(
    () => ({ changedAt: 0, notBefore: 0 }),
    ({ uid }) => scans.delete(uid),
  );

  return defineReconciler(ImageRepository, {
    controller: 'image-reflector-controller',
    validate,

    async reconcile({ metadata: { uid }, spec }, ctx) {
      const now = performance.now();
      const fresh = Object.assign(ctx.memory(freshness), { uid });
      if (!ctx.routine) fresh.changedAt = now;
      if (ctx.requested) fresh.notBefore = now;
      const intervalMs = parseInterval(spec.interval);
      const lifetimeOf = (startedAt: number) =>
        startedAt < fresh.changedAt ? Math.min(BURST_MS, intervalMs) : intervalMs;

      const last = scans.get({ uid, spec })?.list.startedAt ?? 0;
      // A little short of the lifetime, since timers may fire early.
      const since = Math.max(fresh.notBefore, now - 0.9 * lifetimeOf(last));
      const repository = await openImageRepository(spec, registryContext(ctx, mirrors));
      const scan = await ctx
        .idle(() => scanTags(repository, spec, ctx.signal, since))
        .catch((error: unknown) => {
          fresh.notBefore = now;
          throw error;
        });

      scans.set({ uid, spec }, scan);
      const { tags, revision, list } = scan;
      const ageMs = performance.now() - list.startedAt;
      ctx.record({
        canonicalImageName: canonicalImageName(repository.image),
        observedExclusionList: exclusionsOf(spec),
        lastScanResult: {
          revision,
          tagCount: tags.length,
          latestTags: tags.length > 0 ? tags.slice(0, SAMPLE_SIZE) : undefined,
          scanTime: timestamp(new Date(Date.now() - ageMs)),
        },
      });
      // Counted from the scan's start, so that objects that shared it come due together and share the next.
      const requeueAfterMs = Math.max(lifetimeOf(list.startedAt) - ageMs, MIN_INTERVAL_MS);
      return ready(`successful scan: found ${tags.length} tags with checksum ${revision}`, {
        requeueAfterMs,
      });
    },
  });
}
