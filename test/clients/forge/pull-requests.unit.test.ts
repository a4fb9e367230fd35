import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { github } from '../../../src/clients/forge/github.ts';
import { type ForgeAccess, PullRequests } from '../../../src/clients/forge/pull-requests.ts';
import { serve } from '../http/serve.ts';

interface Stored {
  id: number;
  head: string;
  base: string;
  title: string;
  body: string;
  state: 'open' | 'closed' | 'merged';
  fork?: boolean;
  updated?: number;
}

type Fields = Record<string, string | undefined>;

/** Each vendor's REST API for pull requests, as its reference describes it. */
const standIns = {
  github: {
    path: '/api/v3/repos/team/fleet/pulls',
    update: 'PATCH',
    // The fork has the same owner, as an organisation's may, so `head` doesn't tell it apart.
    lists: (one: Stored, { state = 'open', head, base }: Fields) =>
      (one.state === 'open') === (state === 'open') && head === `team:${one.head}` && base === one.base,
    read: ({ head, base, title, body, state }: Fields) => ({ head, base, title, body, state }),
    show: (one: Stored) => ({
      number: one.id,
      html_url: `https://forge.test/${one.id}`,
      title: one.title,
      body: one.body || null,
      head: { ref: one.head, sha: `tip-of-${one.id}`, repo: { id: one.fork ? 2 : 1 } },
      base: { ref: one.base, sha: 'base', repo: { id: 1 } },
    }),
  },
  gitlab: {
    path: '/api/v4/projects/team%2Ffleet/merge_requests',
    update: 'PUT',
    lists: (one: Stored, query: Fields) =>
      query.source_branch === one.head && query.target_branch === one.base,
    read: ({ source_branch: head, target_branch: base, title, description: body, state_event }: Fields) => ({
      ...{ head, base, title, body },
      state: state_event === 'close' ? 'closed' : undefined,
    }),
    show: (one: Stored) => ({
      id: 1000 + one.id,
      iid: one.id,
      web_url: `https://forge.test/${one.id}`,
      title: one.title,
      description: one.body || null,
      state: one.state === 'open' ? 'opened' : one.state,
      sha: `tip-of-${one.id}`,
      source_project_id: one.fork ? 2 : 1,
      target_project_id: 1,
    }),
  },
};

async function standIn(forge: keyof typeof standIns, stored: Stored[]) {
  const { path, update, lists, read, show } = standIns[forge];
  return serve(async (request, response) => {
    const answer = (status: number, body: unknown) =>
      void response.writeHead(status).end(JSON.stringify(body));
    const url = new URL(request.url ?? '', 'http://127.0.0.1');
    if (request.headers.authorization !== 'Bearer the-token')
      return answer(401, { message: 'Bad credentials' });
    if (request.method === 'GET' && url.pathname === path) {
      const query = Object.fromEntries(url.searchParams);
      const newestFirst = stored.filter((one) => lists(one, query)).reverse();
      if (query.order_by === 'updated_at') newestFirst.sort((a, b) => (b.updated ?? 0) - (a.updated ?? 0));
      return answer(200, newestFirst.slice(0, Number(query.per_page ?? 20)).map(show));
    }
    const fields = JSON.parse(JSON.stringify(read((await json(request)) as Fields)));
    if (request.method === 'POST' && url.pathname === path) {
      stored.push({ id: stored.length + 1, state: 'open', ...fields });
      return answer(201, stored.map(show).at(-1));
    }
    const one = stored.find(({ id }) => request.method === update && url.pathname === `${path}/${id}`);
    return one ? answer(200, show(Object.assign(one, fields))) : answer(404, { message: 'Not Found' });
  });
}

const branches = { head: 'bumps', base: 'main' };
const basics = { mirrors: new Mirrors(), signal: new AbortController().signal };

test.each(['github', 'gitlab'] as const)(
  '%s keeps one request open and current, and never touches a fork',
  async (forge) => {
    const fork: Stored = { id: 1, ...branches, title: 'Theirs', body: '', state: 'open', fork: true };
    const stored = [{ ...fork }];
    const { url } = await standIn(forge, stored);
    const remote = { guard: UNGUARDED, url: `${url}/team/fleet.git`, username: 'bot', password: 'the-token' };
    const requests = new PullRequests({ ...basics, forge, remote }, branches);
    const keep = async (proposal?: string) => {
      const { open } = await requests.getState();
      const change = requests.changeFor(open, proposal);
      await change?.send();
      return change?.action ?? (open && 'kept');
    };

    expect([await keep(), await keep('One\n'), await keep('One\n')]).toEqual([undefined, 'opened', 'kept']);
    expect([await keep('Two\n\n/merge\n'), await keep('Two\n\n/merge\n')]).toEqual(['updated', 'kept']);
    expect(stored).toEqual([fork, { id: 2, ...branches, title: 'Two', body: '\\/merge', state: 'open' }]);

    Object.assign(stored[1] ?? {}, { title: 'Draft: Two', body: '\\/merge\r\nChecks passed' });
    expect([await keep('Two\n\n/merge\n'), await keep('Later')]).toEqual(['kept', 'updated']);
    expect(stored[1]?.title).toBe('Draft: Later');

    Object.assign(stored[1] ?? {}, { state: 'merged' });
    expect(await requests.getState()).toEqual({ closedTip: 'tip-of-2' });
    expect([await keep('Three'), await keep()]).toEqual(['opened', 'closed']);
    expect(stored.map(({ state }) => state)).toEqual(['open', 'merged', 'closed']);

    // Someone comments on the older request.
    Object.assign(stored[1] ?? {}, { updated: 1 });
    expect(await requests.getState()).toEqual({ closedTip: 'tip-of-3' });
  },
);

