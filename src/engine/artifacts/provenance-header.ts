/** How a copy's provenance travels with its archive, so that the instance which downloads it can keep checking. */
import { createHmac } from 'node:crypto';
import { deflateSync, inflateSync } from 'node:zlib';
import { constantTimeEqual } from '../../base/digest.ts';
import { type Provenance, provenanceSchema } from './provenance.ts';

export const PROVENANCE_HEADER = 'fairlead-artifact-provenance';

/** Compressed, since a header has little room and paths are repetitive. */
export function encodeProvenance(provenance: Provenance, key: string, folder: string): string {
  const payload = deflateSync(JSON.stringify(provenance)).toString('base64url');
  return `${payload}.${signatureOf(payload, key, folder)}`;
}

/**
 * Empty unless an instance with our key wrote it. A status can name a tenant's own server, which could otherwise
 * have us test, and suggest, rights of its choosing.
 */
export function decodeProvenance(
  header: string | undefined,
  key: string | undefined,
  folder: string,
): Provenance {
  const [payload = '', signature = ''] = header?.split('.') ?? [];
  if (!key || !constantTimeEqual(signature, signatureOf(payload, key, folder))) return [];
  return provenanceSchema.parse(JSON.parse(inflateSync(Buffer.from(payload, 'base64url')).toString()));
}

function signatureOf(payload: string, key: string, folder: string): string {
  return createHmac('sha256', key).update(`${PROVENANCE_HEADER} ${folder} ${payload}`).digest('hex');
}
