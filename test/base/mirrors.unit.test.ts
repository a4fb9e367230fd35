import { expect, test } from 'vitest';
import { Mirrors } from '../../src/base/mirrors.ts';

test('a mirror rewrites the longest prefix, and only whole parts', () => {
  const mirrors = new Mirrors([
    'hub.test=lab/hub',
    'hub.test/shop/=lab/shop/',
    'https://git.test/fleet=http://lab/x',
  ]);
  const addresses = [
    'hub.test/shop/cart',
    'hub.test/shopping',
    'hub.testing/a',
    'https://git.test/fleet.git',
  ];
  expect(addresses.map((address) => mirrors.rewrite(address))).toEqual([
    'lab/shop/cart',
    'lab/hub/shopping',
    'hub.testing/a',
    'http://lab/x.git',
  ]);
  expect(() => new Mirrors(['hub.test'])).toThrow('not a mirror rule');
});
