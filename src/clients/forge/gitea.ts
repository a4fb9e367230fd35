import { z } from 'zod';
import type { Branches, Forge, ForgeApi } from './forge.ts';
import { findBetween, github, pull } from './github.ts';

const MOST_OPEN_PAGES = 100;
const refs = z.array(z.object({ object: z.object({ sha: z.string() }) }));

/** Gitea and Forgejo copy GitHub's API, but their lists can't be filtered by head. */
export const gitea: Forge = {
  ...github,

  apiRoot: (server) => `${server}/api/v1`,

  async standing(api, branches) {
    const open = await search(api, branches, 'open', MOST_OPEN_PAGES);
    if (open) return { open };
    const closed = await search(api, branches, 'closed', 1);
    // A closed request's `head.sha` goes on following the branch; this reference stays where it was closed.
    const [ref] = closed ? await api.get(refs, `/git/refs/pull/${closed.number}/head`) : [];
    return { spentTip: ref?.object.sha };
  },
};

async function search(api: ForgeApi, branches: Branches, state: string, mostPages: number) {
  for (let page = 1; page <= mostPages; page++) {
    const query = {
      state,
      base_branch: branches.base,
      sort: 'recentupdate',
      limit: '50',
      page: String(page),
    };
    const pulls = await api.get(z.array(pull), '/pulls', query);
    const ours = findBetween(pulls, branches);
    if (ours || pulls.length === 0) return ours;
  }
  return undefined;
}
