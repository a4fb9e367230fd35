import { Failure, unlessThrows } from '../base/failure.ts';
import { truncateMiddle } from '../base/text.ts';

/** Versions and ranges as Masterminds/semver reads them, which Flux, Helm and Argo CD all use. */
export interface SemVer {
  major: bigint;
  minor: bigint;
  patch: bigint;
  /** Without the `-`; empty for a release. */
  prerelease: string;
  /** Without the `+`. It plays no part in ordering. */
  metadata: string;
  original: string;
}

export interface SemVerRange {
  matches(version: SemVer): boolean;
}

const MAX_VERSION_LENGTH = 256;
const MAX_RANGE_LENGTH = 512;
const MAX_ALTERNATIVES = 32;
const UINT64_END = 2n ** 64n;

const IDENTIFIERS = '[0-9A-Za-z-]+(?:\\.[0-9A-Za-z-]+)*';
const VERSION = new RegExp(
  `^v?(\\d+)(?:\\.(\\d+))?(?:\\.(\\d+))?(?:-(${IDENTIFIERS}))?(?:\\+(${IDENTIFIERS}))?$`,
);
const PART = '[0-9xX*|]+';
const BOUND = `v?${PART}(?:\\.${PART}){0,2}(?:-${IDENTIFIERS})?(?:\\+${IDENTIFIERS})?`;
const HYPHEN_RANGE = new RegExp(`\\s*(${BOUND})\\s+-\\s+(${BOUND})\\s*`, 'g');
const TERM = new RegExp(`(?:^|\\s*,\\s*|\\s+)(?:(!=|>=|=>|<=|=<|~>|[=><~^])\\s*)?(${BOUND})`, 'gy');

/** Parses leniently, like Helm and Argo CD: `v1.2` is 1.2.0, and `2024.01.05` is 2024.1.5. */
export function parseVersion(text: string): SemVer | undefined {
  const match = text.length <= MAX_VERSION_LENGTH ? VERSION.exec(text) : null;
  if (!match) return undefined;
  const [, , , , prerelease = '', metadata = ''] = match;
  const [major = 0n, minor = 0n, patch = 0n] = match.slice(1, 4).map((part) => BigInt(part ?? 0));
  if (major >= UINT64_END || minor >= UINT64_END || patch >= UINT64_END) return undefined;
  if (/(?:^|\.)0\d+(?:\.|$)/.test(prerelease)) return undefined;
  return { major, minor, patch, prerelease, metadata, original: text };
}

/** Parses an image tag, Git tag or chart version like Flux, which also requires two dots. */
export function parseTagVersion(text: string): SemVer | undefined {
  return text.indexOf('.') === text.lastIndexOf('.') ? undefined : parseVersion(text);
}

/** Parses by the letter of the specification, as Helm does a registry's tags: no `v`, and no leading zeros. */
export function parseStrictVersion(text: string): SemVer | undefined {
  return /^(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:[-+]|$)/.test(text) ? parseVersion(text) : undefined;
}

/** -1, 0 or 1. */
export function compareVersions(a: SemVer, b: SemVer): number {
  return (
    order(a.major, b.major) ||
    order(a.minor, b.minor) ||
    order(a.patch, b.patch) ||
    comparePrereleases(a.prerelease, b.prerelease)
  );
}

function order<T extends bigint | string>(a: T, b: T): number {
  return Number(a > b) - Number(a < b);
}

function comparePrereleases(a: string, b: string): number {
  if (a === b) return 0;
  if (!a || !b) return a ? -1 : 1;
  const [left, right] = [a.split('.'), b.split('.')];
  for (const [index, part] of left.entries()) {
    const other = right[index];
    if (other === undefined) return 1;
    if (part !== other) return compareIdentifiers(part, other);
  }
  return -1;
}

function compareIdentifiers(a: string, b: string): number {
  const isNumber = (part: string) => /^\d+$/.test(part) && BigInt(part) < UINT64_END;
  if (isNumber(a)) return isNumber(b) ? order(BigInt(a), BigInt(b)) : -1;
  return isNumber(b) ? 1 : order(a, b);
}

/** A version in a range. `open` is its first part that is a wildcard or missing; that and later parts are 0. */
interface Bound extends SemVer {
  open?: 'major' | 'minor' | 'patch';
}

type VersionComparator = (version: SemVer, bound: Bound) => boolean;

const atLeast: VersionComparator = (version, bound) => compareVersions(version, bound) >= 0;

