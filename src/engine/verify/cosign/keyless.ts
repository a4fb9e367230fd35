/** Has Sigstore's library verify a certificate and its log entries, and matches the identity in it. */

import { X509Certificate } from 'node:crypto';
import { runInNewContext } from 'node:vm';
import type { Bundle } from '@sigstore/bundle';
import { HashAlgorithm, TrustedRoot } from '@sigstore/protobuf-specs';
import { type SignedEntity, toSignedEntity, toTrustMaterial, Verifier } from '@sigstore/verify';
import { sha256 } from '../../../base/digest.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import { type KeylessPolicy, VERIFICATION_ERROR, type VerifyContext } from '../signature-policy.ts';
import { LogUnavailable, searchLog, withLogEntries } from './rekor.ts';
import type { SignerCheck } from './signatures.ts';

const MAX_VERIFY_MS = 2000;
/** The kind of subject that Fulcio gives to a user name, which is neither an e-mail address nor a URI. */
const USERNAME_OID = '1.3.6.1.4.1.57264.1.7';
const CODE_SIGNING_OID = '1.3.6.1.5.5.7.3.3';

export async function keylessCheck(policy: KeylessPolicy, context: VerifyContext): Promise<SignerCheck> {
  const identities = policy.identities.map(({ issuer, subject }) => ({
    issuer: compileRegex(issuer),
    subject: compileRegex(subject),
  }));
  const { verifier, logUrl } = trustIn(
    policy.trustedRoot ?? (await (await import('./public-root.ts')).publicTrustedRoot(context)),
  );
  // A source's own CA and client certificate are for its private Sigstore only.
  const connection = policy.trustedRoot ? context.connection : { proxy: context.connection?.proxy };
  let outage: Error | undefined;
  const withReceipt = async (bundle: Bundle) => {
    if (bundle.verificationMaterial.tlogEntries.length > 0 || !logUrl) return bundle;
    if (outage) throw outage;
    try {
      return withLogEntries(bundle, await searchLog(logUrl, bundle, { ...context, connection }));
    } catch (error) {
      outage = new LogUnavailable(
        `a signature has no receipt, and the log can't be searched: ${messageOf(error)}`,
      );
      throw outage;
    }
  };
  return async ({ signed, keyless }) => {
    const attached = keyless();
    if (!attached) throw new Error('a signature was made with a key, and has no certificate');
    const bundle = await withReceipt(attached);
    const { issuer, subject } = inBoundedTime(() => identityIn(bundle, signed, verifier));
    const signer = `${subject} of the issuer ${issuer}`;
    const matches = identities.some((one) => one.issuer.test(issuer) && one.subject.test(subject));
    if (matches || identities.length === 0) return signer;
    throw new Error(`none of the expected identities matched the signer ${signer}`);
  };
}

function trustIn(trustedRoot: string) {
  try {
    const root = TrustedRoot.fromJSON(JSON.parse(trustedRoot.trim()));
    if (root.certificateAuthorities.length === 0) throw new Error('it names no certificate authority');
    return {
      verifier: new Verifier(toTrustMaterial(root)),
      logUrl: root.tlogs.find(({ baseUrl }) => baseUrl)?.baseUrl,
    };
  } catch (error) {
    // JSON.parse quotes the text, which may be another file that is secret.
    const problem = error instanceof SyntaxError ? 'it is not JSON' : messageOf(error);
    throw new Failure(VERIFICATION_ERROR, `unable to parse trusted root: ${problem}`, {
      fix: 'Use the output of "cosign trusted-root create"',
    });
  }
}

function identityIn(bundle: Bundle, signed: Buffer, verifier: Verifier) {
  const entity = toSignedEntity(asLogged(withoutSpareTimestamps(bundle), signed), signed);
  if (entity.tlogEntries.length === 0) throw new Error('a signature is in no transparency log');
  try {
    const { identity } = verifier.verify(entity);
    const certificate = loggedCertificate(entity);
    requireCodeSigning(certificate.root.toDER());
    const subject =
      identity?.subjectAlternativeName ?? certificate.extSubjectAltName?.otherName(USERNAME_OID);
    return { issuer: identity?.extensions?.issuer ?? '', subject: subject ?? '' };
  } catch (error) {
    throw new Error(`a signature is not valid under the trusted root (${messageOf(error)})`);
  }
}

/** A private authority may also issue certificates for TLS. The library checks the purpose only from version 4. */
function requireCodeSigning(certificate: Buffer): void {
  if (!new X509Certificate(certificate).keyUsage?.includes(CODE_SIGNING_OID))
    throw new Error('its certificate is not for code signing');
}

/** The library rejects a timestamp from an unknown authority even if the log gives the time. cosign ignores it. */
function withoutSpareTimestamps(bundle: Bundle): Bundle {
  const { verificationMaterial: material } = bundle;
  if (!material.tlogEntries.some(({ inclusionPromise }) => inclusionPromise)) return bundle;
  return { ...bundle, verificationMaterial: { ...material, timestampVerificationData: undefined } };
}

/** Rekor 2 logs an envelope as a plain signature of its signed bytes. The library knows that only from version 4. */
function asLogged(bundle: Bundle, signed: Buffer): Bundle {
  const { content, verificationMaterial } = bundle;
  const isPlain = verificationMaterial.tlogEntries.every(
    ({ kindVersion }) => kindVersion?.kind === 'hashedrekord',
  );
  if (content.$case !== 'dsseEnvelope' || !isPlain) return bundle;
  const messageDigest = { algorithm: HashAlgorithm.SHA2_256, digest: Buffer.from(sha256(signed), 'hex') };
  const signature = content.dsseEnvelope.signatures[0]?.sig ?? Buffer.alloc(0);
  return {
    ...bundle,
    content: { $case: 'messageSignature', messageSignature: { messageDigest, signature } },
  };
}

/** Whoever watches the log for an identity must see this signature. The library compares this only from version 4. */
function loggedCertificate({ key, tlogEntries }: SignedEntity) {
  const logged = tlogEntries.map(({ canonicalizedBody }) => certificateInEntry(canonicalizedBody));
  if (key.$case === 'certificate' && logged.includes(key.certificate.root.toDER().toString('base64')))
    return key.certificate;
  throw new Error('the log entry has another certificate');
}

/** In base64. Rekor 1 logs it in PEM, and Rekor 2 in DER. */
function certificateInEntry(body: Buffer): string {
  const spec = valueAt(JSON.parse(body.toString()), 'spec');
  const pem =
    textAt(spec, 'signature', 'publicKey', 'content') || textAt(listAt(spec, 'signatures')[0], 'verifier');
  if (pem)
    return Buffer.from(pem, 'base64')
      .toString()
      .replace(/-----[A-Z ]+-----|\s/g, '');
  const signature =
    valueAt(spec, 'hashedRekordV002', 'signature') ?? listAt(spec, 'dsseV002', 'signatures')[0];
  return textAt(signature, 'verifier', 'x509Certificate', 'rawBytes');
}

/**
 * The library uses a name in a bundle as a regular expression, and tries every path through a trusted root's
 * certificates. Tenants choose both, and only `vm` can interrupt code that never yields.
 */
function inBoundedTime<T>(compute: () => T): T {
  try {
    return runInNewContext('compute()', { compute }, { timeout: MAX_VERIFY_MS });
  } catch (error) {
    if (valueAt(error, 'code') !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Failure(VERIFICATION_ERROR, `a signature takes over ${MAX_VERIFY_MS / 1000}s to verify`, {
      fix: 'Delete signatures that cosign did not make, and check the trusted root',
    });
  }
}
