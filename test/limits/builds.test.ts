import { expect, test } from 'vitest';
import { Mirrors } from '../../src/base/mirrors.ts';
import { GitCache } from '../../src/clients/git/cache.ts';
import { Builder } from '../../src/engine/render/kustomize/build.ts';
import { NetworkRemoteFetcher } from '../../src/engine/render/kustomize/network-fetcher.ts';
import { lineOfRepeatedKey, YamlPositions } from '../../src/engine/render/kustomize/positions.ts';
import { temporaryFolder } from '../clients/git/backend.ts';
import { serve } from '../clients/http/serve.ts';
import { build, configMap, treeOf } from '../engine/render/kustomize/support.ts';
import { endless, KIB, MIB, signal, testAtAndPast, testPast, times } from './support.ts';

function nested(levels: number) {
  const below = (level: number) => (level + 1 < levels ? [`../l${level + 1}`] : []);
  const files = times(levels, (level) => [`l${level}/kustomization.yaml`, { resources: below(level) }]);
  return build(Object.fromEntries(files), { path: 'l0' });
}

async function withRemotes(paths: string[]) {
  const { url } = await serve((request, response) =>
    request.url?.includes('endless')
      ? endless(request, response)
      : response.end(JSON.stringify(configMap(`map${request.url?.slice(1)}`))),
  );
  const remotes = new NetworkRemoteFetcher(new GitCache(await temporaryFolder()), new Mirrors());
  const tree = treeOf({ 'kustomization.yaml': { resources: paths.map((path) => `${url}/${path}`) } });
  return new Builder({ remotes }).build({ tree, spec: {} }, signal);
}

function substituted(objects: number, value: string) {
  const files = times(objects, (n) => [`${n}.yaml`, configMap(`map${n}`, { a: '${a}' })]);
  return build(Object.fromEntries(files), { postBuild: { substitute: { a: value } } });
}

testAtAndPast([
  ['nested kustomizations', 64, nested, 'deeper than 64 levels'],
  [
    'a kustomization',
    4 * MIB,
    (n) => build({ 'kustomization.yaml': 'resources: []\n'.padEnd(n, '#') }),
    'larger than 4 MiB',
  ],
  [
    'unknown fields in the root kustomization',
    1000,
    (n) => build({ 'kustomization.yaml': `resources: []\n${times(n, (i) => `unknown${i}: a\n`).join('')}` }),
    'more than 1000 unknown fields',
  ],
  ['remotes', 50, (n) => withRemotes(times(n, (i) => `${i}.yaml`)), 'more than 50 remotes'],
]);

testPast([
  ['an endless remote file', () => withRemotes(['endless.yaml']), 'larger than 32 MiB'],
  ['an endless address that may be a repository', () => withRemotes(['a/b/endless']), 'larger than 32 MiB'],
  [
    'a huge encrypted file',
    () =>
      build(
        {
          'kustomization.yaml': { secretGenerator: [{ name: 'a', envs: ['a.env'] }] },
          'a.env': `sops_mac=ENC[a]\na=${'a'.repeat(5 * MIB)}`,
        },
        { decryption: { provider: 'sops' } },
      ),
    'encrypted and larger than 5 MiB',
  ],
  [
    'a dense manifest with an alias',
    () => build({ 'a.yaml': `kind: &a A\nmetadata: {name: *a}\nspec: [${'1,'.repeat(2 * MIB)}]` }),
    /a.yaml: .*1048576 lines and values/,
  ],
  [
    'substitution that makes all objects huge',
    () => substituted(9, `x #${','.repeat(1000 * KIB)}`),
    'after substitution, all documents hold more than 128 MiB',
  ],
]);

test('a fault in a file of over 2 MiB is not traced to its line', () => {
  const lines = (text: string) => [lineOfRepeatedKey(text), new YamlPositions(text).lineOf(['a'])];
  expect(lines('a: 1\na: 2\n'.padEnd(2 * MIB, '#'))).toEqual([2, 2]);
  expect(lines('a: 1\na: 2\n'.padEnd(2 * MIB + 1, '#'))).toEqual([undefined, undefined]);
});