test.each([
  ['github', 'POST /api/v3/repos/team/fleet/issues/7/labels', { labels: ['bot', 'needs review'] }],
  ['gitlab', 'PUT /api/v4/projects/team%2Ffleet/merge_requests/7', { add_labels: 'bot,needs review' }],
] as const)('%s adds labels, and leaves those that a request has', async (forge, call, body) => {
  const calls: unknown[] = [];
  const { url } = await serve(async (request, response) => {
    calls.push([`${request.method} ${request.url}`, await json(request)]);
    response.end('{}');
  });
  const remote = { guard: UNGUARDED, url: `${url}/team/fleet.git`, password: 'the-token' };
  const requests = new PullRequests({ ...basics, forge, remote }, branches);
  const request = { number: 7, url: '', title: '', body: '' };
  // To GitHub an empty list means that all are to be removed.
  await requests.addLabels(request, []);
  await requests.addLabels(request, ['bot', 'needs review']);
  expect(calls).toEqual([[call, body]]);
});

test('an address of its own gets its own token, and a missing or wrong token is explained', async () => {
  const { url, requests } = await standIn('gitlab', []);
  const remote = { guard: UNGUARDED, url: 'ssh://git@127.0.0.1:2222/team/fleet' };
  const standing = async (access: Partial<ForgeAccess>) =>
    new PullRequests({ ...basics, forge: 'gitlab', remote, ...access }, branches).getState();
  const address = `${url}/api/v4/`;

  await expect(standing({})).rejects.toThrow('hold no token');
  await expect(
    standing({ apiCredentials: { token: 'the-token', address, guard: UNGUARDED } }),
  ).resolves.toEqual({});
  await expect(
    standing({
      remote: { ...remote, password: 'the-token' },
      apiCredentials: { token: 'wrong', address, guard: UNGUARDED },
    }),
  ).rejects.toMatchObject({
    message: expect.stringContaining('401'),
    fix: expect.stringContaining('Use a token'),
  });
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer the-token', 'Bearer wrong']);
});

test("GitHub's cloud has a host for its API, and a server of one's own a path", () => {
  expect(
    ['github.com', 'ssh.github.com', 'acme.ghe.com', 'git.test'].map((host) =>
      github.apiRoot(`https://${host}`),
    ),
  ).toEqual([
    'https://api.github.com',
    'https://api.github.com',
    'https://api.acme.ghe.com',
    'https://git.test/api/v3',
  ]);
});

const forgeAt = (url: string) =>
  new PullRequests(
    {
      forge: 'github',
      remote: { url: `${url}/team/fleet`, guard: UNGUARDED, password: 'token' },
      mirrors: new Mirrors([]),
      signal: new AbortController().signal,
    },
    { head: 'updates', base: 'main' },
  );

test("GitHub's 403 for a used-up quota says when to try again, and doesn't blame the token", async () => {
  let remaining = '0';
  const { url } = await serve((_, response) => {
    const quota = { 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': '1800000900' };
    response.writeHead(403, { ...quota, date: new Date(1800000000_000).toUTCString() }).end();
  });
  await expect(forgeAt(url).getState()).rejects.toMatchObject({
    reason: 'RateLimited',
    retryAfterMs: 900_000,
  });
  remaining = '4999';
  await expect(forgeAt(url).getState()).rejects.toMatchObject({
    reason: 'AuthenticationFailed',
    retryAfterMs: undefined,
  });
});

test('a pull request is not opened twice when a gateway loses the answer', async () => {
  const { url, requests } = await serve((_, response) =>
    response.writeHead(502, { 'retry-after': '0' }).end(),
  );
  await expect(forgeAt(url).changeFor(undefined, 'Update cart')?.send()).rejects.toThrow('502');
  expect(requests.map(({ method }) => method)).toEqual(['POST']);
});
