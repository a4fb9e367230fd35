import { posix } from 'node:path';
import { asFailure, Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { isRecord } from '../../../base/json.ts';
import { confine } from '../../../base/paths.ts';
import { parseYamlDocuments, stringifyYaml } from '../../../dialects/yaml.ts';
import { absorb } from '../../render/helm/values/merge.ts';
import { unpack } from '../archive.ts';
import { expandBraces, hasWildcards, nameMatcher, pathMatcher } from '../glob.ts';
import { ignoreRules, without } from '../ignore.ts';
import { copyTree, fileOf, joinPath, Snapshot, walk } from '../snapshot.ts';
import { namesIn, type Output, sourceNamed } from './outputs.ts';

const TARBALL = /\.(?:tar\.gz|tgz)$/i;

/** As in Flux, a .sourceignore among the copies has no say. */
const excludedByDefault = ignoreRules(new Map());

type Copy = Output['copy'][number];
type Excluded = (path: string) => boolean;

/** One thing of a source, and where it goes. */
interface Move {
  from: string;
  to: string;
}

/** Runs an output's copies in order. */
export async function buildOutput(
  output: Output,
  sources: ReadonlyMap<string, { tree: FileTree }>,
  signal: AbortSignal,
): Promise<Snapshot> {
  const files = new Snapshot();
  for (const copy of output.copy) {
    const { source, path } = sourceNamed(copy.from, sources);
    try {
      await applyCopy(copy, source.tree, confine(path), files, signal);
    } catch (error) {
      throw asFailure(error, 'BuildFailed').within(`${output.name}: copying ${copy.from}`, reasonFor(error));
    }
  }
  return without(files, excludedByDefault);
}

function reasonFor(error: unknown): string {
  return error instanceof Failure && error.reason === 'AccessDenied' ? error.reason : 'BuildFailed';
}

async function applyCopy(copy: Copy, tree: FileTree, pattern: string, files: Snapshot, signal: AbortSignal) {
  const destination = confine(copy.to.replace(/^@artifact\/+/, ''));
  const isFile = !hasWildcards(pattern) && tree.entry(pattern)?.type === 'file';
  const excluded = exclusions(copy.exclude ?? [], isFile ? '' : fixedStart(pattern));
  if (isFile && excluded(pattern)) return;
  if (copy.strategy === 'Extract') {
    for (const path of tarballs(tree, pattern, excluded)) {
      await copyTree(await unpack(await tree.read(path), signal), '', files, destination);
    }
    return;
  }
  const intoFolder = !isFile || copy.to.endsWith('/') || files.entry(destination)?.type === 'directory';
  const moves = hasWildcards(pattern)
    ? globMoves(tree, pattern, destination, excluded)
    : [
        {
          from: existing(tree, pattern),
          to: intoFolder ? joinPath(destination, posix.basename(pattern)) : destination,
        },
      ];
  for (const { from, to } of moves) {
    const merges = copy.strategy === 'Merge' && files.files.has(to) && tree.entry(from)?.type === 'file';
    if (merges)
      files.addFile(to, fileOf(mergedYaml([to, await files.read(to)], [from, await tree.read(from)])));
    else await copyTree(tree, from, files, to, excluded);
  }
}

function nothingAt(what: string): Failure {
  return new Failure('BuildFailed', `the source has ${what}`, {
    fix: "Correct the path and exclude, and check the source's ignore rules",
  });
}

function existing(tree: FileTree, path: string): string {
  if (tree.entry(path)) return path;
  throw nothingAt('no such file or folder');
}

/** The folders of a pattern before its first wildcard. */
function fixedStart(pattern: string): string {
  const parts = pattern.split('/');
  const wild = parts.findIndex(hasWildcards);
  return wild < 0 ? pattern : parts.slice(0, wild).join('/');
}

/** As in Flux, `**` here is one name, whose folders are copied whole, and only a final `/**` drops what precedes it. */
function globMoves(tree: FileTree, pattern: string, destination: string, excluded: Excluded): Move[] {
  let paths = [''];
  for (const part of pattern.split('/')) {
    const matches = nameMatcher(part);
    const namesAt = (folder: string) => (hasWildcards(part) ? namesIn(tree, folder).filter(matches) : [part]);
    paths = paths.flatMap((folder) => namesAt(folder).map((name) => joinPath(folder, name)));
  }
  const found = paths.filter((path) => tree.entry(path) && !excluded(path));
  if (found.length === 0) throw nothingAt('nothing that matches and is not excluded');
  const dropped = pattern.endsWith('/**') ? pattern.slice(0, -2) : '';
  return found.map((from) => ({
    from,
    to: joinPath(destination, from.slice(from.startsWith(dropped) ? dropped.length : 0)),
  }));
}

function tarballs(tree: FileTree, pattern: string, excluded: Excluded): string[] {
  const matches = deepMatcher(pattern);
  const found = [...walk(tree, fixedStart(pattern))]
    .filter(([path, { type }]) => type === 'file' && TARBALL.test(path) && matches(path) && !excluded(path))
    .map(([path]) => path);
  if (found.length === 0) throw nothingAt('no .tar.gz or .tgz file there to extract');
  return found;
}

/** Here `**` spans any number of folders, and `{a,b}` offers a choice. */
function deepMatcher(pattern: string): (path: string) => boolean {
  const choices = expandBraces(pattern).map((choice) => pathMatcher(choice.split('/')));
  return (path) => choices.some((matches) => matches(path.split('/')));
}

/** A pattern may describe a path from the source's root or from `base`, or, if it has no slash, the last name. */
function exclusions(patterns: readonly string[], base: string): Excluded {
  const matchers = patterns.map((pattern) => deepMatcher(pattern.includes('/') ? pattern : `**/${pattern}`));
  const fromBase = (path: string) => (base ? path.slice(base.length + 1) : path);
  return (path) => matchers.some((matches) => matches(path) || matches(fromBase(path)));
}

/** Maps merge key by key; anything else is replaced, as with Helm's values. */
function mergedYaml(...files: Array<[path: string, content: Buffer]>): Buffer {
  const documents = files.flatMap(([path, content]) =>
    parseYamlDocuments(content, path).map((document) => {
      if (isRecord(document)) return document;
      throw new Failure('BuildFailed', `${path} is not a YAML map`, {
        fix: 'Use the strategy Overwrite for it',
      });
    }),
  );
  return Buffer.from(stringifyYaml(documents.reduce(absorb, {}), { sortKeys: true }));
}
