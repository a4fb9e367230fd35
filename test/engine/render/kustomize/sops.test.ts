import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { valueAt } from '../../../../src/base/json.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';
import { withTempDir } from '../../../../src/base/temp-dir.ts';
import { parseYaml, stringifyYaml } from '../../../../src/dialects/yaml.ts';
import { Builder } from '../../../../src/engine/render/kustomize/build.ts';
import { temporaryFolder, writeFiles } from '../../../clients/git/backend.ts';
import { serve } from '../../../clients/http/serve.ts';
import { build, configMap, type Files, refusalOf, signal, treeOf } from './support.ts';

const spec = { decryption: { provider: 'sops' } };
const secret = (stringData: object) =>
  stringifyYaml({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData });
const DATA_ONLY = ['--encrypted-regex', '^(data|stringData)$'];

async function tool(name: string, args: string[], cwd?: string): Promise<string> {
  const env = { PATH: process.env.PATH, GNUPGHOME: cwd, SOPS_DISABLE_VERSION_CHECK: 'true' };
  return (await promisify(execFile)(name, args, { cwd, env })).stdout;
}

let keys: Record<string, string>;
let recipient: string;

beforeAll(async () => {
  const identity = await tool('age-keygen', []);
  keys = { 'team.agekey': identity };
  recipient = /age1\w+/.exec(identity)?.[0] ?? '';
});

function encrypt(name: string, text: string, ...flags: string[]): Promise<string> {
  return withTempDir('test', async (folder) => {
    await writeFiles(folder, { [name]: text });
    return tool('sops', ['encrypt', '--age', recipient, ...flags, name], folder);
  });
}

function decoded(object: KubeObject | undefined): Record<string, string> {
  const entries = Object.entries(object?.data ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

test('an encrypted object is built, decrypted and then substituted, only with its key', async () => {
  const files = {
    'db.yaml': await encrypt('db.yaml', secret({ password: 'hunter2', host: '${HOST}' }), ...DATA_ONLY),
  };
  const request = {
    tree: treeOf(files),
    spec: { ...spec, targetNamespace: 'shop', postBuild: { substitute: { HOST: 'db.test' } } },
  };
  const builder = new Builder();
  expect((await builder.build({ ...request, keys }, signal)).objects).toEqual([
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db', namespace: 'shop' },
      stringData: { password: 'hunter2', host: 'db.test' },
    },
  ]);

  const others = { 'other.agekey': await tool('age-keygen', []) };
  expect(await refusalOf(builder.build({ ...request, keys: others }, signal))).toMatch(
    'BuildFailed: Secret/shop/db: none of the keys decrypts it',
  );
  expect(await refusalOf(builder.build(request, signal))).toMatch('only the controller can decrypt it');
});

test('an encrypted object fails the build if decryption is not set up', async () => {
  const files = {
    'db.yaml': await encrypt('db.yaml', secret({ password: 'hunter2', host: '${HOST}' }), ...DATA_ONLY),
  };
  expect(await refusalOf(build(files))).toMatch('Secret/db is SOPS encrypted, but decryption is not set up');
});

test('an object with decrypt: Disabled is left encrypted', async () => {
  const files = {
    'db.yaml': await encrypt('db.yaml', secret({ password: 'hunter2', host: '${HOST}' }), ...DATA_ONLY),
  };
  const optOut = {
    commonAnnotations: { 'kustomize.toolkit.fluxcd.io/decrypt': 'Disabled' },
    resources: ['db.yaml'],
  };
  expect(await build({ ...files, 'kustomization.yaml': optOut }, spec, { keys })).toMatchObject([
    { sops: {} },
  ]);
});

test("generators' files and envs, patches and a Secret's values are decrypted in every format", async () => {
  const plain = {
    'app.yaml': '# kept\npassword: hunter2\n---\nsecond: 9007199254740993\n',
    'app.json': '{\n\t"password": "hunter2"\n}\n',
    'app.ini': '[db]\npassword = hunter2\n',
    'app.pem': 'hunter2',
  };
  const files: Files = {
    'kustomization.yaml': {
      resources: ['map.yaml', 'wrapped.yaml'],
      secretGenerator: [{ name: 'generated', files: Object.keys(plain), envs: ['app.env'] }],
      patches: [{ path: 'patch.yaml' }],
    },
    'app.env': await encrypt('app.env', 'PASSWORD=hunter2\n'),
    'map.yaml': configMap('map'),
    'patch.yaml': await encrypt('patch.yaml', stringifyYaml(configMap('map', { token: 'hunter2' }))),
  };
  for (const [name, text] of Object.entries(plain)) files[name] = await encrypt(name, text);
  const data = { 'config.yaml': btoa(String(files['app.json'])), other: btoa('plain') };
  files['wrapped.yaml'] = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'wrapped' }, data };

  const [map, wrapped, generated] = await build(files, spec, { keys });
  expect(map?.data).toEqual({ token: 'hunter2' });
  expect(decoded(wrapped)).toEqual({ 'config.yaml': 'password: hunter2\n', other: 'plain' });
  expect(decoded(generated)).toEqual({ ...plain, PASSWORD: 'hunter2' });
});

