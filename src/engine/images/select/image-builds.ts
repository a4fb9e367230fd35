import { LRUCache } from 'lru-cache';
import {
  configSchema,
  type Manifest,
  matchesPlatform,
  type Platform,
  parseRegistryResponse,
} from '../../../clients/oci/manifest.ts';
import { ImageUnavailable, type RegistryRepository } from '../../../clients/oci/repository.ts';

/** Tags seldom move, and checking thousands of them at every interval would hit rate limits. */
const TAG_TTL_MS = 3600_000;

export interface ImageBuild {
  /** The digest of its config, which all tags of one image share. */
  id: string;
  /** In milliseconds; 0 if the image doesn't say, or has a reproducible build's fixed date. */
  created: number;
  labels: Readonly<Record<string, string>>;
}

/** There were no images before this. Reproducible builds give a date such as 1970, 1980 or 2000. */
const MIN_BUILD_TIME = Date.UTC(2013, 0);

/** An index has one image for each platform, and few platforms are ever wanted. */
const MAX_INDEX_MANIFESTS = 16;
const MAX_CACHE_BYTES = 64 * 1024 * 1024;
/** Approximate size of a cache entry and its key. Labels can be any size, so they are counted separately. */
const ENTRY_BYTES = 700;

/** Null where the tag has no image for the platforms. */
const builds = new LRUCache<string, { digest: string; build: ImageBuild | null; checkedAt: number }>({
  maxSize: MAX_CACHE_BYTES,
  sizeCalculation: ({ build }) => ENTRY_BYTES + JSON.stringify(build?.labels ?? {}).length,
});

/**
 * The newest image that a tag or digest has for these platforms. Undefined if it has none.
 * `pushedAt` is the `performance.now()` time at which the tag is known to have been pushed last.
 */
export async function fetchImageBuild(
  repository: RegistryRepository,
  reference: string,
  platforms: readonly Platform[],
  signal: AbortSignal,
  pushedAt = 0,
): Promise<ImageBuild | undefined> {
  const key = `${repository.key} ${reference} ${JSON.stringify(platforms)}`;
  const known = builds.get(key);
  const checkedAt = performance.now();
  if (known && known.checkedAt > Math.max(checkedAt - TAG_TTL_MS, pushedAt)) return known.build ?? undefined;
  if (known && known.digest === (await repository.digestOf(reference, signal))) {
    builds.set(key, { ...known, checkedAt });
    return known.build ?? undefined;
  }
  try {
    const manifest = await repository.manifest(reference, signal);
    const build = await newestBuildIn(repository, manifest, platforms, signal);
    builds.set(key, { digest: manifest.digest, build: build ?? null, checkedAt });
    return build;
  } catch (error) {
    // Old repositories hold tags that nothing can pull. Any other failure could hide the newest build.
    if (!(error instanceof ImageUnavailable)) throw error;
    // A missing part may still be uploading, so only permanent failures are cached.
    if (error.digest) builds.set(key, { digest: error.digest, build: null, checkedAt });
    return undefined;
  }
}

async function newestBuildIn(
  repository: RegistryRepository,
  manifest: Manifest,
  platforms: readonly Platform[],
  signal: AbortSignal,
) {
  const members = manifest.manifests.filter(
    ({ platform }) => platform && matchesPlatform(platform, platforms),
  );
  const found: ImageBuild[] = [];
  for (const { digest } of manifest.config ? [manifest] : members.slice(0, MAX_INDEX_MANIFESTS)) {
    const { config } = manifest.config ? manifest : await repository.manifest(digest, signal);
    // Charts, signatures and attestations share repositories with images.
    if (!config || !/^(?:|.*\.image\.(?:config\.)?v1\+json)$/.test(config.mediaType)) continue;
    const body = await repository.blob(config, signal);
    const {
      created,
      config: settings,
      ...platform
    } = parseRegistryResponse(configSchema, 'an image config', { label: config.digest, body });
    if (platform.os === '' || !matchesPlatform(platform, platforms)) continue;
    const time = Date.parse(created ?? '');
    found.push({
      id: config.digest,
      created: time >= MIN_BUILD_TIME ? time : 0,
      labels: settings?.Labels ?? {},
    });
  }
  return found.sort((a, b) => b.created - a.created)[0];
}
