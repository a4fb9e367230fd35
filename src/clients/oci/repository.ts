import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { z } from 'zod';
import { Failure } from '../../base/failure.ts';
import { isTextList, valueAt } from '../../base/json.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { download, request } from '../http/client.ts';
import { type HttpResponse, jsonOf, nextPage, statusFailure } from '../http/response.ts';
import { type Descriptor, MANIFEST_TYPES, type Manifest, manifestSchema, parseAnswer } from './manifest.ts';
import { canonicalName, type ImageName, isDigest, isTag, locate } from './name.ts';
import { type Identity, type RegistryRequest, type Session, sessionFor } from './session.ts';

const MIB = 1024 * 1024;
/** The most that ECR accepts. */
const PAGE_SIZE = 1000;
const MOST_PAGES = 5000;
const MOST_TAGS = 250_000;
/** Google's registries describe each image beside the tags. */
const MOST_PAGE_VALUES = 2_000_000;

export interface RegistryAccess extends Identity {
  mirrors?: Mirrors;
  /** For each request. Default: one minute. */
  timeoutMs?: number;
  /** What comes before `/v2/`, for a registry that is served below a path. */
  basePath?: string;
  /** What to tell the user when the registry refuses us. */
  loginFix?: string;
}

const tagPage = z.object({ tags: z.custom<string[]>(isTextList).nullable() });

/** The registry itself says that an image, or a part of it, can't be had. `digest` is set where that will last. */
export class Unpullable extends Failure {
  readonly digest: string | undefined;

  constructor(message: string, fix: string, digest?: string) {
    super('NotFound', message, { fix });
    this.digest = digest;
  }
}

/** Reads one repository of an OCI registry. Cheap to make: tokens and connections outlive it. */
export class Repository {
  readonly image: ImageName;
  /** Equal only for the same repository seen with the same credentials, so it is safe as a cache key. */
  readonly key: string;
  readonly #path: string;
  /** The path of its URLs. */
  readonly #root: string;
  readonly #session: Session;
  readonly #timeoutMs: number | undefined;
  readonly #loginFix: string;

  constructor(
    image: ImageName,
    { mirrors, timeoutMs, loginFix, basePath = '', ...identity }: RegistryAccess = {},
  ) {
    const { registry, repository, plainHttp } = locate(image, mirrors);
    this.image = image;
    this.#path = repository;
    this.#root = `${registry === image.registry ? basePath : ''}/v2/${repository}`;
    this.#session = sessionFor(registry, { ...identity, insecure: identity.insecure || plainHttp });
    this.key = this.#session.key + this.#root;
    this.#timeoutMs = timeoutMs;
    this.#loginFix =
      loginFix ??
      (identity.credentials
        ? `Check the user name and password, and that they may pull ${image.name}`
        : `Check the image's name; if it is private, give credentials for ${registry}`);
  }

  /** Every tag, in the registry's order. If any page fails, so does the whole: a part could cause a downgrade. */
  async tags(signal: AbortSignal): Promise<string[]> {
    const tags = new Set<string>();
    const visited = new Set<string>();
    let target: string | undefined = `${this.#root}/tags/list?n=${PAGE_SIZE}`;
    while (target) {
      if (visited.has(target) || visited.size >= MOST_PAGES) throw this.#endless();
      visited.add(target);
      const page = this.#expectOk(await this.#get(target, { signal, maxBytes: 64 * MIB }));
      const listed = parseAnswer(tagPage, 'a list of tags', page, MOST_PAGE_VALUES).tags ?? [];
      if (tags.size + listed.length > MOST_TAGS) throw this.#endless();
      // What is no tag can't be pulled, and must never reach a manifest or a commit message.
      for (const tag of listed) if (isTag(tag)) tags.add(tag);
      const next = nextPage(page);
      // Behind a proxy that ends TLS, a registry may link to itself with the wrong scheme.
      if (next && page.url.protocol === 'https:') next.protocol = 'https:';
      target = next?.href;
    }
    return [...tags];
  }

