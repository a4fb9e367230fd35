import { onTestFinished } from 'vitest';
import { chartFiles } from '../../../lab/charts.ts';
import { installCrds } from '../../../lab/controller.ts';
import { controllerSpec, FLUX_NAMESPACE, fluxManifests } from '../../../lab/peers/flux-installation.ts';
import { fluxInstance, operatorCrds, prepareFluxOperator } from '../../../lab/peers/flux-operator.ts';
import { untilStandingBy } from '../../cli/run/support.ts';
import { PAUSE } from '../../controllers/operator/support.ts';
import {
  expect,
  gitRepository,
  helmRelease,
  kustomization,
  manifest,
  namespace,
  serviceAccount,
} from '../../support/index.ts';
import {
  documentedCommands,
  inFlux,
  migrate,
  onEmptyCluster,
  root,
  runPods,
  shell,
  survivors,
  untilDone,
} from './migration.ts';
import { Shop } from './shop.ts';

const CONTROLLERS = ['source-controller', 'kustomize-controller', 'helm-controller'] as const;

const shopSync = (url: string) => [
  gitRepository('shop', url),
  kustomization('shop', { path: 'shop', wait: true }),
];

onEmptyCluster()(
  'a Flux that manages itself is removed, and every workload keeps its UID',
  async ({ cluster, git, folder, startController }) => {
    const components = Object.values(await fluxManifests(CONTROLLERS)).flat();
    const sync = [gitRepository('flux-system', git.url, {}, inFlux), root];
    const shop = new Shop(cluster, git, ['web']);
    await git.push({
      'cluster/flux-system/gotk-components.yaml': components,
      'cluster/flux-system/gotk-sync.yaml': sync,
      'cluster/flux-system/kustomization.yaml': { resources: ['gotk-components.yaml', 'gotk-sync.yaml'] },
      'cluster/shop.yaml': shopSync(git.url),
    });
    await installCrds(
      cluster.kube,
      components.filter(({ kind }) => kind === 'CustomResourceDefinition'),
    );
    await cluster.applyAs('flux', ...components, ...sync);
    const { running } = await runPods(cluster, CONTROLLERS);
    await shop.release('1.0.0');
    await untilDone(cluster, kustomization('shop'));
    const before = await survivors(cluster);

    const { stdout } = await migrate({ cluster, folder, startController });
    await cluster.reconcile(root);
    expect(running()).toEqual([]);

    const revision = await git.push({
      'cluster/flux-system/gotk-components.yaml': null,
      'cluster/flux-system/kustomization.yaml': { resources: ['gotk-sync.yaml'] },
    });
    await cluster.untilReady(root, { revision });
    await expect
      .poll(() => cluster.names('Service', FLUX_NAMESPACE))
      .toEqual(['notification-controller', 'webhook-receiver']);
    const printed = /"(kubectl -n flux-system delete deployment .*)"/.exec(stdout)?.[1];
    await shell(
      cluster,
      folder,
      `${printed} --dry-run=server\n${documentedCommands('After `flux bootstrap`')}`,
    );
    expect(printed?.split(' ').slice(5)).toEqual(CONTROLLERS.toSorted());
    expect(await cluster.names('Deployment', FLUX_NAMESPACE)).toEqual([]);

    await cluster.reconcile(root);
    expect(await survivors(cluster)).toEqual(before);
    await shop.release('2.0.0');
    await shop.expectHistory(['superseded', 'deployed']);
  },
);

onEmptyCluster()(
  'the Flux Operator and its Flux are removed, and every workload keeps its UID',
  async ({ cluster, git, folder, startController }) => {
    const pod = manifest(
      'apps/v1',
      'Deployment',
      'flux-operator',
      { spec: controllerSpec('flux-operator') },
      inFlux,
    );
    const chart = { chart: 'flux-operator', sourceRef: { kind: 'GitRepository', name: 'flux-system' } };
    const release = helmRelease('flux-operator', { chart: { spec: chart } }, inFlux);
    const sync = {
      kind: 'GitRepository',
      url: git.url,
      ref: 'refs/heads/main',
      path: 'cluster',
      interval: '1h',
    };
    const instance = fluxInstance(CONTROLLERS, { sync });
    const shop = new Shop(cluster, git, ['web']);
    await git.push({
      ...chartFiles({ name: 'flux-operator', version: '1.0.0', files: { 'templates/pod.yaml': pod } }),
      'cluster/operator.yaml': [release, instance],
      'cluster/shop.yaml': shopSync(git.url),
    });
    const operator = await prepareFluxOperator(cluster.kubeconfig, CONTROLLERS);
    onTestFinished(operator.stop);
    await installCrds(cluster.kube, operatorCrds);
    await cluster.apply(namespace(FLUX_NAMESPACE), serviceAccount('flux-operator', inFlux), pod, instance);
    const { running } = await runPods(cluster, CONTROLLERS, [['flux-operator', operator.daemon]]);
    for (const object of [instance, root, release]) await untilDone(cluster, object);
    await shop.release('1.0.0');
    await untilDone(cluster, kustomization('shop'));
    const before = await survivors(cluster);

    await shell(cluster, folder, documentedCommands('From the Flux Operator'));
    const { controller } = await migrate({ cluster, folder, startController });
    await cluster.reconcile(root);
    expect(running()).toEqual(['flux-operator']);

    // Someone resumes the FluxInstance by mistake while Fairlead is down, and the operator starts Flux.
    await controller.daemon.stop();
    await cluster.patch(instance, { metadata: { annotations: { [PAUSE]: null } } });
    await untilDone(cluster, instance);
    await expect.poll(running).toHaveLength(4);
    await controller.daemon.start();
    await untilStandingBy(controller, { GitRepository: 2, Kustomization: 2, HelmChart: 2, HelmRelease: 2 });
    await shell(cluster, folder, documentedCommands('From the Flux Operator'));
    await shell(cluster, folder, documentedCommands('Migrating from Flux, and back'));
    await untilStandingBy(controller, {});

    await shell(cluster, folder, documentedCommands('After the Flux Operator'));
    await git.push({ 'cluster/operator.yaml': release });
    await cluster.untilGone(instance);
    await git.push({ 'cluster/operator.yaml': null });
    await cluster.untilGone(release);
    for (const kind of ['Deployment', 'FluxInstance', 'HelmRelease'])
      expect(await cluster.names(kind, FLUX_NAMESPACE)).toEqual([]);

    await cluster.reconcile(root);
    expect(await survivors(cluster)).toEqual(before);
    await shop.release('2.0.0');
    await shop.expectHistory(['superseded', 'deployed']);
    expect(running()).toEqual([]);
  },
);
