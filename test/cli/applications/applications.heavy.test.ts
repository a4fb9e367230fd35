import { argoCrds } from '../../../lab/argocd.ts';
import {
  argoTest,
  grant,
  imageUpdater,
  ownCrds,
  parametersOf,
  untilParameter,
} from '../../controllers/argocd/support.ts';
import { deployment, expect, manifest } from '../../support/index.ts';
import { tenantRights } from '../../ui/support.ts';
import { rows, type User, users, userWith, watching } from '../support.ts';
import {
  applicationSetCrd,
  failingApplications,
  reportOf,
  shop,
  untilReport,
  withMetadata,
} from './support.ts';

const test = argoTest(async () => [...argoCrds, applicationSetCrd, ...(await ownCrds('imageupdaters'))]);

const SUSPEND = 'fairlead.dev/suspend';
const json = async (user: User, line: string) => JSON.parse((await user(`${line} --json`)).stdout);

test('a failing update shows with its fix, also after its events are gone and after a restart', async ({
  cluster,
  git,
  controller,
}) => {
  const { apps, sync } = await failingApplications(cluster, git);
  const { tenant } = await users(cluster);
  const before = await tenant('get app');
  expect(rows(before.stdout).slice(0, 5)).toEqual([
    'NAME | REVISION | SYNC | HEALTH | SUSPENDED | READY | MESSAGE',
    expect.stringMatching(/^image \| - \| Synced \| Healthy \| False \| False \| cart: .*404.*Check that/),
    expect.stringMatching(/^login .* False \| .*Argo CD has no credentials .*Use git:secret:/),
    expect.stringMatching(/^secret .* False \| cart: .*may not use Secret\/NS-vault\/login\. Ask/),
    expect.stringMatching(/^strategy .* False \| cart: "<b>newest<\/b>.* is not an update strategy\. Use/),
  ]);
  expect([before.stderr, before.stdout.includes('\x1b')]).toEqual(['', false]);

  await controller.daemon.stop();
  await cluster.delete(...(await cluster.list('Event')));
  const [stopped, traced, access] = await Promise.all([
    tenant('get app'),
    json(tenant, 'trace app image login secret strategy'),
    json(tenant, 'access'),
  ]);
  expect(stopped).toEqual(before);
  const reasons = ['NotFound', 'AuthenticationFailed', 'AccessDenied', 'InvalidSpec'];
  expect(traced.items).toMatchObject(
    reasons.map((reason) => ({
      object: { summary: { state: 'failed', updates: { images: [{ phase: 'Failed', current: '1.0.0' }] } } },
      causes: [{ reason, fix: expect.any(String) }],
    })),
  );
  const suggested = traced.items[2].causes[0].grant;
  expect(access.refused).toMatchObject([{ from: { kind: 'Application', name: 'secret' }, grant: suggested }]);

  await controller.daemon.start();
  const checked = await Promise.all(
    Object.keys(apps).map((name) => tenant(`reconcile application/${name} --json`)),
  );
  expect(checked.map(({ code, stdout }) => [code, JSON.parse(stdout).items[0].summary.reason])).toEqual(
    reasons.map((reason) => [1, reason]),
  );
  expect(await tenant('get app')).toEqual(before);

  await cluster.apply(JSON.parse(JSON.stringify(suggested).replaceAll('NS', cluster.namespace)));
  await sync(apps.secret, '1.1.0');
  await untilReport(cluster, apps.secret, 'True');
  const [failing, after] = await Promise.all([
    json(tenant, 'get app --status-selector ready=false'),
    json(tenant, 'access'),
  ]);
  expect([failing.items.map(({ name }: { name: string }) => name), after.refused]).toEqual([
    ['image', 'login', 'strategy'],
    [],
  ]);
});

test('reconcile waits until the image runs, and every view then shows it', async ({ cluster }) => {
  const { app, deploy, sync, image, registry } = await shop(cluster);
  const { tenant } = await users(cluster);
  const store = app('shop');
  await deploy(store);
  const watcher = watching(cluster.kubeconfig, 'app', '-n', cluster.namespace);
  await expect
    .poll(() => watcher.lines().at(-1))
    .toMatchObject({ updates: { images: [{ phase: 'Deploying' }] } });

  const waiting = tenant('reconcile app/shop');
  await cluster.until(
    reportOf(store),
    ({ status }) => JSON.stringify(status).includes('handledRequests'),
    'the request',
  );
  await sync(store, '1.1.0');
  expect(await waiting).toMatchObject({
    code: 0,
    stdout: '✔ Application/NS/shop: Healthy, Synced. Running cart 1.1.0\n',
  });
  await expect.poll(() => watcher.lines().at(-1)).toMatchObject({ state: 'ready' });

  const { namespace } = cluster;
  const resources = [{ group: 'apps', version: 'v1', kind: 'Deployment', namespace, name: 'cart' }];
  const [workload] = await cluster.apply(deployment('cart', `${image}:1.1.0`));
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'Deployment', name: 'cart', uid: workload?.metadata.uid },
  ];
  const containers = [{ name: 'cart', image: `${image}:1.1.0` }];
  await cluster.apply(
    manifest('v1', 'ServiceAccount', 'default'),
    manifest('v1', 'Pod', 'cart-1', { spec: { containers } }, { ownerReferences }),
  );
  await cluster.patch(store, { status: { resources } });
  const [listed, traced, tree] = await Promise.all([
    tenant('get app'),
    tenant('trace pod/cart-1'),
    tenant('tree app shop'),
  ]);
  expect(rows(listed.stdout).at(-1)).toMatch(
    /^shop \| cart \| Current \| 1.1.0 \| 1.1.0 \| the Helm parameter image.tag in spec.source \| passed over: 2.0.0 is outside 1.x$/,
  );
  expect(traced.stdout).toMatch(
    /Applied by Application\/NS\/shop ✔.*Argo CD +Healthy, Synced.*phase +✔ Current.*chosen +1.1.0\n +passed over +2.0.0 is outside 1.x\n +set in +.*image.tag/s,
  );
  expect(tree.stdout).toMatch(
    /^Application\/NS\/shop ✔\n├── image cart ✔ Current 1.1.0\n└── Deployment\/NS\/cart /,
  );

  registry.push('cart', '1.2.0');
  await untilParameter(cluster, store, 'image.tag', '1.2.0');
  const unsynced = await tenant('reconcile app/shop --timeout 3s');
  expect([unsynced.code, unsynced.stdout + unsynced.stderr]).toEqual([
    1,
    expect.stringContaining('gave up after 3s'),
  ]);
});

