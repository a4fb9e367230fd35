import { join } from 'node:path';
import { KubeClient } from '../../lab/kube-client.ts';
import type { Delta } from '../../src/ui/protocol.ts';
import { IMAGE, runIn } from '../cli/install/support.ts';
import { rows, userWith, writeFiles } from '../cli/support.ts';
import { fleet } from '../controllers/image/automation/story.ts';
import { grant, team } from '../runtime/access/support.ts';
import {
  type Cluster,
  configMap,
  expect,
  type Git,
  gitRepository,
  helmRelease,
  imagePolicy,
  imageRepository,
  kustomization,
  labTest,
  manifest,
  ref,
  roleBinding,
  runCommand,
  secret,
} from '../support/index.ts';
import { linesOf, modelOf, signIn, uiFor } from '../ui/support.ts';
import { requesting, teamsGrant, teamWithSource } from './namespace-stories.ts';

/** The test's own namespace is the platform's. */
const test = labTest({
  privateCluster: {},
  args: ({ prefix }) => ['--multi-tenant', `--admin-namespaces=/${prefix}-\\d+/`],
});

const RBAC = 'rbac.authorization.k8s.io';
const asDeployer = { serviceAccountName: 'deployer' };
const fleetOf = ({ namespace }: Cluster) => ({ kind: 'GitRepository', name: 'fleet', namespace });
const sharedFleet = { kind: 'GitRepository', name: 'fleet', paths: ['charts', 'teams/{namespace}'] };

/** Someone who has `edit` in one team's namespace, on a cluster where `install --multi-tenant` has run. */
async function developer(cluster: Cluster) {
  expect(await runIn(cluster, 'install', IMAGE, '--multi-tenant')).toMatchObject({ code: 0 });
  const home = await team(cluster, 'a');
  await cluster.apply(roleBinding({ name: 'dev', namespace: home }, 'edit', { namespace: home }));
  await cluster.until(ref('ClusterRole', 'edit'), (role) => JSON.stringify(role).includes('tenantreports'));
  const kubeconfig = await cluster.kubeconfigFor('dev', home);
  return { home, kubeconfig, dev: userWith(kubeconfig, cluster) };
}

/** Resolves to the text of a namespace's report, once it passes `check`. */
async function reportOf(cluster: Cluster, home: string, check: (text: string) => boolean): Promise<string> {
  const report = await cluster.until(ref('TenantReport', 'fairlead', home), (it) =>
    check(JSON.stringify(it)),
  );
  return JSON.stringify(report);
}

function urlWithPassword({ url, credentials }: Git): string {
  return Object.assign(new URL(url), credentials).href;
}

