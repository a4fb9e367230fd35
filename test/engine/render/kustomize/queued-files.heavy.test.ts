import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pools, processScheduler } from '../../../../src/clients/exec/pools.ts';
import { runKustomize } from '../../../../src/engine/render/kustomize/kustomize.ts';
import { BuildStage } from '../../../../src/engine/render/kustomize/stage.ts';

test('a build that waits for its turn has written nothing under TMPDIR, which may be in memory', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'queued-'));
  vi.stubEnv('TMPDIR', folder);
  const stop = new AbortController();
  const { signal } = stop;
  onTestFinished(async () => {
    stop.abort();
    vi.unstubAllEnvs();
    await rm(folder, { recursive: true, force: true });
  });
  const request = { pool: pools.compute, reservedBytes: 0, signal, usage: () => undefined };
  for (let slot = 0; slot < pools.compute.size; slot++)
    void processScheduler.run(request, () => new Promise((end) => signal.addEventListener('abort', end)));

  const stage = new BuildStage();
  const kustomization = { fields: { resources: [] } };
  stage.writeKustomization(stage.addFolder(kustomization), kustomization);
  const files = await new Promise((resolve, reject) => {
    const whileQueued = async () => {
      resolve(await readdir(folder, { recursive: true }));
      throw new Error('the test is over');
    };
    runKustomize(stage, { signal, whileQueued }).catch(reject);
  });
  expect(files).toEqual([expect.stringMatching(/^fairlead-build-[^/]*$/)]);
});
