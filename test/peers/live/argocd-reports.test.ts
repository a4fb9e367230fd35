import { describe } from 'vitest';
import { ARGO_NAMESPACE } from '../../../lab/peers/argocd.ts';
import { listAt, textAt, valueAt } from '../../../src/base/json.ts';
import { inNamespace, type KubeObject } from '../../../src/base/objects.ts';
import { untilImage } from '../../controllers/argocd/image-states.ts';
import { configMap, expect, fairlead, manifest, ref } from '../../support/index.ts';
import { besideArgo, type Shop } from './argocd-shop.ts';

const test = besideArgo(['applicationSets']);

const report = ref('ApplicationReport', 'shop');
const child = (shop: Shop) => shop.app({ source: shop.source('overlay') }, { 'write-back-method': 'git' });

async function run({ cluster }: Shop, command: string): Promise<void> {
  const args = [command, 'application', 'shop', '-n', cluster.namespace, '--kubeconfig', cluster.kubeconfig];
  expect(await fairlead(args)).toMatchObject({ code: 0 });
}

/** `sync` has the Application's owner write it again, which is when an annotation would be lost. */
async function suspendsAndResumes(shop: Shop, app: KubeObject, sync: () => Promise<unknown>): Promise<void> {
  const { cluster, git, registry } = shop;
  await untilImage(cluster, app, /^Current 1.0.0/);
  await run(shop, 'suspend');
  await sync();
  const head = await git.head();
  registry.push('cart', '1.1.0');
  const token = await cluster.requestReconcile(report);
  const { status } = await cluster.until(report, (live) =>
    listAt(live.status, 'handledRequests').includes(token),
  );
  expect([status?.suspendedBy, await git.head()]).toEqual(['ApplicationReport', head]);

  await run(shop, 'resume');
  await shop.untilDeployed('1.1.0');
  await untilImage(cluster, app, /^Current 1.1.0/);
}

describe.concurrent('a report holds a suspension, and its owners leave it alone', () => {
  test('under a parent that prunes and replaces', async ({ shop, cluster, git }) => {
    const app = child(shop);
    const syncPolicy = { automated: { prune: true, selfHeal: true }, syncOptions: ['Replace=true'] };
    const root = inNamespace(
      shop.app({ source: shop.source('apps'), syncPolicy }, undefined, cluster.name('root')),
      ARGO_NAMESPACE,
    );
    const publish = async (files: Parameters<typeof git.push>[0]) => {
      const commit = await git.push(files);
      await shop.refresh(root);
      const isSynced = ({ status }: KubeObject) =>
        valueAt(status, 'sync', 'revision') === commit && valueAt(status, 'sync', 'status') === 'Synced';
      const { status } = await cluster.until(root, isSynced);
      return listAt(status, 'resources').map((one) => textAt(one, 'kind'));
    };
    await git.push({ 'apps/shop.yaml': app, 'apps/other.yaml': configMap('other') });
    await cluster.apply(root);
    const { uid } = (await cluster.until(report)).metadata;

    await suspendsAndResumes(shop, app, async () => {
      const labelled = { ...app, metadata: { ...app.metadata, labels: { tier: 'web' } } };
      expect((await publish({ 'apps/shop.yaml': labelled })).sort()).toEqual(['Application', 'ConfigMap']);
    });
    expect((await cluster.get(report)).metadata.uid).toBe(uid);

    expect(await publish({ 'apps/shop.yaml': null })).toEqual(['ConfigMap']);
    await cluster.untilGone(app);
    await cluster.untilGone(report);
  });

  test('under an ApplicationSet', async ({ shop, cluster }) => {
    const app = child(shop);
    const set = (labels: object) =>
      manifest('argoproj.io/v1alpha1', 'ApplicationSet', 'shops', {
        spec: {
          generators: [{ list: { elements: [{}] } }],
          template: { metadata: { ...app.metadata, labels }, spec: app.spec },
        },
      });
    await cluster.apply(set({}));
    await suspendsAndResumes(shop, app, async () => {
      await cluster.apply(set({ tier: 'web' }));
      await cluster.until(app, ({ metadata }) => metadata.labels?.tier === 'web');
    });

    await cluster.delete(set({}));
    await cluster.untilGone(app);
    await cluster.untilGone(report);
  });
});
