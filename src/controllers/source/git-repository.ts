import { GitRepository } from '../../api/git-repository.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { Clone } from '../../clients/git/clone.ts';
import type { GitLimits } from '../../clients/git/connection.ts';
import { checkedObjectId } from '../../clients/git/names.ts';
import { EmptyRepository, fetchRef, resolveRef, revisionOf } from '../../clients/git/refs.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { checkoutCommit } from '../../engine/artifacts/checkout.ts';
import {
  asStepFailure,
  beforeAnyFile,
  type FetchStep,
  inStep,
  SIGN_IN,
} from '../../engine/artifacts/failure-reason.ts';
import type { SourceUnavailable } from '../../engine/artifacts/open.ts';
import { isOwnArchive } from '../../engine/artifacts/store.ts';
import { gitContext, remoteOfRepository } from '../../engine/credentials/git.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { includedFiles, type OpenInclude, openIncludes } from './git-includes.ts';
import { alreadyVerified, verificationOf, verifyRevision } from './git-verification.ts';
import { cannotRestore, requireSameFilters } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';
import { markOutdated, withdrawArtifact } from './source-status.ts';

const CHECKOUT: FetchStep = {
  reason: 'GitOperationFailed',
  opening: 'failed to checkout and determine revision',
};

const MAX_SUBJECT_LENGTH = 50;

export function gitRepositories({ store, git, mirrors }: SourceServices) {
  return defineSource(
    GitRepository,
    store,
    async ({ spec, status }, ctx, current) => {
      const { signal } = ctx;
      const limits = { signal, timeoutMs: parseDuration(spec.timeout) };
      const verification = await verificationOf(spec, ctx);
      const remote = await beforeAnyFile(
        inStep(SIGN_IN, () => remoteOfRepository(spec, gitContext(ctx, mirrors))),
      );
      const includes = await openIncludes(spec.include ?? [], ctx, store);
      if ('why' in includes) return waitForInclude(includes, ctx);
      const includedArtifacts = spec.include?.length ? includes.map(({ artifact }) => artifact) : undefined;

      const resolved = await beforeAnyFile(
        resolveRef(git, remote, spec.ref ?? {}, limits).catch(failToCheckOut),
      );
      const isUpToDate =
        current?.revision === revisionOf(resolved) &&
        canonicalJson(includedArtifacts) === canonicalJson(status.includedArtifacts);
      const passed = verification && alreadyVerified(resolved, verification, ctx);
      if (isUpToDate && (passed || !verification))
        return { artifact: current, ...messagesOf(current.revision), verified: passed };

      const { target, verified, subject } = await git.withClone(remote, limits, async (clone) => {
        const target = await beforeAnyFile(fetchRef(clone, resolved).catch(failToCheckOut));
        const verified = verification && (await verifyRevision(clone, target, verification, ctx));
        return { target, verified, subject: await subjectOf(clone, target.commit) };
      });
      const revision = revisionOf(target);
      const options = await checkoutOptionsOf(spec, includes, limits).catch((error: unknown) => {
        markOutdated(status, revision, ctx);
        throw error;
      });
      const previous = store.cachedTree(ctx.self);
      const files = await checkoutCommit(git, remote, target.commit, { ...options, previous }).catch(
        failToCheckOut,
      );
      const artifact = await store.put(ctx.self, files, { revision }, signal);
      return {
        artifact,
        status: { ...observed(spec), includedArtifacts, sourceVerificationMode: verification?.mode },
        // A recovery in the words of the last announcement would be dropped as a repeat.
        ...messagesOf(revision, artifact.digest === status.artifact?.digest ? revision : subject),
        verified,
      };
    },
    {
      invalidIn: CHECKOUT,
      // A commit ID determines its files, so the signature need not be verified again.
      async refetch({ spec, status }, { revision }, ctx) {
        const { signal } = ctx;
        requireSameFilters(status, observed(spec));
        const includes = await openIncludes(spec.include ?? [], ctx, store);
        if ('why' in includes) throw cannotRestore(includes.message);
        const isSame = ({ artifact }: OpenInclude, index: number) => {
          const included = status.includedArtifacts?.[index];
          // Flux packs the same files into other bytes.
          const field = included && !isOwnArchive(included) ? 'revision' : 'digest';
          return artifact[field] === included?.[field];
        };
        if (!includes.every(isSame)) throw cannotRestore('a repository that it includes has changed');

        const limits = { signal, timeoutMs: parseDuration(spec.timeout) };
        const remote = await remoteOfRepository(spec, gitContext(ctx, mirrors));
        const commit = checkedObjectId(revision.slice(revision.lastIndexOf(':') + 1));
        await git.withClone(remote, limits, (clone) => fetchRef(clone, { commit }));
        const options = await checkoutOptionsOf(spec, includes, limits);
        const files = await checkoutCommit(git, remote, commit, options);
        return store.put(ctx.self, files, { revision }, signal);
      },
    },
  );
}

function failToCheckOut(error: unknown): never {
  if (!(error instanceof Failure)) throw error;
  if (error instanceof EmptyRepository) throw error.wrap('git repository is empty', 'EmptyGitRepository');
  if (error.code === 'NotInSource') throw error.wrap('failed to sparse checkout directories');
  if (error.code === 'SshKeyMissing') throw error.wrap('failed to configure authentication options');
  throw asStepFailure(error, CHECKOUT);
}

function messagesOf(revision: string, subject = revision) {
  return {
    message: `stored artifact for revision '${revision}'`,
    announcement: `stored artifact for commit '${subject}'`,
  };
}

async function checkoutOptionsOf(spec: GitRepository['spec'], includes: OpenInclude[], limits: GitLimits) {
  const { recurseSubmodules, sparseCheckout: sparse, ignore } = spec;
  return { ...limits, recurseSubmodules, sparse, ignore, overlay: await includedFiles(includes) };
}

function waitForInclude(
  { why, message }: SourceUnavailable,
  ctx: ReconcileContext<GitRepository['status']>,
): Outcome {
  if (why === 'Unverified') withdrawArtifact(ctx);
  ctx.condition('IncludeUnavailable', 'True', why, message);
  return waiting(why, message, { eventType: 'Trace' });
}

async function subjectOf(clone: Clone, commit: string): Promise<string> {
  const [, subject = ''] = /\n\n(.*)/.exec((await clone.readObject(commit)).toString()) ?? [];
  const characters = [...subject];
  return characters.length > MAX_SUBJECT_LENGTH
    ? `${characters.slice(0, MAX_SUBJECT_LENGTH).join('')}...`
    : subject;
}

function observed(spec: GitRepository['spec']): Partial<GitRepository['status']> {
  return {
    observedIgnore: spec.ignore,
    observedInclude: spec.include,
    observedRecurseSubmodules: spec.recurseSubmodules || undefined,
    observedSparseCheckout: spec.sparseCheckout,
  };
}