test('suspend holds for an Application that an ApplicationSet generates, and resume ends it', async ({
  cluster,
}) => {
  const { app, deploy, sync, registry } = await shop(cluster);
  const { tenant } = await users(cluster);
  const template = { metadata: { annotations: { [SUSPEND]: 'true' } } };
  const sets = await cluster.apply(
    manifest('argoproj.io/v1alpha1', 'ApplicationSet', 'shops', { spec: {} }),
    manifest('argoproj.io/v1alpha1', 'ApplicationSet', 'frozen', { spec: { template } }),
  );
  const [shops, frozen] = sets.map(({ apiVersion, kind, metadata: { name, uid = '' } }) => ({
    ownerReferences: [{ apiVersion, kind, name, uid }],
  }));
  const [own, generated] = [app('own'), withMetadata(app('generated'), { ...shops })];
  const held = withMetadata(app('held'), { ...frozen, ...template.metadata });
  const witness = app('witness', {}, { namespace: await cluster.addNamespace('team-a') });
  await Promise.all([own, generated, held, witness].map((one) => deploy(one)));
  await deploy({ ...own, metadata: { name: 'plain' } });
  for (const one of [own, generated]) await sync(one, '1.1.0');
  for (const one of [own, generated]) await untilReport(cluster, one, 'True');
  await untilReport(cluster, held, 'Unknown', 'Suspended');

  const suspended = await json(tenant, 'suspend app --all');
  expect(suspended.items).toMatchObject(
    ['generated', 'held', 'own'].map((name) => ({ name, ok: true, summary: { state: 'suspended' } })),
  );
  for (const one of [own, generated]) await untilReport(cluster, one, 'Unknown', 'Suspended');
  // An ApplicationSet would remove it from there.
  expect((await cluster.get(generated)).metadata.annotations).not.toHaveProperty([SUSPEND]);
  registry.push('cart', '1.2.0');
  await untilParameter(cluster, witness, 'image.tag', '1.2.0');
  const [refused, plain, templated] = await Promise.all([
    tenant('reconcile app generated'),
    tenant('suspend app plain'),
    tenant('resume app held'),
  ]);
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Run: fairlead resume application generated -n NS'),
  });
  expect(plain).toMatchObject({ code: 1, stdout: expect.stringContaining('follows no image of it') });
  expect(templated).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('by the template of ApplicationSet/NS/frozen'),
  });
  for (const one of [own, generated]) expect(parametersOf(await cluster.get(one))['image.tag']).toBe('1.1.0');

  const resuming = tenant('resume app own generated --wait');
  for (const one of [own, generated]) await sync(one, '1.2.0');
  expect(await resuming).toMatchObject({
    code: 0,
    stdout: ['own', 'generated']
      .map((name) => `✔ Application/NS/${name}: resumed; Healthy, Synced. Running cart 1.2.0\n`)
      .join(''),
  });
});

