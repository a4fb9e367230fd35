import { conditionOf, isReady } from '../../api/conditions.ts';
import { ImagePolicy, type ImageRef } from '../../api/image-policy.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { formatRef } from '../../base/objects.ts';
import { canonicalImageName, joinImage, parseRepository } from '../../clients/oci/name.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import { resolveImage } from '../../engine/images/select/resolve-image.ts';
import { openImageRepository, scanTags, type TagScan } from '../../engine/images/select/scan-tags.ts';
import type { RunContext } from '../../runtime/context.ts';
import { parseInterval } from '../../runtime/interval.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { type Outcome, progressing, ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { missingReferent } from './referent.ts';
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
    name: metadata.name,
    namespace: metadata.namespace,
    spec,
    revision: scanned ? status.lastScanResult?.revision : undefined,
    problem:
      condition?.status === 'False' && condition.observedGeneration === metadata.generation
        ? condition.message
        : undefined,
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
      const { spec, status } = policy;
      const source = await observeRepository(policy, ctx);
      // Throws for an invalid name, which stalls the policy too: no scan will come.
      parseRepository(source.spec.image);

      const currentRef =
        isReady(policy) && status.latestRef?.name === source.spec.image ? status.latestRef : undefined;
      // The ImageRepository reports a registry outage. The policy keeps its current choice.
      const ignoreIfChosen = (error: unknown) => (currentRef ? undefined : Promise.reject(error));
      const scan =
        source.revision && (scans.get(source) ?? (await scanFor(source, ctx).catch(ignoreIfChosen)));
      if (!scan && currentRef) return ready(messageFor(currentRef, status.observedPreviousRef));
      if (!scan) return withoutScan(source);
      // An empty list from the registry may be its mistake, so the current tag is looked up below.
      if (scan.tags.length === 0 && !(currentRef && scan.list.tags.length === 0))
        throw noTags(source, 'found none', 'Push a tag, or change its spec.exclusionList');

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

async function observeRepository({ spec }: ImagePolicy, ctx: RunContext): Promise<ImageRepositoryView> {
  const ref = { ...spec.imageRepositoryRef, kind: ImageRepository.kind };
  try {
    const source = await ctx.observe(ImageRepository, ref, sourceView);
    if (source) return source;
    throw await missingReferent(ctx, 'DependencyNotReady', 'spec.imageRepositoryRef', ref);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // As in Flux, a denial doesn't stall the policy, since a namespace's labels may be all that is missing.
    throw error.wrap('failed to get the referred ImageRepository').with({ terminal: false });
  }
}

function withoutScan(source: ImageRepositoryView): Outcome {
  if (source.spec.suspend) throw noTags(source, 'is suspended', 'Resume it');
  if (source.problem) throw noTags(source, `failed: ${source.problem}`);
  return progressing(`waiting for ${formatRef({ ...source, kind: ImageRepository.kind })} to be scanned`);
}

function noTags(source: ImageRepositoryView, why: string, fix?: string): Failure {
  const message = `no tags in database: ${formatRef({ ...source, kind: ImageRepository.kind })} ${why}`;
  return new Failure('DependencyNotReady', message, { fix });
}

function messageFor({ name, tag, digest }: ImageRef, previous: ImageRef | undefined): string {
  const withDigest = digest ? ` with digest ${digest}` : '';
  return `Latest image tag for ${name} resolved to ${tag}${withDigest}${previous ? ` (previously ${joinImage(previous)})` : ''}`;
}
