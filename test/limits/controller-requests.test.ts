/** A real controller, whose requests meet faults. */

import type { FaultProxy } from '../../lab/fault-proxy.ts';
import { serve } from '../clients/http/serve.ts';
import { app, source } from '../controllers/kustomize/support.ts';
import {
  configMap,
  expect,
  gitRepository,
  imageRepository,
  labTest,
  ociRepository,
  secret,
} from '../support/index.ts';
import { endless, MIB } from './support.ts';

const test = labTest({ controller: false }).extend<{ api: FaultProxy }>({
  api: async ({ cluster, proxy, startController }, use) => {
    const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
    await startController({ kubeconfig: await cluster.kubeconfigThrough(api) });
    await use(api);
  },
});

test("a Secret that the API server doesn't deliver is not blamed on its credentials", async ({
  cluster,
  api,
}) => {
  const { url, host } = await serve((_, response) => response.writeHead(404).end());
  const signedIn = { secretRef: { name: 'login' } };
  const readers = [
    gitRepository('git', `${url}/repo`, signedIn),
    ociRepository('oci', `${host}/app`, signedIn),
    imageRepository('image', `${host}/app`, signedIn),
  ];
  api.inject('reset', { when: /^GET .*\/secrets\/login/ });
  await cluster.apply(secret('login', {}), ...readers);
  for (const reader of readers) await cluster.untilFailed(reader, 'ClusterUnreachable', /the API server at/);
});

test('an object whose writes all meet a conflict is written 9 times in one run', async ({
  cluster,
  git,
  api,
}) => {
  const shop = app('shop', { retryInterval: '1h' });
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);

  const write = /^PATCH .*\/configmaps\/cart\?(?!.*dryRun)/;
  api.inject({ status: 409 }, { when: write, times: 8 });
  await cluster.untilReady(shop, {
    revision: await git.push({ 'shop/cart.yaml': configMap('cart', { at: '8' }) }),
  });
  expect((await cluster.events(shop)).filter(({ message }) => message.includes('changed each time'))).toEqual(
    [],
  );

  api.inject({ status: 409 }, { when: write, times: 9 });
  await git.push({ 'shop/cart.yaml': configMap('cart', { at: '9' }) });
  await cluster.untilEvent(shop, /cart changed each time/);
});

test("a condition's message is cut at 8,000 characters, and an event's at 4,000", async ({
  cluster,
  git,
  api,
}) => {
  const body = JSON.stringify({ message: 'a'.repeat(20_000) });
  api.inject({ status: 500, body }, { when: /^GET .*\/secrets\/login/ });
  const fleet = gitRepository('fleet', git.url, { secretRef: { name: 'login' } });
  await cluster.apply(secret('login', {}), fleet);
  const condition = await cluster.untilFailed(fleet, undefined, /a … a/);
  const event = await cluster.untilEvent(fleet, 'a … a');
  expect([condition.length, event.message.length]).toEqual([7999, 3999]);
});

test('an OCI layer of over 256 MiB is refused', async ({ cluster, startController }) => {
  const blob = (size: number) => ({
    mediaType: 'application/gzip',
    digest: `sha256:${'0'.repeat(64)}`,
    size,
  });
  const manifest = JSON.stringify({ schemaVersion: 2, config: blob(2), layers: [blob(256 * MIB + 1)] });
  const { host } = await serve((request, response) =>
    request.url?.includes('/blobs/') ? endless(request, response) : response.end(manifest),
  );
  const huge = ociRepository('huge', `${host}/huge`, { insecure: true });
  await startController();
  await cluster.apply(huge);
  await cluster.untilFailed(huge, undefined, /larger than 256 MiB/);
});
