import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LabCloud } from '../../lab/clouds/cloud.ts';
import { serveRegistries } from '../../lab/clouds/registries.ts';
import { type Controller, startController } from '../../lab/controller.ts';
import { KubeClient, kubeconfigOf } from '../../lab/kube-client.ts';
import { StandInRegistry } from '../../lab/stand-in-registry.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { namespace, roleBinding, serviceAccount } from './builders.ts';
import { type LabOptions, labTest } from './fixtures.ts';

export type Provider = 'aws' | 'azure' | 'gcp';

export interface CloudLab {
  cloud: LabCloud;
  /** Serves the images of every cloud's registry. */
  images: StandInRegistry;
  /** Holds `PRINCIPAL REPOSITORY` for each who may pull. */
  readers: Set<string>;
  /** Who Fairlead is in each cloud. */
  own: Record<Provider, string>;
  /** The namespace of Fairlead's service account, `fairlead`. */
  home: string;
  controller: Controller;
  /** A service account with an identity in a cloud, and who it is there. */
  account(provider: Provider, name: string, namespace: string): { object: KubeObject; principal: string };
}

/** A `test` whose controller runs as a service account, on a node of the stand-in clouds. */
export function cloudTest(args: (prefix: string) => readonly string[], options: LabOptions = {}) {
  return labTest({ ...options, controller: false }).extend<{ lab: CloudLab }>({
    lab: [
      async ({ fileLab: { address }, prefix, fileFolder }, use) => {
        const kube = new KubeClient(address);
        const home = `${prefix}-system`;
        const kubeconfig = join(fileFolder, 'kubeconfig');
        await writeFile(
          kubeconfig,
          kubeconfigOf({ ...address, token: await install(kube, home) }, { namespace: home }),
        );
        const cloud = await LabCloud.start(kube);
        await using images = await StandInRegistry.start();
        const readers = new Set<string>();
        serveRegistries(cloud, `http://${images.host}`, (who, repository) =>
          readers.has(`${who} ${repository}`),
        );
        const flags = ['--watch-namespaces', `${prefix}-*`, ...args(prefix)];
        const controller = await startController({ kubeconfig, env: cloud.env, args: flags });
        const own = {
          aws: cloud.aws.nodeRole,
          azure: cloud.azure.nodeIdentity,
          gcp: cloud.google.nodeAccount,
        };
        await use({
          cloud,
          images,
          readers,
          own,
          home,
          controller,
          account: (...parts) => account(cloud, ...parts),
        });
        await controller.stop();
        await cloud.stop();
        kube.close();
      },
      { scope: 'file' },
    ],
  });
}

/** Returns a token of Fairlead's service account, which is an administrator of the cluster. */
async function install(kube: KubeClient, home: string): Promise<string> {
  const binding = roleBinding({ name: 'fairlead', namespace: home }, 'cluster-admin', { name: home });
  await kube.apply(namespace(home));
  await kube.apply(serviceAccount('fairlead', { namespace: home }));
  await kube.apply({ ...binding, kind: 'ClusterRoleBinding' });
  const path = `/api/v1/namespaces/${home}/serviceaccounts/fairlead/token`;
  return String((await kube.request('POST', path, { body: { spec: {} } })).status?.token);
}

function account({ aws, azure, google }: LabCloud, provider: Provider, name: string, home: string) {
  const who = `${home}/${name}`;
  const annotated = (principal: string, annotations: Record<string, string>) => ({
    principal,
    object: serviceAccount(name, { namespace: home, annotations }),
  });
  if (provider === 'aws') {
    const role = `arn:aws:iam::123456789012:role/${home}-${name}`;
    aws.trust(role, who);
    return annotated(role, { 'eks.amazonaws.com/role-arn': role });
  }
  if (provider === 'azure') {
    const clientId = azure.register({ account: who });
    return annotated(clientId, {
      'azure.workload.identity/tenant-id': azure.tenantId,
      'azure.workload.identity/client-id': clientId,
    });
  }
  const email = `${home}-${name}@lab.iam.gserviceaccount.com`;
  google.trust(email, who);
  return annotated(email, { 'iam.gke.io/gcp-service-account': email });
}
