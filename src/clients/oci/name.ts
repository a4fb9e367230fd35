import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { truncateMiddle } from '../../base/text.ts';

export const DOCKER_HUB = 'index.docker.io';
const HUB_ALIASES = new Set([DOCKER_HUB, 'docker.io', 'registry-1.docker.io']);
const MAX_NAME_LENGTH = 512;

const HOST = /^(?:[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?|\[[0-9a-f:]+\])(?::\d{1,5})?$/;
const PATH_PART = /^[a-z0-9]+(?:(?:\.|_{1,2}|-+)[a-z0-9]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

/** A normalized name: Docker Hub is always `DOCKER_HUB`, and its official images have `library/`. */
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

/** Splits `name[:tag][@digest]` without validating it. A colon before the last slash starts a port. */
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

function invalid(text: string, problem: string, fix = 'Write it like registry.example.com:5000/team/app') {
  const message = `the image ${JSON.stringify(truncateMiddle(text, 200))} ${problem}`;
  return new Failure('ImageURLInvalid', message, { fix, terminal: true });
}

/** Reads `[host[:port]/]path[:tag][@digest]` as Docker does. */
export function parseImage(text: string): ImageName {
  if (text.length > MAX_NAME_LENGTH) throw invalid(text, `is longer than ${MAX_NAME_LENGTH} characters`);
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

/** Like `parseImage`, but rejects a tag or digest. */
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

/** The normalized repository name: `nginx` is `index.docker.io/library/nginx`. Accepts any text. */
export function canonicalImageName(image: string | RepositoryName): string {
  const { registry, repository } = typeof image === 'string' ? splitName(splitImage(image).name) : image;
  return `${registry}/${repository}`;
}

/** Whether `text` names this repository, in any spelling and with any tag. */
export function isSameImage(text: string | undefined, name: string): boolean {
  return !!text && canonicalImageName(text) === canonicalImageName(name);
}

/** Where to fetch a repository from. A mirror whose TO starts with `http://` may be plain HTTP. */
export function resolveMirror(
  image: RepositoryName,
  mirrors?: Mirrors,
): RepositoryName & { plainHttp: boolean } {
  const address = mirrors?.rewrite(canonicalImageName(image), canonicalPrefix) ?? canonicalImageName(image);
  const { registry, repository } = parseRepository(address.replace(/^(?:https?|oci):\/\//, ''));
  return { registry, repository, plainHttp: address.startsWith('http://') };
}

/** The guard for the registry that `resolveMirror` gives. */
export function guardForMirror(image: RepositoryName, guard: AddressGuard, mirrors?: Mirrors): AddressGuard {
  return mirrors?.route(canonicalImageName(image), guard, canonicalPrefix).guard ?? guard;
}

function canonicalPrefix(prefix: string): string {
  const name = prefix.replace(/^oci:\/\//, '');
  const [first = '', ...rest] = name.split('/');
  return isHost(first) ? [canonicalRegistry(first), ...rest].join('/') : canonicalImageName(name);
}