test('trace, diff and access work on what the Grants share', async ({
  cluster,
  git: open,
  registry,
  folder,
}) => {
  const git = await open.another({ private: true });
  const [platform, { home, dev }] = [cluster.namespace, await developer(cluster)];
  const app = `teams/${home}/app.yaml`;
  const template = 'charts/web/templates/web.yaml';
  const web = (size: number) =>
    `{ apiVersion: v1, kind: ConfigMap, metadata: { name: web }, data: { at: "{{ .Values.at }}-${size}" } }\n`;
  await git.push({
    [app]: configMap('app', { at: '${region}' }),
    'teams/other/theirs.yaml': configMap('theirs'),
    'charts/web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    [template]: web(1),
  });
  await registry.push('web', ['1.0.0', '1.1.0'], { notify: false });
  const vars = { kind: 'ConfigMap', name: `${platform}/vars` };
  const [sourceRef, meta] = [fleetOf(cluster), { namespace: home }];
  const postBuild = { substituteFrom: [vars] };
  const spec = { ...asDeployer, sourceRef, path: `teams/${home}`, targetNamespace: home, postBuild };
  const valuesFrom = [{ ...vars, valuesKey: 'region', targetPath: 'at' }];
  const own = [
    kustomization('app', spec, meta),
    helmRelease(
      'web',
      { ...asDeployer, chart: { spec: { chart: 'charts/web', sourceRef } }, valuesFrom },
      meta,
    ),
    imagePolicy('web', { imageRepositoryRef: { name: 'web', namespace: platform } }, meta),
  ];
  await cluster.apply(
    gitRepository('fleet', urlWithPassword(git)),
    configMap('vars', { region: 'eu' }),
    imageRepository('web', registry.image('web')),
    grant(`${platform}-*`, [
      sharedFleet,
      { kind: 'ConfigMap', name: 'vars' },
      { kind: 'ImageRepository', name: 'web' },
      { kind: 'Kustomization', name: 'infra', access: 'status' },
    ]),
    ...own,
  );
  for (const object of own) await cluster.untilReady(object);
  await reportOf(cluster, home, (text) => text.includes('ChartPackageSucceeded') && text.includes('1.1.0'));

  const cwd = join(folder, 'clone');
  await runCommand('git', ['clone', '--quiet', urlWithPassword(git), cwd]);
  await writeFiles(cwd, { [app]: configMap('app', { at: '${region}-2' }), [template]: web(2) });
  const [traced, shared, elsewhere, chart, policy, access, diff, chartDiff] = await Promise.all([
    dev('trace cm/app', { cwd }),
    dev('trace gitrepository/fleet -n NS'),
    dev('trace cm/app', { cwd: folder }),
    dev('trace cm/web --offline'),
    dev('trace image policy web'),
    dev('access'),
    dev('diff ks app', { cwd }),
    dev('diff hr web', { cwd }),
  ]);
  expect(traced).toMatchObject({ code: 0, stderr: '' });
  expect(traced.stdout).toMatch(/file +teams\/NS-a\/app.yaml:2\n/);
  expect(traced.stdout).toMatch(/GitRepository\/NS\/fleet ✔ main@sha1:\w+\n.*\n +access: Grant teams/);
  expect(shared.stdout).toMatch(/^GitRepository\/NS\/fleet ✔ main@sha1:/);
  expect(elsewhere.stderr).toMatch(
    /doesn't share the credentials of GitRepository\/NS\/fleet.*in a clone that has/,
  );
  expect(chart.stdout).toContain('HelmChart/NS/NS-a-web ✔ 1.0.0');
  expect(policy.stdout).toMatch(/tags from +ImageRepository\/NS\/web ✔.*Tags \(all 2\)/s);
  expect(rows(access.stdout)).toEqual(
    expect.arrayContaining([
      'NS/teams | NS-a | status | Kustomization/infra | -',
      'Kustomization/NS-a/app | read | GitRepository/NS/fleet | Grant teams | charts, teams/NS-a',
      'HelmRelease/NS-a/web | read | ConfigMap/NS/vars | Grant teams | all',
    ]),
  );
  expect(access.stderr).toContain('Fairlead runs with --multi-tenant --default-service-account=default');
  expect(access.stderr).not.toContain(' in NS');
  expect(diff.stdout).toContain('-  at: eu\n  +  at: eu-2\n');
  expect(chartDiff.stdout).toContain('-  at: eu-1\n  +  at: eu-2\n');
});

