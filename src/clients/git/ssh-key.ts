import { createPrivateKey } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import { fingerprint } from '../../base/digest.ts';
import { Failure, unlessThrows } from '../../base/failure.ts';
import { ExitError } from '../exec/run.ts';
import { runKeyTool } from './key-tool.ts';

interface SshKey {
  privateKey: string;
  passphrase?: string;
}

/** Cached because decrypting a key is slow by design, and every command over SSH needs the key. */
const unlocked = new LRUCache<string, string>({
  maxSize: 4 * 1024 * 1024,
  sizeCalculation: ({ length }) => length,
});

/** Writes a private key to `path`, decrypted and in a format that `ssh` loads without prompting. */
export async function writeSshKey(path: string, key: SshKey, signal: AbortSignal): Promise<void> {
  const id = fingerprint([key.privateKey, key.passphrase]);
  const known = unlocked.get(id);
  if (known) return writeFile(path, known, { mode: 0o600 });
  await writeAndUnlock(path, key, signal);
  unlocked.set(id, await readFile(path, 'utf8'));
}

async function writeAndUnlock(path: string, key: SshKey, signal: AbortSignal): Promise<void> {
  const text = `${key.privateKey.replaceAll('\r\n', '\n').trim()}\n`;
  await writeFile(path, ed25519ForOpenSsh(text) ?? text, { mode: 0o600 });
  try {
    // With no terminal, ssh-keygen reads the old passphrase from its input.
    const stdin = `${key.passphrase ?? ''}\n`;
    await runKeyTool('ssh-keygen', ['-q', '-p', '-N', '', '-f', path], { signal, stdin });
  } catch (error) {
    if (!(error instanceof ExitError)) throw error;
    const isEncrypted = /passphrase/i.test(error.stderr);
    const [problem, fix] = isEncrypted
      ? [
          'is encrypted and its passphrase is missing or wrong',
          'Put the passphrase in the Secret, under password',
        ]
      : [
          'is not a private key in PEM or OpenSSH form',
          'Put the whole private key in the Secret, with its BEGIN and END lines',
        ];
    // Flux checks ahead only for a missing passphrase. Any other fault of the key fails the Git operation.
    const reason = isEncrypted && !key.passphrase ? 'AuthenticationFailed' : 'GitOperationFailed';
    throw new Failure(reason, `the SSH key ${problem}`, { fix });
  }
}

/** The Flux CLI writes Ed25519 keys as PKCS #8, which OpenSSH reads only from 9.6 on. */
function ed25519ForOpenSsh(pem: string): string | undefined {
  if (!pem.startsWith('-----BEGIN PRIVATE KEY-----')) return undefined;
  // ssh-keygen reports an invalid key later.
  const { crv, d, x } = unlessThrows(() => createPrivateKey(pem).export({ format: 'jwk' })) ?? {};
  if (crv !== 'Ed25519' || !d || !x) return undefined;
  const [seed, point] = [Buffer.from(d, 'base64url'), Buffer.from(x, 'base64url')];
  const publicKey = fields('ssh-ed25519', point);
  const checkNumbers = Buffer.alloc(8);
  const secret = Buffer.concat([checkNumbers, publicKey, fields(Buffer.concat([seed, point]), '')]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7]).subarray(0, (8 - (secret.length % 8)) % 8);
  const body = Buffer.concat([
    Buffer.from('openssh-key-v1\0'),
    fields('none', 'none', ''),
    uint32(1),
    fields(publicKey, Buffer.concat([secret, padding])),
  ]);
  const label = 'OPENSSH PRIVATE KEY';
  return `-----BEGIN ${label}-----\n${body.toString('base64')}\n-----END ${label}-----\n`;
}

function fields(...values: Array<string | Buffer>): Buffer {
  return Buffer.concat(values.flatMap((value) => [uint32(Buffer.byteLength(value)), Buffer.from(value)]));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
