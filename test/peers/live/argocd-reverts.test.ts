import { describe } from 'vitest';
import { ARGO_NAMESPACE, PLUGIN } from '../../../lab/peers/argocd.ts';
import { textAt, valueAt } from '../../../src/base/json.ts';
import { inNamespace, type KubeObject } from '../../../src/base/objects.ts';
import { isSyncedToSpec, readSyncState } from '../../../src/engine/argocd/sync-state.ts';
import { untilImage } from '../../controllers/argocd/image-states.ts';
import { imageUpdater } from '../../controllers/argocd/support.ts';
import { deployment, expect, imageOf, manifest } from '../../support/index.ts';
import { type Declared, followAdvice, sourceOf, VALUE_FILE } from './argocd-follow-advice.ts';
import { besideArgo, type Shop } from './argocd-shop.ts';

const test = besideArgo(['applicationSets', 'plugin']);

interface Owner {
  object(shop: Shop, declared: Declared): KubeObject;
  /** Resolves once the owner has been told of what is declared. */
  publish(shop: Shop, declared: Declared): Promise<void>;
}

const parent: Owner = {
  object: (shop, { owner }) =>
    inNamespace(
      shop.app({ source: shop.source('apps'), ...owner }, undefined, shop.cluster.name('root')),
      ARGO_NAMESPACE,
    ),
  async publish(shop, declared) {
    await shop.git.push({ 'apps/shop.yaml': declared.manifest });
    await shop.cluster.apply(this.object(shop, declared));
    await shop.refresh(this.object(shop, declared));
  },
};

const set: Owner = {
  object: (_, { owner: { syncPolicy: _parents, ...owner }, manifest: { metadata, spec } }) =>
    manifest('argoproj.io/v1alpha1', 'ApplicationSet', 'shops', {
      spec: { generators: [{ list: { elements: [{}] } }], template: { metadata, spec }, ...owner },
    }),
  async publish(shop, declared) {
    await shop.cluster.apply(this.object(shop, declared));
  },
};

function declare(shop: Shop, spec: object, annotations: Record<string, string> | undefined): Declared {
  const images = [{ alias: 'cart', imageName: shop.image, manifestTargets: { plugin: { spec: 'IMAGE' } } }];
  return {
    owner: { syncPolicy: { automated: { selfHeal: true } } },
    manifest: shop.app(spec, annotations) as Declared['manifest'],
    entry: { namePattern: 'shop', images },
  };
}

const pin = { name: 'image.tag', value: '1.0.0' };
const color = { name: 'color', value: 'blue' };
const helm = (shop: Shop, ...parameters: object[]) => shop.source('chart', { helm: { parameters } });
const kustomize = (shop: Shop, ...others: string[]) =>
  shop.source('overlay', { kustomize: { images: [...others, `${shop.image}:1.0.0`] } });
const plugin = (shop: Shop, ...env: object[]) =>
  shop.source('plugin', { plugin: { name: PLUGIN, ...(env.length > 0 && { env }) } });
const pinned = (shop: Shop) => ({ name: 'IMAGE', value: `${shop.image}:1.0.0` });
const withValues = (shop: Shop, source: object) => ({
  sources: [source, { repoURL: shop.git.url, targetRevision: 'main', ref: 'own' }],
});
const fromRepository = (shop: Shop, ...parameters: object[]) => ({
  repoURL: shop.charts.url,
  chart: shop.chart.name,
  targetRevision: '1.0.0',
  helm: { valueFiles: ['$own/values/prod.yaml'], parameters },
});

const rows: ReadonlyArray<[string, Owner, (shop: Shop) => object, way?: number]> = [
  ['a parent that pins the tag, the second way', parent, (shop) => ({ source: helm(shop, pin) }), 1],
  [
    'a parent that pins a kustomize image, the second way',
    parent,
    (shop) => ({ source: kustomize(shop) }),
    1,
  ],
  [
    'a parent that pins two kustomize images, the second way',
    parent,
    (shop) => ({ source: kustomize(shop, 'redis:7') }),
    1,
  ],
  ['a parent that pins the tag', parent, (shop) => ({ source: helm(shop, pin) })],
  [
    'a parent that pins the tag and sets another parameter',
    parent,
    (shop) => ({ source: helm(shop, pin, color) }),
  ],
  ['a parent that pins a kustomize image', parent, (shop) => ({ source: kustomize(shop) })],
  ['a parent that pins two kustomize images', parent, (shop) => ({ source: kustomize(shop, 'redis:7') })],
  ["a parent that pins a plugin's variable", parent, (shop) => ({ source: plugin(shop, pinned(shop)) })],
  ['a parent of Helm sources', parent, (shop) => withValues(shop, helm(shop, pin, color))],
  ['a parent of Kustomize sources', parent, (shop) => withValues(shop, kustomize(shop))],
  [
    'a parent of a chart from a repository',
    parent,
    (shop) => withValues(shop, fromRepository(shop, pin, color)),
  ],
  [
    'a parent of a chart from a repository with no value file',
    parent,
    (shop) => withValues(shop, { ...fromRepository(shop), helm: { parameters: [pin, color] } }),
  ],
  [
    'a parent of sources with two kustomize images',
    parent,
    (shop) => withValues(shop, kustomize(shop, 'redis:7')),
  ],
  ['a set with no helm block', set, (shop) => ({ source: shop.source('chart') })],
  ['a set with no kustomize block', set, (shop) => ({ source: shop.source('overlay') })],
  ['a set that pins a kustomize image', set, (shop) => ({ source: kustomize(shop) })],
  ['a set with other parameters', set, (shop) => ({ source: helm(shop, pin, color) })],
  ['a set with a plugin', set, (shop) => ({ source: plugin(shop) })],
  [
    "a set with a plugin's other variable",
    set,
    (shop) => ({ source: plugin(shop, { name: 'COLOR', value: 'blue' }) }),
  ],
  ['a set with sources', set, (shop) => withValues(shop, shop.source('chart'))],
];

