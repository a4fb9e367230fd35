import { readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ACCESS_TOKEN_HEADER } from '../../../src/engine/artifacts/access.ts';
import { CopyWithheld } from '../../../src/engine/artifacts/download.ts';
import { PROVENANCE_HEADER } from '../../../src/engine/artifacts/provenance-header.ts';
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
    folder: await temporaryFolder(),
    url,
    key: options.key,
    tenancy: tenancySettings(),
  });
  const granted = { paths: ['ours'] };
  const decide = async () => ({ allowed: true, by: 'Grant', grants: [], paths: granted.paths }) as const;
  server.on('request', artifactServer(store, { ...options, decide }));
  const put = (content: Record<string, string>) =>
    store.put(fleet, snapshotOf(content), { revision: 'r1' }, signal);
  const restarted = (noCrossNamespaceRefs = true) =>
    new ArtifactStore({ folder: store.folder, url, tenancy: tenancySettings({ noCrossNamespaceRefs }) });
  return { store, put, granted, restarted };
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
  const [one, two] = await Promise.all([1, 2].map(() => again.files(fleet, artifact, signal)));
  expect(one).toBe(two);
  expect(one && (await textsIn(one.tree))).toEqual(files);
});

test('a corrupt or missing archive is reported to its source', async () => {
  const { store, put, restarted } = await instance();
  for (const damage of [(path: string) => writeFile(path, 'rot'), (path: string) => rm(path)]) {
    const artifact = await put(files);
    await damage(join(store.folder, artifact.path));
    const again = restarted();
    let losses = 0;
    again.onLoss(fleet, () => losses++);
    await expect(again.files(fleet, artifact, signal)).rejects.toBeInstanceOf(ArtifactLost);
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
  await expect(user.store.files(fleet, wrong, signal)).rejects.toThrow(
    /does not match the digest sha256:0+$/,
  );
  expect(await textsIn((await user.store.files(fleet, artifact, signal)).tree)).toEqual(files);
});

test("a status copied from another namespace's source opens nothing", async () => {
  const [maker, user] = [await instance(), await instance()];
  const artifact = await maker.put(files);
  const redirecting = await serve((_request, response) =>
    response.writeHead(302, { location: artifact.url }).end(),
  );
  await expect(maker.store.files(tenants, artifact, signal)).rejects.toBeInstanceOf(ArtifactLost);

  const disguised = artifact.url.replace('/platform/', '/team/..%2fplatform//');
  for (const url of [artifact.url, disguised, redirecting.url]) {
    await expect(user.store.files(tenants, { ...artifact, url }, signal), url).rejects.toMatchObject({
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
  await expect(stranger.store.files(fleet, artifact, signal)).rejects.toThrow('answered 403');

  const peer = await instance({ toAnyone: false, key: 'shared' });
  const elsewhere = await serve((_request, response) => response.writeHead(404).end());
  await expect(peer.store.files(fleet, { ...artifact, url: elsewhere.url }, signal)).rejects.toThrow('404');
  const overheard = String(elsewhere.requests[0]?.headers[ACCESS_TOKEN_HEADER]);
  expect((await fetch(artifact.url, { headers: { [ACCESS_TOKEN_HEADER]: overheard } })).status).toBe(403);
  expect(await textsIn((await peer.store.files(fleet, artifact, signal)).tree)).toEqual(files);
});

const copied = (...paths: string[]) => ({
  revision: 'r1',
  provenance: [{ from: tenants, to: fleet, paths }],
});

test('each archive keeps its own provenance through a restart, and is lost without it', async () => {
  const { store, restarted } = await instance();
  const older = await store.put(tenants, snapshotOf({ b: 'b' }), copied('theirs'), signal);
  const newer = await store.put(tenants, snapshotOf(files), copied('ours'), signal);
  expect((await restarted().files(tenants, older, signal)).provenance).toEqual(copied('theirs').provenance);
  expect(await restarted().provenanceOf(tenants, newer)).toEqual(copied('ours').provenance);

  await rm(join(store.folder, newer.path.replace('.tar.gz', '.json')));
  expect(await restarted().findOnDisk(tenants, newer)).toBeUndefined();
  await expect(restarted().files(tenants, newer, signal)).rejects.toBeInstanceOf(ArtifactLost);
  expect(await restarted(false).findOnDisk(tenants, newer)).toEqual(newer);
});

test('only the newest archive can be given a record later, and only if it has none', async () => {
  const { store, restarted } = await instance();
  const older = await store.put(tenants, snapshotOf({ b: 'b' }), copied('theirs'), signal);
  await utimes(join(store.folder, older.path), 1, 1);
  const newer = await store.put(tenants, snapshotOf(files), copied('theirs'), signal);
  const { provenance } = copied('ours');
  expect(await restarted().adopt(tenants, newer, provenance)).toBeUndefined();
  expect(await restarted().provenanceOf(tenants, newer)).toEqual(copied('theirs').provenance);

  for (const { path } of [older, newer]) await rm(join(store.folder, path.replace('.tar.gz', '.json')));
  expect(await restarted().adopt(tenants, older, provenance)).toBeUndefined();
  expect(await restarted().adopt(tenants, newer, provenance)).toEqual(newer);
  expect((await restarted().files(tenants, newer, signal)).provenance).toEqual(provenance);
});

test('a copy is served only while its right holds, and another instance learns of that right', async () => {
  const [maker, peer] = [
    await instance({ toAnyone: true, key: 'k' }),
    await instance({ toAnyone: true, key: 'k' }),
  ];
  const artifact = await maker.store.put(tenants, snapshotOf(files), copied('ours/web'), signal);
  const { provenance } = copied('ours/web');
  expect((await peer.store.archive(tenants, artifact, signal)).provenance).toEqual(provenance);
  expect(await peer.store.provenanceOf(tenants, artifact)).toEqual(provenance);

  maker.granted.paths = ['ours/other'];
  for (const url of [artifact.url, maker.store.latestUrl(tenants)])
    expect((await fetch(url)).status).toBe(403);
  await expect(peer.store.archive(tenants, artifact, signal)).rejects.toEqual(new CopyWithheld(provenance));
});

test("a provenance that is not signed with this instance's key is not believed", async () => {
  const [stranger, user] = [
    await instance({ toAnyone: true, key: 'a' }),
    await instance({ toAnyone: true, key: 'b' }),
  ];
  const artifact = await stranger.store.put(tenants, snapshotOf(files), copied('ours'), signal);
  expect((await fetch(artifact.url)).headers.get(PROVENANCE_HEADER)).toBeTruthy();
  expect((await user.store.archive(tenants, artifact, signal)).provenance).toEqual([]);
});
