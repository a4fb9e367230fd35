import { generateKeyPairSync, sign } from 'node:crypto';
import { describe } from 'vitest';
import { StandInSigstore } from '../../../lab/sigstore/server.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { parseRepository } from '../../../src/clients/oci/name.ts';
import { RegistryRepository } from '../../../src/clients/oci/repository.ts';
import { verifyImage } from '../../../src/engine/verify/image-signatures.ts';
import { NoTrustedSignature } from '../../../src/engine/verify/signature-policy.ts';
import { expect } from '../../support/index.ts';
import { ISSUER, pushManifests, release, releases, test } from './support.ts';

const { signal } = new AbortController();
const open = (name) => new RegistryRepository(parseRepository(name), { guard: UNGUARDED });
const trusting = ({ publicKey }) => ({ keys: { 'cosign.pub': publicKey } });

/** The signer, or why there is none. */
function verdict({ name, digest }, policy) {
  const context = { signal, guard: UNGUARDED, mirrors: new Mirrors() };
  return verifyImage(open(name), digest, policy, context).catch(
    ({ message }) => `refused: ${message.replace(/^no matching signatures were found for '.*?': /, '')}`,
  );
}

describe.each(['bundle', 'simple signing'] as const)('in the %s format', (format) => {
  test('a key passes only what it signed, as cosign says', async ({ cosign, registry }) => {
    const [ours, theirs] = [await cosign.newKey(), await cosign.newKey()];
    const app = await pushManifests(registry, 'app', 'one');
    const both = async (key) => [await verdict(app, trusting(key)), await cosign.verifies(app.image, key)];
    expect(await both(ours)).toEqual(['refused: it is not signed', false]);
    await cosign.sign(app.image, theirs, format);
    expect(await both(ours)).toEqual(['refused: a signature is not by the key cosign.pub', false]);
    await cosign.sign(app.image, ours, format);
    expect(await both(ours)).toEqual(['the key cosign.pub', true]);
    expect(await both(theirs)).toEqual(['the key cosign.pub', true]);
  });

  test('RSA and larger ECDSA keys sign too', async ({ cosign, registry }) => {
    const pairs = [
      generateKeyPairSync('rsa', { modulusLength: 2048 }),
      generateKeyPairSync('ec', { namedCurve: 'P-384' }),
      generateKeyPairSync('ec', { namedCurve: 'P-521' }),
    ];
    const app = await pushManifests(registry, 'app', 'one');
    for (const { privateKey } of pairs) {
      const key = await cosign.newKey(privateKey);
      expect(await verdict(app, trusting(key))).toMatch(/^refused/);
      await cosign.sign(app.image, key, format);
      expect(await verdict(app, trusting(key))).toBe('the key cosign.pub');
    }
  });

  test('a keyless signature passes only for its identity, issuer and root, as cosign says', async ({
    cosign,
    registry,
    sigstore: { trustedRoot },
  }) => {
    const app = await pushManifests(registry, 'app', 'one');
    await cosign.sign(app.image, release, format);
    const both = async (identity) => [
      await verdict(app, { identities: [identity], trustedRoot }),
      await cosign.verifies(app.image, identity),
    ];
    const signer = `${release.subject} of the issuer ${ISSUER}`;
    const refused = [`refused: none of the expected identities matched the signer ${signer}`, false];
    const [otherSubject, otherIssuer] = [
      { ...releases, subject: '/bank/' },
      { ...releases, issuer: '^https://accounts' },
    ];
    expect(await both(releases)).toEqual([signer, true]);
    expect(await both({ issuer: '(?i)ACTIONS', subject: '(?P<tag>v\\d)$' })).toEqual([signer, true]);
    expect(await both(otherSubject)).toEqual(refused);
    expect(await both(otherIssuer)).toEqual(refused);
    expect(await verdict(app, { identities: [otherSubject, otherIssuer], trustedRoot })).toBe(refused[0]);
    expect(await verdict(app, { identities: [otherSubject, releases], trustedRoot })).toBe(signer);
    expect(await verdict(app, { identities: [], trustedRoot })).toBe(signer);

    await using other = await StandInSigstore.start();
    for (const part of ['certificateAuthorities', 'ctlogs', 'tlogs']) {
      const mixed = { ...JSON.parse(trustedRoot), [part]: JSON.parse(other.trustedRoot)[part] };
      expect(await verdict(app, { identities: [], trustedRoot: JSON.stringify(mixed) }), part).toMatch(
        /^refused: a signature is not valid under the trusted root/,
      );
    }
  });

  test('a key is no identity, and an identity is no key', async ({ cosign, registry, sigstore }) => {
    const key = await cosign.newKey();
    const [one, two] = [
      await pushManifests(registry, 'one', 'one'),
      await pushManifests(registry, 'two', 'two'),
    ];
    await cosign.sign(one.image, key, format);
    await cosign.sign(two.image, release, format);
    expect(await verdict(one, { identities: [], trustedRoot: sigstore.trustedRoot })).toBe(
      'refused: a signature was made with a key, and has no certificate',
    );
    expect(await verdict(two, trusting(key))).toBe('refused: a signature is not by the key cosign.pub');
  });

  test("another manifest's signature doesn't count", async ({ cosign, registry, proxy }) => {
    const key = await cosign.newKey();
    const [signed, unsigned] = [
      await pushManifests(registry, 'app', 'one'),
      await pushManifests(registry, 'app', 'two', 'next'),
    ];
    await cosign.sign(signed.image, key, format);
    const suffix = format === 'bundle' ? '' : '.sig';
    const tagOf = ({ digest }) => digest.replace(':', '-') + suffix;
    const front = await proxy(`http://${registry.host}`);
    const body = JSON.stringify(await open(signed.name).manifest(tagOf(signed), signal));
    front.inject({ status: 200, body }, { when: new RegExp(`/manifests/${tagOf(unsigned)}$`) });
    expect(
      await verdict({ ...unsigned, name: unsigned.name.replace(registry.host, front.host) }, trusting(key)),
    ).toBe('refused: a signature is for another digest');
  });

  test("another signer's attestation hides no signature", async ({ cosign, registry }) => {
    const key = await cosign.newKey();
    const app = await pushManifests(registry, 'app', 'one');
    await cosign.attest(app.image, await cosign.newKey());
    expect(await verdict(app, trusting(key))).toBe('refused: a signature is not by the key cosign.pub');
    await cosign.sign(app.image, key, format);
    expect(await verdict(app, trusting(key))).toBe('the key cosign.pub');
  });
});

