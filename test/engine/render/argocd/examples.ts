/** Sources with what Argo CD makes of them. The peers' suite checks each against the real Argo CD. */
import { chartFiles, type LabChart } from '../../../../lab/charts.ts';
import { toYaml } from '../../../../lab/manifests.ts';
import type { FileChange } from '../../../../lab/repository.ts';
import { deployment } from '../../../support/index.ts';

type Files = Record<string, FileChange>;

export interface Example {
  name: string;
  /** Below the example's own folder. The source's path is `app` in it. */
  files: Files;
  /** `<git>`, `<charts>` and `<folder>` stand for the repository, the chart repository and that folder. */
  source?: object;
  sources?: object[];
  /** Sorted. `<name>`, `<ns>` and `<commit>` are those of the Application. */
  images?: string[];
  /** Argo CD can't render it either. */
  fails?: RegExp;
}

const TEMPLATE = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Chart.Name }}
  annotations:
    values: {{ toJson .Values | quote }}
    release: {{ .Release.Name }} in {{ .Release.Namespace }}
spec:
  selector: {matchLabels: {app: {{ .Chart.Name }}}}
  template:
    metadata: {labels: {app: {{ .Chart.Name }}}}
    spec:
      containers:
        - {name: main, image: {{ printf "%s:%s" .Chart.Name (tpl (toString .Values.tag) .) | quote }}}
