import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { application, argoCrds } from '../../lab/argocd.ts';
import { BucketStandIn } from '../../lab/clouds/buckets.ts';
import { CloudServer, NODE } from '../../lab/clouds/server.ts';
import { fairleadCrds } from '../../lab/controller.ts';
import { StandInRegistry } from '../../lab/stand-in-registry.ts';
import { IMAGE, runIn } from '../cli/install/support.ts';
import { untilParameter } from '../controllers/argocd/support.ts';
import { team } from '../runtime/access/support.ts';
import {
  bucket,
  configMap,
  expect,
  gitRepository,
  kustomization,
  labTest,
  manifest,
  roleBinding,
  secret,
  toYaml,
} from '../support/index.ts';
import { forbiddenServer, REFUSAL } from './addresses-support.ts';

const test = labTest({
  controller: false,
  privateCluster: { crds: async () => [...argoCrds, ...(await fairleadCrds())] },
});

test("a team's Application reaches the registries of registries.conf, and no other local address", async ({
  cluster,
  folder,
  namespace,
  startController,
}) => {
  const local = await forbiddenServer();
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.1.0');
  const conf = join(folder, 'registries.conf');
  await writeFile(
    conf,
    toYaml({ registries: [{ name: 'hub', prefix: 'hub.test', api_url: `http://${registry.host}` }] }),
  );
  await startController({
    args: [
      '--controllers=argocd',
      '--multi-tenant',
      '--tenant-addresses=',
      `--application-namespaces=${namespace}`,
      `--registries-conf-path=${conf}`,
    ],
  });
  const following = (name: string, image: string, annotations = {}, source = {}) =>
    application(name, {
      running: [`${image}:1.0.0`],
      annotations: { 'image-list': `cart=${image}`, ...annotations },
      source,
    });
  const configured = following('configured', 'hub.test/cart');
  const refused = [
    following('registry', `${local.host}/cart`),
    following(
      'git',
      'hub.test/cart',
      { 'write-back-method': 'git:secret:git' },
      { repoURL: `${local.url}/shop.git` },
    ),
  ];
  await cluster.apply(secret('git', { username: 'ann', password: 'open-sesame' }), configured, ...refused);
  await untilParameter(cluster, configured, 'image.tag', '1.1.0');
  for (const app of refused) await cluster.untilEvent(app, REFUSAL);
  expect(local.connections).toBe(0);
});

test("a preview fetches the platform's sources from this machine's loopback, and a team's only if that command allows it", async ({
  cluster,
  git,
  proxy,
  namespace: platform,
}) => {
  const namespace = await team(cluster, 'a');
  await git.push({
    'map.yaml': configMap('map', {}, { namespace }),
    'platform/kustomization.yaml': 'resources: []\nnamePrefix: x\n',
  });
  const front = await proxy(git.url);
  await cluster.apply(
    gitRepository('platform', git.url),
    gitRepository('shop', front.through(git.url), {}, { namespace }),
    kustomization('platform', { path: 'platform' }),
    kustomization('shop', { serviceAccountName: 'deployer' }, { namespace }),
  );
  const flags = [IMAGE, '--multi-tenant', `--admin-namespaces=${platform}`, '--tenant-addresses=127.0.0.1'];
  expect(await runIn(cluster, 'install', ...flags, '--force')).toMatchObject({ code: 0 });
  const preview = async (...more: string[]) => (await runIn(cluster, 'install', '--dry-run', ...more)).stdout;
  const guarded = await preview();
  expect(guarded).toMatch(new RegExp(`/shop could not be judged: .*${REFUSAL.source}`));
  expect(guarded).not.toContain('/platform could not be judged');
  expect(front.requests).toEqual([]);
  expect(await preview('--tenant-addresses=127.0.0.1')).toContain(
    `ConfigMap/${namespace}/map would be created`,
  );
});

test("a preview reads the platform's Bucket, and neither a team's local one nor one that needs a cloud identity", async ({
  cluster,
  namespace: platform,
  onTestFinished,
}) => {
  const namespace = await team(cluster, 'a');
  const local = await forbiddenServer();
  const server = new CloudServer({ cert: '', key: '' });
  await server.listen();
  onTestFinished(() => server.close());
  const objects = { 'map.yaml': toYaml(configMap('listed', {}, { namespace: platform })) };
  server.serve(NODE, new BucketStandIn('files', objects).s3());
  await cluster.apply(
    bucket('files', new URL(server.url).host, { insecure: true }),
    bucket('cloud', local.host, {
      insecure: true,
      provider: 'aws',
      serviceAccountName: 'reader',
      sts: { provider: 'aws', endpoint: local.url },
    }),
    manifest(
      'v1',
      'ServiceAccount',
      'reader',
      {},
      { annotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::123456789012:role/reader' } },
    ),
    bucket('local', local.host, { insecure: true }, { namespace }),
    kustomization('files', { sourceRef: { kind: 'Bucket', name: 'files' } }),
    roleBinding({ name: 'default', namespace: platform }, 'cluster-admin'),
  );
  const flags = [IMAGE, '--multi-tenant', `--admin-namespaces=${platform}`, '--reset', '--dry-run'];
  const gate = '--feature-gates=ObjectLevelWorkloadIdentity=true';
  const { stdout, stderr } = await runIn(cluster, 'install', ...flags, '--', gate);
  expect(stdout, stderr).toContain(`ConfigMap/${platform}/listed would be created`);
  expect(stdout).toMatch(new RegExp(`/local could not be judged: .*${REFUSAL.source}`));
  expect(stdout).toMatch(/\/cloud could not be judged: .*needs a cloud identity/);
  expect(local.connections).toBe(0);
});
