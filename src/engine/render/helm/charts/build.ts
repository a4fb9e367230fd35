/** Makes the chart that a HelmChart describes. It needs no cluster. */

import { posix } from 'node:path';
import ignore from 'ignore';
import type { HelmChart } from '../../../../api/helm-chart.ts';
import { valuesFilesOf } from '../../../../api/spec-references.ts';
import { asFailure, Failure, orFailure } from '../../../../base/failure.ts';
import type { FileTree } from '../../../../base/file-tree.ts';
import { clampPath } from '../../../../base/paths.ts';
import { parseRange } from '../../../../dialects/semver.ts';
import { stringifyYaml } from '../../../../dialects/yaml.ts';
import { joinPath } from '../../../artifacts/memory-tree.ts';
import { mergeValues, parseValuesFile, type Values } from '../values/merge.ts';
import {
  type Chart,
  type ChartDependency,
  ChartReader,
  defaultValues,
  lockedDependencies,
  satisfiesDependency,
  withChartFile,
} from './chart.ts';
import type { ChartRepository, FoundChart } from './repository.ts';

/** A HelmChart's spec, or its template in a HelmRelease. */
type ChartReference = Pick<HelmChart['spec'], 'chart' | 'version' | 'sourceRef'>;

export function checkChartName({ chart, sourceRef }: ChartReference): void {
  if (sourceRef.kind !== 'HelmRepository' || chart === clampPath(chart)) return;
  throw new Failure('InvalidChartReference', `${JSON.stringify(chart)} is not the name of a chart`, {
    fix: 'Name the chart as its repository lists it',
    terminal: true,
  });
}

/** A chart from a source's files has the version in its Chart.yaml, so `version` is ignored there. */
export function checkChartVersion({ version, sourceRef }: ChartReference): void {
  // A name such as `main` is no range, but the repository may list exactly that version.
  if (sourceRef.kind === 'HelmRepository' && !/^[\w.+-]*$/.test(version)) parseRange(version);
}

export type ChartSpec = Pick<
  HelmChart['spec'],
  'chart' | 'version' | 'valuesFiles' | 'ignoreMissingValuesFiles'
>;

export interface BuiltChart {
  chart: Chart;
  /** The files that were merged. */
  valuesFiles: string[];
  /** How many dependencies were added to its charts folder. */
  addedDependencies: number;
  /** The package that it was read from, if nothing in it was changed. */
  archive?: Buffer;
}

/** A chart whose version is resolved, but that is not downloaded yet. */
export interface ChartPlan {
  name: string;
  version: string;
  /** False for a chart that is a folder. */
  isArchive: boolean;
  image?: FoundChart['image'];
  /** `manifest` is the digest to download in place of the image's tag. */
  build(manifest?: string): Promise<BuiltChart>;
}

/** Where the dependencies at a URL come from. */
export type RepositoryResolver = (url: string) => Promise<ChartRepository>;

/** The URL of the repository that a dependency calls `@name` or `alias:name`. */
export type AliasResolver = (name: string) => Promise<string | undefined>;

export async function planChartFromRepository(
  repository: ChartRepository,
  spec: ChartSpec,
  signal: AbortSignal,
): Promise<ChartPlan> {
  const { version, image, download } = await repository.find(spec.chart, spec.version);
  const build = async (manifest?: string) => {
    const archive = await download(manifest);
    const chart = await new ChartReader(signal).readArchive(archive);
    const valuesFiles = await readValuesFiles(spec, async (path) => chart.files.get(path)?.content);
    return withValuesFiles({ chart, archive, addedDependencies: 0 }, valuesFiles);
  };
  return { name: posix.basename(spec.chart), version, isArchive: true, image, build };
}

/**
 * Reads all of the chart's files in `tree` now, so that a denied path fails the plan. As in Flux, a fault outside
 * the chart's own folder fails only the build, which a version that is already stored doesn't need.
 */
export async function planChartFromTree(
  tree: FileTree,
  spec: ChartSpec,
  repositoryAt: RepositoryResolver,
  signal: AbortSignal,
  urlOfAlias?: AliasResolver,
): Promise<ChartPlan> {
  const inputs = { tree, repositoryAt, urlOfAlias, reader: new ChartReader(signal) };
  const local = await planLocalChart(clampPath(spec.chart), 0, inputs);
  const read = async (path: string) => (tree.entry(path)?.type === 'file' ? tree.read(path) : undefined);
  const valuesFiles = await failingLater(() => readValuesFiles(spec, read));
  const { metadata, archive, addedDependencies } = local;
  const build = async () => {
    const files = valuesFiles();
    const chart = await local.complete();
    // Helm parses the values when it packs a chart.
    if (!archive) defaultValues(chart);
    return withValuesFiles({ chart, archive, addedDependencies }, files);
  };
  return { name: metadata.name, version: metadata.version, isArchive: archive !== undefined, build };
}

/** Runs `read` now. Unless access was denied, its Failure is thrown only when the result is asked for. */
async function failingLater<T>(read: () => Promise<T>): Promise<() => T> {
  const result = await orFailure(read);
  if (!(result instanceof Failure)) return () => result;
  if (result.reason === 'AccessDenied') throw result;
  return () => {
    throw result;
  };
}

interface ValuesFile {
  path: string;
  values: Values;
}

async function readValuesFiles(spec: ChartSpec, read: (path: string) => Promise<Buffer | undefined>) {
  const files: ValuesFile[] = [];
  for (const path of valuesFilesOf(spec)) {
    const content = await read(clampPath(path));
    if (content) files.push({ path, values: valuesIn(content, path) });
    else if (!spec.ignoreMissingValuesFiles) {
      throw new Failure('ValuesFilesError', `there is no values file ${JSON.stringify(path)}`, {
        fix: "Give its path from the source's root (in a packaged chart, from the chart's), or set ignoreMissingValuesFiles",
      });
    }
  }
  return files;
}

