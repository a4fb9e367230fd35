import { posix } from 'node:path';
import { Failure } from './failure.ts';

/** Names that don't start with a dot, between single slashes. Every file of every commit comes this way. */
const PLAINLY_CONFINED = /^[^./\0][^/\0]*(?:\/[^./\0][^/\0]*)*$/;

/**
 * The one confined path function. Resolves `path` against `base`, both relative to some root, to a
 * normal path under that root: no `.`, `..` or outer slashes, and '' for the root itself.
 */
export function confine(path: string, base = ''): string {
  if (base === '' && PLAINLY_CONFINED.test(path)) return path;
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
export function clamp(path: string): string {
  return confine(posix.join('/', path).slice(1));
}

/** Whether the confined `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** The files that someone may use: these folders and files, or everything. */
export type PathScope = 'all' | readonly string[];

export function inScope(path: string, scope: PathScope): boolean {
  return scope === 'all' || scope.some((folder) => isWithin(path, folder));
}
