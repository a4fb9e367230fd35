import { rm } from 'node:fs/promises';
import { describe, onTestFinished } from 'vitest';
import { ChartServer, pushChart } from '../../../lab/charts.ts';
import {
  conditionIn,
  configMap,
  expect,
  helmRelease,
  helmRepository,
  kustomization,
  manifest,
  ociRepository,
  pullSecret,
  ref,
  secret,
} from '../../support/index.ts';
import { pushManifests, release, releases, test } from './support.ts';

const byKey = { provider: 'cosign', secretRef: { name: 'signers' } };
const keyless = { provider: 'cosign', matchOIDCIdentity: [releases] };
const settings = ref('ConfigMap', 'settings');
const signers = ({ publicKey }) => secret('signers', { 'cosign.pub': publicKey });
const user = (namespace: string) =>
  kustomization('app', { sourceRef: { kind: 'OCIRepository', name: 'app' }, targetNamespace: namespace });
const deployed = (cluster, text: string) => cluster.until(settings, ({ data }) => data.text === text, text);
const untilVerified = (cluster, source, status: string) =>
  cluster.until(
    source,
    (live) => conditionIn(live, 'SourceVerified')?.status === status,
    `SourceVerified=${status}`,
  );
const WITHHELD = /has not passed its spec.verify/;

async function pushWeb(registry, version: string, text: string) {
  const files = { 'templates/settings.yaml': configMap('settings', { text }) };
  return `${registry.image('web')}@${await pushChart(registry, { name: 'web', version, files })}`;
}

function helmChart(verify?: object) {
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  const spec = { chart: 'web', version: '1.x', sourceRef, interval: '1h', verify };
  return manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', 'web', { spec });
}

const charts = (prefix: string) => helmRepository('charts', `oci://${prefix}`, { type: 'oci' });
const chartUser = helmRelease('web', { chartRef: { kind: 'HelmChart', name: 'web' } });

