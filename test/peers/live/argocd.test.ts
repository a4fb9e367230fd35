import { describe } from 'vitest';
import { ARGO_NAMESPACE, PLUGIN } from '../../../lab/peers/argocd.ts';
import { GENERATE_PATHS, HYDRATE } from '../../../src/api/application.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { untilImage } from '../../controllers/argocd/image-states.ts';
import { imageUpdater } from '../../controllers/argocd/support.ts';
import { deployment, expect, imageOf, job, manifest, secret } from '../../support/index.ts';
import { besideArgo, type Shop } from './argocd-shop.ts';

const test = besideArgo(['hydrator', 'plugin']);

const GIT = { 'write-back-method': 'git' };
const toGit = (target: string) => ({ ...GIT, 'write-back-target': target });

function hydrated(shop: Shop) {
  return {
    sourceHydrator: { drySource: shop.source('overlay'), syncSource: { targetBranch: 'live', path: 'shop' } },
  };
}

/** Deploys 1.0.0, and resolves once Fairlead has seen it run. */
async function running(shop: Shop, app: KubeObject, ...more: KubeObject[]): Promise<KubeObject> {
  await shop.cluster.apply(app, ...more);
  await shop.untilSynced(app);
  await untilImage(shop.cluster, app, /^Current 1.0.0/);
  return app;
}

describe.concurrent('an Application outside the namespace of Argo CD gets a new tag, with no wait for a poll', () => {
  const rows: Record<string, (shop: Shop) => [KubeObject, ...KubeObject[]]> = {
    'in the spec, for Helm': (shop) => [shop.app({ source: shop.source('chart') }, {})],
    'in the spec, for Kustomize': (shop) => [shop.app({ source: shop.source('overlay') }, {})],
    'in the spec, for a plugin': (shop) => {
      const manifestTargets = { plugin: { spec: 'IMAGE' } };
      const images = [{ alias: 'cart', imageName: shop.image, manifestTargets }];
      return [
        shop.app({ source: shop.source('plugin', { plugin: { name: PLUGIN } }) }),
        imageUpdater('shop', { applicationRefs: [{ namePattern: 'shop', images }] }),
      ];
    },
    'in an override file, for Helm': (shop) => [shop.app({ source: shop.source('chart') }, GIT)],
    'in an override file, with a Secret of its own': (shop) => [
      shop.app({ source: shop.source('overlay') }, { 'write-back-method': 'git:secret:git' }),
      secret('git', shop.git.credentials),
    ],
    'in a kustomization': (shop) => [shop.app({ source: shop.source('overlay') }, toGit('kustomization'))],
    "in a hydrator's kustomization": (shop) => [shop.app(hydrated(shop), toGit('kustomization'))],
    "in a chart's values": (shop) => [shop.app({ source: shop.source('chart') }, toGit('helmvalues'))],
    "in another source's value file": (shop) => {
      const chart = shop.source('chart', { helm: { valueFiles: ['$own/values/prod.yaml'] } });
      const sources = [chart, { repoURL: shop.git.url, targetRevision: 'main', ref: 'own' }];
      return [shop.app({ sources }, toGit('helmvalues:/values/prod.yaml'))];
    },
    'in a file outside its manifest-generate-paths': (shop) => {
      const source = shop.source('chart', { helm: { valueFiles: ['../values/prod.yaml'] } });
      const app = shop.app({ source }, toGit('helmvalues:/values/prod.yaml'));
      Object.assign(app.metadata.annotations ?? {}, { [GENERATE_PATHS]: '.' });
      return [app];
    },
  };
  test.for(Object.entries(rows))('%s', async ([, objectsOf], { shop, cluster }) => {
    const app = await running(shop, ...objectsOf(shop));
    await shop.release('1.1.0', app);

    await cluster.untilEvent(app, /ImagesUpdated: .*cart:1.1.0 \(was 1.0.0\)$/);
    expect(imageOf(await cluster.get(deployment('cart')))).toBe(`${shop.image}:1.1.0`);
    expect(await shop.reasons(app)).toEqual(['ImagesWritten', 'ImagesUpdated']);
  });

  test('and so does another that reads the same file', async ({ shop, cluster }) => {
    const source = shop.source('overlay');
    const destination = { name: 'in-cluster', namespace: await cluster.addNamespace('twin') };
    const { namespace: _own, ...metadata } = shop.cart('').metadata;
    await shop.git.push({
      'overlay/cart.yaml': JSON.stringify({ ...shop.cart(`${shop.image}:1.0.0`), metadata }),
    });
    const app = await running(shop, shop.app({ source }, toGit('kustomization')));
    const twin = await running(shop, shop.app({ source, destination }, toGit('kustomization'), 'twin'));
    await shop.release('1.1.0', app);

    const cart = deployment('cart', '', {}, { namespace: destination.namespace });
    await cluster.until(cart, (live) => imageOf(live) === `${shop.image}:1.1.0`);
    await untilImage(cluster, twin, /^Current/);
  });
});

