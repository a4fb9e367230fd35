import { describe, expect, test } from 'vitest';
import { processesStarted } from '../../../../src/clients/exec/run.ts';
import { stringifyYaml } from '../../../../src/dialects/yaml.ts';
import { Builder, isBuildCurrent } from '../../../../src/engine/render/kustomize/build.ts';
import { build, configMap, type Files, namesOf, pod, refusalOf, signal, treeOf } from './support.ts';

describe('a folder with no kustomization file', () => {
  test('builds its YAML files at any depth, and a folder with a kustomization as one entry', async () => {
    const objects = await build(
      {
        'apps/a.yaml': configMap('a'),
        'apps/b/c.yml': configMap('c'),
        'apps/d/kustomization.yaml': { resources: ['used.yaml'] },
        'apps/d/used.yaml': configMap('used'),
        'apps/d/unused.yaml': configMap('unused'),
        'apps/e.json': configMap('json'),
        'apps/empty.yaml': '# nothing yet\n',
        'apps/git@odd: name.yaml': configMap('odd'),
        'other.yaml': configMap('other'),
      },
      { path: '../apps/' },
    );
    expect(namesOf(objects)).toEqual(['a', 'c', 'used', 'odd']);
  });

  test('builds to nothing if it holds no manifest, but fails if it is missing', async () => {
    const files = { 'apps/README.md': 'Soon.' };
    expect(await build(files, { path: 'apps' })).toEqual([]);
    expect(await refusalOf(build(files, { path: './gone' }))).toMatch(
      'ArtifactFailed: spec.path "./gone" is not in the source',
    );
    expect(await refusalOf(build(files, { path: 'apps/README.md' }))).toMatch('is a file, not a folder');
  });
});

test('the spec is merged into the root kustomization', async () => {
  const files = {
    'app/kustomization.yaml': {
      namespace: 'old',
      namePrefix: 'old-',
      resources: ['pod.yaml'],
      images: [
        { name: 'cart', newName: 'hub.test/cart', digest: 'sha256:aa' },
        { name: 'web', newTag: 42 },
      ],
      patches: [{ target: { kind: 'Pod' }, patch: '- {op: add, path: /spec/hostname, value: first}' }],
    },
    'app/pod.yaml': pod('shop', 'cart:1', 'web:1', 'db:1'),
    'extra/kustomization.yaml': { kind: 'Component', labels: [{ pairs: { extra: 'yes', team: 'old' } }] },
  };
  const [object] = await build(files, {
    path: 'app',
    targetNamespace: 'shop',
    namePrefix: 'a-',
    nameSuffix: '-z',
    images: [
      { name: 'cart', newTag: '2' },
      { name: 'web', newName: 'hub.test/web' },
      { name: 'db', digest: 'sha256:bb' },
    ],
    patches: [{ target: { kind: 'Pod' }, patch: '- {op: replace, path: /spec/hostname, value: second}' }],
    components: ['../extra', '../absent'],
    ignoreMissingComponents: true,
    buildMetadata: ['originAnnotations'],
    commonMetadata: { labels: { team: 'shop' }, annotations: { note: 'hi' } },
  });
  expect(object?.metadata).toEqual({
    name: 'a-shop-z',
    namespace: 'shop',
    labels: { extra: 'yes', team: 'shop' },
    annotations: { note: 'hi', 'config.kubernetes.io/origin': 'path: pod.yaml\n' },
  });
  expect(object?.spec).toEqual({
    ...pod('', 'hub.test/cart:2', 'hub.test/web:42', 'db@sha256:bb').spec,
    hostname: 'second',
  });
  expect(await refusalOf(build(files, { path: 'app', components: ['../absent'] }))).toMatch(
    'BuildFailed: absent is not in the source',
  );
});

test('text and numbers come through unchanged', async () => {
  const literal = 'é😀\u2028\t\\';
  const objects = await build({
    'kustomization.yaml': {
      resources: ['big.yaml'],
      configMapGenerator: [{ name: 'text', literals: [`a=${literal}`], files: ['b.txt', 'c.bin'] }],
    },
    'big.yaml': 'apiVersion: x.test/v1\nkind: Big\nmetadata: {name: big}\nsize: 9007199254740993\n',
    'b.txt': 'one\n---\ntwo\n\n',
    'c.bin': Buffer.from([0xff, 0]),
  });
  expect(objects).toMatchObject([
    { size: 9007199254740993n },
    { data: { a: literal, 'b.txt': 'one\n---\ntwo\n\n' }, binaryData: { 'c.bin': '/wA=' } },
  ]);
});

