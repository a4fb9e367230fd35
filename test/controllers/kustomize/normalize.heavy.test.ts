import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { flux } from '../../../lab/flux.ts';
import { issueCertificate } from '../../../lab/keys.ts';
import { valueAt } from '../../../src/base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../src/base/objects.ts';
import { writeFiles } from '../../clients/git/backend.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  deployment,
  expect,
  fairlead,
  helmRepository,
  job,
  manifest,
  parseManifests,
  toYaml,
} from '../../support/index.ts';
import { helmTest, publish, releaseOf, web } from '../helm/support.ts';
import { app, K, service, source, uidOf } from './support.ts';

const test = helmTest();

const MANAGER = 'kustomize-controller';
const shop = app('shop');
const forced = app('shop', { force: true });

const claim = (name: string, spec: object) =>
  manifest('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });

function ownedFields({ metadata }: KubeObject): unknown {
  return metadata.managedFields?.find(({ manager }) => manager === MANAGER)?.fieldsV1;
}

/** Has the owner compare every object, and expects that it finds nothing to write. */
async function expectLeftAlone(cluster: Cluster, owner: KubeObject, objects: readonly KubeObject[]) {
  const contents = () =>
    Promise.all(
      objects.map(async (object) => {
        const { metadata, status: _, ...rest } = await cluster.get(object);
        return { ...rest, uid: metadata.uid, owned: ownedFields({ ...rest, metadata }) };
      }),
    );
  const before = await contents();
  await cluster.apply(owner);
  await cluster.untilReady(owner);
  expect(conditionIn(await cluster.reconcile(owner), 'Ready')).toMatchObject({ status: 'True' });
  expect(await contents()).toEqual(before);
}

test('built-in kinds with empty fields are built, applied and owned as by Flux', async ({
  cluster,
  git,
  folder,
  proxy,
}) => {
  const { namespace, address } = cluster;
  const text = await readFile(new URL('blanks.yaml', import.meta.url), 'utf8');
  const files = {
    'shop/blanks.yaml': text.replaceAll(/\bNS\b/g, namespace),
    'shop/typo.yaml': toYaml({ ...configMap('typo', {}, { namespace }), date: { a: '1' } }),
    'shop/kustomization.old.yaml': toYaml(
      manifest('kustomize.config.k8s.io/v1beta1', 'Kustomization', 'old'),
    ),
  };
  // Flux keeps a kustomization.yaml in the folder while it builds, so commands that run together can't share one.
  const checkouts = ['flux-diff', 'flux-build', 'fairlead'];
  await Promise.all([git.push(files), ...checkouts.map((name) => writeFiles(join(folder, name), files))]);
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);

  const certificate = await issueCertificate(address.authority);
  const recorder = await proxy(address.server, { ca: address.ca, certificate, keepBodies: true });
  const target = ['kustomization', 'shop', '-n', namespace];
  const targetIn = (checkout: string) => [...target, '--path', join(folder, checkout, 'shop')];
  const own = (...args: string[]) =>
    fairlead([...args, ...target, '--kubeconfig', cluster.kubeconfig], {
      cwd: join(folder, 'fairlead'),
    });
  const [diff, theirs, ours, ourDiff] = await Promise.all([
    flux({ ...address, server: recorder.url }, folder, [
      'diff',
      ...targetIn('flux-diff'),
      '--progress-bar=false',
    ]),
    flux(address, folder, ['build', ...targetIn('flux-build')]),
    own('build', '--show-secrets'),
    own('diff'),
  ]);
  for (const { code, stderr } of [diff, theirs, ours, ourDiff]) expect(code, stderr).toBe(0);
  expect(diff.stdout).toBe('');
  const built = parseManifests(theirs.stdout);
  expect(parseManifests(ours.stdout)).toEqual(built);
  for (const { stderr } of [ours, ourDiff])
    expect(stderr).toMatch(/kustomization\.old\.yaml is ignored.*date of ConfigMap\S+typo is ignored/s);

  // What Flux sent for its dry runs is what it would apply.
  const sent = recorder.requests.flatMap(({ method, body }) =>
    method === 'PATCH' ? [JSON.parse(String(body)) as KubeObject] : [],
  );
  expect(sent).toHaveLength(built.length);
  for (const object of sent) {
    const owned = ownedFields(await cluster.get(object));
    const [applied] = await cluster.applyAs(MANAGER, object);
    expect(owned, formatRef(refOf(object))).toEqual(applied && ownedFields(applied));
  }
  await expectLeftAlone(cluster, shop, sent);
});