describe.concurrent('what Argo CD makes of a write', () => {
  const project = (shop: Shop, spec: object) =>
    manifest(
      'argoproj.io/v1alpha1',
      'AppProject',
      shop.cluster.namespace,
      {
        spec: {
          sourceRepos: ['*'],
          sourceNamespaces: ['*'],
          destinations: [{ server: '*', namespace: '*' }],
          ...spec,
        },
      },
      { namespace: ARGO_NAMESPACE },
    );
  const inProject = (shop: Shop) =>
    shop.app({ project: shop.cluster.namespace, source: shop.source('overlay') }, {});

  test.for([
    ['the spec', {}],
    ['Git', GIT],
  ] as const)('a write to %s waits for a manual sync', async ([, annotations], { shop, cluster }) => {
    const app = await running(shop, shop.app({ source: shop.source('overlay') }, annotations));
    await cluster.patch(app, { spec: { syncPolicy: null } });
    await shop.release('1.1.0', app);
    await untilImage(cluster, app, /^Deploying 1.1.0: Waiting for a manual sync/);
    expect(await shop.reasons(app)).not.toContain('ImagesUpdated');

    await shop.sync(app);
    await cluster.untilEvent(app, 'ImagesUpdated');
    expect(await shop.reasons(app)).toEqual(['ImagesWritten', 'ImagesUpdated']);
  });

  test('a write waits for a sync window', async ({ shop, cluster }) => {
    await cluster.apply(project(shop, {}));
    const app = await running(shop, inProject(shop));
    const never = { kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'] };
    await cluster.apply(project(shop, { syncWindows: [never] }));
    await shop.release('1.1.0', app);
    await untilImage(cluster, app, /^Deploying 1.1.0: Waiting for a sync window/);

    await cluster.apply(project(shop, {}));
    await shop.refresh(app);
    await cluster.untilEvent(app, 'ImagesUpdated');
  });

  test("a sync that is refused is a fault in Argo CD's words, until it is corrected and synced", async ({
    shop,
    cluster,
  }) => {
    // A Job's image is immutable.
    const migration = job('migration', `${shop.image}:1.0.0`);
    await shop.git.push({
      'overlay/job.yaml': migration,
      'overlay/kustomization.yaml': { resources: ['cart.yaml', 'job.yaml'] },
    });
    const syncPolicy = { automated: {}, retry: { limit: 1, backoff: { duration: '2s' } } };
    const app = await running(shop, shop.app({ source: shop.source('overlay'), syncPolicy }, GIT));
    await shop.release('1.1.0', app);
    const { faults } = await untilImage(cluster, app, /^SyncFailed: .*field is immutable.*retried/);
    expect(faults).toMatchObject([{ fix: 'Correct what Argo CD names, then sync the Application' }]);
    expect(await shop.reasons(app)).not.toContain('ImagesUpdated');

    await cluster.delete(migration);
    await cluster.untilGone(migration);
    await shop.sync(app);
    await cluster.untilEvent(app, 'ImagesUpdated');
  });

  test('an Application that Argo CD refuses to compare has a fault, until that is corrected', async ({
    shop,
    cluster,
  }) => {
    await cluster.apply(project(shop, {}));
    const app = await running(shop, inProject(shop));
    await cluster.apply(project(shop, { destinations: [] }));
    await shop.release('1.1.0', app);
    await untilImage(cluster, app, /^ComparisonFailed: .*do not match any of the allowed destinations/);

    await cluster.apply(project(shop, {}));
    await shop.refresh(app);
    await cluster.untilEvent(app, 'ImagesUpdated');
  });

  test('Pods that never come up are a fault, and its fix brings back the old tag', async ({
    shop,
    cluster,
  }) => {
    await shop.git.push({
      'overlay/cart.yaml': shop.cart(`${shop.image}:1.0.0`, 'red', { progressDeadlineSeconds: 15 }),
    });
    const app = await running(
      shop,
      shop.app({ source: shop.source('overlay') }, { 'update-strategy': 'name' }),
    );
    await shop.release('2.0.0-broken', app);
    const { faults } = await untilImage(
      cluster,
      app,
      /^RolloutFailed: .*Degraded, and Pods still have 1.0.0/,
    );
    expect(await shop.reasons(app)).not.toContain('ImagesUpdated');

    const [, tag, setting] = /add (\S+) to the image's (\S+)$/.exec(faults?.[0]?.fix ?? '') ?? [];
    const annotations = { [`argocd-image-updater.argoproj.io/cart.${setting}`]: tag };
    await cluster.patch(app, { metadata: { annotations } });
    await untilImage(cluster, app, /^Current 1.0.0/);
    await shop.untilDeployed('1.0.0');
  });

  test('an image that a synced Application never gets is a fault, until what keeps it is removed', async ({
    shop,
    cluster,
  }) => {
    const rule = {
      group: 'apps',
      kind: 'Deployment',
      jsonPointers: ['/spec/template/spec/containers/0/image'],
    };
    const app = await running(
      shop,
      shop.app({ source: shop.source('overlay'), ignoreDifferences: [rule] }, GIT),
    );
    await shop.release('1.1.0', app);
    const { faults } = await untilImage(cluster, app, /^ImageNotDeployed: .*its Pods still have 1.0.0/);
    expect(faults?.[0]?.fix).toMatch(/remove .* ignoreDifferences/i);

    await cluster.patch(app, { spec: { ignoreDifferences: null } });
    await cluster.untilEvent(app, 'ImagesUpdated');
  });

  test('the hydrator skips a write to the spec, and the fix deploys it and the next', async ({
    shop,
    cluster,
  }) => {
    const app = await running(shop, shop.app(hydrated(shop), {}));
    await shop.release('1.1.0', app);
    const { faults } = await untilImage(cluster, app, /^ImageNotDeployed/);
    const method = /^Push any commit to the dry source, .* write-back method (\w+)$/.exec(
      faults?.[0]?.fix ?? '',
    )?.[1];

    await shop.git.push({ 'README.md': 'Shop' });
    const annotations = {
      'argocd-image-updater.argoproj.io/write-back-method': method,
      // What a Git webhook does.
      [HYDRATE]: 'normal',
    };
    await cluster.patch(app, { metadata: { annotations } });
    await cluster.untilEvent(app, /ImagesUpdated: .*cart:1.1.0/);
    await shop.release('1.2.0', app);
    await cluster.untilEvent(app, /ImagesUpdated: .*cart:1.2.0/);
  });

  test('a workload that is scaled to zero is skipped, and with force-update it is synced', async ({
    shop,
    cluster,
  }) => {
    await shop.git.push({ 'overlay/cart.yaml': shop.cart(`${shop.image}:1.0.0`, 'red', { replicas: 0 }) });
    shop.registry.push('cart', '1.1.0');
    const app = shop.app({ source: shop.source('overlay') }, {});
    await cluster.apply(app);
    const { message } = await cluster.untilEvent(app, 'ImageNotInUse');

    const setting = /Set (\S+) if/.exec(message)?.[1];
    await cluster.patch(app, {
      metadata: { annotations: { [`argocd-image-updater.argoproj.io/${setting}`]: 'true' } },
    });
    await cluster.untilEvent(app, /ImagesUpdated: .*no Pod shows it/);
    expect(imageOf(await cluster.get(deployment('cart')))).toBe(`${shop.image}:1.1.0`);
  });

  test.for([
    ['with', 'true'],
    ['without', 'false'],
  ] as const)(
    'a new Application %s force-update gets no warning on its way',
    async ([, force], { shop, cluster }) => {
      shop.registry.push('cart', '1.1.0');
      const app = shop.app({ source: shop.source('chart') }, { 'force-update': force });
      await cluster.apply(app);
      await cluster.untilEvent(app, 'ImagesUpdated');
      expect(await shop.reasons(app)).toEqual(['ImagesWritten', 'ImagesUpdated']);
    },
  );
});