test('diff refuses what the controller would, and says which right the developer lacks', async ({
  cluster,
  git,
  folder,
}) => {
  const [platform, { home, dev }] = [cluster.namespace, await developer(cluster)];
  const [own, stranger] = [`teams/${home}`, await cluster.addNamespace('stranger')];
  const role = manifest(`${RBAC}/v1`, 'Role', 'reader', { rules: [] });
  await git.push({ [`${own}/role.yaml`]: role });
  const app = (name: string, spec = {}) =>
    kustomization(
      name,
      { ...asDeployer, sourceRef: fleetOf(cluster), path: own, targetNamespace: home, ...spec },
      { namespace: home },
    );
  const using = (kind: string, name: string) => ({
    postBuild: { substituteFrom: [{ kind, name: `${platform}/${name}` }] },
  });
  const shared = [sharedFleet, { kind: 'Secret', name: 'token' }, { kind: 'ConfigMap', name: 'vars' }];
  await cluster.apply(
    ...fleet(git),
    secret('token', { token: 'open-sesame' }),
    grant(home, shared),
    app('app'),
    // A stranger's Grant must neither fill the report nor turn the checks off.
    grant(home, [{ ...sharedFleet, paths: Array<string>(5000).fill('padding') }], stranger),
  );
  await cluster.untilReady(app('app'));
  const report = await reportOf(
    cluster,
    home,
    (text) => text.includes('"name":"teams"') && text.includes(stranger),
  );
  expect(report).not.toContain('padding');
  await writeFiles(folder, {
    [`${own}/role.yaml`]: role,
    [`${own}/.borrow/kustomization.yaml`]: 'resources: [../../other]\n',
    [`${own}/.remote/kustomization.yaml`]: 'resources: ["http://127.0.0.1:1/base.yaml"]\n',
    [`${own}/kustomization.yaml`]: 'resources: [role.yaml]\n',
    'teams/other/theirs.yaml': configMap('theirs'),
    'private/Chart.yaml': 'apiVersion: v2\nname: private\nversion: 1.0.0\n',
    'new.yaml': [
      app('borrow', { path: `${own}/.borrow` }),
      app('remote', { path: `${own}/.remote` }),
      app('ungranted', using('ConfigMap', 'private')),
      app('missing', using('ConfigMap', 'vars')),
      app('secret', using('Secret', 'token')),
      helmRelease(
        'private',
        { chart: { spec: { chart: 'private', sourceRef: fleetOf(cluster) } } },
        { namespace: home },
      ),
    ],
  });
  const diff = async (object: string) => (await dev(`diff ${object} -f new.yaml`, { cwd: folder })).stderr;

  expect(await diff('ks borrow')).toContain('NS-a may not use "teams/other" in GitRepository/NS/fleet');
  expect(await diff('hr private')).toContain('NS-a may not use "private" in GitRepository/NS/fleet');
  expect(await diff('ks remote')).toContain('--no-remote-bases');
  expect(await diff('ks ungranted')).toContain('NS-a may not use ConfigMap/NS/private');
  expect(await diff('ks missing')).toMatch(/vars.*(?:doesn't exist|not found)/);
  expect(await diff('ks secret')).toContain(
    'you may not read Secret/NS/token. Ask for the right to get it: a Role in NS',
  );
  // The team's account may apply a Role, which `edit` may not even read.
  expect(await dev('diff ks app', { cwd: folder })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('? Role/NS-a/reader not compared: you may not get it'),
  });
});

test('a developer reads nothing that no Grant shares, and loses the rest with the Grant', async ({
  cluster,
  git,
}) => {
  const [platform, { home, kubeconfig }] = [cluster.namespace, await developer(cluster)];
  const rival = await team(cluster, 'rival');
  await git.push({ [`teams/${home}/app.yaml`]: configMap('app') });
  await git.push({ [`teams/${rival}/plan.yaml`]: configMap('plan') }, { message: 'Launch the takeover' });
  const [sourceRef, meta] = [fleetOf(cluster), { namespace: home }];
  const app = kustomization(
    'app',
    { ...asDeployer, sourceRef, path: `teams/${home}`, targetNamespace: home },
    meta,
  );
  const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: `${platform}/private` }] };
  const prying = kustomization('prying', { sourceRef: { ...sourceRef, name: 'unshared' }, postBuild }, meta);
  const annotations = { note: 'for-the-platform-only' };
  const source = gitRepository('fleet', urlWithPassword(git), {}, { annotations });
  const shared = [
    sharedFleet,
    { kind: 'Secret', name: 'token' },
    { kind: 'GitRepository', name: 'watched', access: 'status' },
  ];
  const teams = { ...grant(home, shared), spec: { to: { namespaces: [home, rival] }, resources: shared } };
  await cluster.apply(
    source,
    gitRepository('unshared', git.url),
    gitRepository('watched', 'http://127.0.0.1:1/watched', { ignore: 'hidden-rule' }),
    configMap('private', { value: 'private-value' }),
    secret('token', { token: 'open-sesame' }),
    teams,
    app,
    prying,
  );
  await cluster.untilReady(app);
  await cluster.untilFailed(prying, 'AccessDenied');

  const report = await reportOf(
    cluster,
    home,
    (text) => text.includes('main@sha1') && text.includes('GitOperationFailed'),
  );
  const encoded = Buffer.from('open-sesame').toString('base64');
  const hidden = [
    git.credentials.password,
    'takeover',
    rival,
    'unshared',
    'private-value',
    'open-sesame',
    encoded,
  ];
  for (const text of [...hidden, 'for-the-platform-only', 'hidden-rule', '127.0.0.1:1/', 'stored artifact'])
    expect(report).not.toContain(text);
  const asDev = new KubeClient({ ...cluster.address, token: await cluster.tokenFor('dev', home) });
  const foreign = [source, teams, ref('ConfigMap', 'private'), ref('Secret', 'token')];
  for (const { kind, metadata } of foreign)
    await expect(asDev.get(ref(kind, metadata.name, platform))).rejects.toThrow('forbidden');
  await expect(asDev.list({ apiVersion: 'v1', kind: 'Event', namespace: platform })).rejects.toThrow(
    'forbidden',
  );
  await expect(asDev.get(ref('TenantReport', 'fairlead', rival))).rejects.toThrow('forbidden');
  await expect(asDev.patch(ref('TenantReport', 'fairlead', home), { spec: {} })).rejects.toThrow('forbidden');
  expect(await asDev.list({ kind: 'ApplicationReport', namespace: home })).toEqual([]);
  await expect(asDev.patch(ref('ApplicationReport', 'shop', home), {})).rejects.toThrow('forbidden');
  asDev.close();

  const ui = await uiFor(kubeconfig);
  const deltas = await linesOf<Delta>(ui, 'GET /api/feed', await signIn(ui));
  const card = (name: string) => modelOf(deltas).items.get(`GitRepository/${platform}/${name}`);
  await expect.poll(() => card('fleet')?.state).toBe('ready');
  expect(card('unshared')?.state).toBe('unseen');
  const commit = await git.push({ [`teams/${home}/more.yaml`]: configMap('more') });
  await cluster.reconcile(source);
  await expect.poll(() => card('fleet')?.revision).toContain(commit);

  await cluster.delete(teams);
  await expect.poll(() => card('fleet')?.state).toBe('unseen');
  expect(await reportOf(cluster, home, () => true)).not.toContain('fleet');
});

