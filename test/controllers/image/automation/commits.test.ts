import {
  conditionIn,
  deployment,
  expect,
  gitRepository,
  helmRelease,
  imageOf,
  imagePolicy,
  kustomization,
  namespace,
  ref,
  secret,
  test,
} from '../../../support/index.ts';
import { author, automation, fleet, follow, marked, untilSeen } from './story.ts';

const source = ref('GitRepository', 'fleet');

test('a tag in another namespace becomes a one-line commit once one annotation follows it', async ({
  cluster,
  git,
  registry,
}) => {
  const team = cluster.name('monitoring');
  await git.push({
    'apps/values.yaml': `kind: Values\nmetadata: {name: web}\n${marked('1.0.0', `${team}:web:tag`)}`,
  });
  const messageTemplate = `{{ .Values.verb }} {{ .AutomationObject.Name }}
{{ range $file, $objects := .Changed.FileChanges }}{{ range $object, $_ := $objects }}
{{ $file }} {{ $object.Kind }}/{{ $object.Name }}{{ end }}{{ end }}
{{ range .Changed.Changes }}{{ .OldValue }} -> {{ .NewValue }}{{ end }}`;
  const spec = {
    update: { path: './apps' },
    git: { commit: { author, messageTemplate, messageTemplateValues: { verb: 'Bump' } } },
  };
  const bot = automation(spec);
  await cluster.apply(...fleet(git), bot);
  expect(conditionIn(await cluster.untilReady(bot), 'Ready')?.message).toBe(
    `repository up-to-date; 1 marker names a namespace that is not followed (${team}): to follow, set fairlead.dev/policy-namespaces: "${team}"`,
  );

  await cluster.apply(
    automation(spec, { annotations: { 'fairlead.dev/policy-namespaces': cluster.name('mon*') } }),
  );
  expect(await cluster.untilEvent(bot, 'PolicyNotFound')).toMatchObject({
    type: 'Warning',
    message: expect.stringContaining(`apps/values.yaml:3: there is no ImagePolicy ${team}/web`),
  });
  const unresolved = await cluster.until(
    bot,
    (object) => conditionIn(object, 'MarkersResolved')?.status === 'False',
  );
  expect(conditionIn(unresolved, 'Ready')?.status).toBe('True');

  await cluster.apply(namespace(team));
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: team });
  const pushed = await untilSeen(cluster, bot, '1.1.0');
  const [commit, ...older] = await git.log();
  expect([commit, older.length]).toEqual([
    {
      sha: pushed.status?.lastPushCommit,
      author: 'Fairlead <fairlead@example.com>',
      message: 'Bump fleet\n\nvalues.yaml Values/web\n1.0.0 -> 1.1.0',
    },
    1,
  ]);
  expect((await git.diff())['apps/values.yaml']).toEqual([
    `-${marked('1.0.0', `${team}:web:tag`).trim()}`,
    `+${marked('1.1.0', `${team}:web:tag`).trim()}`,
  ]);
  expect(pushed.status).toMatchObject({
    observedSourceRevision: `main@sha1:${commit?.sha}`,
    observedPolicies: { [`${team}/web`]: { name: registry.image('web'), tag: '1.1.0' } },
  });
  expect(conditionIn(pushed, 'MarkersResolved')?.status).toBe('True');
  await cluster.untilEvent(bot, `pushed commit '${commit?.sha.slice(0, 7)}' to branch 'main'\nBump fleet`);
  await cluster.untilReady(source, { revision: commit?.sha });

  await git.push({ 'apps/new.yaml': marked('0.1.0', `${team}:web:tag`) });
  await cluster.untilEvent(bot, 'new.yaml');
  expect(await git.read('apps/new.yaml')).toBe(marked('1.1.0', `${team}:web:tag`));
  await cluster.untilReady(source, { revision: await git.head() });

  // As a push would be that a crash left untold.
  const untold = await git.push({ 'notes.md': '' }, { notify: false });
  await cluster.requestReconcile(bot);
  await cluster.untilReady(source, { revision: untold });
});