test("an ImageUpdater's owner and a team each see their part, with rights only at home", async ({
  cluster,
}) => {
  const { app, deploy, sync, image } = await shop(cluster);
  const { admin, tenant: owner } = await users(cluster);
  const team = await cluster.addNamespace('shop');
  const rights = tenantRights(cluster, ['get', 'list', 'watch', 'patch']).map((one) =>
    withMetadata(one, { namespace: team }),
  );
  await cluster.apply(
    ...JSON.parse(JSON.stringify(rights).replaceAll(`"${cluster.namespace}"`, `"${team}"`)),
  );
  const developer = userWith(await cluster.kubeconfigFor('tenant', team), cluster);
  const store = { ...app('store'), metadata: { name: 'store', namespace: team } };
  const refs = (updateStrategy: string) => ({
    applicationRefs: [{ namePattern: '*', images: [{ alias: 'cart', imageName: `${image}:1.x` }] }],
    commonUpdateSettings: { updateStrategy },
  });
  const updater = (strategy: string) =>
    imageUpdater('shops', refs(strategy), { 'fairlead.dev/application-namespaces': team });
  await deploy(store);
  await cluster.apply(
    grant(team, cluster.namespace, { kind: 'Application', name: '*', access: 'write' }),
    updater('best'),
  );
  expect(await owner('reconcile imageupdater shops')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/NS-shop\/store: cart: "best" is not an update strategy/),
  });

  await cluster.apply(updater('semver'));
  const waiting = owner('reconcile imageupdater/shops');
  await sync(store, '1.1.0');
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringContaining('Following 1 image') });

  expect((await owner('suspend imageupdater shops')).code).toBe(0);
  await untilReport(cluster, store, 'Unknown', 'Suspended');
  const [listed, traced, tree, seen, resumed] = await Promise.all([
    admin('get imageupdater'),
    admin('trace imageupdater/shops'),
    owner('tree imageupdater shops'),
    json(developer, 'get app'),
    developer('resume app store'),
  ]);
  expect(rows(listed.stdout)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^shops \| .* \| True \| Unknown \| its image updates are suspended$/),
      expect.stringMatching(/^NS-shop\/store \| cart \| Current \(suspended\) \| 1.1.0/),
    ]),
  );
  expect(traced.stdout).toMatch(
    /Updates Application\/NS-shop\/store ‖ suspended.*Follows .*fairlead resume imageupdater shops/s,
  );
  expect(tree.stdout).toContain('Applications that you may not list');
  expect(seen).toMatchObject({
    items: [{ state: 'suspended', updates: { suspendedBy: { name: 'shops' } } }],
    forbidden: [],
  });
  expect(resumed).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('suspended by ImageUpdater/NS/shops'),
  });
  expect(await owner('resume imageupdater shops')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('resumed; Following'),
  });
});

test('without a report that it can trust, no command calls an Application green', async ({
  cluster,
  controller,
}) => {
  const { app, deploy, sync } = await shop(cluster);
  const { admin } = await users(cluster);
  const [store, dry] = [
    app('shop'),
    withMetadata(app('dry'), { annotations: { 'fairlead.dev/dry-run': 'true' } }),
  ];
  await Promise.all([deploy(store), deploy(dry)]);
  await sync(store, '1.1.0');
  await untilReport(cluster, store, 'True');
  const [role, binding] = tenantRights(cluster, []);
  await cluster.apply(
    { ...role, rules: [{ apiGroups: ['argoproj.io'], resources: ['*'], verbs: ['*'] }] },
    binding,
  );
  const limited = userWith(await cluster.kubeconfigFor('tenant'), cluster);
  const reasonsFor = async (user: User) => {
    const { items }: { items: Array<{ ready: string; reason: string }> } = await json(user, 'get app');
    return items.map(({ ready, reason }) => `${ready} ${reason}`);
  };
  const [unreadable, blind, dryRun] = await Promise.all([
    limited('get app shop'),
    limited('reconcile app shop'),
    admin('reconcile app dry'),
  ]);
  expect(unreadable.stdout).toMatch(
    /Unknown +you may not read the report on its images. Ask for the right to list/,
  );
  expect(unreadable.stderr).toBe('note: you may not list ApplicationReport in NS\n');
  expect(blind).toMatchObject({ code: 1, stdout: expect.stringContaining('you may not read the report') });
  expect(dryRun).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Dry run: would update cart 1.1.0'),
  });

  await controller.daemon.stop();
  await cluster.patch(store, { spec: { source: { path: 'moved' } } });
  await cluster.delete(reportOf(dry));
  expect(await reasonsFor(admin)).toEqual(['Unknown ReportMissing', 'Unknown Progressing']);

  const crds = await ownCrds('applicationreports');
  await cluster.delete(...crds);
  for (const crd of crds) await cluster.untilGone(crd);
  await expect
    .poll(() => reasonsFor(admin))
    .toEqual(['Unknown ReportCRDMissing', 'Unknown ReportCRDMissing']);
  expect(await admin('reconcile app shop')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Run "fairlead install" again'),
  });
  await cluster.apply(...crds);
  await controller.daemon.start();
});
