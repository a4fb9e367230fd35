import { generateKeyPairSync, sign } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bundleFromJSON } from '@sigstore/bundle';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { temporaryFolder } from '../../../lab/daemon.ts';
import { hashOf, newKeyPair } from '../../../lab/sigstore/authority.ts';
import { StandInSigstore } from '../../../lab/sigstore/server.ts';
import { tufRepository } from '../../../lab/sigstore/tuf.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { keylessCheck } from '../../../src/engine/verify/cosign/keyless.ts';
import { publicTrustedRoot } from '../../../src/engine/verify/cosign/public-root.ts';
import { keyPolicyOf } from '../../../src/engine/verify/signature-policy.ts';

const HOUR = 3600_000;
const identity = { issuer: 'https://issuer.example.com', subject: 'release@example.com' };
const SIGNER = 'release@example.com of the issuer https://issuer.example.com';
const base64 = (content: Buffer | string) => Buffer.from(content).toString('base64');

let sigstore: StandInSigstore;
let context: Parameters<typeof publicTrustedRoot>[0];

beforeEach(async () => {
  sigstore = await StandInSigstore.start();
  const mirrors = new Mirrors([`https://tuf-repo-cdn.sigstore.dev=${sigstore.url}`]);
  context = { signal: new AbortController().signal, guard: UNGUARDED, mirrors };
  return () => sigstore[Symbol.asyncDispose]();
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

/** The verdict on an envelope that is logged as a plain signature, with a certificate from a day ago. */
async function verdict({
  loggedAfter = 0,
  signer = identity,
  loggedAs = signer,
  edit = (_material) => {},
} = {}) {
  const issued = Date.now() - 24 * HOUR;
  const { publicKey, privateKey } = newKeyPair();
  const [certificate] = sigstore.authority.issue(signer, publicKey, issued);
  const [logged] =
    loggedAs === signer ? [certificate] : sigstore.authority.issue(loggedAs, publicKey, issued);
  const signed = Buffer.from('DSSEv1 4 text 4 text');
  const sig = base64(sign('sha256', signed, privateKey));
  const spec = {
    data: { hash: { algorithm: 'sha256', value: hashOf(signed).toString('hex') } },
    signature: { content: sig, publicKey: { content: base64(logged) } },
  };
  const { entry } = sigstore.log.add({ kind: 'hashedrekord', spec }, issued + loggedAfter);
  const { signedEntryTimestamp, inclusionProof } = entry.verification;
  const tlogEntry = {
    ...entry,
    logId: { keyId: base64(Buffer.from(entry.logID, 'hex')) },
    kindVersion: { kind: 'hashedrekord', version: '0.0.1' },
    canonicalizedBody: entry.body,
    inclusionPromise: { signedEntryTimestamp },
    inclusionProof: { checkpoint: { envelope: inclusionProof.checkpoint } },
  };
  const rawBytes = certificate.replace(/-----.*|\s/g, '');
  const verificationMaterial = { certificate: { rawBytes }, tlogEntries: [tlogEntry] };
  edit(verificationMaterial);
  const bundle = bundleFromJSON({
    mediaType: 'application/vnd.dev.sigstore.bundle.v0.3+json',
    verificationMaterial,
    dsseEnvelope: { payloadType: 'text', payload: base64('text'), signatures: [{ sig }] },
  });
  const check = await keylessCheck(
    { identities: [], trustedRoot: `\uFEFF${sigstore.trustedRoot}\r\n` },
    context,
  );
  return check({ signed, value: Buffer.from(sig, 'base64'), keyless: () => bundle });
}

test('a certificate that has expired counts if the log saw the signature in time', async () => {
  expect(await verdict()).toBe(SIGNER);
  await expect(verdict({ loggedAfter: HOUR })).rejects.toThrow('Failed to verify certificate chain');
});

test("the log's entry must be there, unchanged, and for the same certificate", async () => {
  await expect(verdict({ edit: (material) => material.tlogEntries.pop() })).rejects.toThrow(
    'is in no transparency log',
  );
  const backdated = ({ tlogEntries: [entry] }) => {
    entry.integratedTime -= 3600;
  };
  await expect(verdict({ loggedAfter: HOUR, edit: backdated })).rejects.toThrow('inclusion promise');
  await expect(verdict({ loggedAs: { ...identity, subject: 'other@example.com' } })).rejects.toThrow(
    'the log entry has another certificate',
  );
});

test('a certificate for another purpose signs nothing', async () => {
  const signer = { ...identity, purpose: 'clientAuth' };
  await expect(verdict({ signer })).rejects.toThrow('its certificate is not for code signing');
});

test("a timestamp that isn't needed is ignored", async () => {
  const edit = (material) => {
    material.timestampVerificationData = { rfc3161Timestamps: [{ signedTimestamp: base64('unknown') }] };
  };
  expect(await verdict({ edit })).toBe(SIGNER);
});

test('a signature that would take forever is given up', async () => {
  const edit = ({ tlogEntries: [{ inclusionProof }] }) => {
    const { checkpoint } = inclusionProof;
    checkpoint.envelope = checkpoint.envelope.replace('— 127.0.0.1', '— (((.*)*)*)*!');
  };
  await expect(verdict({ edit })).rejects.toThrow('takes over 2s to verify');
});

test.each([
  ['hunter2', 'it is not JSON'],
  ['{}', 'it names no certificate authority'],
])('the trusted root %s is refused', async (trustedRoot, problem) => {
  await expect(keylessCheck({ identities: [], trustedRoot }, context)).rejects.toMatchObject({
    message: `unable to parse trusted root: ${problem}`,
  });
});

test("a mirror can't replace the public instance's keys with its own", async () => {
  await expect(publicTrustedRoot(context)).rejects.toThrow(/^unable to initialize trusted root: /);
  expect(sigstore.requests[0]).toMatch(/^GET \/\d+\.root\.json$/);
});

test('a private TUF repository is asked once a day, and its last root outlasts an outage', async ({
  onTestFinished,
}) => {
  const folder = temporaryFolder('tuf');
  onTestFinished(() => folder.remove());
  const trust = () => writeFile(join(folder.path, 'root.json'), sigstore.tufRoot);
  await trust();
  vi.stubEnv('TUF_ROOT_JSON', join(folder.path, 'root.json'));
  vi.stubEnv('TUF_MIRROR', `${sigstore.url}/`);
  vi.useFakeTimers({ toFake: ['Date'] });
  const asTenant = () => publicTrustedRoot({ ...context, guard: { allowed: '' } });
  expect(await Promise.all([asTenant(), asTenant()])).toEqual([sigstore.trustedRoot, sigstore.trustedRoot]);
  expect(sigstore.requests.filter((request) => request.includes('timestamp'))).toHaveLength(1);

  sigstore.tuf.clear();
  vi.setSystemTime(Date.now() + 25 * HOUR);
  expect(await asTenant()).toBe(sigstore.trustedRoot);
  vi.setSystemTime(Date.now() + HOUR);
  sigstore.tuf = tufRepository('trusted_root.json', 'rotated');
  await trust();
  expect(await asTenant()).toBe('rotated');
});

test('only the first public key of an entry named *.pub is trusted', () => {
  const [one, two] = [newKeyPair(), newKeyPair()].map(({ publicKey }) =>
    publicKey.export({ type: 'spki', format: 'pem' }),
  );
  const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const old = rsa.publicKey.export({ type: 'pkcs1', format: 'pem' });
  const policyOf = (data: object) =>
    keyPolicyOf(
      'signers',
      Object.fromEntries(Object.entries(data).map(([name, text]) => [name, Buffer.from(text)])),
    );
  expect(policyOf({ 'a.pub': `# Release\n${one}${two}`, 'b.pem': two, 'c.pub': old })).toEqual({
    keys: { 'a.pub': one.trim(), 'c.pub': old.trim() },
  });
  expect(() => policyOf({ 'a.pub': rsa.privateKey.export({ type: 'pkcs8', format: 'pem' }) })).toThrow(
    'a.pub in the Secret signers is no public key in PEM',
  );
});
