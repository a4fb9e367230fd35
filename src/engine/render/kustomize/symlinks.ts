import { posix } from 'node:path';

/** As in Linux. */
const MAX_LINKS_FOLLOWED = 40;

/** The path without symlinks, given each link's target. Undefined if a link loops, or leaves the repository. */
export function followSymlinks(path: string, targets: ReadonlyMap<string, string>): string | undefined {
  const resolved: string[] = [];
  const rest = path.split('/');
  let followed = 0;
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (resolved.pop() === undefined) return undefined;
      continue;
    }
    const target = targets.get([...resolved, name].join('/'));
    if (target === undefined) resolved.push(name);
    else if (posix.isAbsolute(target) || ++followed > MAX_LINKS_FOLLOWED) return undefined;
    else rest.unshift(...target.split('/'));
  }
  return resolved.join('/');
}
