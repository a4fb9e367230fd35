import { z } from 'zod';
import type { Forge, ForgeApi, PullRequestBranches } from './forge.ts';
import { findPullRequest, github, pullSchema } from './github.ts';

const MAX_OPEN_PAGES = 100;
const refs = z.array(z.object({ object: z.object({ sha: z.string() }) }));

/** Gitea and Forgejo copy GitHub's API, but their lists can't be filtered by head. */
export const gitea: Forge = {
  ...github,

  apiRoot: (server) => `${server}/api/v1`,

  async getState(api, branches) {
    const open = await search(api, branches, 'open', MAX_OPEN_PAGES);
    if (open) return { open };
    const closed = await search(api, branches, 'closed', 1);
    // A closed pull request's `head.sha` keeps following the branch. This ref stays where it was closed.
    const [ref] = closed ? await api.get(refs, `/git/refs/pull/${closed.number}/head`) : [];
    return { closedTip: ref?.object.sha };
  },
};

async function search(api: ForgeApi, branches: PullRequestBranches, state: string, maxPages: number) {
  for (let page = 1; page <= maxPages; page++) {
    const query = {
      state,
      base_branch: branches.base,
      sort: 'recentupdate',
      limit: '50',
      page: String(page),
    };
    const pulls = await api.get(z.array(pullSchema), '/pulls', query);
    const ours = findPullRequest(pulls, branches);
    if (ours || pulls.length === 0) return ours;
  }
  return undefined;
}
