/** Each fix of a fault that keeps an image from being written, followed as it is printed. */
import { describe } from 'vitest';
import { chartFiles } from '../../../lab/charts.ts';
import { ARGO_NAMESPACE } from '../../../lab/peers/argocd.ts';
import { ANNOTATION_PREFIX } from '../../../src/api/application-annotations.ts';
import { untilImage } from '../../controllers/argocd/image-states.ts';
import { deployment, expect, type Files, imageOf, ref, secret } from '../../support/index.ts';
import { besideArgo, type Shop } from './argocd-shop.ts';

const test = besideArgo([], ['--no-remote-bases']);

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

const published = (shop: Shop, helm?: object) => ({
  repoURL: shop.charts.url,
  chart: shop.chart.name,
  targetRevision: '1.0.0',
  helm,
});
const ownRepository = (shop: Shop) => ({ repoURL: shop.git.url, targetRevision: 'main', ref: 'own' });

/** A second workload, which no fix may change unless it says so. */
const worker = (shop: Shop, tag: string) => deployment('worker', `${shop.registry.host}/worker:${tag}`);
const withWorker = (shop: Shop, key: string) => ({
  'chart/templates/worker.yaml': worker(shop, `{{ .Values.${key} }}`),
  'chart/values.yaml': { color: 'red', image: { name: shop.image, tag: '1.0.0' }, worker: { tag: '1.0.0' } },
});
const sharedTag: Setup = (shop) => ({ files: withWorker(shop, 'image.tag'), spec: chart(shop) });

