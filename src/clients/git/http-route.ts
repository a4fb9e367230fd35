/** Where Git's own HTTP client connects. It can't ask our guard, so it is given the addresses that passed. */
import { isIP } from 'node:net';
import { type TenantGuard, UNGUARDED } from '../../base/address-guard.ts';
import { abortable } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { runProgram } from '../exec/run.ts';
import { allowedAddresses, canonicalHost } from '../http/guarded-dial.ts';
import { withoutBrackets } from '../http/proxy.ts';
import { portOf, routeTo } from '../http/route.ts';
import type { GitRemote } from './remote.ts';
import { unreachable } from './tunnel.ts';

let isPinningSupported = false;

/** Git's settings for the proxy and the addresses. They hold only if Git follows no redirect. */
export async function httpRouteConfig(remote: GitRemote, url: URL, signal: AbortSignal) {
  const { proxy, guard } = routeTo(url, remote.proxy, remote.guard);
  const config = {
    // socks5h lets the proxy resolve names, as Go's socks5 does.
    'http.proxy': proxy && spelledOut(proxy).replace(/^socks5:/, 'socks5h:'),
  };
  if (guard === UNGUARDED) return config;
  return { ...config, 'http.curloptResolve': await pin(proxy ?? url, guard, signal) };
}

/** So that curl can't read another host or port in it than we did. */
function spelledOut(proxy: URL): string {
  const login = proxy.username || proxy.password ? `${proxy.username}:${proxy.password}@` : '';
  return `${proxy.protocol}//${login}${canonicalHost(proxy.hostname)}:${portOf(proxy)}`;
}

async function pin(url: URL, guard: TenantGuard, signal: AbortSignal): Promise<string | undefined> {
  const host = canonicalHost(url.hostname);
  const lookup = allowedAddresses(host, guard).catch((error: unknown) => {
    throw unreachable(url.host, error);
  });
  const addresses = await abortable(lookup, signal);
  if (isIP(withoutBrackets(host))) return undefined;
  await requirePinning(signal);
  const list = addresses.map(({ address, family }) => (family === 6 ? `[${address}]` : address));
  return `*:${portOf(url)}:${list.join()}`;
}

/** An older Git ignores the setting, and would resolve the name again. */
async function requirePinning(signal: AbortSignal): Promise<void> {
  if (isPinningSupported) return;
  const { stdout } = await runProgram('git', ['version'], { signal, cwd: '/', pool: 'brief' });
  const [version = '', major, minor] = /(\d+)\.(\d+)/.exec(stdout.toString()) ?? [];
  isPinningSupported = Number(major) > 2 || Number(minor) >= 37;
  if (isPinningSupported) return;
  throw new Failure('MissingTool', `Git ${version} can't be kept to the addresses that tenants may reach`, {
    fix: 'Install Git 2.37 or later',
  });
}
