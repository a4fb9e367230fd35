/** EKS, AKS and GKE. Each describes a cluster and checks its tokens, and the lab's API server does the rest. */
import { randomUUID } from 'node:crypto';
import { randomName } from '../keys.ts';
import { type KubeAccess, kubeconfigOf } from '../kube-client.ts';
import type { LabCloud } from './cloud.ts';
import { bearerOf, type CloudRequest, forward, Refusal } from './server.ts';
import { signedParts } from './sigv4.ts';

export interface ManagedCluster {
  /** Its ARN, resource ID or resource name. */
  cluster: string;
  address: string;
}

type Control = ManagedCluster & { userOf(request: CloudRequest): string };

const clouds = {
  aws({ server, aws, ca }: LabCloud, name: string): Control {
    const address = `https://${name}.gr7.eu-west-1.eks.amazonaws.com`;
    server.serve(/^eks\.eu-west-1\.amazonaws\.com$/, (request) => {
      if (request.url.pathname !== `/clusters/${name}`) return undefined;
      aws.principalOf(request, 'eks');
      return { body: { cluster: { name, endpoint: address, certificateAuthority: { data: btoa(ca) } } } };
    });
    const userOf = (request: CloudRequest) => {
      const url = new URL(
        Buffer.from(bearerOf(request).replace(/^k8s-aws-v1\./, ''), 'base64url').toString(),
      );
      const call = {
        method: 'GET',
        url,
        headers: { host: url.host, 'x-k8s-aws-id': name },
        body: Buffer.alloc(0),
      };
      const isForCluster =
        url.host === 'sts.eu-west-1.amazonaws.com' &&
        url.searchParams.get('Action') === 'GetCallerIdentity' &&
        Number(url.searchParams.get('X-Amz-Expires') ?? Number.NaN) <= 900 &&
        signedParts(call).signedHeaders.includes('x-k8s-aws-id');
      if (!isForCluster) throw new Refusal(401, { message: 'Unauthorized' });
      return aws.principalOf(call, 'sts');
    };
    return { cluster: `arn:aws:eks:eu-west-1:123456789012:cluster/${name}`, address, userOf };
  },

  azure({ server, azure, ca }: LabCloud, name: string): Control {
    const address = `https://${name}.hcp.westeurope.azmk8s.io`;
    const cluster = `/subscriptions/${randomUUID()}/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/${name}`;
    server.serve(/^management\.azure\.com$/, (request) => {
      const { method, url } = request;
      if (!url.pathname.startsWith(cluster) || !url.searchParams.has('api-version')) return undefined;
      azure.principalOf(request, 'https://management.core.windows.net/');
      const call = `${method} ${url.pathname.slice(cluster.length)}`;
      if (call === 'GET ') return { body: { properties: { aadProfile: { managed: true } } } };
      if (call !== 'POST /listClusterUserCredential') return undefined;
      const value = btoa(kubeconfigOf({ server: `${address}:443`, ca, token: 'unused' }));
      return { body: { kubeconfigs: [{ name: 'clusterUser', value }] } };
    });
    return {
      cluster,
      address,
      userOf: (request) => azure.principalOf(request, '6dae42f8-4368-4678-94ff-3960e28e3630'),
    };
  },

  gcp({ server, google, ca }: LabCloud, name: string): Control {
    const endpoint = `${name}.europe-west1.gke.goog`;
    const cluster = `projects/lab/locations/europe-west1/clusters/${name}`;
    server.serve(/^container\.googleapis\.com$/, (request) => {
      if (request.url.pathname !== `/v1/${cluster}`) return undefined;
      google.principalOf(request);
      return { body: { endpoint, masterAuth: { clusterCaCertificate: btoa(ca) } } };
    });
    const userOf = (request: CloudRequest) =>
      google.principalOf(request, 'https://www.googleapis.com/auth/userinfo.email');
    return { cluster, address: `https://${endpoint}`, userOf };
  },
};

/** Its users are the cloud's principals, so bind roles to those names. */
export function serveCluster(
  cloud: LabCloud,
  provider: keyof typeof clouds,
  backend: KubeAccess,
): ManagedCluster {
  const { cluster, address, userOf } = clouds[provider](cloud, `c${randomName()}`);
  cloud.server.serve(new RegExp(`^${new URL(address).hostname}$`), (request) => {
    const headers = { authorization: `Bearer ${backend.token}`, 'impersonate-user': userOf(request) };
    return forward(request, { url: backend.server + request.url.pathname, ca: backend.ca, headers });
  });
  return { cluster, address };
}
