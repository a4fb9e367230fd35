import { expect, test } from 'vitest';
import { rootFindings } from '../../../src/cli/install/root-findings.ts';

test('install stops before it points an existing root elsewhere', () => {
  const root = (kind: string, spec: object) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name: 'flux-system', namespace: 'flux-system' },
    spec,
  });
  const rootAt = (url: string, path: string, prune = true) => [
    root('GitRepository', { url, ref: { branch: 'main' } }),
    root('Kustomization', { path, prune }),
  ];
  const url = 'https://git.test/fleet';
  const findingsFor = (...live: Parameters<typeof rootAt>) =>
    rootFindings(rootAt(url, 'clusters/prod'), rootAt(...live)).map(({ message }) => message);

  expect(rootFindings(rootAt(url, './'), [])).toEqual([]);
  expect(findingsFor(url, './clusters/prod/')).toEqual([]);
  expect(findingsFor(url, './', false)).toEqual([expect.stringContaining('spec.path, spec.prune')]);
  const moved = findingsFor('https://user:hunter2@git.test/other', 'clusters/prod');
  expect(moved).toEqual([expect.stringContaining('spec.url')]);
  expect(moved.join()).not.toContain('hunter2');
});

test('install stops before it gives a root that was limited to another account its own', () => {
  const root = (serviceAccountName?: string) => [
    {
      apiVersion: 'v1',
      kind: 'Kustomization',
      metadata: { name: 'flux-system' },
      spec: { serviceAccountName },
    },
  ];
  const findingsFor = (account?: string) => rootFindings(root('fairlead-root'), root(account));
  expect(findingsFor('limited')).toMatchObject([{ message: expect.stringContaining('applies as limited') }]);
  expect([...findingsFor(undefined), ...findingsFor('fairlead-root')]).toEqual([]);
});
