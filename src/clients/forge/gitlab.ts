import { z } from 'zod';
import { type Forge, optionalText } from './forge.ts';

const mergeRequest = z
  .object({
    iid: z.number(),
    web_url: z.string(),
    title: z.string(),
    description: optionalText,
    state: z.string(),
    sha: optionalText,
    source_project_id: z.number().nullable(),
    target_project_id: z.number(),
  })
  .transform(({ iid, web_url, description, ...rest }) => ({
    ...rest,
    number: iid,
    url: web_url,
    body: description,
  }));

export const gitlab: Forge = {
  apiRoot: (server) => `${server}/api/v4`,

  repositoryPath: (parts) => `/projects/${encodeURIComponent(parts.join('/'))}`,

  async getState(api, { head, base }) {
    const query = { source_branch: head, target_branch: base, order_by: 'created_at', per_page: '100' };
    const all = await api.get(z.array(mergeRequest), '/merge_requests', query);
    const ours = all.filter((one) => one.source_project_id === one.target_project_id);
    // A request is locked while it is being merged.
    const open = ours.find(({ state }) => state === 'opened' || state === 'locked');
    return open ? { open } : { closedTip: ours[0]?.sha };
  },

  open: (api, { head, base }, { title, body }) =>
    api.post(mergeRequest, '/merge_requests', {
      source_branch: head,
      target_branch: base,
      title,
      description: body,
    }),

  update: (api, number, change) =>
    api.change(
      'PUT',
      `/merge_requests/${number}`,
      change === 'close' ? { state_event: 'close' } : { title: change.title, description: change.body },
    ),

  addLabels: (api, number, labels) =>
    api.change('PUT', `/merge_requests/${number}`, { add_labels: labels.join(',') }),
};
