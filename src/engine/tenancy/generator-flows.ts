/** Where an ArtifactGenerator's copies put a path of its source. It reads no files, so it errs towards more. */

import { posix } from 'node:path';
import type { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { isWithin, normalizePath } from '../../base/paths.ts';
import { compileRegex, quoteRegex } from '../../dialects/regex.ts';
import { exclusions, literalPrefix } from '../artifacts/generator/copy.ts';
import { hasWildcards, nameMatcher } from '../artifacts/glob.ts';
import { selfAndAncestors } from './appliers.ts';

const CAPTURE = /\{([A-Za-z_]\w*)\}/g;

type Output = ArtifactGenerator['spec']['artifacts'][number];

export interface CopiedPath {
  /** The name of the ExternalArtifact, with `*` for a capture of `spec.pathPattern` that can be anything. */
  artifact: string;
  path: string;
}

/** Undefined if the copy takes nothing at or below `path`. `templated` is whether `{name}` is a capture. */
export function copiedPath(
  artifact: string,
  copy: Output['copy'][number],
  path: string,
  templated: boolean,
): CopiedPath | undefined {
  const template = normalizePath(copy.from.replace(/^@[^/]*\//, ''));
  const names = path ? path.split('/') : [];
  const captures = templated ? capturesOf(template, names) : undefined;
  const fill = (text: string) =>
    captures ? text.replace(CAPTURE, (_, name: string) => captures.get(name) ?? '*') : text;
  const pattern = fill(template);
  const parts = pattern ? pattern.split('/') : [];
  const isExtracted = copy.strategy === 'Extract';
  // Only for archives does `**` span folders, and `{a,b}` offer a choice.
  const compared = isExtracted ? parts.findIndex((part) => /\*\*|\{/.test(part)) : -1;
  const overlaps = (compared < 0 ? parts : parts.slice(0, compared)).every(
    (part, index) => index >= names.length || nameMatcher(part)(names[index] ?? ''),
  );
  if (!overlaps) return undefined;
  const base = literalPrefix(pattern);
  const isExcluded = exclusions(copy.exclude ?? [], base);
  if (
    selfAndAncestors(path).some((folder) => folder !== base && isWithin(folder, base) && isExcluded(folder))
  )
    return undefined;

  const to = fill(copy.to.replace(/^@artifact\/+/, ''));
  const destination = literalPrefix(normalizePath(to));
  const isOpenEnded =
    isExtracted ||
    hasWildcards(to) ||
    (pattern !== template && names.length < parts.length && !pattern.endsWith('/**'));
  const inside = isOpenEnded ? '' : placeInDestination(pattern, path, to);
  return { artifact: fill(artifact).toLowerCase(), path: normalizePath(inside, destination) };
}

/** As `applyCopy` places a file. */
function placeInDestination(pattern: string, path: string, to: string): string {
  if (hasWildcards(pattern)) {
    const dropped = pattern.endsWith('/**') ? pattern.slice(0, -3) : '';
    if (hasWildcards(dropped)) return path.split('/').length < dropped.split('/').length ? '' : path;
    return isWithin(path, dropped) ? path.slice(dropped.length) : '';
  }
  if (path !== pattern && isWithin(path, pattern))
    return `${posix.basename(pattern)}/${path.slice(pattern.length)}`;
  // A file may be renamed, unless it is copied into a folder.
  return to === '' || to.endsWith('/') ? posix.basename(pattern) : '';
}

/** The values that the folders of a path give to the captures of a template. */
function capturesOf(template: string, names: readonly string[]): Map<string, string> {
  const captures = new Map<string, string>();
  for (const [index, part] of template.split('/').slice(0, names.length).entries()) {
    const variables = Array.from(part.matchAll(CAPTURE), ([, name = '']) => name);
    if (variables.length === 0 || hasWildcards(part)) continue;
    const literals = part.split(/\{\w+\}/).map(quoteRegex);
    const match = compileRegex(`^${literals.join('(.+)')}$`).find(names[index] ?? '');
    for (const [at, name] of match ? variables.entries() : [])
      captures.set(name, match?.expand(`\${${at + 1}}`) ?? '');
  }
  return captures;
}
