import { expect, test } from 'vitest';
import { MemoryTree, memoryFile } from '../../../src/engine/artifacts/memory-tree.ts';
import { expandApplicationSet } from '../../../src/inspect/checkout/argocd/application-set/expand.ts';

const tree = new MemoryTree();
const files = {
  'envs/Dev_1/config.json': '{"cart": {"tag": "1.0"}}',
  'envs/prod/eu/config.json': '[{"cart": {"tag": "2.0"}}, {"cart": {"tag": "3.0"}}]',
  'envs/.hidden/file': '',
};
for (const [path, text] of Object.entries(files)) tree.addFile(path, memoryFile(Buffer.from(text)));

const list = (...elements: object[]) => ({ list: { elements } });
const git = (spec: object) => ({ git: { repoURL: 'here', ...spec } });
const folders = git({ directories: [{ path: 'envs/*' }] });
const configs = git({ files: [{ path: 'envs/*/config.json' }] });
const GO = { goTemplate: true };

test.each<[string, object, string, string[], object?]>([
  ['a list', list({ a: 'x', values: { b: 'y' } }), '{{a}}-{{ values.b }}-{{c}}', ['x-y-{{c}}']],
  [
    'folders',
    folders,
    '{{path}} {{path[0]}} {{path.basenameNormalized}}',
    ['envs/Dev_1 envs dev-1', 'envs/prod envs prod'],
  ],
  [
    'folders, where ** is one level',
    git({ directories: [{ path: 'envs/**' }, { path: '*/Dev*', exclude: true }] }),
    '{{path}}',
    ['envs/prod'],
  ],
  ['folders in Go', folders, '{{ index .path.segments 1 | normalize }}', ['dev-1', 'prod'], GO],
  ['files at any depth', configs, '{{path.basename}}:{{cart.tag}}', ['Dev_1:1.0', 'eu:2.0', 'eu:3.0']],
  [
    'a selector',
    { ...configs, selector: { matchLabels: { 'cart.tag': '2.0' } } },
    '{{.path.filename}}',
    ['config.json'],
    GO,
  ],
  [
    'a prefix and values',
    git({ directories: [{ path: 'envs/p*' }], pathParamPrefix: 'p', values: { v: '{{.p.path.basename}}!' } }),
    '{{.values.v}}',
    ['prod!'],
    GO,
  ],
  [
    'a matrix whose second generator uses the first',
    { matrix: { generators: [list({ env: 'prod' }), git({ directories: [{ path: 'envs/{{env}}/*' }] })] } },
    '{{env}}-{{path.basename}}',
    ['prod-eu'],
  ],
  [
    'a merge',
    {
      merge: {
        mergeKeys: ['k'],
        generators: [
          list({ k: 'a', v: '1' }, { k: 'b', v: '1' }),
          list({ k: 'b', v: '2' }, { k: 'c', v: '2' }),
        ],
      },
    },
    '{{k}}{{v}}',
    ['a1', 'b2'],
  ],
  [
    "a generator's own template",
    { list: { elements: [{}], template: { metadata: { name: 'own' } } } },
    'shared',
    ['own'],
  ],
  ['a patch', list({ a: 'x' }), 'old', ['X'], { ...GO, templatePatch: 'metadata: {name: {{ upper .a }} }' }],
  ['clusters', { clusters: { values: { v: 'x' } } }, '{{name}}-{{values.v}}', ['fairlead-unknown-name-x']],
  [
    'clusters in Go',
    { clusters: {} },
    '{{.metadata.labels.env}} {{index .metadata.labels "a/b"}}',
    ['fairlead-unknown-env fairlead-unknown-parameter'],
    GO,
  ],
  [
    'another repository',
    { git: { repoURL: 'there', directories: [{ path: '*' }] } },
    '{{path}}',
    ['fairlead-unknown-path'],
  ],
])('%s', async (_, generator, name, expected, more) => {
  const spec = { generators: [generator], template: { metadata: { name } }, ...more };
  const set = { apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', metadata: { name: 'set' }, spec };
  const { applications } = await expandApplicationSet(set, (url) => (url === 'here' ? tree : undefined));
  expect(applications.map(({ metadata }) => metadata.name)).toEqual(expected);
});