/** As in Flux, only the file's first document counts. */
function valuesIn(content: Buffer, path: string): Values {
  try {
    return parseValuesFile(content, path);
  } catch (error) {
    throw asFailure(error, 'ValuesFilesError').with({ reason: 'ValuesFilesError' });
  }
}

/** The files replace the chart's values.yaml. With none, Flux would empty it, which turns off what is on by default. */
function withValuesFiles(built: Omit<BuiltChart, 'valuesFiles'>, files: readonly ValuesFile[]): BuiltChart {
  if (files.length === 0) return { ...built, valuesFiles: [] };
  const merged = files.map(({ values }) => values).reduce(mergeValues, {});
  return {
    chart: withChartFile(
      built.chart,
      'values.yaml',
      Object.keys(merged).length > 0 ? stringifyYaml(merged) : '',
    ),
    valuesFiles: files.map(({ path }) => path),
    addedDependencies: built.addedDependencies,
  };
}

interface LocalChart extends Pick<BuiltChart, 'archive' | 'addedDependencies'> {
  metadata: Chart['metadata'];
  /** Adds the dependencies that are missing from its charts folder. */
  complete(): Promise<Chart>;
}

interface ChartInputs {
  tree: FileTree;
  repositoryAt: RepositoryResolver;
  urlOfAlias: AliasResolver | undefined;
  reader: ChartReader;
}

async function planLocalChart(path: string, depth: number, inputs: ChartInputs): Promise<LocalChart> {
  const { tree, reader } = inputs;
  const type = tree.entry(path)?.type;
  if (!type) {
    throw new Failure('InvalidChartReference', `there is no chart at ${JSON.stringify(path)} in the source`, {
      fix: "Correct the path, and check that the source's ignore rules keep it",
    });
  }
  if (type === 'file') {
    const archive = await tree.read(path);
    const packaged = await reader.readArchive(archive, depth);
    return { metadata: packaged.metadata, archive, addedDependencies: 0, complete: async () => packaged };
  }
  const chart = await reader.readFolder(tree, path, await helmIgnore(tree, path), depth);
  const fetches: Array<() => Promise<Chart>> = [];
  for (const dependency of missingDependencies(chart)) {
    const plan = () => planDependency(dependency, path, depth + 1, inputs);
    const planned = await failingLater(() => asDependency(dependency, plan));
    fetches.push(() => asDependency(dependency, planned()));
  }
  const complete = async () => {
    const subcharts = [...chart.subcharts];
    for (const fetch of fetches) subcharts.push(await fetch());
    return { ...chart, subcharts };
  };
  return { metadata: chart.metadata, addedDependencies: fetches.length, complete };
}

/** Returns a function that gets the dependency's chart. */
async function planDependency(dependency: ChartDependency, from: string, depth: number, inputs: ChartInputs) {
  const { name, version } = dependency;
  const [, alias] = /^(?:@|alias:)(.+)$/.exec(dependency.repository) ?? [];
  const repository = (alias && (await inputs.urlOfAlias?.(alias))) || dependency.repository;
  if (/^(?:https?|oci):\/\//.test(repository)) {
    return async () => {
      const remote = await (await inputs.repositoryAt(repository)).find(name, version);
      return inputs.reader.readArchive(await remote.download(), depth);
    };
  }
  if (repository && !repository.startsWith('file://')) {
    // An alias, such as @stable, means something only in one user's own list of repositories.
    throw new Failure('DependencyBuildError', `the repository ${JSON.stringify(repository)} is not a URL`, {
      code: alias ? 'NotRenderable' : undefined,
      fix: 'Write its URL in Chart.yaml, starting with https://, oci:// or file://',
    });
  }
  const relative = repository ? repository.slice('file://'.length) : `charts/${name}`;
  const local = await planLocalChart(clampPath(posix.join(from, relative)), depth, inputs);
  if (satisfiesDependency(local.metadata, dependency)) return local.complete;
  const found = `${local.metadata.name} ${local.metadata.version}`;
  throw new Failure('DependencyBuildError', `${relative} holds ${found}, not ${name} ${version}`, {
    fix: 'Correct the dependency in Chart.yaml, and in Chart.lock if there is one',
  });
}

async function helmIgnore(tree: FileTree, folder: string): Promise<(path: string) => boolean> {
  const file = joinPath(folder, '.helmignore');
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add('/templates/.?*');
  if (tree.entry(file)?.type === 'file') rules.add((await tree.read(file)).toString());
  return (path) => rules.ignores(folder ? path.slice(folder.length + 1) : path);
}

async function asDependency<T>({ name }: ChartDependency, step: () => Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    const failure = asFailure(error, 'DependencyBuildError');
    throw failure.wrap(`the dependency ${name}`, failure.terminal ? failure.reason : 'DependencyBuildError');
  }
}

/** As in Flux, the lock file's version counts even if Chart.yaml has moved on. Aliases of a chart count once. */
function missingDependencies(chart: Chart): ChartDependency[] {
  const locked = lockedDependencies(chart);
  const pinOf = (dependency: ChartDependency) =>
    locked.find((pin) => satisfiesDependency(pin, dependency)) ??
    locked.find(({ name }) => name === dependency.name);
  const missing = chart.metadata.dependencies
    .filter((dependency) => !chart.subcharts.some(({ metadata }) => metadata.name === dependency.name))
    .map((dependency) => ({
      ...dependency,
      version: (pinOf(dependency) ?? dependency).version,
    }));
  return [...new Map(missing.map((entry) => [`${entry.name} ${entry.version}`, entry])).values()];
}