test('a value that another manager puts in an empty field stays, even under force', async ({
  cluster,
  git,
}) => {
  const filled: [KubeObject, object][] = [
    [claim('data', { volumeName: '' }), { spec: { volumeName: 'disk-1' } }],
    [deployment('web', 'app:1', { replicas: null, paused: false }), { spec: { replicas: 5, paused: true } }],
    [service('web', { externalIPs: [] }), { spec: { externalIPs: ['192.0.2.1'] } }],
    [manifest('v1', 'ServiceAccount', 'web', { secrets: [] }), { secrets: [{ name: 'token' }] }],
  ];
  const objects = filled.map(([object]) => object);
  await git.push({ 'shop/all.yaml': objects });
  await cluster.apply(source(git.url), forced);
  await cluster.untilReady(forced);
  for (const [object, patch] of filled) await cluster.patch(object, patch, { fieldManager: 'other' });

  await expectLeftAlone(cluster, forced, objects);
  for (const [object, patch] of filled) expect(await cluster.get(object)).toMatchObject(patch);
});

test('a field that becomes empty in Git is reset', async ({ cluster, git }) => {
  const ours = (paused: boolean) => deployment('ours', 'app:1', { replicas: 0, paused });
  await git.push({ 'shop/ours.yaml': ours(true) });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);

  await cluster.untilReady(shop, { revision: await git.push({ 'shop/ours.yaml': ours(false) }) });
  expect((await cluster.get(ours(false))).spec).not.toHaveProperty('paused');
});

test('objects whose empty fields were once applied as written keep the values assigned since', async ({
  cluster,
  git,
}) => {
  const containers = [{ name: 'app', image: 'app:1', volumeMounts: null }];
  const objects = (mark: string) =>
    [
      claim('data', { storageClassName: null, volumeName: '' }),
      service('web', { type: 'NodePort', clusterIP: '', ports: [{ port: 80, nodePort: null }] }),
      deployment('web', 'app:1', { replicas: null, strategy: {}, paused: false }),
      job('once', 'app:1', { selector: null, suspend: true }),
      job('unlabelled', 'app:1', {
        suspend: true,
        template: { metadata: { labels: {} }, spec: { restartPolicy: 'Never', containers } },
      }),
      manifest('v1', 'Pod', 'alone', {
        spec: { priority: null, serviceAccountName: '', volumes: null, containers },
      }),
    ].map((object) => {
      const labels = { [`${K}/name`]: 'shop', [`${K}/namespace`]: cluster.namespace, mark };
      return { ...object, metadata: { ...object.metadata, labels } };
    });
  const [data, ...rest] = objects('old') as [KubeObject, ...KubeObject[]];
  // The same as a default class, which admission fills in unrecorded, but with no effect on other tests.
  await cluster.applyAs(
    MANAGER,
    { ...data, spec: { ...Object(data.spec), storageClassName: 'usual' } },
    ...rest,
  );
  await cluster.patch(data, { spec: { volumeName: 'disk-1' } }, { fieldManager: 'binder' });
  const specs = async () =>
    (await Promise.all(objects('').map((object) => cluster.get(object)))).map(({ metadata, spec }) => [
      metadata.uid,
      spec,
    ]);
  const before = await specs();

  await git.push({ 'shop/all.yaml': objects('old') });
  await cluster.apply(source(git.url));
  await expectLeftAlone(cluster, forced, objects('old'));
  await cluster.untilReady(forced, { revision: await git.push({ 'shop/all.yaml': objects('new') }) });
  expect(await specs()).toEqual(before);
});

