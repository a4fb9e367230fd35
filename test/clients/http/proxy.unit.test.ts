import { expect, test } from 'vitest';
import { proxyFromEnvironment } from '../../../src/clients/http/proxy.ts';

test.each([
  ['https://hub.test', '', true],
  ['http://hub.test', '', false],
  ['https://127.0.0.1:5000', '', false],
  ['https://a.hub.test', 'x.test, hub.test', false],
  ['https://myhub.test', 'hub.test', true],
  ['https://hub.test', '.hub.test', true],
  ['https://hub.test', 'hub.test:443', false],
  ['https://hub.test:8443', 'hub.test:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.128/25,bad/99', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://hub.test', '*', false],
])('%s with NO_PROXY=%j goes through HTTPS_PROXY: %s', (url, NO_PROXY, proxied) => {
  const proxy = proxyFromEnvironment(new URL(url), { https_proxy: 'proxy.test:3128', NO_PROXY });
  expect(proxy).toBe(proxied ? 'http://proxy.test:3128' : undefined);
});
