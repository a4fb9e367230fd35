import { application, argoCrds } from '../../../lab/argocd.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { storedCondition } from '../../../src/runtime/status.ts';
import {
  ARGO,
  imageUpdater,
  inArgo,
  parametersOf,
  untilParameter,
} from '../../controllers/argocd/support.ts';
import { imageUpdaterCrd, imageUpdaterInstallation } from '../../support/image-updater.ts';
import { expect, labTest, manifest, ref, runCommand } from '../../support/index.ts';
import { IMAGE, podOf, runIn } from './support.ts';

const crd = imageUpdaterCrd('1.3.0');
const test = labTest({ controller: false, privateCluster: { crds: async () => [...argoCrds, crd] } });

test('Fairlead takes over from Image Updater, never writes beside it, and outlasts its removal', async ({
  cluster,
  folder,
  startController,
}) => {
  await using registry = await StandInRegistry.start();
  const image = `${registry.host}/cart`;
  registry.push('cart', '1.1.0');
  const app = (name: string, annotations = {}, namespace = ARGO) =>
    application(name, {
      namespace,
      annotations: { 'image-list': `cart=${image}`, ...annotations },
      running: [`${image}:1.0.0`],
    });
  const [shop, unselected] = [app('shop'), app('unselected')];
  const broken = [
    app('shop-a', { 'update-strategy': 'newest' }),
    app('shop-b', { 'pull-secret': 'env:LOGIN' }),
  ];
  const [theirs, config] = imageUpdaterInstallation('v1.3.0', { replicas: 1, config: { interval: '1h' } });
  const updater = imageUpdater('shops', {
    applicationRefs: [{ namePattern: 'shop*', useAnnotations: true }],
  });
  await inArgo(
    cluster,
    manifest('v1', 'ServiceAccount', 'updater', {}),
    theirs,
    config,
    updater,
    shop,
    unselected,
    ...broken,
  );
  const storedCrd = await cluster.get(crd);
  const install = (...args: string[]) => runIn(cluster, 'install', IMAGE, '--controllers=argocd', ...args);
  const scale = async (replicas: number) => {
    await cluster.patch(theirs, { spec: { replicas } });
    await cluster.until(theirs, ({ status }) => (status?.replicas ?? 0) === replicas);
  };

  const checked = await install('--dry-run', '--unset=application-namespaces');
  expect(checked.code).toBe(1);
  expect(checked.stdout).toMatch(/^StillRunning: Deployment\/argocd\/updater/m);
  expect(checked.stdout).toMatch(/^UpdatesWiden: .* would update Application\/argocd\/unselected\. /m);
  expect(checked.stdout).toMatch(/^InvalidSpec: Application\/argocd\/shop-a: "newest" is not/m);
  expect(checked.stdout).toMatch(/^AccessDenied: Application\/argocd\/shop-b: .*--argocd-allow-credentials/m);

  await scale(0);
  const installed = await install();
  expect(installed).toMatchObject({ code: 0 });
  expect(installed.stdout).toContain('Adopted from Image Updater: --watch-namespaces=argocd');

  // A parent Application has started it again.
  await scale(1);
  const pod = await podOf(cluster, ref('Deployment', 'fairlead', 'fairlead-system'), folder);
  const { daemon } = await startController(pod);
  const standbys = () => daemon.log().split('so Fairlead stands by for each Application').length - 1;
  await expect.poll(standbys).toBe(1);
  const untilReported = (reason: string) =>
    cluster.until(
      ref('ApplicationReport', 'shop', ARGO),
      (one) => storedCondition(one, 'Ready')?.reason === reason,
    );
  await untilReported('StandingBy');
  expect([registry.requests, parametersOf(await cluster.get(shop))]).toEqual([[], {}]);
  expect((await runIn(cluster, 'get', 'applications', '-n', ARGO)).stderr).toContain('Fairlead stands by');
  await scale(0);
  await untilParameter(cluster, shop, 'image.tag', '1.1.0');
  await untilReported('Progressing');
  await scale(1);
  const asked = await runIn(cluster, 'reconcile', 'application', 'shop', '-n', ARGO);
  expect(asked.code).toBe(1);
  expect(asked.stdout + asked.stderr).toContain('Have the Deployment argocd/updater scaled to zero');
  await cluster.apply(app('shop-c'));

  const [, removal = ''] = /"kubectl ([^"]+ delete [^"]+)"/.exec(installed.stdout) ?? [];
  await runCommand('kubectl', ['--kubeconfig', cluster.kubeconfig, ...removal.split(' ')]);
  await untilParameter(cluster, app('shop-c'), 'image.tag', '1.1.0');
  expect(parametersOf(await cluster.get(unselected))).toEqual({});
  expect((await cluster.get(crd)).spec).toEqual(storedCrd.spec);
  expect(await cluster.get(ref('ImageUpdater', 'shops', ARGO))).toMatchObject({ spec: updater.spec });
});

test("a tenant's imitation of Image Updater stops only that tenant's updates", async ({
  cluster,
  startController,
}) => {
  await using registry = await StandInRegistry.start();
  const image = `${registry.host}/cart`;
  registry.push('cart', '1.1.0');
  const team = await cluster.addNamespace('team');
  const app = (namespace: string) =>
    application('shop', { namespace, annotations: { 'image-list': image }, running: [`${image}:1.0.0`] });
  const [own, other] = [app(team), app(cluster.namespace)];
  await cluster.apply(...imageUpdaterInstallation('v0.18.0', { namespace: team, replicas: 1 }), own, other);
  const { daemon } = await startController({ args: ['--controllers=argocd', '--application-namespaces=*'] });
  await untilParameter(cluster, other, 'image.tag', '1.1.0');
  expect(daemon.log()).toContain(`stands by for each Application and ImageUpdater in ${team}"`);
  expect(parametersOf(await cluster.get(own))).toEqual({});
});
