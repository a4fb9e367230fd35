import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { chartFiles } from '../../../lab/charts.ts';
import { BucketStandIn, sharedKey, storageError } from '../../../lab/clouds/buckets.ts';
import { formOf, NODE, Refusal } from '../../../lab/clouds/server.ts';
import { signedParts } from '../../../lab/clouds/sigv4.ts';
import { createAuthority, issueCertificate } from '../../../lab/keys.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { fluxLease, released, untilStandingBy } from '../../cli/run/support.ts';
import { userWith } from '../../cli/support.ts';
import { serve } from '../../clients/http/serve.ts';
import { cloudTest } from '../../support/cloud.ts';
import {
  bucket,
  type Cluster,
  conditionIn,
  configMap,
  expect,
  kustomization,
  secret,
  toYaml,
} from '../../support/index.ts';
import { helmChart } from '../helm/support.ts';
import { alert, alertsAreLive, jsonIn, provider, receiver, standInServer } from '../notification/support.ts';
import { artifactOf, external, generator, servedFiles } from './support.ts';

const test = cloudTest(() => [
  '--no-cross-namespace-refs',
  '--storage-open',
  '--feature-gates=ObjectLevelWorkloadIdentity=true',
]);

const files = { 'a.txt': 'a', 'b/c.txt': 'c', 'b/d.txt': 'd' };
const withKeys = { secretRef: { name: 'keys' } };

/** The stand-ins serve all tests of the file, so each test has a bucket of its own. */
const bucketOf = (cluster: Cluster, objects: Record<string, string> = files) =>
  new BucketStandIn(cluster.namespace, objects);

async function expectFetched(cluster: Cluster, source: KubeObject) {
  await cluster.apply(source);
  expect(await servedFiles(await cluster.untilReady(source))).toEqual(files);
}

test("S3 is read with keys, a service account's role or Fairlead's own, in the bucket's region", async ({
  cluster,
  lab,
}) => {
  const { aws, server } = lab.cloud;
  const standIn = bucketOf(cluster);
  const readers = new Set<string>();
  const authorize = (request: Parameters<typeof signedParts>[0]) => {
    if (signedParts(request).region !== 'eu-west-1')
      throw new Refusal(
        400,
        storageError(400, 'AuthorizationHeaderMalformed', '<Region>eu-west-1</Region>').body,
      );
    readers.add(`${aws.principalOf(request, 's3')} ${request.url.hostname}`);
  };
  server.serve(/\.s3\..*amazonaws\.com$/, standIn.s3(authorize));
  const keys = aws.createKeys('ada');
  const account = lab.account('aws', 'reader', cluster.namespace);
  await cluster.apply(
    account.object,
    secret('keys', { accesskey: keys.accessKeyId, secretkey: keys.secretAccessKey }),
  );
  const source = (name: string, spec: object) =>
    bucket(name, 's3.amazonaws.com', { bucketName: standIn.name, provider: 'aws', ...spec });

  await expectFetched(cluster, source('keys', withKeys));
  const sts = { provider: 'aws', endpoint: 'https://sts.eu-north-1.amazonaws.com' };
  await expectFetched(cluster, source('account', { serviceAccountName: 'reader', region: 'eu-west-1', sts }));
  await expectFetched(cluster, source('own', { region: 'eu-west-1' }));
  const host = `${standIn.name}.s3.dualstack.eu-west-1.amazonaws.com`;
  expect([...readers]).toEqual(['ada', account.principal, lab.own.aws].map((who) => `${who} ${host}`));
  expect(server.requests).toContain('POST sts.eu-north-1.amazonaws.com/');

  const elsewhere = source('elsewhere', { endpoint: 'files.test' });
  await cluster.apply(elsewhere);
  await cluster.untilFailed(elsewhere, 'AccessDenied', /server of its choice/);
  expect(server.requests.join()).not.toContain('files.test');
});

