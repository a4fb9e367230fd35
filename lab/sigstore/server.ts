import { createPublicKey, sign, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { messageOf } from '../../src/base/failure.ts';
import { textAt } from '../../src/base/json.ts';
import { Authority, type Identity, newKeyPair } from './authority.ts';
import { TransparencyLog } from './log.ts';
import { tufRepository } from './tuf.ts';

/**
 * Stands in for Fulcio, Rekor and Sigstore's TUF repository. It is also a proxy that refuses all, so that a program
 * which is pointed at it reaches no other server.
 */
export class StandInSigstore {
  readonly authority = new Authority();
  readonly log = new TransparencyLog();
  /** `METHOD target` of each request. */
  readonly requests: string[] = [];
  /** The files of the TUF repository, by path. */
  tuf = new Map<string, string>();
  readonly #tokenKey = newKeyPair().privateKey;
  readonly #identities = new Map<string, Identity>();
  readonly #server = createServer((request, response) => {
    this.requests.push(`${request.method} ${request.url}`);
    this.#answer(request, response).catch((error: unknown) => response.writeHead(400).end(messageOf(error)));
  }).on('connect', (request, socket) => {
    this.requests.push(`CONNECT ${request.url}`);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });

  static async start(): Promise<StandInSigstore> {
    const sigstore = new StandInSigstore();
    await once(sigstore.#server.listen(0, '127.0.0.1'), 'listening');
    sigstore.tuf = tufRepository('trusted_root.json', sigstore.trustedRoot);
    return sigstore;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get trustedRoot(): string {
    const mediaType = 'application/vnd.dev.sigstore.trustedroot+json;version=0.1';
    return JSON.stringify({ mediaType, ...this.authority.trust(this.url), ...this.log.trust(this.url) });
  }

  /** The file for TUF_ROOT_JSON. */
  get tufRoot(): string {
    return this.tuf.get('/1.root.json') ?? '';
  }

  /** An ID token, for which the authority certifies this identity. */
  tokenFor(identity: Identity): string {
    const parts = [{ alg: 'ES256' }, { iss: identity.issuer, sub: identity.subject, aud: 'sigstore' }];
    const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    const signature = sign('sha256', Buffer.from(signed), { key: this.#tokenKey, dsaEncoding: 'ieee-p1363' });
    const token = `${signed}.${signature.toString('base64url')}`;
    this.#identities.set(`Bearer ${token}`, identity);
    return token;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { url = '' } = request;
    if (request.method === 'GET')
      return response.writeHead(this.tuf.has(url) ? 200 : 404).end(this.tuf.get(url));
    const body = await json(request);
    if (url === '/api/v1/signingCert') {
      const key = Buffer.from(textAt(body, 'publicKey', 'content'), 'base64').toString();
      return response
        .writeHead(201)
        .end(this.#certify(request, key, textAt(body, 'signedEmailAddress')).join(''));
    }
    if (url === '/api/v2/signingCert') {
      const key = textAt(body, 'publicKeyRequest', 'publicKey', 'content');
      const certificates = this.#certify(request, key, textAt(body, 'publicKeyRequest', 'proofOfPossession'));
      return response.end(JSON.stringify({ signedCertificateEmbeddedSct: { chain: { certificates } } }));
    }
    if (url === '/api/v1/log/entries/retrieve')
      return response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify(this.log.retrieve(body)));
    if (url !== '/api/v1/log/entries') return response.writeHead(404).end();
    const { uuid, entry } = this.log.add(body);
    const headers = { 'content-type': 'application/json', etag: uuid, location: `${url}/${uuid}` };
    return response.writeHead(201, headers).end(JSON.stringify({ [uuid]: entry }));
  }

  #certify({ headers }: IncomingMessage, pem: string, proof: string): string[] {
    const identity = this.#identities.get(headers.authorization ?? '');
    if (!identity) throw new Error('the ID token is unknown');
    const key = createPublicKey(pem);
    if (!verify('sha256', Buffer.from(identity.subject), key, Buffer.from(proof, 'base64')))
      throw new Error("the subject is not signed with the request's key");
    return this.authority.issue(identity, key);
  }
}
