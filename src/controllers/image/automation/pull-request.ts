import { annotationKey, annotationOf } from '../../../api/annotations.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { isForgeName, PullRequests } from '../../../clients/forge/pull-requests.ts';
import { followedBranch } from '../../../engine/writeback/destinations.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { type AutomationRepository, invalidSource } from './git-repository.ts';
import { forgeTokenOf } from './secrets.ts';

const FORGE = annotationKey('pull-request');

/** Undefined unless the automation asks for pull requests. */
export async function pullRequestsOf(
  automation: ImageUpdateAutomation,
  { target: { remote, checkout, branch, timeoutMs } }: AutomationRepository,
  mirrors: Mirrors,
  ctx: RunContext,
): Promise<PullRequests | undefined> {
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
  const own = await forgeTokenOf(automation, ctx);
  return new PullRequests(
    { forge, remote, apiCredentials: own, mirrors, timeoutMs, signal: ctx.signal },
    { head: branch, base },
  );
}
