import { once } from 'node:events';
import { type ApplicationOptions, application, argoCrds, reportAsArgo } from '../../../lab/argocd.ts';
import { fairleadCrds } from '../../../lab/controller.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import type { ReportStatus } from '../../../src/api/application-report.ts';
import { reflectsInputs } from '../../../src/api/application-requests.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { type Cluster, conditionIn, expect, labTest, ref, secret } from '../../support/index.ts';
import { alert, alertsAreLive, jsonIn, provider, standInServer } from '../notification/support.ts';
import { grant, imageUpdater, parametersOf, reasonsOf, untilParameter } from './support.ts';

const PLURALS = /^(applicationreports|imageupdaters|grants|alerts|providers|receivers)\./;
const SUSPEND = 'fairlead.dev/suspend';

const test = labTest({
  args: ({ prefix }) => [
    '--controllers=argocd,notification',
    '--multi-tenant',
    '--argocd-interval=300ms',
    '--rate-limit-interval=100ms',
    `--application-namespaces=/${prefix}-[0-9]+/,*-team-?`,
  ],
  privateCluster: {
    controllerManager: false,
    crds: async () => [
      ...argoCrds,
      ...(await fairleadCrds()).filter(({ metadata }) => PLURALS.test(metadata.name)),
    ],
  },
});

const reportOf = ({ metadata }: KubeObject) => ref('ApplicationReport', metadata.name, metadata.namespace);

async function untilStatus(cluster: Cluster, app: KubeObject, check: (status: ReportStatus) => unknown) {
  const report = await cluster.until(reportOf(app), ({ status }) => Boolean(status && check(status)));
  return report.status as ReportStatus;
}

const untilReason = (cluster: Cluster, app: KubeObject, reason: string) =>
  untilStatus(cluster, app, ({ conditions }) => conditions?.[0]?.reason === reason);

function annotate(
  cluster: Cluster,
  target: Parameters<Cluster['patch']>[0],
  key: string,
  value: string | null,
) {
  return cluster.patch(target, { metadata: { annotations: { [key]: value } } });
}

/** Resolves once a check has begun and ended after now. */
async function checked(cluster: Cluster, app: KubeObject): Promise<ReportStatus> {
  const token = await cluster.requestReconcile(reportOf(app));
  return untilStatus(cluster, app, ({ handledRequests }) => handledRequests?.includes(token));
}

async function afterChecks(registry: StandInRegistry, name: string, checks: number): Promise<void> {
  const asked = () => registry.requests.filter((line) => line.includes(`/${name}/tags/`)).length;
  const goal = asked() + checks;
  await expect.poll(asked).toBeGreaterThanOrEqual(goal);
}

/** An Application that runs and sets 1.0.0 of its first image. */
function shop(name: string, image: string, { annotations, ...options }: ApplicationOptions = {}): KubeObject {
  return application(name, {
    annotations: { 'image-list': `cart=${image}`, ...annotations },
    source: { helm: { parameters: [{ name: 'image.tag', value: '1.0.0' }] } },
    running: [`${image}:1.0.0`],
    ...options,
  });
}

async function metricsOf({ urls }: { urls: { metrics: string } }, pattern: string): Promise<string[]> {
  const lines = (await (await fetch(`${urls.metrics}/metrics`)).text()).split('\n');
  return lines.filter((line) => line.includes(pattern) && !line.startsWith('gotk_reconcile_duration'));
}

