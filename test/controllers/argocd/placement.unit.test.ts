import { expect, test } from 'vitest';
import { type ApplicationOptions, application } from '../../../lab/argocd.ts';
import { readAnnotations } from '../../../src/api/application-annotations.ts';
import { parseApplication } from '../../../src/engine/argocd/application.ts';
import { draftCommit } from '../../../src/engine/argocd/commit-draft.ts';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import { locateInGit } from '../../../src/engine/argocd/git-destination.ts';
import { renderPushBranch } from '../../../src/engine/argocd/git-templates.ts';
import { sourceForImage } from '../../../src/engine/argocd/image-location.ts';
import { snapshotOf } from '../../engine/artifacts/trees.ts';

const cart = 'hub.test/shop/cart';

function setUp({ annotations, ...options }: ApplicationOptions) {
  const object = application('shop', {
    namespace: 'argocd',
    annotations: { 'image-list': `cart=${cart}`, ...annotations },
    ...options,
  });
  const { images, writeBack } = readAnnotations(object.metadata.annotations);
  return {
    app: parseApplication(object),
    followed: parseFollowedImage(images[0]),
    config: writeBack.gitConfig ?? {},
  };
}

const parameters = (name: string) => ({
  helm: {
    parameters: [
      { name: 'image.name', value: name },
      { name: 'image.tag', value: '1' },
    ],
  },
});
const ownTag = { 'cart.helm.image-tag': 'cart.tag' };

test.each<[string, object, object, Record<string, string>?]>([
  ['parameters', parameters('redis'), parameters(cart)],
  ['kustomize images', parameters('redis'), { kustomize: { images: [`${cart}:1`] } }],
  ['valuesObject', parameters('redis'), { helm: { valuesObject: { cart: { tag: '1' } } } }, ownTag],
  ['values', { helm: { values: '{{ broken' } }, { helm: { values: 'cart:\n  tag: 1\n' } }, ownTag],
])(
  "an image goes to the source whose %s name it, and leaves another chart's alone",
  (_, other, own, more) => {
    const { app, followed } = setUp({ sources: [other, own], annotations: more });
    expect(sourceForImage(followed, app).source.at).toEqual(['spec', 'sources', 1]);
  },
);

const chart = (fields: object) => ({
  repoURL: 'https://charts.test',
  chart: 'cart',
  path: undefined,
  ...fields,
});
const valueFiles = (...files: string[]) => ({ helm: { valueFiles: files } });

/** The files that an update to 2 changes or adds. */
async function written(target: string, sources: object[], files: Record<string, string> = {}) {
  const { app, followed, config } = setUp({
    sources,
    types: sources.map((_, index) => (index === 0 ? 'Helm' : 'Directory')),
    annotations: { 'write-back-target': target },
  });
  const placed = locateInGit(followed, [], { app, config, argoNamespace: 'argocd' });
  const targets = [{ ...placed, version: { tag: '2' }, labels: async () => ({}) }];
  const draft = await draftCommit(snapshotOf(files), app, targets, () => false);
  if (draft.problems[0]) throw draft.problems[0];
  return [...draft.files.keys()].map((file) => `${placed.url} ${file}`);
}

test("a chart's values file is found from the chart's own path, in the repository that it reads values from", async () => {
  const files = { 'prod/values.yaml': '', 'extras/prod/values.yaml': '', 'values.yaml': '' };
  const reading = valueFiles('$own/prod/values.yaml');
  const refs = [
    { repoURL: 'https://git.test/other.git', ref: 'other' },
    { ref: 'own', path: 'extras' },
  ];
  const expected = ['http://127.0.0.1:1/shop.git prod/values.yaml'];
  expect(await written('helmvalues', [chart({ ...reading, path: 'prod' }), ...refs], files)).toEqual(
    expected,
  );
  expect(await written('helmvalues:prod/values.yaml', [chart(reading), ...refs], files)).toEqual(expected);
});

test('a values file is made only where the Application would read it', async () => {
  const fromRef = [chart(valueFiles('$own/prod.yaml')), { ref: 'own' }];
  expect(await written('helmvalues:/prod.yaml', fromRef)).toHaveLength(1);
  expect(await written('helmvalues', [{}])).toHaveLength(1);
  expect(await written('helmvalues:/env/a.yaml', [valueFiles('../env/a.yaml')])).toHaveLength(1);

  const elsewhere = [valueFiles('$own/prod.yaml'), { repoURL: 'https://git.test/other.git', ref: 'own' }];
  for (const [target, sources] of [
    ['helmvalues:$own/prod.yaml', fromRef],
    ['helmvalues:env/a.yaml', [valueFiles('../env/a.yaml')]],
    ['helmvalues:/prod.yaml', elsewhere],
  ] as const) {
    await expect(written(target, [...sources])).rejects.toThrow('would not read it');
  }
});

test("overrides are written only into a folder that exists, since any other is no source's", async () => {
  expect(await written('', [{}], { 'shop/Chart.yaml': '' })).toHaveLength(1);
  expect(await written('', [{ path: '.' }], { 'Chart.yaml': '' })).toHaveLength(1);
  await expect(written('', [{}], { 'Chart.yaml': '' })).rejects.toThrow('has no folder "shop"');
});

test("a branch template has each of Argo CD Image Updater's fields", () => {
  const { app, followed } = setUp({});
  const template =
    '{{.AppNamespace}}/{{.AppName}}{{range .Images}}-{{.Name}}-{{.NewTag}}{{end}}-{{.TargetKey}}';
  const steps = [{ followed, version: { tag: '2' }, before: {} }];
  const [one, other] = ['a', 'b'].map((path) =>
    renderPushBranch(template, app, steps, { url: 'u', base: 'main', path }),
  );
  expect(one).toMatch(/^argocd\/shop-shop\/cart-2-[0-9a-f]{8}$/);
  expect(other).not.toBe(one);
});