describe.each(['bundle', 'simple signing'] as const)('in the %s format', (format) => {
  test('a private artifact is deployed only once a trusted key has signed it', async ({
    cluster,
    cosign,
    registry,
    startController,
  }) => {
    const locked = registry.private();
    const [ours, theirs] = [await cosign.newKey(), await cosign.newKey()];
    const first = await pushManifests(locked, 'app', 'one');
    await startController({ args: ['--mirror', `registry.test/shop=${locked.prefix}`] });
    const app = ociRepository('app', 'registry.test/shop/app', {
      verify: byKey,
      secretRef: { name: 'login' },
    });
    const savedOnWindows = { publicKey: `\uFEFF${ours.publicKey.replaceAll('\n', '\r\n')}` };
    await cluster.apply(
      app,
      user(cluster.namespace),
      signers(savedOnWindows),
      pullSecret('login', locked.dockerConfig()),
    );
    expect(await cluster.untilFailed(app, 'VerificationError')).toBe(
      `failed to verify the signature using provider 'cosign': no matching signatures were found for 'registry.test/shop/app@${first.digest}': it is not signed. Sign it with "cosign sign", or trust its signer's key`,
    );
    expect(await cluster.untilEvent(app, /is not signed/)).toMatchObject({
      type: 'Warning',
      reason: 'VerificationError',
    });
    await cosign.sign(first.image, theirs, format);
    await cluster.requestReconcile(app);
    await cluster.untilFailed(app, 'VerificationError', /not by the key cosign.pub/);
    await cluster.untilFailed(user(''), undefined, WITHHELD);
    expect(await cluster.find(settings)).toBeUndefined();

    await cosign.sign(first.image, ours, format);
    await cluster.requestReconcile(app);
    expect(conditionIn(await cluster.untilReady(app), 'SourceVerified')).toMatchObject({
      status: 'True',
      reason: 'Succeeded',
      message: `verified signature of revision latest@${first.digest}`,
    });
    await deployed(cluster, 'one');

    await pushManifests(locked, 'app', 'two');
    const { status } = await cluster.reconcile(app);
    expect(status.artifact.revision).toBe(`latest@${first.digest}`);
    expect(Object.fromEntries(status.conditions.map(({ type, status }) => [type, status]))).toMatchObject({
      Ready: 'False',
      SourceVerified: 'False',
      ArtifactOutdated: 'True',
    });
    await cluster.untilFailed(user(''), undefined, WITHHELD);
    await deployed(cluster, 'one');
  });

  test('a keyless artifact and chart are deployed for their identity and issuer only', async ({
    cluster,
    cosign,
    registry,
    sigstore,
    startController,
  }) => {
    const { image, name } = await pushManifests(registry, 'app', 'one');
    const web = await pushWeb(registry, '1.0.0', 'web');
    await startController({
      args: ['--mirror', `https://tuf-repo-cdn.sigstore.dev=${sigstore.url}`],
      env: { TUF_ROOT_JSON: await cosign.file(sigstore.tufRoot), HTTPS_PROXY: sigstore.url },
    });
    for (const signed of [image, web]) {
      await cosign.sign(signed, { ...release, subject: 'mallory@example.com' }, format);
      await cosign.sign(signed, { ...release, issuer: 'https://accounts.example.com' }, format);
    }
    const app = ociRepository('app', name, {
      verify: { ...keyless, trustedRootSecretRef: { name: 'root' } },
    });
    await cluster.apply(
      app,
      user(cluster.namespace),
      secret('root', { 'trusted_root.json': sigstore.trustedRoot }),
    );
    await cluster.untilFailed(
      app,
      'VerificationError',
      /^failed to .* 'cosign keyless': (?=.*accounts.example.com).*mallory@/,
    );
    await cosign.sign(image, release, format);
    await cluster.requestReconcile(app);
    await deployed(cluster, 'one');
    await cluster.delete(user(''));
    await cluster.untilGone(settings);
    const refreshes = () => sigstore.requests.filter((request) => request === 'GET /timestamp.json');
    expect(refreshes()).toHaveLength(0);

    await cluster.apply(charts(registry.prefix), helmChart(keyless), chartUser);
    await cluster.untilFailed(helmChart(), 'VerificationError', /^(?=.*accounts.example.com).*mallory@/);
    await cosign.sign(web, release, format);
    await cluster.requestReconcile(helmChart());
    await deployed(cluster, 'web');
    expect(refreshes()).toHaveLength(1);
  });

  test("a HelmRelease's template deploys only a signed version", async ({
    cluster,
    cosign,
    registry,
    startController,
  }) => {
    const key = await cosign.newKey();
    await cosign.sign(await pushWeb(registry, '1.0.0+build', 'one'), key, format);
    await startController();
    const { interval, ...template } = helmChart(byKey).spec;
    const web = helmRelease('web', { chart: { spec: template } });
    const chart = ref('HelmChart', `${cluster.namespace}-web`);
    await cluster.apply(charts(registry.prefix), signers(key), web);
    await cluster.untilReady(web);
    expect(conditionIn(await cluster.get(chart), 'SourceVerified')?.message).toBe(
      'verified signature of version 1.0.0+build',
    );

    const next = await pushWeb(registry, '1.1.0', 'two');
    const failed = await cluster.reconcile(chart);
    const message = expect.stringMatching(
      /^chart verification error: no matching signatures .* is not signed/,
    );
    expect(['Ready', 'BuildFailed', 'SourceVerified'].map((type) => conditionIn(failed, type))).toMatchObject(
      [
        { status: 'False', reason: 'VerificationError', message },
        { status: 'True', reason: 'ChartVerificationError', message },
        { status: 'False', reason: 'VerificationError', message },
      ],
    );
    await cluster.untilFailed(web, undefined, /is not signed/);
    await deployed(cluster, 'one');
    await cosign.sign(next, key, format);
    await cluster.requestReconcile(chart);
    await deployed(cluster, 'two');
  });
});

