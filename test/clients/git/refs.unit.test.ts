import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { resolveRef } from '../../../src/clients/git/refs.ts';

test('a branch that is pushed while the others are listed for the error is found', async () => {
  const commit = 'a'.repeat(40);
  const listings = [new Map(), new Map([['refs/heads/main', commit]])];
  const cache = { listRefs: async () => listings.shift() };
  const remote = { guard: UNGUARDED, url: 'http://127.0.0.1/shop.git' };
  expect(await resolveRef(cache, remote, { branch: 'main' }, {})).toMatchObject({ commit, label: 'main' });
});
