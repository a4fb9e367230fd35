import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { withTempDir } from '../../base/temp-dir.ts';
import { truncateMiddle } from '../../base/text.ts';
import { ExitError, runProgram } from '../exec/run.ts';
import type { Signer } from './commit.ts';
import { runKeyTool } from './key-tool.ts';
import { writeSshKey } from './ssh-key.ts';

export interface SigningKey {
  type: keyof typeof signers;
  privateKey: string;
  passphrase?: string;
}

type Sign = (key: SigningKey, payload: Buffer, folder: string, signal: AbortSignal) => Promise<Buffer>;

const withSsh: Sign = async (key, payload, folder, signal) => {
  const path = join(folder, 'key');
  await writeSshKey(path, key, signal);
  return runKeyTool('ssh-keygen', ['-Y', 'sign', '-n', 'git', '-f', path], { signal, stdin: payload });
};

const withGpg: Sign = async (key, payload, folder, signal) => {
  const env = { GNUPGHOME: folder };
  const passphrase = join(folder, 'passphrase');
  await writeFile(passphrase, key.passphrase ?? '', { mode: 0o600 });
  // The key is stored for one signature only, so the agent needn't spend a second on stretching its passphrase.
  await writeFile(join(folder, 'gpg-agent.conf'), 's2k-count 65536\ndisable-scdaemon\n');
  const flags = ['--batch', '--quiet', '--disable-dirmngr', '--pinentry-mode=loopback'];
  const gpg = (args: string[], stdin?: string | Buffer) =>
    runKeyTool('gpg', [...flags, '--passphrase-file', passphrase, ...args], { signal, env, stdin });
  try {
    await gpg(['--import'], key.privateKey);
    const keys = (await gpg(['--with-colons', '--list-secret-keys'])).toString().match(/^sec:/gm) ?? [];
    if (keys.length !== 1) throw cannotSign(`it holds ${keys.length} private keys, not one`);
    return await gpg(['--armor', '--detach-sign'], payload);
  } finally {
    // gpg-agent leaves our process group. If this kill fails, the agent still exits once its folder is gone.
    await runProgram('gpgconf', ['--kill', 'gpg-agent'], { signal, env, pool: 'brief' }).catch(() => {});
  }
};

const signers = { gpg: withGpg, ssh: withSsh };

const testedKeys = new LRUCache<string, true>({ max: 1024 });

/** Tests a new key with one signature, so a bad or slow key fails here, not in the shared write queue. */
export async function signerFor(key: SigningKey, signal: AbortSignal): Promise<Signer> {
  const [id, signer] = [fingerprint(key), signingWith(key)];
  if (!testedKeys.get(id)) await signer(Buffer.from('trial'), signal);
  testedKeys.set(id, true);
  return signer;
}

const keyIds = new LRUCache<string, string[]>({ max: 16 });

/** The IDs of a GnuPG key and of its subkeys. */
export async function gpgKeyIdsOf({ privateKey }: SigningKey, signal: AbortSignal): Promise<string[]> {
  const cached = keyIds.get(fingerprint(privateKey));
  if (cached) return cached;
  const args = ['--batch', '--no-autostart', '--with-colons', '--show-keys'];
  const listing = await withTempDir('sign', (folder) =>
    runKeyTool('gpg', args, { signal, env: { GNUPGHOME: folder }, stdin: privateKey }),
  );
  const ids = [...listing.toString().matchAll(/^(?:sec|ssb):(?:[^:]*:){3}(\w+)/gm)].map(([, id = '']) => id);
  keyIds.set(fingerprint(privateKey), ids);
  return ids;
}

/** A private key from this process's own keyring. */
export async function exportGpgKey(id: string, signal: AbortSignal): Promise<SigningKey> {
  const env = { GNUPGHOME: process.env.GNUPGHOME ?? join(homedir(), '.gnupg') };
  const args = ['--batch', '--pinentry-mode=error', '--armor', '--export-secret-keys', '--', id];
  const privateKey = (await runKeyTool('gpg', args, { signal, env, okCodes: [0, 2] })).toString();
  if (!privateKey) throw cannotSign(`GnuPG's keyring has no private key ${id} without a passphrase`);
  return { type: 'gpg', privateKey };
}

function signingWith(key: SigningKey): Signer {
  return (payload, signal) =>
    withTempDir('sign', async (folder) => {
      try {
        return (await signers[key.type](key, payload, folder, signal)).toString();
      } catch (error) {
        throw error instanceof ExitError
          ? cannotSign(truncateMiddle(error.message.replace(/\s+/g, ' '), 300))
          : error;
      }
    });
}

function cannotSign(why: string): Failure {
  return new Failure('GitOperationFailed', `cannot sign with the signing key: ${why}`, {
    fix: 'Put one private key that can sign in its Secret, with its passphrase if it has one',
  });
}
