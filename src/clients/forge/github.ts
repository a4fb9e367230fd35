import { z } from 'zod';
import { type Forge, optionalText, type PullRequestBranches } from './forge.ts';

const branchSchema = z.object({
  ref: z.string(),
  sha: optionalText,
  repo: z.object({ id: z.number() }).nullish(),
});

export const pullSchema = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: optionalText,
    head: branchSchema,
    base: branchSchema,
  })
  .transform(({ html_url, ...rest }) => ({ ...rest, url: html_url }));

/** The first pull request from `head` to `base`, ignoring those from forks. */
export function findPullRequest(
  pulls: ReadonlyArray<z.infer<typeof pullSchema>>,
  branches: PullRequestBranches,
) {
  return pulls.find(
    ({ head, base }) =>
      head.ref === branches.head && base.ref === branches.base && head.repo?.id === base.repo?.id,
  );
}

export const github: Forge = {
  apiRoot(server) {
    const [, cloud] = /^https:\/\/(?:ssh\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(server) ?? [];
    return cloud ? `https://api.${cloud}` : `${server}/api/v3`;
  },

  repositoryPath: (parts) => `/repos/${parts.slice(-2).map(encodeURIComponent).join('/')}`,

  async getState(api, branches) {
    // Newest first. Filtered again: GitHub ignores an invalid filter, and a fork may have the same owner.
    const filters = { base: branches.base, head: `${api.parts.at(-2)}:${branches.head}`, per_page: '30' };
    const latest = async (state: string) =>
      findPullRequest(await api.get(z.array(pullSchema), '/pulls', { state, ...filters }), branches);
    const open = await latest('open');
    return open ? { open } : { closedTip: (await latest('closed'))?.head.sha };
  },

  open: (api, branches, description) => api.post(pullSchema, '/pulls', { ...branches, ...description }),

  update: (api, number, change) =>
    api.change('PATCH', `/pulls/${number}`, change === 'close' ? { state: 'closed' } : change),

  addLabels: (api, number, labels) => api.post(z.unknown(), `/issues/${number}/labels`, { labels }),
};
