import { expect, test } from 'vitest';
import type { KubeClient } from '../../../src/clients/kube/client.ts';
import { findRunningFlux } from '../../../src/inspect/cluster/running-flux.ts';

test("Flux's Lease is found behind any number of others, which are read in pages and not kept", async () => {
  const spec = {
    holderIdentity: 'x'.repeat(1000),
    renewTime: new Date().toISOString(),
    leaseDurationSeconds: 600,
  };
  const names = [
    ...Array.from({ length: 250 }, (_, index) => `other-${index}`),
    'helm-controller-leader-election',
  ];
  const leases = names.map((name) => ({ metadata: { name, namespace: 'flux-system' }, spec }));
  const pageSizes: number[] = [];
  const send = async ({ path }: { path: string }) => {
    const query = new URLSearchParams(path.split('?')[1]);
    const start = Number(query.get('continue'));
    const end = start + Number(query.get('limit') ?? Infinity);
    const items = leases.slice(start, end);
    pageSizes.push(items.length);
    const page = { items, metadata: { continue: end < leases.length ? String(end) : undefined } };
    return { statusCode: 200, headers: {}, body: [Buffer.from(JSON.stringify(page))] };
  };
  const kube = { send, list: async () => [] } as unknown as KubeClient;

  const { controllers } = await findRunningFlux(kube, []);
  expect(controllers).toMatchObject([{ kinds: ['HelmRelease'], namespace: undefined }]);
  expect(pageSizes).toEqual([100, 100, 51]);
  expect(JSON.stringify(controllers)).not.toContain(spec.holderIdentity);
});
