import { posix } from 'node:path';
import { Failure } from './failure.ts';

/** Fast path, since every file of every commit is checked: single slashes, and no name starts with a dot. */
const SIMPLE_PATH = /^[^./\0][^/\0]*(?:\/[^./\0][^/\0]*)*$/;

/**
 * Resolves `path` against `base`, both relative to some root, and throws if it escapes that root. All path
 * confinement uses this. The result has no `.`, `..` or outer slashes, and is '' for the root itself.
 */
export function confinePath(path: string, base = ''): string {
  if (base === '' && SIMPLE_PATH.test(path)) return path;
  const refuse = (why: string) =>
    new Failure('InvalidPath', `the path ${JSON.stringify(path)} ${why}`, {
      fix: 'Use a relative path that stays inside the source',
      terminal: true,
    });
  if (path.includes('\0')) throw refuse('holds a NUL character');
  if (posix.isAbsolute(path)) throw refuse('is absolute');
  const segments = posix
    .join(base, path)
    .split('/')
    .filter((segment) => segment !== '' && segment !== '.');
  if (segments[0] === '..') throw refuse('leads outside the source');
  if (segments.some((segment) => segment.toLowerCase() === '.git')) throw refuse('leads into .git');
  return segments.join('/');
}

/** Reads a path in a spec as Flux does: a leading `/` or `../` stops at the root instead of failing. */
export function clampPath(path: string): string {
  return confinePath(normalizePath(path));
}

/** As `clampPath`, but from `folder`, and it never throws. Use it only to compare paths, not to read them. */
export function normalizePath(path: string, folder = ''): string {
  return posix.resolve('/', folder, `./${path}`).slice(1);
}

/** Whether the confined `path` is `folder` or is below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** The files that someone may use: these folders and files, or everything. */
export type PathScope = 'all' | readonly string[];

export function inScope(path: string, scope: PathScope): boolean {
  return scope === 'all' || scope.some((folder) => isWithin(path, folder));
}

/** The files that are in both. */
export function commonScope(a: PathScope, b: PathScope): PathScope {
  if (a === 'all' || b === 'all') return a === 'all' ? b : a;
  return [...a.filter((path) => inScope(path, b)), ...b.filter((path) => inScope(path, a))];
}

/** The distinct paths that are below none of the others, sorted. */
export function outermost(paths: Iterable<string>): string[] {
  const all = new Set(paths);
  if (all.has('')) return [''];
  const isBelowAnother = (path: string) =>
    [...path.matchAll(/\//g)].some(({ index }) => all.has(path.slice(0, index)));
  return [...all].filter((path) => !isBelowAnother(path)).sort();
}

/** The files that Flux looks at. */
export function isYamlPath(path: string): boolean {
  return /\.ya?ml$|(?:^|\/)Kustomization$/.test(path);
}
