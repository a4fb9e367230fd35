import { Lru } from '../base/lru.ts';
import { configSchema, type Manifest, type Platform, parseAnswer, servesPlatform } from '../oci/manifest.ts';
import type { Repository } from '../oci/repository.ts';

/** Tags are seldom moved, and asking about each of thousands at every interval would meet rate limits. */
const TAG_TRUSTED_MS = 3600_000;

export interface Build {
  /** In milliseconds; 0 if the image doesn't say. */
  created: number;
  labels: Readonly<Record<string, string>>;
}

/** Null where the tag has no image for the platforms. */
const builds = new Lru<string, { digest: string; build: Build | null; checkedAt: number }>(50_000);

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
  const manifest = await repository.findManifest(reference, signal);
  if (!manifest) return undefined;
  const build = await newestIn(repository, manifest, platforms, signal);
  builds.set(key, { digest: manifest.digest, build: build ?? null, checkedAt: Date.now() });
  return build;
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
  const images = manifest.config
    ? [manifest]
    : await Promise.all(members.map(({ digest }) => repository.manifest(digest, signal)));
  const found: Build[] = [];
  for (const { config } of images) {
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
