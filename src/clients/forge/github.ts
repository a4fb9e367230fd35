import { z } from 'zod';
import { type Branches, type Forge, optionalText } from './forge.ts';

const side = z.object({ ref: z.string(), sha: optionalText, repo: z.object({ id: z.number() }).nullish() });

export const pull = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: optionalText,
    head: side,
    base: side,
  })
  .transform(({ html_url, ...rest }) => ({ ...rest, url: html_url }));

/** The first that leads from one of these branches to the other, and not from a fork's branch of that name. */
export function findBetween(pulls: ReadonlyArray<z.infer<typeof pull>>, branches: Branches) {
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

  async standing(api, branches) {
    // Newest first. GitHub drops a filter that it can't read, and a fork may have the same owner.
    const filters = { base: branches.base, head: `${api.parts.at(-2)}:${branches.head}`, per_page: '30' };
    const latest = async (state: string) =>
      findBetween(await api.get(z.array(pull), '/pulls', { state, ...filters }), branches);
    const open = await latest('open');
    return open ? { open } : { spentTip: (await latest('closed'))?.head.sha };
  },

  open: (api, branches, description) => api.post(pull, '/pulls', { ...branches, ...description }),

  update: (api, number, change) =>
    api.change('PATCH', `/pulls/${number}`, change === 'close' ? { state: 'closed' } : change),

  addLabels: (api, number, labels) => api.post(z.unknown(), `/issues/${number}/labels`, { labels }),
};