/** Two charts with the same values. Only Argo CD renders them, since Fairlead may not fetch a value file's URL. */
function lookalikes(shop: Shop, parameters: object[] = []): Edit {
  const valueFiles = [`${shop.charts.url}/index.yaml`];
  const files = (name: string, workload: object) =>
    chartFiles(
      {
        name,
        version: '1.0.0',
        files: { 'values.yaml': { image: { tag: '1.0.0' } }, 'templates/workload.yaml': workload },
      },
      name,
    );
  const tag = '{{ .Values.image.tag }}';
  return {
    files: { ...files('back', worker(shop, tag)), ...files('front', shop.cart(`${shop.image}:${tag}`)) },
    spec: {
      sources: [
        shop.source('back', { helm: { valueFiles } }),
        shop.source('front', { helm: { valueFiles, parameters } }),
      ],
    },
  };
}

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
      return {
        spec: { sources: [published(shop, helm), ownRepository(shop)] },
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
    /Add (\S+) to helm\.(\w+)/,
    (shop, entry, field) => ({ spec: chart(shop, { [field]: [entry] }) }),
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
  [
    'another image shares the tag, so give each a key',
    sharedTag,
    /give each a key of its own/,
    (shop) => ({ files: withWorker(shop, 'worker.tag') }),
  ],
  [
    "the key is another image's",
    (shop) => ({
      files: withWorker(shop, 'worker.tag'),
      spec: chart(shop),
      settings: { 'cart.helm.image-tag': 'worker.tag' },
    }),
    /Set the image's (\S+) to (\S+)/,
    (_, setting, key) => ({ settings: { [`cart.${setting}`]: key } }),
  ],
  [
    'a kustomization has another major version of the image',
    (shop) => ({
      files: {
        'overlay/worker.yaml': deployment('worker', `${shop.image}:0.9.0`),
        'overlay/kustomization.yaml': { resources: ['cart.yaml', 'worker.yaml'] },
      },
      spec: { source: shop.source('overlay') },
      settings: { 'image-list': `cart=${shop.image}:^1` },
    }),
    /placeholder .* map it .* in the kustomization's images, and set (\S+) to it/,
    (shop, setting) => ({
      files: {
        'overlay/cart.yaml': shop.cart('placeholder'),
        'overlay/kustomization.yaml': {
          resources: ['cart.yaml', 'worker.yaml'],
          images: [{ name: 'placeholder', newName: shop.image, newTag: '1.0.0' }],
        },
      },
      settings: { [`cart.${setting}`]: 'placeholder' },
    }),
  ],
  [
    'either of two sources may deploy it',
    lookalikes,
    /Set its present version once on the right source, as a Helm parameter/,
    (shop) => ({ spec: lookalikes(shop, [pin]).spec }),
  ],
  [
    'a chart from a repository has no overrides file, so write to the spec',
    (shop) => ({ spec: { source: published(shop) }, settings: { 'write-back-method': 'git' } }),
    /Use the write-back method (\w+)/,
    (_, method) => ({ settings: { 'write-back-method': method } }),
  ],
  [
    'a chart from a repository has no value file, so add it',
    (shop) => ({
      spec: { sources: [published(shop), ownRepository(shop)] },
      settings: toGit('helmvalues:/values/prod.yaml'),
    }),
    /Add (\S+) to helm\.(\w+)/,
    (shop, entry, field) => ({
      spec: { sources: [published(shop, { [field]: [entry] }), ownRepository(shop)] },
    }),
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

async function otherWorkloads({ cluster }: Shop): Promise<unknown[]> {
  const all = await cluster.list('Deployment');
  return all.filter(({ metadata }) => metadata.name !== 'cart').map(imageOf);
}

describe.concurrent('the fix ends the fault, and only the image changes', () => {
  test.for(rows)('%s', async ([, setup, pattern, follow], { shop, cluster }) => {
    const fix = await untilFix(shop, setup(shop));
    expect(fix).toMatch(pattern);
    const before = await shop.untilDeployed('1.0.0');
    const others = await otherWorkloads(shop);

    await edit(shop, follow(shop, ...(pattern.exec(fix)?.slice(1) ?? [])));
    await untilImage(cluster, shop.app({}), /^Current 1.1.0/);
    const after = await cluster.get(deployment('cart'));
    expect([imageOf(after), after.metadata.labels, after.metadata.uid]).toEqual([
      `${shop.image}:1.1.0`,
      before.metadata.labels,
      before.metadata.uid,
    ]);
    expect(await otherWorkloads(shop)).toEqual(others);
    await cluster.untilEvent(shop.app({}), /ImagesUpdated: .*\(was 1.0.0\)$/);
  });

  test('another image shares the tag, so follow both', async ({ shop, cluster, git }) => {
    expect(await untilFix(shop, sharedTag(shop))).toContain('follow them all with this target');
    const start = await git.head();
    shop.registry.push('worker', ['1.0.0', '1.1.0']);
    const list = `cart=${shop.image}, worker=${shop.registry.host}/worker`;

    await edit(shop, { settings: { 'image-list': list } });
    await untilImage(cluster, shop.app({}), /^Current 1.1.0/);
    expect([await otherWorkloads(shop), await git.head()]).toEqual([
      [worker(shop, '1.1.0')].map(imageOf),
      start,
    ]);
  });

  test('the type of the source is unknown, since no one can read it', async ({ shop, cluster, git }) => {
    const locked = await git.another({ private: true });
    await locked.push({
      'overlay/cart.yaml': shop.cart(`${shop.image}:1.0.0`),
      'overlay/kustomization.yaml': { resources: ['cart.yaml'] },
    });
    const app = shop.app(
      { source: shop.source('overlay', { repoURL: locked.url }) },
      { 'force-update': 'true' },
    );
    shop.registry.push('cart', '1.1.0');
    await cluster.apply(app);
    const { faults } = await untilImage(cluster, app, /^SourceTypeUnknown/);
    expect(faults?.[0]?.fix).toMatch(/^Let Fairlead read the repository/);

    const data = { url: locked.url, ...locked.credentials };
    const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
    await cluster.apply(secret(cluster.name('login'), data, { namespace: ARGO_NAMESPACE, labels }));
    await shop.refresh(app);
    await untilImage(cluster, app, /^Current 1.1.0/);
    await shop.untilDeployed('1.1.0');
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
