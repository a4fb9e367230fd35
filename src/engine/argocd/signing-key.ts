/** The key that signs the commits of Applications. */
import { existsSync, readFileSync } from 'node:fs';
import { messageOf, usageError } from '../../base/failure.ts';
import type { SigningKey } from '../../clients/git/sign.ts';
import { decodeText } from '../../dialects/yaml.ts';

const FLAG = '--git-commit-signing-key';
const KEY_ID = /^(?:0x)?[\dA-F]{8,40}!?$/i;
const methods = { gpg: 'openpgp', ssh: 'ssh' } as const;

export interface SigningFlags {
  gitCommitSigningKey?: string;
  gitCommitSigningMethod?: 'openpgp' | 'ssh';
}

/** The key in the file, or the ID of one in GnuPG's keyring. Read for each push, since a mounted Secret can change. */
export function readSigningKey(flags: SigningFlags): SigningKey | { keyId: string } | undefined {
  const { gitCommitSigningKey: name, gitCommitSigningMethod: method } = flags;
  if (!name) return undefined;
  if (method !== 'ssh' && KEY_ID.test(name) && !existsSync(name)) return { keyId: name };
  const privateKey = readKeyFile(name);
  const [, kind] = /-----BEGIN (?:(\w+) )?PRIVATE KEY/.exec(privateKey) ?? [];
  if (!privateKey.includes('PRIVATE KEY')) {
    throw usageError(
      `${FLAG} ${name} holds no private key`,
      'Name the private SSH key, not its .pub file, or the output of gpg --armor --export-secret-keys',
    );
  }
  const type = kind === 'PGP' ? 'gpg' : 'ssh';
  if (!method || method === methods[type]) return { type, privateKey };
  throw usageError(
    `${FLAG} ${name} holds a key for ${methods[type]}, not for ${method}`,
    'Remove --git-commit-signing-method',
  );
}

function readKeyFile(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    throw usageError(
      `${FLAG}: ${messageOf(error)}`,
      'Name a file with a private key, or the ID of a GnuPG key',
    );
  }
}
