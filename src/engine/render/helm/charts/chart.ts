import { z } from 'zod';
import type { FeatureGates } from '../../../../api/flux-flags/gates.ts';
import { HelmChart } from '../../../../api/helm-chart.ts';
import type { ReleaseSnapshot } from '../../../../api/helm-release.ts';
import { Failure } from '../../../../base/failure.ts';
import { type FileTree, filesIn, namesIn } from '../../../../base/file-tree.ts';
import { isRecord } from '../../../../base/json.ts';
import { compareVersions, parseRange, parseVersion } from '../../../../dialects/semver.ts';
import { parseYaml, stringifyYaml } from '../../../../dialects/yaml.ts';
import { packTarGz, unpackTarGz } from '../../../artifacts/archive.ts';
import {
  joinPath,
  type MemoryFile,
  MemoryTree,
  memoryFile,
  readMemoryFile,
} from '../../../artifacts/memory-tree.ts';
import { parseValues, type Values } from '../values/merge.ts';

const MIB = 1024 * 1024;
/** Helm's own limit. */
const MAX_CHART_BYTES = 100 * MIB;
const MAX_SUBCHART_DEPTH = 16;
const MAX_SUBCHARTS = 1000;
const MAX_METADATA_BYTES = 256 * 1024;

/** A chart in memory, with every subchart unpacked so that all of its files can be checked. */
export interface Chart {
  metadata: ChartMetadata;
  /** Its own files by path, without those of its subcharts. */
  files: ReadonlyMap<string, MemoryFile>;
  subcharts: readonly Chart[];
}

/** Helm reads `version: 2` and `appVersion: 1.5` as text. */
const text = z.union([z.string(), z.number(), z.bigint(), z.boolean()]).transform(String);
const optionalText = text.nullish().transform((value) => value ?? '');
const dependency = z.object({
  name: z.string().min(1),
  version: optionalText,
  repository: optionalText,
  alias: optionalText,
  condition: optionalText,
  tags: z.array(z.string()).catch([]),
});
export type ChartDependency = z.infer<typeof dependency>;

const dependencies = z.preprocess((list) => list ?? [], z.array(dependency));
const dependencyFile = z.object({ dependencies });
const chartYaml = z.object({
  name: z.string().regex(/^(?!\.\.?$)[^/\\\0]+$/, 'it is not a valid name'),
  version: text.refine((version) => parseVersion(version) !== undefined, 'it is not a semantic version'),
  appVersion: optionalText,
  dependencies,
});
export type ChartMetadata = z.infer<typeof chartYaml>;

function invalidChart(problem: string, fix = 'Correct the chart'): Failure {
  return new Failure('InvalidChart', problem, { fix });
}

