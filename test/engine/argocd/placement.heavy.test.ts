/** With the real helm and kustomize. */
import { expect, test } from 'vitest';
import {
  type Case,
  cart,
  chartFiles,
  fromValues,
  OTHER_REPOSITORY,
  overlayFiles,
  place,
  pod,
  web,
} from './placing.ts';

const digest = `sha256:${'1'.repeat(64)}`;
const at = (repository: string, tag = '1.0.0') => ({ repository, tag });
const chart = chartFiles('shop', { image: at(cart) });
const split = (registry: string) =>
  chartFiles(
    'shop',
    { image: { registry, ...at('shop/cart') } },
    pod(`{{ .Values.image.registry }}/${fromValues('image')}`),
  );
const twoCharts = { ...chartFiles('a', { image: at(web) }), ...chartFiles('b', { image: at(cart) }) };
const twoSources = { sources: [{ path: 'a' }, { path: 'b' }], types: ['Helm', 'Helm'] };
const sharedTag = chartFiles(
  'shop',
  { image: { tag: '1.0.0' } },
  pod(...[cart, web].map((name) => `${name}:{{ .Values.image.tag }}`)),
);
const webInText = chartFiles(
  'shop',
  { image: { tag: '1.0.0' } },
  `${pod(`${cart}:{{ .Values.image.tag }}`)}    args: ["--job-image=${web}:{{ .Values.image.tag }}"]\n`,
);
const both = { 'image-list': `cart=${cart},web=${web}` };
const repository = { 'cart.helm.image-name': 'image.repository' };
const toGit = (target = '') => ({ 'write-back-method': 'git', 'write-back-target': target });
const parameter = (value: string) => ({ helm: { parameters: [{ name: 'image.tag', value }] } });
const kustomize = { types: ['Kustomize'] };
const tagInSpec = { 'spec.source': ['image.tag=2.0.0'] };
const fromRef = (file: string) => ({
  sources: [
    { helm: { valueFiles: [`$values/${file}`] } },
    { repoURL: OTHER_REPOSITORY, path: undefined, ref: 'values' },
  ],
  types: ['Helm', 'Directory'],
});
const prefixed = (tag: string, ...more: string[]) =>
  chartFiles('shop', { image: { tag } }, pod(`${cart}:v{{ .Values.image.tag | default "1.0.0" }}`, ...more));
const v2 = { cart: { tag: 'v2.0.0' } };
const resource = (spec: string) => `apiVersion: a/v1\nkind: Cart\nmetadata: {name: a}\nspec:\n  ${spec}\n`;
const imageAndVersion = (tag: string) =>
  chartFiles('shop', { image: { tag } }, resource(`image: ${cart}\n  version: {{ .Values.image.tag }}`));
const umbrella = (tag: string, ...more: string[]) => ({
  ...chartFiles('shop', {}, pod(web, ...more)),
  ...chartFiles('shop/charts/api', { image: at(cart, tag) }),
  'shop/charts/api/Chart.yaml': { apiVersion: 'v2', name: 'api', version: '1.0.0' },
});
const inSubchart = { 'cart.helm.image-tag': 'api.image.tag' };
const digestOrTag = (pinned: string) =>
  chartFiles(
    'shop',
    { image: { ...at(cart), digest: pinned } },
    pod(`${cart}{{ with .Values.image.digest }}@{{ . }}{{ else }}:{{ .Values.image.tag }}{{ end }}`),
  );
const newDigest = `sha256:${'2'.repeat(64)}`;
const byDigest = {
  annotations: { 'image-list': `cart=${cart}:1.0.0`, 'update-strategy': 'digest' },
  versions: { cart: { tag: '1.0.0', digest: newDigest } },
};
const workers = pod('{{ (index .Values.workers 0).repository }}:{{ (index .Values.workers 0).tag }}');

