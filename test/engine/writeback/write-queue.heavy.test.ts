import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Failure } from '../../../src/base/failure.ts';
import { filesIn } from '../../../src/base/file-tree.ts';
import { GitWriteQueue } from '../../../src/engine/writeback/write-queue.ts';
import type { WriteRequest, WriteRights } from '../../../src/engine/writeback/write-request.ts';
import { expect, type Git, labTest } from '../../support/index.ts';

const PUSH = /^POST .*git-receive-pack/;
const main = { branch: 'main' };

type Write = (
  files: Record<string, string>,
  more?: Partial<WriteRequest<void>>,
) => ReturnType<GitWriteQueue['write']>;

const test = labTest({ controller: false }).extend<{ write: Write }>({
  write: async ({ git, folder }, use) => {
    await git.commit({ 'a/app.yaml': 'a\n', 'b/app.yaml': 'b\n' });
    const queue = new GitWriteQueue(folder);
    await use((files, more) =>
      queue.write({
        remote: { guard: UNGUARDED, url: git.url, ...git.credentials },
        trackedRef: main,
        checkout: main,
        branch: 'main',
        author: { name: 'Bot', email: 'bot@example.com' },
        signal: new AbortController().signal,
        edit: async () => ({
          files: new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
          message: `Write ${Object.keys(files)}`,
          result: undefined,
        }),
        ...more,
      }),
    );
  },
});

function granted(paths: string[], ...branches: string[]): WriteRights {
  return {
    paths,
    allowsBranch: (name) => branches.includes(name),
    refuse: (need) => new Failure('AccessDenied', `needs ${Object.entries(need).flat().join(' ')}`),
  };
}

