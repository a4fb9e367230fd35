import { sign } from 'node:crypto';
import { canonicalJson, sha256 } from '../../src/base/digest.ts';
import { newKeyPair } from './authority.ts';

/** The files of a TUF repository with one target, by path. One key has every role. */
export function tufRepository(name: string, content: string): Map<string, string> {
  const { publicKey, privateKey } = newKeyPair();
  const key = {
    keytype: 'ecdsa',
    scheme: 'ecdsa-sha2-nistp256',
    keyval: { public: publicKey.export({ type: 'spki', format: 'pem' }) },
  };
  // TUF's canonical JSON doesn't escape a line break.
  const canonical = (value: object) => Buffer.from(canonicalJson(value).replaceAll('\\n', '\n'));
  const keyid = sha256(canonical(key));
  const expires = new Date(Date.now() + 24 * 3600_000).toISOString().replace(/\.\d+/, '');
  const metadata = (type: string, fields: object) => {
    const signed = { _type: type, spec_version: '1.0.0', version: 1, expires, ...fields };
    const sig = sign('sha256', canonical(signed), privateKey).toString('hex');
    return JSON.stringify({ signed, signatures: [{ keyid, sig }] });
  };
  const role = { keyids: [keyid], threshold: 1 };
  const roles = { root: role, timestamp: role, snapshot: role, targets: role };
  const target = { length: Buffer.byteLength(content), hashes: { sha256: sha256(content) } };
  return new Map([
    ['/1.root.json', metadata('root', { consistent_snapshot: true, keys: { [keyid]: key }, roles })],
    ['/timestamp.json', metadata('timestamp', { meta: { 'snapshot.json': { version: 1 } } })],
    ['/1.snapshot.json', metadata('snapshot', { meta: { 'targets.json': { version: 1 } } })],
    ['/1.targets.json', metadata('targets', { targets: { [name]: target } })],
    [`/targets/${sha256(content)}.${name}`, content],
  ]);
}
