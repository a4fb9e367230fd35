import { z } from 'zod';
import { pacer } from '../../../../base/concurrency.ts';
import { Failure } from '../../../../base/failure.ts';
import { isTextList } from '../../../../base/json.ts';
import { compareVersions, parseRange, parseTagVersion, type Version } from '../../../../dialects/semver.ts';
import { parseYaml, YamlFailure } from '../../../../dialects/yaml.ts';
import { jsonParts, UnusualLayout, yamlParts } from './index-parts.ts';

const MIB = 1024 * 1024;
export const MOST_INDEX_BYTES = 128 * MIB;
const MOST_VERSIONS = 250_000;
/** Each version is stored with its chart's name. */
const LONGEST_NAME = 253;
/** The most that is parsed in one go. */
const MOST_WHOLE_BYTES = MIB;
const ALWAYS_WHOLE_BYTES = 32 * 1024;

const chartVersion = z.object({
  version: z.union([z.string(), z.number()]).transform(String),
  urls: z.custom<string[]>(isTextList).catch([]),
  digest: z.string().optional().catch(undefined),
  created: z.string().optional().catch(undefined),
});
export type ChartVersion = z.infer<typeof chartVersion>;

const wholeIndex = z.object({ apiVersion: z.string(), entries: z.record(z.string(), z.unknown()).nullish() });

/** Helm too passes over an entry that it can't read, so that one bad chart doesn't close the repository. */
function versionsIn(list: unknown): ChartVersion[] {
  return Array.isArray(list) ? list.flatMap((entry) => chartVersion.safeParse(entry).data ?? []) : [];
}

class Listing {
  /** Versions by chart, each already in the form that it is stored in. */
  readonly charts = new Map<string, string[]>();
  #versions = 0;

  add(name: string, versions: unknown): void {
    this.#versions += Array.isArray(versions) ? versions.length : 0;
    if (this.#versions > MOST_VERSIONS) {
      throw new Failure('LimitExceeded', `the index lists more than ${MOST_VERSIONS} versions`, {
        fix: 'Remove old versions from it, or take the chart from an OCI registry',
      });
    }
    if (name.length > LONGEST_NAME) return;
    const entries = this.charts.get(name) ?? [];
    this.charts.set(name, entries);
    for (const version of versionsIn(versions)) entries.push(JSON.stringify({ name, ...version }));
  }
}

/**
 * An index in JSON with only what it takes to choose and fetch a chart. Each chart has one line, so that
 * `versionsOf` parses no other.
 */
export async function condenseIndex(index: Buffer): Promise<Buffer> {
  const listing = (index.length > ALWAYS_WHOLE_BYTES && (await readInParts(index))) || readWhole(index);
  const lines = [...listing.charts].map(
    ([name, entries]) => `\n${JSON.stringify(name)}:[${entries.join(',')}]`,
  );
  return Buffer.from(`{"apiVersion":"v1","entries":{${lines.join('\n,')}\n}}\n`);
}

async function readInParts(index: Buffer): Promise<Listing | undefined> {
  const isJson = /^\s*\{/.test(index.toString('utf8', 0, 64));
  const listing = new Listing();
  try {
    for await (const { chart, text } of (isJson ? jsonParts : yamlParts)(index)) {
      if (text.length > MOST_WHOLE_BYTES) return undefined;
      listing.add(chart, isJson ? JSON.parse(text) : parseYaml(text));
    }
    return listing;
  } catch (error) {
    // An alias may name an anchor in another part.
    if ([UnusualLayout, YamlFailure, SyntaxError].some((type) => error instanceof type)) return undefined;
    throw error;
  }
}

function readWhole(index: Buffer): Listing {
  if (index.length > MOST_WHOLE_BYTES) {
    throw new Failure(
      'IndexationFailed',
      `the index is broken, or is larger than ${MOST_WHOLE_BYTES / MIB} MiB and is YAML in flow style or with aliases`,
      {
        fix: 'Check spec.url, or write the index again with helm repo index',
      },
    );
  }
  const { data } = wholeIndex.safeParse(parseYaml(index, 'index.yaml'));
  if (!data) {
    throw new Failure('IndexationFailed', 'index.yaml is not the index of a chart repository', {
      fix: 'Check spec.url; a registry needs spec.type: oci',
    });
  }
  const listing = new Listing();
  for (const [name, versions] of Object.entries(data.entries ?? {})) listing.add(name, versions);
  return listing;
}

/** One chart's versions in a condensed index. */
export function versionsOf(condensed: Buffer, chart: string): ChartVersion[] {
  const key = `\n${JSON.stringify(chart)}:`;
  const start = condensed.indexOf(key);
  if (start < 0) return [];
  const end = condensed.indexOf('\n', start + 1);
  return versionsIn(JSON.parse(condensed.toString('utf8', start + Buffer.byteLength(key), end)));
}

/** The version that is named exactly, or else the highest in the range; of equals, the newest. */
export async function chooseVersion(
  versions: readonly ChartVersion[],
  wanted: string,
): Promise<ChartVersion | undefined> {
  const exact = versions.find(({ version }) => version === wanted);
  if (exact) return exact;
  const range = parseRange(wanted || '*');
  const createdAt = ({ created = '' }: ChartVersion) => Date.parse(created) || 0;
  const pace = pacer();
  let best: { entry: ChartVersion; version: Version } | undefined;
  for (const entry of versions) {
    await pace();
    const version = parseTagVersion(entry.version);
    if (!version || !range.matches(version)) continue;
    if (!best || (compareVersions(version, best.version) || createdAt(entry) - createdAt(best.entry)) > 0)
      best = { entry, version };
  }
  return best?.entry;
}