test('an object that RBAC shares by name is read and watched, though its kind may not be listed', async ({
  cluster,
  git,
}) => {
  const { home, dev, kubeconfig } = await developer(cluster);
  const source = gitRepository('fleet', git.url, { suspend: true });
  const app = kustomization('app', { sourceRef: fleetOf(cluster), path: 'app' }, { namespace: home });
  await cluster.apply(source, app);
  await cluster.untilFailed(app, 'AccessDenied');
  expect((await dev('trace ks app')).stderr).toContain(
    'to see GitRepository/NS/fleet, ask the owner of NS for a Grant with access: status, or a Role',
  );

  const rule = {
    apiGroups: ['source.toolkit.fluxcd.io'],
    resources: ['gitrepositories'],
    resourceNames: ['fleet'],
  };
  await cluster.apply(
    manifest(`${RBAC}/v1`, 'Role', 'fleet', { rules: [{ ...rule, verbs: ['get', 'list', 'watch'] }] }),
    manifest(`${RBAC}/v1`, 'RoleBinding', 'fleet', {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'fleet' },
      subjects: [{ kind: 'ServiceAccount', name: 'dev', namespace: home }],
    }),
  );
  expect((await dev('trace ks app')).stdout).toContain('GitRepository/NS/fleet ‖ suspended');
  const ui = await uiFor(kubeconfig);
  const deltas = await linesOf<Delta>(ui, 'GET /api/feed', await signIn(ui));
  const state = () => modelOf(deltas).items.get(`GitRepository/${cluster.namespace}/fleet`)?.state;
  await expect.poll(state).toBe('suspended');
  await cluster.delete(source);
  await expect.poll(state).toBe('missing');
});

test('a name that a team chooses for a namespace gets it no copy of what is meant for others', async ({
  cluster,
  git,
}) => {
  await git.push({ 'shop/shop.yaml': configMap('shop') });
  const a = await teamWithSource(cluster, git, 'team-a');
  const [chosen, production] = [`${a}--x-prod`, await cluster.addNamespace('shop-prod')];
  await cluster.apply(teamsGrant(cluster), requesting(a, chosen));
  await cluster.untilReady(requesting(a, chosen));
  const marker = { ...grant(chosen, [{ kind: 'ConfigMap', name: 'marker' }]), metadata: { name: 'later' } };
  await cluster.apply(
    configMap('vars', { at: 'production-only' }),
    grant('*-prod', [{ kind: 'ConfigMap', name: 'vars' }]),
    marker,
  );

  await reportOf(cluster, production, (text) => text.includes('production-only'));
  expect(await reportOf(cluster, chosen, (text) => text.includes('marker'))).not.toMatch(
    /vars|production-only/,
  );
});

test("two releases whose charts have one name don't see each other's, and reports go when tenancy does", async ({
  cluster,
  git,
  controller,
  startController,
}) => {
  await git.push({ 'charts/web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n' });
  const [first, second] = [await team(cluster, 'a'), await team(cluster, 'a-b')];
  const spec = { ...asDeployer, chart: { spec: { chart: 'charts/web', sourceRef: fleetOf(cluster) } } };
  const [owner, rival] = [
    helmRelease('b-c', spec, { namespace: first }),
    helmRelease('c', spec, { namespace: second }),
  ];
  await cluster.apply(gitRepository('fleet', git.url), grant(`${first}*`, [sharedFleet]), owner);
  await cluster.untilReady(owner);
  await reportOf(cluster, first, (text) => text.includes('"HelmChart"'));
  await cluster.apply(rival);
  await cluster.untilFailed(rival, 'HelmChartConflict');
  await cluster.apply(grant(`${first}*`, [sharedFleet, { kind: 'ConfigMap', name: 'marker' }]));
  expect(await reportOf(cluster, second, (text) => text.includes('marker'))).not.toContain('HelmChart');

  await controller.daemon.stop();
  await startController({ args: ['--controllers=source'] });
  await cluster.untilGone(ref('TenantReport', 'fairlead', first));
});
