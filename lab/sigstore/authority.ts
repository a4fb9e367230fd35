/** A certificate authority that issues what Fulcio does: short-lived certificates with a signed receipt of a CT log. */
import {
  createHash,
  generateKeyPairSync,
  type KeyObject,
  randomBytes,
  sign,
  X509Certificate,
} from 'node:crypto';

export interface Identity {
  issuer: string;
  /** An e-mail address or a URI. */
  subject: string;
  /** Default: code signing. */
  purpose?: 'clientAuth';
}

const MINUTE = 60_000;

export function newKeyPair() {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' });
}

export function spkiOf(key: KeyObject): Buffer {
  return key.export({ type: 'spki', format: 'der' });
}

export function hashOf(...parts: Array<Buffer | string>): Buffer {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();
}

/** An entry of a trusted root's `tlogs` or `ctlogs`. */
export function trustedLog(baseUrl: string, key: KeyObject) {
  const validFor = { start: '2020-01-01T00:00:00Z' };
  return {
    baseUrl,
    hashAlgorithm: 'SHA2_256',
    publicKey: { rawBytes: spkiOf(key).toString('base64'), keyDetails: 'PKIX_ECDSA_P256_SHA_256', validFor },
    logId: { keyId: hashOf(spkiOf(key)).toString('base64') },
  };
}

function uint(value: number, bytes: number): Buffer {
  return Buffer.from(value.toString(16).padStart(bytes * 2, '0'), 'hex');
}

function withLength(bytes: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  return Buffer.concat([uint(content.length, bytes), content]);
}

function der(tag: number, ...parts: Array<Buffer | string>): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const lengthBytes = content.length < 256 ? 1 : 2;
  const head = content.length < 128 ? [tag] : [tag, 0x80 + lengthBytes];
  return Buffer.concat([Buffer.from(head), withLength(lengthBytes, content)]);
}

const hex = (text: string) => Buffer.from(text, 'hex');
const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (encoded: string) => der(0x06, hex(encoded));
const TRUE = hex('0101ff');
const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const AUTHORITY = sequence(der(0x31, sequence(oid('550403'), der(0x0c, 'Stand-in Fulcio'))));
const OIDS = {
  keyUsage: '551d0f',
  subjectAltName: '551d11',
  basicConstraints: '551d13',
  extendedKeyUsage: '551d25',
  clientAuth: '2b06010505070302',
  codeSigning: '2b06010505070303',
  oldIssuer: '2b0601040183bf300101',
  issuer: '2b0601040183bf300108',
  signedCertificateTimestamps: '2b06010401d679020402',
};

function extension(name: keyof typeof OIDS, value: Buffer, critical = false): Buffer {
  return sequence(oid(OIDS[name]), ...(critical ? [TRUE] : []), der(0x04, value));
}

/** Returns a function from extensions to the part of a certificate that is signed. */
function template(subject: Buffer, key: KeyObject, from: number, until: number) {
  const time = (ms: number) => der(0x17, new Date(ms).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, ''));
  const serial = der(0x02, hex('01'), randomBytes(15));
  const fields = [ECDSA_WITH_SHA256, AUTHORITY, sequence(time(from), time(until)), subject, spkiOf(key)];
  return (...extensions: Buffer[]) =>
    sequence(hex('a003020102'), serial, ...fields, der(0xa3, sequence(...extensions)));
}

export class Authority {
  readonly #keys = newKeyPair();
  readonly #logKeys = newKeyPair();
  readonly #root: X509Certificate;

  constructor() {
    const year = 365 * 24 * 60 * MINUTE;
    const withExtensions = template(AUTHORITY, this.#keys.publicKey, Date.now() - year, Date.now() + year);
    this.#root = this.#signed(
      withExtensions(
        extension('keyUsage', hex('03020106'), true),
        extension('basicConstraints', sequence(TRUE), true),
      ),
    );
  }

  /** Its parts of a trusted root. */
  trust(url: string) {
    const certChain = { certificates: [{ rawBytes: this.#root.raw.toString('base64') }] };
    const validFor = { start: '2020-01-01T00:00:00Z' };
    return {
      certificateAuthorities: [{ subject: { commonName: 'Stand-in Fulcio' }, uri: url, certChain, validFor }],
      ctlogs: [trustedLog(url, this.#logKeys.publicKey)],
    };
  }

  /** The chain in PEM, from a certificate that is valid for ten minutes to the root. */
  issue({ issuer, subject, purpose }: Identity, key: KeyObject, now = Date.now()): string[] {
    const withExtensions = template(sequence(), key, now - 1000, now + 10 * MINUTE);
    const extensions = [
      extension('keyUsage', hex('03020780'), true),
      extension('extendedKeyUsage', sequence(oid(OIDS[purpose ?? 'codeSigning']))),
      extension('subjectAltName', sequence(der(subject.includes('://') ? 0x86 : 0x81, subject)), true),
      extension('oldIssuer', Buffer.from(issuer)),
      extension('issuer', der(0x0c, issuer)),
    ];
    const receipts = der(
      0x04,
      withLength(2, withLength(2, this.#receipt(withExtensions(...extensions), now))),
    );
    const leaf = this.#signed(
      withExtensions(...extensions, extension('signedCertificateTimestamps', receipts)),
    );
    return [leaf, this.#root].map(String);
  }

  /** A signed certificate timestamp for a precertificate, as in RFC 6962, 3.2. */
  #receipt(precertificate: Buffer, now: number): Buffer {
    const [version, time, noExtensions] = [uint(0, 1), uint(now, 8), uint(0, 2)];
    const entry = [uint(1, 2), hashOf(spkiOf(this.#keys.publicKey)), withLength(3, precertificate)];
    const signed = Buffer.concat([version, uint(0, 1), time, ...entry, noExtensions]);
    const signature = [hex('0403'), withLength(2, sign('sha256', signed, this.#logKeys.privateKey))];
    return Buffer.concat([
      version,
      hashOf(spkiOf(this.#logKeys.publicKey)),
      time,
      noExtensions,
      ...signature,
    ]);
  }

  #signed(content: Buffer): X509Certificate {
    const signature = der(0x03, hex('00'), sign('sha256', content, this.#keys.privateKey));
    return new X509Certificate(sequence(content, ECDSA_WITH_SHA256, signature));
  }
}