  /** The digest that a tag points to; undefined only if the registry says that there is no such tag. */
  async digestOf(reference: string, signal: AbortSignal): Promise<string | undefined> {
    // Docker Hub doesn't count a HEAD as a pull.
    const head = await this.#getManifest(reference, { method: 'HEAD', signal });
    if (head.status === 404 && this.#isManifestAnswer(head)) return undefined;
    const digest = head.headers['docker-content-digest'] ?? '';
    if (head.ok && isDigest(digest)) return digest;
    if (!head.ok && head.status !== 405) throw this.#failure(head);
    return (await this.findManifest(reference, signal))?.digest;
  }

  /** The manifest or index of a tag or digest. One asked for by digest is checked against it. */
  async manifest(reference: string, signal: AbortSignal): Promise<Manifest> {
    const manifest = await this.findManifest(reference, signal);
    if (manifest) return manifest;
    const what = isDigest(reference) ? 'digest' : 'tag';
    throw new Unpullable(
      `${this.image.name} has no ${what} ${reference}`,
      'Push it, or name one that exists',
    );
  }

  async findManifest(reference: string, signal: AbortSignal): Promise<Manifest | undefined> {
    const response = await this.#getManifest(reference, { signal, maxBytes: 4 * MIB });
    if (response.status === 404 && this.#isManifestAnswer(response)) return undefined;
    this.#expectOk(response);
    const pinned = isDigest(reference);
    const digest = digestOfBytes(response.body, pinned ? algorithmOf(reference) : 'sha256');
    if (pinned && digest !== reference) throw this.#corrupt(reference, digest);
    if (valueAt(jsonOf(response), 'schemaVersion') === 1) {
      const message = `${response.label} is in Docker's retired schema 1`;
      throw new Unpullable(
        message,
        'Push it again with a current tool',
        response.headers['docker-content-digest'],
      );
    }
    return { ...parseAnswer(manifestSchema, 'a manifest', response), digest };
  }

  /** A small blob, such as a config, checked against its digest. */
  async blob(
    blob: Pick<Descriptor, 'digest' | 'size'>,
    signal: AbortSignal,
    maxBytes = 16 * MIB,
  ): Promise<Buffer> {
    const path = this.#blobPath(blob, maxBytes);
    const response = await this.#get(path, { signal, maxBytes });
    if (response.status === 404 && response.label.endsWith(path))
      throw new Unpullable(`${this.image.name} lacks the blob ${blob.digest}`, 'Push the image again');
    const { body } = this.#expectOk(response);
    const digest = digestOfBytes(body, algorithmOf(blob.digest));
    if (digest !== blob.digest) throw this.#corrupt(blob.digest, digest);
    return body;
  }

  /** Streams a blob to `file`, which is left only if it matches its digest. */
  async downloadBlob(
    blob: Pick<Descriptor, 'digest' | 'size'>,
    file: string,
    signal: AbortSignal,
    maxBytes = 1024 * MIB,
  ): Promise<void> {
    const options = { signal, maxBytes, timeoutMs: this.#timeoutMs };
    const response = await this.#session.send(this.#path, this.#blobPath(blob, maxBytes), options, (call) =>
      download(call, file, algorithmOf(blob.digest)),
    );
    if (!response.ok || !('digest' in response)) throw this.#failure(response);
    if (response.digest === blob.digest) return;
    await rm(file, { force: true });
    throw this.#corrupt(blob.digest, response.digest);
  }

  #blobPath({ digest, size }: Pick<Descriptor, 'digest' | 'size'>, maxBytes: number): string {
    if (size <= maxBytes) return `${this.#root}/blobs/${checked(digest)}`;
    throw new Failure('LimitExceeded', `${this.image.name}@${digest} is larger than ${maxBytes / MIB} MiB`, {
      fix: 'Push a smaller artifact; see docs/limits.md',
    });
  }

  #getManifest(reference: string, options: RegistryRequest): Promise<HttpResponse> {
    const headers = { accept: MANIFEST_TYPES.join(', ') };
    return this.#get(`${this.#root}/manifests/${checked(reference)}`, { ...options, headers });
  }

  /** A token service's 404 says nothing about the tag. */
  #isManifestAnswer({ label }: HttpResponse): boolean {
    return label.includes(`${this.#root}/manifests/`);
  }

  #get(target: string, options: RegistryRequest): Promise<HttpResponse> {
    return this.#session.send(this.#path, target, { ...options, timeoutMs: this.#timeoutMs }, request);
  }

  #expectOk(response: HttpResponse): HttpResponse {
    if (!response.ok) throw this.#failure(response);
    return response;
  }

  #failure(response: HttpResponse): Failure {
    const missing = `Check that ${canonicalName(this.image)} exists, and that the credentials may see it`;
    return statusFailure(response, { 401: this.#loginFix, 403: this.#loginFix, 404: missing });
  }

  #corrupt(wanted: string, got: string): Failure {
    return new Failure('DigestMismatch', `${this.image.name}@${wanted} came with the digest ${got}`, {
      fix: 'Push it again, and check any mirror or proxy on the way',
    });
  }

  #endless(): Failure {
    const message = `the tag list of ${this.image.name} loops, or has over ${MOST_TAGS} tags or ${MOST_PAGES} pages`;
    return new Failure('LimitExceeded', message, { fix: "Delete old tags, or check the registry's paging" });
  }
}

/** A reference becomes part of a URL, so it must be nothing more than it claims. */
function checked(reference: string): string {
  if (isTag(reference) || isDigest(reference)) return reference;
  throw new Failure('InvalidSpec', `${JSON.stringify(reference)} is neither a tag nor a digest`, {
    fix: 'Write a tag such as 1.2.3, or sha256: and 64 hex digits',
    terminal: true,
  });
}

function algorithmOf(digest: string): string {
  return digest.slice(0, digest.indexOf(':'));
}

function digestOfBytes(bytes: Buffer, algorithm: string): string {
  return `${algorithm}:${createHash(algorithm).update(bytes).digest('hex')}`;
}
