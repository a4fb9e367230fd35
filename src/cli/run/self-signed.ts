/** Node can't make a certificate, and the image has no openssl. This is the least that RFC 5280 asks for. */
import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';

const [INTEGER, BIT_STRING, UTF8_STRING, UTC_TIME, SEQUENCE, SET] = [0x02, 0x03, 0x0c, 0x17, 0x30, 0x31];
const COMMON_NAME = Buffer.from('0603550403', 'hex');
const ECDSA_WITH_SHA256 = Buffer.from('06082a8648ce3d040302', 'hex');
const VERSION_3 = Buffer.from('a003020102', 'hex');
const DAY_MS = 24 * 3600_000;

/** For contents of under 64 KiB. */
function der(tag: number, ...parts: readonly Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const digits = length < 0x100 ? [length] : [length >> 8, length & 0xff];
  return Buffer.concat([
    Buffer.from([tag, ...(length < 0x80 ? [] : [0x80 + digits.length]), ...digits]),
    content,
  ]);
}

/** Both in PEM. */
export function selfSignedCertificate(): { cert: string; key: string } {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const name = der(SEQUENCE, der(SET, der(SEQUENCE, COMMON_NAME, der(UTF8_STRING, Buffer.from('Fairlead')))));
  const validity = [-1, 3650].map((days) => {
    const time = new Date(Date.now() + days * DAY_MS).toISOString();
    return der(UTC_TIME, Buffer.from(`${time.replace(/\D/g, '').slice(2, 14)}Z`));
  });
  const algorithm = der(SEQUENCE, ECDSA_WITH_SHA256);
  const serial = der(INTEGER, Buffer.of(1), randomBytes(15));
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const signed = der(SEQUENCE, VERSION_3, serial, algorithm, name, der(SEQUENCE, ...validity), name, key);
  const signature = der(BIT_STRING, Buffer.of(0), sign('sha256', signed, privateKey));
  return {
    cert: new X509Certificate(der(SEQUENCE, signed, algorithm, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