test('each fault stays in the report with its fix until it ends, and costs one write and one event', async ({
  cluster,
  controller,
}) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const image = `${registry.host}/cart`;
  const other = await cluster.addNamespace('other');
  const apps = {
    missing: shop('missing', `${registry.host}/absent`),
    strategy: shop('strategy', image, { annotations: { 'cart.update-strategy': 'newest' } }),
    secret: shop('secret', image, { annotations: { 'cart.pull-secret': `secret:${other}/login#user` } }),
    login: shop('login', image, {
      annotations: { 'write-back-method': 'git:secret:absent' },
      source: {},
      running: [`${image}:0.9.0`],
    }),
  };
  await cluster.apply(...Object.values(apps));
  const failed = (app: KubeObject) =>
    untilStatus(cluster, app, ({ conditions }) => conditions?.[0]?.status === 'False');

  expect((await failed(apps.missing)).images).toMatchObject([
    {
      name: 'cart',
      phase: 'Failed',
      current: '1.0.0',
      faults: [{ message: expect.stringContaining('absent') }],
    },
  ]);
  expect((await failed(apps.strategy)).images?.[0]?.faults).toMatchObject([
    {
      reason: 'InvalidSpec',
      message: '"newest" is not an update strategy',
      fix: expect.stringMatching(/^Use semver/),
    },
  ]);
  expect((await failed(apps.login)).conditions?.[0]?.message).toContain('absent');
  const suggested = (await failed(apps.secret)).images?.[0]?.faults?.[0]?.grant;
  expect(suggested).toMatchObject({
    metadata: { namespace: other },
    spec: { resources: [{ name: 'login' }] },
  });

  const labels = `name="strategy",namespace="${cluster.namespace}"`;
  expect(await metricsOf(controller, 'name="strategy"')).toEqual(
    expect.arrayContaining([
      `gotk_reconcile_condition{kind="Application",${labels},type="Ready",status="False"} 1`,
      `fairlead_application_image_status{namespace="${cluster.namespace}",name="strategy",alias="cart",image="${image}",phase="Failed",reason="InvalidSpec"} 1`,
    ]),
  );

  const versions = async () =>
    (await cluster.list('ApplicationReport')).map(({ metadata }) => metadata.resourceVersion);
  const before = await versions();
  await afterChecks(registry, 'absent', 3);
  expect(await versions()).toEqual(before);
  expect(await reasonsOf(cluster, apps.strategy)).toEqual(['InvalidSpec']);

  await cluster.apply(
    secret('login', { user: 'ann:open-sesame' }, { namespace: other }),
    suggested as KubeObject,
  );
  await reportAsArgo(cluster, apps.secret, { running: [`${image}:1.0.0`] });
  const mended = await untilStatus(cluster, apps.secret, ({ images }) => images?.[0]?.phase !== 'Failed');
  expect(mended.images?.[0]).not.toHaveProperty('faults');

  await cluster.delete(...Object.values(apps));
  for (const app of Object.values(apps)) await cluster.untilGone(reportOf(app));
  await expect.poll(() => metricsOf(controller, `namespace="${cluster.namespace}"`)).toEqual([]);
});

test("a report is one Application's, says what it reflects, and goes when that is no longer followed", async ({
  cluster,
}) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const labels = { 'app.kubernetes.io/instance': 'parent' };
  const app = shop('shop', `${registry.host}/cart`, { labels });
  const [live] = await cluster.apply(app);
  const status = await untilStatus(cluster, app, ({ images }) => images?.length);
  const first = await cluster.get(reportOf(app));
  const owner = { apiVersion: app.apiVersion, kind: app.kind, name: 'shop' };
  expect(first.metadata.ownerReferences).toEqual([{ ...owner, uid: live?.metadata.uid }]);
  expect(Object.keys(first.metadata)).not.toEqual(
    expect.arrayContaining([expect.stringMatching(/^(labels|annotations|finalizers)$/)]),
  );
  expect(reflectsInputs(status, await cluster.get(app), first)).toBe(true);
  const key = 'argocd-image-updater.argoproj.io/';
  expect(reflectsInputs(status, await annotate(cluster, app, `${key}ignore-tags`, '2.*'), first)).toBe(false);

  await annotate(cluster, reportOf(app), SUSPEND, 'true');
  await untilReason(cluster, app, 'Suspended');
  await annotate(cluster, app, `${key}image-list`, null);
  await cluster.until(reportOf(app), (report) => !report.status?.conditions);
  await cluster.apply(app);
  await untilReason(cluster, app, 'Suspended');

  await cluster.delete(app);
  await cluster.apply(app);
  await untilStatus(cluster, app, ({ images, suspendedBy }) => images && !suspendedBy);
  expect((await cluster.get(reportOf(app))).metadata.uid).not.toBe(first.metadata.uid);

  await annotate(cluster, app, `${key}image-list`, null);
  await cluster.untilGone(reportOf(app));
});

