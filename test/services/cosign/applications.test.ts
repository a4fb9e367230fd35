import { application, argoCrds, reportAsArgo } from '../../../lab/argocd.ts';
import {
  grant,
  imageUpdater,
  ownCrds,
  parametersOf,
  untilParameter,
} from '../../controllers/argocd/support.ts';
import { expect, ref, secret } from '../../support/index.ts';
import { cosignTest } from './support.ts';

const crds = async () => [
  ...argoCrds,
  ...(await Promise.all(['grants', 'imageupdaters', 'applicationreports'].map(ownCrds))).flat(),
];
const test = cosignTest({ privateCluster: { controllerManager: false, crds } });

const args = ['--controllers=argocd', '--argocd-interval=300ms'];
const imagesVerification = { cosignKey: { secretName: 'signer', key: 'release' } };
const report = ref('ApplicationReport', 'shop');
const following = (imageName: string, commonUpdateSettings = {}) => ({
  imagesVerification,
  applicationRefs: [{ namePattern: 'shop', images: [{ alias: 'cart', imageName, commonUpdateSettings }] }],
});
const tagOf = async (cluster, app) => parametersOf(await cluster.get(app))['image.tag'];

test.for(['bundle', 'simple signing'] as const)(
  'the best tag with a signature in the %s format is written with its digest',
  async (format, { cluster, cosign, registry, startController }) => {
    const [ours, theirs] = [await cosign.newKey(), await cosign.newKey()];
    const image = registry.image('cart');
    const digests: Record<string, string> = {};
    for (const tag of ['1.0.0', '1.1.0', '1.2.0', '1.3.0']) digests[tag] = await registry.push('cart', tag);
    await cosign.sign(`${image}@${digests['1.1.0']}`, ours, format);
    await cosign.sign(`${image}@${digests['1.2.0']}`, theirs, format);
    const app = application('shop', { running: [`${image}:1.0.0`] });
    const key = secret('signer', { release: ours.publicKey.replaceAll('\n', '\r\n') });
    await cluster.apply(app, key, imageUpdater('signed', following(image)));
    await startController({ args });

    await untilParameter(cluster, app, 'image.tag', `1.1.0@${digests['1.1.0']}`);
    await cluster.untilEvent(app, /TagPassedOver: cart: .*cart:1.3.0, 1.2.0: each has no signature/);
    const { status } = await cluster.until(report, (live) => live.status?.images?.[0].chosen, 'a choice');
    expect(status.images[0]).toMatchObject({
      chosen: `1.1.0@${digests['1.1.0']}`,
      passedOver: ['1.3.0', '1.2.0'].map((tag) => ({ tag, why: 'has no signature by the trusted key' })),
    });

    await cosign.sign(`${image}@${digests['1.3.0']}`, ours, format);
    const verified = `1.3.0@${digests['1.3.0']}`;
    await untilParameter(cluster, app, 'image.tag', verified);
    await reportAsArgo(cluster, app, { running: [`${image}:${verified}`] });

    // The tag is pushed again. The signed 1.1.0 must not take its place.
    const again = await registry.push('cart', '1.3.0');
    await cluster.untilEvent(app, new RegExp(`NotSigned: cart: .*cart:1.3.0 is at ${again}`));
    expect(await tagOf(cluster, app)).toBe(verified);
    await cosign.sign(`${image}@${again}`, ours, format);
    await untilParameter(cluster, app, 'image.tag', `1.3.0@${again}`);
  },
);

test("nothing is written until the key, in the Application's namespace, and the signatures can be read", async ({
  cluster,
  cosign,
  registry,
  proxy,
  namespace,
  startController,
}) => {
  const ours = await cosign.newKey();
  const [older, newer] = [await registry.push('cart', '1.1.0'), await registry.push('cart', '1.2.0')];
  for (const digest of [older, newer])
    await cosign.sign(`${registry.image('cart')}@${digest}`, ours, 'simple signing');
  const front = await proxy(`http://${registry.image('cart').split('/')[0]}`);
  const image = front.through(`http://${registry.image('cart')}`).replace('http://', '');
  front.inject({ status: 500 }, { when: new RegExp(`/(manifests|referrers)/sha256.${newer.slice(7)}`) });

  const platform = await cluster.addNamespace('platform');
  const updater = imageUpdater(
    'signed',
    { imagesVerification, applicationRefs: [{ namePattern: 'shop', useAnnotations: true }] },
    { 'fairlead.dev/application-namespaces': namespace },
  );
  const app = application('shop', {
    annotations: { 'image-list': `cart=${image}` },
    running: [`${image}:1.0.0`],
  });
  const shared = grant(namespace, platform, { kind: 'Application', name: 'shop', access: 'write' });
  await cluster.apply(app, shared, { ...updater, metadata: { ...updater.metadata, namespace: platform } });
  await cluster.apply(secret('signer', { release: ours.publicKey }, { namespace: platform }));
  await startController({ args });

  await cluster.untilEvent(app, /AccessDenied: cart: .*signer/);
  shared.spec.resources.push({ kind: 'Secret', name: 'signer' });
  await cluster.apply(shared);
  await cluster.untilEvent(app, new RegExp(`cart: .*${namespace}/signer.*exist`));
  await cluster.apply(secret('signer', { 'cosign.pub': ours.publicKey }));
  await cluster.untilEvent(app, /the Secret signer has no key release/);
  await cluster.apply(secret('signer', { release: 'a password' }));
  await cluster.untilEvent(app, /is no public key in PEM/);
  await cluster.apply(secret('signer', { release: ours.publicKey }));
  await cluster.untilEvent(app, /cannot read the signatures/);
  expect(await tagOf(cluster, app)).toBeUndefined();

  front.clearFaults();
  await untilParameter(cluster, app, 'image.tag', `1.2.0@${newer}`);
});

test('of two builds from 1970, the signed one is no arbitrary choice', async ({
  cluster,
  cosign,
  registry,
  startController,
}) => {
  const ours = await cosign.newKey();
  const image = registry.image('cart');
  const digest = await registry.push('cart', 'a', { created: new Date(0) });
  await registry.push('cart', 'z', { created: new Date(1000) });
  await cosign.sign(`${image}@${digest}`, ours);
  const app = application('shop', { running: [`${image}:placeholder`] });
  const settings = {
    updateStrategy: 'newest-build',
    platforms: ['linux/amd64'],
    ignoreTags: ['placeholder'],
  };
  await cluster.apply(
    app,
    secret('signer', { release: ours.publicKey }),
    imageUpdater('signed', following(image, settings)),
  );
  await startController({ args });
  await untilParameter(cluster, app, 'image.tag', `a@${digest}`);
});
