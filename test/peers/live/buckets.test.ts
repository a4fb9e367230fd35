import { onTestFinished } from 'vitest';
import { BucketStandIn, sharedKey } from '../../../lab/clouds/buckets.ts';
import { LabCloud } from '../../../lab/clouds/cloud.ts';
import { fairleadCrds } from '../../../lab/controller.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import { startSeaweedFs } from '../../../lab/seaweedfs.ts';
import { ensureServices } from '../../../lab/tools.ts';
import { textAt } from '../../../src/base/json.ts';
import { unpackTarGz } from '../../../src/engine/artifacts/archive.ts';
import { fromFlux, shopFilter, shopObjects } from '../../controllers/source/bucket-files.ts';
import { bucket, expect, kustomization, labTest, secret } from '../../support/index.ts';

const test = labTest({ controller: false, privateCluster: { crds: fairleadCrds } });

test("Flux gives buckets the recorded revisions, and Fairlead's takeover keeps them", async ({
  cluster,
  startController,
}) => {
  ensureServices();
  const [weed, cloud] = await Promise.all([startSeaweedFs(), LabCloud.start()]);
  onTestFinished(weed.stop);
  onTestFinished(() => cloud.stop());
  await weed.createBucket('shop');
  await weed.put('shop', shopObjects);
  const standIn = new BucketStandIn('shop', shopObjects);
  const accountKey = btoa('a key for tests');
  cloud.server.serve(/^lab\.blob\.core\.windows\.net$/, standIn.azure(sharedKey('lab', accountKey)));
  cloud.server.serve(/^storage\.googleapis\.com$/, standIn.gcs());

  const common = { ...shopFilter, bucketName: 'shop', secretRef: { name: 'keys' } };
  const buckets = {
    s3: bucket('s3', weed.endpoint, { ...common, insecure: true }),
    gcp: bucket('gcp', 'storage.googleapis.com', { ...common, provider: 'gcp' }),
    azure: bucket('azure', 'https://lab.blob.core.windows.net', { ...common, provider: 'azure' }),
  };
  const failing = [
    bucket('no-bucket', weed.endpoint, { ...common, insecure: true, bucketName: 'absent' }),
    bucket('no-login', weed.endpoint, { bucketName: 'shop', insecure: true }),
    bucket('no-secret', weed.endpoint, { ...common, secretRef: { name: 'absent' } }),
    bucket('no-keys', weed.endpoint, { ...common, secretRef: { name: 'other' } }),
  ];
  const serviceaccount = cloud.google.createKey('reader@lab.iam.gserviceaccount.com');
  await cluster.apply(
    secret('keys', { ...weed.keys, accountKey, serviceaccount }),
    secret('other', { a: 'b' }),
  );
  await cluster.apply(...Object.values(buckets), ...failing);
  const env = { ...cloud.env, SSL_CERT_FILE: cloud.env.NODE_EXTRA_CA_CERTS };
  const flux = await startFlux({ kubeconfig: cluster.kubeconfig, controllers: ['source-controller'], env });
  onTestFinished(flux.stop);

  const outcome = async () => {
    const revisions: Record<string, string> = {};
    const conditions = [];
    for (const [name, source] of Object.entries(buckets)) {
      await cluster.reconcile(source);
      const { status } = await cluster.until(source, (live) => live.status?.artifact);
      revisions[name] = textAt(status, 'artifact', 'revision');
      const archive = Buffer.from(await (await fetch(textAt(status, 'artifact', 'url'))).arrayBuffer());
      const { files } = await unpackTarGz(archive, new AbortController().signal);
      expect([...files.keys()].sort()).toEqual(fromFlux.files);
      conditions.push(
        status?.observedIgnore,
        status?.conditions?.map(({ type, reason, message }) => [type, reason, message]),
      );
    }
    for (const source of failing) {
      const { status } = await cluster.reconcile(source);
      const shown = status?.conditions?.filter(({ type }) =>
        ['Ready', 'FetchFailed', 'Stalled'].includes(type),
      );
      conditions.push(shown?.map(({ type, reason }) => `${type} ${reason}`));
    }
    return { revisions, conditions };
  };
  const byFlux = await outcome();
  expect(byFlux.revisions).toEqual(fromFlux.revisions);
  await cluster.untilEvent(buckets.s3, fromFlux.announcement);

  await flux.scale(0);
  await startController({ env });
  const app = kustomization('shop', {
    sourceRef: { kind: 'Bucket', name: 's3' },
    targetNamespace: cluster.namespace,
  });
  await cluster.apply(app);
  await cluster.untilReady(app, { revision: byFlux.revisions.s3 });
  expect(await outcome()).toEqual(byFlux);
  expect((await cluster.events(buckets.s3)).filter(({ reason }) => reason === 'NewArtifact')).toHaveLength(1);
});
