import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessThrows, unsupported } from '../../../base/failure.ts';
import { withTempDir } from '../../../base/temp-dir.ts';
import { type Caller, ExitError, runProgram } from '../../../clients/exec/run.ts';
import { BuildFailure } from './failures.ts';
import { limits } from './limits.ts';
import { OFFLINE_ENV } from './offline.ts';
import { type SopsFormat, sopsFormats } from './sops-formats.ts';
import type { StringMap } from './spec.ts';

/** sops's exit code when none of its keys decrypts the file. */
const EXIT_NO_MATCHING_KEY = 128;

/** Fields that only the keys of a cloud service or of Vault have. */
const REMOTE_KEY = /(?:\b|_)(?:arn|resource_id|vault_url|vault_address|key_id)"? *[:=]/;

export interface SopsJob {
  text: string;
  from: SopsFormat;
  to: SopsFormat;
  /** The data of the decryption Secret. */
  keys: StringMap;
}

/** Runs sops with the given keys and no others. As in Flux the MAC is ignored, since kustomize edits the object. */
export async function runSops({ text, from, to, keys }: SopsJob, caller: Caller): Promise<Buffer> {
  const { signal } = caller;
  // The parser's own message would quote the file.
  const encrypted = unlessThrows(() => sopsFormats[from].withLocalKeysOnly(text));
  if (encrypted === undefined) throw undecryptable();
  return withTempDir('sops', async (scratch) => {
    // sops reads this keyring itself, so neither gpg nor its agent is started.
    const keyring = pgpKeyring(keys);
    const write = async () => {
      await writeFile(join(scratch, 'secring.gpg'), keyring, { signal });
      await writeFile(join(scratch, 'encrypted'), encrypted, { signal });
    };
    const formats = ['--input-type', from, '--output-type', to];
    try {
      const { stdout } = await runProgram(
        'sops',
        ['--config', '/dev/null', 'decrypt', '--ignore-mac', ...formats, 'encrypted'],
        {
          ...caller,
          cwd: scratch,
          files: { bytes: keyring.length + Buffer.byteLength(encrypted), write },
          env: {
            ...OFFLINE_ENV,
            GNUPGHOME: scratch,
            SOPS_AGE_KEY: ageIdentities(keys),
            SOPS_DISABLE_VERSION_CHECK: 'true',
          },
          maxOutputBytes: 4 * limits.encryptedBytes,
        },
      );
      return stdout;
    } catch (error) {
      throw error instanceof ExitError ? explainSopsError(error, text, encrypted) : error;
    }
  });
}

function valuesNamed(keys: StringMap, ending: string): string {
  return Object.entries(keys)
    .flatMap(([name, value]) => (name.endsWith(ending) ? [value] : []))
    .join('\n');
}

/** Native identities only: any other kind makes sops start a plugin. */
function ageIdentities(keys: StringMap): string {
  return (valuesNamed(keys, '.agekey').match(/AGE-SECRET-KEY-[A-Z0-9-]+/g) ?? []).join('\n');
}

function pgpKeyring(keys: StringMap): Buffer {
  const blocks = valuesNamed(keys, '.asc').split('-----BEGIN PGP PRIVATE KEY BLOCK-----').slice(1);
  const packets = blocks.map((block) => {
    const [body = ''] = block.split('-----END');
    // Leaves out the armour's headers, which hold a colon, and its checksum, which starts with "=".
    const lines = body.split('\n').filter((line) => /^\s*[A-Za-z0-9+/]+=*\s*$/.test(line));
    return Buffer.from(lines.join(''), 'base64');
  });
  return Buffer.concat(packets);
}

/** sops quotes the values that it can't decrypt, so none of its message is passed on. */
function explainSopsError({ code }: ExitError, original: string, local: string): Error {
  const hasLocalKey = /BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE)/.test(local);
  if (!hasLocalKey && REMOTE_KEY.test(original)) {
    return unsupported(
      'decryption with a cloud KMS or Vault',
      'Add an age or PGP recipient with "sops updatekeys"',
    );
  }
  if (code !== EXIT_NO_MATCHING_KEY) return undecryptable();
  return new BuildFailure('none of the keys decrypts it', {
    fix: 'Put its private key, with no passphrase, in the Secret of spec.decryption.secretRef, under a name that ends in .agekey or .asc',
  });
}

function undecryptable(): BuildFailure {
  return new BuildFailure('sops could not decrypt it', {
    fix: 'Encrypt it again, and check that no patch, label or namespace changes an encrypted field',
  });
}