test("a chart's empty fields are not drift", async ({ cluster, charts }) => {
  const objects = [
    claim('data', { volumeName: '' }),
    deployment('web', 'app:1', { replicas: null }),
  ] as const;
  const release = (mode: string) =>
    releaseOf('web', { driftDetection: { mode }, install: { disableWait: true } });
  await publish(cluster, charts, web('1.0.0', ...objects, service('web', { clusterIP: '' })));
  await cluster.apply(release('warn'));
  await cluster.untilReady(release('warn'));
  await cluster.patch(objects[0], { spec: { volumeName: 'disk-1' } }, { fieldManager: 'binder' });
  await cluster.patch(objects[1], { spec: { replicas: 2 } }, { fieldManager: 'autoscaler' });

  expect(conditionIn(await cluster.reconcile(release('warn')), 'Drifted')?.status).toBe('False');
  await expectLeftAlone(cluster, release('enabled'), objects);
  expect((await cluster.get(objects[1])).spec?.replicas).toBe(2);
});

test('an unknown field and a leftover kustomization are named in one warning', async ({ cluster, git }) => {
  await git.push({
    'shop/web.yaml': deployment('web', 'app:1', { replicas: 0, replica: 3 }),
    'shop/kustomization.old.yaml': manifest('kustomize.config.k8s.io/v1beta1', 'Kustomization', 'old'),
  });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  const { type, message } = await cluster.untilEvent(shop, 'ContentIgnored');
  expect(type).toBe('Warning');
  expect(message).toContain('Kustomization/old in shop/kustomization.old.yaml is ignored');
  expect(message).toContain(`spec.replica of Deployment/${cluster.namespace}/web is ignored`);
  await cluster.reconcile(shop);

  const revision = await git.push({
    'shop/web.yaml': deployment('web', 'app:2', { replicas: 0 }),
    'shop/kustomization.old.yaml': null,
  });
  expect(conditionIn(await cluster.untilReady(shop, { revision }), 'ContentIgnored')).toBeUndefined();
  await cluster.untilEvent(shop, /web configured/);
  expect((await cluster.events(shop)).filter(({ type }) => type === 'Warning')).toHaveLength(1);
});

test("a workload's strategy changes from RollingUpdate in place, with or without force", async ({
  cluster,
  git,
}) => {
  const workloads = (image: string, strategy?: object, updateStrategy?: object) => [
    deployment('web', image, { replicas: 0, strategy }),
    deployment('adopted', image, { replicas: 0, strategy }),
    { ...deployment('db', image, { replicas: 0, updateStrategy }), kind: 'StatefulSet' },
  ];
  const [first, adopted, db] = workloads('app:1') as [KubeObject, KubeObject, KubeObject];
  await cluster.kube.request('POST', `/apis/apps/v1/namespaces/${cluster.namespace}/deployments`, {
    body: adopted,
  });
  await git.push({ 'shop/all.yaml': [first, db] });
  await cluster.apply(source(git.url), forced);
  await cluster.untilReady(forced);
  const uids = () => Promise.all([first, adopted, db].map((object) => uidOf(cluster, object)));
  const before = await uids();

  const changed = workloads('app:2', { type: 'Recreate' }, { type: 'OnDelete' });
  await cluster.untilReady(forced, { revision: await git.push({ 'shop/all.yaml': changed }) });
  expect(await uids()).toEqual(before);
  for (const object of changed) {
    const { metadata, spec } = await cluster.get(object);
    expect(spec?.strategy ?? spec?.updateStrategy).toEqual({
      type: expect.stringMatching(/Recreate|OnDelete/),
    });
    // So the new image never met the old strategy.
    expect(metadata.generation).toBe(2);
  }
  await expectLeftAlone(cluster, shop, changed);
});

