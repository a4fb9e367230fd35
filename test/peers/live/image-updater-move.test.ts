import { argoCrds } from '../../../lab/argocd.ts';
import { imageUpdaterReleases } from '../../../lab/peers/image-updater.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { IMAGE, runIn } from '../../cli/install/support.ts';
import { ARGO, imageUpdater, inArgo } from '../../controllers/argocd/support.ts';
import { expect, labTest, namespace } from '../../support/index.ts';

const test = labTest({ controller: false, privateCluster: { crds: async () => argoCrds } });

const isClusterScoped = ({ kind }: KubeObject) => /^(?:Cluster|Namespace$|CustomResource)/.test(kind);

test.for(imageUpdaterReleases('install'))(
  'the stock installation of Image Updater %s is adopted with no finding, and its removal keeps the ImageUpdaters',
  async ([, manifests], { cluster }) => {
    const objects = manifests.map((one) =>
      isClusterScoped(one) ? one : { ...one, metadata: { namespace: ARGO, ...one.metadata } },
    );
    const [theirs] = objects.filter(({ kind }) => kind === 'Deployment') as [KubeObject];
    await cluster.apply(namespace(ARGO), ...objects);
    const install = (...args: string[]) =>
      runIn(cluster, 'install', IMAGE, '--controllers=argocd', '--json', ...args);
    expect(JSON.parse((await install()).stdout).findings).toMatchObject([{ reason: 'StillRunning' }]);

    await cluster.patch(theirs, { spec: { replicas: 0 } });
    await cluster.until(theirs, ({ status }) => !status?.replicas);
    expect(JSON.parse((await install()).stdout)).toMatchObject({
      findings: [],
      warnings: [],
      adopted: { args: expect.arrayContaining([expect.stringMatching(/^--application-namespaces=/)]) },
      summary: expect.stringContaining(`delete deployment ${theirs.metadata.name}"`),
    });

    const crd = await cluster.get({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'imageupdaters.argocd-image-updater.argoproj.io' },
    });
    const updater = imageUpdater('shop', {
      ...(JSON.stringify(crd.spec).includes('"namespace":') && { namespace: ARGO }),
      applicationRefs: [{ namePattern: 'shop', images: [{ alias: 'cart', imageName: '127.0.0.1:1/cart' }] }],
    });
    await inArgo(cluster, updater);
    for (const one of objects.filter(({ kind }) => !/^(?:Namespace|CustomResourceDefinition)$/.test(kind)))
      await cluster.delete(one);
    expect(await runIn(cluster, 'install')).toMatchObject({ code: 0 });
    expect(await cluster.names('ImageUpdater', ARGO)).toEqual(['shop']);

    await runIn(cluster, 'uninstall');
    await cluster.delete(crd);
    await cluster.untilGone(crd);
  },
);
