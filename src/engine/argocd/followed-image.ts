import type { ApplicationRef, ImageUpdater, UpdaterImage } from '../../api/image-updater.ts';
import { Failure } from '../../base/failure.ts';
import { type Platform, parsePlatform } from '../../clients/oci/manifest.ts';
import { isTag, parseRepository, splitImage } from '../../clients/oci/name.ts';
import { matchesPattern } from '../../dialects/patterns.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { parseRange, parseVersion } from '../../dialects/semver.ts';
import type { TargetedImage } from '../images/fields/manifest-targets.ts';

export type UpdateStrategy = 'semver' | 'newest-build' | 'alphabetical' | 'digest';

const strategyNames = new Map<string, UpdateStrategy>([
  ['semver', 'semver'],
  ['newest-build', 'newest-build'],
  ['latest', 'newest-build'],
  ['alphabetical', 'alphabetical'],
  ['name', 'alphabetical'],
  ['digest', 'digest'],
]);

/** One validated entry of an image list. */
export interface FollowedImage extends TargetedImage {
  alias: string;
  /** How messages name it. */
  label: string;
  /** A range for `semver`, the tag for `digest`. The other strategies ignore it. */
  constraint: string;
  strategy: UpdateStrategy;
  /** Whether allow-tags and ignore-tags let the tag through. */
  accepts(tag: string): boolean;
  /** Whether the tag also meets the constraint, so that it could be chosen. It takes no request. */
  admits(tag: string): boolean;
  platforms: readonly Platform[];
  force: boolean;
  pullSecret: string | undefined;
  /** Where the key that must have signed a tag is, in the Application's namespace. */
  cosignKey: { secretName: string; key: string } | undefined;
}

export function invalidSetting(message: string, fix: string): Failure {
  return new Failure('InvalidSpec', message, { fix, terminal: true });
}

export function parseFollowedImage(entry: UpdaterImage): FollowedImage {
  const {
    updateStrategy = 'semver',
    allowTags,
    ignoreTags = [],
    platforms = [],
    ...settings
  } = entry.commonUpdateSettings ?? {};
  const { enabled: isVerified, cosignKey } = entry.imagesVerification ?? {};
  if (isVerified && !cosignKey)
    throw invalidSetting('imagesVerification has no cosignKey', 'Name a key, or set enabled to false');
  const strategy = strategyNames.get(updateStrategy.trim().toLowerCase());
  if (!strategy) {
    throw invalidSetting(
      `${JSON.stringify(updateStrategy)} is not an update strategy`,
      'Use semver, newest-build, alphabetical or digest',
    );
  }
  const { name, tag: constraint = '' } = splitImage(entry.imageName.trim());
  if (strategy === 'digest' && !isTag(constraint)) {
    throw invalidSetting('the digest strategy needs a tag to follow', `Write the image like ${name}:latest`);
  }
  const allows = parseAllowTags(allowTags);
  const ignored = ignoreTags.map((glob) => glob.trim()).filter(Boolean);
  if (ignored.some((glob) => /^regexp:/i.test(glob)))
    throw invalidSetting('ignored tags are globs, so regexp: would ignore none', 'Write them like dev-*');
  const accepts = (tag: string) => allows(tag) && !ignored.some((glob) => matchesPattern(glob, tag));
  const meetsConstraint = parseConstraint(strategy, constraint);
  return {
    alias: entry.alias,
    label: entry.alias || name,
    image: parseRepository(name),
    constraint,
    strategy,
    accepts,
    admits: (tag) => accepts(tag) && meetsConstraint(tag),
    platforms: platforms.map(parsePlatform),
    force: settings.forceUpdate ?? false,
    pullSecret: settings.pullSecret?.trim() || undefined,
    cosignKey: isVerified ? cosignKey : undefined,
    targets: entry.manifestTargets ?? {},
  };
}

function parseConstraint(strategy: UpdateStrategy, constraint: string): (tag: string) => boolean {
  if (strategy === 'digest') return (tag) => tag === constraint;
  if (strategy !== 'semver') return () => true;
  const range = parseRange(constraint || '*');
  return (tag) => {
    const version = parseVersion(tag);
    return version !== undefined && range.matches(version);
  };
}

function parseAllowTags(rule = ''): (tag: string) => boolean {
  if (/^(?:any)?$/i.test(rule.trim())) return () => true;
  const [, pattern] = /^regexp:(.*)$/is.exec(rule.trim()) ?? [];
  if (pattern === undefined) {
    throw invalidSetting(
      `${JSON.stringify(rule)} is not a rule for allowed tags`,
      `Write any, or regexp:${rule}`,
    );
  }
  const regex = compileRegex(pattern);
  return (tag) => regex.test(tag);
}

/** An entry's images, with the settings that they inherit. */
export function imagesOf(spec: ImageUpdater['spec'], entry: ApplicationRef): UpdaterImage[] {
  return (entry.images ?? []).map((image) => ({
    ...image,
    commonUpdateSettings: {
      ...spec.commonUpdateSettings,
      ...entry.commonUpdateSettings,
      ...image.commonUpdateSettings,
    },
    imagesVerification: verificationOf(spec, entry, image),
  }));
}

/** What holds at the last of these levels. Each field is inherited on its own. */
export function verificationOf(
  ...levels: ReadonlyArray<Pick<UpdaterImage, 'imagesVerification'>>
): UpdaterImage['imagesVerification'] {
  const given = levels.flatMap(({ imagesVerification }) => imagesVerification ?? []);
  const last = given.at(-1);
  return last && { ...last, cosignKey: given.findLast(({ cosignKey }) => cosignKey)?.cosignKey };
}
