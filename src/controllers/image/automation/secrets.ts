import { annotationKey } from '../../../api/annotations.ts';
import { Failure } from '../../../base/failure.ts';
import type { ObjectName } from '../../../base/objects.ts';
import { withoutFinalNewline } from '../../../base/text.ts';
import type { ForgeAccess } from '../../../clients/forge/pull-requests.ts';
import type { Signer } from '../../../clients/git/commit.ts';
import { signerFor } from '../../../clients/git/sign.ts';
import { connectionFrom } from '../../../engine/credentials/connection.ts';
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

export async function forgeTokenIn(
  { namespace, name }: Required<ObjectName>,
  ctx: RunContext,
): Promise<ForgeAccess['apiCredentials']> {
  const data = await ctx.secret(name, { namespace });
  return {
    token: required(data, 'token', `${namespace}/${name}`, "a token for the forge's API").trim(),
    address: read(data, 'address')?.trim(),
    guard: ctx.addressGuard({ namespace }),
    connection: connectionFrom({ cert: data['ca.crt'] && data }, annotationKey('pull-request-secret')),
  };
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
