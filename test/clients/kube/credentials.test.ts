import { chmod, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { issueCertificate } from '../../../lab/keys.ts';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { inlineClusterConfig, loadClusterConfig } from '../../../src/clients/kube/config.ts';
import { expect, labTest } from '../../support/index.ts';
import { connect } from './connect.ts';

const test = labTest({ controller: false });

async function whoIs(kube) {
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview', metadata: {} };
  return (await kube.create(review)).status.userInfo.username;
}

async function kubeconfigWith(user, cluster, folder) {
  const kubeconfig = join(folder, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf(cluster.address, { user }));
  return { kubeconfig };
}

test('a token, a client certificate and impersonation each give their identity', async ({
  cluster,
  folder,
}) => {
  const admin = await connect(cluster);
  expect(await whoIs(admin)).toBe('admin');
  expect(await whoIs(admin.as({ user: 'guest' }))).toBe('guest');

  const { cert, key } = await issueCertificate(cluster.address.authority, '/CN=certified');
  await writeFile(join(folder, 'client.key'), key);
  const user = { 'client-certificate-data': btoa(cert), 'client-key': 'client.key' };
  expect(await whoIs(await connect(await kubeconfigWith(user, cluster, folder)))).toBe('certified');
});

test('an exec plugin runs once, and again when its token is refused', async ({ cluster, folder }) => {
  const script = `#!/bin/sh
cd "$1"; echo "$KUBERNETES_EXEC_INFO" >> calls
[ "$(wc -l < calls)" -eq 1 ] && TOKEN=revoked
printf '{"status":{"token":"%s"}}' "$TOKEN"`;
  await writeFile(join(folder, 'plugin'), script);
  await chmod(join(folder, 'plugin'), 0o755);
  const exec = {
    command: './plugin',
    args: [folder],
    env: [{ name: 'TOKEN', value: cluster.address.token }],
  };
  const kube = await connect(await kubeconfigWith({ exec }, cluster, folder));

  expect(await Promise.all([whoIs(kube), whoIs(kube), whoIs(kube)])).toEqual(['admin', 'admin', 'admin']);
  const calls = (await readFile(join(folder, 'calls'), 'utf8')).trim().split('\n');
  expect(calls.map((call) => JSON.parse(call).kind)).toEqual(['ExecCredential', 'ExecCredential']);
});

test('a missing exec plugin is named, with its install hint', async ({ cluster, folder }) => {
  const exec = { command: 'no-such-plugin', installHint: 'Get it from your platform team' };
  const kube = await connect(await kubeconfigWith({ exec }, cluster, folder));
  expect(await whoIs(kube).catch(describeError)).toMatch(/no-such-plugin.*Get it from your platform team/);
});

test("in a Pod, the service account's token is read again after a 401", async ({ cluster, folder }) => {
  const files = { 'ca.crt': cluster.address.ca, namespace: 'fairlead-system\n', token: 'expired' };
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  const { hostname, port } = new URL(cluster.address.server);
  const env = { HOME: folder, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  const kube = await connect({ env, serviceAccountFolder: folder });
  expect(kube.config).toMatchObject({ inCluster: true, namespace: 'fairlead-system' });
  await expect(whoIs(kube)).rejects.toMatchObject({ status: 401 });

  await writeFile(join(folder, 'token'), await cluster.tokenFor('rotated'));
  expect(await whoIs(kube)).toBe(`system:serviceaccount:${cluster.namespace}:rotated`);
});

test('KUBECONFIG merges files, the first one winning, and a wrong context lists the right ones', async ({
  cluster,
  folder,
}) => {
  const first = join(folder, 'first');
  const context = { cluster: 'lab', user: 'lab', namespace: 'shop' };
  await writeFile(
    first,
    JSON.stringify({ 'current-context': 'mine', users: null, contexts: [{ name: 'mine', context }] }),
  );
  const env = { KUBECONFIG: [join(folder, 'absent'), first, cluster.kubeconfig].join(delimiter) };

  const kube = await connect({ env });
  expect([kube.config.namespace, await whoIs(kube)]).toEqual(['shop', 'admin']);
  expect(await loadClusterConfig({ env, context: 'mien' }).catch(describeError)).toMatch(
    /no context "mien".*mine, lab/,
  );
});

test("as in kubectl, a kubeconfig's server is reached through HTTPS_PROXY unless it is exempt", async ({
  folder,
}) => {
  const kubeconfig = join(folder, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf({ server: 'https://api.cluster.test', ca: '', token: '' }));
  const proxyOf = async (env) => (await loadClusterConfig({ kubeconfig, env })).proxyUrl;
  const env = { HTTPS_PROXY: 'http://127.0.0.1:3128' };
  expect(await proxyOf(env)).toBe('http://127.0.0.1:3128');
  expect(await proxyOf({ ...env, NO_PROXY: '.cluster.test' })).toBeUndefined();
});

test.for([
  { exec: { command: 'true' } },
  { tokenFile: '/token' },
  { 'client-key': '/key' },
  { 'client-certificate': '/cert' },
  { 'auth-provider': { name: 'oidc' } },
])('a kubeconfig from a Secret may not use %j', (user) => {
  const source = kubeconfigOf({ server: 'https://127.0.0.1:1', ca: '', token: '' }, { user });
  expect(() => inlineClusterConfig(source, 'the Secret', UNGUARDED)).toThrow(`uses ${Object.keys(user)[0]}`);
});
