import { KubeClient } from '../../../lab/kube-client.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { automation, fleet, follow, marked } from '../../controllers/image/automation/story.ts';
import { app, creating, isNamespaceActive } from '../../controllers/kustomize/support.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  gitRepository,
  imageOf,
  imagePolicy,
  imageRepository,
  labTest,
  manifest,
  namespace,
  ref,
  secret,
} from '../../support/index.ts';
import { grant, team, test } from './support.ts';

const following = (namespaces: string) => ({ annotations: { 'fairlead.dev/policy-namespaces': namespaces } });
const fleetIn = (owner: string) => ({ kind: 'GitRepository', name: 'fleet', namespace: owner });

/** A team's Kustomization of the GitRepository `fleet` in the namespace `owner`. */
function teamApp(name: string, home: string, owner: string, spec = {}, meta = {}): KubeObject {
  const defaults = { sourceRef: fleetIn(owner), serviceAccountName: 'deployer', targetNamespace: home };
  return app(name, { ...defaults, ...spec }, { namespace: home, ...meta });
}

function policyOn(image: string, owner: string, home: string, range = '>=0.0.0'): KubeObject {
  const spec = { imageRepositoryRef: { name: image, namespace: owner }, policy: { semver: { range } } };
  return imagePolicy(image, spec, { namespace: home });
}

test("the platform's automation follows every team's policies, on the images that the platform shares", async ({
  cluster,
  git,
  registry,
}) => {
  const [platform, later] = [cluster.namespace, cluster.name('team-later')];
  const guest = await cluster.addNamespace('guest');
  const unmoved =
    marked('1.0.0', `${guest}:web:tag`) + marked('1.0.0', `${later}:vault:tag`).replace('tag', 'v');
  await git.push({ 'later.yaml': marked('1.0.0', `${later}:web:tag`), 'unmoved.yaml': unmoved });
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: guest });
  const bot = automation({}, following(cluster.name('team-*')));
  await cluster.apply(
    ...['web', 'vault'].map((name) => imageRepository(name, registry.image('web'))),
    grant(cluster.name('team-*'), [{ kind: 'ImageRepository', name: 'web' }]),
    ...fleet(git),
    bot,
  );
  await cluster.untilReady(bot);

  const refused = [policyOn('vault', platform, later), policyOn('vault', platform, guest)];
  await cluster.apply(namespace(later), ...refused, policyOn('web', platform, later));
  await cluster.untilEvent(bot, 'pushed commit');
  for (const policy of refused)
    await cluster.untilFailed(policy, 'AccessDenied', /may not use ImageRepository/);
  expect([await git.read('later.yaml'), await git.read('unmoved.yaml')]).toEqual([
    marked('1.1.0', `${later}:web:tag`),
    unmoved,
  ]);
});

test("a team pushes with the platform's credentials, and can neither read nor deploy them", async ({
  cluster,
  git,
  registry,
}) => {
  const [platform, a] = [cluster.namespace, await team(cluster, 'a')];
  await git.push({
    [`${a}/web.yaml`]: marked('1.0.0', `${a}:web:tag`),
    [`${a}/shop/cart.yaml`]: configMap('cart', { seen: '${password}' }),
  });
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: a });
  const bot = automation({ sourceRef: fleetIn(platform), update: { path: a } }, { namespace: a });
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: `${platform}/fleet`, optional: true }] };
  const shop = teamApp('shop', a, platform, { path: `${a}/shop`, postBuild });
  const own = gitRepository('own', git.url, { secretRef: { name: 'fleet' } }, { namespace: a });
  const writing = { kind: 'GitRepository', name: 'fleet', access: 'write', paths: ['{namespace}'] };
  await cluster.apply(...fleet(git), grant(a, [writing]), bot, shop, own);

  await cluster.untilEvent(bot, 'pushed commit');
  expect(await git.read(`${a}/web.yaml`)).toContain('1.1.0');
  await cluster.untilFailed(shop, 'AccessDenied', /may not use Secret/);
  await cluster.untilFailed(own, undefined, new RegExp(`the Secret ${a}/fleet doesn't exist`));
  const asTeam = new KubeClient({ ...cluster.address, token: await cluster.tokenFor('deployer', a) });
  expect(await asTeam.list({ apiVersion: 'v1', kind: 'Secret', namespace: a })).toEqual([]);
  await expect(asTeam.get(secret('fleet', {}, { namespace: platform }))).rejects.toThrow('forbidden');
  asTeam.close();
});

