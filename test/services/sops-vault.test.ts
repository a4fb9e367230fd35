import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { startVault, type Vault } from '../../lab/vault.ts';
import { textAt } from '../../src/base/json.ts';
import { IMAGE, runIn } from '../cli/install/support.ts';
import { users, writeFiles } from '../cli/support.ts';
import { selfSigned, serve } from '../clients/http/serve.ts';
import { app, source } from '../controllers/kustomize/support.ts';
import {
  type Cluster,
  configMap,
  expect,
  fairlead,
  labTest,
  manifest,
  ref,
  roleBinding,
  secret,
  serviceAccount,
} from '../support/index.ts';
import { ageKey, decryptingWith, encryptedSecret, secretValues, sopsEncrypt } from '../support/sops.ts';

const test = labTest({ controller: false });

let vault: Vault;

beforeAll(async () => {
  vault = await startVault();
  for (const key of ['shop', 'audit']) {
    await vault.write(`transit/keys/${key}`);
    const policy = `path "transit/decrypt/${key}" { capabilities = ["update"] }`;
    await vault.write(`sys/policies/acl/${key}`, { policy });
  }
});
afterAll(() => vault.stop());

const keyAt = (key: string, server = vault.url) => `${server}/v1/transit/keys/${key}`;
const asRoot = () => ({ VAULT_TOKEN: vault.rootToken });

async function tokenFor(...policies: string[]): Promise<string> {
  return textAt(await vault.write('auth/token/create', { policies }), 'auth', 'client_token');
}

function dbSecret(namespace: string, password: string, server = vault.url): Promise<string> {
  const rule = { hc_vault_transit_uri: keyAt('shop', server) };
  return encryptedSecret({ name: 'db', namespace, password }, rule, asRoot());
}

/** A Kubernetes auth method for the lab's cluster, with Flux's role for each account. Returns its login path. */
async function enableLogins(cluster: Cluster, accounts: ReadonlyArray<{ namespace: string; name: string }>) {
  const reviewer = { kind: 'ServiceAccount', name: 'reviewer', namespace: cluster.namespace };
  await cluster.apply(
    serviceAccount(reviewer.name),
    clusterBinding(cluster, reviewer, 'system:auth-delegator'),
  );
  const mount = `auth/${cluster.namespace}`;
  await vault.write(`sys/${mount}`, { type: 'kubernetes' });
  await vault.write(`${mount}/config`, {
    kubernetes_host: cluster.address.server,
    kubernetes_ca_cert: cluster.address.ca,
    token_reviewer_jwt: await cluster.tokenFor(reviewer.name),
    disable_local_ca_jwt: true,
  });
  for (const { namespace, name } of accounts) {
    await vault.write(`${mount}/role/${namespace}_${name}`, {
      bound_service_account_names: [name],
      bound_service_account_namespaces: [namespace],
      audience: vault.url,
      token_policies: ['shop'],
    });
  }
  return `${mount}/login`;
}

function clusterBinding(cluster: Cluster, account: { name: string; namespace: string }, role: string) {
  return { ...roleBinding(account, role, { name: cluster.name(account.name) }), kind: 'ClusterRoleBinding' };
}

test('a token in the Secret decrypts objects, and files of every format', async ({
  cluster,
  git,
  startController,
}) => {
  const plain = {
    'app.yaml': '# kept\npassword: yaml-words\n',
    'app.json': '{\n\t"password": "json-words"\n}\n',
    'app.ini': '[db]\npassword = ini-words\n',
    'app.pem': 'binary-words',
    'app.env': 'PASSWORD=dotenv-words\n',
  };
  const rule = { hc_vault_transit_uri: keyAt('shop') };
  const files = await Promise.all(
    Object.entries(plain).map(async ([name, text]) => [
      `shop/${name}`,
      await sopsEncrypt(name, text, rule, asRoot()),
    ]),
  );
  const generator = { name: 'files', files: Object.keys(plain), options: { disableNameSuffixHash: true } };
  await git.push({
    ...Object.fromEntries(files),
    'shop/db.yaml': await dbSecret(cluster.namespace, 'first-words'),
    'shop/kustomization.yaml': JSON.stringify({
      namespace: cluster.namespace,
      resources: ['db.yaml'],
      secretGenerator: [generator],
    }),
  });
  await startController();
  const shop = app('shop', decryptingWith('keys'));
  await cluster.apply(
    secret('keys', { 'sops.vault-token': `${await tokenFor('shop')}\r\n` }),
    source(git.url),
    shop,
  );
  await cluster.untilReady(shop);

  expect(await secretValues(cluster, 'db')).toEqual({ password: 'first-words' });
  expect(await secretValues(cluster, 'files')).toEqual(plain);
});

