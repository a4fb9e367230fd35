import { parseYaml } from '../../src/dialects/yaml.ts';
import {
  configMap,
  deployment,
  expect,
  gitRepository,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  kustomization,
  labTest,
  manifest,
  ref,
  toYaml,
} from '../support/index.ts';
import { rows, users, viewer } from './support.ts';

const test = labTest({ args: ['--multi-tenant'] });

test('get, tree and trace show where a workload and its image come from', async ({
  cluster,
  git,
  registry,
}) => {
  const { admin, tenant } = await users(cluster);
  const { namespace } = cluster;
  const image = registry.image('cart');
  await registry.push('cart', ['1.0.0', '1.1.0', '1.2.0-rc.1', '2.0.0', 'latest']);
  const marked = toYaml(
    configMap('first', {}, { namespace }),
    deployment('cart', `${image}:1.0.0`, {}, { namespace }),
  ).replace(':1.0.0', `:1.0.0 # {"$imagepolicy": "${namespace}:cart"}`);
  const lineOf = (text: string) => marked.split('\n').findIndex((line) => line.includes(text)) + 1;
  const app = kustomization('cart', {
    sourceRef: { kind: 'GitRepository', name: 'shop' },
    path: './cart',
    wait: true,
  });
  await git.push({ 'root/cart.yaml': app, 'cart/app.yaml': marked });
  const author = { name: 'Fairlead', email: 'fairlead@example.com' };
  const automation = imageUpdateAutomation('shop', {
    git: { commit: { author, messageTemplate: 'Bump \u001b[31mcart' } },
  });
  await cluster.apply(
    manifest('v1', 'Secret', 'git', { stringData: git.credentials }),
    gitRepository('shop', git.url, { secretRef: { name: 'git' } }),
    kustomization('shop', { path: './root' }),
    imageRepository('cart', image),
    imagePolicy('cart', { policy: { semver: { range: '1.x' } } }),
    automation,
  );
  const commit = String(
    (await cluster.until(automation, ({ status }) => status?.lastPushCommit)).status?.lastPushCommit,
  );
  await cluster.untilEvent(automation, 'pushed commit');
  await cluster.untilReady(app, { revision: commit });
  await cluster.untilReady(kustomization('shop'), { revision: commit });
  const revision = `main@sha1:${commit.slice(0, 8)}`;

  for (const user of [admin, tenant]) {
    const [listed, tree, traced] = await Promise.all([
      user('get ks'),
      user('tree ks shop'),
      user('trace deploy/cart'),
    ]);
    expect(rows(listed.stdout)).toEqual([
      'NAME | REVISION | SUSPENDED | READY | MESSAGE',
      `cart | ${revision} | False | True | Applied revision: ${revision}`,
      `shop | ${revision} | False | True | Applied revision: ${revision}`,
    ]);
    expect(tree.stdout.split('\n')).toEqual([
      `Kustomization/NS/shop ✔ ${revision}`,
      `└── Kustomization/NS/cart ✔ ${revision}`,
      '    ├── ConfigMap/NS/first',
      '    └── Deployment/NS/cart ✔',
      '',
    ]);
    expect(traced).toMatchObject({ code: 0, stderr: '' });
    expect(rows(traced.stdout)).toEqual(
      expect.arrayContaining([
        `Applied by Kustomization/NS/cart ✔ ${revision}`,
        `file | cart/app.yaml:${lineOf('kind: Deployment')}`,
        `source | GitRepository/NS/shop ✔ ${revision}`,
        `That is applied by Kustomization/NS/shop ✔ ${revision}`,
        'policy | ImagePolicy/NS/cart ✔ 1.1.0',
        'automation | ImageUpdateAutomation/NS/shop ✔',
        expect.stringMatching(`^written in \\| cart/app.yaml:${lineOf('$imagepolicy')} .*cart:1.1.0$`),
        expect.stringMatching(
          `^last commit \\| ${commit.slice(0, 8)} on main .* ago: Bump \\\\x1b\\[31mcart$`,
        ),
      ]),
    );
  }

  await registry.push('cart', '1.3.0', { notify: false });
  const [pod] = await cluster.names('Pod');
  const [policy, sampled, ofPod, all, images] = await Promise.all([
    tenant('trace image policy cart'),
    admin('trace imagepolicy/cart --offline --json'),
    tenant(`trace pod ${pod} --offline`),
    tenant('get all -A --json'),
    admin('get images all'),
  ]);
  expect(rows(policy.stdout)).toEqual(
    expect.arrayContaining([
      '✔ | 1.3.0 | ranks highest',
      '2.0.0 | is outside 1.x',
      '1.2.0-rc.1 | is a prerelease, which 1.x leaves out',
      '1.1.0 | ranks below 1.3.0',
      'latest | is not a semantic version',
    ]),
  );
  expect(policy.stderr).toContain('1.3.0 would win. Run: fairlead reconcile image repository cart -n NS');
  expect(JSON.parse(sampled.stdout).items[0].policy).toMatchObject({
    tags: {
      from: 'status',
      total: 5,
      verdicts: expect.arrayContaining([{ tag: '1.1.0', chosen: true, why: 'ranks highest' }]),
    },
    automations: [{ branch: 'main', lastCommit: { hash: commit } }],
  });
  expect(ofPod.stdout).toMatch(/part of +Deployment\/NS\/cart.*Applied by Kustomization\/NS\/cart/s);
  const { items, forbidden } = JSON.parse(all.stdout);
  expect(items).toHaveLength(6);
  expect(items[0]).toEqual({
    ...{ kind: 'GitRepository', namespace: 'NS', name: 'shop', revision: `main@sha1:${commit}` },
    ...{ state: 'ready', ready: 'True', suspended: false, reason: 'Succeeded' },
    ...{ message: expect.any(String), since: expect.any(String) },
  });
  expect(forbidden).toContainEqual({ kind: 'Kustomization' });
  expect(rows(images.stdout)).toContainEqual(
    expect.stringMatching(/^imagepolicy\/cart \| .*cart \| 1.1.0 \| False \| True/),
  );
});

