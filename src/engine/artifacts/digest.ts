import { subtle } from 'node:crypto';
import { createYielder } from '../../base/concurrency.ts';

const BLAKE3_CHUNK_BYTES = 256 * 1024;

/** Off the event loop. */
const webCrypto = (name: string) => async (bytes: Buffer) => new Uint8Array(await subtle.digest(name, bytes));

/** Those that Flux takes for `--artifact-digest-algo`. */
const algorithms = new Map<string, (bytes: Buffer) => Promise<Uint8Array>>([
  ['sha256', webCrypto('SHA-256')],
  ['sha384', webCrypto('SHA-384')],
  ['sha512', webCrypto('SHA-512')],
  ['sha1', webCrypto('SHA-1')],
  ['blake3', blake3],
]);

export const digestAlgorithms = [...algorithms.keys()];

/** `algorithm:hex`. Undefined for an unknown algorithm. */
export async function computeDigest(bytes: Buffer, algorithm = 'sha256'): Promise<string | undefined> {
  const hash = await algorithms.get(algorithm)?.(bytes);
  return hash && `${algorithm}:${Buffer.from(hash).toString('hex')}`;
}

/** Undefined if the algorithm is unknown. As in Flux, a digest that names none is a SHA-256. */
export async function hasDigest(bytes: Buffer, digest: string): Promise<boolean | undefined> {
  const named = digest.includes(':') ? digest : `sha256:${digest}`;
  const actual = await computeDigest(bytes, named.slice(0, named.indexOf(':')));
  return actual === undefined ? undefined : actual === named;
}

async function blake3(bytes: Buffer): Promise<Uint8Array> {
  const hash = (await import('@noble/hashes/blake3.js')).blake3.create();
  const pace = createYielder();
  for (let start = 0; start < bytes.length; start += BLAKE3_CHUNK_BYTES) {
    hash.update(bytes.subarray(start, start + BLAKE3_CHUNK_BYTES));
    await pace();
  }
  return hash.digest();
}