test('a push branch gets one commit however often it is reconciled, and an idle run writes nothing', async ({
  cluster,
  git,
  registry,
  proxy,
}) => {
  const setter = `${cluster.namespace}:web:tag`;
  await git.push({ 'README.md': '' });
  const trunk = await git.push({ 'web.yaml': marked('1.0.0', setter) }, { branch: 'trunk' });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const server = await proxy(git.url);
  const bot = automation({
    interval: '200ms',
    git: { checkout: { ref: { branch: 'trunk' } }, push: { branch: 'bumps' }, commit: { author } },
  });
  await cluster.apply(...fleet(git, {}, server.through(git.url)), bot);
  await untilSeen(cluster, bot, '1.1.0');
  const first = await git.head('bumps');
  await cluster.untilReady(source);

  const { metadata } = await cluster.reconcile(bot);
  // Each run lists two branches, so seven listings span three runs.
  await new Promise<number>((resolve) => {
    let seen = 0;
    server.inject({ before: async () => ++seen === 7 && resolve(seen) }, { when: /info\/refs/ });
  });
  expect((await cluster.get(bot)).metadata.resourceVersion).toBe(metadata.resourceVersion);
  expect((await git.log('trunk..bumps')).map(({ sha }) => sha)).toEqual([first]);

  await registry.push('web', '1.2.0');
  await untilSeen(cluster, bot, '1.2.0');
  expect([await git.head('bumps^'), await git.head('trunk')]).toEqual([first, trunk]);
});

test('two automations and a person push to one branch together, and all three land', async ({
  cluster,
  git,
  registry,
  proxy,
}) => {
  const setter = `${cluster.namespace}:web:tag`;
  const start = await git.push({
    'a/web.yaml': marked('1.0.0', setter),
    'b/web.yaml': marked('1.0.0', setter),
  });
  const server = await proxy(git.url);
  const person = () => git.commit({ 'notes.md': 'mine' }, { message: 'By hand' });
  server.inject({ before: person }, { when: /^POST .*receive-pack/, times: 1 });
  const bots = ['a', 'b'].map((path) => automation({ update: { path } }, { name: path }));
  await cluster.apply(...fleet(git, {}, server.through(git.url)), ...bots);

  await follow({ cluster, registry }, 'web', '1.1.0');
  for (const bot of bots) await untilSeen(cluster, bot, '1.1.0');
  const usual = 'Update from image update automation';
  expect((await git.log(`${start}..main`)).map(({ message }) => message)).toEqual([usual, usual, 'By hand']);
  expect(Object.keys(await git.diff(start))).toEqual(['a/web.yaml', 'b/web.yaml', 'notes.md']);
});

test('policies that change together give one commit, and the selector leaves others alone', async ({
  cluster,
  git,
  registry,
  proxy,
}) => {
  const names = ['api', 'web', 'db'];
  const start = await git.push(
    Object.fromEntries(
      names.map((name) => [`${name}.yaml`, marked('1.0.0', `${cluster.namespace}:${name}:tag`)]),
    ),
  );
  const server = await proxy(git.url);
  await Promise.all(names.map((name) => follow({ cluster, registry }, name, '1.0.0')));
  await cluster.apply(imagePolicy('db', {}, { labels: { frozen: 'true' } }));
  await cluster.patch(ref('ImageRepository', 'web'), {
    spec: { image: server.through(registry.image('web')) },
  });
  const bot = automation({
    policySelector: { matchExpressions: [{ key: 'frozen', operator: 'DoesNotExist' }] },
  });
  await cluster.apply(...fleet(git), bot);
  await untilSeen(cluster, bot, server.through(registry.image('web')));
  await cluster.untilReady(source);

  for (const name of names) await registry.push(name, '1.1.0', { notify: false });
  // The scan of web ends only after api's policy has chosen, and after the pause for a lone change.
  server.inject(
    { before: () => cluster.untilReady(imagePolicy('api'), { revision: '1.1.0' }) },
    { times: 1 },
  );
  server.inject({ delayMs: 400 }, { when: /tags\/list/, times: 1 });
  for (const name of ['web', 'db', 'api']) await cluster.requestReconcile(ref('ImageRepository', name));

  const done = await untilSeen(cluster, bot, '1.1.0');
  expect(Object.keys(await git.diff())).toEqual(['api.yaml', 'web.yaml']);
  expect(await git.head('main^')).toBe(start);
  expect(conditionIn(done, 'Ready')?.message).toContain(
    `spec.policySelector leaves out ${cluster.namespace}:db`,
  );
});