test("a Vault with a private CA is trusted through VAULT_CACERT, and a Secret's token may be UTF-16", async ({
  cluster,
  git,
  folder,
  proxy,
  startController,
}) => {
  const certificate = await selfSigned();
  const front = await proxy(vault.url, { certificate });
  const sealed = await dbSecret(cluster.namespace, 'first-words');
  await git.push({ 'shop/db.yaml': sealed.replace(vault.url, front.url) });
  const ca = join(folder, 'ca.pem');
  await writeFile(ca, (await selfSigned()).cert);
  await startController({ env: { VAULT_CACERT: ca, VAULT_NAMESPACE: 'root' } });
  const token = Buffer.from(`\ufeff${await tokenFor('shop')}\r\n`, 'utf16le').toString('base64');
  const shop = app('shop', decryptingWith('keys'));
  await cluster.apply(
    manifest('v1', 'Secret', 'keys', { data: { 'sops.vault-token': token } }),
    source(git.url),
    shop,
  );
  await cluster.untilFailed(shop, 'BuildFailed', /certificate/);
  expect(front.requests).toEqual([]);

  await writeFile(ca, certificate.cert);
  await cluster.requestReconcile(shop);
  await cluster.untilReady(shop);
  expect(await secretValues(cluster, 'db')).toEqual({ password: 'first-words' });
  expect(front.requests[0]?.headers['x-vault-namespace']).toBe('root');
});

test('Vault is asked once for each file and Kustomization, and its outage prunes nothing', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const front = await proxy(vault.url);
  const decryptions = () => front.requests.filter(({ path }) => path.includes('/decrypt/')).length;
  const sealed = await dbSecret(cluster.namespace, 'first-words', front.url);
  await git.push({ 'shop/db.yaml': sealed, 'shop/old.yaml': configMap('old'), 'copy/db.yaml': sealed });
  await startController({ args: ['--max-retry-delay=1s'] });
  const token = await tokenFor('shop');
  const shop = app('shop', decryptingWith('keys'));
  await cluster.apply(secret('keys', { 'sops.vault-token': token }), source(git.url), shop);
  await cluster.untilReady(shop);

  // Both need a new build.
  await cluster.untilReady(shop, { revision: await git.push({ 'shop/new.yaml': configMap('new') }) });
  await cluster.delete(ref('Secret', 'db'));
  await cluster.until(ref('Secret', 'db'), () => true);
  expect(decryptions()).toBe(1);

  const changed = await dbSecret(cluster.namespace, 'second-words', front.url);
  front.inject({ status: 503 });
  const revision = await git.push({ 'shop/db.yaml': changed, 'shop/old.yaml': null });
  expect(await cluster.untilFailed(shop, 'BuildFailed')).toMatch(
    /^decryption failed: .*transit\/shop: .* 503/,
  );
  expect(await cluster.names('ConfigMap')).toEqual(['new', 'old']);
  front.clearFaults();
  await cluster.untilReady(shop, { revision });
  expect(await secretValues(cluster, 'db')).toEqual({ password: 'second-words' });

  // The same file and the same token, whose plain text is cached for the other Kustomization.
  await vault.write('auth/token/revoke', { token });
  const copy = app('copy', decryptingWith('keys'));
  await cluster.apply(copy);
  const refusal = await cluster.untilFailed(copy, 'BuildFailed', /403/);
  expect(refusal).toMatch('permission denied');
  expect(refusal).not.toMatch(token);
  await cluster.requestReconcile(shop);
  await cluster.untilFailed(shop, 'BuildFailed', /403/);

  await cluster.delete(copy);
  await cluster.apply(secret('keys', { 'sops.vault-token': await tokenFor('shop') }));
  await cluster.untilReady(shop);
});

