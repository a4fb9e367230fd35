import { cannotEdit } from './failure.ts';
import type { YamlPath } from './yaml-file.ts';

/** Adding a path takes time by the square of its steps, and can't be interrupted. */
const MAX_PATH_STEPS = 100;
/** Helm's own limit. */
const MAX_INDEX = 65536;
/** A key, what follows it in brackets, and the dot before the next key. */
const SEGMENT = /((?:\\.|[^\\.[\]])+)((?:\[[^[\]]*\])*)(?:\.(?!$)|$)/gsy;

/** Reads a path as Helm's `--set` does: `a.b[0].c`, where a backslash makes the next character a part of the key. */
export function parseDottedPath(text: string): YamlPath {
  const segments = [...text.matchAll(SEGMENT)];
  if (text === '' || segments.map(([segment]) => segment).join('') !== text)
    throw cannotEdit(`${JSON.stringify(text)} is not a path`, 'Write it like image.tag or containers[0].tag');
  const path = segments.flatMap(([, key = '', brackets = '']) => [
    key.replace(/\\(.)/gs, '$1'),
    ...[...brackets.matchAll(/\[([^\]]*)\]/g)].map(([, index = '']) => parseIndex(index, text)),
  ]);
  if (path.length > MAX_PATH_STEPS)
    throw cannotEdit(`a path has more than ${MAX_PATH_STEPS} steps`, 'Shorten it');
  return path;
}

function parseIndex(index: string, text: string): number {
  if (/^\+?\d+$/.test(index) && Number(index) <= MAX_INDEX) return Number(index);
  throw cannotEdit(
    `${JSON.stringify(text)} is not a path: [${index}] is not a position in a list, from 0 to ${MAX_INDEX}`,
    'Name a list item by its position, as in workers[0].tag, and the key of a map after a dot, as in workers.mail.tag. Write a dot inside a key as \\.',
  );
}
