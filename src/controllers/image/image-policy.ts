import { conditionOf, isReady } from '../../api/conditions.ts';
import { ImagePolicy, type ImageRef } from '../../api/image-policy.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { canonicalJson } from '../../base/digest.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { keyOf } from '../../base/objects.ts';
import { canonicalImageName, joinImage } from '../../clients/oci/name.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import { resolveImage } from '../../engine/images/select/resolve-image.ts';
import { openImageRepository, scanTags, type TagScan } from '../../engine/images/select/scan-tags.ts';
import type { RunContext } from '../../runtime/context.ts';
import { parseInterval } from '../../runtime/interval.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { ready, waiting } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import type { ScanStore } from './scan-store.ts';
import { validate } from './validate.ts';

/** What a policy depends on. Omits the scan time, so a scan that finds nothing new wakes no policy. */
function sourceView(repository: ImageRepository | undefined) {
  if (!repository) return undefined;
  const { metadata, spec, status } = repository;
  const condition = conditionOf(status, 'Ready');
  const scanned = status.canonicalImageName === canonicalImageName(spec.image);
  return {
    uid: metadata.uid,
    namespace: metadata.namespace,
    spec,
    revision: scanned ? status.lastScanResult?.revision : undefined,
    problem: condition?.status === 'False' ? condition.message : undefined,
  };
}
type ImageRepositoryView = NonNullable<ReturnType<typeof sourceView>>;

const ownScan = defineMemory<{ scan?: TagScan }>(() => ({}));

export function imagePolicies(scans: ScanStore, mirrors: Mirrors): LoopDefinition {
  const open = (source: ImageRepositoryView, ctx: RunContext) =>
    openImageRepository(source.spec, registryContext(ctx, mirrors, source));

  /** Used after a restart, or if another instance scans. Shares requests with the ImageRepository's scan. */
  async function scanFor(source: ImageRepositoryView, ctx: RunContext): Promise<TagScan | undefined> {
    if (source.spec.suspend || source.problem) return undefined;
    const askedAt = performance.now();
    const repository = await open(source, ctx);
    const scanSince = (since: number) => ctx.idle(() => scanTags(repository, source.spec, ctx.signal, since));
    const scan = await scanSince(0);
    const current = scan.revision === source.revision ? scan : await scanSince(askedAt);
    ctx.memory(ownScan).scan = current;
    return current;
  }

  return defineReconciler(ImagePolicy, {
    controller: 'image-reflector-controller',
    validate,

    async reconcile(policy, ctx) {
      const { spec, status, metadata } = policy;
      const source = await ctx.observe(ImageRepository, spec.imageRepositoryRef, sourceView);
      const { name, namespace = metadata.namespace } = spec.imageRepositoryRef;
      const notReady = (why: string) =>
        waiting('DependencyNotReady', `the ImageRepository ${keyOf({ name, namespace })} ${why}`);
      if (!source) return notReady("doesn't exist. Create it, or correct spec.imageRepositoryRef");

      const currentRef =
        isReady(policy) && status.latestRef?.name === source.spec.image ? status.latestRef : undefined;
      // The ImageRepository reports a registry outage. The policy keeps its current choice.
      const ignoreIfChosen = (error: unknown) => (currentRef ? undefined : Promise.reject(error));
      const scan =
        source.revision && (scans.get(source) ?? (await scanFor(source, ctx).catch(ignoreIfChosen)));
      if (!scan && currentRef) return ready(messageFor(currentRef, status.observedPreviousRef));
      if (!scan)
        return notReady(
          source.spec.suspend
            ? 'is suspended'
            : `has no tags yet${source.problem ? `: ${source.problem}` : ''}`,
        );

      const digestOf = async (tag: string) => {
        const repository = await open(source, ctx);
        return ctx.idle(() => repository.digestOf(tag, ctx.signal));
      };
      const { image, unlisted } = await resolveImage(
        spec,
        { source: source.spec, tags: scan.tags, digestOf },
        status.latestRef,
      );
      const previous =
        canonicalJson(image) === canonicalJson(status.latestRef)
          ? status.observedPreviousRef
          : status.latestRef;
      ctx.record({ latestRef: image, observedPreviousRef: previous });
      if (!unlisted) return ready(messageFor(image, previous));
      // Deleting an unlisted tag changes no tag list and so triggers no run. It has to be polled.
      const requeueAfterMs = Math.max(parseInterval(spec.interval ?? source.spec.interval), 1000);
      return ready(`${messageFor(image, previous)}; the registry has this tag but does not list it`, {
        requeueAfterMs,
      });
    },
  });
}

function messageFor({ name, tag, digest }: ImageRef, previous: ImageRef | undefined): string {
  const withDigest = digest ? ` with digest ${digest}` : '';
  return `Latest image tag for ${name} resolved to ${tag}${withDigest}${previous ? ` (previously ${joinImage(previous)})` : ''}`;
}
