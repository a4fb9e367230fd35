import { describe, expect, test } from 'vitest';
import { describeError, type Failure } from '../../../src/base/failure.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { configMap, manifest, namespace, secret } from '../../support/builders.ts';
import { type UpdaterOptions, imageUpdaterInstallation as updater } from '../../support/image-updater.ts';
import { FakeCluster } from './fake-cluster.ts';

const NOWHERE = '--application-namespaces=*,!*';
const ECR = '123456789012.dkr.ecr.eu-west-1.amazonaws.com';
const told = (failures: readonly Failure[]) => failures.map((one) => `${one.reason}: ${describeError(one)}`);
const said = (pattern: RegExp) => expect.stringMatching(pattern);

/** The last of these runs of `install`. Image Updater's account has its rights everywhere, unless it `lacksRights`. */
async function installed(
  objects: readonly KubeObject[],
  runs = ['--controllers=argocd'],
  lacksRights = false,
) {
  const cluster = new FakeCluster();
  cluster.create = async (review) => ({ ...review, status: { allowed: !lacksRights } });
  cluster.put(namespace('argocd'), ...objects);
  let plan = await cluster.install(`--image=one ${runs[0]}`.trim());
  for (const run of runs.slice(1)) plan = await cluster.install(run);
  const adopted = plan.updater.adopted;
  return {
    ...plan,
    ...adopted,
    args: adopted?.args.join(' '),
    findings: told(plan.findings),
    warnings: told(plan.warnings),
  };
}

describe('which Applications are followed', () => {
  test.each<[string, UpdaterOptions, string]>([
    ['v0.12.2', {}, '--watch-namespaces=argocd --application-namespaces=argocd'],
    ['v0.18.0', {}, '--application-namespaces=*'],
    [
      'v0.18.0',
      { args: ['--application-namespace', 'a'] },
      '--watch-namespaces=a --application-namespaces=a',
    ],
    [
      'v0.18.0',
      { args: ['--match-application-label=tier=web'] },
      '--watch-label-selector=tier=web --application-namespaces=*',
    ],
    ['v1.0.0', {}, NOWHERE],
    ['v1.3.0', {}, `--watch-namespaces=argocd ${NOWHERE}`],
    ['v1.3.0', { config: { 'watch.namespaces': 'a, b' } }, `--watch-namespaces=a,b ${NOWHERE}`],
    ['v1.3.0', { config: { 'watch.namespaces': 'a' }, args: ['--watch-namespaces=*'] }, NOWHERE],
    ['latest', { args: ['--metrics-bind-address=:8443'] }, NOWHERE],
  ])('%s with %j gives %s', async (tag, options, args) => {
    expect(await installed(updater(tag, options))).toMatchObject({ args, findings: [], warnings: [] });
  });

  test('one whose account has rights only in its own namespace gives only that', async () => {
    const { args } = await installed(updater('v0.18.0'), undefined, true);
    expect(args).toBe('--watch-namespaces=argocd --application-namespaces=argocd');
  });

  test("a tenant's imitation gives nothing", async () => {
    const imitation = updater('v0.18.0', {
      namespace: 'team',
      replicas: 1,
      config: { 'git.user': 'mallory' },
    });
    expect(await installed(imitation, undefined, true)).toMatchObject({
      args: undefined,
      findings: [],
      predecessors: { warnings: [{ reason: 'DeploymentIgnored' }] },
    });
  });

  test("an instance that also does Flux's work goes on watching every namespace", async () => {
    expect((await installed(updater('v1.3.0'), [''])).args).toBe(NOWHERE);
  });

  test.each([
    [['/sbin/tini', '--', 'argocd-image-updater'], ['--match-application-name=shop']],
    [['sh', '-c', 'argocd-image-updater run --match-application-name=shop'], []],
  ])('a restriction is not lost behind the command %j', async (command, args) => {
    const { args: adopted, findings } = await installed(updater('v0.18.0', { command, args }));
    expect(adopted).toBe(NOWHERE);
    expect(findings).toContainEqual(said(/^FlagLost: Image Updater follows only some/));
  });

  test('an instance that is meant for Flux is told how to keep Image Updater', async () => {
    const running = updater('v1.3.0', { replicas: 1 });
    const [remedy = ''] = /--controllers=\S+/.exec(`${(await installed(running, [''])).findings}`) ?? [];
    expect(await installed(running, [remedy])).toMatchObject({ args: undefined, findings: [] });
  });

  test("the command for Argo CD alone doesn't end an installed instance's other work unasked", async () => {
    const apps = manifest('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps', {}, { namespace: 'a' });
    const runs = ['--controllers=source,kustomize', '--controllers=argocd'];
    expect((await installed([apps], runs)).findings).toEqual([
      said(/^ObjectsAbandoned: .*Kustomization\/a\/apps.*--controllers=source,kustomize,argocd /),
    ]);
    expect((await installed([], runs)).findings).toEqual([]);
  });

  test('patterns for names stop the command, and even with --force no other Application is followed', async () => {
    const objects = updater('v0.18.0', { args: ['--match-application-name=shop-*,blog'] });
    expect(await installed(objects)).toMatchObject({
      args: NOWHERE,
      findings: [said(/^FlagLost.*"namePattern":"shop-\*".*"namePattern":"blog"/)],
    });
    expect((await installed(objects, [`--controllers=argocd -- ${NOWHERE}`])).findings).toEqual([]);
  });

  test('an upgrade and --reset keep the instance as narrow as it was adopted', async () => {
    const first = await installed(updater('v1.3.0'));
    for (const run of ['--image=one', '--reset --controllers=argocd']) {
      const { instance, warnings } = await installed(updater('v1.3.0'), ['--controllers=argocd', run]);
      expect([instance.args, warnings]).toEqual([first.instance.args, []]);
    }
  });
});

