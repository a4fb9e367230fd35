import { expect, test } from 'vitest';
import { preserveIgnoredFields } from '../../../src/engine/apply/ssa/ignore.ts';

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