test.for(['Application', 'ApplicationReport', 'ImageUpdater'] as const)(
  'a suspension on the %s stops a write that was under way, until it is removed',
  async (kind, { cluster, proxy, controller }) => {
    await using registry = await StandInRegistry.start();
    registry.push('cart', '1.0.0');
    const slow = await proxy(`http://${registry.host}`);
    const app = shop('shop', `${slow.host}/cart`);
    const updater = imageUpdater('shops', {
      applicationRefs: [{ namePattern: 'shop', useAnnotations: true }],
    });
    await cluster.apply(updater, app);
    await untilStatus(cluster, app, (status) => status.updater);
    const holder = { Application: app, ApplicationReport: reportOf(app), ImageUpdater: updater }[kind];

    const before = async () => {
      await annotate(cluster, holder, SUSPEND, 'true');
      registry.push('cart', '1.1.0');
    };
    slow.inject({ before }, { when: /tags\/list/, times: 1 });
    await untilReason(cluster, app, 'Suspended');
    expect(await checked(cluster, app)).toMatchObject({ suspendedBy: kind, images: [{ name: 'cart' }] });
    expect(parametersOf(await cluster.get(app))['image.tag']).toBe('1.0.0');
    await cluster.until(updater, (live) => /suspended/i.test(conditionIn(live, 'Ready')?.message ?? ''));
    expect(await metricsOf(controller, 'gotk_suspend_status')).toEqual(
      expect.arrayContaining([
        `gotk_suspend_status{kind="Application",name="shop",namespace="${cluster.namespace}"} 1`,
        `gotk_suspend_status{kind="ImageUpdater",name="shops",namespace="${cluster.namespace}"} ${Number(kind === 'ImageUpdater')}`,
      ]),
    );

    await annotate(cluster, holder, SUSPEND, null);
    await untilParameter(cluster, app, 'image.tag', '1.1.0');
    const series = `{image_updater_cr_name="shops",image_updater_cr_namespace="${cluster.namespace}"}`;
    await expect
      .poll(() => metricsOf(controller, series))
      .toEqual(
        [
          'applications_watched_total 1',
          'images_watched_total 1',
          'images_updated_total 1',
          'images_errors_total 0',
        ].map((sample) => `argocd_image_updater_${sample.replace(' ', `${series} `)}`),
      );
    await cluster.delete(app, updater);
    await expect.poll(() => metricsOf(controller, series)).toEqual([]);
  },
);

test('a suspension that is mistyped is a fault, and nothing is written', async ({ cluster }) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const app = shop('shop', `${registry.host}/cart`);
  await cluster.apply(app);
  await cluster.until(reportOf(app));
  await annotate(cluster, reportOf(app), SUSPEND, 'yes');
  await untilReason(cluster, app, 'InvalidAnnotation');
  registry.push('cart', '1.1.0');
  expect(await checked(cluster, app)).toMatchObject({
    faults: [{ fix: 'Set it to "true" or "false"' }],
    images: [{ name: 'cart', phase: 'Failed', current: '1.0.0' }],
  });
  expect(parametersOf(await cluster.get(app))['image.tag']).toBe('1.0.0');
});

test("a report doesn't quote another namespace's ImageUpdater", async ({ cluster }) => {
  const namespace = await cluster.addNamespace('team-a');
  const applicationRefs = [{ namePattern: 'shop', useAnnotations: true }];
  const annotations = { 'fairlead.dev/application-namespaces': namespace, [SUSPEND]: 'for-team-b' };
  const [own, theirs] = [application('shop'), application('shop', { namespace })];
  const writing = grant(namespace, cluster.namespace, { kind: 'Application', name: '*', access: 'write' });
  await cluster.apply(writing, imageUpdater('shops', { applicationRefs }, annotations), own, theirs);

  expect(JSON.stringify(await untilReason(cluster, own, 'InvalidSpec'))).toContain('for-team-b');
  expect(JSON.stringify(await untilReason(cluster, theirs, 'InvalidSpec'))).not.toContain('for-team-b');
});