test("one tenant's environments share a repository, an automation and a scan, and follow their own policies", async ({
  cluster,
  git,
  registry,
}) => {
  const home = await cluster.addNamespace('shop');
  const [staging, production] = [await team(cluster, 'shop-staging'), await team(cluster, 'shop-production')];
  const outsider = await team(cluster, 'blog');
  const image = registry.image('web');
  const overlay = (name: string) =>
    `resources: [../base]\nimages:\n- name: ${image}\n  ${marked('1.0.0', `${name}:web:tag`).replace('tag', 'newTag')}`;
  await registry.push('web', ['1.1.0', '2.0.0-rc.1'], { notify: false });
  await git.push({
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': deployment('web', image, { replicas: 0 }),
    'staging/kustomization.yaml': overlay(staging),
    'production/kustomization.yaml': overlay(production),
  });
  const shared = [
    { kind: 'GitRepository', name: 'fleet' },
    { kind: 'ImageRepository', name: 'web' },
  ];
  const refused = [teamApp('staging', outsider, home), policyOn('web', home, outsider)];
  await cluster.apply(
    ...fleet(git, { namespace: home }),
    imageRepository('web', image, {}, { namespace: home }),
    grant(`${home}-*`, shared, home),
    ...[staging, production].map((owner) => grant(home, [{ kind: 'ImagePolicy', name: '*' }], owner)),
    policyOn('web', home, staging, '>=1.0.0-0'),
    policyOn('web', home, production, '1.x'),
    automation({}, { namespace: home, ...following(`${home}-*`) }),
    teamApp('staging', staging, home),
    teamApp('production', production, home),
    ...refused,
  );

  for (const [name, tag] of Object.entries({ [staging]: '2.0.0-rc.1', [production]: '1.1.0' }))
    await cluster.until(ref('Deployment', 'web', name), (live) => imageOf(live) === `${image}:${tag}`);
  for (const object of refused) await cluster.untilFailed(object, 'AccessDenied');
  expect(await cluster.names('Deployment', outsider)).toEqual([]);
});

