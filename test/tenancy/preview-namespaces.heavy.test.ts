import { valueAt } from '../../src/base/json.ts';
import { app, claim, creating, isNamespaceActive } from '../controllers/kustomize/support.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  labTest,
  manifest,
  namespace,
  pullSecret,
  ref,
  roleBinding,
  secret,
  serviceAccount,
} from '../support/index.ts';
import {
  accountOf,
  mayReadSecrets,
  requestAs,
  requesting,
  teamsGrant,
  teamWithSource,
  untilCondition,
} from './namespace-stories.ts';

/** The test's own namespace is the platform's. */
const test = labTest({
  privateCluster: { extraControllers: ['resourcequota'] },
  args: ({ prefix }) => ['--multi-tenant', `--admin-namespaces=/${prefix}-\\d+/`],
});

const shop = { 'shop/cart.yaml': configMap('cart') };
const quota = manifest('v1', 'ResourceQuota', 'small', {
  spec: { hard: { persistentvolumeclaims: '0', secrets: '9' } },
});
const policy = manifest('networking.k8s.io/v1', 'NetworkPolicy', 'closed', {
  spec: { podSelector: {}, policyTypes: ['Ingress'] },
});
const login = (password: string) =>
  pullSecret('pull', JSON.stringify({ auths: { 'registry.test': { username: 'ci', password } } }));
const developers = [{ kind: 'Group', name: '{namespace}-developers' }];
const developerOf = (team: string) => ({ user: 'dana', group: `${team}-developers` });

function copying(cluster: Cluster, ...originals: Array<{ kind: string; metadata: { name: string } }>) {
  return originals.map(({ kind, metadata: { name } }) => ({ kind, namespace: cluster.namespace, name }));
}

test('a developer works in a preview that has its quota, NetworkPolicy and pull Secret, and that goes with a leftover Secret', async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const [preview, dana] = [`${a}--pr-1`, developerOf(a)];
  const copy = copying(cluster, login(''), quota, policy);
  const grant = teamsGrant(cluster, { subjects: developers, copy, cleanup: 'Always' });
  await cluster.apply(quota, login('first-password'), grant, requesting(a, preview));

  const missing = new RegExp(`copies NetworkPolicy/${cluster.namespace}/closed, which doesn't exist`);
  await cluster.untilFailed(requesting(a, preview), undefined, missing);
  await cluster.untilFailed(grant, 'CopyFailed', missing);
  expect(await cluster.find(namespace(preview))).toBeUndefined();

  await cluster.apply(policy);
  await cluster.untilReady(requesting(a, preview));
  const bindings = await cluster.list('RoleBinding', preview);
  const firstBound = Math.min(...bindings.map(({ metadata }) => Number(metadata.resourceVersion)));
  const whenFirstBound = (group: string, plural: string) =>
    cluster.kube.request(
      'GET',
      `${group}/namespaces/${preview}/${plural}?resourceVersion=${firstBound}&resourceVersionMatch=Exact`,
    );
  expect(await whenFirstBound('/api/v1', 'resourcequotas')).toMatchObject({
    items: [{ status: quota.spec }],
  });
  expect(await whenFirstBound('/apis/networking.k8s.io/v1', 'networkpolicies')).toMatchObject({
    items: [{ spec: policy.spec }],
  });

  await expect.poll(() => mayReadSecrets(cluster, dana, preview)).toBe(true);
  const { type, data } = login('first-password');
  expect(await requestAs(cluster, dana, `${preview}/secrets/pull`)).toMatchObject({ type, data });
  const leftover = secret('debug', { token: 'mine' });
  expect(await requestAs(cluster, dana, `${preview}/secrets`, leftover)).toMatchObject({ kind: 'Secret' });
  expect(await requestAs(cluster, dana, `${preview}/persistentvolumeclaims`, claim('data'))).toBe(403);
  await cluster.until(ref('ResourceQuota', 'small', preview), ({ status }) => status?.used?.secrets === '2');
  expect(await mayReadSecrets(cluster, developerOf(cluster.name('team-b')), preview)).toBe(false);
  expect(await mayReadSecrets(cluster, dana, cluster.namespace)).toBe(false);

  await cluster.delete(requesting(a, preview));
  await cluster.untilGone(requesting(a, preview));
  expect(await isNamespaceActive(cluster, preview)).toBe(false);
});