`;

export function chart(
  name: string,
  files: LabChart['files'] = {},
  metadata?: object,
  version = '1.0.0',
): LabChart {
  const all = { 'values.yaml': `tag: chart-${version}\n`, 'templates/main.yaml': TEMPLATE, ...files };
  return { name, version, metadata, files: all };
}

export const publishedCharts = ['1.0.0', '1.1.0', '2.0.0'].map((version) =>
  chart('cache', { 'small.yaml': 'tag: small\n' }, undefined, version),
);

const yaml = (value: object) => toYaml(value);
const cart = (files?: LabChart['files'], metadata?: object) =>
  chartFiles(chart('cart', files, metadata), 'app');
const tagged = (...paths: string[]) =>
  Object.fromEntries(paths.map((path) => [path, `tag: ${path.replace(/^.*\/|\.yaml$/g, '')}\n`]));
const tag = (value: string, more?: object) => ({ name: 'tag', value, ...more });

function helm(name: string, options: object, expected: string | RegExp, files: Files = {}): Example {
  const outcome = typeof expected === 'string' ? { images: [`cart:${expected}`] } : { fails: expected };
  return { name, files: { ...cart(), ...files }, source: { helm: options }, ...outcome };
}

const GENERAL = 'app/.argocd-source.yaml';
const OWN = 'app/.argocd-source-<name>.yaml';

const helmExamples: Example[] = [
  { name: 'a chart is detected', files: cart(), images: ['cart:chart-1.0.0'] },
  helm(
    'a later value file wins',
    { valueFiles: ['b.yaml', '../a.yaml'] },
    'a',
    tagged('app/b.yaml', 'a.yaml'),
  ),
  helm('a value file from the root', { valueFiles: ['/<folder>/a.yaml'] }, 'a', tagged('a.yaml')),
  helm(
    'a value file counts where it is first named',
    { valueFiles: ['a.yaml', 'b.yaml', './a.yaml'] },
    'b',
    tagged('app/a.yaml', 'app/b.yaml'),
  ),
  helm('a missing value file', { valueFiles: ['a.yaml'] }, /no file ".*a\.yaml"/),
  helm(
    'missing value files are ignored',
    { valueFiles: ['a.yaml', 'b.yaml', 'c*.yaml'], ignoreMissingValueFiles: true },
    'a',
    tagged('app/a.yaml'),
  ),
  helm('a value file outside the repository', { valueFiles: ['../../../a.yaml'] }, /outside the source/),
  helm(
    'a glob is in order',
    { valueFiles: ['env/*.yaml'] },
    'b',
    tagged('app/env/b.yaml', 'app/env/a.yaml', 'app/env/x/c.yaml'),
  ),
  helm(
    'a glob leaves out what is named',
    { valueFiles: ['env/b.yaml', 'env/*.yaml'] },
    'a',
    tagged('app/env/b.yaml', 'app/env/a.yaml'),
  ),
  helm(
    'a glob over folders',
    { valueFiles: ['env/**/*.yaml'] },
    'c',
    tagged('app/env/z.yaml', 'app/env/a/c.yaml'),
  ),
  helm(
    'a glob with alternatives',
    { valueFiles: ['env/{b,a}*.yaml'] },
    'b',
    tagged('app/env/b.yaml', 'app/env/a.yaml'),
  ),
  helm('a glob that matches nothing', { valueFiles: ['env/*.yaml'] }, /no file/),
  helm(
    'a variable in the name of a value file',
    { valueFiles: ['$ARGOCD_APP_PROJECT_NAME.yaml'] },
    'default',
    tagged('app/default.yaml'),
  ),
  helm('a value file behind a symlink', { valueFiles: ['link.yaml'] }, 'a', {
    ...tagged('a.yaml'),
    'app/link.yaml': { symlink: '../a.yaml' },
  }),
  helm('a value file with CRLF, a BOM and two documents', { valueFiles: ['a.yaml'] }, 'two', {
    'app/a.yaml': '\uFEFFtag: one\r\n---\r\ntag: two\r\n',
  }),
  helm(
    'values win over files',
    { valueFiles: ['a.yaml'], values: 'tag: inline' },
    'inline',
    tagged('app/a.yaml'),
  ),
  helm('valuesObject replaces values', { values: 'tag: inline', valuesObject: { other: 1 } }, 'chart-1.0.0'),
  helm('a parameter wins over values', { valuesObject: { tag: 'inline' }, parameters: [tag('set')] }, 'set'),
  helm('the later parameter wins', { parameters: [tag('one'), tag('two')] }, 'two'),
  helm('a forced string wins', { parameters: [tag('one', { forceString: true }), tag('two')] }, 'one'),
  helm(
    'commas are escaped, except in a list',
    { parameters: [tag('a,b\\,c'), { name: 'list', value: '{x,y}' }, { name: 'a\\.b[1].c', value: '7' }] },
    'a,b,c',
  ),
  helm(
    'variables in a parameter',
    { parameters: [tag('${ARGOCD_APP_NAME}_$ARGOCD_APP_NAMESPACE-$HOME$$-$1x$')] },
    '<name>_<ns>-$-x$',
  ),
  helm(
    'the commit as a tag',
    { parameters: [tag('$ARGOCD_APP_REVISION', { forceString: true })] },
    '<commit>',
  ),
  helm(
    'a file parameter wins over all',
    { parameters: [tag('set', { forceString: true })], fileParameters: [{ name: 'tag', path: 'tag.txt' }] },
    'file',
    { 'app/tag.txt': 'file' },
  ),
  helm(
    'the release is named for the Application',
    { values: 'tag: "{{ .Release.Name }}.{{ .Release.Namespace }}"' },
    '<name>.<ns>',
  ),
  helm(
    'releaseName and namespace',
    { releaseName: 'till', namespace: 'shop', values: 'tag: "{{ .Release.Name }}.{{ .Release.Namespace }}"' },
    'till.shop',
  ),
  helm(
    'kubeVersion and apiVersions',
    {
      kubeVersion: 'v1.29.3+k3s1',
      apiVersions: ['shop/v1'],
      values: `tag: '{{ .Capabilities.KubeVersion.Version }}-{{ .Capabilities.APIVersions.Has "shop/v1" }}'`,
    },
    'v1.29.3-true',
  ),
  helm(
    'a schema refuses a parameter',
    { parameters: [{ name: 'name', value: 'x' }] },
    /additional propert/i,
    { 'app/values.schema.json': '{"properties": {"tag": {}}, "additionalProperties": false}' },
  ),
  helm('skipSchemaValidation', { skipSchemaValidation: true }, 'chart-1.0.0', {
    'app/values.schema.json': '{"required": ["name"]}',
  }),
  helm('skipTests', { skipTests: true }, 'chart-1.0.0', {
    'app/templates/test.yaml': yaml(
      deployment('test', 'test:1', {}, { annotations: { 'helm.sh/hook': 'test' } }),
    ),
  }),
  {
    name: 'dependencies from a folder and a repository',
    files: {
      ...cart(
        {},
        {
          dependencies: [
            { name: 'queue', version: '1.x', repository: 'file://../queue' },
            { name: 'cache', version: '1.x', repository: '<charts>' },
          ],
        },
      ),
      ...chartFiles(chart('queue')),
    },
    source: { helm: { parameters: [{ name: 'queue.tag', value: 'set' }] } },
    images: ['cache:chart-1.1.0', 'cart:chart-1.0.0', 'queue:set'],
  },
  {
    name: 'a template behind a symlink',
    files: {
      ...cart(),
      'shared.yaml': yaml(deployment('shared', 'shared:1')),
      'app/templates/shared.yaml': { symlink: '../../shared.yaml' },
    },
    images: ['cart:chart-1.0.0', 'shared:1'],
  },
  {
    name: 'a chart from a repository, by a range',
    files: {},
    source: { repoURL: '<charts>', chart: 'cache', path: undefined, targetRevision: '1.*' },
    images: ['cache:chart-1.1.0'],
  },
  {
    name: "values from a ref and from the chart's package",
    files: tagged('a.yaml'),
    sources: [
      {
        repoURL: '<charts>',
        chart: 'cache',
        path: undefined,
        targetRevision: '1.0.0',
        helm: { valueFiles: ['small.yaml', '$values/<folder>/*.yaml'] },
      },
      { path: undefined, ref: 'values' },
    ],
    images: ['cache:a'],
  },
];

const overrideExamples: Example[] = [
  helm("an override file replaces the spec's list", { parameters: [tag('spec')] }, 'chart-1.0.0', {
    [GENERAL]: yaml({ helm: { parameters: [{ name: 'other', value: 'x' }] } }),
  }),
  helm("the Application's own file comes last", {}, 'own', {
    [GENERAL]: yaml({ helm: { parameters: [tag('general')] } }),
    [OWN]: yaml({ helm: { parameters: [tag('own')] } }),
  }),
  helm('an override file leaves other fields', { values: 'tag: spec' }, 'spec', {
    [OWN]: yaml({ helm: { releaseName: 'till' }, path: 'elsewhere' }),
  }),
  helm('valuesObject is merged', { valuesObject: { tag: 'spec', a: { b: 1, c: 2 } } }, 'spec', {
    [OWN]: yaml({ helm: { valuesObject: { a: { b: null, d: 3 } } } }),
  }),
  helm('keys may be in any case', {}, 'one', {
    [OWN]: yaml({ helm: { parameters: [tag('one', { forcestring: true }), tag('two')] } }),
  }),
  helm('null removes nothing', { parameters: [tag('spec')] }, 'spec', {
    [OWN]: 'helm:\n  parameters: null\n',
  }),
  helm('an empty list removes all', { parameters: [tag('spec')] }, 'chart-1.0.0', {
    [OWN]: 'helm:\n  parameters: []\n',
  }),
  helm(
    'an item keeps what the one at its position had',
    { parameters: [tag('spec', { forceString: true })] },
    'one',
    { [OWN]: yaml({ helm: { parameters: [tag('one'), tag('two')] } }) },
  ),
  helm('a number as the value of a parameter', {}, /can't read helm\.parameters\[0\]\.value/, {
    [OWN]: 'helm:\n  parameters: [{name: tag, value: 1.5}]\n',
  }),
  helm('an override file of another type', { releaseName: 'till' }, /both kustomize and helm/, {
    [OWN]: yaml({ kustomize: { images: ['a:1'] } }),
  }),
];

const base = {
  'base/cart.yaml': yaml(deployment('cart', 'cart:1')),
  'base/kustomization.yaml': yaml({ resources: ['cart.yaml'] }),
};

function kustomize(
  name: string,
  file: object,
  options: object | undefined,
  expected: string[] | RegExp,
  files: Files = {},
): Example {
  return {
    name,
    files: { ...base, 'app/kustomization.yaml': yaml({ resources: ['../base'], ...file }), ...files },
    source: { kustomize: options },
    ...(Array.isArray(expected) ? { images: expected } : { fails: expected }),
  };
}

const DIGEST = `sha256:${'a'.repeat(64)}`;
const renamed = { images: [{ name: 'cart', newName: 'shop/cart', newTag: '2' }] };
const setImage = (image: string) =>
  yaml({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'cart' },
    spec: { template: { spec: { containers: [{ name: 'cart', image }] } } },
  });
const component = {
  'extra/kustomization.yaml': yaml({
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    images: [{ name: 'cart', newTag: 'extra' }],
  }),
};

const kustomizeExamples: Example[] = [
  kustomize('a kustomization is detected', renamed, undefined, ['shop/cart:2']),
  kustomize('a kustomization wins over a chart', {}, undefined, ['cart:1'], cart()),
  kustomize('an image replaces the whole entry', renamed, { images: ['cart:3'] }, ['cart:3']),
  kustomize('a star keeps a part', renamed, { images: ['cart=*:3'] }, ['shop/cart:3']),
  kustomize('a new name drops the tag', renamed, { images: ['cart=localhost:5000/cart'] }, [
    'localhost:5000/cart:1',
  ]),
  kustomize('a tag with a digest', {}, { images: [`cart:3@${DIGEST}`] }, [`cart:3@${DIGEST}`]),
  kustomize('a digest alone', renamed, { images: [`cart@${DIGEST}`] }, [`cart@${DIGEST}`]),
  kustomize('the later image wins', {}, { images: ['cart:3', 'cart:4'] }, ['cart:4']),
  kustomize('a later name sees the rename', renamed, { images: ['shop/cart:3'] }, ['shop/cart:3']),
  kustomize(
    'an earlier name does not',
    { images: [{ name: 'cart', newName: 'a/cart' }] },
    { images: ['a/cart:3'] },
    ['a/cart:1'],
  ),
  kustomize('an image that sets nothing', {}, { images: ['cart'] }, /sets nothing/),
  kustomize('a variable in an image', {}, { images: ['cart:$ARGOCD_APP_NAME'] }, ['cart:<name>']),
  kustomize(
    "the spec's patches come last",
    { patches: [{ patch: setImage('cart:file') }] },
    { patches: [{ path: 'patch.yaml' }] },
    ['cart:spec'],
    { 'app/patch.yaml': setImage('cart:spec') },
  ),
  kustomize(
    'images come after patches',
    {},
    { patches: [{ patch: setImage('cart:spec'), target: { kind: 'Deployment' } }], images: ['cart:3'] },
    ['cart:3'],
  ),
  kustomize(
    'components',
    {},
    { components: ['../extra', '../none'], ignoreMissingComponents: true },
    ['cart:extra'],
    component,
  ),
  kustomize('a missing component', {}, { components: ['../none'] }, /not in the source/),
  kustomize(
    'names, replicas, labels and annotations',
    { namePrefix: 'old-', replicas: [{ name: 'cart', count: 2 }], commonAnnotations: { a: 'b' } },
    {
      namePrefix: 'new-',
      nameSuffix: '-x',
      namespace: '<ns>',
      replicas: [{ name: 'cart', count: '3' }],
      commonLabels: { team: '$ARGOCD_APP_NAME' },
      commonAnnotations: { a: '$ARGOCD_APP_NAME' },
      forceCommonAnnotations: true,
      commonAnnotationsEnvsubst: true,
    },
    ['cart:1'],
  ),
  kustomize(
    'labels without selectors',
    {},
    { commonLabels: { team: 'shop' }, labelWithoutSelector: true, labelIncludeTemplates: true },
    ['cart:1'],
  ),
  kustomize(
    'an annotation that is set already',
    { commonAnnotations: { a: 'b' } },
    { commonAnnotations: { a: 'c' } },
    /already sets "a"/,
  ),
  kustomize('a file above the kustomization', { resources: ['../base/cart.yaml'] }, { images: ['cart:3'] }, [
    'cart:3',
  ]),
  kustomize('a base behind a symlink', { resources: ['link'] }, { images: ['cart:3'] }, ['cart:3'], {
    'app/link': { symlink: '../deep' },
    'deep/kustomization.yaml': yaml({ resources: ['../base'] }),
  }),
  kustomize('a remote base', { resources: ['<git>//<folder>/base?ref=main'] }, { images: ['cart:3'] }, [
    'cart:3',
  ]),
  kustomize("an override file replaces the spec's images", {}, { images: ['cart:3'] }, ['cart:1'], {
    [OWN]: yaml({ kustomize: { images: ['other:4'] } }),
  }),
  kustomize(
    'charts in a kustomization',
    {
      resources: [],
      helmGlobals: { chartHome: '../charts' },
      helmCharts: [
        {
          name: 'cache',
          repo: '<charts>',
          version: '1.0.0',
          releaseName: 'a',
          valuesInline: { tag: 'inline' },
        },
        { name: 'queue', releaseName: 'b', valuesFile: 'a.yaml', additionalValuesFiles: ['b.yaml'] },
        { name: 'mail', releaseName: 'c', valuesInline: { tag: 'inline', more: 1 }, valuesMerge: 'merge' },
      ],
    },
    { images: ['cache=shop/cache'] },
    ['mail:chart-1.0.0', 'queue:b', 'shop/cache:inline'],
    {
      ...chartFiles(chart('queue'), 'charts/queue'),
      ...chartFiles(chart('mail'), 'charts/mail'),
      ...tagged('app/a.yaml', 'app/b.yaml'),
    },
  ),
  {
    name: 'a kustomize block with no kustomization',
    files: cart(),
    source: { kustomize: { images: ['cart:3'] } },
    fails: /no kustomization file/,
  },
];

const manifests = {
  'app/a.yaml': yaml(deployment('a', 'a:1')),
  'app/b.json': JSON.stringify(deployment('b', 'b:1')),
  'app/deep/c.yml': yaml({ apiVersion: 'v1', kind: 'List', items: [deployment('c', 'c:1')] }),
  'app/notes.yaml': 'image: [not a manifest\n',
  'app/skipped.yaml': `# +argocd:skip-file-rendering\n${yaml(deployment('d', 'd:1'))}`,
  'app/e.txt': yaml(deployment('e', 'e:1')),
};

