import { annotationKey, annotationOf } from '../../../api/annotations.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { asFailure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { isForgeName } from '../../../clients/forge/pull-requests.ts';
import { followedBranch, invalidSource } from '../../../engine/writeback/destinations.ts';
import type { PullRequestOptions } from '../../../engine/writeback/write-back.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { AutomationRepository } from './git-repository.ts';
import { forgeTokenOf } from './secrets.ts';

const FORGE = annotationKey('pull-request');

/** Undefined unless the automation asks for pull requests. */
export async function pullRequestOf(
  automation: ImageUpdateAutomation,
  { path, target: { checkout, branch } }: AutomationRepository,
  mirrors: Mirrors,
  ctx: RunContext,
): Promise<PullRequestOptions | undefined> {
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
  const access = { forge, mirrors, apiCredentials: await forgeTokenOf(automation, ctx) };
  const ownTip = automation.status.lastPushCommit ?? '';
  return { access, base, paths: [path], ownTip, onError: forgeFailed };
}

function forgeFailed(error: unknown): never {
  throw asFailure(error, 'PullRequestFailed').wrap('cannot sync the pull request', 'PullRequestFailed');
}