test('an outage whose words vary costs one write and one event, and passes on no Grant that a tenant wrote', async ({
  cluster,
  controller,
  proxy,
}) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const failing = await proxy(`http://${registry.host}`);
  const app = shop('shop', `${failing.host}/cart`);
  const updater = imageUpdater('shops', { applicationRefs: [{ namePattern: 'shop', useAnnotations: true }] });
  await cluster.apply(updater, app);
  const { images = [] } = await untilStatus(cluster, app, (one) => one.updater && one.images?.[0]?.chosen);
  await controller.daemon.stop();
  const written = grant('kube-system', 'outsiders', { kind: 'Secret', name: 'admin' });
  const faults = [{ reason: 'AccessDenied', message: 'apply this', step: 'Write', grant: written }];
  const status = { images: images.map((image) => ({ ...image, faults })) };
  await cluster.patch(reportOf(app), { status }, { subresource: 'status' });

  let answers = 0;
  const refusal = () => JSON.stringify({ errors: [{ message: `try again in ${++answers}s` }] });
  failing.inject(
    {
      status: 400,
      get body() {
        return refusal();
      },
    },
    { when: /tags\/list/ },
  );
  await controller.daemon.start();
  const failed = await untilReason(cluster, app, 'RequestFailed');
  expect(failed.images?.[0]?.faults).toEqual([
    expect.objectContaining({ message: expect.stringContaining('try again in') }),
    { reason: 'AccessDenied', message: 'apply this', step: 'Write' },
  ]);
  const summed = await cluster.until(
    updater,
    (live) => conditionIn(live, 'Ready')?.reason === 'RequestFailed',
  );
  expect(JSON.stringify(summed)).not.toContain('outsiders');

  const goal = answers + 3;
  await expect.poll(() => answers).toBeGreaterThanOrEqual(goal);
  expect((await cluster.get(reportOf(app))).status).toEqual(failed);
  expect((await reasonsOf(cluster, app)).filter((one) => one === 'RequestFailed')).toHaveLength(1);
  await cluster.delete(app, updater);
});

test('Alerts hear Applications and ImageUpdaters, as far as Grants allow, and Alertmanager hears a fault again', async ({
  cluster,
}) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const server = await standInServer();
  const [a, b, c] = [
    await cluster.addNamespace('team-a'),
    await cluster.addNamespace('team-b'),
    await cluster.addNamespace('team-c'),
  ];
  const all = { kind: 'Application', name: '*' };
  const annotated = (name: string, sources: string) => ({
    ...alert(name, [], { eventSeverity: 'error' }),
    metadata: { name, annotations: { 'fairlead.dev/event-sources': sources } },
  });
  const typo = annotated('typo', '- {kind: Applications, name: "*"}');
  await cluster.apply(
    grant(a, cluster.namespace, { ...all, access: 'read' }),
    grant(b, cluster.namespace, { ...all, access: 'status' }),
    ...['teams', 'updaters', 'typo'].map((name) =>
      provider(name, 'generic', { address: `${server.url}/${name}` }),
    ),
    provider('manager', 'alertmanager', { address: `${server.url}/manager` }),
    annotated('teams', '- kind: Application\r\n  name: "*"\r\n  namespace: "*-team-?"\r\n'),
    alert('updaters', [{ kind: 'ImageUpdater', name: '*' }], { eventSeverity: 'error' }),
    alert('manager', [all], { eventSeverity: 'error' }),
    typo,
  );
  await alertsAreLive(cluster);
  await cluster.untilEvent(typo, /InvalidAnnotation: .*is skipped: \[0\]\.kind: .*Write a YAML list/);

  const annotations = { 'update-strategy': 'newest' };
  const broken = (namespace: string) => shop('shop', `${registry.host}/cart`, { namespace, annotations });
  const own = broken(cluster.namespace);
  Object.assign(own.metadata.annotations ?? {}, { 'event.toolkit.fluxcd.io/team': 'carts' });
  await cluster.apply(broken(c));
  await cluster.untilEvent(broken(c), 'InvalidSpec');
  const updater = imageUpdater('shops', { applicationRefs: [{ namePattern: '*', useAnnotations: true }] });
  await cluster.apply(broken(a), broken(b), updater, own);

  const heard = (path: string) =>
    server
      .posts(path)
      .map(jsonIn)
      .map(({ involvedObject, message }) => `${involvedObject.namespace}: ${message}`)
      .sort();
  await expect.poll(() => server.posts('/manager').length).toBeGreaterThanOrEqual(3);
  expect(jsonIn(server.posts('/manager')[2])).toMatchObject([
    { labels: { kind: 'Application', reason: 'InvalidSpec', team: 'carts' } },
  ]);
  await expect
    .poll(() => heard('/teams'))
    .toEqual([
      expect.stringContaining(`${a}: cart: "newest" is not an update strategy. Use`),
      expect.stringContaining(`${b}: InvalidSpec. The details need read access`),
    ]);
  await expect
    .poll(() => heard('/updaters'))
    .toEqual([expect.stringContaining('/shop: cart: "newest" is not')]);
  expect(await reasonsOf(cluster, own)).toEqual(['InvalidSpec']);
});

