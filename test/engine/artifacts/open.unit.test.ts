import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeError, Failure } from '../../../src/base/failure.ts';
import type { PathScope } from '../../../src/base/paths.ts';
import { packTarGz } from '../../../src/engine/artifacts/archive.ts';
import { openArchive } from '../../../src/engine/artifacts/open.ts';
import { ArtifactStore } from '../../../src/engine/artifacts/store.ts';
import type { RunContext } from '../../../src/runtime/context.ts';
import { temporaryFolder } from '../../clients/git/backend.ts';
import { snapshotOf } from './trees.ts';

const { signal } = new AbortController();
const chart = { kind: 'OCIRepository', namespace: 'platform', name: 'chart' };

async function setUp() {
  const store = new ArtifactStore({ folder: await temporaryFolder(), url: 'http://127.0.0.1' });
  const bytes = await packTarGz(snapshotOf({ 'web/Chart.yaml': 'name: web' }), signal);
  const artifact = await store.putArchive(chart, bytes, { revision: 'r1' }, signal);
  /** As a run that may read `paths` of the source, and finds it like this. */
  const open = (source: object | undefined, paths: PathScope = 'all') => {
    const ctx = {
      signal,
      access: async () => ({ ...chart, paths, refuse: () => new Failure('AccessDenied', 'no Grant') }),
      observe: async (_kind, _ref, view) => view(source && { metadata: {}, status: { artifact }, ...source }),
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
