import type { KubeObject } from '../../src/base/objects.ts';
import { automation, fleet, follow, marked } from '../controllers/image/automation/story.ts';
import { app } from '../controllers/kustomize/support.ts';
import { alert, jsonIn, provider, receiver, standInServer } from '../controllers/notification/support.ts';
import { generator } from '../controllers/source/support.ts';
import { grant, team } from '../runtime/access/support.ts';
import { type Cluster, configMap, expect, gitRepository, labTest, ref, secret } from '../support/index.ts';

const test = labTest({ args: ['--multi-tenant', '--tenant-addresses=127.0.0.0/8'] });

const into = (namespace: string, object: KubeObject) => ({
  ...object,
  metadata: { ...object.metadata, namespace },
});
const allOf = (kind: string, fields = {}) => ({ kind, name: '*', ...fields });
const ours = { kind: 'GitRepository', name: 'fleet', paths: ['ours'] };

/** Gives a team an Alert on the platform's objects, and waits until it gets their events. */
async function listen(cluster: Cluster, team: string, name: string, url: string, kinds: string[], spec = {}) {
  const sources = kinds.map((kind) => allOf(kind, { namespace: cluster.namespace }));
  const rule = into(team, alert(name, sources, spec));
  await cluster.apply(rule);
  await cluster.untilEvent(rule, 'ProviderNotFound');
  await cluster.apply(provider(name, 'generic', { address: `${url}/${name}` }, { namespace: team }));
  return rule;
}

test("a team's Alert hears of revisions, pushes and failures, and no filter finds the text of a commit", async ({
  cluster,
  git,
  registry,
}) => {
  const [a, server] = [await team(cluster, 'a'), await standInServer()];
  const kinds = ['GitRepository', 'Kustomization', 'ImageUpdateAutomation'];
  await cluster.apply(grant(a, [...kinds.map((kind) => allOf(kind, { access: 'status' })), ours]));
  await listen(cluster, a, 'all', server.url, kinds);
  await listen(cluster, a, 'probe', server.url, kinds, { inclusionList: ['merger', 'absent'] });
  const heard = (name: string) => server.posts(`/${name}`).map((call) => jsonIn(call).message);

  const revision = await git.push({
    'merger/broken.yaml': 'merger: [',
    'web.yaml': marked('1.0.0', `${cluster.namespace}:web:tag`),
  });
  const shop = app('shop', { path: 'merger' });
  await cluster.apply(...fleet(git), shop);
  await cluster.untilEvent(ref('GitRepository', 'fleet'), 'merger');
  await cluster.untilFailed(shop, 'BuildFailed', /merger/);
  await follow({ cluster, registry }, 'web', '1.1.0');
  const commit = { author: { email: 'merger@example.com' }, messageTemplate: 'Prepare the merger' };
  const bot = automation({ git: { commit } });
  await cluster.apply(bot);
  await cluster.untilEvent(bot, 'merger');
  await cluster.patch(ref('GitRepository', 'fleet'), { spec: { ref: { branch: 'absent' } } });

  const why = expect.stringMatching(/^failed to checkout.*absent/);
  await expect.poll(() => heard('all')).toContainEqual(why);
  await expect.poll(() => heard('probe')).toContainEqual(why);
  for (const words of [
    `^stored artifact for revision .*${revision}`,
    `^BuildFailed at .*${revision}`,
    "^pushed commit .* 'main'$",
  ])
    expect(heard('all')).toContainEqual(expect.stringMatching(words));
  expect(heard('probe').filter((message) => !message.includes('absent'))).toEqual([]);
  expect(JSON.stringify(server.calls)).not.toContain('merger');
});

test("a team's Provider sets the status of the commit behind another team's Kustomization, with access: status", async ({
  cluster,
  git,
}) => {
  const [a, b, server] = [await team(cluster, 'a'), await team(cluster, 'b'), await standInServer()];
  const sharing = grant(a, [allOf('Kustomization', { access: 'status' })], b);
  await cluster.apply(sharing);
  await cluster.untilReady(sharing);
  const rule = into(a, alert('forge', [allOf('Kustomization', { namespace: b })]));
  await cluster.apply(rule, secret('token', { token: 'a-token' }, { namespace: a }));
  await cluster.untilEvent(rule, 'ProviderNotFound');
  const forge = { address: `${server.url}/shop/fleet`, secretRef: { name: 'token' } };
  await cluster.apply(provider('forge', 'gitea', forge, { namespace: a }));

  const commit = (await git.push({ 'shop/a.yaml': configMap('a') })).slice(-40);
  const sources = [{ alias: 'src', kind: 'GitRepository', name: 'fleet' }];
  const artifacts = [
    { name: 'shop', originRevision: '@src', copy: [{ from: '@src/shop/**', to: '@artifact/' }] },
  ];
  const sourceRef = { kind: 'ExternalArtifact', name: 'shop' };
  await cluster.apply(
    ...fleet(git, { namespace: b }),
    generator('copier', '', { sources, artifacts }, { namespace: b }),
    app(
      'shop',
      { sourceRef, path: '.', serviceAccountName: 'deployer', targetNamespace: b },
      { namespace: b },
    ),
  );
  const posted = () => server.posts(`/api/v1/repos/shop/fleet/statuses/${commit}`);
  await expect.poll(() => posted().map((call) => jsonIn(call).state)).toContain('success');
});

