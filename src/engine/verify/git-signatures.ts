import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withTempDir } from '../../base/temp-dir.ts';
import type { Clone } from '../../clients/git/clone.ts';
import { runKeyTool } from '../../clients/git/key-tool.ts';
import { checkedObjectId } from '../../clients/git/names.ts';

export interface TrustedKeys {
  /** Armored key rings. */
  pgp: readonly string[];
  /** Files in the form of authorized_keys. */
  ssh: readonly string[];
}

/** The keys in the Secret of a GitRepository's `spec.verify`. */
export function trustedKeysIn(data: Readonly<Record<string, Buffer>>): TrustedKeys {
  const files = (ssh: boolean) =>
    Object.entries(data).flatMap(([name, value]) =>
      name.endsWith('.sshpub') === ssh ? value.toString() : [],
    );
  return { pgp: files(false), ssh: files(true) };
}

/** `subkey` is the ID of the PGP key that signed, if that isn't the primary one. */
export type SignatureResult = { key: string; subkey?: string | undefined } | { fault: string };

const GPG_SETTINGS = ['batch', 'no-autostart', 'no-auto-key-retrieve', 'trust-model always'];
const SSH_KEY = /^(?!\s*#).*?(?<!\S)((?:ssh|ecdsa|sk)-[\w@.-]+ [\w+/=]+)/gm;

const signatureErrors: ReadonlyArray<readonly [RegExp, string]> = [
  [/^\[GNUPG:\] (?:EXPKEYSIG|EXPSIG)/m, 'is signed with a key that has expired'],
  [/^\[GNUPG:\] REVKEYSIG/m, 'is signed with a key that was revoked'],
  [/^\[GNUPG:\] NO_PUBKEY|No principal matched/m, 'is signed with a key that is not trusted'],
];

/** Checks the PGP or SSH signature of a commit or tag in the clone, trusting `keys` and nothing else. */
export async function verifySignature(
  clone: Clone,
  object: { type: 'commit' | 'tag'; id: string },
  keys: TrustedKeys,
  signal: AbortSignal,
): Promise<SignatureResult> {
  const content = (await clone.readObject(object.id)).toString();
  const [, format] = /^(?:gpgsig )?-----BEGIN (PGP|SSH) SIGNATURE-----$/m.exec(content) ?? [];
  if (!format) return { fault: 'has no PGP or SSH signature' };
  return withTempDir('verify', async (home) => {
    const signers = join(home, 'allowed_signers');
    await writeFile(signers, allowedSigners(keys.ssh));
    await writeFile(join(home, 'gpg.conf'), `${GPG_SETTINGS.join('\n')}\n`);
    const env = { GNUPGHOME: home };
    // Imported one at a time, so that an invalid key ring doesn't block the others.
    const imported = format === 'PGP' ? keys.pgp : [];
    for (const stdin of imported)
      await runKeyTool('gpg', ['--import'], { signal, env, stdin, okCodes: [0, 2] });

    const verify = [`verify-${object.type}`, '--raw', checkedObjectId(object.id)];
    const options = { env, okCodes: [0, 1, 128] };
    const { code, stderr } = await clone.git(
      ['-c', `gpg.ssh.allowedSignersFile=${signers}`, ...verify],
      options,
    );
    const key = code === 0 ? signerIn(stderr) : undefined;
    const [, signer] = /^\[GNUPG:\] GOODSIG ([\dA-F]{16}) /m.exec(stderr) ?? [];
    if (key) return { key, subkey: signer === key ? undefined : signer };
    return {
      fault:
        signatureErrors.find(([pattern]) => pattern.test(stderr))?.[1] ?? 'has a signature that is not valid',
    };
  });
}

function allowedSigners(files: readonly string[]): string {
  const keys = files.flatMap((file) => [...file.matchAll(SSH_KEY)]);
  return keys.map(([, key]) => `trusted namespaces="git" ${key}\n`).join('');
}

/** The ID of the primary PGP key, or the fingerprint of the SSH key. */
function signerIn(report: string): string | undefined {
  const pgp = /^\[GNUPG:\] VALIDSIG .*([\dA-F]{16})$/m.exec(report);
  return (pgp ?? /^Good "git" signature for trusted with \S+ key (\S+)$/m.exec(report))?.[1];
}
