import { BlockList, isIP } from 'node:net';

/** Whether a URL's `hostname` is this machine, judged without DNS. */
export function isLoopback(hostname: string): boolean {
  return (
    hostname === 'localhost' || hostname === '[::1]' || (isIP(hostname) === 4 && hostname.startsWith('127.'))
  );
}

/**
 * The proxy that the variables name for `url`, read as Go reads them. undici's own reader knows no
 * address ranges in NO_PROXY, which most clusters rely on, and would send loopback to the proxy.
 */
export function proxyFromEnvironment(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string) => env[name] || env[name.toLowerCase()];
  const proxy = variable(url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy || isLoopback(url.hostname)) return undefined;
  const exemptions = (variable('NO_PROXY') ?? '').toLowerCase().split(/[\s,]+/);
  if (exemptions.some((entry) => entry !== '' && exempts(entry, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const host = withoutBrackets(url.hostname);
  if (entry.includes('/')) return inRange(host, entry);
  const [, name = entry, port] = isIP(entry) ? [] : (/^(.+):(\d+)$/.exec(entry) ?? []);
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const domain = withoutBrackets(name).replace(/^\*(?=\.)/, '');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inRange(host: string, cidr: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(cidr) ?? [];
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, Number(bits), family);
  return range.check(host, family);
}

/** A URL writes an IPv6 address in brackets, and a socket takes it without. */
export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
