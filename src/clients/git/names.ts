import { Failure } from '../../base/failure.ts';

const FORBIDDEN = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|\/\.|\.lock(?:\/|$)|[/.]$/u;

/** Checks a full name, `refs/…`, by git's rules. What passes can't be read as an option, a pattern or a refspec. */
export function checkedRef(name: string): string {
  if (name === 'HEAD' || (name.startsWith('refs/') && !FORBIDDEN.test(name))) return name;
  throw new Failure('GitOperationFailed', `${JSON.stringify(name)} is not a valid Git reference`, {
    code: 'InvalidGitRef',
    fix: 'Name a branch or tag, or write a full name such as refs/heads/main',
    terminal: true,
  });
}

export function checkedObjectId(id: string): string {
  if (/^[\da-f]{40}$/i.test(id)) return id.toLowerCase();
  throw new Failure('GitOperationFailed', `${JSON.stringify(id)} is not a commit hash`, {
    fix: 'Write all 40 hexadecimal digits',
    terminal: true,
  });
}
