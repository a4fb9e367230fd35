import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { sha256 } from '../src/base/digest.ts';
import { basicAuth } from '../src/clients/http/client.ts';

const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

export interface StandInOptions {
  /** Default: open to all. */
  auth?: 'basic' | 'token';
  /** Without these, a token registry hands out tokens to anyone. */
  login?: { username: string; password: string };
  /** Default: 100. */
  pageSize?: number;
  /** Added to every request. */
  delayMs?: number;
}

/**
 * A read-only in-memory registry for what Gitea's can't do: basic auth, creating thousands of tags
 * quickly, a list that omits a tag, and a fixed delay.
 */
export class StandInRegistry {
  /** `METHOD /path?query` of each request. */
  readonly requests: string[] = [];
  /** Tags that exist but are left out of lists. */
  readonly unlisted = new Set<string>();
  /** Manifests and blobs, by digest. */
  readonly contents = new Map<string, string | Buffer>();
  readonly #tags = new Map<string, Map<string, string>>();
  readonly #scopeOfToken = new Map<string, string>();
  readonly #options: StandInOptions;
  readonly #server = createServer((request, response) => {
    this.requests.push(`${request.method} ${request.url}`);
    setTimeout(() => this.#server.listening && this.#answer(request, response), this.#options.delayMs);
  });

  static async start(options: StandInOptions = {}): Promise<StandInRegistry> {
    const registry = new StandInRegistry(options);
    await once(registry.#server.listen(0, '127.0.0.1'), 'listening');
    return registry;
  }

  private constructor(options: StandInOptions) {
    this.#options = options;
  }

  get host(): string {
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Points the tags at a new image, and returns its digest. */
  push(name: string, tags: string | readonly string[], created = new Date()): string {
    const config = this.#store(
      JSON.stringify({ os: 'linux', architecture: 'amd64', created, id: randomUUID() }),
    );
    return this.#tag(name, tags, { config, layers: [] });
  }

  /** Points the tags at an artifact with one layer, and returns its digest. */
  pushArtifact(
    name: string,
    tags: readonly string[],
    { configType, layer }: { configType: string; layer: { mediaType: string; content: Buffer } },
  ): string {
    const config = { mediaType: configType, ...this.#store('{}') };
    const layers = [{ mediaType: layer.mediaType, ...this.#store(layer.content) }];
    return this.#tag(name, tags, { mediaType: MANIFEST, config, layers });
  }

  #tag(name: string, tags: string | readonly string[], manifest: object): string {
    const { digest } = this.#store(JSON.stringify({ schemaVersion: 2, ...manifest }));
    const known = this.#tags.get(name) ?? new Map<string, string>();
    for (const tag of [tags].flat()) known.set(tag, digest);
    this.#tags.set(name, known);
    return digest;
  }

  deleteTag(name: string, tag: string): void {
    this.#tags.get(name)?.delete(tag);
  }

  revokeTokens(): void {
    this.#scopeOfToken.clear();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  #store(content: string | Buffer): { digest: string; size: number } {
    const digest = `sha256:${sha256(content)}`;
    this.contents.set(digest, content);
    return { digest, size: content.length };
  }

  #answer(
    { url: target = '', headers: { authorization = '' } }: IncomingMessage,
    response: ServerResponse,
  ): void {
    const { auth, login } = this.#options;
    const url = new URL(target, `http://${this.host}`);
    const loggedIn = !login || authorization === basicAuth(login.username, login.password);
    const [, name = '', kind, reference = ''] =
      /^\/v2\/(.+)\/(tags|manifests|blobs)\/([^/]+)$/.exec(url.pathname) ?? [];
    const hasToken = this.#scopeOfToken.get(authorization) === `repository:${name}:pull`;

    if (url.pathname === '/token') {
      const token = randomUUID();
      if (loggedIn) this.#scopeOfToken.set(`Bearer ${token}`, url.searchParams.get('scope') ?? '');
      response.writeHead(loggedIn ? 200 : 401).end(JSON.stringify(loggedIn ? { token } : {}));
    } else if (auth === 'basic' && !loggedIn) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="stand-in"' }).end();
    } else if (auth === 'token' && !hasToken) {
      response
        .writeHead(401, { 'www-authenticate': `Bearer realm="${url.origin}/token",service="stand-in"` })
        .end();
    } else if (url.pathname === '/v2/') {
      response.end('{}');
    } else if (kind === 'tags' && this.#tags.has(name)) {
      this.#list(name, url, response);
    } else {
      const digest = this.#tags.get(name)?.get(reference) ?? reference;
      const content = this.contents.get(digest);
      if (!content) return void response.writeHead(404).end();
      const type = kind === 'manifests' ? MANIFEST : 'application/octet-stream';
      const headers = {
        'docker-content-digest': digest,
        'content-type': type,
        'content-length': content.length,
      };
      response.writeHead(200, headers).end(content);
    }
  }

  #list(name: string, url: URL, response: ServerResponse): void {
    const last = url.searchParams.get('last') ?? '';
    const rest = [...(this.#tags.get(name)?.keys() ?? [])]
      .filter((tag) => tag > last && !this.unlisted.has(tag))
      .sort();
    const tags = rest.slice(0, this.#options.pageSize ?? 100);
    if (rest.length > tags.length)
      response.setHeader('link', `<${url.pathname}?last=${tags.at(-1)}>; rel="next"`);
    response.end(JSON.stringify({ name, tags }));
  }
}
