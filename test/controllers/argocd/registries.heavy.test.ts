import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { application, argoCrds } from '../../../lab/argocd.ts';
import { freePort } from '../../../lab/daemon.ts';
import { issueCertificate } from '../../../lab/keys.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { expect, labTest, ref } from '../../support/index.ts';
import { ownCrds, parametersOf, untilParameter } from './support.ts';

const test = labTest({
  controller: false,
  privateCluster: {
    controllerManager: false,
    crds: async () => [...argoCrds, ...(await ownCrds('applicationreports'))],
  },
});

const following = (name: string, image: string, annotations = {}) =>
  application(name, { annotations: { 'image-list': image, ...annotations }, running: [`${image}:1.0.0`] });

test('a hook at either replica updates the Applications of that repository, also for a tag that has moved', async ({
  cluster,
  namespace,
  startController,
  onTestFinished,
}) => {
  const { cert, key } = await issueCertificate(undefined);
  const folder = await mkdtemp(join(tmpdir(), 'tls-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'tls.crt'), cert);
  await writeFile(join(folder, 'tls.key'), key);
  const dispatcher = new Agent({ connect: { ca: cert } });

  await using registry = await StandInRegistry.start();
  registry.push('cart', 'main', new Date('2020-01-01'));
  for (const name of ['cart', 'web']) registry.push(name, '1.1.0', new Date('2020-02-01'));
  const settings = { 'update-strategy': 'newest-build', platforms: 'linux/amd64' };
  const newest = following('newest', `${registry.host}/cart`, settings);
  const carts = [following('highest', `${registry.host}/cart`), newest];
  const web = following('web', `${registry.host}/web`);
  await cluster.apply(...carts, web);
  const replica = async () => {
    const port = await freePort();
    await startController({
      args: [
        '--controllers=argocd',
        `--application-namespaces=${namespace}`,
        '--argocd-interval=10000h',
        '--enable-leader-election',
        '--enable-webhook',
        `--webhook-port=${port}`,
        `--webhook-tls-path=${folder}`,
      ],
      env: { HARBOR_WEBHOOK_SECRET: 'open-sesame' },
    });
    return `https://127.0.0.1:${port}`;
  };
  const leader = await replica();
  for (const app of [...carts, web]) await untilParameter(cluster, app, 'image.tag', '1.1.0');
  const standby = await replica();

  const hook = async (origin: string, tag: string, authorization = 'open-sesame') => {
    const resources = [{ tag, resource_url: `${registry.host}/cart:${tag}` }];
    const body = JSON.stringify({
      type: 'PUSH_ARTIFACT',
      event_data: { resources, repository: { name: 'cart' } },
    });
    const options = { method: 'POST', headers: { authorization }, body, dispatcher };
    return (await fetch(`${origin}/webhook?type=harbor`, options)).status;
  };
  registry.push('web', '1.2.0');
  for (const [index, origin] of [leader, standby].entries()) {
    const tag = `1.${index + 2}.0`;
    registry.push('cart', tag, new Date(2021, index));
    // The registry's own list decides, whatever tag the hook names.
    expect([await hook(origin, '9.9.9', 'wrong'), await hook(origin, '9.9.9')]).toEqual([400, 200]);
    for (const app of carts) await untilParameter(cluster, app, 'image.tag', tag);
  }

  registry.push('cart', 'main');
  await hook(standby, 'main');
  await untilParameter(cluster, newest, 'image.tag', 'main');
  expect(parametersOf(await cluster.get(web))['image.tag']).toBe('1.1.0');
});

test('builds from 1970 leave an Application as it is, and its report says why; a rollback gives a Warning', async ({
  cluster,
  namespace,
  startController,
}) => {
  await using registry = await StandInRegistry.start();
  for (const tag of ['9f3c', '1.0.0']) registry.push('cart', tag, new Date(0));
  registry.push('web', ['0.9.0', '1.0.0']);
  const settings = { 'update-strategy': 'newest-build', platforms: 'linux/amd64' };
  const cart = following('cart', `${registry.host}/cart`, settings);
  const web = following('web', `${registry.host}/web`, { 'ignore-tags': '1.0.0' });
  await cluster.apply(cart, web);
  await startController({ args: ['--controllers=argocd', `--application-namespaces=${namespace}`] });

  const imageOf = async (name: string) =>
    (await cluster.until(ref('ApplicationReport', name), (live) => live.status?.images, 'images')).status
      .images[0];
  expect(await imageOf('cart')).toMatchObject({ phase: 'Failed', faults: [{ reason: 'BuildOrderUnknown' }] });
  expect(parametersOf(await cluster.get(cart))).toEqual({});

  await cluster.untilEvent(web, /RollingBack: .*web:1.0.0 is in use, but is left out.*0.9.0 was chosen/);
  expect(await imageOf('web')).toMatchObject({ chosen: '0.9.0', passedOver: [{ tag: '1.0.0' }] });
});