test('a PGP key decrypts', async () => {
  const home = await temporaryFolder();
  const gpg = (...args: string[]) => tool('gpg', ['--batch', '--passphrase', '', ...args], home);
  try {
    await gpg('--quick-generate-key', 'test@example.com', 'future-default', 'default', 'never');
    const fingerprint = /^fpr:+(\w+)/m.exec(await gpg('--list-keys', '--with-colons'))?.[1] ?? '';
    await writeFiles(home, { 'db.yaml': secret({ password: 'hunter2' }) });
    const files = {
      'db.yaml': await tool('sops', ['encrypt', '--pgp', fingerprint, ...DATA_ONLY, 'db.yaml'], home),
    };
    const pgp = { 'team.asc': await gpg('--armor', '--export-secret-keys') };
    expect(await build(files, spec, { keys: pgp })).toMatchObject([{ stringData: { password: 'hunter2' } }]);
  } finally {
    await tool('gpgconf', ['--kill', 'all'], home);
  }
});

test('sops itself never calls a Vault server that a file names', async () => {
  const server = await serve((_request, response) => response.writeHead(403).end());
  const vault = {
    vault_address: server.url,
    engine_path: 'sops',
    key_name: 'k',
    created_at: '2031-01-01T00:00:00Z',
    enc: 'x',
  };
  const flat = (prefix: string) =>
    Object.entries(vault)
      .map(([key, value]) => `${prefix}hc_vault__list_0__map_${key}=${value}\n`)
      .join('');
  const object = parseYaml(
    await encrypt('db.yaml', secret({ password: 'hunter2' }), ...DATA_ONLY),
  ) as KubeObject;
  const both = { ...object, sops: { ...Object(object.sops), hc_vault: [vault] } };
  const others = { 'other.agekey': await tool('age-keygen', []), 'sops.vault-token': 'token' };
  const generating = (name: string, text: unknown) => ({
    'kustomization.yaml': { secretGenerator: [{ name: 'g', files: [name] }] },
    [name]: text,
  });

  for (const files of [
    { 'db.yaml': both },
    generating('db.yaml', both),
    generating('db.env', (await encrypt('db.env', 'A=b\n')) + flat('sops_')),
    generating('db.ini', (await encrypt('db.ini', '[a]\nb = c\n')) + flat('')),
  ]) {
    expect(await build(files, spec, { keys })).toHaveLength(1);
    expect(await refusalOf(build(files, spec, { keys: others }))).toMatch('it needs Vault or a KMS');
  }
  const vaultOnly = { ...both, sops: { ...both.sops, age: [] } };
  expect(await refusalOf(build({ 'db.yaml': vaultOnly }, spec, { keys }))).toMatch(
    'Secret/db: only the controller can decrypt it',
  );
  expect(server.requests).toEqual([]);
});

test('an error shows nothing that is or was encrypted', async () => {
  const object = parseYaml(await encrypt('db.yaml', secret({ password: 'x' }), ...DATA_ONLY)) as KubeObject;
  const stringData = { ...Object(valueAt(object, 'stringData')), added: 'hunter2' };
  const cases: Files[] = [
    { 'db.yaml': { ...object, stringData } },
    {
      'kustomization.yaml': { patches: [{ path: 'p.yaml' }] },
      'p.yaml': await encrypt('p.yaml', 'hunter2: hunter2\n'),
    },
    {
      'kustomization.yaml': { secretGenerator: [{ name: 'g', envs: ['e.env', 'e.env'] }] },
      'e.env': await encrypt('e.env', 'A=hunter2\n'),
    },
  ];
  cases.push({ 'db.yaml': await encrypt('db.yaml', secret({ password: 'a${hunter2}' }), ...DATA_ONLY) });
  const substituting = { ...spec, postBuild: { substitute: { A: 'b' } } };
  for (const files of cases) {
    expect(await refusalOf(build(files, substituting, { keys }))).not.toMatch('hunter2');
  }
});

test('a file that is decrypted for one use is plain text for every other, but its copy is not', async () => {
  const sealed = await encrypt('app.env', 'PASSWORD=hunter2\n');
  const options = { disableNameSuffixHash: true };
  const files = {
    'kustomization.yaml': {
      configMapGenerator: [{ name: 'early', envs: ['app.env'], files: ['app.env', 'copy.env'], options }],
      resources: ['base'],
    },
    'base/kustomization.yaml': {
      secretGenerator: [{ name: 'db', envs: ['../app.env'], options }],
      configMapGenerator: [{ name: 'late', envs: ['../app.env'], options }],
    },
    'app.env': sealed,
    'copy.env': sealed,
  };
  const built = await build(files, spec, { keys });
  expect(Object.fromEntries(built.map(({ metadata, data }) => [metadata.name, data]))).toEqual({
    early: { PASSWORD: 'hunter2', 'app.env': 'PASSWORD=hunter2\n', 'copy.env': sealed },
    late: { PASSWORD: 'hunter2' },
    db: { PASSWORD: btoa('hunter2') },
  });
});
