import { ImageRepository } from '../../api/image-repository.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { timestamp } from '../../base/objects.ts';
import { count } from '../../base/text.ts';
import { canonicalName } from '../../clients/oci/name.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import { exclusionsOf, repositoryOf, scanTags } from '../../engine/images/select/scan.ts';
import { parseInterval, SHORTEST_INTERVAL_MS } from '../../runtime/interval.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import type { Scans } from './scans.ts';

const SAMPLE_SIZE = 10;
/** Objects that are made or changed within this time share a scan, and then one more to catch up. */
const BURST_MS = 10_000;

interface Freshness {
  uid?: string;
  /** When the last change came: a scan must be started after it, though not at once. */
  changedAt: number;
  /** When the last request or failure came: no scan from before it will do. */
  notBefore: number;
}

export function imageRepositories(scans: Scans, mirrors: Mirrors): LoopDefinition {
  const freshness = defineMemory<Freshness>(
    () => ({ changedAt: 0, notBefore: 0 }),
    ({ uid }) => scans.forget(uid),
  );

  return defineReconciler(ImageRepository, {
    controller: 'image-reflector-controller',

    async reconcile({ metadata: { uid }, spec }, ctx) {
      const now = performance.now();
      const fresh = Object.assign(ctx.memory(freshness), { uid });
      if (!ctx.routine) fresh.changedAt = now;
      if (ctx.requested) fresh.notBefore = now;
      const intervalMs = parseInterval(spec.interval);
      const lifetimeOf = (startedAt: number) =>
        startedAt < fresh.changedAt ? Math.min(BURST_MS, intervalMs) : intervalMs;

      const last = scans.of({ uid, spec })?.list.startedAt ?? 0;
      // A little short of the lifetime, since timers may fire early.
      const since = Math.max(fresh.notBefore, now - 0.9 * lifetimeOf(last));
      const repository = await repositoryOf(spec, registryContext(ctx, mirrors));
      const scan = await ctx
        .idle(() => scanTags(repository, spec, ctx.signal, since))
        .catch((error: unknown) => {
          fresh.notBefore = now;
          throw error;
        });

      scans.keep({ uid, spec }, scan);
      const { tags, revision, list } = scan;
      const ageMs = performance.now() - list.startedAt;
      ctx.record({
        canonicalImageName: canonicalName(repository.image),
        observedExclusionList: exclusionsOf(spec),
        lastScanResult: {
          revision,
          tagCount: tags.length,
          latestTags: tags.length > 0 ? tags.slice(0, SAMPLE_SIZE) : undefined,
          scanTime: timestamp(new Date(Date.now() - ageMs)),
        },
      });
      // Counted from the scan, so that all who shared it come due together and share the next.
      const requeueAfterMs = Math.max(lifetimeOf(list.startedAt) - ageMs, SHORTEST_INTERVAL_MS);
      return ready(`successful scan: found ${count(tags.length, 'tag')} with checksum ${revision}`, {
        requeueAfterMs,
      });
    },
  });
}
