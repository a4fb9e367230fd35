import { posix } from 'node:path';

/** In a path and the targets of its links together. It ends a loop, and bounds the time of a lookup. */
const MAX_NAMES = 256;

/** The path without symlinks, given each link's target. Undefined if it is too long, or leaves the repository. */
export function followSymlinks(path: string, targets: ReadonlyMap<string, string>): string | undefined {
  const resolved: string[] = [];
  const rest = path.split('/');
  let names = 0;
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    if (++names + rest.length > MAX_NAMES) return undefined;
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (resolved.pop() === undefined) return undefined;
      continue;
    }
    const target = targets.get([...resolved, name].join('/'));
    if (target === undefined) resolved.push(name);
    else if (posix.isAbsolute(target)) return undefined;
    else rest.unshift(...target.split('/'));
  }
  return resolved.join('/');
}