const directoryExamples: Example[] = [
  { name: 'plain manifests', files: manifests, images: ['a:1', 'b:1'] },
  {
    name: 'recurse',
    files: manifests,
    source: { directory: { recurse: true } },
    images: ['a:1', 'b:1', 'c:1'],
  },
  {
    name: 'include and exclude',
    files: manifests,
    source: { directory: { recurse: true, include: '{*.yml,*.json}', exclude: 'b.*' } },
    images: ['c:1'],
  },
  {
    name: 'a broken manifest',
    files: { 'app/a.yaml': 'apiVersion: v1\nkind: [\nmetadata:\n' },
    fails: /a\.yaml/,
  },
  { name: 'a missing folder', files: { 'other/a.yaml': '' }, fails: /no folder/ },
];

export const examples = [...helmExamples, ...overrideExamples, ...kustomizeExamples, ...directoryExamples];

export interface ExamplePlace {
  git: string;
  charts: string;
  /** Of the Application, and of the example's folder. */
  name: string;
  namespace: string;
  commit?: string;
}

/** The example with its placeholders filled in: its files by their path from the root, and the Application's spec. */
export function placeExample(example: Example, { git, charts, name, namespace, commit = '' }: ExamplePlace) {
  const values: Record<string, string> = { git, charts, name, folder: name, ns: namespace, commit };
  const fill = (text: string) => text.replace(/<(\w+)>/g, (whole, key: string) => values[key] ?? whole);
  const complete = (source?: object) => ({
    repoURL: git,
    path: `${name}/app`,
    targetRevision: 'main',
    ...source,
  });
  const sources = example.sources
    ? { sources: example.sources.map(complete) }
    : { source: complete(example.source) };
  const spec = { project: 'default', destination: { name: 'in-cluster', namespace }, ...sources };
  const files = Object.entries(example.files).map(([path, content]) => [
    fill(`${name}/${path}`),
    typeof content === 'string' || content instanceof Buffer ? fill(content.toString()) : content,
  ]);
  return {
    files: Object.fromEntries(files) as Files,
    spec: JSON.parse(fill(JSON.stringify(spec))) as object,
    images: example.images?.map(fill),
  };
}
