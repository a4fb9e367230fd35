import { annotationKey } from '../../api/annotations.ts';
import type { PullRequestSettings } from '../../api/application-annotations.ts';
import { Failure } from '../../base/failure.ts';
import { type ForgeAccess, PullRequests } from '../../clients/forge/pull-requests.ts';
import { type GitRemote, parseGitUrl } from '../../clients/git/remote.ts';
import { authorizeCredentials } from '../../engine/argocd/credential-access.ts';
import { ownProposalBranch } from '../../engine/argocd/git-proposal.ts';
import { forgeTokenIn } from '../../engine/writeback/forge-secret.ts';
import type { PullRequestOptions } from '../../engine/writeback/write-back.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { confirmPush } from './confirm.ts';

/** The branches of this Application alone that are known to have no open pull request. */
const closedBranches = defineMemory(() => new Set<string>());

export async function forgeAccessOf(
  { gitlab, gitea, secret }: PullRequestSettings,
  remote: GitRemote,
  run: AppRun,
): Promise<PullRequestOptions['access']> {
  const forge = gitea ? 'gitea' : gitlab ? 'gitlab' : 'github';
  let apiCredentials: ForgeAccess['apiCredentials'];
  if (secret) {
    await authorizeCredentials({ type: 'secret', ...secret }, parseGitUrl(remote.url).host, run);
    apiCredentials = await forgeTokenIn(secret, run.ctx);
  } else if (remote.ssh) {
    throw new Failure(
      'PullRequestFailed',
      "an SSH key can't open pull requests, and no Secret with a token is named",
      {
        fix: `Name one in the annotation ${annotationKey('pull-request-secret')}`,
        terminal: true,
      },
    );
  }
  return { forge, apiCredentials, mirrors: run.settings.mirrors };
}

/** Closes a pull request of this Application alone, once the file's shared one has taken its place. */
export async function closeOwnPullRequest(
  run: AppRun,
  plan: { remote: GitRemote; branch: string; path: string; pullRequest: PullRequestOptions | undefined },
  successor: string | undefined,
): Promise<void> {
  const { remote, branch, path, pullRequest } = plan;
  const { app, ctx } = run;
  if (!pullRequest) return;
  const { access, base } = pullRequest;
  const head = ownProposalBranch(app, base, path);
  if (head === branch || ctx.memory(closedBranches).has(head)) return;
  const client = new PullRequests({ ...access, remote, signal: ctx.signal }, { head, base });
  const closing = client.changeFor((await client.getState()).open, undefined);
  if (closing) {
    await confirmPush(run);
    const { url } = await closing.send();
    ctx.event('Normal', 'PullRequest', `closed ${url}${successor ? `, which ${successor} replaces` : ''}`);
  }
  ctx.memory(closedBranches).add(head);
}