test('an LDAP login is exchanged for keys, through a proxy', async ({ cluster, lab }) => {
  const { aws, server } = lab.cloud;
  const standIn = bucketOf(cluster);
  server.serve(
    NODE,
    standIn.s3((request) => aws.principalOf(request, 's3')),
  );
  server.serve(/^ldap\.test$/, (request) => {
    const { Action, LDAPUsername, LDAPPassword } = formOf(request);
    if ([Action, LDAPUsername, LDAPPassword].join() !== 'AssumeRoleWithLDAPIdentity,ada,a&b c')
      return storageError(400, 'InvalidParameterValue');
    const { accessKeyId, secretAccessKey } = aws.createKeys('ada');
    return {
      body: `<R><AccessKeyId>${accessKeyId}</AccessKeyId><SecretAccessKey>${secretAccessKey}</SecretAccessKey></R>`,
    };
  });
  const sts = { provider: 'ldap', endpoint: 'https://ldap.test', secretRef: { name: 'login' } };
  const spec = { bucketName: standIn.name, insecure: true, sts, proxySecretRef: { name: 'proxy' } };
  // Nothing listens at the endpoint, so only the proxy can answer.
  const source = bucket('ldap', '127.0.0.1:1', spec);
  await cluster.apply(
    secret('proxy', { address: server.url }),
    secret('login', { username: 'ada', password: 'wrong' }),
    source,
  );
  await cluster.untilFailed(source, 'AuthenticationFailed', /InvalidParameterValue.*spec\.sts/);
  await cluster.apply(secret('login', { username: 'ada', password: 'a&b c\n' }));
  await expectFetched(cluster, source);
});

test('a public bucket behind a private authority needs certSecretRef', async ({ cluster, lab, proxy }) => {
  const standIn = bucketOf(cluster);
  const anonymous = ({ headers }: { headers: object }) => expect(headers).not.toHaveProperty('authorization');
  lab.cloud.server.serve(NODE, standIn.s3(anonymous));
  const authority = await createAuthority();
  const { host } = await proxy(lab.cloud.server.url, { certificate: await issueCertificate(authority) });
  const source = (spec?: object) => bucket('public', host, { bucketName: standIn.name, ...spec });
  await cluster.apply(secret('tls', { 'ca.crt': authority.cert }), source());
  await cluster.untilFailed(source(), 'BucketOperationFailed', /certSecretRef/);
  await expectFetched(cluster, source({ certSecretRef: { name: 'tls' } }));
});

test("Google Cloud Storage is read with a key, a service account or Fairlead's own identity", async ({
  cluster,
  lab,
}) => {
  const { google, server } = lab.cloud;
  const standIn = bucketOf(cluster);
  const readers = new Set<string>();
  server.serve(
    /^storage\.googleapis\.com$/,
    standIn.gcs((request) => readers.add(google.principalOf(request))),
  );
  const account = lab.account('gcp', 'reader', cluster.namespace);
  await cluster.apply(account.object, secret('keys', { serviceaccount: google.createKey('ada@lab.test') }));
  for (const [name, spec] of Object.entries({
    key: withKeys,
    account: { serviceAccountName: 'reader' },
    own: {},
  }))
    await expectFetched(
      cluster,
      bucket(name, 'unused.test', { bucketName: standIn.name, provider: 'gcp', ...spec }),
    );
  expect([...readers]).toEqual(['ada@lab.test', account.principal, lab.own.gcp]);
  expect(server.requests.join()).not.toContain('unused.test');
});

