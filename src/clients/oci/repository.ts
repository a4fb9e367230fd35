import { createHash } from 'node:crypto';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { type HttpResponse, parseJsonBody, statusFailure } from '../http/response.ts';
import { isRateLimited } from '../http/retry.ts';
import {
  type Descriptor,
  MANIFEST_TYPES,
  type Manifest,
  manifestSchema,
  parseRegistryResponse,
} from './manifest.ts';
import {
  canonicalImageName,
  guardForMirror,
  type ImageName,
  isDigest,
  isTag,
  resolveMirror,
} from './name.ts';
import {
  type RegistryIdentity,
  type RegistryRequest,
  type RegistrySession,
  registrySessionFor,
} from './session.ts';
import { listTags, nextPageOf } from './tag-list.ts';

const MIB = 1024 * 1024;
const MAX_REFERRER_PAGES = 10;

export interface RegistryAccess extends RegistryIdentity {
  mirrors?: Mirrors;
  /** For each request. Default: one minute. */
  timeoutMs?: number;
  /** What comes before `/v2/`, for a registry that is served below a path. */
  basePath?: string;
  /** What to tell the user when the registry refuses us. */
  loginFix?: string;
}

/** The registry says an image or a part of it is unavailable. `digest` is set if that is permanent. */
export class ImageUnavailable extends Failure {
  readonly digest: string | undefined;

  constructor(message: string, fix: string, digest?: string) {
    super('NotFound', message, { fix });
    this.digest = digest;
  }
}

/** Reads one repository of an OCI registry. Cheap to make: tokens and connections outlive it. */
export class RegistryRepository {
  readonly image: ImageName;
  /** Equal only for the same repository seen with the same credentials, so it is safe as a cache key. */
  readonly key: string;
  readonly #path: string;
  /** The path of its URLs. */
  readonly #root: string;
  readonly #session: RegistrySession;
  readonly #timeoutMs: number | undefined;
  readonly #loginFix: string;

