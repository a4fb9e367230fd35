import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Failure, unlessThrows } from '../../../base/failure.ts';
import { withTempDir } from '../../../base/temp-dir.ts';
import { type Caller, ExitError, runProgram } from '../../../clients/exec/run.ts';
import { BuildFailure } from './failures.ts';
import { limits } from './limits.ts';
import { OFFLINE_ENV } from './offline.ts';
import { type SopsFormat, sopsFormats } from './sops-formats.ts';
import { hasLocalKey, type KeyGroup, keysIn, localMetadata, type SopsKeys } from './sops-metadata.ts';
import type { StringMap } from './spec.ts';

/** sops's exit code when none of its keys decrypts the file. */
const EXIT_NO_MATCHING_KEY = 128;

export interface SopsJob {
  text: string;
  from: SopsFormat;
  to: SopsFormat;
  /** The data of the decryption Secret. */
  keys: StringMap;
}

/** What has Vault and the clouds' KMS decrypt a file's data key, for one Kustomization. */
export interface KeyServices {
  /** Plain text that these services gave is cached under this, and so for no one else. */
  cacheScope: string;
  /** The groups with their shares encrypted again, for the age identity, as far as that is possible. */
  rewrap(keys: SopsKeys): Promise<RewrappedKeys>;
  /** What to do about a file that none of the age and PGP keys decrypts, if not the usual. */
  missingKeyFix?: string | undefined;
}

export interface RewrappedKeys {
  groups: readonly KeyGroup[];
  identity: string;
  /** Why too few of the groups have a new key. Their age or PGP keys may make up for that. */
  failure: Failure | undefined;
}

/** As in sops, age and PGP go first, so a key service is asked only if they don't suffice. */
export async function decryptFile(
  job: SopsJob,
  services: KeyServices | undefined,
  caller: Caller,
): Promise<{ plain: Buffer; usedService: boolean }> {
  const file = orUndecryptable(() => sopsFormats[job.from].parse(job.text));
  const { groups, threshold } = keysIn(file.metadata);
  const attempt = async (available: readonly KeyGroup[], keys: StringMap) => {
    const hasKeys = Object.keys(keys).some((name) => /\.(?:agekey|asc)$/.test(name));
    if (!hasKeys || available.filter(hasLocalKey).length < threshold) return undefined;
    const text = orUndecryptable(() => file.withMetadata(localMetadata(file.metadata, available)));
    return runSops({ ...job, text, keys }, caller);
  };
  const local = await attempt(groups, job.keys);
  if (local) return { plain: local, usedService: false };

  const hasRemoteKey = groups.some(({ remote }) => remote.length > 0);
  if (!services && (hasRemoteKey || Object.keys(job.keys).length === 0)) throw keysElsewhere(hasRemoteKey);
  if (!services || !hasRemoteKey) throw noMatchingKey(services?.missingKeyFix);
  const { identity, failure, ...rewrapped } = await services.rewrap({ groups, threshold });
  const hasNewKey = rewrapped.groups.some((group, index) => group !== groups[index]);
  // No Secret can have an entry of this name.
  const plain = hasNewKey && (await attempt(rewrapped.groups, { ...job.keys, '/.agekey': identity }));
  if (!plain) throw failure ?? undecryptable();
  return { plain, usedService: true };
}

/**
 * Runs sops with the given keys and no others. Undefined if they don't decrypt the file. As in Flux the MAC is
 * ignored, since kustomize edits the object.
 */
function runSops({ text: encrypted, from, to, keys }: SopsJob, caller: Caller): Promise<Buffer | undefined> {
  const { signal } = caller;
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
      if (!(error instanceof ExitError)) throw error;
      if (error.code === EXIT_NO_MATCHING_KEY) return undefined;
      // sops quotes the values that it can't decrypt, so none of its message is passed on.
      throw undecryptable();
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

function noMatchingKey(
  fix = 'Put its private key, with no passphrase, in the Secret of spec.decryption.secretRef, under a name that ends in .agekey or .asc',
): BuildFailure {
  return new BuildFailure('none of the keys decrypts it', { fix });
}

/** A command asks no key service: the file may be a stranger's, and it chooses where credentials go. */
function keysElsewhere(hasRemoteKey: boolean): BuildFailure {
  const needs = hasRemoteKey ? 'Vault or a KMS' : 'a key that spec.decryption.secretRef does not hold';
  return new BuildFailure(`only the controller can decrypt it, since it needs ${needs}`, {
    code: 'KeysElsewhere',
    fix: 'To decrypt it here too, add an age recipient whose key is in the Secret of spec.decryption.secretRef',
  });
}

/** A parser's own message would quote the file. */
function orUndecryptable<T>(compute: () => T): T {
  const result = unlessThrows(compute);
  if (result === undefined) throw undecryptable();
  return result;
}

function undecryptable(): BuildFailure {
  return new BuildFailure('sops could not decrypt it', {
    fix: 'Encrypt it again, and check that no patch, label or namespace changes an encrypted field',
  });
}
