import { z } from 'zod';
import { type Forge, optionalText } from './forge.ts';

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

export const github: Forge = {
  apiRoot(server) {
    const [, cloud] = /^https:\/\/(?:ssh\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(server) ?? [];
    return cloud ? `https://api.${cloud}` : `${server}/api/v3`;
  },

  repositoryPath: (parts) => `/repos/${parts.slice(-2).map(encodeURIComponent).join('/')}`,

  async standing(api, { head, base }) {
    // With the owner before it, `head` matches no fork's branch of the same name.
    const latest = async (state: string) =>
      (
        await api.get(z.array(pull), '/pulls', {
          state,
          base,
          head: `${api.parts.at(-2)}:${head}`,
          per_page: '1',
        })
      )[0];
    const open = await latest('open');
    return open ? { open } : { spentTip: (await latest('closed'))?.head.sha };
  },

  open: (api, branches, description) => api.post(pull, '/pulls', { ...branches, ...description }),

  update: (api, number, change) =>
    api.change('PATCH', `/pulls/${number}`, change === 'close' ? { state: 'closed' } : change),

  addLabels: (api, number, labels) => api.post(z.unknown(), `/issues/${number}/labels`, { labels }),
};
