import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { application, argoCrds } from '../../../lab/argocd.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { listAt, valueAt } from '../../../src/base/json.ts';
import { ARGO, imageUpdater, inArgo } from '../../controllers/argocd/support.ts';
import { alert, provider, standInServer } from '../../controllers/notification/support.ts';
import {
  type Cluster,
  deployment,
  expect,
  labTest,
  manifest,
  ref,
  secret,
  toYaml,
} from '../../support/index.ts';
import { can, IMAGE, podOf, runIn } from './support.ts';

// The tests follow one cluster, which starts with Argo CD's CRDs alone.
const test = labTest({ controller: false, privateCluster: { crds: async () => argoCrds } });

const SYSTEM = 'fairlead-system';
const login = { username: 'ann', password: 'open-sesame' };

/** A project with the name of the test's namespace, and Argo CD's Secret for a repository. */
function shareWithArgo(cluster: Cluster, repo: { url: string; credentials: Record<string, string> }) {
  const { namespace } = cluster;
  const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
  const project = { spec: { sourceRepos: [repo.url], sourceNamespaces: [namespace] } };
  return inArgo(
    cluster,
    manifest('argoproj.io/v1alpha1', 'AppProject', namespace, project),
    secret(namespace, { url: repo.url, ...repo.credentials }, { labels }),
  );
}

function following(image: string, name: string, method: string, project: string, repoURL: string) {
  return application(name, {
    project,
    annotations: { 'image-list': `cart=${image}`, 'write-back-method': method },
    source: { repoURL, path: name, targetRevision: 'main' },
    running: [`${image}:1.0.0`],
    types: ['Kustomize'],
  });
}

test.for([
  ['for Argo CD alone, with only Roles', ARGO, 'argocd', true, 3],
  ['for Argo CD and its Alerts, in the whole cluster', SYSTEM, 'argocd,notification', false, 6],
] as const)(
  'an instance %s brings few CRDs, and updates by each method as its own account',
  async ([, home, controllers, isConfined, crdCount], { cluster, git, folder, startController }) => {
    const { namespace } = cluster;
    await using registry = await StandInRegistry.start({ auth: 'basic', login });
    registry.push('cart', '1.1.0');
    const image = `${registry.host}/cart`;
    const repo = await git.another({ private: true });
    const methods = { spec: 'argocd', own: 'git:secret:git', shared: 'git' };
    const files = Object.keys(methods).flatMap((name) => [
      [`${name}/cart.yaml`, deployment('cart', `${image}:1.0.0`)],
      [`${name}/kustomization.yaml`, { resources: ['cart.yaml'] }],
    ]);
    await repo.push(Object.fromEntries(files));
    await shareWithArgo(cluster, repo);
    const conf = {
      registries: [
        { name: 'own', prefix: registry.host, api_url: `http://${registry.host}`, credentials: 'env:LOGIN' },
      ],
    };
    await writeFile(join(folder, 'registries.conf'), toYaml(conf));
    await writeFile(join(folder, 'message'), '\uFEFFship {{ .AppName }}\r\n');
    await cluster.apply(
      manifest('v1', 'Namespace', home, {}),
      secret('logins', { own: 'ann:open-sesame\n' }, { namespace: home }),
    );

    const installed = await runIn(
      cluster,
      'install',
      IMAGE,
      `--controllers=${controllers}`,
      ...(isConfined ? [`--watch-namespaces=${namespace}`] : []),
      `--registries-conf=${join(folder, 'registries.conf')}`,
      `--commit-template=${join(folder, 'message')}`,
      '--env-from-secret=LOGIN=logins#own',
      '--',
      `--application-namespaces=${namespace}`,
    );
    expect(installed).toMatchObject({ code: 0 });
    const crds = await cluster.kube.list({ kind: 'CustomResourceDefinition' });
    expect(crds).toHaveLength(argoCrds.length + crdCount);
    const refused = [
      ['list', 'secrets', '-A'],
      ['watch', 'secrets', '-A'],
      ['-n', namespace, 'create', 'pods'],
      ['-n', namespace, 'create', 'serviceaccounts/default', '--subresource=token'],
      ['-n', namespace, 'patch', 'grants.fairlead.dev'],
      ['-n', ARGO, 'patch', 'appprojects.argoproj.io'],
    ];
    for (const request of refused)
      expect(await can(cluster, `${home}:fairlead`, ...request), `${request}`).toBe(false);

    const apps = Object.entries(methods).map(([name, method]) =>
      following(image, name, method, namespace, repo.url),
    );
    const updater = imageUpdater('own', { applicationRefs: [{ namePattern: 'own', useAnnotations: true }] });
    await cluster.apply(secret('git', repo.credentials), updater, ...apps);
    const chat = await standInServer();
    const hasAlerts = controllers.includes('notification');
    if (hasAlerts) {
      await cluster.apply(
        secret('chat', { address: `${chat.url}/chat` }),
        provider('chat', 'generic', { secretRef: { name: 'chat' } }),
        alert('chat', [{ kind: 'Application', name: 'shared' }]),
      );
    }
    const controller = await startController(
      await podOf(cluster, ref('Deployment', 'fairlead', home), folder),
    );
    await cluster.until(
      ref('ApplicationReport', 'spec'),
      ({ status }) => listAt(status, 'images').length > 0,
    );
    await cluster.until(ref('Application', 'spec'), ({ spec }) =>
      `${valueAt(spec, 'source', 'kustomize', 'images')}`.endsWith(':1.1.0'),
    );
    for (const name of ['own', 'shared']) {
      const file = `${name}/.argocd-source-${namespace}_${name}.yaml`;
      await expect.poll(() => repo.read(file).catch(String)).toContain(':1.1.0');
    }
    expect(JSON.stringify(await repo.log())).toContain('ship shared');
    await cluster.until(updater, ({ status }) => valueAt(status, 'applicationsMatched') === 1);
    if (hasAlerts) await expect.poll(() => JSON.stringify(chat.posts('/chat'))).toContain('ImagesWritten');
    await controller.daemon.stop();
    expect(
      controller.daemon
        .log()
        .split('\n')
        .filter((line) => /forbidden/i.test(line)),
    ).toEqual([]);

    expect(await runIn(cluster, 'uninstall', '-n', home)).toMatchObject({ code: 0 });
    expect(await can(cluster, `${home}:fairlead`, '-n', ARGO, 'list', 'secrets')).toBe(false);
    expect(await cluster.names('ApplicationReport')).toEqual([]);
    expect(await cluster.names('ImageUpdater')).toEqual(['own']);
  },
);

