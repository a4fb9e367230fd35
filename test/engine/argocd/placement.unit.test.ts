/** Sources that can't be rendered, so that only their layers tell. */
import { expect, test } from 'vitest';
import { application, UNREADABLE_REPOSITORY } from '../../../lab/argocd.ts';
import { parseApplication } from '../../../src/engine/argocd/application.ts';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import { renderPushBranch } from '../../../src/engine/argocd/git-templates.ts';
import { type Case, cart, OTHER_REPOSITORY, place, web } from './placing.ts';

const parameters = (name: string, tag = '1') => ({
  helm: {
    parameters: [
      { name: 'image.name', value: name },
      { name: 'image.tag', value: tag },
    ],
  },
});
const ownTag = { 'cart.helm.image-tag': 'cart.tag' };
const toGit = (target: string) => ({ 'write-back-method': 'git', 'write-back-target': target });
const packaged = (helm: object, path?: string) => ({
  repoURL: 'http://127.0.0.1:1/charts',
  chart: 'cart',
  path,
  helm,
});
const withRef = (file: string, helm = {}) => ({
  sources: [packaged({ valueFiles: [`$own/${file}`], ...helm }), { ref: 'own', path: undefined }],
});
const withTag = (value: string) => ({ helm: { parameters: [{ name: 'image.tag', value }] } });
const tag = { image: { tag: '2.0.0' } };

test.each<[string, Case, object]>([
  [
    'an image that runs keeps its name, to which the chart may add a host',
    { annotations: { 'cart.helm.image-name': 'image.repository' } },
    { 'spec.source': ['image.tag=2.0.0'] },
  ],
  [
    'a forced one that does not run gets it',
    { running: [], annotations: { 'force-update': 'true' } },
    { 'spec.source': [`image.name=${cart}`, 'image.tag=2.0.0'] },
  ],
  ['a version that already runs needs no override', { running: [`${cart}:2.0.0`] }, {}],
  [
    'the source whose parameters name the image gets it',
    { sources: [parameters('redis'), parameters(cart)] },
    { 'spec.sources[1]': ['image.tag=2.0.0'] },
  ],
  [
    'or whose kustomize images do',
    { sources: [parameters('redis'), { kustomize: { images: [`${cart}:1`] } }] },
    { 'spec.sources[1]': [`${cart}:2.0.0`] },
  ],
  [
    'or whose valuesObject has its key',
    {
      sources: [parameters('redis'), { helm: { valuesObject: { cart: { tag: '1' } } } }],
      annotations: ownTag,
    },
    { 'spec.sources[1]': ['cart.tag=2.0.0'] },
  ],
  [
    'or whose values do, beside some that are invalid',
    {
      sources: [{ helm: { values: '{{ broken' } }, { helm: { values: 'cart:\n  tag: 1\n' } }],
      annotations: ownTag,
    },
    { 'spec.sources[1]': ['cart.tag=2.0.0'] },
  ],
  [
    "a chart's value file is found from the chart's own path, in the repository that it reads values from",
    {
      sources: [
        packaged({ valueFiles: ['$own/prod/values.yaml'] }, 'prod'),
        { repoURL: OTHER_REPOSITORY, ref: 'other', path: undefined },
        { ref: 'own', path: undefined },
      ],
      files: { 'prod/values.yaml': '', 'values.yaml': '' },
      annotations: toGit('helmvalues'),
    },
    { 'prod/values.yaml': tag },
  ],
  [
    'a value file that would be read is made',
    { ...withRef('prod.yaml'), files: {}, annotations: toGit('helmvalues:/prod.yaml') },
    { 'prod.yaml': tag },
  ],
])('%s', async (_, input, written) => {
  expect(await place(input)).toEqual({ written, faults: [], rendered: false });
});