test('each mistake fails its own automation with the cause and the fix, and heals when it is mended', async ({
  cluster,
  git,
  registry,
}) => {
  const start = await git.push({ 'web.yaml': marked('1.0.0', `${cluster.namespace}:web:tag`) });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const commit = (more: object) => ({ git: { commit: { author, ...more } } });
  const mistakes: Array<[spec: Record<string, unknown>, reason: string, message: RegExp]> = [
    [
      { git: { checkout: { ref: { branch: 'gone' } }, commit: { author } } },
      'GitOperationFailed',
      /no branch "gone" \(it has main\)\. Push/,
    ],
    [
      { git: { checkout: { ref: { tag: 'v1' } }, commit: { author } } },
      'SourceManagerFailed',
      /Set spec.git.push.branch/,
    ],
    [{ update: { path: 'nowhere' } }, 'UpdateFailed', /has no "nowhere"\. Set/],
    [commit({ messageTemplate: '{{ .Updated.Images }}' }), 'RemovedTemplateField', /Use \.Changed/],
    [commit({ messageTemplate: '{{ if }' }), 'InvalidTemplate', /^spec.git.commit.messageTemplate/],
    [
      { policySelector: { matchExpressions: [{ key: 'a', operator: 'Is' }] } },
      'InvalidPolicySelector',
      /Use In/,
    ],
    [
      { sourceRef: { kind: 'GitRepository', name: 'other' } },
      'SourceManagerFailed',
      /other doesn't exist\. Create/,
    ],
  ];
  await cluster.apply(...fleet(git));
  for (const [index, [spec, reason, message]] of mistakes.entries()) {
    const mistaken = automation(spec, { name: `mistake-${index}` });
    await cluster.apply(mistaken);
    await cluster.untilFailed(mistaken, reason, message);
    await cluster.delete(mistaken);
  }

  const bot = automation();
  await cluster.apply(secret('fleet', { ...git.credentials, password: 'not-the-password' }), bot);
  await cluster.untilFailed(bot, 'GitOperationFailed', /wants valid credentials\. Check/);
  expect(await git.head()).toBe(start);
  await cluster.apply(...fleet(git));
  expect((await cluster.untilReady(bot)).status?.lastPushCommit).toBe(await git.head());
});

test('a commit that another author keeps undoing is put right once, then reported', async ({
  cluster,
  git,
  registry,
}) => {
  const old = { 'web.yaml': marked('1.0.0', `${cluster.namespace}:web:tag`) };
  await git.push(old);
  await follow({ cluster, registry }, 'web', '1.1.0');
  const bot = automation();
  await cluster.apply(...fleet(git), bot);
  const first = (await untilSeen(cluster, bot, '1.1.0')).status?.lastPushCommit;

  const undone = await git.push(old);
  await cluster.until(bot, ({ status }) => status?.lastPushCommit !== first);
  expect(await git.head('main^')).toBe(undone);

  await git.push(old);
  expect(await cluster.untilFailed(bot, 'Reverted')).toContain(
    'Lab <lab@example.com> keeps undoing 1.1.0 at web.yaml:1',
  );
  expect((await cluster.untilEvent(bot, 'Reverted')).type).toBe('Warning');
  const pushes = (await cluster.events(bot)).filter(({ message }) => message.startsWith('pushed commit'));
  expect(pushes).toHaveLength(2);

  await cluster.patch(bot, {
    spec: { git: { checkout: { ref: { commit: undone } }, push: { branch: 'calm' } } },
  });
  await cluster.untilEvent(bot, "to branch 'calm'");
  await cluster.untilReady(bot);
});

