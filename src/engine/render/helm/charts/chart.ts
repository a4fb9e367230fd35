import { z } from 'zod';
import { Failure } from '../../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../../base/file-tree.ts';
import { isRecord } from '../../../../base/json.ts';
import { parseRange, parseVersion } from '../../../../dialects/semver.ts';
import { parseYaml, stringifyYaml } from '../../../../dialects/yaml.ts';
import { pack, unpack } from '../../../artifacts/archive.ts';
import { fileAt, fileOf, joinPath, Snapshot, type SnapshotFile } from '../../../artifacts/snapshot.ts';
import { parseValues, type Values } from '../values/merge.ts';

const MIB = 1024 * 1024;
/** Helm's own limit. */
const MOST_CHART_BYTES = 100 * MIB;
const DEEPEST_SUBCHART = 16;
const MOST_SUBCHARTS = 1000;
const LARGEST_METADATA_BYTES = 256 * 1024;

/** A chart in memory. Every subchart is unpacked, so nothing in it is out of sight. */
export interface Chart {
  metadata: ChartMetadata;
  /** Its own files by path, without those of its subcharts. */
  files: ReadonlyMap<string, SnapshotFile>;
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

/** Reads charts within one budget of size, depth and number, however their archives nest. */
export class ChartReader {
  readonly #signal: AbortSignal;
  #bytes = 0;
  #unpackedBytes = 0;
  #charts = 0;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  async archive(archive: Buffer, depth = 0): Promise<Chart> {
    let streamed = 0;
    const tree = await unpack(archive, this.#signal, (bytes) => {
      streamed += bytes;
      this.#spendOnUnpacking(bytes);
    });
    // A path can imply hundreds of folders, which cost memory and no bytes of the archive.
    this.#spendOnUnpacking(Math.max(tree.weight - streamed, 0));
    return this.packaged(tree, depth);
  }

  /** Also for what is no part of the chart, or each nested archive could hold as much as an artifact. */
  #spendOnUnpacking(bytes: number): void {
    this.#unpackedBytes += bytes;
    if (this.#unpackedBytes > MOST_CHART_BYTES) throw tooLarge();
  }

  /** An unpacked archive, which holds the chart at its root or in its one folder. */
  packaged(tree: FileTree, depth = 0): Promise<Chart> {
    const root = tree.entry('');
    const folders = ['', ...(root?.type === 'directory' ? root.children : [])];
    const folder = folders.find((name) => tree.entry(joinPath(name, 'Chart.yaml'))) ?? '';
    return this.folder(tree, folder, () => false, depth);
  }

  /** `ignored` is given paths of the tree. */
  async folder(
    tree: FileTree,
    folder: string,
    ignored: (path: string) => boolean,
    depth = 0,
  ): Promise<Chart> {
    if (depth > DEEPEST_SUBCHART || this.#charts++ > MOST_SUBCHARTS)
      throw overLimit(
        `has more than ${MOST_SUBCHARTS} subcharts, or nests them deeper than ${DEEPEST_SUBCHART}`,
      );
    const files = new Map<string, SnapshotFile>();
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
      // Helm passes over these.
      if (/^[_.]|\.prov$/.test(child)) continue;
      const path = joinPath(folder, `charts/${child}`);
      subcharts.push(
        await (child.endsWith('.tgz')
          ? this.archive(await tree.read(path), depth + 1)
          : this.folder(tree, path, ignored, depth + 1)),
      );
    }
    return { metadata: metadataOf(files, folder), files, subcharts };
  }

  async #file(tree: FileTree, path: string): Promise<SnapshotFile> {
    // Helm takes a backslash for a separator, and would see other files than we checked.
    if (path.includes('\\')) throw invalidChart(`the file name ${JSON.stringify(path)} holds a backslash`);
    const file = await fileAt(tree, path);
    this.#bytes += file.size;
    if (this.#bytes > MOST_CHART_BYTES) throw tooLarge();
    return file;
  }
}

