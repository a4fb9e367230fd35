import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { configMap, expect, runCommand, secret, toYaml } from '../../support/index.ts';
import { helmTest, publish, releaseOf, web } from '../helm/support.ts';
import { app, service, source } from './support.ts';

const test = helmTest();

const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: target\n';

test('no status, event or log line shows a secret that the API server or Helm repeats in its own way', async ({
  cluster,
  git,
  charts,
  controller,
  folder,
}) => {
  const identity = await runCommand('age-keygen', []);
  const meta = { namespace: cluster.namespace };
  await writeFile(
    join(folder, 'plain.yaml'),
    toYaml({ ...service('front', { type: 'Walrus' }), metadata: { name: 'front', ...meta } }),
  );
  const flags = ['--age', /age1\w+/.exec(identity)?.[0] ?? '', '--encrypted-regex', '^type$'];
  const encrypted = await runCommand('sops', ['encrypt', ...flags, join(folder, 'plain.yaml')], {
    env: { SOPS_DISABLE_VERSION_CHECK: 'true' },
  });
  await git.push({
    'map/a.yaml': configMap('target', { login: '${MAP}' }),
    'list/a.yaml': configMap('target', { login: '${LIST}' }),
    'part/a.yaml': configMap('target', {}, { labels: { login: '${LONG:0:7}!' } }),
    'sops/a.yaml': encrypted,
    'named/a.yaml': configMap('x-${TOKEN}'),
  });
  await publish(cluster, charts, web('1.0.0', `${CONFIG_MAP}data:\n  login: {{ .Values.login }}\n`));
  const variables = {
    MAP: '{"user":"otter","pw":"lynx"}',
    LIST: '[badger, mole]',
    LONG: 'pelicans fly',
    TOKEN: 'gecko4711',
  };
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'vars' }] };
  const valuesFrom = (valuesKey: string) => [{ kind: 'Secret', name: 'values', valuesKey }];
  const failing = [
    [app('map', { postBuild }), /ConfigMap\/.*target.*data\.login/],
    [app('list', { postBuild }), /ConfigMap\/.*target.*data\.login/],
    [app('part', { postBuild }), /ConfigMap\/.*target.*metadata\.labels/],
    [
      app('sops', { decryption: { provider: 'sops', secretRef: { name: 'keys' } } }),
      /Service\/.*front.*spec\.type/,
    ],
    [releaseOf('alias', { valuesFrom: valuesFrom('alias') }), /templates\/0\.yaml.*unknown anchor/],
    [releaseOf('json', { valuesFrom: valuesFrom('json') }), /target.*data\.login/],
  ] as const;
  const named = app('named', { postBuild });
  await cluster.apply(
    source(git.url),
    secret('vars', variables),
    secret('keys', { 'a.agekey': identity }),
    secret('values', { alias: 'login: "*heron"', json: `login: '{"pw": "newt"}'` }),
    named,
    ...failing.map(([owner]) => owner),
  );
  for (const [owner, place] of failing) await cluster.untilFailed(owner, undefined, place);
  await cluster.untilReady(named);
  await cluster.untilEvent(named, 'ReconciliationSucceeded');

  const shown: unknown[] = [controller.daemon.log(), await cluster.events(named)];
  for (const [owner] of failing) shown.push((await cluster.get(owner)).status, await cluster.events(owner));
  expect(
    JSON.stringify(shown).match(/.{0,200}(?:otter|lynx|badger|mole|pelican|walrus|heron|newt|gecko)/gi),
  ).toBeNull();
});
