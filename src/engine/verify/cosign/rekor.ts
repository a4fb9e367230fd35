/** Rekor's receipts, as a signature carries them or as the log gives them again. */

import { X509Certificate } from 'node:crypto';
import type { Bundle, TransparencyLogEntry } from '@sigstore/bundle';
import { z } from 'zod';
import { unlessThrows } from '../../../base/failure.ts';
import { textAt } from '../../../base/json.ts';
import { httpRequestOk } from '../../../clients/http/client.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import type { VerifyContext } from '../signature-policy.ts';

const logEntry = z.object({
  body: z.string(),
  integratedTime: z.number(),
  logIndex: z.number(),
  logID: z.string(),
});
const attachedReceipt = z.object({ SignedEntryTimestamp: z.string(), Payload: logEntry });
const foundEntries = z.array(
  z.record(z.string(), logEntry.extend({ verification: z.object({ signedEntryTimestamp: z.string() }) })),
);

export class LogUnavailable extends Error {}

/** From the annotation in which cosign 2 attaches it. */
export function entriesInReceipt(receipt: unknown): TransparencyLogEntry[] {
  const { data } = attachedReceipt.safeParse(receipt);
  return data ? [asBundleEntry(data.Payload, data.SignedEntryTimestamp)] : [];
}

/** For a signer, such as Tekton Chains, that logs a signature and doesn't attach the receipt. The result is unverified. */
export async function searchLog(
  url: string,
  { content, verificationMaterial }: Bundle,
  { mirrors, guard, connection, signal }: VerifyContext,
): Promise<TransparencyLogEntry[]> {
  if (content.$case !== 'messageSignature' || verificationMaterial.content.$case !== 'certificate') return [];
  const { messageDigest, signature } = content.messageSignature;
  const pem = new X509Certificate(verificationMaterial.content.certificate.rawBytes).toString();
  const spec = {
    data: { hash: { algorithm: 'sha256', value: messageDigest.digest.toString('hex') } },
    signature: { content: signature.toString('base64'), publicKey: { content: btoa(pem) } },
  };
  const response = await httpRequestOk({
    ...mirrors.route(`${url.replace(/\/$/, '')}/api/v1/log/entries/retrieve`, guard),
    method: 'POST',
    readOnly: true,
    headers: { 'content-type': 'application/json', accept: 'application/json' },
    body: JSON.stringify({ entries: [{ apiVersion: '0.0.1', kind: 'hashedrekord', spec }] }),
    maxBytes: 1024 * 1024,
    connection,
    signal,
  });
  const found = foundEntries.safeParse(parseJsonBody(response)).data ?? [];
  // Anyone may log a signature again, so only its first entry tells when it was made.
  const [first] = found
    .flatMap((byId) => Object.values(byId))
    .sort((a, b) => a.integratedTime - b.integratedTime);
  return first ? [asBundleEntry(first, first.verification.signedEntryTimestamp)] : [];
}

function asBundleEntry(
  { body, integratedTime, logIndex, logID }: z.infer<typeof logEntry>,
  promise: string,
): TransparencyLogEntry {
  const canonicalizedBody = Buffer.from(body, 'base64');
  const logged: unknown = unlessThrows(() => JSON.parse(canonicalizedBody.toString()));
  return {
    logIndex: String(logIndex),
    logId: { keyId: Buffer.from(logID, 'hex') },
    kindVersion: { kind: textAt(logged, 'kind'), version: textAt(logged, 'apiVersion') },
    integratedTime: String(integratedTime),
    inclusionPromise: { signedEntryTimestamp: Buffer.from(promise, 'base64') },
    inclusionProof: undefined,
    canonicalizedBody,
  };
}

export function withLogEntries(bundle: Bundle, tlogEntries: TransparencyLogEntry[]): Bundle {
  return { ...bundle, verificationMaterial: { ...bundle.verificationMaterial, tlogEntries } };
}