test('copies follow their originals, survive tampering, and are no content at clean-up', async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const preview = `${a}--pr-1`;
  const own = { kind: 'Secret', namespace: '{namespace}', name: 'own' };
  const grant = teamsGrant(cluster, {
    subjects: developers,
    copy: [...copying(cluster, login(''), quota, policy), own],
  });
  await cluster.apply(quota, policy, login('first-password'), secret('own', { of: 'a' }, { namespace: a }));
  await cluster.apply(grant, requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  const [pull, closed, small] = [
    ref('Secret', 'pull', preview),
    ref('NetworkPolicy', 'closed', preview),
    ref('ResourceQuota', 'small', preview),
  ];
  expect(await cluster.names('Secret', preview)).toEqual(['own', 'pull']);

  const rotated = login('second-password');
  const isRotated = ({ data }: { data?: unknown }) => JSON.stringify(data) === JSON.stringify(rotated.data);
  await cluster.apply(rotated);
  await cluster.until(pull, isRotated);
  await cluster.patch(pull, {
    data: { more: 'eA==' },
    immutable: true,
    metadata: { finalizers: ['team.test/hold'] },
  });
  await cluster.until(pull, isRotated);
  await cluster.patch(closed, { spec: { ingress: [{}] } });
  await cluster.until(closed, ({ spec }) => spec?.ingress === undefined);
  await cluster.delete(small);
  await cluster.until(small);

  await cluster.delete(policy, rotated);
  await cluster.untilGone(pull);
  await untilCondition(cluster, grant, 'NamespacesInSync', 'NetworkPolicy');
  expect(await cluster.find(closed)).toBeDefined();

  await cluster.apply(teamsGrant(cluster, { subjects: developers, copy: copying(cluster, quota) }));
  await cluster.untilGone(closed);
  await cluster.untilGone(ref('Secret', 'own', preview));
  expect(conditionIn(await cluster.untilReady(grant), 'NamespacesInSync')).toBeUndefined();

  await cluster.delete(requesting(a, preview));
  await cluster.untilGone(requesting(a, preview));
  expect(await isNamespaceActive(cluster, preview)).toBe(false);
});