test('trace prints the Grant that a refusal needs, which access then shows in use', async ({
  cluster,
  git,
}) => {
  const { admin, tenant } = await users(cluster);
  const namespace = await cluster.addNamespace('platform');
  await git.push({ 'db/db.yaml': configMap('db'), 'cart/cart.yaml': configMap('cart') });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace };
  const db = kustomization('db', { sourceRef, path: './db' });
  const cart = kustomization('cart', { path: './cart', dependsOn: [{ name: 'db' }] });
  const names = ['{namespace}--*'];
  await cluster.apply(
    manifest('fairlead.dev/v1', 'NamespaceGrant', cluster.name('previews'), {
      spec: { to: { namespaces: [cluster.namespace] }, names, limit: 3 },
    }),
    gitRepository('fleet', git.url, {}, { namespace }),
    gitRepository('cart', git.url),
    db,
    cart,
  );
  await cluster.untilFailed(db, 'AccessDenied');
  await cluster.untilFailed(cart, 'DependencyNotReady');

  const [waited, traced, refused, failing, elsewhere] = await Promise.all([
    admin('reconcile ks cart'),
    tenant('trace ks/cart'),
    tenant('access'),
    tenant('get ks -A --status-selector ready=false --no-header'),
    tenant('get sources git -n NS-platform'),
  ]);
  expect(traced.stdout).toMatch(
    /First cause\n {2}Kustomization\/NS\/cart ✗ DependencyNotReady\n {2}└─ Kustomization\/NS\/db ✗ AccessDenied\n/,
  );
  expect(waited).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('└─ Kustomization/NS/db ✗ AccessDenied'),
  });
  expect(traced.stdout).toMatch(
    /fix +.*sk the owner of NS-platform for a Grant.*\n +apiVersion: fairlead.dev/,
  );
  expect(refused.stdout).toContain(
    '✗ Kustomization/NS/db: the namespace NS may not use "db" in GitRepository/NS-platform/fleet',
  );
  expect(refused.stderr).toContain('you may not list GitRepository in NS-platform');
  expect(rows(failing.stdout)).toEqual([
    expect.stringMatching(/^NS \| cart /),
    expect.stringMatching(/^NS \| db /),
  ]);
  expect(failing.stderr).toBe('note: you may not list Kustomization across the cluster\n');
  expect(elsewhere).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('you may not list GitRepository in NS-platform'),
  });

  const printed = traced.stdout.slice(traced.stdout.search(/^ +apiVersion: /m));
  const { metadata, spec } = Object(parseYaml(printed.replaceAll('NS', cluster.namespace)));
  await cluster.apply(
    manifest('fairlead.dev/v1', 'Grant', 'teams', { spec }, { namespace: metadata.namespace }),
  );
  await cluster.untilReady(cart);
  await cluster.until(ref('TenantReport', 'fairlead'), (report) => JSON.stringify(report).includes('teams'));
  const [granted, own] = await Promise.all([admin('access'), tenant('access --json')]);
  expect(rows(granted.stdout)).toEqual(
    expect.arrayContaining([
      'NS-platform/teams | NS | read | GitRepository/fleet | db',
      'NS-previews | NS | {namespace}--* | 3 | - | -',
      'Kustomization/NS/db | read | GitRepository/NS-platform/fleet | Grant teams | db',
    ]),
  );
  expect(granted.stdout).not.toContain('Refused');
  expect(JSON.parse(own.stdout)).toMatchObject({
    grants: [{ name: 'teams' }],
    references: [{ state: 'allowed' }],
    refused: [],
  });
});

test('trace follows a failed health check to the workload, with a note on what it cannot read', async ({
  cluster,
  git,
  proxy,
}) => {
  const { tenant } = await users(cluster);
  const blind = await viewer(cluster, ['pods']);
  const faulty = await proxy(git.url);
  const app = kustomization('shop', { wait: true, timeout: '1s' });
  await git.push({ 'cart.yaml': deployment('cart', 'app:broken') });
  await cluster.apply(gitRepository('shop', faulty.through(git.url)), app);
  await cluster.untilFailed(app, 'HealthCheckFailed');
  faulty.inject({ status: 500 });

  await expect.poll(() => cluster.names('Pod')).toHaveLength(1);
  const [pod] = await cluster.names('Pod');
  const [owner, workload, blindOwner, blindPod] = await Promise.all([
    tenant('trace ks shop --json'),
    tenant('trace deployment cart'),
    blind('trace ks shop --json --offline'),
    blind(`trace pod ${pod} --offline`),
  ]);
  expect(JSON.parse(blindOwner.stdout).forbidden).toContainEqual({ kind: 'Deployment', namespace: 'NS' });
  expect(blindPod.stderr).toMatch(/note: you may not read ReplicaSet\/NS\/cart-/);
  expect(JSON.parse(owner.stdout).items[0].causes).toMatchObject([
    { chain: [{ name: 'shop' }, { id: 'Deployment/NS/cart' }] },
  ]);
  expect(workload).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Applied by Kustomization/NS/shop ✗ HealthCheckFailed'),
  });
  expect(workload.stderr).toContain('note: cannot find the file of Deployment/NS/cart from here');
});
