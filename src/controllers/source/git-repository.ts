import { GitRepository } from '../../api/git-repository.ts';
import { canonicalJson } from '../../base/digest.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { Clone } from '../../clients/git/clone.ts';
import type { GitLimits } from '../../clients/git/connection.ts';
import { checkedObjectId } from '../../clients/git/names.ts';
import { fetchRef, resolveRef, revisionOf } from '../../clients/git/refs.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { checkoutCommit } from '../../engine/artifacts/checkout.ts';
import { withFailureReason } from '../../engine/artifacts/failure-reason.ts';
import type { SourceUnavailable } from '../../engine/artifacts/open.ts';
import { remoteOfRepository } from '../../engine/credentials/git.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { includedFiles, type OpenInclude, openIncludes } from './git-includes.ts';
import { alreadyVerified, verificationOf, verifyRevision } from './git-verification.ts';
import { cannotRestore, requireSameFilters } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';

export function gitRepositories({ store, git, mirrors }: SourceServices) {
  return defineSource(
    GitRepository,
    store,
    async ({ spec, status }, ctx, current) => {
      const { signal } = ctx;
      const limits = { signal, timeoutMs: parseDuration(spec.timeout) };
      const verification = await verificationOf(spec, ctx);
      const remote = await withFailureReason('AuthenticationFailed', () =>
        remoteOfRepository(spec, (name) => ctx.secret(name), { mirrors, signal }),
      );
      const includes = await openIncludes(spec.include ?? [], ctx, store);
      if ('why' in includes) return waitForInclude(includes, ctx);
      const includedArtifacts = spec.include?.length ? includes.map(({ artifact }) => artifact) : undefined;

      const resolved = await resolveRef(git, remote, spec.ref ?? {}, limits);
      const isUpToDate =
        current?.revision === revisionOf(resolved) &&
        canonicalJson(includedArtifacts) === canonicalJson(status.includedArtifacts);
      const passed = verification && alreadyVerified(resolved, verification, ctx);
      if (isUpToDate && (passed || !verification)) return { artifact: current, verified: passed };

      const { target, verified, subject } = await git.withClone(remote, limits, async (clone) => {
        const target = await fetchRef(clone, resolved);
        const verified = verification && (await verifyRevision(clone, target, verification, ctx));
        return { target, verified, subject: await subjectOf(clone, target.commit) };
      });
      const options = await checkoutOptionsOf(spec, includes, limits);
      const previous = store.cachedTree(ctx.self);
      const files = await checkoutCommit(git, remote, target.commit, { ...options, previous });
      return {
        artifact: await store.put(ctx.self, files, { revision: revisionOf(target) }, signal),
        status: { ...observed(spec), includedArtifacts, sourceVerificationMode: verification?.mode },
        announcement: `stored artifact for commit '${subject}'`,
        verified,
      };
    },
    {
      // A commit ID determines its files, so the signature need not be verified again.
      async refetch({ spec, status }, { revision }, ctx) {
        const { signal } = ctx;
        requireSameFilters(status, observed(spec));
        const includes = await openIncludes(spec.include ?? [], ctx, store);
        if ('why' in includes) throw cannotRestore(includes.message);
        const isSame = ({ artifact }: OpenInclude, index: number) =>
          artifact.digest === status.includedArtifacts?.[index]?.digest;
        if (!includes.every(isSame)) throw cannotRestore('a repository that it includes has changed');

        const limits = { signal, timeoutMs: parseDuration(spec.timeout) };
        const remote = await remoteOfRepository(spec, (name) => ctx.secret(name), { mirrors, signal });
        const commit = checkedObjectId(revision.slice(revision.lastIndexOf(':') + 1));
        await git.withClone(remote, limits, (clone) => fetchRef(clone, { commit }));
        const options = await checkoutOptionsOf(spec, includes, limits);
        const files = await checkoutCommit(git, remote, commit, options);
        return store.put(ctx.self, files, { revision }, signal);
      },
    },
  );
}

async function checkoutOptionsOf(spec: GitRepository['spec'], includes: OpenInclude[], limits: GitLimits) {
  const { recurseSubmodules, sparseCheckout: sparse, ignore } = spec;
  return { ...limits, recurseSubmodules, sparse, ignore, overlay: await includedFiles(includes) };
}

function waitForInclude(
  { why, message }: SourceUnavailable,
  ctx: ReconcileContext<GitRepository['status']>,
): Outcome {
  if (why === 'Unverified') {
    // Our artifact contains the unverified source's files, which must no longer be deployed.
    ctx.record({ artifact: undefined });
    ctx.clearCondition('ArtifactInStorage');
  }
  ctx.condition('IncludeUnavailable', 'True', why, message);
  return waiting(why, message);
}

async function subjectOf(clone: Clone, commit: string): Promise<string> {
  const [, subject = ''] = /\n\n(.*)/.exec((await clone.readObject(commit)).toString()) ?? [];
  return truncateMiddle(subject, 80);
}

function observed(spec: GitRepository['spec']): Partial<GitRepository['status']> {
  return {
    observedIgnore: spec.ignore,
    observedInclude: spec.include,
    observedRecurseSubmodules: spec.recurseSubmodules || undefined,
    observedSparseCheckout: spec.sparseCheckout,
  };
}