function tooLarge(): Failure {
  return overLimit(`holds more than ${MOST_CHART_BYTES / MIB} MiB`);
}

function overLimit(problem: string): Failure {
  return new Failure('LimitExceeded', `the chart ${problem}`, {
    fix: 'Look for a dependency that leads back to its chart, and leave files out with .helmignore',
  });
}

function metadataOf(files: Chart['files'], folder: string): ChartMetadata {
  const metadata = readFile(files, 'Chart.yaml', chartYaml, folder);
  if (!metadata) {
    throw invalidChart(
      `there is no ${joinPath(folder, 'Chart.yaml')}`,
      'Name the folder or archive of a chart',
    );
  }
  return { ...metadata, ...readFile(files, 'requirements.yaml', z.object({ dependencies }), folder) };
}

/** The dependencies that the chart's lock file pins, if it has one. */
export function lockedDependencies({ files }: Chart): ChartDependency[] {
  const lock = z.object({ dependencies });
  return (
    (readFile(files, 'Chart.lock', lock) ?? readFile(files, 'requirements.lock', lock))?.dependencies ?? []
  );
}

function readFile<T>(files: Chart['files'], name: string, schema: z.ZodType<T>, folder = ''): T | undefined {
  const file = files.get(name);
  if (!file) return undefined;
  const path = joinPath(folder, name);
  if (file.size > LARGEST_METADATA_BYTES)
    throw invalidChart(
      `${path} is larger than ${LARGEST_METADATA_BYTES / 1024} KiB`,
      'Shorten its annotations',
    );
  const { data, error } = schema.safeParse(parseYaml(file.content, path) ?? {});
  if (!error) return data;
  const [issue] = error.issues;
  throw invalidChart(`${path}: ${issue?.path.join('.') || 'the file'} is wrong: ${issue?.message}`);
}

export function satisfies(chart: { name: string; version: string }, dependency: ChartDependency): boolean {
  if (chart.name !== dependency.name) return false;
  const version = parseVersion(chart.version);
  return !dependency.version || (version !== undefined && parseRange(dependency.version).matches(version));
}

export function defaultValues({ files, metadata }: Chart): Values {
  const file = files.get('values.yaml');
  return file ? parseValues(file.content, `${metadata.name}/values.yaml`) : {};
}

export function withFile(chart: Chart, path: string, content: string): Chart {
  return { ...chart, files: new Map([...chart.files, [path, fileOf(Buffer.from(content))]]) };
}

/** The version with other build metadata, which is how a new revision of one version is told apart. */
export function versionWith(version: string, build: string): string {
  const parsed = parseVersion(version);
  if (!parsed) return version;
  const { major, minor, patch, prerelease } = parsed;
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}+${build}`;
}

export function withVersion(chart: Chart, version: string): Chart {
  if (version === chart.metadata.version) return chart;
  const fields = parseYaml(chart.files.get('Chart.yaml')?.content ?? '');
  const yaml = stringifyYaml({ ...(isRecord(fields) && fields), version });
  return { ...withFile(chart, 'Chart.yaml', yaml), metadata: { ...chart.metadata, version } };
}

export function sizeOf({ files, subcharts }: Chart): number {
  const sizes = [...[...files.values()].map(({ size }) => size), ...subcharts.map(sizeOf)];
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** The tar.gz that Helm loads. Equal charts give equal bytes. */
export function packChart(chart: Chart, signal: AbortSignal): Promise<Buffer> {
  const snapshot = new Snapshot();
  const add = ({ files, subcharts }: Chart, folder: string) => {
    for (const [path, file] of files) snapshot.addFile(`${folder}/${path}`, file);
    // Helm names a subchart by its Chart.yaml, and two versions of one may lie side by side.
    for (const [index, subchart] of subcharts.entries()) add(subchart, `${folder}/charts/${index}`);
  };
  add(chart, chart.metadata.name);
  return pack(snapshot, signal);
}
