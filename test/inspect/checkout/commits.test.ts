import { execFileSync } from 'node:child_process';
import { chmod, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { FileTree } from '../../../src/base/file-tree.ts';
import { readMemoryFile, walkTree } from '../../../src/engine/artifacts/memory-tree.ts';
import { Checkout } from '../../../src/inspect/checkout/walk/checkout.ts';
import { walkCheckout } from '../../../src/inspect/checkout/walk/walk.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { checkoutOf, edited, fleet, podWith } from '../fleet.ts';

const POD = 'shop/base/pod.yaml';

function commitAll(folder: string): void {
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], {
      cwd: folder,
      env: { PATH: process.env.PATH },
      stdio: 'pipe',
    });
  git('init');
  git('add', '--all');
  git('commit', '--message', 'Change files');
}

/** Folders end in a slash, and executable files in a star. */
async function listing(tree: FileTree): Promise<Record<string, string>> {
  const rows = [...walkTree(tree)].map(async ([path, { type }]) => {
    if (type === 'directory') return [`${path}/`, ''];
    const { executable, content } = await readMemoryFile(tree, path);
    return [executable ? `${path}*` : path, content.toString()];
  });
  return Object.fromEntries(await Promise.all(rows));
}

async function viewsOf(checkout: Checkout) {
  return {
    artifact: await listing(checkout.tree),
    ignoring: await listing(await checkout.treeIgnoring('!*.md\n/bin/')),
    automation: await listing(checkout.yamlFiles),
  };
}

async function walkOf(checkout: Checkout) {
  const walked = await walkCheckout(checkout, { signal });
  return walked.map(({ cluster }) => ({
    entryPoint: cluster.entryPoint,
    declared: cluster.declared.map(({ file, object }) => ({ file, object })),
  }));
}

test('a folder and its commit hold the same files', async () => {
  const folder = await checkoutOf({
    '.sourceignore': '*.md\n',
    'README.md': 'read me',
    'bin/run': 'program',
    'bin/group-only': 'text',
    'app/.sourceignore': 'draft.yaml\n',
    'app/draft.yaml': 'a: 1',
    'app/mes données.yaml': 'a: 2\r\n',
    'docs/guide.md': 'ignored',
  });
  await chmod(join(folder, 'bin/run'), 0o744);
  await chmod(join(folder, 'bin/group-only'), 0o654);
  await mkdir(join(folder, 'empty/inside'), { recursive: true });
  await mkdir(join(folder, 'links'));
  await symlink('../app', join(folder, 'links/folder'));
  await symlink('../app/draft.yaml', join(folder, 'links/file.yaml'));
  commitAll(folder);

  const views = await viewsOf(await Checkout.open(folder));
  expect(Object.keys(views.artifact)).toEqual([
    '/',
    '.sourceignore',
    'app/',
    'app/.sourceignore',
    'app/mes données.yaml',
    'bin/',
    'bin/group-only',
    'bin/run*',
    'docs/',
    'links/',
  ]);
  expect(await viewsOf(await Checkout.openCommit(folder, 'HEAD', signal))).toEqual(views);
});

test('a submodule that is checked out is in the artifact of both, and out of reach for automations', async () => {
  const folder = await checkoutOf({ 'a.yaml': 'a: 1', 'vendor/b.yaml': 'b: 1' });
  commitAll(join(folder, 'vendor'));
  commitAll(folder);
  const views = await viewsOf(await Checkout.open(folder));
  expect(['vendor/b.yaml' in views.artifact, 'vendor/b.yaml' in views.automation]).toEqual([true, false]);
  expect(await viewsOf(await Checkout.openCommit(folder, 'HEAD', signal))).toEqual(views);

  await rm(join(folder, 'vendor'), { recursive: true });
  await mkdir(join(folder, 'vendor'));
  expect(await viewsOf(await Checkout.openCommit(folder, 'HEAD', signal))).toEqual(
    await viewsOf(await Checkout.open(folder)),
  );
});

test('a commit walks as its folder did, whatever has changed since', async () => {
  const folder = await checkoutOf({
    ...fleet,
    ...edited(
      'clusters/prod/flux-system/gotk-sync.yaml',
      'interval: 1m',
      'interval: 1m\n  ignore: broken.yaml',
    ),
    'clusters/prod/broken.yaml': 'kind: [',
  });
  commitAll(folder);
  const before = await walkOf(await Checkout.open(folder));
  expect(before[0]?.declared.map(({ file }) => file)).toContain(POD);

  await writeFile(join(folder, POD), podWith('hub.test/shop/cart:2.0.0'));
  commitAll(folder);
  await rm(join(folder, 'shop'), { recursive: true });
  expect(await walkOf(await Checkout.openCommit(folder, 'HEAD~1', signal))).toEqual(before);
  expect(await walkOf(await Checkout.openCommit(folder, 'HEAD', signal))).not.toEqual(before);
});

test('a folder below the root of the clone opens as that folder of the commit', async () => {
  const folder = await checkoutOf({ 'README.md': '', 'deploy/app/a.yaml': 'a: 1' });
  commitAll(folder);
  const { tree } = await Checkout.openCommit(join(folder, 'deploy'), 'HEAD', signal);
  expect(await listing(tree)).toEqual({ '/': '', 'app/': '', 'app/a.yaml': 'a: 1' });
});

test.each([
  ['a name that is no commit', '.', 'main~9', 'has no commit "main~9"'],
  ['a name that looks like an option', '.', '--all', 'has no commit "--all"'],
  ['a folder that is newer than the commit', 'new', 'HEAD', 'is not in the commit "HEAD"'],
])('%s is refused', async (_name, path, ref, message) => {
  const folder = await checkoutOf({ 'a.yaml': 'a: 1' });
  commitAll(folder);
  await mkdir(join(folder, 'new'));
  await expect(Checkout.openCommit(join(folder, path), ref, signal)).rejects.toThrow(message);
});

test('a folder outside any clone has no commit', async () => {
  await expect(Checkout.openCommit(await checkoutOf({}), 'HEAD', signal)).rejects.toThrow(
    'not a git repository',
  );
});
