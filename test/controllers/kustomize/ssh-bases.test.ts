import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createSshKey, randomName } from '../../../lab/keys.ts';
import { grant } from '../../runtime/access/support.ts';
import {
  configMap,
  expect,
  type Git,
  gitRepository,
  labTest,
  manifest,
  secret,
} from '../../support/index.ts';
import { app, configMapRights, source } from './support.ts';

const test = labTest({ controller: false });

const overlay = (...resources: string[]) => JSON.stringify({ resources });

async function privateBase(git: Git, name: string, publicKey: string): Promise<Git> {
  const base = await git.another({ private: true });
  await base.push({ 'deploy/map.yaml': configMap(name), 'deploy/kustomization.yaml': overlay('map.yaml') });
  await allow(base, publicKey);
  return base;
}

function allow(git: Git, key: string): Promise<unknown> {
  return git.api('POST', '/keys', { title: randomName(), key, read_only: true });
}

/** An ssh that knows only these files, so that no test reads those of the machine's user. */
async function ownSsh(folder: string, privateKey: string, knownHosts: string, ...options: string[]) {
  await writeFile(join(folder, 'key'), privateKey, { mode: 0o600 });
  await writeFile(join(folder, 'known_hosts'), knownHosts);
  const files = `-i ${folder}/key -o UserKnownHostsFile=${folder}/known_hosts -o GlobalKnownHostsFile=/dev/null`;
  return { GIT_SSH_COMMAND: `ssh ${options.join(' ')} -F /dev/null -o IdentitiesOnly=yes ${files}` };
}

test("a base on the source's server is fetched with the source's key, by those who may read that key", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const [key, unknown] = await Promise.all([createSshKey(), createSshKey()]);
  const base = await privateBase(git, 'base', key.publicKey);
  await allow(git, key.publicKey);
  const pinned = `${base.sshUrl}//deploy?ref=${await base.head()}`;
  const as = (suffix: string) => JSON.stringify({ resources: [pinned], nameSuffix: suffix });
  await git.push({ 'shop/kustomization.yaml': as('-shop'), 'team/kustomization.yaml': as('-team') });
  await startController({
    args: ['--max-retry-delay=1s'],
    env: await ownSsh(folder, unknown.privateKey, git.knownHosts),
  });
  const shop = app('shop');
  await cluster.apply(
    secret('ssh', { identity: key.privateKey, known_hosts: git.knownHosts }),
    gitRepository('fleet', git.sshUrl, { secretRef: { name: 'ssh' } }),
    shop,
  );
  await cluster.untilReady(shop);
  expect(await cluster.names('ConfigMap')).toEqual(['base-shop']);

  // That commit of the base is in the controller's caches by now.
  const team = app('team', { serviceAccountName: 'team' });
  await cluster.apply(...configMapRights('team', ['*']), team);
  await cluster.untilFailed(team, 'BuildFailed', /the service account team may not read the Secret .*\/ssh/);
  const rules = [
    { apiGroups: [''], resources: ['configmaps'], verbs: ['*'] },
    { apiGroups: [''], resources: ['secrets'], resourceNames: ['ssh'], verbs: ['get'] },
  ];
  await cluster.apply(manifest('rbac.authorization.k8s.io/v1', 'Role', 'team', { rules }));
  await cluster.untilReady(team);
  expect(await cluster.names('ConfigMap')).toEqual(['base-shop', 'base-team']);
});

test("the source's key gives no way around the paths of a Grant", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  await git.push({
    'platform/map.yaml': configMap('private'),
    'platform/kustomization.yaml': overlay('map.yaml'),
    'team/kustomization.yaml': overlay(`${git.sshUrl}//platform`),
  });
  await startController({ args: ['--no-cross-namespace-refs'], env: await ownSsh(folder, '', '') });
  const namespace = await cluster.addNamespace('team');
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const team = app('team', { sourceRef }, { namespace });
  await cluster.apply(
    secret('ssh', await git.sshCredentials()),
    gitRepository('fleet', git.sshUrl, { secretRef: { name: 'ssh' } }),
    grant(namespace, [{ kind: 'GitRepository', name: 'fleet', paths: ['team'] }]),
    team,
  );
  await cluster.untilFailed(team, 'BuildFailed', /a Grant limits the source to some paths/);
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

test("Fairlead's own key serves the admin namespaces, and never skips the host's key", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const key = await createSshKey();
  const base = await privateBase(git, 'base', key.publicKey);
  await git.push({ 'shop/kustomization.yaml': overlay(`git::${base.sshUrl}/deploy?ref=main`) });
  await startController({
    args: ['--no-cross-namespace-refs', `--admin-namespaces=${cluster.namespace}`],
    env: await ownSsh(folder, key.privateKey, '', '-o StrictHostKeyChecking=no'),
  });
  const shop = app('shop');
  await cluster.apply(source(git.url), shop);
  await cluster.untilFailed(shop, 'BuildFailed', /host key that is not in known_hosts/);

  await writeFile(join(folder, 'known_hosts'), git.knownHosts);
  await cluster.requestReconcile(shop);
  await cluster.untilReady(shop);
  expect(await cluster.names('ConfigMap')).toEqual(['base']);

  const inTeam = { namespace: await cluster.addNamespace('team') };
  await cluster.apply(source(git.url, inTeam), app('shop', {}, inTeam));
  await cluster.untilFailed(app('shop', {}, inTeam), 'BuildFailed', /only --admin-namespaces may use/);
});

test("a base in scp's form reaches into its submodules, and fetches no other", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const key = await createSshKey();
  const inner = await privateBase(git, 'inner', key.publicKey);
  const commit = await inner.head();
  await inner.push({ 'deploy/map.yaml': configMap('too-new') });
  const outer = await privateBase(git, 'outer', key.publicKey);
  const entry = (path: string, url: string) => `[submodule "${path}"]\n\tpath = ${path}\n\turl = ${url}\n`;
  await outer.commit({
    '.gitmodules': entry('vendor/inner', `../${inner.name}.git`) + entry('vendor/gone', '../gone.git'),
    'vendor/inner': { submodule: commit },
    'vendor/gone': { submodule: commit },
    linked: { symlink: 'vendor/inner/deploy' },
    'deploy/kustomization.yaml': overlay('map.yaml', '../linked'),
  });
  // That form has no port, so the port is in ssh's settings.
  const { username, hostname, port, pathname } = new URL(outer.sshUrl);
  const address = `${username}@${hostname}:${pathname.slice(1)}`;
  await git.push({
    'shop/kustomization.yaml': overlay(`${address}//deploy`),
    'bare/kustomization.yaml': overlay(`${address}//vendor/inner/deploy?submodules=false`),
  });
  await startController({ env: await ownSsh(folder, key.privateKey, git.knownHosts, `-p ${port}`) });
  await cluster.apply(source(git.url), app('shop'), app('bare'));
  await cluster.untilReady(app('shop'));
  expect(await cluster.names('ConfigMap')).toEqual(['inner', 'outer']);
  await cluster.untilFailed(app('bare'), 'BuildFailed', /vendor\/inner\/deploy is not in the source/);
});
