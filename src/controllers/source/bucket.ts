import { Bucket } from '../../api/bucket.ts';
import type { StoredObject } from '../../clients/buckets/object-store.ts';
import { parseDuration } from '../../dialects/duration.ts';
import type { Downloads } from '../../engine/artifacts/bucket/files.ts';
import { beforeAnyFile, inStep, SIGN_IN } from '../../engine/artifacts/failure-reason.ts';
import type { MemoryTree } from '../../engine/artifacts/memory-tree.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { cannotRestore } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';
import { markOutdated } from './source-status.ts';

type BucketSpec = Bucket['spec'];

/** What need not be downloaded again. The objects go when the store drops their tree from memory. */
interface Fetched {
  ignoreFile?: StoredObject | undefined;
  downloads: WeakMap<MemoryTree, Downloads>;
}

const lastFetch = defineMemory<{ bucket?: string; fetched?: Fetched }>(() => ({}));

export function buckets({ store, mirrors }: SourceServices) {
  const open = async (spec: BucketSpec, ctx: RunContext) => {
    const { openBucket } = await import('../../engine/credentials/bucket.ts');
    const { BucketFetch } = await import('../../engine/artifacts/bucket/fetch.ts');
    const limits = { signal: ctx.signal, timeoutMs: parseDuration(spec.timeout) };
    const objects = await beforeAnyFile(inStep(SIGN_IN, () => openBucket(spec, mirrors, limits, ctx)));
    return new BucketFetch(objects, spec, limits);
  };
  return defineSource(
    Bucket,
    store,
    async ({ spec, status }, ctx, current) => {
      const bucket = await open(spec, ctx);
      const fetched = fetchedFrom(spec, ctx);
      const listing = await bucket.list(fetched.ignoreFile);
      fetched.ignoreFile = listing.ignoreFile;
      const previous = status.artifact?.revision;
      const listed = await bucket.revisionOf(listing, previous);
      const fetchFiles = async () => {
        markOutdated(status, listed, ctx);
        const cached = store.cachedTree(ctx.self);
        const earlier = (cached && fetched.downloads.get(cached)) ?? new Map();
        const { revision, count, tree, downloads } = await bucket.files(listing, earlier, previous);
        fetched.downloads.set(tree, downloads);
        return { count, artifact: await store.put(ctx.self, tree, { revision }, ctx.signal) };
      };
      const { artifact, count } =
        current?.revision === listed
          ? { artifact: current, count: listing.objects.size }
          : await fetchFiles();
      return {
        artifact,
        status: { url: store.latestUrl(ctx.self), observedIgnore: spec.ignore },
        message: `stored artifact: revision '${artifact.revision}'`,
        announcement: `stored artifact with ${count} fetched files from '${spec.bucketName}' bucket`,
      };
    },
    {
      // The revision names each file and its version, so nothing else has to be the same.
      async refetch({ spec }, lost, ctx) {
        const bucket = await open(spec, ctx);
        const { revision, tree } = await bucket.files(await bucket.list(), new Map(), lost.revision);
        if (revision !== lost.revision) throw cannotRestore('the bucket has changed');
        return store.put(ctx.self, tree, { revision }, ctx.signal);
      },
    },
  );
}

/** An ETag means something only within its bucket. */
function fetchedFrom({ provider, endpoint, bucketName }: BucketSpec, ctx: RunContext): Fetched {
  const last = ctx.memory(lastFetch);
  const bucket = JSON.stringify([provider, endpoint, bucketName]);
  if (last.bucket !== bucket || !last.fetched) last.fetched = { downloads: new WeakMap() };
  last.bucket = bucket;
  return last.fetched;
}