describe.concurrent('the advice ends the fault, and the other changes of the owner still arrive', () => {
  test.for(rows)('%s', async ([, owner, specOf, way], { shop, cluster }) => {
    await shop.charts.publish(shop.chart);
    const spec = specOf(shop);
    const hasPlugin = valueAt(spec, 'source', 'plugin') !== undefined;
    const declared = declare(shop, spec, hasPlugin ? undefined : {});
    const app = declared.manifest;
    const publish = async () => {
      if (hasPlugin) await cluster.apply(imageUpdater('shop', { applicationRefs: [declared.entry] }));
      await owner.publish(shop, declared);
    };
    shop.registry.push('cart', '1.1.0');
    await publish();
    await cluster.untilEvent(app, 'ImagesWritten');
    const { faults, write } = await untilImage(cluster, app, /^Reverted/);
    const { kind, metadata } = owner.object(shop, declared);
    expect(faults?.[0]?.message).toContain(
      `${kind} ${metadata.namespace ?? cluster.namespace}/${metadata.name}`,
    );
    expect(write?.attempts).toBe(3);
    // Argo CD may still be syncing one of the writes that were undone.
    await cluster.until(app, (live) => {
      const state = readSyncState(live);
      return isSyncedToSpec(state) && !state.sync.isSyncing;
    });
    const before = await shop.untilDeployed('1.0.0');

    followAdvice(faults?.[0]?.fix ?? '', declared, way);
    const { values, images } = declared;
    if (values) await shop.git.push({ [VALUE_FILE]: { color: 'red', ...values } });
    if (images) await shop.git.push({ 'overlay/kustomization.yaml': { resources: ['cart.yaml'], images } });
    await publish();
    await untilImage(cluster, app, /^Current 1.1.0/);
    if (owner === parent) await shop.untilSynced(owner.object(shop, declared));
    await shop.untilSynced(app);
    const after = await shop.untilDeployed('1.1.0');
    expect(after.metadata.labels?.color).toBe(before.metadata.labels?.color);

    // A change in the very block that holds the image, which the template may not have had.
    const source = sourceOf(declared);
    if (hasPlugin) source.plugin.parameters = [{ name: 'size', string: 'large' }];
    else if (source.path === 'overlay')
      source.kustomize = { ...source.kustomize, replicas: [{ name: 'cart', count: 2 }] };
    else source.helm = { ...source.helm, valuesObject: { ...source.helm?.valuesObject, size: 'large' } };
    const settled = await untilImage(cluster, app, /^Current 1.1.0/);
    await publish();
    await cluster.until(app, ({ status }) =>
      /large|replicas/.test(JSON.stringify(valueAt(status, 'sync', 'comparedTo'))),
    );
    await shop.untilSynced(app);
    if (owner === parent) await shop.untilSynced(owner.object(shop, declared));

    const last = await cluster.get(deployment('cart'));
    const revisionOf = (live: KubeObject) =>
      textAt(live.metadata.annotations, 'deployment.kubernetes.io/revision');
    expect([imageOf(last), revisionOf(last)]).toEqual([`${shop.image}:1.1.0`, revisionOf(after)]);
    expect((await untilImage(cluster, app, /^Current 1.1.0/)).write).toEqual(settled.write);
  });
});

describe.concurrent('a parent', () => {
  test('that heals itself undoes a digest, which persists with ignoreDifferences', async ({
    shop,
    cluster,
  }) => {
    const annotations = { 'image-list': `cart=${shop.image}:1.0.0`, 'update-strategy': 'digest' };
    const declared = declare(shop, { source: helm(shop, pin) }, annotations);
    const app = declared.manifest;
    await parent.publish(shop, declared);
    const { faults, chosen = '' } = await untilImage(cluster, app, /^Reverted: .*the parent Application/);
    expect(faults?.[0]?.fix).toContain('to spec.ignoreDifferences');

    followAdvice(faults?.[0]?.fix ?? '', declared, 1);
    await parent.publish(shop, declared);
    await shop.untilDeployed(chosen);
    const next = `1.0.0@${await shop.release('1.0.0', app)}`;
    await cluster.untilEvent(app, new RegExp(`ImagesUpdated: .*cart:${next}`));
    await shop.refresh(parent.object(shop, declared));
    await shop.untilSynced(parent.object(shop, declared));
    expect(await untilImage(cluster, app, /^Current/)).toMatchObject({
      current: next,
      write: { attempts: 1 },
    });
  });

  test('that removes the override at each of its syncs is corrected each time, with no warning', async ({
    shop,
    cluster,
  }) => {
    const declared = declare(shop, { source: helm(shop, pin) }, {});
    const app = declared.manifest;
    declared.owner.syncPolicy = { automated: {} };
    shop.registry.push('cart', '1.1.0');
    await parent.publish(shop, declared);
    await cluster.untilEvent(app, 'ImagesUpdated');

    for (const round of ['1', '2', '3', '4']) {
      app.spec.info = [{ name: 'round', value: round }];
      await parent.publish(shop, declared);
      await cluster.until(
        app,
        ({ spec }) =>
          JSON.stringify(spec).includes(`"value":"${round}"`) && JSON.stringify(spec).includes('1.1.0'),
      );
    }
    await untilImage(cluster, app, /^Current 1.1.0/);
    expect((await shop.reasons(app)).filter((reason) => reason !== 'ImagesWritten')).toEqual([
      'ImagesUpdated',
    ]);
  });
});
