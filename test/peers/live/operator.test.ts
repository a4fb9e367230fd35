/** Fairlead beside the real Flux Operator, whose FluxInstance is paused. */
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { installCrds } from '../../../lab/controller.ts';
import { controllerSpec, FLUX_NAMESPACE } from '../../../lab/peers/flux-installation.ts';
import { fluxInstance, operatorCrds, prepareFluxOperator } from '../../../lab/peers/flux-operator.ts';
import { listAt, textAt, valueAt } from '../../../src/base/json.ts';
import { runIn } from '../../cli/install/support.ts';
import { serve } from '../../clients/http/serve.ts';
import { alert, jsonIn, provider, receiver, standInServer } from '../../controllers/notification/support.ts';
import { OPERATOR_API, PAUSE, resourceSet } from '../../controllers/operator/support.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  inNamespace,
  kustomization,
  manifest,
  namespace,
  ref,
  secret,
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
  untilDone,
} from './migration.ts';

const CONTROLLERS = ['source-controller', 'kustomize-controller', 'notification-controller'] as const;
const source = ref('GitRepository', 'flux-system', FLUX_NAMESPACE);

/** Stands in for the cluster's DNS and its Services. `pods` has the loopback URL behind each label value. */
async function serviceProxy(cluster: Cluster, pods: Map<string, string>): Promise<string> {
  const resolve = async (host: string): Promise<string | undefined> => {
    const [, name, place] = /^([^.]+)\.([^.]+)\.svc\.cluster\.local\.?$/.exec(host) ?? [];
    const spec = name && (await cluster.find(ref('Service', name, place)))?.spec;
    if (textAt(spec, 'type') === 'ExternalName') return resolve(textAt(spec, 'externalName'));
    if (valueAt(listAt(spec, 'ports')[0], 'port') !== 80) return undefined;
    return pods.get(textAt(spec, 'selector', 'app') || textAt(listAt(spec, 'ports')[0], 'targetPort'));
  };
  const { url } = await serve(async (request, response) => {
    const [pod, body] = [await resolve(request.headers.host ?? ''), await text(request)];
    const reply = pod && (await fetch(pod, { method: request.method, body }).catch(() => undefined));
    response.writeHead(reply ? reply.status : 502).end();
  });
  return url;
}

