import { textAt } from '../../base/json.ts';
import type { GoogleIdentity } from './google.ts';
import { type ClusterEndpoint, cloudJson } from './network.ts';

/** `name` is `projects/…/locations/…/clusters/…`. */
export async function describeGkeCluster(
  identity: GoogleIdentity,
  name: string,
  signal: AbortSignal,
): Promise<ClusterEndpoint[]> {
  const request = {
    url: `https://container.googleapis.com/v1/${name}`,
    headers: { authorization: `Bearer ${await identity.token(signal)}` },
  };
  const fix = 'Check its name, and give the identity the permission container.clusters.get';
  const cluster = await cloudJson(identity.network, request, fix, signal);
  const address = textAt(cluster, 'endpoint');
  const ca = Buffer.from(textAt(cluster, 'masterAuth', 'clusterCaCertificate'), 'base64').toString();
  return address ? [{ address, ca }] : [];
}