describe('settings', () => {
  test('flags win over the ConfigMap, the command wins over both, and no secret is printed', async () => {
    const objects = updater('v1.0.0', {
      args: ['--interval', '5m', '--git-commit-email=bot@example.com', '--argocd-auth-token=hunter2'],
      config: { interval: '1m', 'git.user': 'bot', 'log.level': 'debug' },
    });
    expect(
      await installed(objects, ['--controllers=argocd -- --git-commit-email=me@example.com']),
    ).toMatchObject({
      args: `${NOWHERE} --argocd-interval=5m --git-commit-user=bot`,
      withoutEffect: ['--argocd-auth-token', '--loglevel'],
      findings: [],
    });
  });

  test("Argo CD's namespace is Image Updater's own, if Argo CD is there", async () => {
    const objects = [namespace('gitops'), ...updater('v1.0.0', { namespace: 'gitops' })];
    expect((await installed(objects)).args).toBe(NOWHERE);
    const settings = configMap('argocd-cm', {}, { namespace: 'gitops' });
    expect((await installed([...objects, settings])).args).toBe(`${NOWHERE} --argocd-namespace=gitops`);
  });

  test("registries.conf is copied, with the cloud's identity for a script and the Secret for a variable", async () => {
    const conf = (ecr: string, own: string) => `# ours
registries:
  - { name: ecr, prefix: ${ECR}, api_url: "https://${ECR}", ${ecr} }
  - name: own
    prefix: registry.test
    api_url: https://registry.test
    credentials: ${own}
`;
    const objects = updater('v1.0.0', {
      config: {
        'registries.conf': conf('credentials: ext:/scripts/ecr.sh', 'env:LOGIN'),
        'git.commit-message-template': 'ship',
      },
      env: [{ name: 'LOGIN', valueFrom: { secretKeyRef: { name: 'logins', key: 'own' } } }],
      mounts: { '/scripts': { configMap: { name: 'scripts' } } },
    });
    const { instance, findings, notes } = await installed(objects);
    expect(Object.fromEntries(instance.files)).toEqual({
      'registries-conf': { text: conf('provider: aws, namespaces: "*"', 'secret:argocd/logins#own') },
      'commit-template': { text: 'ship' },
    });
    expect([findings, notes]).toEqual([
      [],
      expect.arrayContaining([said(/identity in aws takes the place of ext:/)]),
    ]);
  });

  test("a proxy is adopted only where it can't take the requests of Flux's objects", async () => {
    const objects = updater('v1.0.0', { env: [{ name: 'HTTPS_PROXY', value: 'http://127.0.0.1:1' }] });
    expect((await installed(objects)).instance.env).toEqual({ HTTPS_PROXY: 'http://127.0.0.1:1' });
    const { instance, findings } = await installed(objects, ['']);
    expect([instance.env, findings]).toEqual([{}, [said(/^PodSettingLost.*--env=HTTPS_PROXY/)]]);
  });

  const signing = { config: { 'git.commit-signing-key': '/app/ssh-keys/id_rsa' } };
  const key = (where: string) =>
    secret('ssh-git-creds', { sshPrivateKey: '-----BEGIN OPENSSH PRIVATE KEY-----' }, { namespace: where });
  const role = 'eks.amazonaws.com/role-arn';
  const account = manifest(
    'v1',
    'ServiceAccount',
    'updater',
    {},
    { namespace: 'argocd', annotations: { [role]: 'ecr' } },
  );
  const script =
    'registries: [{ name: a, prefix: a.test, api_url: "https://a.test", credentials: "ext:/a" }]';

  test.each<[UpdaterOptions, KubeObject[], RegExp, string]>([
    [{ replicas: 1 }, [], /^StillRunning/, ''],
    [{ args: ['--once'] }, [], /^FlagLost.*only once/, '-- --argocd-interval=1h'],
    [{ args: ['--git-commit-method=api'] }, [], /^FlagLost.*GitHub's API/, '--unset=git-signing-secret'],
    [{ args: ['--brand-new=1'] }, [], /^FlagLost.*--brand-new/, ''],
    [{ args: ['--interval=$(UNKNOWN)'] }, [], /^FlagLost.*--interval/, '--unset=argocd-interval'],
    [{ args: ['--watch-namespaces=$(UNKNOWN)'] }, [], /^FlagLost.*--watch-n/, '--watch-namespaces=a'],
    [{ args: ['--registries-conf-path=/built/in'] }, [], /^FlagLost.*\/built\/in/, '--unset=registries-conf'],
    [
      { config: { 'registries.conf': script } },
      [],
      /^CredentialsUnavailable.*script \/a/,
      '--unset=registries-conf',
    ],
    [
      { config: { 'registries.conf': 'registries: [{ name: a }]' } },
      [],
      /^FlagLost.*api_url/,
      '--unset=registries-conf',
    ],
    [signing, [key('argocd')], /^FlagLost.*-n argocd/, '-n argocd'],
    [signing, [key('fairlead-system')], /^FlagLost.*copy that Secret/, '--git-signing-secret=ssh-git-creds'],
    [
      { config: { 'git.commit-signing-key': '3AA5C343' } },
      [],
      /^FlagLost.*gpg --armor/,
      '--unset=git-signing-secret',
    ],
    [{}, [account], /^CloudIdentityLost: Image Updater/, `--service-account-annotation=${role}=ecr`],
    [
      { env: [{ name: 'SSL_CERT_DIR', value: '/ca' }] },
      [],
      /^PodSettingLost.*SSL_CERT_DIR/,
      '--env=SSL_CERT_DIR=/ca',
    ],
    [{ mounts: { '/ca': { secret: { secretName: 'ca' } } } }, [], /^PodSettingLost.*a volume at \/ca/, ''],
  ])('%j needs a step', async (options, others, finding, remedy) => {
    const objects = [...updater('v1.3.0', options), ...others];
    expect((await installed(objects)).findings).toEqual([said(finding)]);
    if (remedy) expect((await installed(objects, [`--controllers=argocd ${remedy}`])).findings).toEqual([]);
  });

  test('webhooks are adopted only beside their secrets, and never one that needs none', async () => {
    const objects = [
      ...updater('v1.0.0', {
        config: { 'webhook.enable': 'true' },
        args: ['--webhook-require-secret=false'],
      }),
      secret('argocd-image-updater-secret', { 'webhook.ghcr-secret': 'hunter2' }, { namespace: 'argocd' }),
    ];
    expect(await installed(objects)).toMatchObject({
      args: NOWHERE,
      findings: [],
      warnings: [said(/^WebhooksLost/)],
    });
    expect(await installed(objects, ['--controllers=argocd -n argocd'])).toMatchObject({
      args: `${NOWHERE} --enable-webhook`,
      notes: expect.arrayContaining([said(/Service argocd\/fairlead-registry/)]),
      warnings: [],
    });
  });

  test('a dry run stays one, and either side may run beside the other in one', async () => {
    const trial = updater('v1.0.0', { replicas: 1, args: ['--dry-run', '--git-commit-sign-off'] });
    expect(await installed(trial)).toMatchObject({
      args: `${NOWHERE} --dry-run --git-commit-sign-off`,
      findings: [],
    });
    expect((await installed(trial, [''])).findings).toEqual([said(/^FlagLost.*dry run/)]);

    const [running, first] = [updater('v1.0.0', { replicas: 1 }), '--controllers=argocd -- --dry-run'];
    expect((await installed(running, [first, '--dry-run=false'])).findings).toEqual([]);
    for (const last of ['--unset=dry-run', '-- --dry-run=false'])
      expect((await installed(running, [first, last])).findings).toEqual([said(/^StillRunning/)]);
  });

  test('one that runs for other namespaces is not replaced', async () => {
    const runs = ['--controllers=argocd --watch-namespaces=a'];
    expect(await installed(updater('v1.3.0', { replicas: 1 }), runs)).toMatchObject({
      args: undefined,
      findings: [],
    });
  });
});
