import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { describeError, type Failure } from '../../../src/base/failure.ts';
import { listAt, valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { type Plan, planExport } from '../../../src/cli/install/plan.ts';
import { configMap, namespace, secret } from '../../support/builders.ts';
import { FakeCluster, requestOf } from './fake-cluster.ts';

const SYSTEM = { namespace: 'fairlead-system' };
const told = (failures: readonly Failure[]) => failures.map((one) => `${one.reason}: ${describeError(one)}`);
const exported = (args: string) => planExport(requestOf(`--image=one ${args}`.split(' ')));
const namesOf = (objects: readonly KubeObject[], kind: string) =>
  objects.flatMap((one) => (one.kind === kind ? one.metadata.name : []));
const templateOf = ({ manifests }: Pick<Plan, 'manifests'>) =>
  valueAt(manifests.find(({ kind }) => kind === 'Deployment')?.spec, 'template');

function clusterWith(...objects: KubeObject[]): FakeCluster {
  const cluster = new FakeCluster();
  cluster.put(namespace('argocd'), ...objects);
  return cluster;
}

describe('rights', () => {
  test.each([
    ['argocd', ['imageupdaters', 'grants', 'applicationreports']],
    [
      'argocd,notification',
      ['receivers', 'alerts', 'providers', 'imageupdaters', 'grants', 'applicationreports'],
    ],
  ])('%s brings only %j, and adds only those to the built-in roles', (controllers, plurals) => {
    const { manifests } = exported(`--controllers=${controllers}`);
    expect(namesOf(manifests, 'CustomResourceDefinition').map((name) => name.split('.')[0])).toEqual(plurals);
    const aggregated = manifests
      .filter(({ metadata }) => /aggregate-to/.test(JSON.stringify(metadata.labels ?? {})))
      .flatMap((role) => listAt(role, 'rules').flatMap((rule) => listAt(rule, 'resources')));
    expect(aggregated).toEqual(plurals);
    const roles = manifests.flatMap((one) => valueAt(one, 'roleRef', 'name') ?? []);
    expect(roles.filter((name) => !`${name}`.startsWith('fairlead:'))).toEqual([]);
  });

  test.each([
    ['--watch-namespaces=a', undefined],
    ['--watch-namespaces=a -n ops', undefined],
    ['--watch-namespaces=a -n a --controllers=argocd', undefined],
    ['--watch-namespaces=a --controllers=source -- --argocd-namespace=argocd', undefined],
    ['--watch-namespaces=a --controllers=argocd', 'argocd'],
    ['--watch-namespaces=a -n ops --controllers=argocd', 'argocd'],
    ['--watch-namespaces=a,argocd', 'argocd'],
    ['--watch-namespaces=a -- --argocd-namespace=gitops', 'gitops'],
  ])("with %s, the Role for Argo CD's Secrets is in %s", (args, place) => {
    const role = exported(args).manifests.find(({ metadata }) => metadata.name.endsWith(':argocd-config'));
    expect(role?.metadata.namespace).toBe(place);
  });

  async function editedWith(arg: string) {
    const cluster = clusterWith(namespace('vault'));
    await cluster.install('--image=one -n a --watch-namespaces=a --controllers=argocd');
    const [container] = listAt(
      cluster.objects.get('Deployment/a/fairlead'),
      'spec',
      'template',
      'spec',
      'containers',
    );
    listAt(container, 'args').push(arg);
    return cluster;
  }

  test("a team's edit of --argocd-namespace becomes no Role, until the command gives that flag", async () => {
    const cluster = await editedWith('--argocd-namespace=vault');
    const inVault = (plan: Plan) => plan.manifests.filter(({ metadata }) => metadata.namespace === 'vault');
    const upgrade = await cluster.install('--image=two');
    expect(inVault(upgrade)).toEqual([]);
    expect(told(upgrade.warnings)).toEqual([expect.stringMatching(/^ArgoRightsWithheld/)]);
    const asked = await cluster.install('-- --argocd-namespace=vault');
    expect(told(asked.warnings)).toEqual(['RightsWidened: the instance may read the Secrets in vault']);
    expect(inVault(await cluster.install('--image=three'))).toHaveLength(2);
  });

  test("a team's edit of --controllers doesn't make its instance an admin", async () => {
    const cluster = await editedWith('--controllers=kustomize');
    await expect(cluster.install('--image=two')).rejects.toMatchObject({ reason: 'FlagsUnconfirmed' });
    expect(told((await cluster.install('--controllers=argocd,helm')).warnings)).toContain(
      'RightsWidened: the instance becomes an admin of a',
    );
  });

  test("Argo CD's namespace must exist", async () => {
    const { findings } = await new FakeCluster().install('--image=one --controllers=argocd');
    expect(told(findings)).toEqual([expect.stringMatching(/^ArgoNotFound/)]);
  });
});

describe('files', () => {
  const folder = mkdtempSync(join(tmpdir(), 'files-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  let count = 0;
  function file(content: string | Buffer): string {
    const path = join(folder, `${++count}`);
    writeFileSync(path, content);
    return path;
  }
  const conf = (more: string, host = 'registry.test') =>
    `registries:\n- name: own\n  prefix: ${host}\n  api_url: https://${host}\n  ${more}\n`;

  test('an upgrade keeps the Pod as it is, and a new text changes it', async () => {
    const cluster = clusterWith(
      secret('keys', { sshPrivateKey: '-----BEGIN OPENSSH PRIVATE KEY-----', own: 'a:b' }, SYSTEM),
    );
    const utf16 = file(Buffer.from(`\uFEFF${conf('credentials: env:LOGIN')}`, 'utf16le'));
    const first = await cluster.install(
      `--image=one --registries-conf=${utf16} --env-from-secret=LOGIN=keys#own --git-signing-secret=keys`,
    );
    expect(first.findings).toEqual([]);
    const second = await cluster.install('--image=one');
    expect([templateOf(second), second.diff?.changed]).toEqual([templateOf(first), []]);
    const third = await cluster.install(`--registries-conf=${file(conf('limit: 2'))}`);
    expect(templateOf(third)).not.toEqual(templateOf(first));
    expect(third.diff?.changed[0]?.to).toEqual([expect.stringMatching(/^--registries-conf=\(text \w{8}\)$/)]);
    const last = await cluster.install('--unset=registries-conf,git-signing-secret,env-from-secret');
    expect(templateOf(last)).toEqual(templateOf(exported('--replicas=1')));
  });

  test('an edited ConfigMap changes the Pod, unless it is invalid', async () => {
    const withText = (text: string) => configMap('conf', { 'registries.conf': text }, SYSTEM);
    const cluster = clusterWith(withText(conf('limit: 1')));
    const first = await cluster.install('--image=one --registries-conf=configmap:conf');
    cluster.put(withText(conf('limit: 2')));
    expect(templateOf(await cluster.install('--image=one'))).not.toEqual(templateOf(first));
    cluster.put(withText(conf('limt: 2')));
    expect(told((await cluster.install('--image=one')).findings)).toEqual([expect.stringContaining('limt')]);
  });

  test.each([
    [`--registries-conf=${join(folder, 'none')}`, 'ENOENT'],
    [`--registries-conf=${file(conf('limt: 1'))}`, 'limt'],
    [`--registries-conf=${file('#'.repeat(50_000))}`, '48 KiB'],
    [`--commit-template=${file('{{ .AppName ')}`, '--commit-template'],
    [`--commit-template=${file('a')} -- --git-commit-message-path=/a`, 'exclude each other'],
    ['--git-signing-secret=a/b', "doesn't name an object"],
    ['--env-from-secret=A=logins', "doesn't name an object"],
    ['--env-from-secret=A=a#b --env=A=1', 'both'],
  ])('%# is refused: %s', (args, cause) => expect(() => exported(args)).toThrow(cause));

  test.each([
    [`--registries-conf=${file(conf('credentials: env:LOGIN'))}`, '--env-from-secret=LOGIN='],
    [`--registries-conf=${file(conf('ca_file: /etc/hostname'))}`, 'ca_data'],
    [`--registries-conf=${file(conf('credentials: ext:/login', 'shop.azurecr.io'))}`, 'provider: azure'],
    [`--watch-namespaces=a --registries-conf=${file(conf('credentials: pullsecret:b/c'))}`, 'a Secret in b'],
    ['--commit-template=configmap:none', "doesn't exist"],
    ['--git-signing-secret=keys', 'has no key sshPrivateKey'],
    ['--git-signing-secret=keys#public', 'no private key'],
  ])('%# is a finding', async (args, text) => {
    const cluster = clusterWith(secret('keys', { public: 'ssh-ed25519 AAAA' }, SYSTEM));
    expect(told((await cluster.install(`--image=one ${args}`)).findings)).toEqual([
      expect.stringContaining(text),
    ]);
  });
});
