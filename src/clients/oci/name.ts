import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { shorten } from '../../base/text.ts';

export const DOCKER_HUB = 'index.docker.io';
const HUB_ALIASES = new Set([DOCKER_HUB, 'docker.io', 'registry-1.docker.io']);
const LONGEST_NAME = 512;

const HOST = /^(?:[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?|\[[0-9a-f:]+\])(?::\d{1,5})?$/;
const PATH_PART = /^[a-z0-9]+(?:(?:\.|_{1,2}|-+)[a-z0-9]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

/** Where a repository is. Docker Hub has one spelling here, and its official images have `library/`. */
export interface RepositoryName {
  registry: string;
  repository: string;
}

export interface ImageName extends RepositoryName {
  /** As it was written, without the tag and digest. */
  name: string;
  tag?: string;
  digest?: string;
}

export const isTag = (text: string): boolean => TAG.test(text);
export const isDigest = (text: string): boolean => DIGEST.test(text);

/** Splits `name[:tag][@digest]` without judging the parts. A colon before the last slash is a port's. */
export function splitImage(text: string): Pick<ImageName, 'name' | 'tag' | 'digest'> {
  const at = text.indexOf('@');
  const [rest, digest] = at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
  const colon = rest.indexOf(':', rest.lastIndexOf('/') + 1);
  return colon < 0
    ? { name: rest, digest }
    : { name: rest.slice(0, colon), tag: rest.slice(colon + 1), digest };
}

export function joinImage({ name, tag, digest }: Pick<ImageName, 'name' | 'tag' | 'digest'>): string {
  return `${name}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}

function invalid(text: string, fault: string, fix = 'Write it like registry.example.com:5000/team/app') {
  const message = `the image ${JSON.stringify(shorten(text, 200))} ${fault}`;
  return new Failure('ImageURLInvalid', message, { fix, terminal: true });
}

/** Reads `[host[:port]/]path[:tag][@digest]` as Docker does. */
export function parseImage(text: string): ImageName {
  if (text.length > LONGEST_NAME) throw invalid(text, `is longer than ${LONGEST_NAME} characters`);
  if (text.includes('://')) throw invalid(text, 'is a URL', 'Remove the scheme and "://"');
  const { name, tag, digest } = splitImage(text);
  const { registry, repository } = splitName(name);
  if (!HOST.test(registry) || !URL.canParse(`https://${registry}`)) throw invalid(text, 'has no valid host');
  if (!repository.split('/').every((part) => PATH_PART.test(part))) {
    throw invalid(text, 'needs a path of lower-case letters and digits, joined by "/", ".", "_" or "-"');
  }
  if (tag !== undefined && !isTag(tag)) throw invalid(text, 'has no valid tag');
  if (digest !== undefined && !isDigest(digest)) throw invalid(text, 'has no valid digest');
  return { name, registry, repository, tag, digest };
}

/** As `parseImage`, where a tag or digest has no place. */
export function parseRepository(text: string): ImageName {
  const image = parseImage(text);
  if (image.name === text) return image;
  throw invalid(text, 'should not have a tag or digest', `Remove "${text.slice(image.name.length)}"`);
}

function isHost(part: string): boolean {
  return part === 'localhost' || /[.:]/.test(part);
}

export function canonicalRegistry(host: string): string {
  return HUB_ALIASES.has(host.toLowerCase()) ? DOCKER_HUB : host.toLowerCase();
}

function splitName(name: string): RepositoryName {
  const [first = '', ...rest] = name.split('/');
  const hasHost = rest.length > 0 && isHost(first);
  const registry = hasHost ? canonicalRegistry(first) : DOCKER_HUB;
  const path = hasHost ? rest.join('/') : name;
  return { registry, repository: registry === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path };
}

/** One spelling for each repository: `nginx` is `index.docker.io/library/nginx`. Takes any text. */
export function canonicalName(image: string | RepositoryName): string {
  const { registry, repository } = typeof image === 'string' ? splitName(splitImage(image).name) : image;
  return `${registry}/${repository}`;
}

/** Where to fetch a repository from. A mirror whose TO starts with `http://` may be plain HTTP. */
export function locate(image: RepositoryName, mirrors?: Mirrors): RepositoryName & { plainHttp: boolean } {
  const address = mirrors?.rewrite(canonicalName(image), canonicalPrefix) ?? canonicalName(image);
  const { registry, repository } = parseRepository(address.replace(/^(?:https?|oci):\/\//, ''));
  return { registry, repository, plainHttp: address.startsWith('http://') };
}

function canonicalPrefix(prefix: string): string {
  const name = prefix.replace(/^oci:\/\//, '');
  const [first = '', ...rest] = name.split('/');
  return isHost(first) ? [canonicalRegistry(first), ...rest].join('/') : canonicalName(name);
}