test('a valid manifest that conflicts with its live object asks for force, which recreates it', async ({
  cluster,
  git,
}) => {
  const probed = (livenessProbe?: object) => {
    const template = {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'web', image: 'app:1', livenessProbe }] },
    };
    return deployment('web', 'app:1', { replicas: 0, template });
  };
  const [live] = await cluster.apply(probed({ tcpSocket: { port: 80 } }));
  await git.push({ 'shop/web.yaml': probed({ httpGet: { port: 80 } }) });
  await cluster.apply(source(git.url), shop);
  expect(await cluster.untilFailed(shop, 'ReconciliationFailed')).toMatch(
    /more than 1 handler.*The manifest is valid, but.*spec\.force/,
  );
  await git.push({ 'shop/web.yaml': probed({ httpGet: { port: 99999 } }) });
  expect(await cluster.untilFailed(shop, 'ReconciliationFailed', /99999/)).toContain('Correct the manifest');
  await cluster.apply(forced);
  await cluster.untilFailed(forced, 'ReconciliationFailed', /99999/);
  expect(await uidOf(cluster, probed())).toBe(live?.metadata.uid);

  await cluster.untilReady(forced, {
    revision: await git.push({ 'shop/web.yaml': probed({ httpGet: { port: 80 } }) }),
  });
  expect(await uidOf(cluster, probed())).not.toBe(live?.metadata.uid);
});

test('the rules of an aggregated ClusterRole are left to Kubernetes', async ({ cluster, git }) => {
  const labels = { [cluster.namespace]: 'part' };
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
  const role = (name: string, fields: Record<string, unknown>, meta = {}) =>
    manifest('rbac.authorization.k8s.io/v1', 'ClusterRole', cluster.name(name), fields, meta);
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: labels }] };
  const wholes = [[], null, [{ ...rules[0], verbs: ['list'] }]].map((written, index) =>
    role(`whole-${index}`, { aggregationRule, rules: written }),
  );
  await git.push({ 'shop/roles.yaml': [...wholes, role('part', { rules }, { labels })] });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  for (const whole of wholes)
    await cluster.until(whole, (live) => JSON.stringify(live.rules ?? '').includes('get'));

  await expectLeftAlone(cluster, shop, wholes);
  expect((await cluster.untilEvent(shop, 'ContentIgnored')).message).toMatch(
    /^rules of \S+whole-2 is ignored[^\n]*$/,
  );
});

test('spec.wait counts objects that have no status as ready', async ({ cluster, git }) => {
  const url = 'oci://127.0.0.1:1/charts';
  const notification = (kind: string, spec: object) =>
    manifest('notification.toolkit.fluxcd.io/v1beta3', kind, 'quiet', { spec: { suspend: true, ...spec } });
  const objects = (interval: string) => [
    helmRepository('charts', url, { type: 'oci', interval }),
    notification('Provider', { type: 'generic', address: 'http://127.0.0.1:1' }),
    notification('Alert', { providerRef: { name: 'quiet' }, eventSources: [{ kind: 'Bucket', name: '*' }] }),
  ];
  const waiting = app('shop', { wait: true });
  await git.push({ 'shop/all.yaml': objects('1h') });
  await cluster.apply(source(git.url), waiting);
  await cluster.untilReady(waiting);
  await cluster.untilReady(waiting, { revision: await git.push({ 'shop/all.yaml': objects('2h') }) });
});

test('flux create does not wait for a status on an OCI HelmRepository', async ({ cluster, folder }) => {
  const url = 'oci://127.0.0.1:1/charts';
  const create = ['create', 'source', 'helm', 'more', `--url=${url}`, '-n', cluster.namespace];
  const { code, stderr } = await flux(cluster.address, folder, create);
  expect(code, stderr).toBe(0);
  expect(valueAt(await cluster.get(helmRepository('more', url)), 'status')).toEqual({});
});
