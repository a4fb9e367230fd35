import { unescape as percentDecode } from 'node:querystring';
import { type AddressGuard, guardAt, UNGUARDED, withoutTrust } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import { checkProxiedHost } from './guarded-dial.ts';
import { proxyFromEnvironment } from './proxy.ts';

const defaultPorts: Readonly<Record<string, number>> = {
  'http:': 80,
  'https:': 443,
  'socks5:': 1080,
  'socks5h:': 1080,
};

/** The first leg of a connection. */
export interface Route {
  proxy?: URL;
  /** The guard on what is dialled: the proxy, or else the server. */
  guard: AddressGuard;
  /** Trusted for an HTTPS proxy, beside the host's roots. */
  proxyCa?: string;
}

/** `ownProxy` is as little trusted as `url`. The proxy in the process's environment is the administrator's. */
export function routeTo(url: URL, ownProxy: string | undefined, guard: AddressGuard): Route {
  const proxy = ownProxy ?? proxyFromEnvironment(url, process.env);
  if (!proxy) return { guard: guardAt(guard, url.host) };
  checkProxiedHost(url.hostname, guardAt(guard, url.host));
  return { proxy: parseProxy(proxy), guard: ownProxy ? withoutTrust(guard) : UNGUARDED };
}

export function parseProxy(address: string): URL {
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  if (proxy?.hostname && proxy.protocol in defaultPorts) return proxy;
  // The address may hold a password, so it isn't shown.
  throw new Failure('InvalidURL', "the proxy's address is not an http, https or socks5 URL", {
    fix: "Correct HTTPS_PROXY, HTTP_PROXY or the kubeconfig's proxy-url, and percent-encode a password in it",
  });
}

export function isSocks({ protocol }: URL): boolean {
  return protocol.startsWith('socks');
}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (defaultPorts[protocol] ?? 0);
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const login = basicAuthOf(proxy);
  return login ? { 'proxy-authorization': login } : {};
}

export function basicAuth(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** For the user and password in a URL, if it has any. */
export function basicAuthOf({ username, password }: URL): string | undefined {
  return username || password ? basicAuth(percentDecode(username), percentDecode(password)) : undefined;
}