test('an attestation counts only in a bundle, as in Flux', async ({ cosign, registry, sigstore }) => {
  const key = await cosign.newKey();
  const app = await pushManifests(registry, 'app', 'one');
  const keyless = { identities: [releases], trustedRoot: sigstore.trustedRoot };
  await cosign.attest(app.image, key, 'simple signing');
  expect(await verdict(app, trusting(key))).toBe('refused: it is not signed');
  await cosign.attest(app.image, key);
  expect(await verdict(app, trusting(key))).toBe('the key cosign.pub');
  await cosign.attest(app.image, release);
  expect(await verdict(app, keyless)).toBe(`${release.subject} of the issuer ${ISSUER}`);
});

// cosign 3.0.4 signs only a hash with such a key, which neither Flux nor its own `verify` accepts.
test('an Ed25519 key signs the payload itself, as Flux takes it', async ({ cosign, registry }) => {
  const { privateKey } = generateKeyPairSync('ed25519');
  const key = await cosign.newKey(privateKey);
  const app = await pushManifests(registry, 'app', 'one');
  const text = Buffer.from(await cosign.run('generate', app.image));
  const payload = await cosign.file(text);
  const signature = await cosign.file(sign(null, text, privateKey).toString('base64'));
  await cosign.run('attach', 'signature', '--payload', payload, '--signature', signature, app.image);
  expect([await verdict(app, trusting(key)), await cosign.verifies(app.image, key)]).toEqual([
    'the key cosign.pub',
    true,
  ]);
});

