import { Failure } from '../../../base/failure.ts';
import { type FileTree, namesIn } from '../../../base/file-tree.ts';
import { confinePath } from '../../../base/paths.ts';
import type { ArgoSource } from '../../argocd/application.ts';
import { nameMatcher } from '../../artifacts/glob.ts';
import { joinPath } from '../../artifacts/memory-tree.ts';
import type { RemoteTree } from '../kustomize/remote-address.ts';
import { type RenderTarget, substituteBuildEnvironment } from './render-target.ts';
import type { ResolvedSource } from './resolve-source.ts';
import type { SourceReader } from './source-files.ts';
import { alternativesOf, treeBounder, withSubmodules } from './source-tree.ts';

type Target = Pick<RenderTarget, 'app' | 'argoNamespace'>;

const MAX_INPUT_FILES = 256;
const MAX_INPUT_MIB = 32;

export interface ValueFile {
  /** As `valueFiles` has it. */
  entry: string;
  /** The source whose files hold it. For one with no `$ref`, that of the Application, without its override files. */
  source: ArgoSource;
  /** From the root of those files, with no symlink in it. For a glob that matches nothing, the pattern. */
  path: string;
  exists: boolean;
  tree: RemoteTree;
}

export interface RemoteValueFile {
  entry: string;
  url: string;
}

/** Returns a function that counts one of Helm's input files by its size, and throws past the limits. */
export function inputBudget(): (size: number) => void {
  let [count, bytes] = [0, 0];
  return (size) => {
    bytes += size;
    if (++count <= MAX_INPUT_FILES && bytes <= MAX_INPUT_MIB * 2 ** 20) return;
    const message = `the source has more than ${MAX_INPUT_FILES} value files, or ${MAX_INPUT_MIB} MiB of them`;
    throw new Failure('LimitExceeded', message, { fix: 'Name fewer' });
  };
}

/** 0 if it isn't known without reading the file. */
function sizeOf(file: ValueFile | RemoteValueFile): number {
  const entry = 'tree' in file && file.exists ? file.tree.entry(file.path) : undefined;
  return entry?.type === 'file' ? entry.size : 0;
}

export async function fileParametersOf(target: Target, resolved: ResolvedSource, read: SourceReader) {
  const charge = inputBudget();
  const parameters = [];
  for (const { name = '', path = '' } of resolved.source.helm?.fileParameters ?? []) {
    const file = await locateFile(path, target, resolved, read);
    charge(sizeOf(file));
    parameters.push({ name, file });
  }
  return parameters;
}

/** The files of `valueFiles`, lowest first, and missing ones too. URLs are left out. */
export async function valueFilesOf(
  target: Target,
  resolved: ResolvedSource,
  read: SourceReader,
): Promise<ValueFile[]> {
  return (await valueFilesAndUrlsOf(target, resolved, read)).filter((file) => 'path' in file);
}

/** A file counts once: where it is first named, or else where a glob first matches it. */
export async function valueFilesAndUrlsOf(
  target: Target,
  resolved: ResolvedSource,
  read: SourceReader,
): Promise<Array<ValueFile | RemoteValueFile>> {
  const listed = [];
  const [countEntry, charge, bounded] = [inputBudget(), inputBudget(), treeBounder()];
  for (const entry of resolved.source.helm?.valueFiles ?? []) {
    countEntry(0);
    listed.push(await locateFile(entry, target, resolved, read));
  }
  const keyOf = (file: ValueFile | RemoteValueFile) =>
    'url' in file ? file.url : `${file.source.repoURL} ${file.source.chart ?? ''} ${file.path}`;
  const named = new Set(listed.map(keyOf));
  const files = new Map<string, ValueFile | RemoteValueFile>();
  for (const file of listed) {
    const matches =
      'path' in file && /[*?[]/.test(file.path) ? await matchesOf(file, bounded(file.tree)) : [];
    const found = matches.length > 0 ? matches.filter((match) => !named.has(keyOf(match))) : [file];
    for (const one of found) {
      if (files.has(keyOf(one))) continue;
      charge(sizeOf(one));
      files.set(keyOf(one), one);
    }
  }
  return [...files.values()];
}

/** An entry of `valueFiles`, or the path of a file parameter. */
async function locateFile(
  entry: string,
  target: Target,
  { source: merged, files, folder }: ResolvedSource,
  read: SourceReader,
): Promise<ValueFile | RemoteValueFile> {
  const [, name, rest = ''] = /^\$([^/]+)(.*)$/s.exec(entry) ?? [];
  const { sources } = target.app;
  const referenced = name ? sources.find(({ ref }) => ref === name) : undefined;
  const text = substituteBuildEnvironment(referenced ? rest : entry, target, merged, files.revision);
  if (/^[a-z][a-z\d+.-]*:/i.test(text)) return { entry, url: text };
  if (referenced?.chart) {
    throw new Failure('InvalidSpec', `${entry} refers to a chart, and Argo CD takes values only from Git`, {
      fix: 'Give the ref to a source in Git',
    });
  }
  const { tree } = referenced ? await read(referenced) : files;
  const given = text.startsWith('/') ? confinePath(text.replace(/^\/+/, '')) : confinePath(text, folder);
  const exists = (await withSubmodules(() => tree.entry(given)))?.type === 'file';
  const source = referenced ?? sources.find(({ at }) => at.join() === merged.at.join()) ?? merged;
  return { entry, source, path: tree.realPath?.(given) ?? given, exists, tree };
}

function matchesOf(glob: ValueFile, tree: RemoteTree): Promise<ValueFile[]> {
  return withSubmodules(() => {
    const paths = alternativesOf(glob.path).flatMap((pattern) => [...matching(tree, '', pattern.split('/'))]);
    // The library sorts the matches of alternatives, and otherwise gives a folder's files before its subfolders'.
    if (glob.path.includes('{')) paths.sort();
    return paths.map((path) => ({ ...glob, path: tree.realPath?.(path) ?? path, exists: true }));
  });
}

function* matching(tree: FileTree, path: string, [part, ...rest]: readonly string[]): Generator<string> {
  if (part === undefined) {
    if (tree.entry(path)?.type === 'file') yield path;
  } else if (part === '**') {
    yield* matching(tree, path, rest.length > 0 ? rest : ['*']);
    for (const name of namesIn(tree, path)) yield* matching(tree, joinPath(path, name), [part, ...rest]);
  } else {
    const matches = nameMatcher(part);
    for (const name of namesIn(tree, path).filter(matches)) yield* matching(tree, joinPath(path, name), rest);
  }
}