describe('postBuild', () => {
  const files = { 'map.yaml': configMap('shop', { a: '${A}', b: '${B:=fallback}', c: '$${A} $A' }) };

  test('substitutes inline variables over referenced ones, unless the object opts out', async () => {
    const optedOut = configMap('script', { run: '${UNSET}' });
    Object.assign(optedOut.metadata, { labels: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } });
    const objects = await build(
      { ...files, 'script.yaml': optedOut },
      { postBuild: { substitute: { A: 'in\nline' } } },
      { variables: { A: 'referenced' } },
    );
    expect(objects.map(({ data }) => data)).toEqual([
      { a: 'inline', b: 'fallback', c: '${A} $A' },
      { run: '${UNSET}' },
    ]);
  });

  test('with no variables does nothing, unless the strategy is Always', async () => {
    expect(await build(files, { postBuild: {} })).toMatchObject([{ data: { a: '${A}' } }]);
    expect(await refusalOf(build(files, { postBuild: { substituteStrategy: 'Always' } }))).toMatch(
      'BuildFailed: map.yaml:6: ConfigMap/shop: variable A is not set',
    );
  });

  test.each(['*hunter2', '"hunter2', '{hunter2', 'hunter2: x: y', '@hunter2'])(
    'a value such as %s breaks the YAML: the error names the variable and the object, never the value',
    async (value) => {
      const refusal = await refusalOf(
        build(
          { 'map.yaml': configMap('shop', { a: '${FINE}', b: '${PASSWORD}', c: 'x' }) },
          { postBuild: {} },
          { variables: { FINE: 'x', PASSWORD: value } },
        ),
      );
      expect(refusal).toMatch('map.yaml:7: ConfigMap/shop: the value of variable PASSWORD breaks the YAML');
      expect(refusal).not.toMatch('hunter2');
    },
  );
});

describe('an error names the source file and line, and echoes no content', () => {
  const good = stringifyYaml(configMap('good', { password: 'hunter2' }));
  const cases: [string, Files, string][] = [
    [
      'broken YAML',
      { 'base/a.yaml': `${good}---\nkind: x\n  password: hunter2\n` },
      'base/a.yaml:9: invalid YAML',
    ],
    [
      'no Kubernetes object',
      { 'base/a.yaml': `${good}---\npassword: hunter2\n` },
      'base/a.yaml:8: this is not a Kubernetes object: it has no kind',
    ],
    [
      'a repeated key',
      { 'base/a.yaml': `${good}  password: hunter2\n` },
      'base/a.yaml:7: a key is written twice',
    ],
    [
      'a number for a name',
      { 'base/a.yaml': good.replace('good', '12') },
      'base/a.yaml:4: this is not a Kubernetes object: its metadata.name is not a string',
    ],
    [
      "Flux's Kustomization under kustomize's name",
      { 'base/kustomization.yaml': 'kind: Kustomization\nspec: {}' },
      'base/kustomization.yaml:2: kustomize reads a file of this name',
    ],
    [
      'a JSON patch that adds to nothing',
      {
        'base/kustomization.yaml':
          'resources: [a.yaml]\npatches:\n- target: {kind: ConfigMap}\n  patch: "- {op: add, path: /a/b, value: hunter2}"',
      },
      'base/kustomization.yaml:4: the JSON patch add at /a/b does not apply',
    ],
    [
      'a replacement past the end',
      {
        'base/kustomization.yaml':
          'resources: [a.yaml]\nreplacements:\n- source: {kind: ConfigMap, fieldPath: data.password, options: {delimiter: "-", index: 4}}\n  targets: [{select: {kind: ConfigMap}}]',
      },
      "base/kustomization.yaml:3: a replacement's options.index",
    ],
    [
      'a missing file',
      { 'base/kustomization.yaml': 'resources:\n- a.yaml\n- b.yaml' },
      'base/kustomization.yaml:3: base/b.yaml is not in the source',
    ],
    [
      'a misspelt field',
      { 'base/kustomization.yaml': '# hunter2\nresource: [a.yaml]' },
      'base/kustomization.yaml:2: a kustomization file has no such field. Correct or remove it; the nearest is "resources"',
    ],
    [
      'a misspelt inner field',
      { 'base/kustomization.yaml': 'images:\n- name: a\n  tag: hunter2' },
      'base/kustomization.yaml:3: kustomize has no field "tag"',
    ],
    [
      'a number for a tag',
      { 'base/kustomization.yaml': 'images:\n- name: a\n  newTag: 1.10' },
      "base/kustomization.yaml:3: images.newTag can't be a number",
    ],
    [
      'two kustomization files',
      { 'base/Kustomization': '' },
      'base/kustomization.yaml: base/Kustomization is a kustomization file too',
    ],
    [
      'an object declared twice',
      { 'base/kustomization.yaml': 'resources: [a.yaml, b.yaml]', 'base/b.yaml': good },
      'base/b.yaml:4: ConfigMap/good is declared twice',
    ],
    [
      'a patch for nothing',
      {
        'base/kustomization.yaml': 'resources: [a.yaml]\npatches: [{path: p.yaml}]',
        'base/p.yaml': configMap('bad', { a: 'hunter2' }),
      },
      'base/p.yaml:4: a patch is for ConfigMap/bad',
    ],
    [
      'a patch that is none',
      { 'base/kustomization.yaml': 'resources: [a.yaml]\npatches: [{patch: hunter2}]' },
      'base/kustomization.yaml: a patch is neither',
    ],
    [
      'a JSON patch that misses',
      {
        'base/kustomization.yaml':
          'resources: [a.yaml]\npatches:\n- target: {kind: ConfigMap}\n  patch: "- {op: replace, path: /a/b, value: hunter2}"',
      },
      'base/kustomization.yaml:4: the JSON patch replace at /a/b does not apply',
    ],
    [
      'a bad literal',
      { 'base/kustomization.yaml': 'secretGenerator: [{name: a, literals: [hunter2]}]' },
      'base/kustomization.yaml: kustomize failed: loading KV pairs: literal sources',
    ],
    [
      'a generator with nothing to merge',
      {
        'base/kustomization.yaml': 'configMapGenerator:\n- {name: a, behavior: merge, literals: [a=hunter2]}',
      },
      'base/kustomization.yaml:2: the generated ConfigMap/a has nothing to merge',
    ],
    [
      'a replacement from nothing',
      {
        'base/kustomization.yaml':
          'resources: [a.yaml]\nreplacements:\n- source: {kind: Pod, name: gone}\n  targets: [{select: {kind: Pod}}]',
      },
      'base/kustomization.yaml:3: the source of a replacement, Pod/gone, matches no object',
    ],
  ];

  test.each(cases)('%s', async (_name, changes, expected) => {
    const files = {
      'app/kustomization.yaml': 'resources: [../base]',
      'base/kustomization.yaml': 'resources: [a.yaml]',
      'base/a.yaml': good,
      ...changes,
    };
    const refusal = await refusalOf(build(files, { path: 'app' }));
    expect(refusal).toContain(`BuildFailed: ${expected}`);
    expect(refusal).not.toMatch(/hunter2|fairlead-/);
  });
});

