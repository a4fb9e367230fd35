import { expect, test } from 'vitest';
import { appended, type Files, fleet, manifest } from '../fleet.ts';
import { checked, expectFindings } from './findings.ts';

const BASE = 'https://git.test/acme/lib//deploy';
const FILE = 'https://git.test/release.yaml';
const LEFT_OUT = 'clusters/prod/shop.yaml:5 note: it was built without https://git.test/';

const deployment = manifest('apps/v1', 'Deployment', 'web', 'spec: {replicas: 2}');
const inline = (text: string) => `patches: [{patch: ${JSON.stringify(text)}}]`;
/** The shop with a folder that has a remote, and a fault that shows only if the build is examined. */
const withRemote = (fields: string, more: Files = {}, remote = BASE): Files => ({
  'shop/prod/kustomization.yaml': fleet['shop/prod/kustomization.yaml'].replace('../base', '../base, ../lib'),
  'shop/lib/kustomization.yaml': `resources: [old.yaml, "${remote}"]\n${fields}\n`,
  'shop/lib/old.yaml': fleet['shop/base/db.yaml'].replace('/v2', '/v2beta1').replace('name: db', 'name: old'),
  'shop/lib/web.yaml': deployment,
  ...more,
});
const OLD = 'shop/lib/old.yaml:1 error: helm.toolkit.fluxcd.io/v2beta1 is not served';
const replacement = '{source: {kind: Deployment, name: web}, targets: [{select: {name: x}}]}';

test.each<[string, Files]>([
  ['a patch', withRemote('patches: [{path: web.yaml}]')],
  ['a patch, in a remote file', withRemote('patches: [{path: web.yaml}]', {}, FILE)],
  ['an inline patch', withRemote(inline(deployment))],
  ['patchesStrategicMerge', withRemote('patchesStrategicMerge: [web.yaml]')],
  ['replicas', withRemote('replicas: [{name: web, count: 1}]')],
  ['a generator', withRemote('configMapGenerator: [{name: web, behavior: merge, literals: [a=b]}]')],
  ['a replacement', withRemote(`replacements: [${replacement}]`)],
  [
    'a file of replacements',
    withRemote('replacements: [{path: r.yaml}]', { 'shop/lib/r.yaml': `[${replacement}]` }),
  ],
  [
    'a Component',
    withRemote('components: [../extra]', {
      'shop/extra/kustomization.yaml': `kind: Component\n${inline(deployment)}\n`,
    }),
  ],
])("a build is examined though it changes a remote's object with %s", (_, files) =>
  expectFindings(files, [LEFT_OUT, OLD]),
);

test('the patches for local objects still apply, even from the same file', async () => {
  const { lines } = await checked({
    ...fleet,
    'shop/prod/kustomization.yaml': fleet['shop/prod/kustomization.yaml'].replace(
      '../base',
      `../base, ${BASE}`,
    ),
    'shop/prod/policy.yaml': `${deployment}---\n${fleet['shop/prod/policy.yaml']}`,
  });
  expect(lines).toEqual([expect.stringMatching(/note: .*and so without its changes to Deployment\/web\./)]);
});

test('a patch with no target is still an error in a folder that has no remote', async () => {
  const base = `${fleet['shop/base/kustomization.yaml']}${inline(deployment)}\n`;
  const { lines } = await checked({ ...fleet, ...withRemote('', { 'shop/base/kustomization.yaml': base }) });
  expect(lines).toContainEqual(
    expect.stringMatching(/^shop\/base\/.* error: a patch is for Deployment\/web/),
  );
});

test('a remote base may declare what the objects beside it refer to', () =>
  expectFindings(
    {
      'clusters/prod/shop.yaml': fleet['clusters/prod/shop.yaml'].replace(/ *targetNamespace.*\n/, ''),
      'shop/prod/kustomization.yaml': `namespace: shop\n${fleet['shop/prod/kustomization.yaml']}`,
      'shop/base/kustomization.yaml': fleet['shop/base/kustomization.yaml'].replace('charts.yaml', BASE),
    },
    [LEFT_OUT, 'shop/base/db.yaml:6 note: HelmRepository/shop/charts is not declared'],
  ));

test.each([
  ['a Flux object', fleet['shop/base/db.yaml'], 'note: Kustomization/flux-system/lib is not declared'],
  ['a workload', deployment, 'error: there is no Kustomization/flux-system/lib'],
])('a missing object, where a patch shows that a remote has %s', async (_, patch, expected) => {
  const { lines } = await checked({
    ...fleet,
    ...withRemote(inline(patch), {}, FILE),
    ...appended('clusters/prod/shop.yaml', '  dependsOn: [{name: lib}]\n'),
  });
  expect(lines).toContainEqual(expect.stringContaining(expected));
});

test.each([
  ['v0.28.5', true],
  ['v2.6.4', true],
  ['v2.9.0', false],
])('Flux %s from a URL', async (version, isOld) => {
  const url = `https://git.test/fluxcd/flux2/releases/download/${version}/install.yaml`;
  await expectFindings({ 'clusters/prod/flux/kustomization.yaml': `resources: [${url}]\n` }, [
    'clusters/prod/flux-system/gotk-sync.yaml:12 note: it was built without',
    `clusters/prod/flux-system/gotk-sync.yaml:12 note: Flux comes from ${url}`,
    ...(isOld ? ['clusters/prod/flux-system/gotk-sync.yaml:12 error: this Flux is older than 2.7'] : []),
  ]);
});
