import { expect, test } from 'vitest';
import { Mirrors } from '../../../../src/base/mirrors.ts';
import { processesStarted } from '../../../../src/clients/exec/run.ts';
import { GitCache } from '../../../../src/clients/git/cache.ts';
import { stringifyYaml } from '../../../../src/dialects/yaml.ts';
import { Builder, isBuildCurrent } from '../../../../src/engine/render/kustomize/build.ts';
import { NetworkRemoteFetcher } from '../../../../src/engine/render/kustomize/network-fetcher.ts';
import { localRepository, temporaryFolder } from '../../../clients/git/backend.ts';
import { serve } from '../../../clients/http/serve.ts';
import { configMap, namesOf, refusalOf, signal, treeOf } from './support.ts';

const ADDRESS = 'https://git.test/acme/shop';

async function setUp() {
  const repo = await localRepository('shop');
  const version = (name: string) => ({ 'base/map.yaml': stringifyYaml(configMap(name)) });
  const first = await repo.commit({
    ...version('one'),
    'deploy/kustomization.yaml': 'resources: [../base/map.yaml]',
    'escape/kustomization.yaml': 'resources: [../../local.yaml]',
    'linked/kustomization.yaml': 'resources: [link.yaml]',
    'linked/link.yaml': { link: '../../local.yaml' },
  });
  const server = await serve((request, response) => {
    if (request.url === '/shop/release.yaml') response.end(stringifyYaml(configMap('released')));
    else if (request.url === '/shop/motd') response.end('hello');
    else repo.handler(request, response);
  });
  const mirrors = new Mirrors([`https://git.test/acme=${server.url}`]);
  const builder = new Builder({
    remotes: new NetworkRemoteFetcher(new GitCache(await temporaryFolder(), mirrors), mirrors),
  });
  const request = (kustomization: object) => ({
    tree: treeOf({ 'kustomization.yaml': kustomization, 'local.yaml': configMap('local') }),
    spec: {},
  });
  const build = (...resources: string[]) => builder.build(request({ resources }), signal);
  return { repo, first, version, server, builder, request, build };
}

test('an overlay follows a remote branch, and a tag or a commit stays where it is', async () => {
  const { repo, first, version, server, request, build } = await setUp();
  await repo.git('tag', '-m', 'release', 'v1');
  const before = await build(`${ADDRESS}//deploy?ref=main`);
  expect(namesOf(before.objects)).toEqual(['one']);
  expect(isBuildCurrent(before.inputs, request({ resources: [`${ADDRESS}//deploy?ref=main`] }))).toBe(false);

  const runs = processesStarted().get('kustomize');
  expect((await build(`${ADDRESS}//deploy?ref=main`)).inputs.digest).toBe(before.inputs.digest);
  expect(processesStarted().get('kustomize')).toBe(runs);

  await repo.commit(version('two'));
  for (const [address, name] of [
    ['//deploy?ref=main', 'two'],
    ['/deploy', 'two'],
    ['/deploy?ref=v1', 'one'],
  ]) {
    expect(namesOf((await build(ADDRESS + address)).objects), address).toEqual([name]);
  }
  const pinned = `${ADDRESS}//deploy?ref=${first}`;
  const { objects, inputs } = await build(pinned);
  expect(namesOf(objects)).toEqual(['one']);
  expect(isBuildCurrent(inputs, request({ resources: [pinned] }))).toBe(true);
  expect(server.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('remote files are fetched, and origins name the remote', async () => {
  const { builder, request } = await setUp();
  const { objects } = await builder.build(
    request({
      resources: [`${ADDRESS}/release.yaml`, `${ADDRESS}//deploy?ref=main`],
      configMapGenerator: [{ name: 'motd', files: [`${ADDRESS}/motd`] }],
      buildMetadata: ['originAnnotations'],
    }),
    signal,
  );
  const from = (origin: string) => ({ metadata: { annotations: { 'config.kubernetes.io/origin': origin } } });
  expect(objects).toMatchObject([
    from(`path: ${ADDRESS}/release.yaml\n`),
    from(`path: base/map.yaml\nrepo: ${ADDRESS}\nref: main\n`),
    { data: { motd: 'hello' } },
  ]);
});

test('a remote that is missing or reaches outside itself fails the build', async () => {
  const { build } = await setUp();
  const cases = [
    [`${ADDRESS}//deploy?ref=gone`, /kustomization.yaml:2: .* has no branch or tag "gone"/],
    [`${ADDRESS}//deploy?ref=--upload-pack=x`, /BuildFailed: kustomization.yaml:2: /],
    [`${ADDRESS}/gone.yaml`, /kustomization.yaml:2: .*404/],
    [`${ADDRESS}//escape`, /shop\/\/escape\/kustomization.yaml:1: .* leads outside the source/],
    [`${ADDRESS}//../other`, /leads outside the source/],
    [`${ADDRESS}//linked`, /linked\/link.yaml is not in the source/],
    ['file:///srv/shop//deploy', /BuildFailed: .* file:\/\//],
  ] as const;
  for (const [address, expected] of cases) expect(await refusalOf(build(address))).toMatch(expected);
});

test('a remote base is refused if its symlinks would fill the memory', async () => {
  const { repo, build } = await setUp();
  const link = 'a/'.repeat(2000);
  await repo.commit(Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`links/${n}`, { link }])));
  await expect(build(`${ADDRESS}//deploy?ref=main`)).rejects.toThrow('more than 4 MiB of symlinks');
});
