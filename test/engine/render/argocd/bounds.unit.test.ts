import { expect, test } from 'vitest';
import { archiveOf } from '../../../../lab/charts.ts';
import { UNGUARDED } from '../../../../src/base/address-guard.ts';
import { Mirrors } from '../../../../src/base/mirrors.ts';
import { projectLendsCredentials } from '../../../../src/controllers/argocd/repository-secrets.ts';
import { normalizeRepoUrl } from '../../../../src/dialects/argo-repositories.ts';
import { type ArgoSource, parseApplication } from '../../../../src/engine/argocd/application.ts';
import { viewSource } from '../../../../src/engine/argocd/placement/source-view.ts';
import { readChartSource } from '../../../../src/engine/render/argocd/packaged-sources.ts';
import { renderedImages } from '../../../../src/engine/render/argocd/render-source.ts';
import { substituteBuildEnvironment, tenantOf } from '../../../../src/engine/render/argocd/render-target.ts';
import { snapshotOf } from '../../artifacts/trees.ts';
import { applicationWith } from './support.ts';

const MIB = 2 ** 20;
const CHART = { 'app/Chart.yaml': 'apiVersion: v2\nname: cart\nversion: 1.0.0\n' };

function sourceWith(options: object, files: Record<string, string> = {}, spec: object = {}) {
  const app = parseApplication(
    applicationWith('cart', { ...spec, source: { repoURL: 'http://127.0.0.1:1', path: 'app', ...options } }),
  );
  const snapshot = snapshotOf(files);
  const reads: string[] = [];
  const tree = {
    entry: (path: string) => snapshot.entry(path),
    read(path: string) {
      reads.push(path);
      return snapshot.read(path);
    },
  };
  const target = {
    app,
    argoNamespace: 'argocd',
    signal: new AbortController().signal,
    mirrors: new Mirrors(),
    guard: UNGUARDED,
    chartRepositoryAt: () => Promise.reject(new Error('no network')),
    remotes: undefined,
  } as const;
  return { target, source: app.sources[0] as ArgoSource, read: async () => ({ tree, id: '' }), reads };
}

const times = <T>(length: number, item: (index: number) => T) => Array.from({ length }, (_, i) => item(i));
const valueFiles = (count: number, text: string) =>
  Object.fromEntries(times(count, (index) => [`env/${index}.yaml`, text]));

test.each([
  ['many matches of a glob', { valueFiles: ['/env/*.yaml'] }, valueFiles(257, '')],
  ['large matches of a glob', { valueFiles: ['/env/*.yaml'] }, valueFiles(9, '#'.repeat(4 * MIB))],
  ['many entries', { valueFiles: times(257, () => '/env/*.yaml') }, valueFiles(1, '')],
  [
    'many file parameters',
    { fileParameters: times(257, (index) => ({ name: `key${index}`, path: '/env/0.yaml' })) },
    valueFiles(1, ''),
  ],
])('%s are refused before any is read', async (_, helm, files) => {
  const { target, source, read, reads } = sourceWith({ helm }, { ...CHART, ...files });
  const { render, layers } = await viewSource(target, source, read);
  expect(render).toMatchObject({ message: expect.stringContaining('more than 256 value files') });
  expect([layers.isComplete, reads.filter((path) => path.startsWith('env/'))]).toEqual([false, []]);
});

test.each([
  [
    'globs that together list too much',
    { helm: { valueFiles: times(256, (index) => `/env/*.${index}`) } },
    { ...CHART, ...valueFiles(10_000, '') },
    /more than 250000 names/,
  ],
  ['a long glob', { directory: { include: `{a,b}${'*'.repeat(3000)}` } }, { 'app/a.yaml': '' }, /4096 char/],
])('there is a limit on %s', async (_, options, files, message) => {
  const { target, source, read } = sourceWith(options, files);
  await expect(renderedImages(target, source, read)).rejects.toThrow(message);
});

/** Its aliases expand to about 3 MiB. */
const ALIASED = `apiVersion: v1\nkind: A\nmetadata: &a ${'a'.repeat(30_000)}\nall: [${times(100, () => '*a')}]\n`;

test("a source's files share one limit on aliases", async () => {
  const files = valueFiles(10, ALIASED);
  const plain = sourceWith({ path: 'env' }, files);
  await expect(renderedImages(plain.target, plain.source, plain.read)).rejects.toThrow('aliases expand');

  // With no Chart.yaml, Helm is not run.
  const helm = sourceWith({ path: 'env', helm: { valueFiles: ['*.yaml'] } }, files);
  const { layers } = await viewSource(helm.target, helm.source, helm.read);
  expect(layers.all.filter(({ file, content }) => file && content)).toHaveLength(2);
});

test('a small archive may not unpack to much', async () => {
  const archive = await archiveOf({ 'cart/large.txt': ' '.repeat(33 * MIB) });
  const repository = { find: async () => ({ version: '1.0.0', download: async () => archive }) };
  await expect(readChartSource(repository, { chart: 'cart' }, new AbortController().signal)).rejects.toThrow(
    'more than 32 MiB',
  );
});

test('a text that a render repeats is counted only so far', async () => {
  const manifest = JSON.stringify({ kind: 'ConfigMap', data: { text: '1'.repeat(MIB) } });
  const { target, source, read } = sourceWith({}, { 'app/all.json': manifest });
  expect((await renderedImages(target, source, read)).count('1')).toBe(100_000);
});

test('variables take neither quadratic time nor quadratic room', () => {
  const { target, source } = sourceWith({}, {}, { destination: { namespace: 'n'.repeat(513) } });
  expect(substituteBuildEnvironment('${'.repeat(MIB / 4), target, source)).toBe('');
  expect(() => substituteBuildEnvironment('$ARGOCD_APP_NAMESPACE', target, source)).toThrow(
    'longer than 512',
  );
});

test('a URL of many slashes is compared in linear time', () => {
  const url = `https://git.test${'/'.repeat(MIB)}shop`;
  expect(normalizeRepoUrl(`${url}.git//`)).toBe(url);
});

test("the projects in Argo CD's namespace take turns, and a namespace can't take another's", () => {
  const tenant = (namespace: string, project: string) =>
    tenantOf({ argoNamespace: 'argocd', app: { ...sourceWith({}).target.app, namespace, project } });
  const tenants = [tenant('argocd', 'shop'), tenant('argocd', 'bank'), tenant('shop', 'bank')];
  expect(new Set([...tenants, tenant('shop', 'shop')]).size).toBe(3);
  expect(new Set(tenants).size).toBe(3);
});

test.each([String.raw`..\bank`, '.\t./bank', '.\n./bank', '.. '])(
  "a URL that leaves the project's path by %j gets no credentials",
  (rest) => {
    const project = { sourceRepos: ['https://charts.test/shop/**'], sourceNamespaces: [] };
    const url = `https://charts.test/shop/${rest}`;
    expect(new URL(url).pathname).not.toContain('shop');
    expect(projectLendsCredentials(project, url)).toBe(false);
    expect(projectLendsCredentials(project, 'https://charts.test/shop/cart')).toBe(true);
  },
);
