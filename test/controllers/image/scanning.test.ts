import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import {
  conditionIn,
  expect,
  imagePolicy,
  imageRepository,
  manifest,
  pullSecret,
  secret,
  test,
} from '../../support/index.ts';

const versions = (amount: number) => Array.from({ length: amount }, (_, index) => `1.0.${1000 + index}`);

test('a new tag reaches the policy through a watch, also after a restart', async ({
  cluster,
  registry,
  controller,
}) => {
  const [source, policy] = [imageRepository('cart', registry.image('cart')), imagePolicy('cart')];
  await registry.push('cart', ['3.2.0', 'latest', 'sha256-0a.sig']);
  await cluster.apply(policy);
  expect(await cluster.untilFailed(policy, 'DependencyNotReady')).toMatch("doesn't exist");

  await cluster.apply(source);
  expect((await cluster.untilReady(source)).status).toMatchObject({
    canonicalImageName: registry.image('cart'),
    lastScanResult: { tagCount: 2, latestTags: ['latest', '3.2.0'] },
  });
  await cluster.untilReady(policy, { revision: '3.2.0' });
  await registry.push('cart', '3.2.1');
  const { status } = await cluster.untilReady(policy, { revision: '3.2.1' });
  expect(status?.latestRef).toEqual({ name: registry.image('cart'), tag: '3.2.1' });
  expect(status?.observedPreviousRef).toMatchObject({ tag: '3.2.0' });

  await controller.daemon.stop();
  await cluster.patch(policy, { spec: { policy: { semver: { range: '<3.2.1' } } } });
  await controller.daemon.start();
  await cluster.untilReady(policy, { revision: '3.2.0' });
  await cluster.patch(source, { spec: { exclusionList: ['^3\\.2\\.0$'] } });
  expect(await cluster.untilFailed(policy, 'Failure')).toMatch('accepts no tag');
});

test('the best of 1,200 tags is chosen, and stands until the registry confirms that it is gone', async ({
  cluster,
  proxy,
}) => {
  await using registry = await StandInRegistry.start({ auth: 'token' });
  const front = await proxy(`http://${registry.host}`);
  registry.push('cart', versions(1200));
  const [source, policy] = [imageRepository('cart', `${front.host}/cart`), imagePolicy('cart')];
  await cluster.apply(source, policy);
  await cluster.untilReady(policy, { revision: '1.0.2199' });

  front.inject({ status: 500 }, { when: /last=/ });
  await cluster.reconcile(source);
  expect(await cluster.untilFailed(source, 'ReadOperationFailed')).toMatch('500');
  const standing = await cluster.reconcile(policy);
  expect([conditionIn(standing, 'Ready')?.status, standing.status?.latestRef]).toMatchObject([
    'True',
    { tag: '1.0.2199' },
  ]);

  front.clearFaults();
  registry.unlisted.add('1.0.2199');
  await cluster.reconcile(source);
  const kept = await cluster.until(policy, (live) =>
    conditionIn(live, 'Ready')?.message.includes('does not list'),
  );
  expect(kept.status?.latestRef).toMatchObject({ tag: '1.0.2199' });
  expect(kept.status).not.toHaveProperty('observedPreviousRef');

  registry.deleteTag('cart', '1.0.2199');
  await cluster.requestReconcile(policy);
  await cluster.untilReady(policy, { revision: '1.0.2198' });
});

test('a wrong password or an absent registry fails only its own object', async ({
  cluster,
  registry,
  proxy,
  gitea,
}) => {
  const closed = registry.private();
  const image = closed.image('cart');
  await closed.push('cart', '1.0.0');
  const down = await proxy(gitea.url);
  down.inject('reset');
  const [good, wrong, anonymous, unreachable, tagged] = [
    imageRepository('good', image, { serviceAccountName: 'puller' }),
    imageRepository('wrong', image, { secretRef: { name: 'wrong' } }),
    imageRepository('anonymous', image),
    imageRepository('unreachable', down.through(image)),
    imageRepository('tagged', `${image}:1.0.0`),
  ];
  await cluster.apply(
    pullSecret('pull', closed.dockerConfig()),
    manifest('v1', 'ServiceAccount', 'puller', { imagePullSecrets: [{ name: 'pull' }] }),
    secret('wrong', { ...closed.credentials, password: 'not-the-password' }),
    good,
  );
  await cluster.untilReady(good);
  await cluster.apply(wrong, anonymous, unreachable, tagged, imagePolicy('wrong'));

  expect(await cluster.untilFailed(wrong)).toMatch(
    /401.*Check the user name and password in the Secret wrong/,
  );
  expect(await cluster.untilFailed(anonymous)).toMatch('name a pull Secret in spec.secretRef');
  expect(await cluster.untilFailed(unreachable)).toMatch(/cannot reach.*Check the address/);
  expect(await cluster.untilFailed(tagged, 'ImageURLInvalid')).toMatch('Remove ":1.0.0"');
  await cluster.untilFailed(imagePolicy('wrong'), 'DependencyNotReady', /401/);
  expect(conditionIn(await cluster.reconcile(good), 'Ready')?.status).toBe('True');

  await cluster.apply(secret('wrong', closed.credentials));
  await cluster.untilReady(imagePolicy('wrong'), { revision: '1.0.0' });
});

test("another namespace's policy needs accessFrom, and follows a change in it at once", async ({
  cluster,
  registry,
}) => {
  const namespace = await cluster.addNamespace('team', { team: 'shop' });
  await registry.push('cart', '1.0.0');
  const source = imageRepository('cart', registry.image('cart'));
  const policy = imagePolicy(
    'cart',
    { imageRepositoryRef: { name: 'cart', namespace: cluster.namespace } },
    { namespace },
  );
  await cluster.apply(source, policy);
  expect(await cluster.untilFailed(policy, 'AccessDenied')).toMatch('spec.accessFrom');

  const admit = (team: string) =>
    cluster.patch(source, { spec: { accessFrom: { namespaceSelectors: [{ matchLabels: { team } }] } } });
  await admit('shop');
  await cluster.untilReady(policy, { revision: '1.0.0' });
  await admit('bank');
  await cluster.untilFailed(policy, 'AccessDenied');
});

test('many ImageRepositories of one image share their scans', async ({ cluster }) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const sources = Array.from({ length: 12 }, (_, index) =>
    imageRepository(`cart-${index}`, `${registry.host}/cart`),
  );
  await Promise.all(sources.map((source) => cluster.apply(source)));
  await Promise.all(sources.map((source) => cluster.untilReady(source)));
  // One for all; on a slow machine, also the one that catches up.
  expect(registry.requests.length).toBeLessThanOrEqual(2);
});

test('a policy that is applied just before its ImageRepository raises no alert', async ({ cluster }) => {
  await using registry = await StandInRegistry.start({ delayMs: 300 });
  registry.push('cart', '1.0.0');
  const policy = imagePolicy('cart');
  await cluster.apply(policy);
  await cluster.until(policy, ({ metadata }) => metadata.finalizers);
  await cluster.apply(imageRepository('cart', `${registry.host}/cart`));
  await cluster.untilEvent(policy, 'Succeeded');
  expect((await cluster.events(policy)).map(({ reason }) => reason)).toEqual(['Succeeded']);
});
