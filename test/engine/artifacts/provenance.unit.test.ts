import { expect, test } from 'vitest';
import type { PathScope } from '../../../src/base/paths.ts';
import { lapsedRight, ProvenanceRecorder } from '../../../src/engine/artifacts/provenance.ts';
import { snapshotOf } from './trees.ts';

const fleet = { kind: 'GitRepository', namespace: 'platform', name: 'fleet' };
const generator = { kind: 'ArtifactGenerator', namespace: 'team', name: 'apps' };
const tree = snapshotOf({ 'a/b/c.yaml': 'c', 'ab.yaml': 'ab' });

test.each([
  [
    ['a/b/c.yaml', 'a', 'a/b', 'ab.yaml', 'gone'],
    ['a', 'ab.yaml', 'gone'],
  ],
  [['a/b', ''], ['']],
])('looking up %j uses the paths %j', (lookups, paths) => {
  const used = new ProvenanceRecorder();
  const tracked = used.track({ reader: generator, source: fleet, provenance: [], tree });
  for (const path of lookups) tracked.entry(path);
  expect(used.provenance).toEqual([{ from: generator, to: fleet, paths }]);
});

test('a copy of a copy in the same namespace has its rights, once it reads from it', async () => {
  const provenance = [{ from: generator, to: fleet, paths: ['a'] }];
  const used = new ProvenanceRecorder();
  const tracked = used.track({ reader: generator, source: generator, provenance, tree });
  expect(used.provenance).toEqual([]);
  await tracked.read('ab.yaml');
  expect(used.provenance).toEqual(provenance);
});

test.each<[PathScope | undefined, string[] | undefined]>([
  ['all', undefined],
  [['a', 'b'], undefined],
  [['a/b', 'b/c'], ['b']],
  [undefined, ['a/b', 'b']],
])('with the paths %j granted, a copy of a/b and b has lost %j', async (paths, lost) => {
  const decide = async () =>
    paths ? ({ allowed: true, by: 'Grant', grants: [], paths } as const) : ({ allowed: false } as const);
  const lapsed = await lapsedRight([{ from: generator, to: fleet, paths: ['a/b', 'b'] }], { decide });
  expect(lapsed?.paths).toEqual(lost);
});