test('a bundle is found on any page of the referrers API, whatever that says of it', async ({
  cosign,
  registry,
  proxy,
}) => {
  const key = await cosign.newKey();
  const app = await pushManifests(registry, 'app', 'one');
  const front = await proxy(`http://${registry.host}`);
  const proxied = { ...app, name: app.name.replace(registry.host, front.host) };
  const listing = async () => {
    const referrers = await open(app.name).referrers(app.digest, signal);
    const manifests = referrers.map(({ mediaType, digest, size }) => ({ mediaType, digest, size }));
    const headers = { 'content-type': 'application/vnd.oci.image.index.v1+json' };
    const page = (listed) => JSON.stringify({ schemaVersion: 2, manifests: listed });
    front.clearFaults();
    front.inject({ status: 404 }, { when: /\/manifests\/sha256-/ });
    front.inject({ status: 200, headers, body: page(manifests) }, { when: /\/referrers\/.*\?page=2$/ });
    const link = '<?page=2>; rel="next"';
    front.inject(
      { status: 200, headers: { ...headers, link }, body: page([]) },
      { when: /\/referrers\/[^?]*$/ },
    );
  };
  await cosign.attest(app.image, await cosign.newKey());
  await listing();
  expect(await verdict(proxied, trusting(key))).toBe('refused: a signature is not by the key cosign.pub');
  await cosign.sign(app.image, key);
  await listing();
  expect(await verdict(proxied, trusting(key))).toBe('the key cosign.pub');
});

test('many later attestations hide no signature', async ({ cosign, registry, proxy }) => {
  const key = await cosign.newKey();
  const app = await pushManifests(registry, 'app', 'one');
  await cosign.sign(app.image, key);
  await cosign.attest(app.image, await cosign.newKey());
  const [signature, report] = await open(app.name).referrers(app.digest, signal);
  const annotations = { 'dev.sigstore.bundle.predicateType': 'https://sigstore.dev/cosign/sign/v1' };
  const manifests = [{ ...signature, annotations }, ...Array(100).fill(report)];
  const front = await proxy(`http://${registry.host}`);
  const headers = { 'content-type': 'application/vnd.oci.image.index.v1+json' };
  front.inject(
    { status: 200, headers, body: JSON.stringify({ schemaVersion: 2, manifests }) },
    { when: /\/referrers\// },
  );
  const proxied = { ...app, name: app.name.replace(registry.host, front.host) };
  expect(await verdict(proxied, trusting(key))).toBe('the key cosign.pub');
});

test("a failing referrers API is named, and doesn't hide the other format", async ({
  cosign,
  registry,
  proxy,
}) => {
  const key = await cosign.newKey();
  const app = await pushManifests(registry, 'app', 'one');
  const front = await proxy(`http://${registry.host}`);
  const proxied = { ...app, name: app.name.replace(registry.host, front.host) };
  front.inject({ status: 501 }, { when: /\/referrers\// });
  expect(await verdict(proxied, trusting(key))).toMatch(/^refused: cannot read the signatures: .*501/);
  await cosign.sign(app.image, key, 'simple signing');
  expect(await verdict(proxied, trusting(key))).toBe('the key cosign.pub');
});

test('a receipt that is not attached is looked up in the log, as by cosign', async ({
  cosign,
  registry,
  proxy,
  sigstore,
}) => {
  const app = await pushManifests(registry, 'app', 'one');
  await cosign.sign(app.image, release, 'simple signing');
  const tag = `${app.digest.replace(':', '-')}.sig`;
  const [layer] = (await open(app.name).manifest(tag, signal)).layers;
  const { 'dev.sigstore.cosign/bundle': receipt, ...annotations } = layer.annotations;
  expect(receipt).toContain('SignedEntryTimestamp');
  await registry.pushArtifact('app', tag, {
    config: { mediaType: 'application/vnd.oci.image.config.v1+json', content: '{}' },
    layers: [{ mediaType: layer.mediaType, content: await open(app.name).blob(layer, signal), annotations }],
  });
  const log = await proxy(sigstore.url);
  const policy = {
    identities: [releases],
    trustedRoot: sigstore.trustedRoot.replaceAll(sigstore.url, log.url),
  };
  expect([await verdict(app, policy), await cosign.verifies(app.image, releases)]).toEqual([
    `${release.subject} of the issuer ${ISSUER}`,
    true,
  ]);
  log.inject({ status: 200, body: '[]' });
  expect(await verdict(app, policy)).toBe('refused: a signature is in no transparency log');

  log.requests.length = 0;
  const asTenant = { signal, guard: { allowed: '' }, mirrors: new Mirrors() };
  const failure = await verifyImage(open(app.name), app.digest, policy, asTenant).catch((error) => error);
  expect(failure.message).toContain('tenants may not connect');
  expect(failure).not.toBeInstanceOf(NoTrustedSignature);
  expect(log.requests).toEqual([]);
});
