import type { KubeObject } from '../../../../src/base/objects.ts';
import {
  conditionIn,
  expect,
  imagePolicy,
  kustomization,
  labTest,
  manifest,
  ref,
} from '../../../support/index.ts';
import { author, automation, fleet, follow, marked } from './story.ts';

const test = labTest({ args: ({ prefix }) => ['--multi-tenant', `--admin-namespaces=/${prefix}-\\d+/`] });

function grant(to: string, resources: object[], namespace?: string): KubeObject {
  return manifest(
    'fairlead.dev/v1',
    'Grant',
    'teams',
    { spec: { to: { namespaces: [to] }, resources } },
    { namespace },
  );
}

const writing = (paths: string[], more = {}) => ({
  kind: 'GitRepository',
  name: 'fleet',
  access: 'write',
  paths,
  ...more,
});
const steering = (selection: string, path: string) =>
  kustomization(
    'app',
    { path, sourceRef: { kind: 'GitRepository', name: 'fleet' } },
    { annotations: { 'fairlead.dev/image-policies': selection } },
  );

test("a team's automation writes its own folder of the shared repository, and nothing else", async ({
  cluster,
  git,
  registry,
}) => {
  const team = await cluster.addNamespace('a');
  const web = marked('1.0.0', `${team}:web:tag`);
  await git.push({
    'a/web.yaml': web,
    'a/link': { symlink: '../b' },
    'b/web.yaml': web,
    'b/kustomization.yaml': 'resources: []\n',
  });
  await git.push({ 'b/web.yaml': 'smuggled: true\n' }, { branch: 'side' });
  const refs = await git.git(['for-each-ref']);
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: team });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const teams = (name: string, path: string, more = {}) =>
    automation(
      { sourceRef, update: { path }, git: { commit: { author }, ...more } },
      { name, namespace: team },
    );

  const bot = teams('own', 'a');
  await cluster.apply(...fleet(git), bot);
  expect(await cluster.untilFailed(bot, 'AccessDenied')).toMatch(
    /may not write to "a" in GitRepository.* for a Grant/,
  );
  await cluster.patch(bot, { spec: { suspend: true } });

  await cluster.apply(grant(team, [writing(['a'], { branches: ['main', 'side', 'a-*'] })]));
  const side = { checkout: { ref: { branch: 'side' } } };
  const refusals: Array<[KubeObject, RegExp, string?]> = [
    [teams('path', 'b'), /may not write to "b" in/],
    [teams('dots', 'a/../b'), /may not write to "b" in/],
    [teams('root', '.'), /may not write to all of/],
    [teams('link', 'a/link'), /has no "a\/link"/, 'UpdateFailed'],
    [teams('branch', 'a', { push: { branch: 'release' } }), /on the branch release/],
    [teams('checkout', 'a', { ...side, push: { branch: 'a-new' } }), /may not write to "b\/web.yaml"/],
    [teams('refspec', 'a', { ...side, push: { refspec: 'side:main' } }), /may not write to "b\/web.yaml"/],
    [teams('elsewhere', 'a', { push: { refspec: 'main:release' } }), /on the branch release/],
    [teams('options', 'a', { push: { options: { 'merge_request.create': '' } } }), /send the push option/],
    [teams('force', 'a', { ...side, push: { refspec: '+side:main' } }), /to force-push/],
  ];
  await cluster.apply(...refusals.map(([refused]) => refused));
  for (const [refused, message, reason = 'AccessDenied'] of refusals)
    await cluster.untilFailed(refused, reason, message);
  await cluster.delete(...refusals.map(([refused]) => refused));
  expect(await git.git(['for-each-ref'])).toBe(refs);

  await cluster.patch(bot, { spec: { suspend: false } });
  await cluster.untilReady(bot);
  expect(Object.keys(await git.diff())).toEqual(['a/web.yaml']);
  await cluster.untilReady(ref('GitRepository', 'fleet'), { revision: await git.head() });

  const aimed = await git.push({ 'a/sync.yaml': steering(`${team}:web`, 'b') });
  await cluster.untilFailed(bot, 'AccessDenied', /^a\/sync.yaml:\d+: .* may not use "b\/kustomization.yaml"/);

  await cluster.delete(grant(team, []));
  await cluster.untilFailed(bot, 'AccessDenied', /may not write to "a" in GitRepository/);
  await registry.push('web', '1.2.0', { notify: false });
  await cluster.reconcile(ref('ImageRepository', 'web', team));
  await cluster.untilReady(ref('ImagePolicy', 'web', team), { revision: '1.2.0' });
  await cluster.reconcile(bot);
  expect(await git.head()).toBe(aimed);
});

test("a team's automation follows another team's policy only under that team's Grant", async ({
  cluster,
  git,
  registry,
}) => {
  const [team, other] = [await cluster.addNamespace('a'), await cluster.addNamespace('b')];
  const start = await git.push({ 'a.yaml': marked('1.0.0', `${other}:web:tag`) });
  const bot = automation({}, { namespace: team, annotations: { 'fairlead.dev/policy-namespaces': other } });
  await cluster.apply(...fleet(git, { namespace: team }), bot);
  const whileMissing = await cluster.untilFailed(bot, 'AccessDenied', /may not use ImagePolicy/);

  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: other });
  const { status } = await cluster.reconcile(bot);
  expect([await cluster.untilFailed(bot), status?.observedPolicies ?? {}, await git.head()]).toEqual([
    whileMissing,
    {},
    start,
  ]);

  await cluster.apply(grant(team, [{ kind: 'ImagePolicy', name: 'web' }], other));
  await cluster.untilReady(bot);
  expect(await git.read('a.yaml')).toContain('1.1.0');
});

test("the platform's automation lets a team steer only files that it may write, and only with granted images", async ({
  cluster,
  git,
  registry,
}) => {
  const team = await cluster.addNamespace('team-a');
  const start = await git.push({
    'a/sync.yaml': steering(`${team}:web`, 'prod'),
    'prod/kustomization.yaml': 'resources: []\n',
  });
  const images = { kind: 'ImageRepository', name: 'web' };
  await follow({ cluster, registry }, 'web', '1.1.0');
  const policy = imagePolicy(
    'web',
    { imageRepositoryRef: { name: 'web', namespace: cluster.namespace } },
    { namespace: team },
  );
  const bot = automation({}, { annotations: { 'fairlead.dev/policy-namespaces': cluster.name('team-*') } });
  await cluster.apply(grant(team, [images, writing(['a'])]), policy, ...fleet(git), bot);
  const refused = await cluster.until(
    bot,
    (object) => conditionIn(object, 'MarkersResolved')?.reason === 'AccessDenied',
  );
  expect(conditionIn(refused, 'MarkersResolved')?.message).toContain(
    `${team} may not write to "prod/kustomization.yaml"`,
  );
  expect([conditionIn(refused, 'Ready')?.status, await git.head()]).toEqual(['True', start]);

  await cluster.apply(grant(team, [images, writing(['a', 'prod'])]));
  await cluster.untilEvent(bot, 'pushed commit');
  const allowed = await git.head();
  expect(await git.read('prod/kustomization.yaml')).toContain('newTag: 1.1.0');

  await cluster.patch(policy, { spec: { suspend: true } });
  await cluster.patch(
    policy,
    { status: { latestRef: { name: 'hub.test/forged', tag: '9.9.9' } } },
    { subresource: 'status' },
  );
  await cluster.until(bot, (object) =>
    conditionIn(object, 'Ready')?.message.includes(`no tag is chosen yet for ${team}:web`),
  );
  expect(await git.head()).toBe(allowed);
});
