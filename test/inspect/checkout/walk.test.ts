import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { KubeObject } from '../../../src/base/objects.ts';
import { Checkout } from '../../../src/inspect/checkout/walk/checkout.ts';
import { wholeCheckout } from '../../../src/inspect/checkout/walk/source-files.ts';
import { walkCheckout } from '../../../src/inspect/checkout/walk/walk.ts';
import { Walker } from '../../../src/inspect/checkout/walk/walker.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { fairlead } from '../../support/cli.ts';
import {
  artifactGenerator,
  checkoutOf,
  type Files,
  gitRepository,
  kustomization,
  manifest,
  OWN_SOURCE,
  ociRepository,
  ROUTINE,
} from '../fleet.ts';

const SYNC = 'clusters/prod/flux-system/gotk-sync.yaml';
const COLOUR = ['$', '{colour}'].join('');
const FROM_VARS = 'postBuild: {substituteFrom: [{kind: ConfigMap, name: vars, optional: true}]}';
const OCI_SOURCE = 'sourceRef: {kind: OCIRepository, name: flux-system}';
const GENERATED = 'sourceRef: {kind: ExternalArtifact, name: bundle}';

const documents = (...texts: string[]) => texts.join('---\n');
const configMap = (name: string, data: string) =>
  manifest('v1', 'ConfigMap', `flux-system/${name}`, `data: {${data}}`);
const paint = (colour: string) => configMap('paint', `colour: "${colour}"`);
const builds = (name: string, ...spec: string[]) => kustomization(`flux-system/${name}`, ...spec, ...ROUTINE);
const owner = (name: string, ...spec: string[]) => builds(name, `path: ./${name}`, OWN_SOURCE, ...spec);

const bootstrap = {
  [SYNC]: documents(
    gitRepository('flux-system/flux-system', 'interval: 1m', 'url: https://git.test/acme/fleet'),
    builds('flux-system', 'path: ./clusters/prod', OWN_SOURCE),
  ),
  'clusters/prod/apps.yaml': owner('apps'),
};

/** What `check` and `update` see. */
async function walked(folder: string) {
  const [result] = await walkCheckout(await Checkout.open(folder), { signal });
  return result?.cluster.declared ?? [];
}

/** What `build` prints and `diff` compares. */
async function built(folder: string, ...flags: string[]): Promise<KubeObject[]> {
  const args = ['build', 'ks', 'apps', '--recursive', '--dry-run', '--json', '--show-secrets', ...flags];
  const { code, stdout, stderr } = await fairlead(args, { cwd: folder });
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout).items;
}

function withoutLabels({ metadata: { labels: _, ...metadata }, ...rest }: KubeObject): KubeObject {
  return { ...rest, metadata };
}

const colourIn = (objects: readonly KubeObject[]) =>
  objects.find(({ metadata }) => metadata.name === 'paint')?.data;

test.each<[string, Files]>([
  [
    'with common metadata and inline variables',
    {
      'apps/all.yaml': owner(
        'web',
        'postBuild: {substitute: {colour: red}}',
        'commonMetadata: {annotations: {a: b}}',
      ),
      'web/all.yaml': paint(COLOUR),
    },
  ],
  [
    'with variables that a later Kustomization declares',
    {
      'apps/all.yaml': documents(owner('web', FROM_VARS), owner('zone')),
      'web/all.yaml': paint(COLOUR),
      'zone/all.yaml': configMap('vars', 'colour: red'),
    },
  ],
  [
    'with variables that it declares itself',
    {
      'clusters/prod/apps.yaml': owner('apps', FROM_VARS),
      'apps/all.yaml': documents(configMap('vars', 'colour: red, replicas: 2'), paint(COLOUR)),
    },
  ],
  [
    'under the ignore rules of an OCIRepository',
    {
      [SYNC]: documents(
        ociRepository(
          'flux-system/flux-system',
          'interval: 1m',
          'url: oci://hub.test/fleet',
          'ignore: draft.yaml',
        ),
        builds('flux-system', 'path: ./clusters/prod', OCI_SOURCE),
      ),
      'clusters/prod/apps.yaml': builds('apps', 'path: ./apps', OCI_SOURCE),
      'apps/all.yaml': paint('red'),
      'apps/draft.yaml': configMap('draft', ''),
    },
  ],
  [
    'from a generated artifact, also further down',
    {
      'clusters/prod/apps.yaml': documents(
        artifactGenerator(
          'flux-system/bundle',
          'sources: [{alias: git, kind: GitRepository, name: flux-system}]',
          'artifacts: [{name: bundle, copy: [{from: "@git/src/**", to: "@artifact/"}]}]',
        ),
        builds('apps', 'path: ./apps', GENERATED),
      ),
      'src/apps/all.yaml': builds('web', 'path: ./web', GENERATED),
      'src/web/all.yaml': paint('red'),
    },
  ],
  [
    'with a path that goes down and up again',
    {
      'clusters/prod/apps.yaml': documents(
        gitRepository('flux-system/other', 'interval: 1m', 'url: https://git.test/acme/fleet'),
        builds('apps', 'path: ./old/../apps/', 'sourceRef: {kind: GitRepository, name: other}'),
      ),
      [SYNC]: builds('flux-system', 'path: ./clusters/test/../prod', OWN_SOURCE),
      'apps/all.yaml': paint('red'),
    },
  ],
])('the commands agree on what an owner builds %s', async (_name, files) => {
  const folder = await checkoutOf({ ...bootstrap, ...files });
  const below = (await walked(folder)).filter(({ build }) => build.self.metadata.name !== 'flux-system');
  const objects = below.map(({ object }) => object);
  expect(colourIn(objects)).toEqual({ colour: 'red' });
  const printed = (await built(folder)).map(withoutLabels);
  expect(printed).toHaveLength(objects.length);
  expect(printed).toEqual(expect.arrayContaining(objects));
});

