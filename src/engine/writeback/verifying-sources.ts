/** A source with `spec.verify` stops at a commit that it rejects, and so does all that is built from it. */
import { GitRepository } from '../../api/git-repository.ts';
import { withDeadline } from '../../base/concurrency.ts';
import { asFailure, Failure, unlessInvalid } from '../../base/failure.ts';
import { formatRef, keyOf, type ObjectName } from '../../base/objects.ts';
import type { Clone } from '../../clients/git/clone.ts';
import { parseRefSelector, type RefSelector } from '../../clients/git/refs.ts';
import { isSameRepository } from '../../clients/git/remote.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { parseRange, parseTagVersion } from '../../dialects/semver.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import type { RunContext } from '../../runtime/context.ts';
import { trustedKeysIn, verifySignature } from '../verify/git-signatures.ts';
import { branchOfRef, destinationRefsOf, type PushTarget } from './destinations.ts';

const TAGS = 'refs/tags/';
/** The check holds up the branch's queue, and a writer can give it any number of keys to import. */
const CHECK_TIMEOUT_MS = 30_000;

export interface PlannedPush extends PushTarget {
  url: string;
  /** The namespaces of the writer, and of the credentials that it pushes with. */
  namespaces: readonly string[];
}

type Source = Pick<GitRepository, 'spec'> & { metadata: Required<ObjectName> };

export interface VerifyingSource extends Required<ObjectName> {
  /** The pushed reference that it follows. */
  ref: string;
  secret: string;
  needsSignedTag: boolean;
}

/**
 * Undefined unless the source would verify what is pushed, and has a say in it. Another tenant's source has
 * none, or creating one would be enough to stop everyone's updates.
 */
export function asVerifyingSource(
  { metadata: { namespace, name }, spec }: Source,
  push: PlannedPush,
  settings: TenancySettings,
): VerifyingSource | undefined {
  const hasSay =
    !settings.crossNamespaceRefsDisabled ||
    push.namespaces.includes(namespace) ||
    settings.adminNamespaces.matches(namespace);
  if (!spec.verify || !hasSay) return undefined;
  const ref = unlessInvalid(() =>
    isSameRepository(spec.url, push.url)
      ? destinationRefsOf(push).find((pushed) => follows(spec.ref ?? {}, pushed))
      : undefined,
  );
  const needsSignedTag = spec.verify.mode.startsWith('Tag');
  // A source that asks a branch for a tag's signature is stopped whatever is pushed.
  if (!ref || (needsSignedTag && !ref.startsWith(TAGS))) return undefined;
  return { namespace, name, ref, secret: spec.verify.secretRef.name, needsSignedTag };
}

function follows(selector: RefSelector, ref: string): boolean {
  const wanted = parseRefSelector(selector);
  if ('commit' in wanted) return false;
  if ('ref' in wanted) return wanted.ref === ref;
  const version = ref.startsWith(TAGS) ? parseTagVersion(ref.slice(TAGS.length)) : undefined;
  return version !== undefined && parseRange(wanted.semver).matches(version);
}

/** `fault` completes "the commit …". Trusting the writer's key is not suggested: it would count for every path. */
export function wouldStop(source: VerifyingSource, fault: string, subject = nameOf(source)): Failure {
  const { ref, needsSignedTag } = source;
  const cause = needsSignedTag ? 'a pushed tag has no signature' : `the commit ${fault}`;
  return new Failure(
    needsSignedTag ? 'InvalidTagSignature' : 'InvalidCommitSignature',
    `a push to ${branchOfRef(ref) ?? ref} would stop ${subject}, which has spec.verify: ${cause}`,
    {
      fix: needsSignedTag
        ? 'Push to a branch, and sign the tag yourself'
        : 'Sign with a key that it trusts, or push to another branch and merge that with a signed commit',
      terminal: true,
    },
  );
}

function nameOf({ namespace, name }: VerifyingSource): string {
  return formatRef({ kind: GitRepository.kind, namespace, name });
}

/** A `WriteRequest.checkCommit` that verifies as the sources will. `own` is the one that is written through. */
export function signatureCheckFor(push: PlannedPush, ctx: RunContext, own?: Source) {
  return async (clone: Clone, id: string): Promise<void> => {
    const sources = await verifyingSourcesOf(push, ctx, own);
    await withDeadline(ctx.signal, CHECK_TIMEOUT_MS, tooSlow, async (signal) => {
      for (const source of sources) {
        const { allowed } = await ctx.decide({ ...source, kind: GitRepository.kind }, { use: 'status' });
        const subject = allowed ? nameOf(source) : `a GitRepository in ${source.namespace}`;
        if (source.needsSignedTag) throw wouldStop(source, '', subject);
        const data = await ctx.secret(source.secret, source).catch((error: unknown) => {
          throw asFailure(error, 'VerificationError').wrap(`cannot tell which keys ${subject} trusts`);
        });
        const verdict = await verifySignature(clone, { type: 'commit', id }, trustedKeysIn(data), signal);
        if ('fault' in verdict) throw wouldStop(source, verdict.fault, subject);
      }
    });
  };
}

async function verifyingSourcesOf(push: PlannedPush, ctx: RunContext, own: Source | undefined) {
  const view = verifyingView(push, ctx.tenancy);
  // A namespace that this instance doesn't watch is read only if it is named.
  const lists = [undefined, ...push.namespaces].map((namespace) =>
    unlessForbidden(ctx.observeAll(GitRepository, view, namespace)),
  );
  const found = [own && view(own), ...(await Promise.all(lists)).flat()].flatMap((source) => source ?? []);
  return [...new Map(found.map((source) => [keyOf(source), source])).values()];
}

/** Outlives the run, so it must not capture the run's context. */
function verifyingView(push: PlannedPush, settings: TenancySettings) {
  return (source: Source) => asVerifyingSource(source, push, settings);
}

function tooSlow(): Failure {
  return new Failure('Timeout', `verifying the commit took more than ${CHECK_TIMEOUT_MS / 1000}s`, {
    fix: 'Keep fewer keys in the Secrets of spec.verify',
  });
}
