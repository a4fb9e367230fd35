import { Failure } from '../../../base/failure.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { type FileTree, namesIn } from '../../../base/file-tree.ts';
import { isRecord } from '../../../base/json.ts';
import { parseFirstDocument } from '../../../dialects/yaml-values.ts';
import type { ArgoApp, ArgoSource } from '../../argocd/application.ts';
import { joinPath } from '../../artifacts/memory-tree.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../kustomize/kustomization-file.ts';
import { limits, MIB } from '../kustomize/limits.ts';
import { instanceNameOf, type RenderTarget } from './render-target.ts';
import { folderOf, type SourceFiles, type SourceReader } from './source-files.ts';
import { mergeOptions, type SourceOptions } from './source-options.ts';
import { withSubmodules } from './source-tree.ts';

const typesByBlock = {
  kustomize: 'Kustomize',
  helm: 'Helm',
  directory: 'Directory',
  plugin: 'Plugin',
} as const;
const blocks = ['kustomize', 'helm', 'directory', 'plugin'] as const;

export type ResolvedType = (typeof typesByBlock)[keyof typeof typesByBlock];

/** A source as Argo CD sees it. */
export interface ResolvedSource {
  /** With the override files merged in. */
  source: Omit<ArgoSource, keyof SourceOptions> & SourceOptions;
  type: ResolvedType;
  /** Those that exist, in the order of merging, by path from the root. */
  overrideFiles: { path: string; content: unknown }[];
  files: SourceFiles;
  /** From the root of `files`, with no symlink in it. */
  folder: string;
}

export function overrideFileNamesOf(
  app: Pick<ArgoApp, 'name' | 'namespace'>,
  argoNamespace: string,
): [general: string, own: string] {
  return ['.argocd-source.yaml', `.argocd-source-${instanceNameOf(app, argoNamespace)}.yaml`];
}

/** In a list of sources, one with neither a path nor a chart only lends its files to the others. */
export function deploysNothing({ at, path, chart }: ArgoSource): boolean {
  return at.includes('sources') && !path && !chart;
}

export async function resolveSource(
  { app, argoNamespace }: Pick<RenderTarget, 'app' | 'argoNamespace'>,
  source: ArgoSource,
  read: SourceReader,
): Promise<ResolvedSource> {
  const files = await read(source);
  const { tree } = files;
  const named = folderOf(source);
  if ((await withSubmodules(() => tree.entry(named)))?.type !== 'directory') {
    throw new Failure('NotFound', `the source has no folder ${JSON.stringify(named)}`, {
      code: 'NotInSource',
      fix: `Correct ${formatFieldPath([...source.at, 'path'])}`,
    });
  }
  const folder = tree.realPath?.(named) ?? named;
  const paths = (deploysNothing(source) ? [] : overrideFileNamesOf(app, argoNamespace))
    .map((name) => joinPath(folder, name))
    .filter((path) => tree.entry(path)?.type === 'file');
  const overrideFiles = await Promise.all(
    paths.map(async (path) => ({ path, content: parseFirstDocument(await readSmallFile(tree, path), path) })),
  );
  const options = overrideFiles.reduce(
    (under, { path, content }) => mergeOptions(under, content, path),
    optionsInSpec(source),
  );
  const { helm: _helm, kustomize: _kustomize, directory: _directory, plugin: _plugin, ...rest } = source;
  const type = deploysNothing(source)
    ? 'Directory'
    : (explicitType(options) ?? detectedType(source, tree, folder));
  return { source: { ...rest, ...options, type }, type, overrideFiles, files, folder };
}

/** Argo CD removes a block that sets nothing from `spec.source`, but not from a list of sources. */
function optionsInSpec(source: ArgoSource): SourceOptions {
  const options = mergeOptions({}, source, formatFieldPath(source.at));
  if (source.at.at(-1) !== 'source') return options;
  const isZero = (value: unknown): boolean =>
    Array.isArray(value) ? value.length === 0 : isRecord(value) ? Object.values(value).every(isZero) : !value;
  for (const block of blocks) if (block !== 'plugin' && isZero(options[block])) delete options[block];
  return options;
}

function explicitType(options: SourceOptions): ResolvedType | undefined {
  const [block, other] = blocks.filter((name) => options[name]);
  if (!other) return block && typesByBlock[block];
  throw new Failure('InvalidSpec', `the source and its override files set both ${block} and ${other}`, {
    fix: 'Keep one of the two, since Argo CD refuses both',
  });
}

function detectedType(source: ArgoSource, tree: FileTree, folder: string): ResolvedType {
  // A plugin can claim any folder, which only Argo CD's status shows.
  if (source.type === 'Plugin') return 'Plugin';
  // Of the files that tell a type, the last in the folder wins.
  const last = namesIn(tree, folder).findLast(
    (name) =>
      (name.endsWith('Chart.yaml') || KUSTOMIZATION_FILE_NAMES.includes(name)) &&
      tree.entry(joinPath(folder, name))?.type === 'file',
  );
  if (!last) return 'Directory';
  return last.endsWith('Chart.yaml') ? 'Helm' : 'Kustomize';
}

/** An override file or a file of values. */
export async function readSmallFile(tree: FileTree, path: string): Promise<Buffer> {
  const entry = tree.entry(path);
  if (entry?.type !== 'file') {
    throw new Failure('NotFound', `the source has no file ${JSON.stringify(path)}`, {
      code: 'NotInSource',
      fix: 'Add it, or correct its path',
    });
  }
  if (entry.size <= limits.kustomizationBytes) return tree.read(path);
  throw new Failure('LimitExceeded', `${path} is larger than ${limits.kustomizationBytes / MIB} MiB`, {
    fix: 'Split it',
  });
}