const tilde: VersionComparator = (version, bound) => {
  if (!atLeast(version, bound)) return false;
  if (bound.open === 'major' || (!bound.open && bound.major + bound.minor + bound.patch === 0n)) return true;
  return version.major === bound.major && (bound.open === 'minor' || version.minor === bound.minor);
};

const caret: VersionComparator = (version, bound) => {
  if (!atLeast(version, bound) || version.major !== bound.major) return false;
  if (bound.major > 0n || bound.open === 'minor') return true;
  if (version.minor !== bound.minor) return false;
  return bound.minor > 0n || bound.open === 'patch' || version.patch === bound.patch;
};

const equal: VersionComparator = (version, bound) =>
  bound.open ? tilde(version, bound) : compareVersions(version, bound) === 0;

const notEqual: VersionComparator = (version, bound) => {
  if (bound.open === 'minor') return version.major !== bound.major;
  return compareVersions(bound.open === 'patch' ? { ...version, patch: 0n } : version, bound) !== 0;
};

const above: VersionComparator = (version, bound) => {
  if (!bound.open || bound.open === 'major') return compareVersions(version, bound) > 0;
  return !atMost(version, bound);
};

const atMost: VersionComparator = (version, bound) => {
  if (!bound.open) return compareVersions(version, bound) <= 0;
  if (version.major !== bound.major) return version.major < bound.major;
  return bound.open === 'minor' || version.minor <= bound.minor;
};

const COMPARISONS: Record<string, VersionComparator> = {
  '=': equal,
  '!=': notEqual,
  '>': above,
  '<': (version, bound) => !atLeast(version, bound),
  '>=': atLeast,
  '=>': atLeast,
  '<=': atMost,
  '=<': atMost,
  '~': tilde,
  '~>': tilde,
  '^': caret,
};

export function parseRange(text: string): SemVerRange {
  const refuse = (detail = '') => {
    const message = `${JSON.stringify(truncateMiddle(text, 80))} is not a semver range${detail}`;
    return new Failure('InvalidRange', message, {
      fix: 'Write something like ">=1.0.0 <2.0.0", "1.x" or "^1.2"',
      terminal: true,
    });
  };
  if (text.length > MAX_RANGE_LENGTH) throw refuse(`: it is longer than ${MAX_RANGE_LENGTH} characters`);
  if (/[^\S \t\n\f\r]/.test(text)) throw refuse(': it has an unusual kind of space');
  const parts = text.replace(HYPHEN_RANGE, '>= $1, <= $2 ').split('||');
  if (parts.length > MAX_ALTERNATIVES) throw refuse(`: it has more than ${MAX_ALTERNATIVES} alternatives`);
  const alternatives = parts.map((part) => {
    const alternative = parseAlternative(part.trim());
    if (!alternative) throw refuse();
    return alternative;
  });
  return { matches: (version) => alternatives.some((alternative) => alternative.matches(version)) };
}

export function isRange(text: string): boolean {
  return unlessThrows(() => parseRange(text)) !== undefined;
}

function parseAlternative(text: string): SemVerRange | undefined {
  const terms: Array<{ holds: VersionComparator; bound: Bound }> = [];
  let read = 0;
  for (const [term, operator = '=', written = ''] of text.matchAll(TERM)) {
    const [holds, bound] = [COMPARISONS[operator], parseBound(written)];
    if (!holds || !bound) return undefined;
    terms.push({ holds, bound });
    read += term.length;
  }
  if (read === 0 || read < text.length || text.startsWith(',')) return undefined;
  // Unlike npm: one bound with a prerelease admits the prereleases of every version.
  const admitsPrereleases = terms.some(({ bound }) => bound.prerelease);
  return {
    matches: (version) =>
      (admitsPrereleases || !version.prerelease) && terms.every(({ holds, bound }) => holds(version, bound)),
  };
}

function parseBound(text: string): Bound | undefined {
  const [, numbers = '', prerelease = ''] = /^v?([^-+]*)(-[^+]*)?/.exec(text) ?? [];
  const parts = numbers.split('.');
  const names = ['major', 'minor', 'patch'] as const;
  const firstOpen = names.findIndex((_, index) => /^[xX*]?$/.test(parts[index] ?? ''));
  const given = firstOpen < 0 ? parts : parts.slice(0, firstOpen);
  const version = parseVersion((given.join('.') || '0') + prerelease);
  return version && { ...version, open: names[firstOpen] };
}
