import { silentLogger } from '../../../src/base/log.ts';
import { refOf } from '../../../src/base/objects.ts';
import { helmConventions } from '../../../src/engine/apply/conventions.ts';
import { DriftDetector } from '../../../src/engine/apply/drift.ts';
import { AppliedWatches } from '../../../src/engine/apply/watches.ts';
import type { TargetCluster } from '../../../src/engine/credentials/cluster.ts';
import { connectThroughProxy } from '../../clients/kube/connect.ts';
import { configMap, expect, labTest } from '../../support/index.ts';

const test = labTest({ controller: false });

const HOUR_MS = 3_600_000;

test('the age of the last read decides whether the API server is asked, whatever triggered the reconcile', async ({
  cluster,
  proxy,
  onTestFinished,
}) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const labels = { [`${helmConventions.group}/name`]: 'shop' };
  const object = configMap('cart', { size: 'small' }, { namespace: cluster.namespace, labels });
  const { object: live } = await kube.apply(object, { fieldManager: helmConventions.fieldManager });
  faults.inject('hang', { when: /watch=true/ });
  const drift = new DriftDetector(new AppliedWatches(helmConventions, kube.signal, silentLogger), () => {});
  onTestFinished(() => drift.close());
  const tracked = drift.track('cart', refOf(object));
  await tracked.beginApply({ kube, connection: 'lab' } as TargetCluster);
  tracked.setBaseline({ object, digest: '' }, live, true);

  await cluster.patch(object, { data: { size: 'large' } });
  expect(await drift.isInSync(kube, true, HOUR_MS)).toBe(true);
  expect(await drift.isInSync(kube, false, 0)).toBe(false);
});
