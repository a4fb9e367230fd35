import { Lru } from '../../base/lru.ts';
import {
  configSchema,
  type Manifest,
  type Platform,
  parseAnswer,
  servesPlatform,
} from '../../clients/oci/manifest.ts';
import { type Repository, Unpullable } from '../../clients/oci/repository.ts';

/** Tags are seldom moved, and asking about each of thousands at every interval would meet rate limits. */
const TAG_TRUSTED_MS = 3600_000;

export interface Build {
  /** In milliseconds; 0 if the image doesn't say. */
  created: number;
  labels: Readonly<Record<string, string>>;
}

/** An index has one image for each platform, and few platforms are ever wanted. */
const MOST_MEMBERS = 16;
const MOST_KEPT_BYTES = 64 * 1024 * 1024;
/** About what an entry and its key take without labels, whose size is up to the image's author. */
const ENTRY_BYTES = 600;

/** Null where the tag has no image for the platforms. */
const builds = new Lru<string, { digest: string; build: Build | null; checkedAt: number }>(
  MOST_KEPT_BYTES,
  ({ build }) => ENTRY_BYTES + JSON.stringify(build?.labels ?? {}).length,
);

/** The image that a tag or digest names for these platforms; of several, the newest. Undefined if it has none. */
export async function buildOf(
  repository: Repository,
  reference: string,
  platforms: readonly Platform[],
  signal: AbortSignal,
): Promise<Build | undefined> {
  const key = `${repository.key} ${reference} ${JSON.stringify(platforms)}`;
  const known = builds.get(key);
  if (known && Date.now() - known.checkedAt < TAG_TRUSTED_MS) return known.build ?? undefined;
  if (known && known.digest === (await repository.digestOf(reference, signal))) {
    return builds.set(key, { ...known, checkedAt: Date.now() }).build ?? undefined;
  }
  try {
    const manifest = await repository.manifest(reference, signal);
    const build = await newestIn(repository, manifest, platforms, signal);
    builds.set(key, { digest: manifest.digest, build: build ?? null, checkedAt: Date.now() });
    return build;
  } catch (error) {
    // Old repositories hold tags that nothing can pull. Any other failure could hide the newest build.
    if (!(error instanceof Unpullable)) throw error;
    // A missing part may be one that is still being pushed, so only a lasting cause is remembered.
    if (error.digest) builds.set(key, { digest: error.digest, build: null, checkedAt: Date.now() });
    return undefined;
  }
}

async function newestIn(
  repository: Repository,
  manifest: Manifest,
  platforms: readonly Platform[],
  signal: AbortSignal,
) {
  const members = manifest.manifests.filter(
    ({ platform }) => platform && servesPlatform(platform, platforms),
  );
  const found: Build[] = [];
  for (const { digest } of manifest.config ? [manifest] : members.slice(0, MOST_MEMBERS)) {
    const { config } = manifest.config ? manifest : await repository.manifest(digest, signal);
    // Charts, signatures and attestations share repositories with images.
    if (!config || !/^(?:|.*\.image\.(?:config\.)?v1\+json)$/.test(config.mediaType)) continue;
    const body = await repository.blob(config, signal);
    const {
      created,
      config: settings,
      ...platform
    } = parseAnswer(configSchema, 'an image config', { label: config.digest, body });
    if (platform.os === '' || !servesPlatform(platform, platforms)) continue;
    found.push({ created: Date.parse(created ?? '') || 0, labels: settings?.Labels ?? {} });
  }
  return found.sort((a, b) => b.created - a.created)[0];
}