test("neither a service account's token is copied, nor a team's own Secret overwritten", async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const preview = `${a}--pr-1`;
  const annotations = { 'kubernetes.io/service-account.name': 'robot' };
  const token = { ...secret('token', {}, { annotations }), type: 'kubernetes.io/service-account-token' };
  const shared = secret('database', { password: 'of-the-platform' });
  await cluster.apply(serviceAccount('robot'), token, shared, teamsGrant(cluster), requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  const own = secret('database', { password: 'of-the-team' }, { namespace: preview });
  const grant = teamsGrant(cluster, { copy: copying(cluster, token, shared) });
  await cluster.apply(own, grant);

  await cluster.untilFailed(grant, 'CopyFailed', /is a service account's token/);
  await untilCondition(cluster, grant, 'NamespacesInSync', 'is not a copy');
  expect(await cluster.list('Secret', preview)).toMatchObject([{ data: own.data }]);
});

test('a copy whose new content is refused stays as it is, and the refusal shows no Secret', async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const preview = `${a}--pr-1`;
  const keys = (key: string) => secret('keys', { key });
  const grant = teamsGrant(cluster, { copy: copying(cluster, policy, keys('')) });
  await cluster.apply(policy, keys('first'), grant, requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  const [admission, name] = ['admissionregistration.k8s.io/v1', cluster.name('frozen')];
  const resources = ['secrets', 'networkpolicies'];
  const matchConstraints = {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': preview } },
    resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources }],
  };
  const messageExpression = "has(object.data) ? 'not ' + string(object.data.key) : 'frozen'";
  await cluster.apply(
    manifest(admission, 'ValidatingAdmissionPolicy', name, {
      spec: { matchConstraints, validations: [{ expression: 'false', messageExpression }] },
    }),
    manifest(admission, 'ValidatingAdmissionPolicyBinding', name, {
      spec: { policyName: name, validationActions: ['Deny'] },
    }),
  );
  const probe = secret('probe', { key: 'probe' }, { namespace: preview });
  await expect.poll(() => cluster.kube.dryRun(probe).catch(String)).toMatch(`not ${btoa('probe')}`);

  await cluster.apply(keys('second-value'), {
    ...policy,
    spec: { podSelector: {}, policyTypes: ['Egress'] },
  });
  await untilCondition(cluster, grant, 'NamespacesInSync', 'request: frozen');
  const { status } = await untilCondition(
    cluster,
    grant,
    'NamespacesInSync',
    `Secret/${preview}/keys can't be written`,
  );
  expect(JSON.stringify(status)).not.toContain(btoa('second-value'));
  expect(await cluster.list('NetworkPolicy', preview)).toMatchObject([{ spec: policy.spec }]);
  expect(await cluster.list('Secret', preview)).toMatchObject([{ data: keys('first').data }]);
});

test('no binding or Secret outlives its right, and no restriction goes with it', async ({ cluster, git }) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const [preview, dana, eli] = [`${a}--pr-1`, developerOf(a), { user: 'eli' }];
  const terms = { subjects: developers, copy: copying(cluster, login(''), quota, policy) };
  const readers = async () => {
    const people = { dana, eli, deployer: accountOf(a) };
    const names = [];
    for (const [name, person] of Object.entries(people))
      if (await mayReadSecrets(cluster, person, preview)) names.push(name);
    return names;
  };
  const untilRevoked = async () => {
    await cluster.untilGone(ref('Secret', 'pull', preview));
    await expect.poll(() => cluster.names('RoleBinding', preview)).toEqual([]);
    expect(await cluster.names('NetworkPolicy', preview)).toEqual(['closed']);
    expect(await cluster.names('ResourceQuota', preview)).toEqual(['small']);
    expect(await cluster.names('ConfigMap', preview)).toEqual(['cart']);
  };
  await cluster.apply(quota, policy, login('password'), teamsGrant(cluster, terms), requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  await expect.poll(readers).toEqual(['dana', 'deployer']);

  await cluster.apply(teamsGrant(cluster, { ...terms, subjects: [{ kind: 'User', name: 'eli' }] }));
  await expect.poll(readers).toEqual(['eli', 'deployer']);
  await cluster.apply(teamsGrant(cluster, { ...terms, clusterRole: 'view' }));
  await expect.poll(readers).toEqual([]);
  await expect
    .poll(() => requestAs(cluster, dana, `${preview}/configmaps/cart`))
    .toMatchObject({ kind: 'ConfigMap' });

  await cluster.patch(ref('Secret', 'pull', preview), { metadata: { finalizers: ['team.test/hold'] } });
  await cluster.apply(teamsGrant(cluster, { ...terms, to: { namespaces: [cluster.name('team-b')] } }));
  await untilRevoked();
  await cluster.requestReconcile(requesting(a, preview));
  await cluster.untilFailed(requesting(a, preview), 'AccessDenied', /no longer allows it/);

  await cluster.apply(teamsGrant(cluster, terms));
  await expect.poll(readers).toEqual(['dana', 'deployer']);
  await cluster.until(ref('Secret', 'pull', preview));
  await cluster.delete(teamsGrant(cluster));
  await cluster.untilGone(teamsGrant(cluster));
  await untilRevoked();
});