test.concurrent.for<[string, Case, object]>([
  [
    'a chart that keeps the host apart gets only the tag',
    { files: split('hub.test'), annotations: repository },
    tagInSpec,
  ],
  [
    'so does its value file that has no name',
    {
      files: { ...split('hub.test'), 'shop/prod.yaml': { replicas: 2 } },
      source: { helm: { valueFiles: ['prod.yaml'] } },
      annotations: { ...repository, ...toGit('helmvalues:prod.yaml') },
    },
    { 'shop/prod.yaml': { replicas: 2, image: { tag: '2.0.0' } } },
  ],
  [
    'a forced image takes the place of the default, under the name that the chart needs',
    {
      files: chartFiles('shop', { image: at('library/nginx') }, pod(`hub.test/${fromValues('image')}`)),
      annotations: { ...repository, 'force-update': 'true' },
    },
    { 'spec.source': ['image.repository=shop/cart', 'image.tag=2.0.0'] },
  ],
  [
    "a mirror's copy keeps its host",
    { files: split('mirror.test'), annotations: { ...repository, 'force-update': 'true' } },
    tagInSpec,
  ],
  [
    'a whole image keeps its short name',
    {
      files: chartFiles('shop', { image: 'shop/cart:1.0.0' }, pod('hub.test/{{ .Values.image }}')),
      annotations: { 'cart.helm.image-spec': 'image' },
    },
    { 'spec.source': ['image=shop/cart:2.0.0'] },
  ],
  [
    'the source that renders the image gets it',
    { files: twoCharts, ...twoSources },
    { 'spec.sources[1]': ['image.tag=2.0.0'] },
  ],
  [
    'two charts with the same key each get their own image',
    { files: twoCharts, ...twoSources, annotations: both, versions: { web: { tag: '3.0.0' } } },
    { 'spec.sources[0]': ['image.tag=3.0.0'], 'spec.sources[1]': ['image.tag=2.0.0'] },
  ],
  [
    'and so do their value files',
    {
      files: twoCharts,
      ...twoSources,
      annotations: { ...both, ...toGit('helmvalues') },
      versions: { web: { tag: '3.0.0' } },
    },
    { 'a/values.yaml': { image: at(web, '3.0.0') }, 'b/values.yaml': { image: at(cart, '2.0.0') } },
  ],
  [
    'every source that has the image gets it',
    {
      files: { ...chart, ...overlayFiles('jobs', [`${cart}:1.0.0`]) },
      sources: [{}, { path: 'jobs' }],
      types: ['Helm', 'Kustomize'],
    },
    { 'spec.sources[0]': ['image.tag=2.0.0'], 'spec.sources[1]': [`${cart}:2.0.0`] },
  ],
  [
    'another major version in another source stays',
    {
      files: { ...twoCharts, 'a/values.yaml': { image: at(cart, '0.9.0') } },
      ...twoSources,
      annotations: { 'image-list': `cart=${cart}:>=1` },
    },
    { 'spec.sources[1]': ['image.tag=2.0.0'] },
  ],
  ['an image in an argument counts', { files: webInText, annotations: both }, tagInSpec],
  [
    'images that share a tag move together once all have it',
    { files: sharedTag, annotations: both },
    tagInSpec,
  ],
  [
    'a value file is written in the repository that the chart reads it from',
    {
      files: chart,
      otherFiles: { 'prod.yaml': {} },
      ...fromRef('prod.yaml'),
      annotations: toGit('helmvalues:/prod.yaml'),
    },
    { 'other:prod.yaml': { image: { tag: '2.0.0' } } },
  ],
  [
    'also when it is named as valueFiles names it',
    {
      files: chart,
      otherFiles: { 'prod.yaml': {} },
      ...fromRef('prod.yaml'),
      annotations: toGit('helmvalues:$values/prod.yaml'),
    },
    { 'other:prod.yaml': { image: { tag: '2.0.0' } } },
  ],
  [
    'or matched by a glob',
    {
      files: chart,
      otherFiles: { 'env/a.yaml': {} },
      ...fromRef('env/*.yaml'),
      annotations: toGit('helmvalues:/env/a.yaml'),
    },
    { 'other:env/a.yaml': { image: { tag: '2.0.0' } } },
  ],
  [
    'a parameter counts where a file overrides only other options',
    { files: { ...chart, 'shop/.argocd-source.yaml': { helm: { releaseName: 'x' } } } },
    tagInSpec,
  ],
  [
    'a version that the chart already gives is not written',
    { files: chartFiles('shop', { image: at(cart, '2.0.0') }) },
    {},
  ],
  [
    "a custom resource's own field counts",
    {
      files: chartFiles(
        'shop',
        { image: { tag: '1.0.0' } },
        'apiVersion: a/v1\nkind: Cart\nmetadata: {name: a}\nspec:\n  version: {{ .Values.image.tag }}\n',
      ),
    },
    tagInSpec,
  ],
  [
    'a list item is set where a value file has the list',
    {
      files: { ...chartFiles('shop', {}, workers), 'shop/prod.yaml': { workers: [at(cart)] } },
      source: { helm: { valueFiles: ['prod.yaml'] } },
      annotations: { 'cart.helm.image-tag': 'workers[0].tag' },
    },
    { 'spec.source': ['workers[0].tag=2.0.0'] },
  ],
  [
    'kustomize gets the spelling of the manifests',
    {
      files: overlayFiles('shop', ['redis:1.0.0']),
      ...kustomize,
      annotations: { 'image-list': 'cart=docker.io/library/redis' },
    },
    { 'spec.source': ['redis:2.0.0'] },
  ],
  [
    'or the name that the kustomization replaces, where that comes last',
    {
      files: overlayFiles('shop', ['zapp'], { images: [{ name: 'zapp', newName: cart, newTag: '1.0.0' }] }),
      ...kustomize,
    },
    { 'spec.source': [`zapp=${cart}:2.0.0`] },
  ],
  [
    'a placeholder is replaced',
    {
      files: overlayFiles('shop', ['app']),
      ...kustomize,
      annotations: { 'cart.kustomize.image-name': 'app' },
    },
    { 'spec.source': [`app=${cart}:2.0.0`] },
  ],
  [
    "the files tell the type, whatever the image's settings suggest",
    { files: overlayFiles('shop', [`${cart}:1.0.0`]), types: [], annotations: repository },
    { 'spec.source': [`${cart}:2.0.0`] },
  ],
  [
    'and whatever Argo CD reported of an earlier commit',
    { files: overlayFiles('shop', [`${cart}:1.0.0`]) },
    { 'spec.source': [`${cart}:2.0.0`] },
  ],
  ['a v that the template adds is left out', { files: prefixed(''), versions: v2 }, tagInSpec],
  ['and is then found in place', { files: prefixed('2.0.0', `${cart}:v1.0.0`), versions: v2 }, {}],
  [
    'so is a suffix',
    {
      files: chartFiles('shop', { image: at(cart) }, pod(`${fromValues('image')}-alpine`)),
      versions: { cart: { tag: '2.0.0-alpine' } },
    },
    tagInSpec,
  ],
  [
    'a tag that looks like a number stays text',
    { files: chart, annotations: toGit('helmvalues'), versions: { cart: { tag: '1.10' } } },
    { 'shop/values.yaml': { image: at(cart, '1.10') } },
  ],
  [
    'a custom resource may have the name and the version apart',
    { files: imageAndVersion('1.0.0') },
    tagInSpec,
  ],
  ['and is then found current', { files: imageAndVersion('2.0.0') }, {}],
  [
    "a subchart's key is set from the umbrella",
    { files: umbrella('1.0.0'), annotations: inSubchart },
    { 'spec.source': ['api.image.tag=2.0.0'] },
  ],
  [
    'and not if the subchart gives the version, whatever another copy has',
    { files: umbrella('2.0.0', `${cart}:1.0.0`), annotations: inSubchart },
    {},
  ],
  [
    'a digest goes with the tag where the key for digests is empty',
    { files: digestOrTag(''), ...byDigest },
    { 'spec.source': [`image.tag=1.0.0@${newDigest}`] },
  ],
  [
    'a source that has the image in an argument gets it',
    {
      files: {
        ...chartFiles('a', { image: { tag: '1.0.0' } }, pod(`${web}:{{ .Values.image.tag }}`)),
        ...chartFiles(
          'b',
          { image: { tag: '1.0.0' } },
          resource(`args: ["${cart}:{{ .Values.image.tag }}"]`),
        ),
      },
      ...twoSources,
    },
    { 'spec.sources[1]': ['image.tag=2.0.0'] },
  ],
  [
    'and not the one beside it that is unreadable',
    {
      files: chartFiles(
        'a',
        { image: { tag: '1.0.0' } },
        resource(`args: ["${cart}:{{ .Values.image.tag }}"]`),
      ),
      sources: [{ path: 'a' }, { repoURL: OTHER_REPOSITORY }],
      types: ['Helm', 'Helm'],
      annotations: { 'force-update': 'true' },
    },
    { 'spec.sources[0]': ['image.tag=2.0.0'] },
  ],
  [
    'a copy with no tag is no other version',
    { files: overlayFiles('shop', [`${cart}:1.0.0`, cart]), ...kustomize },
    { 'spec.source': [`${cart}:2.0.0`] },
  ],
  [
    "a component's new name is the one to override",
    {
      files: {
        ...overlayFiles('shop', ['app'], { components: ['../named'] }),
        'named/kustomization.yaml': {
          apiVersion: 'kustomize.config.k8s.io/v1alpha1',
          kind: 'Component',
          images: [{ name: 'app', newName: cart, newTag: '1.0.0' }],
        },
      },
      ...kustomize,
      ...byDigest,
    },
    { 'spec.source': [`${cart}:1.0.0@${newDigest}`] },
  ],
])('%s', async ([, input, written]) => {
  expect(await place(input)).toEqual({ written, faults: [], rendered: true });
});

