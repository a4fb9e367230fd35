import { application, argoCrds } from '../../../lab/argocd.ts';
import { LabCloud } from '../../../lab/clouds/cloud.ts';
import { registryHosts, serveRegistries } from '../../../lab/clouds/registries.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { expect, labTest, toYaml } from '../../support/index.ts';
import { ownCrds, parametersOf, untilParameter } from './support.ts';

const test = labTest({
  controller: false,
  privateCluster: {
    controllerManager: false,
    crds: async () => [...argoCrds, ...(await ownCrds('applicationreports'))],
  },
});

test("registries.conf lends Fairlead's identity in each cloud to the Applications that it names, and to no other", async ({
  cluster,
  namespace,
  startController,
  onTestFinished,
}) => {
  const cloud = await LabCloud.start();
  onTestFinished(() => cloud.stop());
  await using images = await StandInRegistry.start();
  const own = [cloud.aws.nodeRole, cloud.azure.nodeIdentity, cloud.google.nodeAccount];
  serveRegistries(cloud, `http://${images.host}`, (principal) => own.includes(principal));
  for (const name of ['shop/cart', 'bank/ledger']) images.push(name, '1.1.0');
  const providers = ['aws', 'azure', 'gcp'] as const;
  const registries = providers.map((provider) => ({
    name: provider,
    prefix: `${registryHosts[provider]}/shop`,
    api_url: `https://${registryHosts[provider]}`,
    provider,
    namespaces: [namespace],
    projects: 'shop-*',
  }));
  const conf = await cloud.writeFile('registries.conf', toYaml({ registries }));
  const argoNamespace = await cluster.addNamespace('argocd');
  await startController({
    env: cloud.env,
    args: [
      '--controllers=argocd',
      '--multi-tenant',
      `--argocd-namespace=${argoNamespace}`,
      '--application-namespaces=*',
      `--registries-conf-path=${conf}`,
    ],
  });
  const following = (name: string, image: string, options = {}) =>
    application(name, {
      project: 'shop-eu',
      annotations: { 'image-list': image },
      running: [`${image}:1.0.0`],
      ...options,
    });

  const allowed = providers.map((provider) => following(provider, `${registryHosts[provider]}/shop/cart`));
  const project = (name: string, sourceNamespaces: string[]) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name, namespace: argoNamespace },
    spec: { sourceNamespaces },
  });
  await cluster.apply(project('shop-eu', [namespace]), project('shop-us', ['shop-us']), ...allowed);
  for (const app of allowed) await untilParameter(cluster, app, 'image.tag', '1.1.0');

  // The login and the list of tags are both cached by now.
  const cart = `${registryHosts.aws}/shop/cart`;
  const refused = [
    [
      following('elsewhere', cart, { namespace: await cluster.addNamespace('other') }),
      /401.*allow the namespace .*-other/,
    ],
    [following('project', cart, { project: 'bank' }), /401.*the project bank/],
    [following('foreign-project', cart, { project: 'shop-us' }), /401.*spec.sourceNamespaces/],
    [following('no-project', cart, { project: 'shop-none' }), /401.*spec.sourceNamespaces/],
    [following('path', `${registryHosts.aws}/bank/ledger`), /401.*a provider in registries.conf/],
    [
      following('asks', cart, { annotations: { 'image-list': cart, 'pull-secret': 'provider:aws' } }),
      /unknown format/,
    ],
  ] as const;
  await cluster.apply(...refused.map(([app]) => app));
  for (const [app, message] of refused) {
    await cluster.untilEvent(app, message);
    expect(parametersOf(await cluster.get(app))).toEqual({});
  }
  expect(images.requests.filter((request) => request.includes('ledger'))).toEqual([]);
});