test('cleanup: Always keeps a namespace with a protected object or another owner, and one that it did not create', async ({
  cluster,
  git,
}) => {
  const keep = { annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } };
  await git.push({ ...shop, 'tools/tool.yaml': configMap('tool') });
  const a = await teamWithSource(cluster, git, 'team-a');
  const [marked, shared, careful] = [`${a}--marked`, `${a}--shared`, `${a}-careful`];
  const other = teamsGrant(cluster, { names: [careful] });
  const owners = [marked, shared, careful].map((name) => requesting(a, name, name));
  await cluster.apply(
    teamsGrant(cluster, { cleanup: 'Always' }),
    { ...other, metadata: { name: cluster.name('careful') } },
    ...owners,
  );
  for (const owner of owners) await cluster.untilReady(owner);
  const tools = app('tools', { targetNamespace: shared, serviceAccountName: 'deployer' }, { namespace: a });
  await cluster.apply(
    secret('data', { a: 'b' }, { namespace: marked, ...keep }),
    secret('data', { a: 'b' }, { namespace: careful }),
    tools,
  );
  await cluster.untilReady(tools);

  await cluster.delete(...owners);
  await cluster.untilEvent(requesting(a, '', marked), 'holds Secret/data, which is marked not to be pruned');
  await cluster.untilEvent(
    requesting(a, '', shared),
    `ConfigMap/tool, which Kustomization/${a}/tools declares`,
  );
  await cluster.untilEvent(requesting(a, '', careful), 'it still holds Secret/data');
  for (const name of [marked, shared, careful]) expect(await isNamespaceActive(cluster, name)).toBe(true);
});

test('a team that has no rights in a namespace does not keep it by requesting it', async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const [a, b] = [await teamWithSource(cluster, git, 'a'), await teamWithSource(cluster, git, 'b')];
  const preview = cluster.name('preview');
  const { roleRef, subjects } = roleBinding({ name: 'deployer', namespace: a }, 'cluster-admin');
  const rbac = 'rbac.authorization.k8s.io/v1';
  await cluster.apply(
    manifest(rbac, 'ClusterRoleBinding', cluster.name('a'), { roleRef, subjects }),
    app(
      'hold',
      { targetNamespace: preview, serviceAccountName: 'deployer', suspend: true },
      { namespace: b, ...creating },
    ),
    requesting(a, preview),
  );
  await cluster.untilReady(requesting(a, preview));

  await cluster.delete(requesting(a, preview));
  await cluster.untilGone(requesting(a, preview));
  expect(await isNamespaceActive(cluster, preview)).toBe(false);
});

test('the NamespaceGrant that is suggested for a mistyped name keeps the terms and the limit', async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const typo = `${a}-preview`;
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
  await cluster.apply(quota, teamsGrant(cluster, { labels, limit: 1, copy: copying(cluster, quota) }));
  await cluster.untilReady(teamsGrant(cluster));
  await cluster.apply(requesting(a, typo));
  expect(await cluster.untilFailed(requesting(a, typo), 'AccessDenied')).toContain(
    `Use a name that matches ${a}--*, or`,
  );

  await cluster.apply(await cluster.untilGrantSuggested(requesting(a, typo)));
  await cluster.untilReady(requesting(a, typo));
  expect((await cluster.get(namespace(typo))).metadata.labels).toMatchObject(labels);
  expect(await cluster.names('ResourceQuota', typo)).toEqual(['small']);
  expect((await cluster.list('RoleBinding', typo)).map((one) => valueAt(one, 'roleRef', 'name'))).toEqual([
    'edit',
  ]);
  const second = requesting(a, `${a}--second`, 'second');
  await cluster.apply(second);
  await cluster.untilFailed(second, 'AccessDenied', /limits it to 1 namespace/);
});
