import { describe, expect, test } from 'vitest';
import { Failure } from '../../../../src/base/failure.ts';
import { describeMarkerProblem } from '../../../../src/controllers/image/automation/describe.ts';
import { FileCache } from '../../../../src/engine/images/fields/file-cache.ts';
import { ImageUpdatePlanner, type PlanRequest } from '../../../../src/engine/images/fields/plan.ts';
import type { PolicySummary } from '../../../../src/engine/images/fields/policy-claims.ts';
import { snapshotOf } from '../../artifacts/trees.ts';
import { savedAs } from '../../yaml-edit/saved-as.ts';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const policies: PolicySummary[] = [
  { namespace: 'shop', name: 'cart', latest: { name: 'hub.test:8443/shop/cart', tag: '3.2.1' } },
  { namespace: 'shop', name: 'web', latest: { name: 'docker.io/library/nginx', tag: '1.10' } },
  { namespace: 'shop', name: 'pinned', latest: { name: 'hub.test/pinned', tag: 'v2', digest: DIGEST } },
  { namespace: 'shop', name: 'new' },
  { namespace: 'lab', name: 'cart', latest: { name: 'hub.test:8443/shop/cart', tag: '4.0.0-rc' } },
  { namespace: 'lab', name: 'forged', latest: { name: 'hub.test/x', tag: '${secret}' } },
];

function request(files: Record<string, string | Buffer>, more: Partial<PlanRequest> = {}): PlanRequest {
  return {
    tree: snapshotOf(files),
    path: '',
    source: { namespace: 'flux-system', name: 'fleet' },
    policies,
    follows: (namespace) => ['shop', 'lab'].includes(namespace),
    signal: new AbortController().signal,
    ...more,
  };
}

/** Also checks that planning again on the result changes nothing. */
async function plan(files: Record<string, string>, more?: Partial<PlanRequest>) {
  const planner = new ImageUpdatePlanner();
  const { files: edited, faults, inactive } = await planner.plan(request(files, more));
  const texts = Object.fromEntries([...edited].map(([path, bytes]) => [path, bytes.toString()]));
  expect((await planner.plan(request({ ...files, ...texts }, more))).changes).toEqual([]);
  return { files: texts, faults: faults.map(describeMarkerProblem), inactive };
}

const mark = (setter: string) => `# {"$imagepolicy": "${setter}"}`;

describe('markers', () => {
  test('each form takes its part of the image, and a port stays in the name', async () => {
    const setters = ['cart', 'cart:name', 'cart:tag', 'cart:digest', 'pinned', 'pinned:tag', 'pinned:digest'];
    const file = (values: string[]) =>
      setters.map((setter, n) => `- ${values[n] ?? 'old'} ${mark(`shop:${setter}`)}\n`).join('');
    const cart = ['hub.test:8443/shop/cart:3.2.1', 'hub.test:8443/shop/cart', '3.2.1', '""'];
    expect((await plan({ 'a.yml': file([]), 'a.txt': file([]) })).files).toEqual({
      'a.yml': file([...cart, `hub.test/pinned:v2@${DIGEST}`, 'v2', DIGEST]),
    });
  });

  test('a fault has its file and line, and the other markers are still updated', async () => {
    const { files, faults, inactive } = await plan({
      'a.yaml': ['shop:crat', 'shop:cart:tag', 'shop:new', 'other:a', 'lab:forged']
        .map((setter) => `- x ${mark(setter)}\n`)
        .join(''),
      'chart/templates/b.yaml': `{{- if .Values.on }}\na: x ${mark('shop:cart')}\nb: x ${mark('other:b')}\n`,
    });
    expect(files['a.yaml']?.match(/^- \S+/gm)).toEqual(['- x', '- 3.2.1', '- x', '- x', '- x']);
    expect(faults).toEqual([
      'a.yaml:1: there is no ImagePolicy shop/crat. Create it, or correct the name; the nearest is shop:cart',
      expect.stringMatching(/^a.yaml:5: the choice of lab:forged: .* no valid tag/),
      expect.stringMatching(/^chart\/templates\/b.yaml:2: the file is not valid YAML/),
    ]);
    expect(inactive).toMatchObject({ unfollowed: new Map([['other', 2]]), undecided: new Set(['shop:new']) });
  });

  test('a file whose name cannot be written back is a fault of its own', async () => {
    const marked = `x ${mark('shop:cart:tag')}`;
    const { files, faults } = await plan({ 'a.yaml': marked, 'caf\uFFFD.yaml': marked });
    expect([Object.keys(files), faults]).toEqual([
      ['a.yaml'],
      [expect.stringContaining('not a plain UTF-8 path')],
    ]);
  });

  test('a file as the path is updated alone, and one that is never looked at is an error', async () => {
    const marked = `x ${mark('shop:cart:tag')}`;
    const files = { 'a.yaml': marked, 'b.yaml': marked, 'c.tpl': marked };
    expect(Object.keys((await plan(files, { path: 'a.yaml' })).files)).toEqual(['a.yaml']);
    await expect(plan(files, { path: 'c.tpl' })).rejects.toThrow('"c.tpl" is not a YAML file');
  });

  test.each([
    { name: 'nginx', tag: '5000/other/image:1' },
    { name: 'nginx', tag: `1@${DIGEST}` },
    { name: 'nginx', tag: '' },
  ])('a choice whose parts are valid only when joined is not written: %j', async (latest) => {
    const forged = { policies: [{ namespace: 'shop', name: 'web', latest }] };
    expect(await plan({ 'a.yaml': `x ${mark('shop:web:tag')}` }, forged)).toMatchObject({
      files: {},
      faults: [expect.stringContaining('the choice of shop:web')],
    });
  });

  test('what is remembered of files is bounded by its size, not by their number', async () => {
    let reads = 0;
    const cache = new FileCache(
      () => ({ reads: ++reads }),
      () => 150_000,
    );
    const tree = snapshotOf({ a: 'a', b: 'b', c: 'c', d: 'd' });
    for (const path of 'aabcda') await cache.getAll(tree, [path], new AbortController().signal);
    expect(reads).toBe(5);
  });

  test('a change that is held back does not hold back its neighbour', async () => {
    const file = (web: string) => `- x ${mark('shop:cart:tag')}\n- ${web} ${mark('shop:web:tag')}\n`;
    const { files } = await plan({ 'a.yaml': file('x') }, { holds: ({ policy }) => policy === 'shop:cart' });
    expect(files).toEqual({ 'a.yaml': file('"1.10"') });
  });

  test('a second plan reads only the files that changed, and those under the path', async () => {
    const files = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`apps/${n}.yaml`, `n: ${n}\n`]));
    const planner = new ImageUpdatePlanner();
    await planner.plan(request(files, { path: 'apps' }));
    const next = snapshotOf({
      ...files,
      'apps/7.yaml': 'changed: true\n',
      'other.yaml': `x ${mark('shop:cart')}`,
    });
    const read: string[] = [];
    const tree = {
      entry: (path: string) => next.entry(path),
      read: (path: string) => next.read(path).finally(() => read.push(path)),
    };
    await planner.plan(request({}, { tree, path: 'apps' }));
    expect(read).toEqual(['apps/7.yaml']);
  });
});

