import { expect, test } from 'vitest';
import { ignoredPaths, preserveIgnoredFields } from '../../../src/engine/apply/ssa/ignore.ts';
import { manifest } from '../../support/builders.ts';

test.each([
  ['by its key', { name: 'ours' }, { name: 'theirs', port: 80 }, 'k:{"name":"theirs"}'],
  ['by its value', 'ours', 'theirs', 'v:"theirs"'],
  ['by a 64-bit key', { id: 1 }, { id: 9007199254740993n }, 'k:{"id":9007199254740993}'],
])('an ignored list item that another applier holds %s is left to it', (_, ours, theirs, member) => {
  const desired = { apiVersion: 'shop.test/v1', kind: 'Cart', metadata: { name: 'cart' }, items: [ours] };
  const applied = (manager: string) => {
    const managedFields = [{ manager, operation: 'Apply', fieldsV1: { 'f:items': { [member]: {} } } }];
    const live = { ...desired, metadata: { name: 'cart', managedFields }, items: [ours, theirs] };
    return preserveIgnoredFields(desired, live, [['items', '1']], 'us').items;
  };
  expect(applied('them')).toEqual([ours]);
  expect(applied('us')).toEqual([ours, theirs]);
});

test('an ignored field keeps its live value, or is left out if another applier holds it', () => {
  const pod = (fields: object, meta = {}) => manifest('v1', 'Pod', 'web', { spec: fields }, meta);
  const desired = pod({ priority: 1, hostname: 'a', containers: [{ name: 'web', image: 'web:1' }] });
  const fieldsV1 = { 'f:spec': { 'f:containers': { 'k:{"name":"web"}': { 'f:image': {} } } } };
  const managedFields = [{ manager: 'rollout', operation: 'Apply', fieldsV1 }];
  const live = pod({ priority: 5, containers: [{ name: 'web', image: 'web:2' }] }, { managedFields });
  const paths = ignoredPaths(desired, [
    { paths: ['/spec/priority', '/spec/hostname', '/spec/containers/0/image'] },
    { paths: ['/spec/containers'], target: { name: 'we' } },
  ]);
  expect(preserveIgnoredFields(desired, live, paths, 'us').spec).toEqual({
    priority: 5,
    containers: [{ name: 'web' }],
  });
});

test('an ignored path that is not a JSON pointer is refused', () => {
  const pod = (fields: object, meta = {}) => manifest('v1', 'Pod', 'web', { spec: fields }, meta);
  const desired = pod({ priority: 1, hostname: 'a', containers: [{ name: 'web', image: 'web:1' }] });
  expect(() => ignoredPaths(desired, [{ paths: ['spec.replicas'] }])).toThrow(
    /ignore\[0\].*not a JSON pointer/,
  );
});
