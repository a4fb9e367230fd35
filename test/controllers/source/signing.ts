import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createSshKey } from '../../../lab/keys.ts';
import { runCommand } from '../../support/index.ts';

/** What git needs to sign with a new SSH key. */
export async function sshSigner(folder: string, name: string) {
  const { privateKey, publicKey } = await createSshKey();
  await writeFile(join(folder, name), privateKey, { mode: 0o600 });
  return { publicKey, flags: ['-c', 'gpg.format=ssh', '-c', `user.signingKey=${join(folder, name)}`] };
}

/** Runs `task` with a new PGP key, and ends the agent that gpg starts for it. */
export async function withPgpSigner<T>(
  home: string,
  task: (signer: { publicKey: string; id: string; env: Record<string, string> }) => Promise<T>,
): Promise<T> {
  const gpg = (...args: string[]) => runCommand('gpg', ['--homedir', home, '--batch', ...args]);
  try {
    await gpg('--passphrase', '', '--quick-generate-key', 'Test <test@example.com>', 'ed25519');
    const [, id = ''] = /^pub:(?:[^:]*:){3}(\w+)/m.exec(await gpg('--list-keys', '--with-colons')) ?? [];
    return await task({ publicKey: await gpg('--export', '--armor'), id, env: { GNUPGHOME: home } });
  } finally {
    await runCommand('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']);
  }
}
