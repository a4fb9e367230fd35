import { createUser } from '@nats-io/nkeys';
import { onTestFinished } from 'vitest';
import { LabCloud } from '../../../lab/clouds/cloud.ts';
import { fairleadCrds } from '../../../lab/controller.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import { isSignedBy, natsStandIn } from '../../controllers/notification/nats-stand-in.ts';
import { failure, send } from '../../controllers/notification/send.ts';
import { alert, provider } from '../../controllers/notification/support.ts';
import { expect, labTest, secret } from '../../support/index.ts';

const test = labTest({ controller: false, privateCluster: { crds: fairleadCrds } });

// A scenario can't reach these: two have fixed hosts, and one doesn't speak HTTP.
test('Telegram, Bitbucket Cloud and NATS get from Fairlead what they get from Flux', async ({ cluster }) => {
  const cloud = await LabCloud.start();
  onTestFinished(() => cloud.stop());
  const requests: object[] = [];
  cloud.server.serve(/^api\.(?:telegram|bitbucket)\.org$/, ({ method, url, headers, body }) => {
    requests.push({
      method,
      url: url.href,
      login: headers.authorization,
      body: JSON.parse(body.toString() || 'null'),
    });
    return { status: method === 'GET' ? 404 : 200, body: {} };
  });
  const user = createUser();
  const nats = await natsStandIn({ admits: (login) => isSignedBy(user.getPublicKey(), login) });
  const keys = { token: 'ada:a-token', nkey: Buffer.from(user.getSeed()).toString() };
  const specs = {
    telegram: { address: 'http://127.0.0.1:1', channel: '-100:7' },
    bitbucket: { address: 'https://bitbucket.org/acme/fleet.git', commitStatusExpr: "'deploy'" },
    nats: { address: `nats://${nats.host}`, channel: 'flux.events' },
  };
  await cluster.apply(secret('keys', keys));
  for (const [type, spec] of Object.entries(specs))
    await cluster.apply(
      provider(type, type, { ...spec, secretRef: { name: 'keys' } }),
      alert(type, [{ kind: 'Kustomization', name: '*' }]),
    );
  const env = { ...cloud.env, SSL_CERT_FILE: cloud.env.NODE_EXTRA_CA_CERTS };
  const flux = await startFlux({
    kubeconfig: cluster.kubeconfig,
    controllers: ['notification-controller'],
    env,
  });
  onTestFinished(flux.stop);

  const revision = `main@sha1:${'a'.repeat(40)}`;
  const involvedObject = { ...failure.involvedObject, namespace: cluster.namespace };
  const event = { ...failure, involvedObject, message: 'a_b *c* [d](e) ~`>#+-=|{}.!\\' };
  const body = JSON.stringify({ ...event, metadata: { 'kustomize.toolkit.fluxcd.io/revision': revision } });
  await expect.poll(async () => (await fetch(flux.urls.events, { method: 'POST', body })).status).toBe(202);
  await expect.poll(() => requests.length + nats.messages.length).toBe(4);
  const takeAll = () => [
    ...requests.splice(0),
    ...nats.messages.splice(0).map(({ subject, payload }) => ({ subject, ...JSON.parse(payload) })),
  ];
  const fromFlux = takeAll();

  const connection = { proxy: cloud.server.url, ca: cloud.ca };
  for (const [type, spec] of Object.entries(specs))
    await send(type, spec.address, { ...event, metadata: { revision } }, keys, {
      spec,
      ...(type !== 'nats' && { connection }),
    });
  expect(new Set(takeAll())).toEqual(new Set(fromFlux));
});
