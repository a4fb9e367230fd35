import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect, test } from 'vitest';
import { readRoots } from '../../../src/clients/http/roots.ts';
import { temporaryFolder, writeFiles } from '../git/backend.ts';

/** Roots are told apart by their text alone, so a word of base64 stands for a certificate. */
const pem = (word: string) => `-----BEGIN CERTIFICATE-----\n${word}\n-----END CERTIFICATE-----\n`;

async function rootsWith(variables: Record<string, string>, store = 'system') {
  const folder = await temporaryFolder();
  await writeFiles(folder, {
    'system/bundle.crt': pem('public'),
    'system/local.pem': pem('local'),
    'system/0123abcd.0': { link: 'local.pem' },
    'plain/bundle.crt': pem('public'),
    file: pem('file'),
    'folder/any-name': pem('folder'),
    extra: pem('extra'),
  });
  const env = Object.fromEntries(Object.entries(variables).map(([name, path]) => [name, join(folder, path)]));
  const system = {
    files: [join(folder, 'absent'), join(folder, store, 'bundle.crt')],
    folders: [join(folder, store)],
  };
  const { certificates, file } = readRoots(env, system);
  return { words: certificates.map((text) => text.split('\n')[1]), file: file?.slice(folder.length + 1) };
}

test.runIf(process.platform === 'linux').each([
  [{}, ['public', 'local']],
  [{ SSL_CERT_FILE: 'file' }, ['file', 'public', 'local']],
  [{ SSL_CERT_FILE: 'absent' }, ['public', 'local']],
  [{ SSL_CERT_DIR: 'folder' }, ['public', 'folder']],
  [{ SSL_CERT_FILE: 'file', SSL_CERT_DIR: 'folder' }, ['file', 'folder']],
  [{ SSL_CERT_FILE: 'absent', SSL_CERT_DIR: 'absent' }, []],
  [{ NODE_EXTRA_CA_CERTS: 'extra' }, ['public', 'local', 'extra']],
])('with %j the roots are %j', async (variables, expected) => {
  expect((await rootsWith(variables)).words.sort()).toEqual(expected.sort());
});

test("a host with no store has Node's roots", async () => {
  const { words } = await rootsWith({ SSL_CERT_FILE: 'file' }, 'absent');
  expect(words).toContain('file');
  expect(words.length).toBeGreaterThan(rootCertificates.length);
});

test.runIf(process.platform === 'linux')(
  "programs get the system's file only if it holds all roots",
  async () => {
    expect((await rootsWith({}, 'plain')).file).toBe('plain/bundle.crt');
    expect((await rootsWith({ NODE_EXTRA_CA_CERTS: 'extra' }, 'plain')).file).toBeUndefined();
    expect((await rootsWith({})).file).toBeUndefined();
  },
);
