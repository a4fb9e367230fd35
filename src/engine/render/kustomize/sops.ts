import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unsupported } from '../../../base/failure.ts';
import { withScratch } from '../../../base/scratch.ts';
import { type Caller, ExitError, run } from '../../../clients/exec/run.ts';
import { BuildFault } from './faults.ts';
import { limits } from './limits.ts';
import { OFFLINE_ENV } from './offline.ts';
import { type SopsFormat, sopsFormats } from './sops-formats.ts';
import type { Strings } from './spec.ts';

/** sops's exit code when no key that it has opens the file. */
const NO_FITTING_KEY = 128;

/** Fields that only the keys of a cloud service or of Vault have. */
const REMOTE_KEY = /(?:\b|_)(?:arn|resource_id|vault_url|vault_address|key_id)"? *[:=]/;

export interface SopsJob {
  text: string;
  from: SopsFormat;
  to: SopsFormat;
  /** The data of the decryption Secret. */
  keys: Strings;
}

/** Runs sops with the given keys and no others. As in Flux the MAC is ignored, since kustomize edits the object. */
export async function runSops({ text, from, to, keys }: SopsJob, caller: Caller): Promise<Buffer> {
  const { signal } = caller;
  const encrypted = withLocalKeysOnly(text, from);
  return withScratch('sops', async (scratch) => {
    // sops reads this keyring itself, so neither gpg nor its agent is started.
    await writeFile(join(scratch, 'secring.gpg'), pgpKeyring(keys), { signal });
    await writeFile(join(scratch, 'encrypted'), encrypted, { signal });
    const formats = ['--input-type', from, '--output-type', to];
    try {
      const { stdout } = await run(
        'sops',
        ['--config', '/dev/null', 'decrypt', '--ignore-mac', ...formats, 'encrypted'],
        {
          ...caller,
          cwd: scratch,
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
      throw error instanceof ExitError ? refusal(error, text, encrypted) : error;
    }
  });
}

function withLocalKeysOnly(text: string, format: SopsFormat): string {
  try {
    return sopsFormats[format].withLocalKeysOnly(text);
  } catch {
    // The parser's own message would quote the file.
    throw damaged();
  }
}

function valuesNamed(keys: Strings, ending: string): string {
  return Object.entries(keys)
    .flatMap(([name, value]) => (name.endsWith(ending) ? [value] : []))
    .join('\n');
}

/** Native identities only: any other kind makes sops start a plugin. */
function ageIdentities(keys: Strings): string {
  return (valuesNamed(keys, '.agekey').match(/AGE-SECRET-KEY-[A-Z0-9-]+/g) ?? []).join('\n');
}

function pgpKeyring(keys: Strings): Buffer {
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
function refusal({ code }: ExitError, original: string, local: string): Error {
  const hasLocalKey = /BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE)/.test(local);
  if (!hasLocalKey && REMOTE_KEY.test(original)) {
    return unsupported(
      'decryption with a cloud KMS or Vault',
      'Add an age or PGP recipient with "sops updatekeys"',
    );
  }
  if (code !== NO_FITTING_KEY) return damaged();
  return new BuildFault('none of the keys decrypts it', undefined, {
    fix: 'Put its private key, with no passphrase, in the Secret of spec.decryption.secretRef, under a name that ends in .agekey or .asc',
  });
}

function damaged(): BuildFault {
  return new BuildFault('sops could not decrypt it', undefined, {
    fix: 'Encrypt it again, and check that no patch, label or namespace changes an encrypted field',
  });
}