test("a team builds its folder on the shared base, and no route leads to another team's", async ({
  cluster,
  git,
}) => {
  const [platform, a, b] = [cluster.namespace, await team(cluster, 'a'), await team(cluster, 'b')];
  const theirs = `../../${b}`;
  const routes = {
    base: { resources: [theirs] },
    file: { resources: [`${theirs}/own.yaml`] },
    generator: { configMapGenerator: [{ name: 'copy', files: [`${theirs}/own.yaml`] }] },
    patch: { resources: ['../../base'], patches: [{ path: `${theirs}/own.yaml` }] },
    component: { components: [theirs] },
  };
  await git.push({
    'base/kustomization.yaml': { resources: ['cart.yaml'] },
    'base/cart.yaml': configMap('cart'),
    ...Object.fromEntries(
      [a, b].flatMap((name) => [
        [`${name}/kustomization.yaml`, { resources: ['../base', 'own.yaml'] }],
        [`${name}/own.yaml`, configMap(name)],
      ]),
    ),
    ...Object.fromEntries(
      Object.entries(routes).map(([name, file]) => [`${a}/${name}/kustomization.yaml`, file]),
    ),
    [`${a}/link`]: { symlink: `../${b}` },
  });
  const building = (name: string, path: string, spec = {}) => teamApp(name, a, platform, { path, ...spec });
  const include = [{ repository: { name: 'fleet' }, fromPath: b }];
  const denied = [
    building('path', b),
    building('dots', `${a}/../${b}`),
    building('optional', a, { components: [`../${b}/gone`], ignoreMissingComponents: true }),
    ...Object.keys(routes).map((name) => building(name, `${a}/${name}`)),
  ];
  const [link, including] = [
    building('link', `${a}/link`),
    gitRepository('own', git.url, { include }, { namespace: a }),
  ];
  const allowed = [a, b].map((name) => teamApp('own', name, platform, { path: name }));
  const reading = { kind: 'GitRepository', name: 'fleet', paths: ['base', '{namespace}'] };
  await cluster.apply(
    ...fleet(git),
    grant(`${platform}-*`, [reading]),
    ...allowed,
    ...denied,
    link,
    including,
  );

  for (const object of allowed) await cluster.untilReady(object);
  for (const object of denied)
    await cluster.untilFailed(object, 'AccessDenied', new RegExp(`may not use "${b}`));
  await cluster.untilFailed(link, 'ArtifactFailed', /is not in the source/);
  await cluster.untilFailed(including, undefined, new RegExp(`GitRepository/${a}/fleet`));
  expect([await cluster.names('ConfigMap', a), await cluster.names('ConfigMap', b)]).toEqual([
    ['cart', a],
    ['cart', b],
  ]);
});