test('only a change to a file that the build read runs kustomize again', async () => {
  const files = {
    'app/a.yaml': configMap('a', { value: '${V}' }),
    'app/sub/kustomization.yaml': { resources: ['../../base/b.yaml'] },
    'base/b.yaml': configMap('b'),
  };
  const spec = { path: 'app', postBuild: {}, components: ['../extra'], ignoreMissingComponents: true };
  const request = (changes: Files, V = 'one') => ({
    tree: { ...treeOf({ ...files, ...changes }), read: () => Promise.reject(new Error('no file is read')) },
    spec,
    variables: { V },
  });
  const builder = new Builder();
  const { inputs } = await builder.build({ ...request({}), tree: treeOf(files) }, signal);

  const unrelated = { 'base/c.yaml': 'x', 'app/README.md': 'x', 'app/sub/unused.yaml': 'x' };
  expect(isBuildCurrent(inputs, request(unrelated))).toBe(true);
  for (const path of [
    'base/b.yaml',
    'app/new.yaml',
    'app/new/c.yaml',
    'app/Kustomization',
    'app/sub/Kustomization',
    'extra/kustomization.yaml',
  ]) {
    expect(isBuildCurrent(inputs, request({ [path]: 'x' })), path).toBe(false);
  }
  expect(isBuildCurrent(inputs, request({}, 'two'))).toBe(false);
  expect(isBuildCurrent(inputs, { ...request({}), spec: { ...spec, namePrefix: 'x' } })).toBe(false);

  const runs = processesStarted().get('kustomize');
  const again = await builder.build(
    { ...request({}, 'two'), tree: treeOf({ ...files, ...unrelated }) },
    signal,
  );
  expect(again.objects[0]?.data).toEqual({ value: 'two' });
  expect(again.inputs.digest).not.toBe(inputs.digest);
  expect(processesStarted().get('kustomize')).toBe(runs);
});
