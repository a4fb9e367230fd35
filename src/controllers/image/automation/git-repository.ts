import { ownAnnotationsOf, REQUESTED_AT } from '../../../api/annotations.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { keyOf, type ObjectName } from '../../../base/objects.ts';
import { clampPath, commonScope, inScope } from '../../../base/paths.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { identitiesOf } from '../../../engine/credentials/cloud/on-demand.ts';
import { gitContext, remoteOfRepository } from '../../../engine/credentials/git.ts';
import { checkBorrowedPush, checkBorrowedRefs } from '../../../engine/writeback/borrowed-credentials.ts';
import {
  destinationsOf,
  followedBranch,
  type GitSpec,
  pushTargetOf,
} from '../../../engine/writeback/destinations.ts';
import { signatureCheckFor } from '../../../engine/writeback/verifying-sources.ts';
import type { WriteRequest, WriteResult, WriteRights } from '../../../engine/writeback/write-request.ts';
import { allowedWithoutGrant } from '../../../runtime/access/decide.ts';
import type { GrantedAccess, RunContext } from '../../../runtime/context.ts';
import { missingReferent } from '../referent.ts';
import { confirmWrite, termsOf } from './confirm.ts';
import { CONTROLLER } from './stages.ts';

/** Where an automation writes, and what it may do there. */
export interface AutomationRepository {
  source: Required<ObjectName>;
  /** The GitRepository's `fairlead.dev/*` annotations. */
  annotations: Record<string, string>;
  /** `spec.update.path`, confined. */
  path: string;
  readable: GrantedAccess;
  /** Whether the GitRepository tracks the push branch, and its artifact is at a commit other than `tip`. */
  isBehind(tip: string): boolean;
  target: Omit<WriteRequest, 'edit' | 'author' | 'signal'> & {
    rights: WriteRights;
  };
}

/** The GitRepository's Secret is read only once all access is granted. */
export async function resolveAutomationRepository(
  { spec }: ImageUpdateAutomation,
  git: GitSpec,
  mirrors: Mirrors,
  ctx: RunContext,
): Promise<AutomationRepository> {
  const { namespace } = await ctx.access(spec.sourceRef, { use: 'write' });
  const source = { namespace, name: spec.sourceRef.name };
  const repository = await ctx.observe(GitRepository, source, repositoryView);
  if (!repository) throw await missingReferent(ctx, 'SourceManagerFailed', 'spec.sourceRef', spec.sourceRef);

  const trackedRef = repository.spec.ref ?? {};
  const destinations = pushTargetOf(git, trackedRef);
  const { branch, refspec } = destinations;
  const to = { ...source, kind: GitRepository.kind };
  const isBorrowed = !allowedWithoutGrant({ from: ctx.self, to, use: 'write' }, ctx.tenancy);
  // First, so that no Grant is suggested for what none allows.
  if (isBorrowed) checkBorrowedRefs(destinations);

  const path = clampPath(spec.update.path ?? '');
  const rights = await writeRightsFor(source, destinationsOf(destinations), followedBranch(trackedRef), ctx);
  if (!inScope(path, rights.paths)) throw rights.refuse({ path });
  if (isBorrowed) checkBorrowedPush(destinations, rights.paths, repository);

  // Flux looks for the service account in the automation's namespace. Where references are closed, the
  // GitRepository's owner must not get that namespace's identity sent to a URL of their choice.
  const identities = identitiesOf(ctx, ctx.tenancy.crossNamespaceRefsDisabled ? source : ctx.self);
  const remote = await remoteOfRepository(repository.spec, {
    ...gitContext(ctx, mirrors, source),
    identities,
  });
  const timeoutMs = parseDuration(repository.spec.timeout);
  const push = { url: remote.url, branch, refspec, namespaces: [namespace, ctx.self.namespace] };
  return {
    source,
    annotations: repository.annotations,
    path,
    readable: await ctx.access(spec.sourceRef),
    isBehind: (tip) => followedBranch(trackedRef) === branch && repository.revision?.endsWith(tip) === false,
    target: {
      ...destinations,
      remote,
      rights,
      borrower: isBorrowed ? ctx.self : undefined,
      checkCommit: signatureCheckFor(push, ctx, { metadata: source, spec: repository.spec }),
      timeoutMs,
      confirm: () => confirmWrite(source, repository.terms, ctx),
    },
  };
}

/** The revision is in the view so that a new commit wakes the automation. */
function repositoryView(repository: GitRepository | undefined) {
  return (
    repository && {
      spec: repository.spec,
      annotations: ownAnnotationsOf(repository),
      terms: termsOf(repository),
      revision: repository.status.artifact?.revision,
    }
  );
}

/** One push goes to all of `branches`, so it may change only the paths that every one of them allows. */
async function writeRightsFor(
  source: ObjectName,
  branches: readonly [string, ...string[]],
  ownBranch: string | undefined,
  ctx: RunContext,
): Promise<WriteRights> {
  const accessTo = (branch: string) =>
    ctx.access({ ...source, kind: GitRepository.kind }, { use: 'write', push: { branch, ownBranch } });
  const first = await accessTo(branches[0]);
  const all = [first, ...(await Promise.all(branches.slice(1).map(accessTo)))];
  return {
    paths: all.map(({ paths }) => paths).reduce(commonScope),
    allowsBranch: (name) => branches.includes(name),
    refuse(need) {
      const path = 'path' in need ? need.path : '';
      return (all.find(({ paths }) => !inScope(path, paths)) ?? first).refuse(path);
    },
  };
}

/**
 * Asks the GitRepositories that track the pushed branch to fetch, as a webhook would. It uses the API, so it
 * also reaches other instances. A tenant triggers one fetch per new commit, only of sources that it may read.
 */
export async function requestSourceFetch(
  { source, target, isBehind }: AutomationRepository,
  { commit, tip }: Pick<WriteResult, 'commit' | 'tip'>,
  ctx: RunContext,
): Promise<void> {
  // A source that is behind is asked even without a new commit: an earlier run may have died after its push.
  if (!tip || !(commit || isBehind(tip))) return;
  const view = followerView(target.remote.url, destinationsOf(target), tip);
  const lists = await Promise.all([
    ctx.observeAll(GitRepository, view, source.namespace),
    ctx.observeAll(GitRepository, view),
  ]);
  const patch = { metadata: { annotations: { [REQUESTED_AT]: tip } } };
  for (const follower of new Map(lists.flat().map((name) => [keyOf(name), name])).values()) {
    const ref = { ...follower, apiVersion: GitRepository.apiVersion, kind: GitRepository.kind };
    if ((await ctx.decide(ref)).allowed)
      await ctx.kube.patch(ref, 'merge', patch, { fieldManager: CONTROLLER });
  }
}

function followerView(url: string, branches: readonly string[], commit: string) {
  return ({ metadata: { namespace, name, annotations }, spec }: GitRepository) => {
    const follows = spec.url === url && branches.includes(followedBranch(spec.ref ?? {}) ?? '');
    return follows && !spec.suspend && annotations?.[REQUESTED_AT] !== commit
      ? { namespace, name }
      : undefined;
  };
}
