import { expect, test } from 'vitest';
import { nameInScope, updateScopeOf } from '../../../../src/engine/images/fields/symlinks.ts';

test.each([
  ['a file beside the path', { 'a/x.yaml': '../b/x.txt' }, ['b/x.txt']],
  ['a chain through a linked folder', { 'a/x.yaml': '../c/y', c: 'b/deep', 'b/deep/y': '../z' }, ['b/z']],
  ['a file that is searched anyway', { 'a/x.yaml': 'y.yaml' }, []],
  ['a link without a YAML name', { 'a/x': '../b/x.yaml' }, []],
  ['a link outside the path', { 'b/x.yaml': 'y.txt' }, []],
  ['a file outside the Grant', { 'a/x.yaml': '../other/x.yaml' }, []],
  ['a way out of the repository', { 'a/x.yaml': '../../b/x.yaml' }, []],
  ['an absolute link', { 'a/x.yaml': '/../b/x.yaml' }, []],
  ['a circle', { 'a/x.yaml': 'y.yaml', 'a/y.yaml': 'x.yaml' }, []],
])('%s', (_, symlinks, targets) => {
  const { linked } = updateScopeOf('a', new Map(Object.entries(symlinks)), ['a', 'b']);
  expect([...linked.keys()]).toEqual(targets);
});

test('the path itself is resolved inside the Grant only, and files keep the names that they have below it', () => {
  const symlinks = new Map(Object.entries({ a: 'b', 'b/x.yaml': '../c/y.yaml' }));
  expect(updateScopeOf('a', symlinks, ['a']).path).toBe('a');
  const scope = updateScopeOf('a', symlinks, 'all');
  expect(['b/z.yaml', 'c/y.yaml'].map((file) => nameInScope(file, scope))).toEqual(['z.yaml', 'x.yaml']);
});

const manyLinks = (count: number, target: string) =>
  Array.from({ length: count }, (_, index): [string, string] => [`clusters/prod/app-${index}.yaml`, target]);

test.each([
  ['a deep target', manyLinks(1000, 'a/'.repeat(2000))],
  ['a target of many dots', manyLinks(20_000, './'.repeat(2000))],
  ['a long circle', manyLinks(1000, `app-0.yaml/${'a/'.repeat(2000)}`)],
])('symlinks with %s are reported, and the others are followed', (_, long) => {
  const symlinks = new Map([...long, ['teams/b/app.yaml', '../../apps/shop/overlays/production/app.txt']]);
  const { linked, refusedLinks } = updateScopeOf('', symlinks, 'all');
  expect([...linked.keys()]).toEqual(['apps/shop/overlays/production/app.txt']);
  expect(refusedLinks.map(({ file, failure }) => [file, failure.reason])).toEqual(
    long.map(([file]) => [file, 'LimitExceeded']),
  );
});

test('10,000 ordinary symlinks are followed', () => {
  const symlinks = new Map(manyLinks(10_000, '../../apps/shop/overlays/production/release.yaml'));
  expect(updateScopeOf('clusters', symlinks, 'all').linked.size).toBe(1);
});
