import { z } from 'zod';
import { getOrInsert } from '../../../../base/collections.ts';
import { createYielder } from '../../../../base/concurrency.ts';
import { Failure } from '../../../../base/failure.ts';
import { isStringArray } from '../../../../base/json.ts';
import {
  compareVersions,
  isRange,
  parseRange,
  parseTagVersion,
  parseVersion,
  type SemVer,
} from '../../../../dialects/semver.ts';
import { parseYaml, YamlFailure } from '../../../../dialects/yaml.ts';
import { jsonParts, UnusualLayout, yamlParts } from './index-parts.ts';

const MIB = 1024 * 1024;
const MAX_VERSIONS = 250_000;
/** Each version is stored with its chart's name. */
const MAX_NAME_LENGTH = 253;
/** The largest text that is parsed in one call. */
const MAX_PARSE_BYTES = MIB;
const MAX_UNSPLIT_BYTES = 32 * 1024;

const chartVersion = z.object({
  version: z.union([z.string(), z.number()]).transform(String),
  urls: z.custom<string[]>(isStringArray).catch([]),
  digest: z.string().optional().catch(undefined),
  created: z.string().optional().catch(undefined),
});
export type ChartVersion = z.infer<typeof chartVersion>;

const wholeIndex = z.object({ apiVersion: z.string(), entries: z.record(z.string(), z.unknown()).nullish() });

/** Skips unreadable entries, as Helm does, so that one bad chart doesn't break the whole repository. */
function versionsIn(list: unknown): ChartVersion[] {
  return Array.isArray(list) ? list.flatMap((entry) => chartVersion.safeParse(entry).data ?? []) : [];
}

class ChartListing {
  /** Versions by chart, each already in the form that it is stored in. */
  readonly charts = new Map<string, string[]>();
  #versions = 0;

  add(name: string, versions: unknown): void {
    this.#versions += Array.isArray(versions) ? versions.length : 0;
    if (this.#versions > MAX_VERSIONS) {
      throw new Failure('LimitExceeded', `the index lists more than ${MAX_VERSIONS} versions`, {
        fix: 'Remove old versions from it, or take the chart from an OCI registry',
      });
    }
    if (name.length > MAX_NAME_LENGTH) return;
    const entries = getOrInsert(this.charts, name, () => []);
    for (const version of versionsIn(versions)) entries.push(JSON.stringify({ name, ...version }));
  }
}

/**
 * An index in JSON with only what it takes to choose and fetch a chart. Each chart has one line, so that
 * `chartVersionsOf` parses no other.
 */
export async function condenseIndex(index: Buffer): Promise<Buffer> {
  const listing = (index.length > MAX_UNSPLIT_BYTES && (await readInParts(index))) || readWhole(index);
  const lines = [...listing.charts].map(
    ([name, entries]) => `\n${JSON.stringify(name)}:[${entries.join(',')}]`,
  );
  return Buffer.from(`{"apiVersion":"v1","entries":{${lines.join('\n,')}\n}}\n`);
}

async function readInParts(index: Buffer): Promise<ChartListing | undefined> {
  const isJson = /^\s*\{/.test(index.toString('utf8', 0, 64));
  const listing = new ChartListing();
  try {
    for await (const { chart, text } of (isJson ? jsonParts : yamlParts)(index)) {
      if (text.length > MAX_PARSE_BYTES) return undefined;
      listing.add(chart, isJson ? JSON.parse(text) : parseYaml(text));
    }
    return listing;
  } catch (error) {
    // An alias may name an anchor in another part.
    if ([UnusualLayout, YamlFailure, SyntaxError].some((type) => error instanceof type)) return undefined;
    throw error;
  }
}

function readWhole(index: Buffer): ChartListing {
  if (index.length > MAX_PARSE_BYTES) {
    const message = `the index is broken, or is larger than ${MAX_PARSE_BYTES / MIB} MiB and is YAML in flow style or with aliases`;
    throw new Failure('IndexationFailed', message, {
      fix: 'Check spec.url, or write the index again with helm repo index',
    });
  }
  const { data } = wholeIndex.safeParse(parseYaml(index, 'index.yaml'));
  if (!data) {
    throw new Failure('IndexationFailed', 'index.yaml is not the index of a chart repository', {
      fix: 'Check spec.url; a registry needs spec.type: oci',
    });
  }
  const listing = new ChartListing();
  for (const [name, versions] of Object.entries(data.entries ?? {})) listing.add(name, versions);
  return listing;
}

/** One chart's versions in a condensed index. */
export function chartVersionsOf(condensed: Buffer, chart: string): ChartVersion[] {
  const key = `\n${JSON.stringify(chart)}:`;
  const start = condensed.indexOf(key);
  if (start < 0) return [];
  const end = condensed.indexOf('\n', start + 1);
  return versionsIn(JSON.parse(condensed.toString('utf8', start + Buffer.byteLength(key), end)));
}

/** The exact version, or else the highest in the range. The most recently created wins a tie, and then the last. */
export async function chooseChartVersion(
  versions: readonly ChartVersion[],
  wanted: string,
): Promise<ChartVersion | undefined> {
  const exact = versions.find(({ version }) => version === wanted);
  // A name such as `main` can only be meant exactly. One such as `1.x` is a range, as in Flux.
  if (exact && (parseVersion(wanted) || !isRange(wanted))) return exact;
  const range = parseRange(wanted || '*');
  const pace = createYielder();
  let best: { entry: ChartVersion; version: SemVer } | undefined;
  for (const entry of versions) {
    await pace();
    const version = parseTagVersion(entry.version);
    if (!version || !range.matches(version)) continue;
    if (!best || (compareVersions(version, best.version) || compareCreated(entry, best.entry)) >= 0)
      best = { entry, version };
  }
  return best?.entry;
}

/** `helm repo index` writes nanoseconds, and may list several versions within one millisecond. */
function compareCreated({ created: a = '' }: ChartVersion, { created: b = '' }: ChartVersion): number {
  const fraction = (time: string) => Number(/\.\d+/.exec(time)?.[0] ?? 0);
  return (Date.parse(a) || 0) - (Date.parse(b) || 0) || fraction(a) - fraction(b);
}