test.each<[string, Case, RegExp]>([
  [
    'either of two charts may deploy the image',
    { sources: [{}, {}], types: ['Helm', 'Helm'] },
    /SourceUnknown: any of spec.sources\[0\], spec.sources\[1\] may deploy it, .*the server is down/,
  ],
  [
    'the only chart that sets the key has the tag of another image',
    { sources: [withTag('7.0.0'), {}], types: ['Helm', 'Helm'], running: [`${cart}:1.0.0`, 'redis:7.0.0'] },
    /SourceUnknown/,
  ],
  ['the type is unknown', { types: [], annotations: ownTag }, /SourceTypeUnknown/],
  [
    'the key stands beside another image that runs',
    { source: parameters(web), running: [`${cart}:1.0.0`, `${web}:1`] },
    /SideEffect: .* belongs to hub.test\/shop\/web/,
  ],
  [
    'a parameter outranks the value file',
    {
      ...withRef('prod.yaml', parameters(cart).helm),
      files: { 'prod.yaml': '' },
      annotations: toGit('helmvalues:/prod.yaml'),
    },
    /Overridden: .* spec.sources\[0\].helm.parameters sets 1 .* use the write-back method argocd/,
  ],
  [
    'the value file is not listed',
    { ...withRef('prod.yaml'), files: { 'test.yaml': '' }, annotations: toGit('helmvalues:/test.yaml') },
    /NoEffect: the Application doesn't read test.yaml/,
  ],
])('nothing is written where %s', async (_, input, fault) => {
  const { written, faults } = await place(input);
  expect(faults).toEqual([expect.stringMatching(fault)]);
  expect(written).toEqual({});
});

test('two images that would write different tags to one key get neither', async () => {
  const { written, faults } = await place({
    running: [`${cart}:1.0.0`, `${web}:1.0.0`],
    annotations: { 'image-list': `cart=${cart},web=${web}` },
    versions: { web: { tag: '3.0.0' } },
  });
  expect(faults).toEqual([
    expect.stringMatching(/web also claims/),
    expect.stringMatching(/cart also claims/),
  ]);
  expect(written).toEqual({});
});

test.each<[string, Case]>([
  ['two charts use one key', { sources: [withTag('3.0.0'), {}], types: ['Helm', 'Helm'] }],
  [
    'a packaged chart, which reads no overrides, sets the key',
    {
      sources: [packaged(withTag('7').helm), {}],
      types: ['Helm', 'Kustomize'],
      annotations: toGit(''),
    },
  ],
])('current images have no fault where %s', async (_, { annotations, ...input }) => {
  const { written, faults } = await place({
    ...input,
    isSettled: true,
    running: [`${cart}:2.0.0`, `${web}:3.0.0`],
    annotations: { 'image-list': `cart=${cart},web=${web}`, ...annotations },
    versions: { web: { tag: '3.0.0' } },
  });
  expect([written, faults]).toEqual([{}, []]);
});

test("a write that doesn't run yet is not made again in the source of an image with the old tag", async () => {
  const { written, faults } = await place({
    sources: [withTag('1.0.0'), withTag('2.0.0')],
    types: ['Helm', 'Helm'],
    running: [`${cart}:1.0.0`, `${web}:1.0.0`],
  });
  expect([written, faults]).toEqual([{}, []]);
});

test('overrides are written only into a folder that exists', async () => {
  await expect(place({ files: { 'Chart.yaml': '' }, annotations: toGit('') })).rejects.toThrow(
    'has no folder "shop"',
  );
});

test('a type that Argo CD reported for another folder is not used', () => {
  const typeIfCompared = (path: string) => {
    const object = application('shop');
    const sync = { status: 'Synced', comparedTo: { source: { repoURL: UNREADABLE_REPOSITORY, path } } };
    return parseApplication({ ...object, status: { ...object.status, sync } }).sources[0]?.type;
  };
  expect([typeIfCompared('shop'), typeIfCompared('chart')]).toEqual(['Helm', undefined]);
});

test("a branch template has each of Argo CD Image Updater's fields", () => {
  const app = parseApplication(application('shop', { namespace: 'argocd' }));
  const followed = parseFollowedImage({ alias: 'cart', imageName: cart });
  const template =
    '{{.AppNamespace}}/{{.AppName}}{{range .Images}}-{{.Name}}-{{.NewTag}}{{end}}-{{.TargetKey}}';
  const steps = [{ followed, version: { tag: '2' }, before: {} }];
  const [one, other] = ['a', 'b'].map((path) =>
    renderPushBranch(template, app, steps, { url: 'u', base: 'main', path }),
  );
  expect(one).toMatch(/^argocd\/shop-shop\/cart-2-[0-9a-f]{8}$/);
  expect(other).not.toBe(one);
});