/** Reads charts. The limits on size, depth and number of subcharts are shared by all nested archives. */
export class ChartReader {
  readonly #signal: AbortSignal;
  #bytes = 0;
  #unpackedBytes = 0;
  #charts = 0;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  async readArchive(archive: Buffer, depth = 0): Promise<Chart> {
    let streamed = 0;
    const tree = await unpackTarGz(archive, this.#signal, (bytes) => {
      streamed += bytes;
      this.#countUnpackedBytes(bytes);
    });
    // A path can imply hundreds of folders, which cost memory and no bytes of the archive.
    this.#countUnpackedBytes(Math.max(tree.weight - streamed, 0));
    return this.readUnpacked(tree, depth);
  }

  /** Counts files outside the chart too. Otherwise each nested archive could be as large as an artifact. */
  #countUnpackedBytes(bytes: number): void {
    this.#unpackedBytes += bytes;
    if (this.#unpackedBytes > MAX_CHART_BYTES) throw tooLarge();
  }

  /** An unpacked archive, which holds the chart at its root or in its one folder. */
  readUnpacked(tree: FileTree, depth = 0): Promise<Chart> {
    const folders = ['', ...namesIn(tree, '')];
    const folder = folders.find((name) => tree.entry(joinPath(name, 'Chart.yaml'))) ?? '';
    return this.readFolder(tree, folder, () => false, depth);
  }

  /** `ignored` is given paths of the tree. */
  async readFolder(
    tree: FileTree,
    folder: string,
    ignored: (path: string) => boolean,
    depth = 0,
  ): Promise<Chart> {
    if (depth > MAX_SUBCHART_DEPTH || this.#charts++ > MAX_SUBCHARTS)
      throw overLimit(
        `has more than ${MAX_SUBCHARTS} subcharts, or nests them deeper than ${MAX_SUBCHART_DEPTH}`,
      );
    const files = new Map<string, MemoryFile>();
    const children = new Set<string>();
    for (const path of filesIn(tree, folder)) {
      if (ignored(path)) continue;
      const inside = folder ? path.slice(folder.length + 1) : path;
      const [first, child] = inside.split('/');
      if (first === 'charts' && child !== undefined) children.add(child);
      else files.set(inside, await this.#file(tree, path));
    }
    const subcharts = [];
    for (const child of children) {
      // Helm ignores these.
      if (/^[_.]|\.prov$/.test(child)) continue;
      const path = joinPath(folder, `charts/${child}`);
      subcharts.push(
        await (child.endsWith('.tgz')
          ? this.readArchive(await tree.read(path), depth + 1)
          : this.readFolder(tree, path, ignored, depth + 1)),
      );
    }
    return { metadata: metadataOf(files, folder), files, subcharts };
  }

  async #file(tree: FileTree, path: string): Promise<MemoryFile> {
    // Helm treats a backslash as a path separator, so it would load different files than we checked.
    if (path.includes('\\')) throw invalidChart(`the file name ${JSON.stringify(path)} holds a backslash`);
    const file = await readMemoryFile(tree, path);
    this.#bytes += file.size;
    if (this.#bytes > MAX_CHART_BYTES) throw tooLarge();
    return file;
  }
}

function tooLarge(): Failure {
  return overLimit(`holds more than ${MAX_CHART_BYTES / MIB} MiB`);
}

function overLimit(problem: string): Failure {
  return new Failure('LimitExceeded', `the chart ${problem}`, {
    fix: 'Look for a dependency that leads back to its chart, and leave files out with .helmignore',
  });
}

function metadataOf(files: Chart['files'], folder: string): ChartMetadata {
  const metadata = readFile(files, 'Chart.yaml', chartYaml, folder);
  const path = joinPath(folder, 'Chart.yaml');
  if (!metadata) throw invalidChart(`there is no ${path}`, 'Name the folder or archive of a chart');
  return { ...metadata, ...readFile(files, 'requirements.yaml', dependencyFile, folder) };
}

/** The dependencies that the chart's lock file pins, if it has one. */
export function lockedDependencies({ files }: Chart): ChartDependency[] {
  const read = (name: string) => readFile(files, name, dependencyFile)?.dependencies;
  return read('Chart.lock') ?? read('requirements.lock') ?? [];
}

function readFile<T>(files: Chart['files'], name: string, schema: z.ZodType<T>, folder = ''): T | undefined {
  const file = files.get(name);
  if (!file) return undefined;
  const path = joinPath(folder, name);
  if (file.size > MAX_METADATA_BYTES)
    throw invalidChart(`${path} is larger than ${MAX_METADATA_BYTES / 1024} KiB`, 'Shorten its annotations');
  const { data, error } = schema.safeParse(parseYaml(file.content, path) ?? {});
  if (!error) return data;
  const [issue] = error.issues;
  throw invalidChart(`${path}: ${issue?.path.join('.') || 'the file'} is wrong: ${issue?.message}`);
}

export function satisfiesDependency(
  chart: { name: string; version: string },
  dependency: ChartDependency,
): boolean {
  if (chart.name !== dependency.name) return false;
  const version = parseVersion(chart.version);
  return !dependency.version || (version !== undefined && parseRange(dependency.version).matches(version));
}

export function defaultValues({ files, metadata }: Chart): Values {
  const file = files.get('values.yaml');
  return file ? parseValues(file.content, `${metadata.name}/values.yaml`) : {};
}

export function withChartFile(chart: Chart, path: string, content: string): Chart {
  return { ...chart, files: new Map([...chart.files, [path, memoryFile(Buffer.from(content))]]) };
}

/** Replaces the version's build metadata, which distinguishes revisions of one chart version. */
export function withBuildMetadata(version: string, build: string): string {
  const parsed = parseVersion(version);
  if (!parsed) return version;
  const { major, minor, patch, prerelease } = parsed;
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}+${build}`;
}

/**
 * A tag can be pushed again, so as in Flux the digest becomes part of the version. A release that was `deployed`
 * from these very bytes while tracking was disabled keeps its version, since an upgrade would only roll its Pods.
 */
export function versionWithOciDigest(
  { source, revision }: { source: { kind: string }; revision: string },
  version: string,
  gates: FeatureGates,
  deployed: Pick<ReleaseSnapshot, 'chartVersion' | 'ociDigest'> | undefined,
): { version: string; ociDigest: string | undefined } {
  const [, tag = '', digest, hash] = /^(?:(.*)@)?([^:@]+:([\da-f]{12})[\da-f]*)$/.exec(revision) ?? [];
  if (source.kind === HelmChart.kind || !hash) return { version, ociDigest: undefined };
  const [tagged, declared] = [parseVersion(tag.replaceAll('_', '+')), parseVersion(version)];
  if (tagged && declared && compareVersions(tagged, declared) !== 0) {
    throw new Failure('ChartMutateError', `the tag ${tag} holds a chart of the version ${version}`, {
      fix: 'Push each chart under its own version',
    });
  }
  const ociDigest = tagged ? digest : revision;
  const isPlain =
    gates.DisableChartDigestTracking ||
    (deployed?.chartVersion === version && deployed.ociDigest === ociDigest);
  return { version: isPlain ? version : withBuildMetadata(version, hash), ociDigest };
}

export function withChartVersion(chart: Chart, version: string): Chart {
  if (version === chart.metadata.version) return chart;
  const fields = parseYaml(chart.files.get('Chart.yaml')?.content ?? '');
  const yaml = stringifyYaml({ ...(isRecord(fields) && fields), version });
  return { ...withChartFile(chart, 'Chart.yaml', yaml), metadata: { ...chart.metadata, version } };
}

export function chartSize({ files, subcharts }: Chart): number {
  const sizes = [...[...files.values()].map(({ size }) => size), ...subcharts.map(chartSize)];
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** The tar.gz that Helm loads. Equal charts give equal bytes. `numbered` names subcharts' folders by position. */
export function packChart(chart: Chart, signal: AbortSignal, { numbered = false } = {}): Promise<Buffer> {
  const tree = new MemoryTree();
  const add = ({ files, subcharts }: Chart, folder: string) => {
    for (const [path, file] of files) tree.addFile(`${folder}/${path}`, file);
    const taken = new Set<string>();
    for (const [index, subchart] of subcharts.entries()) {
      const { name } = subchart.metadata;
      // Two versions of one chart can coexist, and Helm treats some names specially, such as _a or a.tgz.
      const child = /^[a-z\d][\w-]*$/i.test(name) && !taken.has(name) ? name : `${index}.chart`;
      taken.add(child);
      add(subchart, `${folder}/charts/${numbered ? index : child}`);
    }
  };
  add(chart, chart.metadata.name);
  return packTarGz(tree, signal);
}
