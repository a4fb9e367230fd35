import { compareText } from '../../../base/text.ts';
import type { Platform } from '../../../clients/oci/manifest.ts';
import type { RegistryRepository } from '../../../clients/oci/repository.ts';
import { compareVersions, parseRange, type SemVer } from '../../../dialects/semver.ts';
import { compareDecimals, type ExactDecimal, parseDecimal } from './decimal.ts';
import { fetchImageBuild } from './image-builds.ts';

export interface TagRejection {
  /** Completes a sentence that starts with the tag. */
  why: string;
  /** If set, one such tag in the list fails the whole selection, with a message that starts with `subject`. */
  fatal?: { subject: string; fix: string };
}

/** What a tag is ranked by, or why it can't be ranked. */
export type TagReading<Key> = { key: Key; digest?: string } | TagRejection;

/** A way to put tags in order. */
export interface TagStrategy<Key = unknown> {
  /** Returns a function if the answer takes requests, so that the selector can limit how many run at once. */
  read(value: string, position: number): TagReading<Key> | (() => Promise<TagReading<Key>>);
  /** Positive if `a` is the better. */
  compare(a: Key, b: Key): number;
  /** As `compare`, for the texts of two equal keys. Default: the alphabetically last is the better. */
  breakTie?(a: string, b: string): number;
}

export const GONE: TagRejection = { why: 'is no longer in the registry' };
export const NO_PLATFORM: TagRejection = { why: 'has no image for the platforms' };

const subtract = (a: number, b: number) => a - b;

export const strategies = {
  /** `parse` says what counts as a version: Flux wants three numbers, and Argo CD also takes `1.2`. */
  semver(text: string, parse: (value: string) => SemVer | undefined): TagStrategy<SemVer> {
    const range = parseRange(text);
    return {
      compare: compareVersions,
      read(value) {
        const key = parse(value);
        if (!key) return { why: 'is not a semantic version' };
        if (range.matches(key)) return { key };
        const asRelease = key.prerelease !== '' && range.matches({ ...key, prerelease: '' });
        return { why: asRelease ? `is a prerelease, which ${text} leaves out` : `is outside ${text}` };
      },
    };
  },

  /** Tags are ASCII, so JavaScript's order is that of the bytes. */
  alphabetical: (): TagStrategy<string> => ({ compare: compareText, read: (key) => ({ key }) }),

  numerical: (): TagStrategy<ExactDecimal> => ({
    compare: compareDecimals,
    breakTie: (a, b) => compareText(b, a),
    read(value) {
      const key = parseDecimal(value);
      // Fatal as in Flux. A filter that lets other tags through is more likely wrong than the tags are.
      const fatal = {
        subject: 'failed to parse invalid numeric value',
        fix: 'Set spec.filterTags so that only numbers reach a numerical policy',
      };
      return key ? { key } : { why: 'is not a number', fatal };
    },
  }),

  newestBuild: (
    repository: RegistryRepository,
    platforms: readonly Platform[],
    signal: AbortSignal,
    pushedAt?: (tag: string) => number,
  ): TagStrategy<number> => ({
    compare: subtract,
    read: (tag) => async () => {
      const build = await fetchImageBuild(repository, tag, platforms, signal, pushedAt?.(tag));
      return build ? { key: build.created } : { why: 'has no image that can be pulled for the platforms' };
    },
  }),

  /** Finds the newest build without a request, in a list that is ordered by age. */
  lastListed: (): TagStrategy<number> => ({ compare: subtract, read: (_, key) => ({ key }) }),

  /** For one tag that moves, so there is nothing to compare. */
  digest: (repository: RegistryRepository, signal: AbortSignal): TagStrategy<string> => ({
    compare: () => 0,
    read: (tag) => async () => {
      const digest = await repository.digestOf(tag, signal);
      return digest ? { key: tag, digest } : { why: 'is not in the registry' };
    },
  }),
} satisfies Record<string, (...settings: never[]) => TagStrategy>;