  constructor(
    image: ImageName,
    { mirrors, timeoutMs, loginFix, basePath = '', ...identity }: RegistryAccess,
  ) {
    const { registry, repository, plainHttp } = resolveMirror(image, mirrors);
    this.image = image;
    this.#path = repository;
    this.#root = `${registry === image.registry ? basePath : ''}/v2/${repository}`;
    const guard = guardForMirror(image, identity.guard, mirrors);
    this.#session = registrySessionFor(registry, {
      ...identity,
      guard,
      insecure: identity.insecure || plainHttp,
    });
    this.key = this.#session.key + this.#root;
    this.#timeoutMs = timeoutMs;
    this.#loginFix =
      loginFix ??
      (identity.credentials
        ? `Check the user name and password, and that they may pull ${image.name}`
        : `Check the image's name; if it is private, give credentials for ${registry}`);
  }

  /** Every tag, in the registry's order. Fails if any page fails: a partial list could cause a downgrade. */
  tags(signal: AbortSignal): Promise<string[]> {
    return listTags({
      name: this.image.name,
      path: `${this.#root}/tags/list`,
      get: (target) => this.#get(target, { signal, maxBytes: 64 * MIB }),
      failure: (response) => this.#failure(response),
    });
  }

  /** The digest that a tag points to; undefined only if the registry says that there is no such tag. */
  async digestOf(reference: string, signal: AbortSignal): Promise<string | undefined> {
    // Docker Hub doesn't count a HEAD as a pull.
    const head = await this.#getManifest(reference, { method: 'HEAD', signal });
    const digest = head.headers['docker-content-digest'] ?? '';
    if (head.ok && isDigest(digest)) return digest;
    // Registries refuse a HEAD with all kinds of statuses, so a GET decides, unless the login or the quota is at fault.
    if (head.status === 401 || isRateLimited(head) || !this.#isManifestResponse(head))
      throw this.#failure(head);
    return (await this.findManifest(reference, signal))?.digest;
  }

  /** As `digestOf`, but a missing tag is a Failure. */
  async resolve(reference: string, signal: AbortSignal): Promise<string> {
    return (await this.digestOf(reference, signal)) ?? (await this.manifest(reference, signal)).digest;
  }

  /** The manifests whose subject is `digest`. A registry without the referrers API has an index of them under a tag. */
  async referrers(digest: string, signal: AbortSignal): Promise<Descriptor[]> {
    const found: Descriptor[] = [];
    let target: string | undefined = `${this.#root}/referrers/${validateReference(digest)}`;
    for (let pages = 0; target && pages < MAX_REFERRER_PAGES; pages++) {
      const headers = { accept: MANIFEST_TYPES.join(', ') };
      const page = await this.#get(target, { signal, headers, maxBytes: 4 * MIB });
      const isIndex = page.ok && page.headers['content-type']?.includes('json');
      if (pages === 0 && !isIndex && !isRateLimited(page) && page.status < 500)
        return (await this.findManifest(digestTag(digest), signal))?.manifests ?? [];
      found.push(
        ...parseRegistryResponse(manifestSchema, 'a list of referrers', this.#expectOk(page)).manifests,
      );
      target = nextPageOf(page)?.href;
    }
    return found;
  }

  /** The manifest or index of a tag or digest. One asked for by digest is checked against it. */
  async manifest(reference: string, signal: AbortSignal): Promise<Manifest> {
    const manifest = await this.findManifest(reference, signal);
    if (manifest) return manifest;
    const what = isDigest(reference) ? 'digest' : 'tag';
    throw new ImageUnavailable(
      `${this.image.name} has no ${what} ${reference}`,
      'Push it, or name one that exists',
    );
  }

  /** As `manifest`, but undefined if the registry says that there is none. */
  async findManifest(reference: string, signal: AbortSignal): Promise<Manifest | undefined> {
    const response = await this.#getManifest(reference, { signal, maxBytes: 4 * MIB });
    if (response.status === 404 && this.#isManifestResponse(response)) return undefined;
    this.#expectOk(response);
    const pinned = isDigest(reference);
    const digest = digestOfBytes(response.body, pinned ? algorithmOf(reference) : 'sha256');
    if (pinned && digest !== reference) throw this.#digestMismatch(reference, digest);
    if (valueAt(parseJsonBody(response), 'schemaVersion') === 1) {
      const message = `${response.label} is in Docker's retired schema 1`;
      throw new ImageUnavailable(
        message,
        'Push it again with a current tool',
        response.headers['docker-content-digest'],
      );
    }
    return { ...parseRegistryResponse(manifestSchema, 'a manifest', response), digest };
  }

  /** A config or a layer, checked against its digest. */
  async blob(
    blob: Pick<Descriptor, 'digest' | 'size'>,
    signal: AbortSignal,
    maxBytes = 16 * MIB,
  ): Promise<Buffer> {
    if (blob.size > maxBytes) {
      const message = `${this.image.name}@${blob.digest} is larger than ${maxBytes / MIB} MiB`;
      throw new Failure('LimitExceeded', message, { fix: 'Push a smaller artifact; see docs/limits.md' });
    }
    const path = `${this.#root}/blobs/${validateReference(blob.digest)}`;
    const response = await this.#get(path, { signal, maxBytes });
    if (response.status === 404 && response.label.endsWith(path))
      throw new ImageUnavailable(`${this.image.name} lacks the blob ${blob.digest}`, 'Push the image again');
    const { body } = this.#expectOk(response);
    const digest = digestOfBytes(body, algorithmOf(blob.digest));
    if (digest !== blob.digest) throw this.#digestMismatch(blob.digest, digest);
    return body;
  }

  #getManifest(reference: string, options: RegistryRequest): Promise<HttpResponse> {
    const headers = { accept: MANIFEST_TYPES.join(', ') };
    return this.#get(`${this.#root}/manifests/${validateReference(reference)}`, { ...options, headers });
  }

  /** A token service's 404 says nothing about the tag. */
  #isManifestResponse({ label }: HttpResponse): boolean {
    return label.includes(`${this.#root}/manifests/`);
  }

  #get(target: string, options: RegistryRequest): Promise<HttpResponse> {
    return this.#session.send(this.#path, target, { ...options, timeoutMs: this.#timeoutMs });
  }

  #expectOk(response: HttpResponse): HttpResponse {
    if (!response.ok) throw this.#failure(response);
    return response;
  }

  #failure(response: HttpResponse): Failure {
    const missing = `Check that ${canonicalImageName(this.image)} exists, and that the credentials may see it`;
    return statusFailure(response, { 401: this.#loginFix, 403: this.#loginFix, 404: missing });
  }

  #digestMismatch(wanted: string, got: string): Failure {
    return new Failure('DigestMismatch', `${this.image.name}@${wanted} came with the digest ${got}`, {
      fix: 'Push it again, and check any mirror or proxy on the way',
    });
  }
}

/** A reference becomes part of a URL, so anything but a valid tag or digest is rejected. */
export function validateReference(reference: string): string {
  if (isTag(reference) || isDigest(reference)) return reference;
  throw new Failure('InvalidSpec', `${JSON.stringify(reference)} is neither a tag nor a digest`, {
    fix: 'Write a tag such as 1.2.3, or sha256: and 64 hex digits',
    terminal: true,
  });
}

/** The tag under which artifacts about a manifest are kept. */
export function digestTag(digest: string): string {
  const [algorithm, hex = ''] = digest.split(':');
  return `${algorithm}-${hex.slice(0, 64)}`;
}

function algorithmOf(digest: string): string {
  return digest.slice(0, digest.indexOf(':'));
}

function digestOfBytes(bytes: Buffer, algorithm: string): string {
  return `${algorithm}:${createHash(algorithm).update(bytes).digest('hex')}`;
}