test('a second install adds controllers with their CRDs and rights, and a third takes back only the rights', async ({
  cluster,
  folder,
  startController,
}) => {
  const isAdmin = () => can(cluster, `${SYSTEM}:fairlead`, 'create', 'clusterrolebindings');
  await inArgo(cluster);
  expect(await runIn(cluster, 'install', IMAGE, '--controllers=argocd')).toMatchObject({ code: 0 });
  const widened = await runIn(cluster, 'install', '--unset=controllers');
  expect(widened.stdout).toContain('RightsWidened: the instance becomes a cluster admin');
  expect(await isAdmin()).toBe(true);

  const spec = { interval: '1h', url: 'http://127.0.0.1:1/shop.git' };
  await cluster.apply(manifest('source.toolkit.fluxcd.io/v1', 'GitRepository', 'shop', { spec }));
  expect(await runIn(cluster, 'install', '--controllers=argocd')).toMatchObject({ code: 0 });
  expect(await isAdmin()).toBe(false);
  expect(await cluster.names('GitRepository')).toEqual(['shop']);

  // A Grant to push is compared with what Flux's kinds apply.
  const resources = [{ kind: 'GitRepository', name: 'shop', access: 'write' }];
  const grant = manifest('fairlead.dev/v1', 'Grant', 'push', {
    spec: { to: { namespaces: ['a'] }, resources },
  });
  await cluster.apply(grant);
  const { daemon } = await startController(
    await podOf(cluster, ref('Deployment', 'fairlead', SYSTEM), folder),
  );
  await cluster.until(
    grant,
    ({ status }) => listAt(status, 'conditions').length > 0 && valueAt(status, 'observedGeneration') === 1,
  );
  await daemon.stop();
  expect(daemon.log()).not.toMatch(/forbidden/i);
});

test("a team's instance with every controller pushes with Argo CD's credentials, once it is given Argo CD's namespace", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const { namespace } = cluster;
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.1.0');
  const image = `${registry.host}/cart`;
  const repo = await git.another({ private: true });
  await repo.push({
    'shop/cart.yaml': deployment('cart', `${image}:1.0.0`),
    'shop/kustomization.yaml': { resources: ['cart.yaml'] },
  });
  await shareWithArgo(cluster, repo);
  const install = (...args: string[]) => runIn(cluster, 'install', '-n', namespace, ...args);
  const mayListSecrets = () => can(cluster, `${namespace}:fairlead`, '-n', ARGO, 'list', 'secrets');
  expect(
    await install(IMAGE, `--watch-namespaces=${namespace}`, '--', '--application-namespaces=*'),
  ).toMatchObject({ code: 0 });
  expect(await mayListSecrets()).toBe(false);
  const app = following(image, 'shop', 'git', namespace, repo.url);
  await cluster.apply(app);
  await startController(await podOf(cluster, ref('Deployment', 'fairlead'), folder));
  await cluster.untilEvent(app, /AccessDenied: .*"fairlead install -- --argocd-namespace=argocd"/);

  expect(await install('--', `--argocd-namespace=${ARGO}`)).toMatchObject({ code: 0 });
  await cluster.patch(app, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': 'now' } } });
  await expect
    .poll(() => repo.read(`shop/.argocd-source-${namespace}_shop.yaml`).catch(String))
    .toContain(':1.1.0');
});
