import { onTestFinished } from 'vitest';
import { refOf } from '../../../src/base/objects.ts';
import { DryRunTransport } from '../../../src/cli/install/preview/transport.ts';
import { KubeClient } from '../../../src/clients/kube/client.ts';
import { loadClusterConfig } from '../../../src/clients/kube/config.ts';
import { configMap, deployment, expect, labTest, roleBinding } from '../../support/index.ts';

const test = labTest({ controller: false });

test("a preview keeps only the writes that a service account's rights allow, and none reaches the cluster", async ({
  cluster,
}) => {
  const { namespace } = cluster;
  const config = await loadClusterConfig({ kubeconfig: cluster.kubeconfig });
  const transport = new DryRunTransport(config, { onWrite() {}, onSecretRead() {} });
  const kube = KubeClient.connect(config, new AbortController().signal, transport);
  onTestFinished(() => kube.destroy());
  const as = (name: string) => kube.as({ user: `system:serviceaccount:${namespace}:${name}` });
  const [team, stranger] = [as('team'), as('stranger')];
  const objects = [configMap('page', {}, { namespace }), deployment('web', 'app:1', {}, { namespace })];
  await cluster.apply(...objects, roleBinding({ name: 'team', namespace }, 'cluster-admin'));

  const options = { fieldManager: 'test' };
  const forbidden = { status: 403 };
  for (const object of objects) {
    const ref = refOf(object);
    const label = (client: KubeClient) =>
      client.patch(ref, 'merge', { metadata: { labels: { a: 'b' } } }, options);
    await expect(label(stranger)).rejects.toMatchObject(forbidden);
    await expect.poll(() => label(team)).toMatchObject({ metadata: { labels: { a: 'b' } } });
    await expect(stranger.delete(ref)).rejects.toMatchObject(forbidden);
    await team.delete(ref);
    await expect(stranger.apply(object, options)).rejects.toMatchObject(forbidden);
    expect(await kube.get(ref)).toBeUndefined();
    expect(await team.apply(object, options)).toMatchObject({ created: true });
    expect((await cluster.get(object)).metadata.labels?.a).toBeUndefined();
  }
});
