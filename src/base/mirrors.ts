import { unescape as percentDecode } from 'node:querystring';
import { type AddressGuard, addressRefused, trusting, UNGUARDED } from './address-guard.ts';
import { usageError } from './failure.ts';

/** Of a URL, an image name, or Git's `user@host:path`. */
const SERVER_AND_PATH = /^(?:[a-z][\w+.-]*:\/\/)?(?:[^/]*@)?((?:\[[^\]]*\]|[^/:]*)(?::\d+(?=\/|$))?)(.*)$/is;

interface MirroredAddress {
  url: string;
  guard: AddressGuard;
}

/** `--mirror FROM=TO` rules. They change where we fetch from, never what we record or write. */
export class Mirrors {
  readonly #rules: ReadonlyArray<{ from: string; to: string }>;

  constructor(rules: readonly string[] = []) {
    this.#rules = rules.map(parseRule);
  }

  /** Whether any rule leads to a server without TLS. A registry on loopback needs no `http://` for that. */
  get mayUsePlainHttp(): boolean {
    return this.#rules.some(({ to }) =>
      /^(?:http:\/\/|(?:oci:\/\/)?(?:localhost\b|127\.|\[::1\]))/i.test(to),
    );
  }

  /**
   * Rewrites a URL or an image name by the longest matching prefix that ends at a path boundary.
   * `normalize` converts a rule's FROM to the form that `address` uses, where several are equivalent.
   */
  rewrite(address: string, normalize?: (from: string) => string): string {
    return this.route(address, UNGUARDED, normalize).url;
  }

  /** As `rewrite`, with the guard for the connection. It trusts a rule's server, which is the administrator's own. */
  route(address: string, guard: AddressGuard, normalize?: (from: string) => string): MirroredAddress {
    const rule = this.#ruleFor(address, normalize);
    return rule ? below(rule.to, address.slice(rule.from.length), guard) : { url: address, guard };
  }

  /** As `route`, for an address that the file at `listing` names. A mirror may list files by its own address. */
  routeListed(address: string, listing: string, guard: AddressGuard): MirroredAddress {
    const to = this.#ruleFor(listing)?.to.replace(/(?<=\/\/)[^/]*@/, '');
    const isOnMirror = to && !this.#ruleFor(address) && address.startsWith(`${to}/`);
    return isOnMirror ? below(to, address.slice(to.length), guard) : this.route(address, guard);
  }

  #ruleFor(address: string, normalize = (from: string) => from) {
    return this.#rules
      .map(({ from, to }) => ({ from: normalize(from), to }))
      .sort((a, b) => b.from.length - a.from.length)
      .find(({ from, to }) => {
        // After a host, ".git" would make another host.
        const boundary = split(from).path && split(to).path ? /^(?:\.git)?(?:$|\/)/ : /^(?:$|\/)/;
        return address.startsWith(from) && boundary.test(address.slice(from.length));
      });
  }
}

function below(to: string, rest: string, guard: AddressGuard): MirroredAddress {
  if (guard !== UNGUARDED && mayClimb(rest))
    throw addressRefused('tenants may not use ".." in an address that has a mirror', 'Write it without ".."');
  return { url: to + rest, guard: trusting(guard, split(to).server) };
}

function split(address: string): { server: string; path: string } {
  const [, server = '', path = ''] = SERVER_AND_PATH.exec(address) ?? [];
  return { server, path };
}

/** In any spelling that a URL parser, Git or a server behind a proxy could take for `..`. */
function mayClimb(path: string): boolean {
  const decode = (text: string) => percentDecode(text.replace(/[\s\p{Cc}]/gu, ''));
  return /[/\\]\.\.(?![\w.-])/.test(decode(decode(decode(path))));
}

function parseRule(rule: string): { from: string; to: string } {
  const [, from, to] = /^([^=]+?)\/*=(.+?)\/*$/.exec(rule) ?? [];
  if (!from || !to) {
    throw usageError(
      `${JSON.stringify(rule)} is not a mirror rule`,
      'Write FROM=TO, such as --mirror docker.io=127.0.0.1:5000/hub',
    );
  }
  return { from, to };
}
