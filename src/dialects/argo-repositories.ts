/** How Argo CD compares the URLs of repositories. */

import { compileRegex, quoteRegex } from './regex.ts';

/** Normalizes as Argo CD does: ignores case, `.git`, and the difference between the two SSH URL forms. */
export function normalizeRepoUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^(?:ssh:\/\/|(?=[^/:]+@))([^/:]+)(?::(?!\d+\/))?/, (whole, host: string) =>
      whole.endsWith(':') ? `${host}/` : host,
    )
    .replace(/(?:\.git)?(?<!\/)\/*$/, '');
}

/** Argo CD's globs: `*` stops at a slash unless it is the whole pattern, `**` doesn't, and `!` excludes. */
export function projectAllowsRepository(
  { sourceRepos }: { sourceRepos: readonly string[] },
  url: string,
): boolean {
  const tokens: Record<string, string> = {
    '**': '.*',
    '*': '[^/]*',
    '?': '[^/]',
    '{': '(?:',
    '}': ')',
    ',': '|',
  };
  const matches = (glob: string) => {
    const source = normalizeRepoUrl(glob).replace(/\*\*|\[[^\]]+\]|./g, (token) =>
      token.length > 2 ? token.replace(/^\[!/, '[^') : (tokens[token] ?? quoteRegex(token)),
    );
    return glob === '*' || compileRegex(`^(?:${source})$`).test(normalizeRepoUrl(url));
  };
  const excluded = sourceRepos.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  return !excluded.some(matches) && (excluded.length > 0 || sourceRepos.some(matches));
}