test('two of three key groups decrypt a file, whichever kinds of key they have', async ({
  cluster,
  git,
  startController,
}) => {
  const { identity, recipient } = await ageKey();
  const groups = [{ hc_vault: [keyAt('audit')] }, { age: [recipient] }, { hc_vault: [keyAt('shop')] }];
  const rule = { shamir_threshold: 2, key_groups: groups };
  await git.push({
    'shop/db.yaml': await encryptedSecret(
      { name: 'db', namespace: cluster.namespace, password: 'split-words' },
      rule,
      asRoot(),
    ),
    'shop/app.env': await sopsEncrypt('app.env', 'A=split-env\n', rule, asRoot()),
    'shop/app.ini': await sopsEncrypt('app.ini', '[a]\nb = split-ini\n', rule, asRoot()),
    'shop/kustomization.yaml': JSON.stringify({
      namespace: cluster.namespace,
      resources: ['db.yaml'],
      secretGenerator: [
        { name: 'files', envs: ['app.env'], files: ['app.ini'], options: { disableNameSuffixHash: true } },
      ],
    }),
  });
  await startController();
  const shop = app('shop', decryptingWith('one'));
  const one = { 'sops.vault-token': await tokenFor('shop') };
  await cluster.apply(
    secret('one', one),
    secret('mixed', { ...one, 'a.agekey': identity }),
    secret('both', { 'sops.vault-token': await tokenFor('shop', 'audit') }),
    source(git.url),
    shop,
  );
  expect(await cluster.untilFailed(shop, 'BuildFailed')).toMatch(
    /fewer than 2 of its key groups decrypt: the Vault key transit\/audit: .*403.*no private key/,
  );
  for (const keys of ['mixed', 'both']) {
    await cluster.apply(app('shop', decryptingWith(keys)));
    await cluster.untilReady(shop);
    expect(await secretValues(cluster, 'db')).toEqual({ password: 'split-words' });
    expect(await secretValues(cluster, 'files')).toEqual({
      A: 'split-env',
      'app.ini': '[a]\nb = split-ini\n',
    });
  }
});

