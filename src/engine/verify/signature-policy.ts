/** Whose cosign signatures are trusted. */

import { createPublicKey } from 'node:crypto';
import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure, unlessThrows, unsupported } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import type { HttpConnectionOptions } from '../../clients/http/connection.ts';
import type { SecretData } from '../../runtime/context.ts';

export const VERIFICATION_ERROR = 'VerificationError';

/** All signatures were read, and none is trusted. Any other Failure, such as an outage, leaves the question open. */
export class NoTrustedSignature extends Failure {}

/** Plain data, so that its fingerprint tells when a verdict is out of date. */
export type SignaturePolicy = KeyPolicy | KeylessPolicy;

export interface KeyPolicy {
  /** Public keys in PEM, by name. One of them must have signed. */
  keys: Readonly<Record<string, string>>;
}

export interface KeylessPolicy {
  /** Go regular expressions, of which one pair must match the certificate. With none, any signer passes. */
  identities: ReadonlyArray<{ issuer: string; subject: string }>;
  /** The text of a trusted_root.json. Default: that of Sigstore's public instance. */
  trustedRoot?: string;
}

/** For requests to Sigstore's services. The repository has its own settings. */
export interface VerifyContext {
  signal: AbortSignal;
  mirrors: Mirrors;
  guard: AddressGuard;
  connection?: HttpConnectionOptions;
}

export function checkSignatureProvider({ provider }: { provider: string }): void {
  if (provider === 'cosign') return;
  throw unsupported(`a ${provider} signature`, 'Sign with cosign, and set the provider to cosign');
}

const PUBLIC_KEY = /-----BEGIN ((?:RSA )?PUBLIC KEY)-----[^-]*-----END \1-----/;

/** As in Flux, only the entries named `*.pub` count, and only the first key of each. */
export function keyPolicyOf(secretName: string, data: SecretData): KeyPolicy {
  const entries = Object.entries(data).filter(([name]) => name.endsWith('.pub'));
  if (entries.length === 0) {
    throw new Failure(VERIFICATION_ERROR, `no public keys found in the Secret ${secretName}`, {
      fix: 'Give each key a name that ends in .pub, such as cosign.pub',
    });
  }
  const keys = entries.map(
    ([name, content]) => [name, publicKeyIn(secretName, name, content, 'remove that entry')] as const,
  );
  return { keys: Object.fromEntries(keys) };
}

/** The first key in one entry of a Secret. */
export function publicKeyIn(secretName: string, name: string, content: Buffer, otherFix: string): string {
  const [pem = ''] = PUBLIC_KEY.exec(content.toString()) ?? [];
  if (unlessThrows(() => createPublicKey(pem))) return pem;
  throw new Failure(VERIFICATION_ERROR, `${name} in the Secret ${secretName} is no public key in PEM`, {
    fix: `Put in the output of "cosign public-key", or ${otherFix}`,
  });
}
