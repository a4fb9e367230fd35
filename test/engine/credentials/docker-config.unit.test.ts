import { expect, test } from 'vitest';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { loginFor, loginsInSecret } from '../../../src/engine/credentials/docker-config.ts';

const login = { username: 'ann', password: 'open:sesame' };
const auth = btoa('ann:open:sesame\n');
const json = (value: unknown) => Buffer.from(JSON.stringify(value));

test.each([
  { '.dockerconfigjson': json({ auths: { 'hub.test': login } }) },
  { '.dockerconfigjson': json({ auths: { 'https://hub.test/v2/': { auth } } }) },
  { '.dockerconfigjson': Buffer.from(`\uFEFF${json({ auths: { 'HUB.test:443': { auth } } })}\r\n`) },
  { '.dockercfg': json({ 'hub.test': { auth, email: 'none' } }) },
  { username: Buffer.from('ann'), password: Buffer.from('open:sesame\n') },
])('every spelling of a pull Secret gives the login (%#)', (data) => {
  expect(loginFor(loginsInSecret('pull', data), parseImage('hub.test/cart'))).toEqual(login);
});

test.each([
  ['nginx', 'https://index.docker.io/v1/'],
  ['hub.test/shop/cart', 'hub.test/shop'],
  ['hub.test/shopping/cart', 'hub.test'],
  ['eu.hub.test/cart', '*.hub.test'],
  ['us.hub.test/cart', 'us.hub.test'],
  ['a.b.hub.test/cart', undefined],
  ['hub.test:8443/cart', undefined],
  ['hub.test.other.test/cart', undefined],
])('%s gets the login for %s', (image, scope) => {
  const scopes = ['https://index.docker.io/v1/', 'hub.test', 'hub.test/shop', '*.hub.test', 'us.hub.test'];
  const auths = Object.fromEntries(scopes.map((username) => [username, { username, password: 'x' }]));
  const found = loginFor(loginsInSecret('pull', { '.dockerconfigjson': json({ auths }) }), parseImage(image));
  expect(found).toEqual(scope && { username: scope, password: 'x' });
});

test('a broken Secret is named and never quoted', () => {
  const read = () => loginsInSecret('pull', { '.dockerconfigjson': Buffer.from('hunter2') });
  expect(read).toThrow(/^the Secret pull holds a Docker config that is not JSON$/);
});
