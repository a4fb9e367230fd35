import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeError, Failure } from '../../../src/base/failure.ts';
import type { PathScope } from '../../../src/base/paths.ts';
import { Patterns } from '../../../src/dialects/patterns.ts';
import { packTarGz } from '../../../src/engine/artifacts/archive.ts';
import { openArchive } from '../../../src/engine/artifacts/open.ts';
import { ArtifactStore } from '../../../src/engine/artifacts/store.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import { type RunContext, Superseded } from '../../../src/runtime/context.ts';
import { Standby } from '../../../src/runtime/standby.ts';
import { temporaryFolder } from '../../clients/git/backend.ts';
import { snapshotOf } from './trees.ts';

const { signal } = new AbortController();
const chart = { kind: 'OCIRepository', namespace: 'platform', name: 'chart' };

async function setUp() {
  const store = new ArtifactStore({
    tenancy: tenancySettings(),
    folder: await temporaryFolder(),
    url: 'http://127.0.0.1',
  });
  const bytes = await packTarGz(snapshotOf({ 'web/Chart.yaml': 'name: web' }), signal);
  const artifact = await store.putArchive(chart, bytes, { revision: 'r1' }, signal);
  /** As a run that may read `paths` of the source, and finds it like this. */
  const open = (source: object | undefined, paths: PathScope = 'all', watched = 'other') => {
    const found = source && { metadata: chart, status: { artifact }, ...source };
    const ctx = {
      signal,
      // So any wait ends at once, as if the source had changed.
      superseded: AbortSignal.abort(),
      idle: (wait) => wait(),
      settings: { namespaces: Patterns.parse(watched), shard: {}, standby: new Standby() },
      observations: { one: async (_kind, _name, view) => view(found) },
      access: async () => ({ ...chart, paths, refuse: () => new Failure('AccessDenied', 'no Grant') }),
      observe: async (_kind, _ref, view) => view(found),
    };
    return openArchive(ctx as unknown as RunContext, store, chart);
  };
  return { store, bytes, artifact, open };
}

test('an archive is returned as stored, and only to a reader that may see all of it', async () => {
  const { bytes, open } = await setUp();
  const opened = await open({});
  expect(opened.available && [opened.revision, await opened.read()]).toEqual(['r1', bytes]);
  await expect(open({}, ['web'])).rejects.toMatchObject({ reason: 'AccessDenied' });
});

test.for([
  ['NotFound', undefined],
  ['NoArtifact', { status: {} }],
  ['Unverified', { spec: { verify: {} } }],
] as const)('a source that is %s is waited for', async ([why, source]) => {
  const { open } = await setUp();
  expect(await open(source)).toMatchObject({
    available: false,
    why,
    message: expect.stringContaining('chart'),
  });
});

test('an archive that is gone from storage fails when it is read, and names its source', async () => {
  const { store, artifact, open } = await setUp();
  await rm(join(store.folder, artifact.path));
  const opened = await open({});
  expect(opened.available && (await opened.read().catch(describeError))).toMatch(
    /platform\/chart: .*gone from storage/,
  );
});

test("a dead address is waited out if this instance makes the artifact again, and reported if it's another's", async () => {
  const { store, artifact, open } = await setUp();
  await rm(join(store.folder, artifact.path));
  const left = { status: { artifact: { ...artifact, url: `http://127.0.0.1:1/${artifact.path}` } } };
  const errorWhenWatching = async (namespace: string) => {
    const opened = await open(left, 'all', namespace);
    return opened.available && opened.read().catch((error: unknown) => error);
  };
  expect(await errorWhenWatching('platform')).toBeInstanceOf(Superseded);
  expect(await errorWhenWatching('other')).toMatchObject({ reason: 'ArtifactFailed' });
});

test('a source that makes its artifact again is waited for inside the run, unlike a new or a failing one', async () => {
  const { open } = await setUp();
  const source = (status: string, observedGeneration: number) => ({
    status: { observedGeneration, conditions: [{ type: 'Ready', status }] },
  });
  await expect(open(source('Unknown', 1))).rejects.toBeInstanceOf(Superseded);
  for (const other of [source('Unknown', -1), source('False', 1)])
    expect(await open(other)).toMatchObject({ why: 'NoArtifact' });
});