onEmptyCluster()(
  "a ResourceSet's tenants are deployed by Fairlead, its events reach an Alert, and Flux stays stopped until it is resumed",
  async ({ cluster, git, folder, startController }) => {
    const chat = await standInServer();
    const sync = {
      kind: 'GitRepository',
      url: git.url,
      ref: 'refs/heads/main',
      path: 'cluster',
      interval: '1h',
    };
    const instance = fluxInstance(CONTROLLERS, { sync });
    const pod = manifest(
      'apps/v1',
      'Deployment',
      'flux-operator',
      { spec: controllerSpec('flux-operator') },
      inFlux,
    );
    const region = (name: string) =>
      manifest(
        OPERATOR_API,
        'ResourceSetInputProvider',
        'extra',
        { spec: { type: 'Static', defaultValues: { tenant: 'extra', region: name } } },
        inFlux,
      );
    const tenantApp = kustomization(
      '<< inputs.tenant >>',
      {
        sourceRef: { kind: 'GitRepository', name: 'flux-system' },
        path: 'tenant',
        postBuild: { substitute: { tenant: '<< inputs.tenant >>', region: '<< inputs.region >>' } },
      },
      inFlux,
    );
    const tenants = (...names: string[]) =>
      resourceSet(
        'tenants',
        {
          dependsOn: [
            { apiVersion: OPERATOR_API, kind: 'FluxInstance', name: 'flux', ...inFlux, ready: true },
          ],
          inputs: names.map((tenant) => ({ tenant, region: 'north' })),
          inputsFrom: [{ apiVersion: OPERATOR_API, kind: 'ResourceSetInputProvider', name: 'extra' }],
          resources: [tenantApp],
        },
        inFlux,
      );
    const hook = receiver('hook', 'generic', [
      { apiVersion: OPERATOR_API, kind: 'ResourceSetInputProvider', name: 'extra' },
    ]);
    const notifications = [
      provider('chat', 'generic', { address: chat.url }),
      alert('chat', [{ kind: 'ResourceSet', name: '*' }]),
      secret('token', { token: 'a-token' }),
      hook,
    ].map((object) => inNamespace(object, FLUX_NAMESPACE));
    await git.push({
      'cluster/operator.yaml': [pod, instance],
      'cluster/notifications.yaml': notifications,
      'cluster/tenants.yaml': [region('north'), tenants('shop')],
      'tenant/settings.yaml': configMap(`\${tenant}`, { region: `\${region}` }),
    });
    const pods = new Map<string, string>();
    const operator = await prepareFluxOperator(
      cluster.kubeconfig,
      CONTROLLERS,
      await serviceProxy(cluster, pods),
    );
    onTestFinished(operator.stop);
    await installCrds(cluster.kube, operatorCrds);
    await cluster.apply(namespace(FLUX_NAMESPACE), serviceAccount('flux-operator', inFlux), pod, instance);
    const { flux, running } = await runPods(cluster, CONTROLLERS, [['flux-operator', operator.daemon]]);
    pods.set('notification-controller', flux.urls.events);
    const untilHeard = (words: string) =>
      expect.poll(() => chat.calls.map((call) => jsonIn(call).message).join('\n')).toContain(words);
    for (const object of [instance, root, tenants()]) await untilDone(cluster, object);
    await expect.poll(() => cluster.names('ConfigMap')).toEqual(['extra', 'shop']);
    const rootBefore = await cluster.get(root);

    await shell(cluster, folder, documentedCommands('From the Flux Operator'));
    const { controller } = await migrate({ cluster, folder, startController });
    pods.set('events', controller.urls.events);
    const generations = async () =>
      (await cluster.list('Deployment', FLUX_NAMESPACE)).map(({ metadata }) => metadata.generation);
    const stopped = await generations();
    await cluster.until(instance, (live) => conditionIn(live, 'Ready')?.reason === 'Paused');
    expect((await cluster.get(root)).metadata.generation).toBe(rootBefore.metadata.generation);

    await git.push({ 'cluster/tenants.yaml': [region('south'), tenants('blog')] });
    await expect.poll(() => cluster.names('ConfigMap')).toEqual(['blog', 'extra']);
    await cluster.until(configMap('extra'), (live) => valueAt(live, 'data', 'region') === 'south');
    await untilHeard('Kustomization/flux-system/blog created');

    const webhookPath = valueAt(
      await cluster.untilReady(inNamespace(hook, FLUX_NAMESPACE)),
      'status',
      'webhookPath',
    );
    expect((await fetch(controller.urls.receiver + webhookPath, { method: 'POST' })).status).toBe(200);
    await cluster.until(region(''), ({ status }) => valueAt(status, 'lastHandledReconcileAt') !== undefined);

    await git.push({
      'cluster/operator.yaml': [pod, fluxInstance(CONTROLLERS, { sync: { ...sync, interval: '2h' } })],
    });
    await cluster.until(source, ({ spec }) => valueAt(spec, 'interval') === '2h');
    await operator.daemon.restart();
    await cluster.requestReconcile(instance);
    await cluster.until(instance, ({ status }) => valueAt(status, 'lastHandledReconcileAt') !== undefined);
    expect([running(), await generations()]).toEqual([['flux-operator'], stopped]);

    // The way back.
    await controller.daemon.stop('SIGTERM');
    expect(await runIn(cluster, 'uninstall')).toMatchObject({ code: 0 });
    await cluster.patch(ref('Deployment', 'source-controller', FLUX_NAMESPACE), { spec: { replicas: 1 } });
    await cluster.until(source, ({ status }) => {
      const url = textAt(status, 'artifact', 'url');
      return url !== '' && !url.startsWith(`${controller.urls.storage}/`);
    });
    await cluster.patch(instance, { metadata: { annotations: { [PAUSE]: null } } });
    await expect.poll(running).toHaveLength(4);
    await cluster.until(instance, (live) => conditionIn(live, 'Ready')?.reason === 'ReconciliationSucceeded');
    await git.push({ 'cluster/tenants.yaml': [region('south'), tenants('blog', 'wiki')] });
    await expect.poll(() => cluster.names('ConfigMap')).toEqual(['blog', 'extra', 'wiki']);
    await untilHeard('Kustomization/flux-system/wiki created');
  },
);