async function installHook(git: Git, script: string): Promise<void> {
  await mkdir(join(git.folder, 'hooks'), { recursive: true });
  await writeFile(join(git.folder, 'hooks', 'pre-receive'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

const messages = async (git: Git, range: string) =>
  (await git.log(range)).map(({ message }) => message).reverse();

test('writes that queue together share one push, and one that fails fails alone', async ({
  git,
  write,
  proxy,
}) => {
  const server = await proxy(git.url);
  const remote = { guard: UNGUARDED, url: server.through(git.url), ...git.credentials };
  const start = await git.head();
  const abandoned = new AbortController();
  const writes = Promise.allSettled([
    write({ 'a/app.yaml': 'a2\n' }, { remote }),
    write({}, { remote, edit: () => Promise.reject(new Error('bad edit')) }),
    write({ unsigned: '' }, { remote, signer: () => Promise.reject(new Error('bad key')) }),
    write({ abandoned: '' }, { remote, signal: abandoned.signal }),
    write({ 'b/app.yaml': 'b\n' }, { remote }),
    write(
      { 'c/"odd"\nname é.yaml': 'c\n' },
      { remote, author: { name: 'Eve\ncommitter <x>', email: 'e@example.com' } },
    ),
  ]);
  abandoned.abort(new Error('gave up'));

  const outcomes = (await writes).map((one) =>
    one.status === 'fulfilled' ? one.value.commit : one.reason.message,
  );
  const [last, first, ...others] = await git.log(`${start}..main`);
  expect(outcomes).toEqual([first?.sha, 'bad edit', 'bad key', 'gave up', undefined, last?.sha]);
  expect([last?.author, others]).toEqual(['Evecommitter x <e@example.com>', []]);
  expect(await git.files()).toEqual(['a/app.yaml', 'b/app.yaml', 'c/"odd"\nname é.yaml']);
  expect(server.requests.filter(({ method, path }) => PUSH.test(`${method} ${path}`))).toHaveLength(1);
  await git.git(['fsck', '--strict']);
});

test('a push that loses a race is edited again, and a lost answer is not a second commit', async ({
  git,
  write,
  proxy,
}) => {
  const server = await proxy(git.url);
  const start = await git.head();
  const append = (line: string) =>
    write(
      {},
      {
        remote: { guard: UNGUARDED, url: server.through(git.url), ...git.credentials },
        edit: async ({ tree }) => ({
          files: new Map([['a/app.yaml', Buffer.from(`${await tree.read('a/app.yaml')}${line}\n`)]]),
          message: line,
          result: undefined,
        }),
      },
    );

  const person = () =>
    git.commit({ 'a/app.yaml': `person ${server.requests.length}\n` }, { message: 'person' });
  server.inject({ before: person }, { when: PUSH, times: 1 });
  await append('raced');
  server.inject('lose-reply', { when: PUSH, times: 1 });
  expect((await append('lost')).commit).toBe(await git.head());
  expect(await messages(git, `${start}..main`)).toEqual(['person', 'raced', 'lost']);
  expect(await git.read('a/app.yaml')).toMatch(/^person \d+\nraced\nlost\n$/);

  server.inject({ before: () => git.branch('main', start) }, { when: /service=git-receive-pack/, times: 1 });
  await append('after a rewind');
  expect(await messages(git, `${start}..main`)).toEqual(['after a rewind']);

  server.inject({ before: person }, { when: PUSH });
  await expect(append('never')).rejects.toThrow('moved during each of 6 pushes');
});

test('a write that loses its right while it waits is not pushed, and the rest of its batch is', async ({
  git,
  write,
  proxy,
}) => {
  const server = await proxy(git.url);
  const remote = { guard: UNGUARDED, url: server.through(git.url), ...git.credentials };
  const start = await git.head();
  const allowed = new Set(['retried', 'kept', 'refspec']);
  const attempt = (name: string, more = {}) => {
    const confirm = async () => {
      if (!allowed.has(name)) throw new Error('withdrawn');
    };
    return write({ [name]: '' }, { remote, confirm, ...more }).then(
      () => 'pushed',
      (error: Error) => error.message,
    );
  };
  const withdrawAndRace = async () => {
    allowed.delete('retried');
    await git.commit({ person: '' }, { message: 'person' });
  };
  server.inject({ before: withdrawAndRace }, { when: PUSH, times: 1 });
  const outcomes = await Promise.all(['queued', 'retried', 'kept'].map((name) => attempt(name)));
  expect(outcomes).toEqual(['withdrawn', 'withdrawn', 'pushed']);
  expect(await messages(git, `${start}..main`)).toEqual(['person', 'Write kept']);
  expect(await git.files()).toEqual(['a/app.yaml', 'b/app.yaml', 'kept', 'person']);

  server.inject({ before: async () => allowed.delete('refspec') }, { when: PUSH, times: 1 });
  const toReview = { branch: 'auto', refspec: 'auto:review' };
  expect(await attempt('refspec', toReview)).toBe('withdrawn');
  expect(await git.branches()).toEqual(['auto', 'main']);
});

test('a commit that the server refuses does not hold back the others', async ({ git, write, proxy }) => {
  await installHook(
    git,
    'read old new ref; git log --format=%s $old..$new | grep -q secret || exit 0; printf "error:\\nerror: no secrets\\n"; exit 1',
  );
  const [refused, taken] = await Promise.allSettled([write({ secret: '' }), write({ fine: '' })]);
  expect(refused).toMatchObject({
    reason: { message: expect.stringMatching(/hook declined\); no secrets$/) },
  });
  expect(taken).toMatchObject({ value: { commit: await git.head() } });
  expect(await git.files()).not.toContain('secret');

  const server = await proxy(git.url);
  const remote = { guard: UNGUARDED, url: server.through(git.url), ...git.credentials };
  let late: ReturnType<Write> | undefined;
  const queueAnother = async () => {
    late = write({ late: '' }, { remote });
  };
  server.inject({ before: queueAnother }, { when: PUSH, times: 1 });
  await expect(write({ secret: '' }, { remote })).rejects.toThrow('no secrets');
  expect(await late).toMatchObject({ commit: await git.head() });
});

test('modes are kept, and symlinks and submodules are neither read nor written', async ({ git, write }) => {
  await git.commit({
    link: { symlink: 'b' },
    'link.yaml': { symlink: 'b/app.yaml' },
    sub: { submodule: '1'.repeat(40) },
  });
  const header =
    'commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom refs/heads/main^0\n';
  await git.git(['fast-import', '--quiet'], `${header}M 100755 inline run.yaml\ndata 0\n`);

  await write(
    {},
    {
      edit: async ({ tree }) => {
        expect([...filesIn(tree)]).toEqual(['a/app.yaml', 'b/app.yaml', 'run.yaml']);
        return { files: new Map([['run.yaml', Buffer.from('new')]]), message: 'Edit', result: undefined };
      },
    },
  );
  expect(await git.git(['diff-tree', '-r', 'main^', 'main'])).toMatch(/^:100755 100755 .*run.yaml\n$/);

  const paths = [
    'link.yaml',
    'link/app.yaml',
    'sub/x',
    'a',
    'a/app.yaml/x',
    '../x',
    '.git/config',
    'a/../b/app.yaml',
  ];
  await Promise.all(
    paths.map((path) => expect(write({ [path]: 'x' })).rejects.toMatchObject({ reason: 'InvalidPath' })),
  );
});

test('a refspec follows the branch with the push options, and one that failed is sent again', async ({
  git,
  write,
}) => {
  const request = {
    branch: 'auto',
    refspec: 'refs/heads/auto:refs/heads/review',
    options: { topic: 'x y', wip: '' },
  };
  await installHook(git, 'read old new ref; [ $ref != refs/heads/review ]');
  await expect(write({ 'a/app.yaml': '2' }, request)).rejects.toThrow(
    'did not accept the push to refs/heads/review',
  );

  await installHook(git, '[ "$GIT_PUSH_OPTION_0,$GIT_PUSH_OPTION_1" = "topic=x y,wip" ]');
  const { commit } = await write({ 'a/app.yaml': '2' }, request);
  expect([await git.head('auto'), await git.head('review')]).toEqual([commit, commit]);
  expect((await write({ 'a/app.yaml': '2' }, { ...request, lastDelivered: commit })).commit).toBeUndefined();

  await git.commit({ note: '' }, { branch: 'review' });
  await expect(write({ 'a/app.yaml': '3' }, request)).rejects.toThrow(
    'has commits that refs/heads/auto lacks',
  );
  await write({ 'a/app.yaml': '3' }, { ...request, refspec: `+${request.refspec}` });
  expect(await git.head('review')).toBe(await git.head('auto'));

  await expect(write({}, { branch: 'auto', refspec: '+auto:main' })).rejects.toThrow('never force-pushed');
  await expect(write({}, { rebuild: { paths: 'all' } })).rejects.toThrow('never force-pushed');
  await expect(write({}, { refspec: ':refs/heads/review' })).rejects.toThrow('does not send the branch');
  await expect(write({}, { branch: 'a:b' })).rejects.toThrow('not a valid Git reference');
});

test('a write is judged on all that its push would add', async ({ git, write }) => {
  await git.commit({ 'b/app.yaml': 'smuggled' }, { branch: 'side' });
  await git.branch('release');
  await git.commit({ 'b/app.yaml': 'not released yet' });
  const merge = await git.git(['commit-tree', '-p', 'main', '-p', 'side', '-m', 'Discard', 'main^{tree}']);
  await git.branch('swallowing', merge.trim());
  const before = await git.git(['for-each-ref']);
  const rights = granted(['a'], 'main', 'swallowing', 'side', 'new', 'release');
  const own = { 'a/app.yaml': 'mine' };
  const side = { checkout: { branch: 'side' } };
  const refused = (need: string, files: Record<string, string>, more: Partial<WriteRequest<void>>) =>
    expect(write(files, { rights, ...more })).rejects.toThrow(`needs ${need}`);

  await refused('path b/app.yaml', { 'b/app.yaml': 'not released yet' }, {});
  await refused('path b/app.yaml', own, { ...side, branch: 'new' });
  await refused('path b/app.yaml', own, { ...side, branch: 'side', refspec: 'side:main' });
  await refused('path b/app.yaml', own, { refspec: 'main:release' });
  await refused('branch other', own, { branch: 'other' });
  await refused('branch refs/tags/v1', own, { refspec: 'main:refs/tags/v1' });
  await refused('path b/app.yaml', own, { branch: 'swallowing', refspec: 'swallowing:main' });
  expect(await git.git(['for-each-ref'])).toBe(before);

  await write(own, { rights, branch: 'new', refspec: 'new:main' });
  expect(await git.diff()).toEqual({ 'a/app.yaml': ['-a', '+mine'] });
});

test('a rebuilt branch stays one commit above its base until someone else adds to it', async ({
  git,
  write,
}) => {
  const propose = (text: string, spentTip?: string) =>
    write({ 'a/app.yaml': text }, { branch: 'bumps', rebuild: { paths: ['a'], closedTip: spentTip } });
  const first = await propose('2');
  await git.commit({ 'b/app.yaml': 'moved on' });
  expect(await propose('2')).toMatchObject({
    commit: undefined,
    tip: first.commit,
    proposal: 'Write a/app.yaml',
  });

  await propose('3');
  expect(await git.head('bumps^')).toBe(await git.head());

  await git.commit({ 'a/fix.yaml': '' }, { branch: 'bumps', message: 'Fix' });
  expect(await propose('3')).toMatchObject({ commit: undefined, proposal: 'Write a/app.yaml' });
  const { tip } = await propose('4');
  expect(await messages(git, 'main..bumps')).toEqual(['Write a/app.yaml', 'Fix', 'Write a/app.yaml']);

  await git.commit({ 'a/app.yaml': '4', 'a/fix.yaml': '' }, { message: 'Squashed' });
  expect(await propose('4', tip)).toMatchObject({ commit: undefined, proposal: undefined });
  await propose('5', tip);
  expect(await git.head('bumps^')).toBe(await git.head());
});

test("a writer isn't given the message of a commit outside its paths", async ({ git, write }) => {
  await git.commit({ 'b/app.yaml': '2' }, { branch: 'bumps', message: 'Confidential' });
  const propose = (rights?: WriteRights) => write({}, { branch: 'bumps', rebuild: { paths: ['a'] }, rights });
  expect((await propose()).proposal).toBe('Confidential');
  expect((await propose(granted(['a'], 'bumps'))).proposal).toBeUndefined();
});

test("a borrower restarts only a branch that it began, so it can't promote others' changes", async ({
  git,
  write,
}) => {
  await git.branch('production');
  const borrowing = (namespace: string, branch: string, text: string, more = {}) =>
    write(
      { 'a/app.yaml': text },
      {
        branch,
        rights: granted(['a'], 'bumps', 'forged', 'production'),
        borrower: { namespace, name: 'images' },
        ...more,
      },
    );
  const proposing = (rebuild = {}) => ({ rebuild: { paths: ['a'], ...rebuild } });
  await borrowing('team-a', 'bumps', '2', proposing());
  await git.commit({ 'b/app.yaml': 'not released yet' });
  await borrowing('team-a', 'bumps', '3', proposing());
  expect(await git.head('bumps^')).toBe(await git.head());

  const foreign = 'was not begun by this namespace';
  const claiming = async (branch: string) =>
    proposing({ ownTip: await git.head(branch), closedTip: await git.head(branch) });
  await expect(borrowing('team-b', 'bumps', '4', await claiming('bumps'))).rejects.toThrow(foreign);
  await expect(borrowing('team-a', 'production', '4', proposing())).rejects.toThrow(foreign);
  await borrowing('team-a', 'production', '4');
  await expect(borrowing('team-a', 'production', '5', await claiming('production'))).rejects.toThrow(foreign);

  await git.branch('forged', 'production');
  const message = 'Claim\n\nFairlead-Automation: team-a/images (own branch production)';
  await git.commit({ 'a/claim.yaml': '' }, { branch: 'forged', message });
  await expect(borrowing('team-a', 'forged', '6', { refspec: 'forged:production' })).rejects.toThrow(
    'claims the branch',
  );
  expect(await git.read('b/app.yaml', 'production')).toBe('b\n');
});

test.for(['open', 'reviewed', 'merged', 'squashed'])(
  'a borrower keeps the branch of a pull request that is older than trailers, and is %s',
  async (state, { git, write }) => {
    const onBranch = { branch: 'bumps', author: 'Bot <bot@example.com>' };
    const last = await git.commit({ 'a/app.yaml': '1' }, onBranch);
    if (state === 'reviewed') await git.commit({ 'a/notes.md': '' }, { branch: 'bumps' });
    if (state === 'merged') await git.git(['update-ref', 'refs/heads/main', last]);
    await git.commit(state === 'squashed' ? { 'a/app.yaml': '1' } : { 'b/app.yaml': 'later' });
    const tip = await git.head('bumps');
    const closedTip = ['merged', 'squashed'].includes(state) ? tip : undefined;
    const propose = (namespace: string, text: string, ownTip = '') =>
      write(
        { 'a/app.yaml': text },
        {
          branch: 'bumps',
          rights: granted(['a'], 'bumps'),
          borrower: { namespace, name: 'images' },
          rebuild: { paths: ['a'], ownTip, closedTip },
        },
      );

    await expect(propose('team-b', '2')).rejects.toThrow('was not begun by this namespace');
    const { commit } = await propose('team-a', '2', last);
    expect(await git.head('bumps^')).toBe(state === 'reviewed' ? tip : await git.head());
    await propose('team-a', '3', commit);
    expect(await git.read('a/app.yaml', 'bumps')).toBe('3');
  },
);

test("a reviewer's amendment of the proposed commit is never replaced", async ({ git, write }) => {
  const propose = (text: string) =>
    write({ 'a/app.yaml': text }, { branch: 'bumps', rebuild: { paths: ['a'] } });
  await propose('2');
  const people = 'author Bot <bot@example.com> 0 +0000\ncommitter Reviewer <reviewer@example.com> 0 +0000';
  const amended = `commit refs/heads/bumps\n${people}\ndata 0\nfrom refs/heads/main^0\nM 100644 inline a/fix.yaml\ndata 0\n`;
  await git.git(['fast-import', '--quiet', '--force'], amended);
  await propose('3');
  expect(await git.files('bumps')).toContain('a/fix.yaml');
});

test('a checkout of a range whose best version has two tags does not wait for its own clone', async ({
  git,
  write,
}) => {
  await git.tag('1.0.0');
  await git.commit({ 'b/app.yaml': 'released' });
  await git.tag('v1.0.0');
  await write({ 'a/app.yaml': '2' }, { checkout: { semver: '1.x' }, branch: 'bumps' });
  expect(await git.head('bumps^')).toBe(await git.head('v1.0.0'));
});

test("two writers with one author and one area never replace each other's proposal", async ({
  git,
  write,
}) => {
  const propose = async (files: Record<string, string>, ownTip = '') =>
    (await write(files, { branch: 'bumps', rebuild: { paths: 'all', ownTip } })).commit;
  const first = await propose({ 'a/app.yaml': '3' }, await propose({ 'a/app.yaml': '2' }));
  expect((await git.log('main..bumps')).map(({ sha }) => sha)).toEqual([first]);

  await propose({ 'b/app.yaml': '3' }, await propose({ 'b/app.yaml': '2' }));
  expect([await git.read('a/app.yaml', 'bumps'), await git.read('b/app.yaml', 'bumps')]).toEqual(['3', '3']);
});