test('a Grant that is narrowed or deleted stops reconciling without pruning anything', async ({
  cluster,
  git,
}) => {
  const [platform, a] = [cluster.namespace, await team(cluster, 'a')];
  await git.push({ 'shop/cart.yaml': configMap('cart'), 'shop/extra/promo.yaml': configMap('promo') });
  const shop = teamApp('shop', a, platform);
  const sharing = (...paths: string[]) => grant(a, [{ kind: 'GitRepository', name: 'fleet', paths }]);
  await cluster.apply(shop);
  const whileMissing = await cluster.untilFailed(shop, 'AccessDenied');
  await cluster.apply(...fleet(git));
  await cluster.untilReady(ref('GitRepository', 'fleet'));
  await cluster.reconcile(shop);
  expect(await cluster.untilFailed(shop, 'AccessDenied')).toBe(whileMissing);

  // A refusal is not retried and the interval is an hour, so only the watch on Grants can do this.
  await cluster.apply(sharing('shop'));
  await cluster.untilReady(shop);
  await cluster.apply(sharing('shop/cart.yaml'));
  await cluster.untilFailed(shop, 'AccessDenied', /may not use "shop/);
  await cluster.delete(sharing('shop'));
  await cluster.untilFailed(shop, 'AccessDenied', /may not use .* in GitRepository.*Ask the owner/);
  const revision = await git.push({ 'shop/cart.yaml': null, 'shop/new.yaml': configMap('new') });
  await cluster.untilReady(ref('GitRepository', 'fleet'), { revision });
  await cluster.reconcile(shop);
  expect(await cluster.names('ConfigMap', a)).toEqual(['cart', 'promo']);
});

test('a Secret is shared only by a valid Grant with its exact name', async ({ cluster, git }) => {
  const [platform, a] = [cluster.namespace, await team(cluster, 'a')];
  await git.push({ 'shop/cart.yaml': configMap('cart', { made: '${region}-${licence}' }) });
  const substituteFrom = [
    { kind: 'ConfigMap', name: `${platform}/vars` },
    { kind: 'Secret', name: `${platform}/keys` },
  ];
  const shop = teamApp('shop', a, a, { postBuild: { substituteFrom } });
  const sharing = (name: string) =>
    grant(a, [
      { kind: 'ConfigMap', name: 'v*' },
      { kind: 'Secret', name },
    ]);
  const values = [configMap('vars', { region: 'north' }), secret('keys', { licence: 'first' })];
  await cluster.apply(...values, sharing('k*'), ...fleet(git, { namespace: a }), shop);
  expect(await cluster.untilFailed(sharing(''), 'InvalidGrant')).toMatch(/spec\.resources\[1\].*exact name/);
  await cluster.untilFailed(shop, 'AccessDenied', /may not use ConfigMap/);
  await cluster.apply(sharing('other'));
  await cluster.untilFailed(shop, 'AccessDenied', /may not use Secret/);

  await cluster.apply(sharing('keys'));
  expect(conditionIn(await cluster.untilReady(sharing('')), 'Ready')?.message).toBe('Shares 2 resources');
  await cluster.untilReady(shop);
  expect((await cluster.get(ref('ConfigMap', 'cart', a))).data).toEqual({ made: 'north-first' });
});

test("another team's status neither keeps a granted namespace nor causes an overlap", async ({
  cluster,
  git,
}) => {
  const [platform, a, b] = [cluster.namespace, await team(cluster, 'a'), await team(cluster, 'b')];
  const preview = `${a}--preview`;
  const spec = { to: { namespaces: [a] }, names: ['{namespace}--*'], clusterRole: 'admin' };
  const into = (name: string, targetNamespace: string) =>
    teamApp(name, a, platform, { path: 'shop', targetNamespace }, creating);
  const shop = into('shop', preview);
  const claiming = teamApp('claiming', b, platform, { suspend: true });
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(claiming);
  const entries = [`_${preview}__Namespace`, `${preview}_cart__ConfigMap`].map((id) => ({ id, v: 'v1' }));
  await cluster.patch(claiming, { status: { inventory: { entries } } }, { subresource: 'status' });
  await cluster.apply(
    manifest('fairlead.dev/v1', 'NamespaceGrant', cluster.name('teams'), { spec }),
    grant(a, [{ kind: 'GitRepository', name: 'fleet' }]),
    ...fleet(git),
    shop,
  );

  expect(conditionIn(await cluster.untilReady(shop), 'SoleOwner')).toBeUndefined();
  await cluster.delete(shop);
  await cluster.untilGone(shop);
  expect(await isNamespaceActive(cluster, preview)).toBe(false);
});

test('a NamespaceGrant does not create an admin namespace', async ({ cluster, git }) => {
  const [platform, a] = [cluster.namespace, await team(cluster, 'a')];
  const spec = { to: { namespaces: [a] }, names: ['{namespace}--*'], clusterRole: 'admin' };
  const climbing = teamApp(
    'climbing',
    a,
    platform,
    { path: 'shop', targetNamespace: `${a}--my-system` },
    creating,
  );
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(
    manifest('fairlead.dev/v1', 'NamespaceGrant', cluster.name('teams'), { spec }),
    grant(a, [{ kind: 'GitRepository', name: 'fleet' }]),
    ...fleet(git),
    climbing,
  );

  await cluster.untilFailed(climbing, 'AccessDenied', /--admin-namespaces/);
  expect(await isNamespaceActive(cluster, `${a}--my-system`)).toBe(false);
});

labTest({ controller: false })(
  'a Grant warns that its paths restrict nothing while cross-namespace references are allowed',
  async ({ cluster, startController }) => {
    await startController({ args: ['--controllers=source'] });
    const sharing = (more = {}) => grant('team-*', [{ kind: 'GitRepository', name: 'fleet', ...more }]);
    await cluster.apply(sharing({ paths: ['base'] }));
    expect(conditionIn(await cluster.untilReady(sharing()), 'PathsEnforced')).toMatchObject({
      status: 'False',
      reason: 'ReferencesOpen',
    });
    await cluster.apply(sharing());
    expect(conditionIn(await cluster.untilReady(sharing()), 'PathsEnforced')).toBeUndefined();
  },
);
