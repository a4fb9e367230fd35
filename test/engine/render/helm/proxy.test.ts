import { UNGUARDED } from '../../../../src/base/address-guard.ts';
import { httpRequest } from '../../../../src/clients/http/client.ts';
import { KubeClient } from '../../../../src/clients/kube/client.ts';
import { loadClusterConfig } from '../../../../src/clients/kube/config.ts';
import { withHelmProxy } from '../../../../src/engine/render/helm/runner/proxy.ts';
import { ProxyFilter } from '../../../../src/engine/render/helm/runner/proxy-filter.ts';
import { expect, labTest } from '../../../support/index.ts';

const test = labTest({ controller: false });

test("Helm's proxy answers only with its password, and only during its run", async ({ cluster, signal }) => {
  const kube = KubeClient.connect(await loadClusterConfig({ kubeconfig: cluster.kubeconfig }), signal);
  const place = { name: 'web', namespace: cluster.namespace, storageNamespace: cluster.namespace };
  const status = async (server: string) =>
    (await httpRequest({ guard: UNGUARDED, url: `${server}/version`, signal })).status;
  const options = { kube, connection: '', place, filter: new ProxyFilter(kube), onWatch: () => {} };
  const ended = await withHelmProxy(options, async (server) => {
    expect(await status(server)).toBe(200);
    expect(await status(server.replace(/helm:.*@/, ''))).toBe(401);
    expect(await status(server.replace(/helm:.*@/, 'helm:guess@'))).toBe(401);
    return server;
  });
  await expect(status(ended)).rejects.toThrow(/refused|ECONNREFUSED/);
  kube.close();
});
