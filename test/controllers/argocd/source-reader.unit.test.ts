import { expect, test } from 'vitest';
import { UNREADABLE_REPOSITORY } from '../../../lab/argocd.ts';
import { messageOf } from '../../../src/base/failure.ts';
import type { AppRun } from '../../../src/controllers/argocd/app-run.ts';
import { sourceReader } from '../../../src/controllers/argocd/source-reader.ts';
import type { ArgoSource } from '../../../src/engine/argocd/application.ts';

/** Gives the error of each read, for a run whose AppProject is looked up by `one`. */
function readerWith(one: () => Promise<undefined>) {
  const run = {
    app: { project: 'shop', namespace: 'argocd' },
    settings: { namespace: 'argocd' },
    ctx: { observations: { one } },
  };
  const read = sourceReader(run as unknown as AppRun);
  return (targetRevision: string) =>
    read({ repoURL: UNREADABLE_REPOSITORY, targetRevision } as ArgoSource).catch(messageOf);
}

test('a failed look-up of the project is not taken for a project that may not be read', async () => {
  const read = readerWith(() => Promise.reject(new Error('the API server is down')));
  expect(await read('main')).toBe('the API server is down');
});

test('a run reads a limited number of sources', async () => {
  const read = readerWith(async () => undefined);
  const errors = await Promise.all(Array.from({ length: 17 }, (_, index) => read(`v${index}`)));
  expect(errors.slice(15)).toEqual([
    "the AppProject argocd/shop doesn't exist",
    expect.stringContaining('more than 16'),
  ]);
});
