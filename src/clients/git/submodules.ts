import { posix } from 'node:path';
import type { Clone } from './clone.ts';
import { outputLimit } from './connection.ts';
import { checkedObjectId } from './names.ts';
import { type GitRemote, parseGitUrl } from './remote.ts';

const SETTINGS_LIMIT = outputLimit(1, '.gitmodules', 'Remove the entries that name no submodule');

/** The URL of each submodule by its path, as the blob of a .gitmodules gives them. */
export async function submoduleUrls(clone: Clone, blob: string): Promise<Map<string, string>> {
  const list = ['config', '--no-includes', '--null', '--list', '--blob', checkedObjectId(blob)];
  const { stdout } = await clone.git(list, SETTINGS_LIMIT);
  const entries = stdout.toString().split('\0');
  const valuesOf = (field: string) =>
    entries.flatMap((entry) => {
      const [, name = '', key, value = ''] = /^submodule\.([^\n]+)\.(\w+)\n(.*)$/s.exec(entry) ?? [];
      return key === field ? [[name, value] as const] : [];
    });
  const urls = new Map(valuesOf('url'));
  return new Map(
    valuesOf('path').map(([name, path]) => [posix.join(path, '.').replace(/\/$/, ''), urls.get(name) ?? '']),
  );
}

/** A submodule's remote. Any committer can set its URL, so credentials go only to the parent's origin. */
export function submoduleRemote(parent: GitRemote, address: string): GitRemote {
  const parentAddress = parseGitUrl(parent.url);
  const url = /^\.\.?\//.test(address) ? resolveRelative(address, parentAddress.url) : address;
  if (parseGitUrl(url).origin === parentAddress.origin) {
    return {
      ...parent,
      url,
      username: parent.username ?? parentAddress.username,
      password: parent.password ?? parentAddress.password,
    };
  }
  return {
    url,
    guard: parent.guard,
    proxy: parent.proxy,
    tls: parent.tls?.ca ? { ca: parent.tls.ca } : undefined,
  };
}

function resolveRelative(address: string, parentUrl: string): string {
  if (parentUrl.includes('://')) return new URL(address, `${parentUrl.replace(/\/$/, '')}/`).href;
  return parentUrl.replace(/(?<=:).*/, (path) => posix.join(path, address));
}
