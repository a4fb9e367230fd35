import { annotationKey, annotationOf } from '../../../api/annotations.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { inScope } from '../../../base/paths.ts';
import { isForgeName } from '../../../clients/forge/pull-requests.ts';
import { followedBranch, invalidSource } from '../../../engine/writeback/destinations.ts';
import { forgeSecretOf, forgeTokenIn, noForgeToken } from '../../../engine/writeback/forge-secret.ts';
import type { PullRequestOptions } from '../../../engine/writeback/write-back.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { AutomationRepository } from './git-repository.ts';

const FORGE = annotationKey('pull-request');

/** Undefined unless the automation asks for pull requests. */
export async function pullRequestOf(
  automation: ImageUpdateAutomation,
  repository: AutomationRepository,
  mirrors: Mirrors,
  ctx: RunContext,
): Promise<PullRequestOptions | undefined> {
  const { source, annotations, path, target } = repository;
  const { checkout, branch } = target;
  const forge = annotationOf(automation, 'pull-request') ?? '';
  if (!isForgeName(forge)) {
    if (annotationOf(automation, 'pull-request-secret') === undefined) return undefined;
    throw invalidSource(
      `${annotationKey('pull-request-secret')} does nothing by itself`,
      `Add ${FORGE}, or remove it`,
    );
  }
  const base = followedBranch(checkout);
  if (!base || base === branch) {
    throw invalidSource(
      `${FORGE} needs two branches`,
      'Check out a branch, and set spec.git.push.branch to another',
    );
  }
  const secret = forgeSecretOf(automation.metadata, { ...source, annotations });
  if (!secret && target.remote.ssh) throw noForgeToken(source);
  if (target.borrower && secret?.namespace !== ctx.self.namespace) await checkLentBase(base, repository, ctx);
  const access = { forge, mirrors, apiCredentials: secret && (await forgeTokenIn(secret, ctx)) };
  const ownTip = automation.status.lastPushCommit ?? '';
  return { access, base, paths: [path], ownTip, onError: forgeFailed };
}

/** No Grant is suggested: one for the base would also allow pushing there with no review. */
async function checkLentBase(base: string, { source, path, target }: AutomationRepository, ctx: RunContext) {
  const push = { branch: base, ownBranch: followedBranch(target.trackedRef) };
  if (base === push.ownBranch) return;
  const decision = await ctx.decide({ ...source, kind: GitRepository.kind }, { use: 'write', push });
  if (decision.allowed && inScope(path, decision.paths)) return;
  throw new Failure(
    'AccessDenied',
    `the token of ${source.namespace} is not lent for pull requests to the branch ${base}`,
    {
      fix: `Check out the GitRepository's own branch, or name a token of your own in ${annotationKey('pull-request-secret')}`,
      terminal: true,
    },
  );
}

function forgeFailed(error: unknown): never {
  throw asFailure(error, 'PullRequestFailed').wrap('cannot sync the pull request', 'PullRequestFailed');
}
