import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withTempDir } from '../src/base/temp-dir.ts';
import { runCommand } from './command.ts';

/** Both in PEM. */
export interface Certificate {
  cert: string;
  key: string;
}

export interface SshKey {
  privateKey: string;
  publicKey: string;
}

const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', 'key.pem'];

/** A root, or with `parent` an intermediate. */
export function createAuthority(parent?: Certificate): Promise<Certificate> {
  const extensions = ['basicConstraints=critical,CA:TRUE', 'keyUsage=critical,keyCertSign'];
  return createCertificate(`/CN=Fairlead lab${parent ? ' intermediate' : ''}`, extensions, parent);
}

/** A certificate for a server on loopback, or for a client: `/CN=user/O=group` to an API server. With no authority, it signs itself. */
export function issueCertificate(
  authority: Certificate | undefined,
  subject = '/CN=localhost',
): Promise<Certificate> {
  const extensions = ['subjectAltName=IP:127.0.0.1,DNS:localhost', 'extendedKeyUsage=serverAuth,clientAuth'];
  return createCertificate(subject, extensions, authority);
}

/** A certificate for a host that only a proxy of the lab answers for. */
export function issueHostCertificate(authority: Certificate, host: string): Promise<Certificate> {
  return createCertificate(
    '/CN=stand-in',
    [`subjectAltName=DNS:${host}`, 'extendedKeyUsage=serverAuth'],
    authority,
  );
}

function createCertificate(
  subject: string,
  extensions: string[],
  authority?: Certificate,
): Promise<Certificate> {
  return withTempDir('certificate', async (cwd) => {
    const config = ['[req]', 'distinguished_name=name', '[name]', '[extensions]', ...extensions];
    await writeFile(join(cwd, 'config'), config.join('\n'));
    const request = await runCommand('openssl', ['req', '-config', 'config', '-subj', subject, ...newKey], {
      cwd,
    });
    if (authority) await writeFile(join(cwd, 'authority.pem'), authority.cert + authority.key);
    const signer = authority ? ['-CA', 'authority.pem'] : ['-signkey', 'key.pem'];
    const terms = ['-days', '365', '-set_serial', `0x${randomBytes(8).toString('hex')}`];
    const args = ['x509', '-req', '-extfile', 'config', '-extensions', 'extensions', ...terms, ...signer];
    const cert = await runCommand('openssl', args, { cwd, stdin: request });
    return { cert, key: await readFile(join(cwd, 'key.pem'), 'utf8') };
  });
}

export function createSshKey(): Promise<SshKey> {
  return withTempDir('ssh-key', async (cwd) => {
    await runCommand('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', 'key'], { cwd });
    return {
      privateKey: await readFile(join(cwd, 'key'), 'utf8'),
      publicKey: (await readFile(join(cwd, 'key.pub'), 'utf8')).trim(),
    };
  });
}

export function randomName(bytes = 4): string {
  return randomBytes(bytes).toString('hex');
}