test('adding verify or changing the key withholds an artifact, also while the registry is down', async ({
  cluster,
  cosign,
  registry,
  proxy,
  startController,
}) => {
  const [ours, theirs] = [await cosign.newKey(), await cosign.newKey()];
  const { image, name } = await pushManifests(registry, 'app', 'one');
  const front = await proxy(`http://${registry.host}`);
  const app = ociRepository('app', name.replace(registry.host, front.host));
  await startController();
  await cluster.apply(app, user(cluster.namespace));
  await cluster.untilReady(user(''));

  await cluster.patch(app, { spec: { verify: byKey } });
  await cluster.untilFailed(app, 'VerificationError', /Secret .*signers/);
  await cluster.untilFailed(user(''), undefined, WITHHELD);
  await cluster.apply(secret('signers', { cosign: ours.publicKey }));
  await cluster.untilFailed(app, 'VerificationError', /no public keys found .* ends in .pub/);
  await cosign.sign(image, ours);
  await cluster.apply(signers(ours));
  await cluster.untilReady(app);
  await cluster.untilReady(user(''));

  front.requests.length = 0;
  await cluster.reconcile(app);
  expect(front.requests.map(({ method }) => method)).toEqual(['HEAD']);

  front.inject({ status: 501 });
  expect(conditionIn(await cluster.reconcile(app), 'SourceVerified')?.status).toBe('True');
  await cluster.apply(signers(theirs));
  await cluster.untilFailed(user(''), undefined, WITHHELD);
  front.clearFaults();
  await cluster.requestReconcile(app);
  await cluster.untilFailed(app, 'VerificationError', /not by the key/);
});

