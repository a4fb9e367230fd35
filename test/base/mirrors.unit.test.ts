import { expect, test } from 'vitest';
import { guardAt, UNGUARDED } from '../../src/base/address-guard.ts';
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

const tenant = { allowed: '' };
const mirrors = new Mirrors([
  'https://git.test/team=http://ann:pw@mirror.test:3000/team',
  'https://whole.test=http://mirror.test',
  'https://flat.test/fleet=http://mirror.test',
  'git@ssh.test:team=git@mirror.test:team',
  'ssh://=https://',
]);

test.each([
  ['https://git.test/team/app', 'mirror.test:3000', true],
  ['https://git.test/team/a..b/..c', 'mirror.test:3000', true],
  ['https://whole.test/app', 'mirror.test', true],
  ['git@ssh.test:team/app', 'mirror.test:22', true],
  ['https://git.test/team/app', 'mirror.test:3001', false],
  ['https://git.test/team/app', 'mirror.test', false],
  ['http://mirror.test:3000/team/app', 'mirror.test:3000', false],
  ['ssh://other.test/app', 'other.test', false],
])('for %s, is %s trusted? %s', (address, server, isTrusted) => {
  expect(guardAt(mirrors.route(address, tenant).guard, server) === UNGUARDED).toBe(isTrusted);
});

test.each([
  'https://whole.test:8080/app',
  'https://whole.test@other.test/app',
  'https://whole.test.git/app',
  'https://flat.test/fleet.git',
])('no rule takes %s, which would change its server', (url) => {
  expect(mirrors.route(url, tenant)).toEqual({ url, guard: tenant });
});

test.each([
  '../x',
  '..',
  'a/../../x',
  '%2e%2E/x',
  '..%2fx',
  '%252e%252e/x',
  'a\\..\\..\\x',
  '.\t./x',
  '..;/x',
  '..?x',
])("a tenant can't leave a mirror's folder with %j", (path) => {
  expect(() => mirrors.route(`https://git.test/team/${path}`, tenant)).toThrow('may not use ".."');
});

test.each([
  ['http://mirror.test:3000/team/files/web.tgz', 'https://git.test/team/charts/index.yaml', true],
  ['https://git.test/team/web.tgz', 'https://elsewhere.test/index.yaml', true],
  ['http://mirror.test:3000/teams/web.tgz', 'https://git.test/team/charts/index.yaml', false],
  ['http://mirror.test:3000/team/web.tgz', 'https://elsewhere.test/index.yaml', false],
])('%s, listed in %s, is on the mirror: %s', (address, listing, isTrusted) => {
  const { guard } = mirrors.routeListed(address, listing, tenant);
  expect(guardAt(guard, 'mirror.test:3000') === UNGUARDED).toBe(isTrusted);
});