test('with only the annotation, a new tag lands in an overlay, in spec.images and in values, and reaches the cluster', async ({
  cluster,
  git,
  registry,
}) => {
  const image = registry.image('web');
  const [ours, theirs] = [deployment('ours', `${image}:1.0.0`), deployment('theirs', `${image}:1.0.0`)];
  const upstream = await git.another();
  await upstream.push({ 'web.yaml': theirs });

  const following = (name: string) => ({
    annotations: { 'fairlead.dev/image-policies': `${cluster.namespace}:${name}` },
  });
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const values = { image: { repository: image, tag: '1.0.0' } };
  // Suspended, since this story ends where Helm's begins.
  const release = helmRelease(
    'chart',
    { suspend: true, chart: { spec: { chart: './chart', sourceRef } }, values },
    following('*'),
  );
  await git.push({
    'base/web.yaml': ours,
    'base/kustomization.yaml': 'resources:\n- web.yaml\n',
    'prod/kustomization.yaml': 'resources:\n- ../base\n',
    'sync/ours.yaml': kustomization('ours', { sourceRef, path: './prod' }, following('*')),
    'sync/theirs.yaml': [
      gitRepository('theirs', upstream.url),
      kustomization('theirs', {}, following('web')),
    ],
    'sync/release.yaml': release,
  });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const bot = automation();
  await cluster.apply(...fleet(git), kustomization('fleet', { path: './sync' }), bot);
  await untilSeen(cluster, bot, '1.1.0');
  expect(await git.diff()).toEqual({
    'prod/kustomization.yaml': ['+images:', `+- name: ${image}`, '+  newTag: 1.1.0'],
    'sync/theirs.yaml': ['+  images:', `+    - name: ${image}`, '+      newTag: 1.1.0'],
    'sync/release.yaml': ['-      tag: 1.0.0', '+      tag: 1.1.0'],
  });

  await registry.push('web', '1.2.0');
  for (const workload of [ours, theirs])
    await cluster.until(workload, (live) => imageOf(live) === `${image}:1.2.0`);
  await cluster.until(release, ({ spec }) => JSON.stringify(spec?.values).includes('"tag":"1.2.0"'));
  expect(Object.values(await git.diff()).map((lines) => lines.length)).toEqual([2, 2, 2]);
});

test('a policy that the same commit declares is waited for, and one that it lacks is reported', async ({
  cluster,
  git,
}) => {
  const bot = automation();
  await git.push({
    'policies/web.yaml': imagePolicy('web'),
    'values.yaml':
      marked('1.0.0', `${cluster.namespace}:web:tag`) +
      marked('1.0.0', `${cluster.namespace}:typo:tag`).replace('tag:', 'other:'),
  });
  const policies = kustomization('fleet', { path: 'policies', dependsOn: [{ name: 'first' }] });
  await cluster.apply(...fleet(git), policies, bot);
  expect(conditionIn(await cluster.untilReady(bot), 'MarkersResolved')?.status).toBe('Unknown');

  await cluster.patch(policies, { spec: { dependsOn: null } });
  await cluster.untilEvent(bot, 'PolicyNotFound');
  const warnings = (await cluster.events(bot)).filter(({ type }) => type === 'Warning');
  expect(warnings[0]?.message).toContain(`no ImagePolicy ${cluster.namespace}/typo`);
  expect(warnings.map(({ message }) => message).join()).not.toContain(
    `no ImagePolicy ${cluster.namespace}/web`,
  );
});
