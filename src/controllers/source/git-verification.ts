import type { GitRepository } from '../../api/git-repository.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { Clone } from '../../clients/git/clone.ts';
import { type ResolvedRef, revisionOf } from '../../clients/git/refs.ts';
import { type TrustedKeys, trustedKeysIn, verifySignature } from '../../engine/verify/git-signatures.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { Unverified } from './unverified.ts';

const FIX = 'Sign it with a trusted key, or add its public key to the Secret of spec.verify';

export interface Verification {
  mode: 'HEAD' | 'Tag' | 'TagAndHEAD';
  keys: TrustedKeys;
}

const lastVerified = defineMemory<{ subject?: string; report?: string }>(() => ({}));

export async function verificationOf(
  { verify }: GitRepository['spec'],
  ctx: RunContext,
): Promise<Verification | undefined> {
  if (!verify) return undefined;
  const data = await ctx.secret(verify.secretRef.name).catch(unverifiedOn('SecretNotFound'));
  return { mode: verify.mode === 'head' ? 'HEAD' : verify.mode, keys: trustedKeysIn(data) };
}

/** The report of the last verification, if it was for the same Git objects and keys. */
export function alreadyVerified(target: ResolvedRef, verification: Verification, ctx: RunContext) {
  const { subject, report } = ctx.memory(lastVerified);
  return subject === fingerprint([target, verification]) ? report : undefined;
}

/** Checks the signatures that the mode asks for, and reports who made them. */
export async function verifyRevision(
  clone: Clone,
  target: ResolvedRef,
  verification: Verification,
  ctx: RunContext,
): Promise<string> {
  const { mode, keys } = verification;
  const id = target.commit;
  const commit = { type: 'commit', id, name: id, reason: 'InvalidCommitSignature' } as const;
  const objects = [
    ...(mode === 'HEAD' ? [] : [await tagOf(clone, target)]),
    ...(mode === 'Tag' ? [] : [commit]),
  ];
  let report = 'verified signature of';
  for (const object of objects) {
    const verdict = await verifySignature(clone, object, keys, ctx.signal).catch(unverifiedOn('MissingTool'));
    const subject = `${object.type} '${object.name}'`;
    if ('fault' in verdict) throw new Unverified(object.reason, `${subject} ${verdict.fault}`, { fix: FIX });
    report += `\n\t- ${subject} with key '${verdict.key}'`;
  }
  ctx.event('Trace', 'Succeeded', report);
  Object.assign(ctx.memory(lastVerified), { subject: fingerprint([target, verification]), report });
  return report;
}

function unverifiedOn(reason: string) {
  return (error: unknown): never => {
    if (!(error instanceof Failure && error.reason === reason)) throw error;
    throw new Unverified('VerificationError', error.message, { fix: error.fix });
  };
}

async function tagOf(clone: Clone, target: ResolvedRef) {
  const [, name] = /^refs\/tags\/(.+)$/.exec(target.ref ?? '') ?? [];
  if (!name) {
    const message = `spec.verify requires a tag, but ${revisionOf(target)} is not a tag`;
    throw new Unverified('InvalidVerificationMode', message, {
      fix: 'Set spec.ref.tag or spec.ref.semver, or spec.verify.mode to HEAD',
      terminal: true,
    });
  }
  const content = target.tag ? (await clone.readObject(target.tag)).toString() : '';
  if (!target.tag || !/^-----BEGIN .*SIGNATURE-----$/m.test(content))
    throw new Unverified('InvalidGitObject', `tag '${name}' is not signed`, { fix: FIX });
  // Otherwise an old, signed release could be pushed again as the newest one.
  const [, signedName] = /^tag (.*)$/m.exec(content) ?? [];
  if (signedName !== name) {
    throw new Unverified('InvalidTagSignature', `tag '${name}' was made as '${signedName}'`, {
      fix: 'Sign a new tag under this name',
    });
  }
  const id = target.tag;
  return { type: 'tag', id, name: `${name}@${id}`, reason: 'InvalidTagSignature' } as const;
}