test('Azure Blob Storage is read with each kind of login', async ({ cluster, lab }) => {
  const { azure, server } = lab.cloud;
  const standIn = bucketOf(cluster);
  const accountKey = btoa('a key for tests');
  const readers = new Set<string>();
  const authorize = (request: Parameters<typeof signedParts>[0]) => {
    const { authorization } = request.headers;
    if (!authorization)
      return readers.add(`${request.url.searchParams.get('sv')} ${request.url.searchParams.get('sig')}`);
    if (authorization.startsWith('Bearer'))
      return readers.add(azure.principalOf(request, 'https://storage.azure.com'));
    sharedKey('lab', accountKey)(request);
    return readers.add('key');
  };
  server.serve(/^lab\.blob\.core\.windows\.net$/, standIn.azure(authorize));
  const source = (name: string, spec: object) =>
    bucket(name, 'https://lab.blob.core.windows.net/?sv=1', {
      bucketName: standIn.name,
      provider: 'azure',
      ...spec,
    });
  const clientId = azure.register({ secret: 'a-client-secret' });
  const secrets = {
    key: { accountKey: `${accountKey}\n` },
    signature: { sasKey: '?sig=a%2Bb%3D\n' },
    application: { tenantId: azure.tenantId, clientId, clientSecret: 'a-client-secret' },
  };
  for (const [name, keys] of Object.entries(secrets)) {
    await cluster.apply(secret(name, keys));
    await expectFetched(cluster, source(name, { secretRef: { name } }));
  }
  const account = lab.account('azure', 'reader', cluster.namespace);
  await cluster.apply(account.object);
  await expectFetched(cluster, source('account', { serviceAccountName: 'reader' }));
  await expectFetched(cluster, source('own', {}));
  expect([...readers]).toEqual(['key', '1 a+b=', clientId, account.principal, lab.own.azure]);

  const elsewhere = source('elsewhere', { endpoint: 'https://files.test' });
  await cluster.apply(elsewhere);
  await cluster.untilFailed(elsewhere, 'AccessDenied', /server of its choice/);
});

test('a Bucket serves charts, generators and other teams, and works with webhooks, Alerts and the commands', async ({
  cluster,
  lab,
}) => {
  const team = await cluster.addNamespace('team');
  const manifests = { 'team/cart.yaml': toYaml(configMap('cart', {}, { namespace: team })) };
  const standIn = bucketOf(cluster, {
    ...chartFiles({ name: 'web', version: '1.0.0', files: {} }),
    ...manifests,
    'other/plans.yaml': toYaml(configMap('plans', {}, { namespace: team })),
  });
  lab.cloud.server.serve(NODE, standIn.s3());
  const source = bucket('shop', new URL(lab.cloud.server.url).host, {
    bucketName: standIn.name,
    insecure: true,
  });
  const sourceRef = { kind: 'Bucket', name: 'shop' };
  const chat = await standInServer();
  await cluster.apply(provider('chat', 'generic', { address: chat.url }), alert('chat', [sourceRef]));
  await alertsAreLive(cluster);
  const [chart, hook] = [
    helmChart('web', { sourceRef, reconcileStrategy: 'Revision' }),
    receiver('hook', 'generic', [sourceRef]),
  ];
  const app = kustomization(
    'cart',
    { sourceRef: { ...sourceRef, namespace: cluster.namespace }, path: 'team' },
    { namespace: team },
  );
  await cluster.apply(
    source,
    chart,
    generator('shop', 'Bucket'),
    secret('token', { token: 'a-token' }),
    hook,
    app,
  );

  const { revision } = artifactOf(await cluster.untilReady(source));
  expect(artifactOf(await cluster.untilReady(chart)).revision).toBe(`1.0.0+${revision.slice(7, 19)}`);
  expect(await servedFiles(await cluster.untilReady(external('shop-copy')))).toMatchObject(manifests);
  await cluster.apply(await cluster.untilGrantSuggested(app));
  await cluster.untilReady(app, { revision });
  const prying = kustomization('prying', { ...app.spec, path: 'other' }, { namespace: team });
  await cluster.apply(prying);
  await cluster.untilFailed(prying, 'AccessDenied', /other/);
  await expect
    .poll(() => chat.calls.map(jsonIn))
    .toMatchObject([{ reason: 'NewArtifact', metadata: { revision } }]);

  standIn.objects.set('team/promo.yaml', toYaml(configMap('promo', {}, { namespace: team })));
  await fetch(lab.controller.urls.receiver + (await cluster.untilReady(hook)).status?.webhookPath, {
    method: 'POST',
  });
  await cluster.until(configMap('promo', {}, { namespace: team }));

  standIn.intercept = ({ page }) => (page ? storageError(403, 'AccessDenied') : undefined);
  await cluster.reconcile(source);
  await cluster.reconcile(app);
  expect(await cluster.names('ConfigMap', team)).toEqual(['cart', 'promo']);
  const run = userWith(cluster.kubeconfig, cluster, '-n', cluster.namespace);
  expect((await run('get sources bucket')).stdout).toMatch(/shop +sha256:\w+ +False +False +indexation/);
  expect((await run('trace configmap/cart -n NS-team')).stdout).toMatch(
    /Bucket\/NS\/shop.*BucketOperationFailed/s,
  );
});

