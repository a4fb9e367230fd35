/** Each fix of a fault that keeps an image from being written, followed as it is printed. */
import { describe } from 'vitest';
import { ARGO_NAMESPACE } from '../../../lab/peers/argocd.ts';
import { ANNOTATION_PREFIX } from '../../../src/api/application-annotations.ts';
import { untilImage } from '../../controllers/argocd/image-states.ts';
import { deployment, expect, type Files, imageOf, ref, secret } from '../../support/index.ts';
import { besideArgo, type Shop } from './argocd-shop.ts';

const test = besideArgo([]);

/** `settings` are annotations without their prefix. `spec` is a merge patch. */
interface Edit {
  files?: Files;
  spec?: object;
  settings?: Record<string, string | null>;
}
type Setup = (shop: Shop) => Edit;
type Row = [name: string, setup: Setup, fix: RegExp, follow: (shop: Shop, ...found: string[]) => Edit];

const pin = { name: 'image.tag', value: '1.0.0' };
const blue = { name: 'color', value: 'blue' };
const toGit = (target: string) => ({ 'write-back-method': 'git', 'write-back-target': target });
const chart = (shop: Shop, helm?: object) => ({ source: shop.source('chart', helm && { helm }) });
const setTarget = (_: Shop, target: string) => ({ settings: { 'write-back-target': target } });

const listInFile: Setup = (shop) => ({
  files: { 'chart/.argocd-source.yaml': { helm: { parameters: [blue] } } },
  spec: chart(shop),
});
const parameterWins: Setup = (shop) => ({
  spec: chart(shop, { parameters: [pin, blue] }),
  settings: toGit('helmvalues'),
});
const laterFileWins: Setup = (shop) => ({
  files: { 'chart/prod.yaml': 'image: { tag: 1.0.0 }\n' },
  spec: chart(shop, { valueFiles: ['prod.yaml'] }),
  settings: toGit('helmvalues'),
});
const unreadFile: Setup = (shop) => ({ spec: chart(shop), settings: toGit('helmvalues:/values/prod.yaml') });

const rows: Row[] = [
  [
    'an override file replaces the list, so write to Git',
    listInFile,
    /Use the write-back method (\w+)/,
    (_, method) => ({ settings: { 'write-back-method': method } }),
  ],
  [
    'an override file replaces the list, so move it',
    listInFile,
    /move that list from (\S+) into the Application/,
    (shop, file) => ({ files: { [file]: null }, spec: chart(shop, { parameters: [blue] }) }),
  ],
  [
    'a parameter wins, so remove it',
    parameterWins,
    /Remove the image's version from .*parameters/,
    (shop) => ({ spec: chart(shop, { parameters: [blue] }) }),
  ],
  [
    'a parameter wins, so remove the target',
    parameterWins,
    /remove the write-back target/,
    () => ({ settings: { 'write-back-target': null } }),
  ],
  [
    'a parameter of a chart from a repository wins',
    (shop) => {
      const helm = { valueFiles: ['$own/values/prod.yaml'], parameters: [pin] };
      const published = { repoURL: shop.charts.url, chart: shop.chart.name, targetRevision: '1.0.0', helm };
      return {
        spec: { sources: [published, { repoURL: shop.git.url, targetRevision: 'main', ref: 'own' }] },
        settings: toGit('helmvalues:/values/prod.yaml'),
      };
    },
    /use the write-back method (\w+)/,
    (_, method) => ({ settings: { 'write-back-method': method } }),
  ],
  ['a later value file wins', laterFileWins, /set the write-back target to (\S+)/, setTarget],
  ['the file is not read, so name another', unreadFile, /such as (\S+)/, setTarget],
  [
    'the file is not read, so add it',
    unreadFile,
    /Add it to helm\.(\w+)/,
    (shop, field) => ({ spec: chart(shop, { [field]: ['/values/prod.yaml'] }) }),
  ],
  [
    'the target is for another type',
    (shop) => ({ spec: chart(shop), settings: toGit('kustomization') }),
    /Set the write-back target to (\w+)/,
    setTarget,
  ],
  [
    'the chart reads another key',
    (shop) => ({ spec: chart(shop), settings: { 'cart.helm.image-tag': 'backend.tag' } }),
    /Set the image's (\S+) to (\S+)/,
    (_, setting, key) => ({ settings: { [`cart.${setting}`]: key } }),
  ],
  [
    'plain manifests',
    (shop) => ({ files: { 'overlay/kustomization.yaml': null }, spec: { source: shop.source('overlay') } }),
    /Add a (\S+) to that folder/,
    (_, file) => ({ files: { [`overlay/${file}`]: { resources: ['cart.yaml'] } } }),
  ],
];

async function edit(shop: Shop, { files, spec, settings = {} }: Edit): Promise<void> {
  if (files) await shop.git.push(files);
  const own = Object.entries(settings).map(([key, value]) => [ANNOTATION_PREFIX + key, value]);
  const annotations = { ...Object.fromEntries(own), 'argocd.argoproj.io/refresh': 'normal' };
  await shop.cluster.patch(shop.app({}), { metadata: { annotations }, spec });
}

/** Resolves with the fix, once 1.0.0 runs and 1.1.0 can't be written. */
async function untilFix(shop: Shop, { files, spec = {}, settings }: Edit): Promise<string> {
  await shop.charts.publish(shop.chart);
  if (files) await shop.git.push(files);
  shop.registry.push('cart', '1.1.0');
  const app = shop.app(spec, { ...(settings as Record<string, string>) });
  await shop.cluster.apply(app);
  await shop.untilSynced(app);
  const { faults } = await untilImage(shop.cluster, app, /^Failed/);
  return faults?.[0]?.fix ?? '';
}

describe.concurrent('the fix ends the fault, and only the image changes', () => {
  test.for(rows)('%s', async ([, setup, pattern, follow], { shop, cluster }) => {
    const fix = await untilFix(shop, setup(shop));
    expect(fix).toMatch(pattern);
    const before = await shop.untilDeployed('1.0.0');

    await edit(shop, follow(shop, ...(pattern.exec(fix)?.slice(1) ?? [])));
    await untilImage(cluster, shop.app({}), /^Current 1.1.0/);
    const after = await cluster.get(deployment('cart'));
    expect([imageOf(after), after.metadata.labels, after.metadata.uid]).toEqual([
      `${shop.image}:1.1.0`,
      before.metadata.labels,
      before.metadata.uid,
    ]);
  });

  test('Argo CD has no login for the repository', async ({ shop, cluster, git }) => {
    await cluster.delete(ref('Secret', cluster.name('repository'), ARGO_NAMESPACE));
    const app = shop.app(chart(shop), { 'write-back-method': 'git' });
    shop.registry.push('cart', '1.1.0');
    await cluster.apply(app);
    const { message } = await cluster.untilEvent(app, 'AuthenticationFailed');

    const [, type = '', project = ''] =
      /give Argo CD a (\w+) Secret for that URL with project: (\S+)/.exec(message) ?? [];
    const labels = { 'argocd.argoproj.io/secret-type': type };
    const login = { url: git.url, project, ...git.credentials };
    await cluster.apply(secret(cluster.name('login'), login, { namespace: ARGO_NAMESPACE, labels }));
    await cluster.untilEvent(app, 'ImagesUpdated');
  });
});