test('--recursive takes variables from a later Kustomization, but not from one for another cluster', async () => {
  const folder = await checkoutOf({
    'ks.yaml': owner('apps'),
    'apps/all.yaml': documents(
      owner('web', FROM_VARS),
      owner('x-near'),
      owner('y-far', 'kubeConfig: {secretRef: {name: far}}'),
    ),
    'web/all.yaml': paint(COLOUR),
    'x-near/all.yaml': configMap('vars', 'colour: red'),
    'y-far/all.yaml': documents(configMap('vars', 'colour: blue'), owner('only-there')),
  });
  const objects = await built(folder, '--file', join(folder, 'ks.yaml'));
  expect(colourIn(objects)).toEqual({ colour: 'red' });
  const names = objects.map(({ metadata }) => metadata.name);
  expect(names).toEqual(['web', 'x-near', 'y-far', 'paint', 'vars', 'vars', 'only-there']);
});

test('build uses a Secret that the Kustomization declares for itself, and check never does', async () => {
  const folder = await checkoutOf({
    ...bootstrap,
    'clusters/prod/apps.yaml': owner('apps', FROM_VARS.replace('ConfigMap', 'Secret')),
    'apps/all.yaml': documents(
      manifest('v1', 'Secret', 'flux-system/vars', 'stringData: {colour: hidden}'),
      paint(COLOUR),
    ),
  });
  expect(colourIn(await built(folder))).toEqual({ colour: 'hidden' });
  expect(colourIn((await walked(folder)).map(({ object }) => object))).toEqual({
    colour: 'fairlead-unknown-colour',
  });
});

test('many clusters are built at once with no warning from Node', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const files = names.flatMap((name) => [
    [
      `clusters/${name}/flux-system/gotk-sync.yaml`,
      documents(
        builds('flux-system', `path: ./clusters/${name}`, OWN_SOURCE),
        ...names.map((app) => owner(app)),
      ),
    ],
    [`${name}/all.yaml`, configMap(name, '')],
  ]);
  const result = await fairlead(['check', await checkoutOf(Object.fromEntries(files))]);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('in 42 builds'), stderr: '' });
});

test('a build that is interrupted while it applies its own variables gives no objects', async () => {
  const { tree } = await Checkout.open(
    await checkoutOf({ 'all.yaml': documents(configMap('vars', 'colour: red'), paint(COLOUR)) }),
  );
  const interrupt = new AbortController();
  let reads = 0;
  const sharedData = async () => {
    if (++reads === 2) interrupt.abort(new Error('interrupted'));
    interrupt.signal.throwIfAborted();
    return { colour: Buffer.from('stale') };
  };
  const self = {
    metadata: { namespace: 'flux-system', name: 'apps' },
    spec: { postBuild: { substituteFrom: [{ kind: 'ConfigMap' as const, name: 'vars' }] } },
  };
  const walker = new Walker({ remotes: 'skip', placeholder: String, signal: interrupt.signal });
  const building = walker.build(self, wholeCheckout(tree), { dataIn: () => ({ sharedData }) });
  await expect(building).rejects.toThrow('interrupted');
});
