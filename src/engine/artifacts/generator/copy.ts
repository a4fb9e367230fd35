import { posix } from 'node:path';
import { asFailure, Failure } from '../../../base/failure.ts';
import { type FileTree, filesIn, namesIn } from '../../../base/file-tree.ts';
import { isRecord } from '../../../base/json.ts';
import { confinePath } from '../../../base/paths.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import { goYaml } from '../../render/helm/values/go-yaml.ts';
import { mergeValuesInPlace } from '../../render/helm/values/merge.ts';
import { unpackTarGz } from '../archive.ts';
import { expandBraces, hasWildcards, nameMatcher, pathMatcher } from '../glob.ts';
import { filterTree, ignoreMatcher } from '../ignore.ts';
import { copyTree, joinPath, MemoryTree, memoryFile } from '../memory-tree.ts';
import { compareKeysNaturally } from './key-order.ts';
import { type GeneratorOutput, resolveSourceAlias, type SourceTrees } from './outputs.ts';

const TARBALL = /\.(?:tar\.gz|tgz)$/i;

/** As in Flux, a .sourceignore among the copied files has no effect. */
const excludedByDefault = ignoreMatcher(new Map());

type CopyOperation = GeneratorOutput['copy'][number];
type Excluded = (path: string) => boolean;

/** Runs an output's copies in order. */
export async function buildOutput(
  output: GeneratorOutput,
  sources: SourceTrees,
  signal: AbortSignal,
): Promise<MemoryTree> {
  const files = new MemoryTree();
  for (const copy of output.copy) {
    try {
      const { source, path } = resolveSourceAlias(copy.from, sources);
      await applyCopy(copy, source.tree, confinePath(path), files, signal);
    } catch (error) {
      const failure = asFailure(error, 'BuildFailed').wrap(`${output.name}: copying ${copy.from}`);
      throw failure.reason === 'AccessDenied'
        ? failure
        : failure.with({ reason: 'BuildFailed', terminal: false });
    }
  }
  return filterTree(files, excludedByDefault);
}

async function applyCopy(
  copy: CopyOperation,
  tree: FileTree,
  pattern: string,
  files: MemoryTree,
  signal: AbortSignal,
) {
  const destination = confinePath(copy.to.replace(/^@artifact\/+/, ''));
  const isFile = !hasWildcards(pattern) && tree.entry(pattern)?.type === 'file';
  const excluded = exclusions(copy.exclude ?? [], isFile ? '' : literalPrefix(pattern));
  if (isFile && excluded(pattern)) return;
  if (copy.strategy === 'Extract') {
    for (const path of tarballs(tree, pattern, excluded)) {
      await copyTree(await unpackTarGz(await tree.read(path), signal), '', files, destination);
    }
    return;
  }
  if (!hasWildcards(pattern) && !tree.entry(pattern)) throw notInSource('no such file or folder');
  const intoFolder = !isFile || copy.to.endsWith('/') || files.entry(destination)?.type === 'directory';
  const copies = hasWildcards(pattern)
    ? globCopies(tree, pattern, destination, excluded)
    : [{ from: pattern, to: intoFolder ? joinPath(destination, posix.basename(pattern)) : destination }];
  for (const { from, to } of copies) {
    const merges = copy.strategy === 'Merge' && files.files.has(to) && tree.entry(from)?.type === 'file';
    if (merges)
      files.addFile(to, memoryFile(mergedYaml([to, await files.read(to)], [from, await tree.read(from)])));
    else await copyTree(tree, from, files, to, excluded);
  }
}

function notInSource(what: string): Failure {
  return new Failure('BuildFailed', `the source has ${what}`, {
    fix: "Correct the path and exclude, and check the source's ignore rules",
  });
}

/** The folders of a pattern before its first wildcard. */
export function literalPrefix(pattern: string): string {
  const parts = pattern.split('/');
  const wild = parts.findIndex(hasWildcards);
  return wild < 0 ? pattern : parts.slice(0, wild).join('/');
}

/** As in Flux, `**` matches one name, folders are copied whole, and only a final `/**` strips the prefix. */
function globCopies(tree: FileTree, pattern: string, destination: string, excluded: Excluded) {
  let paths = [''];
  for (const part of pattern.split('/')) {
    const matches = nameMatcher(part);
    const namesAt = (folder: string) => (hasWildcards(part) ? namesIn(tree, folder).filter(matches) : [part]);
    paths = paths.flatMap((folder) => namesAt(folder).map((name) => joinPath(folder, name)));
  }
  const found = paths.filter((path) => tree.entry(path) && !excluded(path));
  if (found.length === 0) throw notInSource('nothing that matches and is not excluded');
  const dropped = pattern.endsWith('/**') ? pattern.slice(0, -2) : '';
  return found.map((from) => ({
    from,
    to: joinPath(destination, from.slice(from.startsWith(dropped) ? dropped.length : 0)),
  }));
}

function tarballs(tree: FileTree, pattern: string, excluded: Excluded): string[] {
  const matches = deepMatcher(pattern);
  const matched = [...filesIn(tree, literalPrefix(pattern))].filter(
    (path) => matches(path) && !excluded(path),
  );
  const found = matched.filter((path) => TARBALL.test(path));
  // As in Flux, a wildcard may match only other files.
  if ((hasWildcards(pattern) ? matched : found).length === 0)
    throw notInSource('no .tar.gz or .tgz file there to extract');
  return found;
}

/** Here `**` spans any number of folders, and `{a,b}` offers a choice. */
function deepMatcher(pattern: string): (path: string) => boolean {
  const choices = expandBraces(pattern).map((choice) => pathMatcher(choice.split('/')));
  return (path) => choices.some((matches) => matches(path.split('/')));
}

/** A pattern matches a path from the source's root or from `base`. With no slash, it matches the base name. */
export function exclusions(patterns: readonly string[], base: string): Excluded {
  const matchers = patterns.map((pattern) => deepMatcher(pattern.includes('/') ? pattern : `**/${pattern}`));
  const fromBase = (path: string) => (base ? path.slice(base.length + 1) : path);
  return (path) => matchers.some((matches) => matches(path) || matches(fromBase(path)));
}

/** Maps merge key by key; anything else is replaced, as with Helm's values. The text is Flux's, since it may be hashed into a name. */
function mergedYaml(...files: Array<[path: string, content: Buffer]>): Buffer {
  const documents = files.flatMap(([path, content]) =>
    parseYamlDocuments(content, path).map((document) => {
      if (isRecord(document)) return document;
      throw new Failure('BuildFailed', `${path} is not a YAML map`, {
        fix: 'Use the strategy Overwrite for it',
      });
    }),
  );
  const merged = documents.reduce(mergeValuesInPlace, {});
  return Buffer.from(Object.keys(merged).length > 0 ? goYaml(merged, compareKeysNaturally) : '{}\n');
}
