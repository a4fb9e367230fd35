import { readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ACCESS_TOKEN_HEADER } from '../../../src/engine/artifacts/access.ts';
import { artifactServer } from '../../../src/engine/artifacts/serve.ts';
import { ArtifactLost, ArtifactStore } from '../../../src/engine/artifacts/store.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import { temporaryFolder } from '../../clients/git/backend.ts';
import { serve } from '../../clients/http/serve.ts';
import { snapshotOf, textsIn } from './trees.ts';

const { signal } = new AbortController();
const fleet = { kind: 'GitRepository', namespace: 'platform', name: 'fleet' };
const tenants = { kind: 'ExternalArtifact', namespace: 'team', name: 'mine' };
const files = { 'a.yaml': 'a' };

async function instance(options: { toAnyone: boolean; key?: string } = { toAnyone: true }) {
  const { url, server } = await serve(() => {});
  const store = new ArtifactStore({
    tenancy: tenancySettings(),
    folder: await temporaryFolder(),
    url,
    key: options.key,
  });
  server.on('request', artifactServer(store, options));
  const put = (content: Record<string, string>) =>
    store.put(fleet, snapshotOf(content), { revision: 'r1' }, signal);
  return {
    store,
    put,
    restarted: () => new ArtifactStore({ tenancy: tenancySettings(), folder: store.folder, url }),
  };
}

test('only the current and the previous archive are kept, until the source is removed', async () => {
  const { store, put } = await instance();
  await put({ old: '1' });
  const previous = await put({ old: '2' });
  await writeFile(join(store.folder, dirname(previous.path), 'crash.partial'), '');
  const artifact = await put(files);
  expect(await readdir(join(store.folder, dirname(artifact.path)))).toHaveLength(2);
  expect(await store.findOnDisk(fleet, previous)).toEqual(previous);

  await store.remove(fleet);
  expect(await store.findOnDisk(fleet, artifact)).toBeUndefined();
});

test('after a restart, concurrent readers of an artifact share one tree', async () => {
  const { put, restarted } = await instance();
  const artifact = await put(files);
  const again = restarted();
  const [one, two] = await Promise.all([1, 2].map(() => again.tree(fleet, artifact, signal)));
  expect(one).toBe(two);
  expect(one && (await textsIn(one))).toEqual(files);
});

test('a corrupt or missing archive is reported to its source', async () => {
  const { store, put, restarted } = await instance();
  for (const damage of [(path: string) => writeFile(path, 'rot'), (path: string) => rm(path)]) {
    const artifact = await put(files);
    await damage(join(store.folder, artifact.path));
    const again = restarted();
    let losses = 0;
    again.onLoss(fleet, () => losses++);
    await expect(again.tree(fleet, artifact, signal)).rejects.toBeInstanceOf(ArtifactLost);
    expect(losses).toBe(1);
    expect(await again.findOnDisk(fleet, artifact)).toBeUndefined();
  }
});

test('a failed write is a StorageOperationFailed', async () => {
  const { store, put } = await instance();
  await rm(store.folder, { recursive: true });
  await writeFile(store.folder, 'not a folder');
  await expect(put(files)).rejects.toMatchObject({ reason: 'StorageOperationFailed' });
});

test("another controller's artifact is downloaded and checked", async () => {
  const [maker, user] = [await instance(), await instance()];
  const artifact = await maker.put(files);
  const wrong = { ...artifact, digest: `sha256:${'0'.repeat(64)}` };
  await expect(user.store.tree(fleet, wrong, signal)).rejects.toThrow(/does not match the digest sha256:0+$/);
  expect(await textsIn(await user.store.tree(fleet, artifact, signal))).toEqual(files);
});

test("a status copied from another namespace's source opens nothing", async () => {
  const [maker, user] = [await instance(), await instance()];
  const artifact = await maker.put(files);
  const redirecting = await serve((_request, response) =>
    response.writeHead(302, { location: artifact.url }).end(),
  );
  await expect(maker.store.tree(tenants, artifact, signal)).rejects.toBeInstanceOf(ArtifactLost);

  const disguised = artifact.url.replace('/platform/', '/team/..%2fplatform//');
  for (const url of [artifact.url, disguised, redirecting.url]) {
    await expect(user.store.tree(tenants, { ...artifact, url }, signal), url).rejects.toMatchObject({
      reason: 'AccessDenied',
    });
  }
});

test('a store that is not open to anyone answers only instances with its key', async () => {
  const maker = await instance({ toAnyone: false, key: 'shared' });
  const artifact = await maker.put(files);
  const keyless = await instance({ toAnyone: false });
  expect((await fetch(artifact.url)).status).toBe(403);
  expect((await fetch((await keyless.put(files)).url)).status).toBe(403);

  const stranger = await instance({ toAnyone: false, key: 'other' });
  await expect(stranger.store.tree(fleet, artifact, signal)).rejects.toThrow('answered 403');

  const peer = await instance({ toAnyone: false, key: 'shared' });
  const elsewhere = await serve((_request, response) => response.writeHead(404).end());
  await expect(peer.store.tree(fleet, { ...artifact, url: elsewhere.url }, signal)).rejects.toThrow('404');
  const overheard = String(elsewhere.requests[0]?.headers[ACCESS_TOKEN_HEADER]);
  expect((await fetch(artifact.url, { headers: { [ACCESS_TOKEN_HEADER]: overheard } })).status).toBe(403);
  expect(await textsIn(await peer.store.tree(fleet, artifact, signal))).toEqual(files);
});