test.concurrent.for<[string, Case, RegExp]>([
  [
    'a parameter outranks the value file',
    { files: chart, source: parameter('1.0.0'), annotations: toGit('helmvalues') },
    /Overridden: .* in shop\/values.yaml has no effect, because spec.source.helm.parameters sets 1.0.0/,
  ],
  [
    'inline values do',
    {
      files: chart,
      source: { helm: { values: 'image:\n  tag: 1.0.0\n' } },
      annotations: toGit('helmvalues'),
    },
    /Overridden: .* spec.source.helm.values sets 1.0.0/,
  ],
  [
    'a later file does',
    {
      files: { ...chart, 'shop/a.yaml': {}, 'shop/b.yaml': { image: { tag: '1.0.0' } } },
      source: { helm: { valueFiles: ['a.yaml', 'b.yaml'] } },
      annotations: toGit('helmvalues:a.yaml'),
    },
    /Overridden: .* shop\/b.yaml sets 1.0.0.* helmvalues:\/shop\/b.yaml/,
  ],
  [
    'an old overrides file does',
    {
      files: { ...chart, 'shop/.argocd-source-shop.yaml': parameter('1.0.0') },
      annotations: toGit('helmvalues'),
    },
    /Overridden: .* helm.parameters in shop\/.argocd-source-shop.yaml sets 1.0.0/,
  ],
  [
    'a file parameter outranks a parameter',
    {
      files: { ...chart, 'shop/tag': '1.0.0' },
      source: { helm: { fileParameters: [{ name: 'image.tag', path: 'tag' }] } },
    },
    /Overridden: .* spec.source.helm.fileParameters sets 1.0.0/,
  ],
  [
    "an overrides file replaces the Application's parameters",
    {
      files: { ...chart, 'shop/.argocd-source.yaml': { helm: { parameters: [{ name: 'a', value: 'b' }] } } },
    },
    /Overridden: .* helm.parameters in shop\/.argocd-source.yaml replaces that list. Use the write-back method git/,
  ],
  [
    "the Application's images outrank the kustomization",
    {
      files: overlayFiles('shop', [cart]),
      source: { kustomize: { images: [`${cart}:1.0.0`] } },
      annotations: toGit('kustomization'),
    },
    /Overridden: .* spec.source.kustomize.images sets 1.0.0/,
  ],
  [
    'an overlay outranks its base',
    {
      files: {
        ...overlayFiles('base', [cart]),
        'shop/kustomization.yaml': { resources: ['../base'], images: [{ name: cart, newTag: '1.0.0' }] },
      },
      ...kustomize,
      annotations: toGit('kustomization:../base'),
    },
    /Overridden: .* shop\/kustomization.yaml sets 1.0.0/,
  ],
  [
    'a digest in the values outranks the tag',
    { files: chartFiles('shop', { image: at(cart) }, pod(`${fromValues('image')}@${digest}`)) },
    /Overridden: .* the old digest still decides what runs/,
  ],
  [
    'the value file is not read',
    {
      files: { ...chart, 'shop/prod.yaml': { image: at(cart) } },
      annotations: toGit('helmvalues:prod.yaml'),
    },
    /NoEffect: the Application doesn't read shop\/prod.yaml. Add \/shop\/prod.yaml to helm.valueFiles/,
  ],
  [
    'the kustomization is not built',
    {
      files: { ...overlayFiles('shop', [`${cart}:1.0.0`]), ...overlayFiles('other', [cart]) },
      ...kustomize,
      annotations: toGit('kustomization:/other'),
    },
    /NoEffect: .* still renders hub.test\/shop\/cart:1.0.0/,
  ],
  [
    'the repository is not read',
    { files: chart, otherFiles: chart, annotations: { ...toGit(), 'git-repository': OTHER_REPOSITORY } },
    /NoEffect: the Application doesn't read/,
  ],
  [
    'the chart has another key, which is named',
    { files: chartFiles('shop', { backend: at(cart) }, pod(fromValues('backend'))) },
    /NoEffect: .* Set the image's helm.image-tag to backend.tag$/,
  ],
  [
    "the key is another image's",
    {
      files: chartFiles(
        'shop',
        { image: at(web), side: at(cart) },
        pod(fromValues('image'), fromValues('side')),
      ),
    },
    /SideEffect: .* would change hub.test\/shop\/web:1.0.0 to hub.test\/shop\/web:2.0.0. Set the image's helm.image-tag to side.tag$/,
  ],
  [
    'an image that is not followed shares the tag',
    { files: sharedTag },
    /SideEffect: .* would also change hub.test\/shop\/web:1.0.0 to .* follow them all/,
  ],
  [
    'an image that shares the tag lacks the new one',
    { files: sharedTag, annotations: both, versions: { web: { tag: '1.0.0' } } },
    /cart SideEffect: .* would also change hub.test\/shop\/web:1.0.0/,
  ],
  [
    'one in an argument lacks it',
    { files: webInText, annotations: both, versions: { web: { tag: '1.0.0' } } },
    /cart SideEffect: .* would also change hub.test\/shop\/web:1.0.0/,
  ],
  [
    'kustomize would move another major version too',
    {
      files: overlayFiles('shop', [`${cart}:1.0.0`, `${cart}:0.9.0`]),
      ...kustomize,
      annotations: { 'image-list': `cart=${cart}:>=1` },
    },
    /SideEffect: .*cart:0.9.0. Give the followed use a placeholder/,
  ],
  [
    "a parameter would replace the chart's list",
    {
      files: chartFiles('shop', { workers: [at(cart)] }, workers),
      annotations: { 'cart.helm.image-tag': 'workers[0].tag' },
    },
    /would replace the chart's whole list workers/,
  ],
  [
    'the chart would no longer render',
    {
      files: chartFiles(
        'shop',
        { image: at(cart) },
        `{{ if ne .Values.image.tag "1.0.0" }}{{ fail "no" }}{{ end }}\n${pod(fromValues('image'))}`,
      ),
    },
    /SideEffect: .* would no longer render/,
  ],
  [
    'plain manifests get no block',
    {
      files: { 'shop/pod.yaml': pod(`${cart}:1.0.0`) },
      types: [],
      annotations: { 'cart.kustomize.image-name': cart },
    },
    /plain manifests have no place for an image/,
  ],
  [
    'a key for the digest is set, which is named',
    { files: digestOrTag(digest) },
    /Overridden: .* image.digest in shop\/values.yaml pins .* Set image.digest to ""/,
  ],
  [
    'it is set under the strategy digest too',
    { files: digestOrTag(digest), ...byDigest },
    /Overridden: .* image.digest in shop\/values.yaml pins/,
  ],
  [
    'a global value outranks the key',
    {
      files: chartFiles(
        'shop',
        { global: { imageTag: '1.5.0' }, image: at(cart) },
        pod(`${cart}:{{ .Values.global.imageTag | default .Values.image.tag }}`),
      ),
    },
    /NoEffect: .* Set the image's helm.image-tag to global.imageTag$/,
  ],
  [
    'the chart ignores the key, though one copy has the version',
    { files: chartFiles('shop', {}, pod(`${cart}:2.0.0`, `${cart}:1.5.0`)) },
    /NoEffect: .* still renders hub.test\/shop\/cart:1.5.0/,
  ],
  [
    'the key is that of a namesake that runs beside the image',
    {
      files: chartFiles('shop', { image: at('hub.test/legacy/cart') }),
      running: [`${cart}:1.0.0`, 'hub.test/legacy/cart:1.0.0'],
    },
    /SideEffect: .* would change hub.test\/legacy\/cart:1.0.0/,
  ],
  [
    "one overrides file would give a second release the first one's parameters",
    {
      files: chart,
      sources: ['eu', 'us'].map((value) => ({ helm: { parameters: [{ name: 'region', value }] } })),
      annotations: toGit(),
    },
    /SideEffect: .* would also replace spec.sources\[1\].helm.parameters/,
  ],
  [
    'the chart adds what the chosen tag lacks',
    { files: prefixed('') },
    /SideEffect: .* would give hub.test\/shop\/cart:v2.0.0, since the chart adds to the tag. Follow tags of that form/,
  ],
  ['nothing renders the image', { files: overlayFiles('shop', [web]), ...kustomize }, /ImageNotRendered/],
])('nothing is written where %s', async ([, input, fault]) => {
  const { written, faults } = await place(input);
  expect(faults).toEqual([expect.stringMatching(fault)]);
  expect(written).toEqual({});
});

test('two aliases of one image that want different versions in one place get neither', async () => {
  const annotations = { 'image-list': `cart=${cart},next=${cart}` };
  const { written, faults } = await place({
    files: chart,
    annotations,
    versions: { cart: { tag: '1.0.0' } },
  });
  expect(faults).toEqual([
    expect.stringMatching(/next also claims/),
    expect.stringMatching(/cart also claims/),
  ]);
  expect(written).toEqual({});
});