test("an outage withholds nothing that was verified, also after a restart, but doesn't excuse new keys", async ({
  cluster,
  cosign,
  registry,
  proxy,
  startController,
}) => {
  const [ours, theirs] = [await cosign.newKey(), await cosign.newKey()];
  const { image, name } = await pushManifests(registry, 'app', 'one');
  for (const signed of [image, await pushWeb(registry, '1.0.0', 'web')]) await cosign.sign(signed, ours);
  const front = await proxy(`http://${registry.host}`);
  const proxied = (address: string) => address.replace(registry.host, front.host);
  const [app, paused] = ['app', 'paused'].map((one) => ociRepository(one, proxied(name), { verify: byKey }));
  const sources = [app, paused, helmChart(byKey)];
  const untilAll = (status: string) => Promise.all(sources.map((one) => untilVerified(cluster, one, status)));
  const { daemon } = await startController();
  await cluster.apply(...sources, charts(proxied(registry.prefix)), signers(ours), chartUser);
  await untilAll('True');
  await cluster.untilReady(chartUser);
  await cluster.patch(paused, { spec: { suspend: true } });
  await cluster.until(
    paused,
    (live) => conditionIn(live, 'SourceVerified')?.observedGeneration === 2,
    'checked',
  );

  const expectStillUsed = async () => {
    await cluster.untilFailed(helmChart(), 'VerificationError', /cannot read the signatures: .*501/);
    await cluster.delete(settings);
    await cluster.patch(chartUser, { spec: { values: { run: front.requests.length } } });
    await deployed(cluster, 'web');
    for (const source of sources)
      expect(conditionIn(await cluster.get(source), 'SourceVerified')?.status).toBe('True');
  };
  front.inject({ status: 501 }, { when: /\/referrers\// });
  await cluster.requestReconcile(helmChart());
  await expectStillUsed();
  await daemon.stop();
  await daemon.start();
  await cluster.untilFailed(app, 'VerificationError', /cannot read the signatures: .*501/);
  await expectStillUsed();

  await cluster.apply(signers(theirs));
  await untilAll('False');
  await cluster.untilFailed(chartUser, undefined, WITHHELD);
});

test('a suspended artifact or chart follows its keys, and is verified when it is restored', async ({
  cluster,
  cosign,
  registry,
  startController,
}) => {
  const [ours, theirs] = [await cosign.newKey(), await cosign.newKey()];
  const { image, name, digest } = await pushManifests(registry, 'app', 'one');
  const web = await pushWeb(registry, '1.0.0+build', 'web');
  for (const signed of [image, web]) await cosign.sign(signed, ours, 'simple signing');
  const { daemon, storagePath } = await startController();
  const sources = [ociRepository('app', name, { verify: byKey }), helmChart(byKey)];
  const untilAll = (status: string) => Promise.all(sources.map((one) => untilVerified(cluster, one, status)));
  await cluster.apply(...sources, charts(registry.prefix), signers(ours), user(cluster.namespace));
  await untilAll('True');
  await cluster.untilReady(user(''));

  await cluster.apply(secret('others', { 'cosign.pub': theirs.publicKey }));
  for (const source of sources)
    await cluster.patch(source, { spec: { suspend: true, verify: { secretRef: { name: 'others' } } } });
  await untilAll('False');
  await cluster.untilFailed(user(''), undefined, /has not passed its spec.verify: .*not by the key/);
  await cluster.apply(secret('others', { 'cosign.pub': ours.publicKey }));
  await untilAll('True');
  await cluster.untilReady(user(''));

  await daemon.stop();
  await rm(storagePath, { recursive: true });
  await registry.deleteTag('app', `${digest.replace(':', '-')}.sig`);
  await pushWeb(registry, '1.0.0+build', 'replaced');
  await daemon.start();
  for (const source of await untilAll('False'))
    expect(conditionIn(source, 'ArtifactInStorage')).toMatchObject({
      reason: 'RestoreFailed',
      message: expect.stringContaining('it is not signed'),
    });
  await cluster.untilFailed(user(''), undefined, WITHHELD);
});

test('a chart is the very manifest that was verified, however its tag moves', async ({
  cluster,
  cosign,
  registry,
  proxy,
  startController,
}) => {
  const key = await cosign.newKey();
  const front = await proxy(`http://${registry.host}`);
  await pushWeb(registry, '1.0.0', 'cached');
  await startController();
  await cluster.apply(charts(registry.prefix.replace(registry.host, front.host)), signers(key), helmChart());
  const digestNow = async () => (await cluster.untilReady(helmChart())).status.artifact.digest;
  const cached = await digestNow();

  await cosign.sign(await pushWeb(registry, '1.0.0', 'signed'), key);
  await cluster.apply(helmChart(byKey));
  const signed = await digestNow();
  expect(signed).not.toBe(cached);

  // Gitea drops a manifest that has no tag.
  await pushChart(
    registry,
    {
      name: 'web',
      version: '1.0.0',
      files: { 'templates/settings.yaml': configMap('settings', { text: 'again' }) },
    },
    'kept',
  );
  await cosign.sign(await pushWeb(registry, '1.0.0', 'again'), key);
  front.inject({ before: () => pushWeb(registry, '1.0.0', 'swapped') }, { when: /\/referrers\//, times: 1 });
  await cluster.reconcile(helmChart());
  expect(await digestNow()).not.toBe(signed);
  await cluster.apply(chartUser);
  await deployed(cluster, 'again');

  await cluster.requestReconcile(helmChart());
  await cluster.untilFailed(helmChart(), 'VerificationError', /is not signed/);
});

test("a chart from an index can't be verified, and isn't used", async ({
  cluster,
  cosign,
  startController,
}) => {
  const server = await ChartServer.start();
  onTestFinished(() => server.stop());
  await server.publish({ name: 'web', version: '1.0.0', files: {} });
  await startController();
  await cluster.apply(helmRepository('charts', server.url), signers(await cosign.newKey()), helmChart(byKey));
  await cluster.untilFailed(helmChart(), 'VerificationError', /only a chart in an OCI registry/);
  expect((await cluster.get(helmChart())).status.artifact).toBeUndefined();
});

test('a release that gains verify is not upgraded with the chart that it had', async ({
  cluster,
  cosign,
  registry,
  startController,
}) => {
  await pushWeb(registry, '1.0.0', '{{ .Values.text }}');
  await startController();
  const web = (text: string, verify?: object) =>
    helmRelease('web', { chart: { spec: helmChart(verify).spec }, values: { text } });
  await cluster.apply(charts(registry.prefix), signers(await cosign.newKey()), web('before'));
  await cluster.untilReady(web(''));
  await cluster.apply(web('after', byKey));
  await cluster.untilFailed(web(''), undefined, /is not signed/);
  expect((await cluster.get(settings)).data).toEqual({ text: 'before' });
});
