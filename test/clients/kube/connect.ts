import { onTestFinished } from 'vitest';
import { KubeClient } from '../../../src/clients/kube/client.ts';
import { loadClusterConfig } from '../../../src/clients/kube/config.ts';

/** Our own client, which ends with the test. `server` sends it through a proxy. */
export async function connect(options, server?: string) {
  const stop = new AbortController();
  const config = await loadClusterConfig(options);
  const kube = KubeClient.connect({ ...config, ...(server && { server: new URL(server) }) }, stop.signal);
  onTestFinished(() => {
    stop.abort();
    kube.close();
  });
  return kube;
}

export async function connectThroughProxy(cluster, proxy) {
  const faults = await proxy(cluster.address.server, { ca: cluster.address.ca });
  return { faults, kube: await connect(cluster, faults.url) };
}
