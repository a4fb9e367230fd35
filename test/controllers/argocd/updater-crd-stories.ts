import { application, argoCrds } from '../../../lab/argocd.ts';
import { installCrds } from '../../../lab/controller.ts';
import type { LiveObject } from '../../../lab/kube-client.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { crdOf } from '../../../src/api/crd.ts';
import { ImageUpdater } from '../../../src/api/image-updater.ts';
import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { conditionIn, expect, labTest } from '../../support/index.ts';
import { grant, imageUpdater, ownCrds, parametersOf, untilParameter } from './support.ts';

const hasReady = (reason: string) => (live: LiveObject) => conditionIn(live, 'Ready')?.reason === reason;

function hasNamespaceField(crd: KubeObject): boolean {
  const [version] = valueAt(crd.spec, 'versions') as unknown[];
  return (
    valueAt(version, 'schema', 'openAPIV3Schema', 'properties', 'spec', 'properties', 'namespace') !==
    undefined
  );
}

/** `releases` are Image Updater's versions, each with its CRD. */
export function updaterCrdStories(releases: ReadonlyArray<readonly [string, KubeObject]>): void {
  const test = labTest({
    controller: false,
    privateCluster: {
      controllerManager: false,
      crds: async () => [...argoCrds, ...(await ownCrds('grants')), ...(await ownCrds('applicationreports'))],
    },
  });

  test.for(releases)(
    'an ImageUpdater works on the CRD of %s',
    async ([, crd], { cluster, startController }) => {
      // A new CRD takes effect at once, whereas a changed one does so a moment later.
      if (
        (await cluster.kube.list({ kind: crd.kind })).some(
          ({ metadata }) => metadata.name === crd.metadata.name,
        )
      ) {
        await cluster.delete(crd);
        await cluster.untilGone(crd);
      }
      await installCrds(cluster.kube, [crd]);
      await using registry = await StandInRegistry.start();
      const image = `${registry.host}/cart`;
      for (const tag of ['1.1.0', 'zulu']) registry.push('cart', tag);
      const [home, other] = [cluster.namespace, await cluster.addNamespace('other')];
      const app = (name: string, namespace: string) =>
        application(name, { namespace, running: [`${image}:1.0.0`] });
      const updater = (name: string, namespace: string) =>
        imageUpdater(name, {
          ...(hasNamespaceField(crd) && { namespace }),
          // Each inner block gets the CRD's defaults, and Image Updater then goes by those.
          commonUpdateSettings: { updateStrategy: 'alphabetical' },
          applicationRefs: [
            {
              namePattern: name,
              writeBackConfig: { method: 'argocd', gitConfig: { branch: 'main' } },
              images: [{ alias: 'cart', imageName: image, commonUpdateSettings: { ignoreTags: ['dev-*'] } }],
            },
          ],
        });
      const [shop, own] = [app('shop', home), updater('shop', home)];
      await cluster.apply(shop, own);
      await startController({ args: ['--controllers=argocd'] });
      await untilParameter(cluster, shop, 'image.tag', '1.1.0');
      await cluster.until(own, (live) => conditionIn(live, 'Ready')?.status === 'True');
      if (!hasNamespaceField(crd)) return;

      const [theirs, namesake, reaching] = [app('blog', other), app('blog', home), updater('blog', other)];
      await cluster.apply(theirs, namesake, reaching);
      const refused = await cluster.until(reaching, hasReady('AccessDenied'));
      expect(conditionIn(refused, 'Ready')?.message).toContain(`spec.namespace is ${other}`);
      expect(parametersOf(await cluster.get(theirs))).toEqual({});

      await installCrds(cluster.kube, [crdOf(ImageUpdater)]);
      await cluster.apply(grant(other, home, { kind: 'Application', name: 'blog', access: 'write' }));
      await untilParameter(cluster, theirs, 'image.tag', '1.1.0');
      const done = await cluster.until(reaching, (live) => conditionIn(live, 'Ready')?.status === 'True');
      expect(done.spec).toMatchObject(refused.spec as object);
      expect(parametersOf(await cluster.get(namesake))).toEqual({});
    },
  );
}