describe('image-policies', () => {
  const head = (group: string, kind: string, selection: string) => `apiVersion: ${group}.toolkit.fluxcd.io/v1
kind: ${kind}
metadata:
  name: shop
  annotations:
    fairlead.dev/image-policies: "${selection}"
spec:
`;
  const sync = (selection: string, source = 'fleet', path = './prod') =>
    `${head('kustomize', 'Kustomization', selection)}  path: ${path}\n  sourceRef: {kind: GitRepository, name: ${source}}\n`;
  const release = (selection: string, values: string) =>
    `${head('helm', 'HelmRelease', selection)}  values:\n${values}`;
  const overlay = 'resources:\n- ../base\n';
  const app = {
    'base/kustomization.yaml': 'resources: [pod.yaml, "https://example.com/remote.yaml"]\n',
    'base/pod.yaml': 'spec:\n  containers:\n  - image: nginx:1.0\n',
    'base/unlisted.yaml': 'image: hub.test/pinned:v1\n',
    'prod/kustomization.yaml': overlay,
  };

  test('a pattern takes the policies whose image the build uses, spelled as the manifests spell it', async () => {
    expect(await plan({ ...app, 'sync.yaml': sync('shop:*') })).toMatchObject({
      files: { 'prod/kustomization.yaml': `${overlay}images:\n- name: nginx\n  newTag: "1.10"\n` },
      faults: [],
    });
    expect((await plan({ ...app, 'sync.yaml': sync('shop:/w.b|cart{1,2}x/, !shop:web') })).files).toEqual({});
  });

  test('an entry keeps its new name, gains the digest of its policy and loses one that is left over', async () => {
    const entries = (cart: string, pinned: string) =>
      `images:\n  - name: app\n    newName: hub.test:8443/shop/cart\n${cart}  - name: hub.test/pinned\n    newName: mirror.test/pinned\n${pinned}`;
    const { files } = await plan({
      'sync.yaml': sync('shop:*'),
      'prod/kustomization.yaml': entries('    digest: sha256:0ld\n', '    newTag: v1 # ours\n'),
    });
    expect(files).toEqual({
      'prod/kustomization.yaml': entries(
        '    digest: ""\n    newTag: 3.2.1\n',
        `    newTag: v2 # ours\n    digest: ${DIGEST}\n`,
      ),
    });
  });

  test("a pattern does not give one image's tag to another that replaces it", async () => {
    const replacing = '  images:\n    - {name: nginx, newName: hub.test/caddy, newTag: v2}\n';
    const inOverlay = {
      'sync.yaml': sync('shop:*'),
      'prod/kustomization.yaml': overlay + replacing.slice(2),
    };
    for (const files of [inOverlay, { 'sync.yaml': sync('shop:*') + replacing }]) {
      expect(await plan({ ...app, ...files })).toEqual({
        files: {},
        faults: [],
        inactive: expect.anything(),
      });
    }
  });

  test.each([
    [`shop:cart#${'a.'.repeat(5000)}tag`, 'a path has more than 100 steps'],
    ['shop:cart,'.repeat(200_000), 'is longer than 16 KiB'],
  ])("an oversized annotation is reported, and doesn't stop other files: %#", async (selection, problem) => {
    const { files, faults } = await plan({
      'a.yaml': release(selection, '    key: x\n'),
      'b.yaml': `tag: old ${mark('shop:cart:tag')}\n`,
    });
    expect([Object.keys(files), faults]).toEqual([['b.yaml'], [expect.stringContaining(problem)]]);
  });

  test('a plan that takes too long is called off, also in the middle of one file', async () => {
    const places = Array.from({ length: 200 }, (_, n) => `shop:cart#image${n}.tag`).join(', ');
    const manifest = release(places, Array.from({ length: 500 }, (_, n) => `    key${n}: x\n`).join(''));
    const planner = new ImageUpdatePlanner();
    await planner.plan(request({ 'a.yaml': manifest }, { holds: () => true }));
    await expect(planner.plan(request({ 'a.yaml': manifest }, { timeoutMs: 100 }))).rejects.toMatchObject({
      reason: 'UpdateFailed',
      message: 'planning the edits took more than 0.1s',
    });
  });

  test.each([
    ["it builds someone else's repository", sync('shop:web', 'theirs'), 'docker.io/library/nginx', ''],
    ['its path has no kustomization file', sync('shop:*', 'fleet', 'plain'), 'nginx', ''],
    ['its own spec.images names the image', sync('shop:*'), 'nginx', '  images:\n    - name: nginx\n'],
  ])('the tag goes to spec.images when %s', async (_, manifest, name, listed) => {
    const { files } = await plan({
      ...app,
      'plain/pod.yaml': app['base/pod.yaml'],
      'sync.yaml': manifest + listed,
    });
    expect(files).toEqual({
      'sync.yaml': `${manifest}  images:\n    - name: ${name}\n      newTag: "1.10"\n`,
    });
  });

  test('in a HelmRelease each string and each pair of the image changes, however the file was saved', async () => {
    const file = (cart: string, web: string, pinned: string, digest: string) =>
      `kind: Other\n---\n${release(
        'shop:*',
        `    init: [{image: "nginx:${web}"}]
    server: nginx
    url: nginx:80/path
    other: {repository: hub.test/other, tag: old}
    cart:
      registry: hub.test:8443
      repository: shop/cart
      tag: ${cart}
    inline: {repository: hub.test/pinned, tag: "${pinned}@${digest}"}
    apart: {repository: hub.test/pinned, tag: ${pinned}, digest: "${digest}"}
`,
      )}`;
    for (const save of Object.values(savedAs)) {
      const { files } = await new ImageUpdatePlanner().plan(
        request({ 'a.yaml': save(file('3.0.0', '1.0', 'v1', 'sha256:0ld')) }),
      );
      expect(files.get('a.yaml')).toEqual(save(file('3.2.1', '1.10', 'v2', DIGEST)));
    }
  });

  test("a # names the place where the chart's default is in use", async () => {
    const before = release('shop:cart#image.tag', '    replicas: 2\n');
    expect((await plan({ 'a.yaml': before })).files).toEqual({
      'a.yaml': `${before}    image:\n      tag: 3.2.1\n`,
    });
  });

  const cart = '    image: hub.test:8443/shop/cart:1';
  const refuse = () => new Failure('AccessDenied', 'not yours');
  test.each<[string, string, Partial<PlanRequest>?]>([
    [release('shop:cart, lab:cart', cart), ':9: lab:cart and shop:cart claim the same value'],
    [
      release('shop:cart', `${cart} ${mark('other:cart')}`),
      ':9: other:cart and shop:cart claim the same value',
    ],
    [sync('*:cart, shop:cart, lab:cart', 'theirs'), ':6: lab:cart and shop:cart claim the same value'],
    [release('shop:web', cart), ':6: the values of this HelmRelease'],
    [release('shop:cart#image.tag', cart), ':6: spec.values.image is not a map'],
    [release('shop:*#image.tag', cart), ':6: the annotation image-policies gives the path'],
    [release('shop:cart shop:web', cart), ':6: the annotation image-policies is not a list'],
    [release('shop:z*', cart), ':6: there is no ImagePolicy shop/z*'],
    [release('shop:cart', '    a: [oops'), ':6: the file is not valid YAML'],
    [head('image', 'ImagePolicy', 'shop:cart'), ':6: the annotation image-policies means nothing'],
    [sync('shop:web#image.tag'), ':6: a path after # means nothing'],
    [
      sync('shop:web'),
      ':6: the tag belongs in prod/kustomization.yaml, which is outside',
      { path: 'sync.yaml' },
    ],
    [sync('shop:web'), ':6: not yours', { checkSteering: refuse }],
  ])('what cannot be followed is said, and nothing is written (%#)', async (manifest, fault, more) => {
    expect(await plan({ ...app, 'sync.yaml': manifest }, more)).toEqual({
      files: {},
      faults: [expect.stringContaining(`sync.yaml${fault}`)],
      inactive: expect.anything(),
    });
  });
});
