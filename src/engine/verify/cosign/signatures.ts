/** Finds cosign's signatures of a manifest in a registry, in both formats. It doesn't judge who made them. */

import { createHash, X509Certificate } from 'node:crypto';
import { BUNDLE_V01_MEDIA_TYPE, type Bundle, bundleFromJSON } from '@sigstore/bundle';
import { dsse } from '@sigstore/core';
import { getOrInsert } from '../../../base/collections.ts';
import { unlessThrows } from '../../../base/failure.ts';
import { listAt, textAt } from '../../../base/json.ts';
import type { Descriptor } from '../../../clients/oci/manifest.ts';
import { digestTag, type RegistryRepository } from '../../../clients/oci/repository.ts';
import { entriesInReceipt, withLogEntries } from './rekor.ts';

/** Of each format. cosign 2 adds signatures at the end, so those are the ones that are read. */
const MAX_SIGNATURES = 100;
const MAX_SIGNATURE_BYTES = 1024 * 1024;

const BUNDLE_TYPE = 'application/vnd.dev.sigstore.bundle';
const IN_TOTO = 'application/vnd.in-toto+json';
const SIGNATURE_PREDICATE = 'https://sigstore.dev/cosign/sign/v1';

/** A signature whose signed text names the digest that was asked for. */
export interface Signature {
  signed: Buffer;
  value: Buffer;
  /** With its certificate and log entry. Undefined if it has no certificate. */
  keyless(): Bundle | undefined;
}

/** Names the trusted signer of a signature, or throws an Error that says why there is none. */
export type SignerCheck = (signature: Signature) => string | Promise<string>;

/** Something that may be a signature. Loading it throws an Error that says why it isn't. */
export type Candidate = () => Promise<Signature>;

type Format = (repository: RegistryRepository, digest: string, signal: AbortSignal) => Promise<Candidate[]>;

/**
 * cosign 3's format: each signature is a Sigstore bundle in a manifest that refers to the image. As in Flux, a statement
 * of any type counts, since some publishers attach only their build's provenance.
 */
const bundles: Format = async (repository, digest, signal) => {
  const referrers = await repository.referrers(digest, signal);
  const isFromSign = ({ annotations }: Descriptor) =>
    annotations['dev.sigstore.bundle.predicateType'] === SIGNATURE_PREDICATE;
  const load = async (referrer: Descriptor) => {
    // A list of referrers often has the wrong artifactType, so only the manifest tells.
    const [layer] = (await repository.manifest(referrer.digest, signal)).layers;
    if (!layer?.mediaType.startsWith(BUNDLE_TYPE)) throw new Error('an attached artifact is no signature');
    return signatureInBundle(await repository.blob(layer, signal, MAX_SIGNATURE_BYTES), digest);
  };
  // Nightly scan reports must not push the signature over the limit.
  const signaturesLast = referrers.toSorted((a, b) => Number(isFromSign(a)) - Number(isFromSign(b)));
  return newest(signaturesLast).map((referrer) => () => load(referrer));
};

/** cosign 2's format: each layer under the tag `sha256-….sig` is a payload, with its signature in an annotation. */
const simpleSigning: Format = async (repository, digest, signal) => {
  const manifest = await repository.findManifest(`${digestTag(digest)}.sig`, signal);
  // Most signatures of one image have the same payload.
  const payloads = new Map<string, Promise<Buffer>>();
  return newest(manifest?.layers ?? []).map((layer) => async () => {
    const fetch = () => repository.blob(layer, signal, MAX_SIGNATURE_BYTES);
    return signatureInLayer(await getOrInsert(payloads, layer.digest, fetch), layer.annotations, digest);
  });
};

export const formats = [bundles, simpleSigning];

function newest(descriptors: readonly Descriptor[]): Descriptor[] {
  return descriptors.slice(-MAX_SIGNATURES).reverse();
}

function jsonIn(text: Buffer | string): unknown {
  return unlessThrows(() => JSON.parse(text.toString()));
}

function requireDigest(named: readonly string[], digest: string): void {
  if (!named.includes(digest)) throw new Error('a signature is for another digest');
}

function signatureInBundle(json: Buffer, digest: string): Signature {
  const bundle = unlessThrows(() => bundleFromJSON(jsonIn(json)));
  if (bundle?.content.$case !== 'dsseEnvelope') throw new Error("a bundle is not in cosign's format");
  const { payloadType, payload, signatures } = bundle.content.dsseEnvelope;
  if (payloadType !== IN_TOTO) throw new Error("a bundle is not in cosign's format");
  const [algorithm = ''] = digest.split(':');
  const subjects = listAt(jsonIn(payload), 'subject');
  requireDigest(
    subjects.map((subject) => `${algorithm}:${textAt(subject, 'digest', algorithm)}`),
    digest,
  );
  return {
    signed: dsse.preAuthEncoding(payloadType, payload),
    value: signatures[0]?.sig ?? Buffer.alloc(0),
    keyless: () => (bundle.verificationMaterial.content.$case === 'publicKey' ? undefined : bundle),
  };
}

function signatureInLayer(
  payload: Buffer,
  annotations: Descriptor['annotations'],
  digest: string,
): Signature {
  requireDigest([textAt(jsonIn(payload), 'critical', 'image', 'docker-manifest-digest')], digest);
  const {
    'dev.cosignproject.cosign/signature': signature = '',
    'dev.sigstore.cosign/certificate': certificate,
    'dev.sigstore.cosign/bundle': receipt = '',
  } = annotations;
  const keyless = () => {
    if (!certificate) return undefined;
    const rawBytes = new X509Certificate(certificate).raw.toString('base64');
    const hash = createHash('sha256').update(payload).digest('base64');
    const bundle = bundleFromJSON({
      mediaType: BUNDLE_V01_MEDIA_TYPE,
      verificationMaterial: { certificate: { rawBytes } },
      messageSignature: { messageDigest: { algorithm: 'SHA2_256', digest: hash }, signature },
    });
    return withLogEntries(bundle, entriesInReceipt(jsonIn(receipt)));
  };
  return { signed: payload, value: Buffer.from(signature, 'base64'), keyless };
}