test('service accounts log in at the listed servers, and a tenant never as Fairlead', async ({
  cluster,
  git,
  startController,
}) => {
  const { namespace } = cluster;
  const team = await cluster.addNamespace('team');
  const own = { namespace, name: 'fairlead' };
  const loginPath = await enableLogins(cluster, [own, { namespace: team, name: 'sops' }]);
  const unlisted = await serve((_request, response) => response.writeHead(403).end());
  const sealed = await dbSecret(team, 'team-words');
  await git.push({
    'admin/db.yaml': await dbSecret(namespace, 'admin-words'),
    'team/db.yaml': sealed,
    'elsewhere/db.yaml': sealed.replace(vault.url, unlisted.url),
  });
  const inTeam = { namespace: team };
  await cluster.apply(
    serviceAccount(own.name),
    clusterBinding(cluster, own, 'cluster-admin'),
    serviceAccount('sops', inTeam),
    serviceAccount('other', inTeam),
    roleBinding({ name: 'default', namespace }, 'admin'),
    roleBinding({ name: 'default', namespace: team }, 'admin', inTeam),
    source(git.url),
    source(git.url, inTeam),
  );
  await startController({
    kubeconfig: await cluster.kubeconfigFor(own.name),
    args: [
      ...['--multi-tenant', `--admin-namespaces=${namespace}`, '--sops-vault-configmap=vaults'],
      '--feature-gates=ObjectLevelWorkloadIdentity=true',
    ],
    env: { VAULT_TOKEN: vault.rootToken, VAULT_ADDR: vault.url },
  });
  const admin = app('admin', decryptingWith());
  await cluster.apply(admin);
  await cluster.untilFailed(
    admin,
    'BuildFailed',
    /ConfigMap .*vaults of --sops-vault-configmap doesn't exist/,
  );
  const instances = [{ address: vault.url, loginPath }];
  await cluster.apply(configMap('vaults', { 'config.yaml': JSON.stringify({ instances }) }));
  await cluster.untilReady(admin);
  expect(await secretValues(cluster, 'db')).toEqual({ password: 'admin-words' });

  const as = (account?: string, folder = 'team') => app(folder, decryptingWith(undefined, account), inTeam);
  await cluster.apply(as());
  await cluster.untilFailed(as(), 'AccessDenied', /may not use Fairlead's own/);
  await cluster.apply(as('other'));
  await cluster.untilFailed(as(), 'BuildFailed', new RegExp(`a role ${team}_other`));
  await cluster.apply(as('sops'));
  await cluster.untilReady(as());
  expect(await secretValues(cluster, 'db', team)).toEqual({ password: 'team-words' });

  for (const stray of [as('sops', 'elsewhere'), app('elsewhere', decryptingWith())]) {
    await cluster.apply(stray);
    await cluster.untilFailed(stray, 'BuildFailed', /there is no token or login for/);
  }
  expect(unlisted.requests).toEqual([]);
});

test("Fairlead's VAULT_TOKEN serves the admin namespaces, and tenants' tokens pass the address guard", async ({
  cluster,
  git,
  startController,
}) => {
  const { namespace } = cluster;
  const inTeam = { namespace: await cluster.addNamespace('team') };
  await git.push({ 'shop/db.yaml': await dbSecret(namespace, 'admin-words') });
  await startController({
    args: [
      ...['--multi-tenant', `--admin-namespaces=${namespace}`, '--tenant-addresses='],
      `--mirror=https://git.test=${new URL(git.url).origin}`,
    ],
    env: { VAULT_TOKEN: await tokenFor('shop'), VAULT_ADDR: vault.url },
  });
  const url = `https://git.test${new URL(git.url).pathname}`;
  const [admin, borrower] = [app('shop', decryptingWith()), app('shop', decryptingWith(), inTeam)];
  const guarded = app('guarded', { ...decryptingWith('keys'), path: 'shop' }, inTeam);
  await cluster.apply(
    roleBinding({ name: 'default', namespace }, 'admin'),
    manifest('v1', 'Secret', 'keys', { stringData: { 'sops.vault-token': await tokenFor('shop') } }, inTeam),
    ...[source(url), source(url, inTeam), admin, borrower, guarded],
  );
  await cluster.untilReady(admin);
  await cluster.untilFailed(borrower, 'BuildFailed', /there is no token or login for/);
  await cluster.untilFailed(guarded, 'AccessDenied', /a loopback address/);
});

test("a default decryption account keeps other namespaces from Fairlead's VAULT_TOKEN", async ({
  cluster,
  git,
  startController,
}) => {
  const inTeam = { namespace: await cluster.addNamespace('team') };
  await git.push({ 'shop/db.yaml': await dbSecret(inTeam.namespace, 'admin-words') });
  await startController({
    args: ['--feature-gates=ObjectLevelWorkloadIdentity=true', '--default-decryption-service-account=sops'],
    env: { VAULT_TOKEN: await tokenFor('shop'), VAULT_ADDR: vault.url },
  });
  const borrower = app('shop', decryptingWith(), inTeam);
  await cluster.apply(source(git.url, inTeam), borrower);
  await cluster.untilFailed(borrower, 'BuildFailed', /there is no token or login for/);
});

test("the commands ask no server that a file names, and a preview asks only with the Secret's token", async ({
  cluster,
  git,
  proxy,
  folder,
}) => {
  const { namespace } = cluster;
  const front = await proxy(vault.url);
  const sealed = await dbSecret(namespace, 'first-words', front.url);
  const owners = [app('shop', decryptingWith('keys')), app('own', decryptingWith())];
  const files = {
    'shop/db.yaml': sealed,
    'shop/map.yaml': configMap('map', {}, { namespace }),
    'own/db.yaml': sealed.replace('name: db', 'name: own'),
  };
  await git.push(files);
  await cluster.apply(
    secret('keys', { 'sops.vault-token': await tokenFor('shop') }),
    source(git.url),
    ...owners,
  );
  const cwd = join(folder, 'checkout');
  await writeFiles(cwd, files);
  await mkdir(join(cwd, '.git'));
  front.requests.length = 0;

  const { admin } = await users(cluster);
  const built = await admin('build ks shop', { cwd });
  expect(built).toMatchObject({ code: 0, stdout: expect.stringContaining('name: map') });
  expect(built.stderr).toMatch(
    'Secret/NS/db: only the controller can decrypt it, since it needs Vault or a KMS',
  );
  const compared = await admin('diff ks own', { cwd });
  expect(compared.stdout).toMatch(/Secret\/NS\/own .*it is encrypted/);
  expect(await fairlead(['check', '.', '--path', 'shop'], { cwd })).toMatchObject({ code: 0 });
  expect(front.requests).toEqual([]);

  const flags = [IMAGE, '-n', namespace, `--watch-namespaces=${namespace}`];
  const { stdout } = await runIn(cluster, 'install', '--dry-run', ...flags);
  expect(stdout).toContain(`Secret/${namespace}/db would be created`);
  expect(stdout).toMatch(/\/own could not be judged: .*a dry run can't decrypt it/);
  expect(stdout).not.toContain('first-words');
  expect(front.requests).toHaveLength(1);
});