test('a notification that waits for its retry is dropped with its Grant', async ({ cluster }) => {
  const [a, outage] = [await team(cluster, 'a'), { isOver: false }];
  const server = await standInServer(() => [outage.isOver ? 200 : 503, {}]);
  const failing = (name: string, meta = {}) =>
    gitRepository(name, 'http://127.0.0.1/none', { secretRef: { name: 'absent' } }, meta);
  const sharing = grant(a, [allOf('GitRepository', { access: 'status' })]);
  const eventSources = [allOf('GitRepository', { namespace: cluster.namespace }), allOf('GitRepository')];
  await cluster.apply(sharing);
  await cluster.untilReady(sharing);
  const rule = await listen(cluster, a, 'chat', server.url, [], { eventSources });
  await cluster.apply(failing('shared'));
  await cluster.untilEvent(rule, 'NotificationDispatchFailed');

  await cluster.delete(sharing);
  await cluster.untilEvent(rule, /AccessDenied: .* may not see the status/);
  const attempts = server.calls.length;
  outage.isOver = true;
  await cluster.apply(failing('own', { namespace: a }));
  await expect
    .poll(() => server.calls.slice(attempts).map((call) => jsonIn(call).involvedObject.name))
    .toEqual(['own']);
});

test("a team's own object repeats a shared source's message only if the team may read all of it", async ({
  cluster,
  git,
}) => {
  const a = await team(cluster, 'a');
  await git.push({ 'ours/a.yaml': configMap('a') });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const shop = app('ours', { sourceRef }, { namespace: a });
  await cluster.apply(
    gitRepository('fleet', git.url, { sparseCheckout: ['merger'] }),
    grant(a, [ours]),
    shop,
  );
  expect(await cluster.untilFailed(shop, 'ArtifactFailed', /GitOperationFailed/)).not.toContain('merger');
  await cluster.apply(grant(a, [{ ...ours, paths: undefined }]));
  await cluster.untilFailed(shop, 'ArtifactFailed', /merger/);
});

test('a readyExpr needs only access: status, and says so if it reads more', async ({ cluster, git }) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  await git.push({ 'shop/a.yaml': configMap('a') });
  const shopIn = (namespace: string, spec: object) =>
    app('shop', { serviceAccountName: 'deployer', targetNamespace: namespace, ...spec }, { namespace });
  const after = (readyExpr: string) => shopIn(a, { dependsOn: [{ name: 'shop', namespace: b, readyExpr }] });
  const shop = after("dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')");
  const dependency = shopIn(b, { postBuild: { substitute: { pin: '1234' } } });
  await cluster.apply(...[a, b].flatMap((namespace) => fleet(git, { namespace })), dependency, shop);
  const suggested = await cluster.untilGrantSuggested(shop);
  expect(suggested.spec).toMatchObject({ resources: [{ access: 'status' }] });
  await cluster.apply(suggested);
  await cluster.untilReady(shop);

  await cluster.apply(after("dep.spec.postBuild.substitute.pin == '1234'"));
  await cluster.apply(await cluster.untilGrantSuggested(shop, /reads dep.spec, which access: status/));
  await cluster.untilReady(shop);
  await cluster.apply(after("dep.status.conditions.exists(c, c.message != '')"));
  await cluster.untilFailed(shop, 'AccessDenied', /message, which can quote/);
});

test("a Receiver needs only access: status, which shows its filter an object's labels and no annotations", async ({
  cluster,
  controller,
}) => {
  const a = await team(cluster, 'a');
  const meta = { labels: { tier: 'web' }, annotations: { plan: 'merger' } };
  const shared = gitRepository('fleet', 'http://127.0.0.1/none', { suspend: true }, meta);
  const resourceFilter = "res.metadata[req.field].exists(key, key == 'tier' || key == 'plan')";
  const targets = [{ kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace }];
  const hook = into(a, receiver('hook', 'generic', targets, { resourceFilter }));
  await cluster.apply(shared, secret('token', { token: 'a-token' }, { namespace: a }), hook);
  const suggested = await cluster.untilGrantSuggested(hook);
  expect(suggested.spec).toMatchObject({ resources: [{ access: 'status' }] });
  await cluster.apply(suggested);

  const url = controller.urls.receiver + (await cluster.untilReady(hook)).status?.webhookPath;
  const headers = { 'content-type': 'application/json' };
  const post = async (field: string) =>
    (await fetch(url, { method: 'POST', headers, body: JSON.stringify({ field }) })).text();
  expect(await post('labels')).toMatch(/of 1 object/);
  expect(await post('annotations')).toMatch(/of 0 objects/);
  await cluster.untilEvent(hook, /AccessDenied: .*reads res.metadata.annotations/);
});

test("a team's automation isn't told who undid its commit", async ({ cluster, git, registry }) => {
  const a = await team(cluster, 'a');
  const old = { 'ours/web.yaml': marked('1.0.0', `${a}:web:tag`) };
  await git.push(old);
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: a });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const bot = automation({ sourceRef, update: { path: 'ours' } }, { namespace: a });
  await cluster.apply(...fleet(git), grant(a, [{ ...ours, access: 'write' }]), bot);
  const first = (await cluster.until(bot, ({ status }) => status?.lastPushCommit)).status?.lastPushCommit;
  await git.push(old);
  await cluster.until(bot, ({ status }) => status?.lastPushCommit !== first);
  await git.push(old);
  expect(await cluster.untilFailed(bot, 'Reverted')).toMatch(/^another author keeps undoing/);
});