test('a suspended Bucket restores its revision on an empty disk, unless the bucket has changed', async ({
  cluster,
  lab,
}) => {
  const standIn = bucketOf(cluster, { ...files, 'other/e.txt': 'e' });
  lab.cloud.server.serve(NODE, standIn.s3());
  const [same, changed, running] = ['b/', 'other/', 'a'].map((prefix) =>
    bucket(prefix.replace('/', ''), new URL(lab.cloud.server.url).host, {
      bucketName: standIn.name,
      insecure: true,
      prefix,
    }),
  );
  await cluster.apply(same, changed, running);
  const before = artifactOf(await cluster.untilReady(same));
  for (const source of [changed, running]) await cluster.untilReady(source);
  for (const source of [same, changed]) await cluster.patch(source, { spec: { suspend: true } });

  const { daemon, storagePath } = lab.controller;
  await daemon.stop();
  for (const name of ['b', 'other'])
    await rm(join(storagePath, 'artifacts/bucket', cluster.namespace, name), { recursive: true });
  standIn.objects.set('other/e.txt', 'new');
  standIn.downloads.length = 0;
  await daemon.start();
  const restored = await cluster.until(
    same,
    (live) => artifactOf(live).lastUpdateTime !== before.lastUpdateTime,
  );
  expect(artifactOf(restored).revision).toBe(before.revision);
  expect(Object.keys(await servedFiles(restored))).toEqual(['b/c.txt', 'b/d.txt']);
  await cluster.until(changed, (live) =>
    conditionIn(live, 'ArtifactInStorage')?.message.includes('the bucket has changed'),
  );
  await cluster.reconcile(running);
  expect(standIn.downloads).not.toContain('a.txt');
});

test("a Bucket is left to Flux's source-controller while that runs, and its artifact is used", async ({
  cluster,
  lab,
}) => {
  const objects = { 'cart.yaml': toYaml(configMap('cart', {}, { namespace: cluster.namespace })) };
  const standIn = bucketOf(cluster, objects);
  lab.cloud.server.serve(NODE, standIn.s3());
  const source = (name: string) =>
    bucket(name, new URL(lab.cloud.server.url).host, { bucketName: standIn.name, insecure: true });
  await cluster.apply(source('model'));
  const ready = await cluster.untilReady(source('model'));
  const model = artifactOf(ready);
  const archive = Buffer.from(await (await fetch(model.url)).arrayBuffer());
  const flux = await serve((_, response) => response.end(archive));

  const lease = 'source-controller-leader-election';
  await cluster.apply(fluxLease(lease));
  await untilStandingBy(lab.controller, { Bucket: 1 });
  standIn.downloads.length = 0;
  const app = kustomization('cart', { sourceRef: { kind: 'Bucket', name: 'shop' } });
  await cluster.apply(source('shop'), app);
  const path = `bucket/${cluster.namespace}/shop/1.tar.gz`;
  const artifact = { ...model, path, url: `${flux.url}/${path}` };
  await cluster.patch(source('shop'), { status: { ...ready.status, artifact } }, { subresource: 'status' });
  await cluster.untilReady(app, { revision: model.revision });
  expect((await cluster.get(source('shop'))).status?.artifact).toEqual(artifact);
  expect(standIn.downloads).toEqual([]);

  const { uid } = (await cluster.get(configMap('cart'))).metadata;
  await cluster.apply(fluxLease(lease, released));
  expect(await servedFiles(await cluster.untilReady(source('shop')))).toEqual(objects);
  await cluster.reconcile(app);
  await cluster.untilReady(app, { revision: model.revision });
  expect((await cluster.get(configMap('cart'))).metadata.uid).toBe(uid);
});
