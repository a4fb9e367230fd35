import { Failure } from '../../../base/failure.ts';
import { withoutFinalNewline } from '../../../base/text.ts';
import type { Signer } from '../../../clients/git/commit.ts';
import { signerFor } from '../../../clients/git/sign.ts';
import type { GitSpec } from '../../../engine/writeback/destinations.ts';
import type { RunContext, SecretData } from '../../../runtime/context.ts';

/** Flux's names for the keys of a signing Secret. */
const signingKeys = {
  gpg: { privateKey: 'git.asc', passphrase: 'passphrase' },
  ssh: { privateKey: 'identity', passphrase: 'password' },
};

export async function signerOf(
  { commit: { signingKey } }: GitSpec,
  ctx: RunContext,
): Promise<Signer | undefined> {
  if (!signingKey) return undefined;
  const { type = 'gpg', secretRef } = signingKey;
  const data = await ctx.secret(secretRef.name);
  const privateKey = required(data, signingKeys[type].privateKey, secretRef.name, `the private ${type} key`);
  return signerFor({ type, privateKey, passphrase: read(data, signingKeys[type].passphrase) }, ctx.signal);
}

function read(data: SecretData, key: string): string | undefined {
  return withoutFinalNewline(data[key]?.toString() ?? '') || undefined;
}

function required(data: SecretData, key: string, secret: string, what: string): string {
  const value = read(data, key);
  if (value) return value;
  throw new Failure('SourceManagerFailed', `the Secret ${secret} has no key ${key}`, {
    fix: `Put ${what} there`,
  });
}
