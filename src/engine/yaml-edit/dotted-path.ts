import { cannotEdit } from './failure.ts';
import type { YamlPath } from './yaml-file.ts';

/** Adding a path takes time by the square of its steps, and can't be interrupted. */
const MAX_PATH_STEPS = 100;

/** Reads a path as Helm's `--set` does: `a.b[0].c`, where `\.` is a dot in a key. */
export function parseDottedPath(text: string): YamlPath {
  const parts = text.split(/(?<!\\)\./).map((part) => /^([^[\]]+)((?:\[\d{1,6}\])*)$/.exec(part));
  const path = parts.flatMap((part) => {
    if (!part)
      throw cannotEdit(
        `${JSON.stringify(text)} is not a path`,
        'Write it like image.tag or containers[0].tag',
      );
    const [, key = '', positions = ''] = part;
    return [key.replaceAll('\\.', '.'), ...(positions.match(/\d+/g) ?? []).map(Number)];
  });
  if (path.length > MAX_PATH_STEPS)
    throw cannotEdit(`a path has more than ${MAX_PATH_STEPS} steps`, 'Shorten it');
  return path;
}