test("an incident ends when the Application is Ready again, and not with another image's news", async ({
  cluster,
}) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const server = await standInServer();
  const image = `${registry.host}/cart`;
  await cluster.apply(
    provider('pager', 'pagerduty', { address: server.url, channel: 'key' }),
    alert('pager', [{ kind: 'Application', name: 'shop' }]),
  );
  await alertsAreLive(cluster);
  const following = (list: string, strategy: string) =>
    shop('shop', image, {
      running: [],
      annotations: { 'image-list': list, 'cart.update-strategy': strategy },
    });
  const actions = () => server.posts('/v2/enqueue').map((call) => jsonIn(call).event_action);

  await cluster.apply(following(`cart=${image}`, 'newest'));
  await expect.poll(actions).toEqual(['trigger']);
  const both = `cart=${image}, job=${registry.host}/job`;
  await cluster.apply(following(both, 'newest'));
  await cluster.untilEvent(following(both, ''), 'ImageNotInUse');
  await cluster.apply(following(both, 'oldest'));
  await expect.poll(actions).toEqual(['trigger', 'trigger']);
  await cluster.apply(following(both, 'semver'));
  await expect.poll(actions).toEqual(['trigger', 'trigger', 'resolve']);
});

// It comes last, since it deletes the CRD.
test('updates go on while reports hang, are forbidden or have no CRD, and a restart keeps the last write', async ({
  cluster,
  controller,
  startProxiedController,
}) => {
  await controller.daemon.stop();
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.1.0');
  const scope = ['watch', 'application'].map((flag) => `--${flag}-namespaces=${cluster.namespace}`);
  const {
    api,
    controller: { daemon },
  } = await startProxiedController({ args: ['--controllers=argocd', '--argocd-interval=300ms', ...scope] });
  const apps = Array.from({ length: 8 }, (_, index) => shop(`shop-${index}`, `${registry.host}/cart`));
  const [app = shop('', '')] = apps;
  const writes = /^(POST|PATCH) .*\/applicationreports/;
  const release = new AbortController();
  const released = once(release.signal, 'abort');
  api.inject({ before: () => released }, { when: writes });
  await cluster.apply(...apps);
  for (const one of apps) await untilParameter(cluster, one, 'image.tag', '1.1.0');
  registry.push('cart', '1.2.0');
  for (const one of apps) await untilParameter(cluster, one, 'image.tag', '1.2.0');

  release.abort();
  api.clearFaults();
  for (const one of apps)
    await untilStatus(cluster, one, ({ images }) => images?.[0]?.write?.version === '1.2.0');
  const { images } = await checked(cluster, app);
  await daemon.stop();
  await daemon.start();
  expect((await checked(cluster, app)).images).toEqual(images);

  await daemon.stop();
  api.inject({ status: 403, body: '{"reason":"Forbidden"}' }, { when: /\/applicationreports/ });
  registry.push('cart', '1.3.0');
  await daemon.start();
  await untilParameter(cluster, app, 'image.tag', '1.3.0');
  await expect.poll(() => daemon.log()).toContain('No ApplicationReports are written');

  api.clearFaults();
  const crd = ref('CustomResourceDefinition', 'applicationreports.fairlead.dev');
  await cluster.delete(crd);
  await cluster.untilGone(crd);
  registry.push('cart', '1.4.0');
  await untilParameter(cluster, app, 'image.tag', '1.4.0');
  await daemon.stop();
});
