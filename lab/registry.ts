import { z } from 'zod';
import { sha256 } from '../src/base/digest.ts';
import { basicAuth, type Credentials, type GiteaAddress, PRIVATE_OWNER } from './gitea.ts';

const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
const INDEX = 'application/vnd.oci.image.index.v1+json';
const IMAGE_CONFIG = 'application/vnd.oci.image.config.v1+json';

export interface Blob {
  mediaType: string;
  content: string | Uint8Array;
  annotations?: Record<string, string>;
}

export interface Artifact {
  config: Blob;
  layers: readonly Blob[];
  annotations?: Record<string, string>;
}

export interface ImageOptions {
  /** The build time. Default: now, so that pushing a tag again gives it a new digest. */
  created?: Date;
  /** Such as `linux/arm64/v8`. With several, the tag names an index. Default: `linux/amd64`. */
  platforms?: readonly string[];
}

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

/** A path in Gitea's container registry, which uses plain HTTP and token authentication. */
export class Registry {
  readonly host: string;
  /** The host and the folder: what a mirror rule points at. */
  readonly prefix: string;
  readonly credentials: Credentials;
  readonly #url: string;
  #token: Promise<string> | undefined;

  constructor(gitea: GiteaAddress, options: { folder?: string; private?: boolean } = {}) {
    const path = [options.private ? PRIVATE_OWNER : gitea.username, options.folder].filter(Boolean).join('/');
    this.host = new URL(gitea.url).host;
    this.prefix = `${this.host}/${path}`;
    this.credentials = { username: gitea.username, password: gitea.password };
    this.#url = `${gitea.url}/v2/${path}`;
  }

  /** The full name of an image, without a tag. */
  image(name: string): string {
    return `${this.prefix}/${name}`;
  }

  /** The content of a `.dockerconfigjson`, for this registry or for `host` in front of it. */
  dockerConfig(host = this.host): string {
    const { username, password } = this.credentials;
    return JSON.stringify({
      auths: { [host]: { username, password, auth: btoa(`${username}:${password}`) } },
    });
  }

  /** Pushes one empty image under each tag, and returns its digest. */
  async push(name: string, tags: string | readonly string[], options: ImageOptions = {}): Promise<string> {
    const { created = new Date(), platforms = ['linux/amd64'] } = options;
    const images = [];
    for (const platform of platforms.map(parsePlatform)) {
      const content = JSON.stringify({ ...platform, created, rootfs: { type: 'layers', diff_ids: [] } });
      const manifest = await this.#manifestOf(name, {
        config: { mediaType: IMAGE_CONFIG, content },
        layers: [],
      });
      if (platforms.length === 1) return this.#tag(name, tags, manifest);
      images.push({ ...(await this.#putManifest(name, manifest)), platform });
    }
    const index = JSON.stringify({ schemaVersion: 2, mediaType: INDEX, manifests: images });
    return this.#tag(name, tags, { mediaType: INDEX, content: index });
  }

  /** Pushes any OCI artifact, such as a chart or a Flux archive, and returns its digest. */
  async pushArtifact(name: string, tags: string | readonly string[], artifact: Artifact): Promise<string> {
    return this.#tag(name, tags, await this.#manifestOf(name, artifact));
  }

  async deleteTag(name: string, tag: string): Promise<void> {
    await this.#call('DELETE', `${name}/manifests/${tag}`);
  }

  async tags(name: string): Promise<string[]> {
    const reply = await this.#call('GET', `${name}/tags/list`);
    return z.object({ tags: z.array(z.string()) }).parse(JSON.parse(reply)).tags;
  }

  async #manifestOf(name: string, { config, layers, annotations }: Artifact): Promise<Blob> {
    const descriptors = [];
    for (const blob of [config, ...layers]) {
      const descriptor = describe(blob);
      const upload = { mediaType: 'application/octet-stream', content: blob.content };
      await this.#call('POST', `${name}/blobs/uploads?digest=${descriptor.digest}`, upload);
      descriptors.push({ ...descriptor, annotations: blob.annotations });
    }
    const [first, ...rest] = descriptors;
    const manifest = { schemaVersion: 2, mediaType: MANIFEST, config: first, layers: rest, annotations };
    return { mediaType: MANIFEST, content: JSON.stringify(manifest) };
  }

  async #tag(name: string, tags: string | readonly string[], manifest: Blob): Promise<string> {
    for (const tag of [tags].flat()) await this.#putManifest(name, manifest, tag);
    return describe(manifest).digest;
  }

  async #putManifest(name: string, manifest: Blob, tag?: string): Promise<Descriptor> {
    const descriptor = describe(manifest);
    await this.#call('PUT', `${name}/manifests/${tag ?? descriptor.digest}`, manifest);
    return descriptor;
  }

  async #call(method: string, path: string, body?: Blob): Promise<string> {
    this.#token ??= this.#logIn();
    const response = await fetch(`${this.#url}/${path}`, {
      method,
      headers: {
        authorization: `Bearer ${await this.#token}`,
        ...(body && { 'content-type': body.mediaType }),
      },
      body: body?.content,
    });
    const reply = await response.text();
    if (!response.ok)
      throw new Error(`the registry answered ${method} ${path} with ${response.status}: ${reply}`);
    return reply;
  }

  async #logIn(): Promise<string> {
    const headers = { authorization: basicAuth(this.credentials) };
    const response = await fetch(`http://${this.host}/v2/token`, { headers });
    return z.object({ token: z.string() }).parse(await response.json()).token;
  }
}

function describe({ mediaType, content }: Blob): Descriptor {
  return { mediaType, digest: `sha256:${sha256(content)}`, size: Buffer.byteLength(content) };
}

function parsePlatform(platform: string) {
  const [os, architecture, variant] = platform.split('/');
  return { os, architecture, variant };
}
