/** The certificate authorities that this host trusts, found as Go finds them. They are read at the first use. */
import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import tls from 'node:tls';
import { unlessThrows } from '../../base/failure.ts';
import { withTempDir } from '../../base/temp-dir.ts';

/** Where Linux distributions keep their store. The first file that exists counts, and each folder. */
const SYSTEM_STORE = {
  files: [
    '/etc/ssl/certs/ca-certificates.crt',
    '/etc/pki/tls/certs/ca-bundle.crt',
    '/etc/ssl/ca-bundle.pem',
    '/etc/pki/tls/cacert.pem',
    '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
    '/etc/ssl/cert.pem',
  ],
  folders: ['/etc/ssl/certs', '/etc/pki/tls/certs'],
};

/** Beside a file of all the roots, this stops a program from adding a folder of its own. */
export const NO_ROOTS_FOLDER = '/dev/null';

export interface Roots {
  /** Each in PEM, once. */
  certificates: readonly string[];
  /** A file that holds exactly these, if there is one. */
  file: string | undefined;
  /** Those from the distribution's own file. Its tools have checked them, and parsing them all takes long. */
  vetted: ReadonlySet<string>;
}

let known: { variables: string; roots: Roots; bundle?: string } | undefined;

/** Blank if none of the variables is set. */
export function rootVariables(): string {
  const { SSL_CERT_FILE = '', SSL_CERT_DIR = '', NODE_EXTRA_CA_CERTS = '' } = process.env;
  return [SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS].join('\n');
}

function hostStore() {
  const variables = rootVariables();
  if (known?.variables !== variables) known = { variables, roots: readRoots(process.env) };
  return known;
}

export function hostRoots(): Roots {
  return hostStore().roots;
}

/** SSL_CERT_FILE replaces the system's file, SSL_CERT_DIR its folders, and NODE_EXTRA_CA_CERTS adds to both. */
export function readRoots(env: NodeJS.ProcessEnv, system = SYSTEM_STORE): Roots {
  const { SSL_CERT_FILE: namedFile, SSL_CERT_DIR: namedFolders, NODE_EXTRA_CA_CERTS: extraFile } = env;
  const file = namedFile ? resolve(namedFile) : system.files.find(isFile);
  const inFile = certificatesInFile(file);
  const paths = (namedFolders ? namedFolders.split(delimiter) : system.folders).flatMap((folder) =>
    (unlessThrows(() => readdirSync(folder)) ?? []).map((name) => join(folder, name)),
  );
  // A store's folder has several links to each file.
  const targets = new Set(paths.map((path) => unlessThrows(() => realpathSync.native(path))));
  const inFolders = [...targets].flatMap((path) => (path === file ? inFile : certificatesInFile(path)));
  const hasSystemRoots = (!namedFile && inFile.length > 0) || (!namedFolders && inFolders.length > 0);
  const lacksStore = !(namedFile && namedFolders) && (!hasSystemRoots || process.platform !== 'linux');
  const certificates = new Set([
    ...inFile,
    ...inFolders,
    ...(lacksStore ? rootsKnownToNode() : []),
    ...certificatesInFile(extraFile),
  ]);
  const isAllInFile = inFile.length > 0 && certificates.size === new Set(inFile).size;
  const vetted = new Set(namedFile ? [] : inFile);
  return { certificates: [...certificates], file: isAllInFile ? file : undefined, vetted };
}

/** Node's copy of the public roots, and from Node 22 on, the store of macOS or Windows. */
function rootsKnownToNode(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };
  const stored = process.platform === 'linux' ? [] : (getCACertificates?.('system') ?? []);
  return [...tls.rootCertificates, ...stored].flatMap(certificatesIn);
}

const USUAL_LAYOUT = /^\n(?:\S{64}\n){0,200}\S{1,64}\n$/;

/** Each on its own, since OpenSSL drops all that follow a damaged one, and in one layout, so that copies are equal. */
export function certificatesIn(pem: string): string[] {
  return Array.from(
    pem.matchAll(/-----BEGIN CERTIFICATE-----([\sA-Za-z\d+/=]+)-----END/g),
    ([whole, body = '']) => {
      if (USUAL_LAYOUT.test(body)) return `${whole} CERTIFICATE-----\n`;
      const lines = body.replace(/\s/g, '').match(/.{1,64}/g) ?? [];
      return ['-----BEGIN CERTIFICATE-----', ...lines, '-----END CERTIFICATE-----', ''].join('\n');
    },
  );
}

function certificatesInFile(path: string | undefined): string[] {
  return path && isFile(path) ? certificatesIn(unlessThrows(() => readFileSync(path, 'latin1')) ?? '') : [];
}

function isFile(path: string): boolean {
  return unlessThrows(() => statSync(path).isFile()) ?? false;
}

/** curl refuses a whole file for one damaged certificate. */
function bundleOf(certificates: readonly string[], vetted?: Roots['vetted']): string {
  return certificates
    .filter((pem) => vetted?.has(pem) || unlessThrows(() => new X509Certificate(pem)))
    .join('');
}

/**
 * Gives a program the host's roots and `ca` as one file. With nothing to add to the store of macOS or Windows,
 * there is no file: programs read that store better than Node does.
 */
export function withRootsFile<T>(
  ca: string | undefined,
  task: (file: string | undefined) => Promise<T>,
): Promise<T> {
  const store = hostStore();
  if (!ca && !store.variables.trim() && process.platform !== 'linux') return task(undefined);
  if (!ca && store.roots.file) return task(store.roots.file);
  store.bundle ??= bundleOf(store.roots.certificates, store.roots.vetted);
  const bundle = bundleOf(certificatesIn(ca ?? '')) + store.bundle;
  return withTempDir('roots', async (folder) => {
    const file = join(folder, 'roots.pem');
    await writeFile(file, bundle);
    return task(file);
  });
}

/** The variables that make a program in Go, in Node or on OpenSSL trust the host's roots and `ca`. */
export function withRootsEnvironment<T>(
  ca: string | undefined,
  task: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  return withRootsFile(ca, (file) =>
    task(file ? { SSL_CERT_FILE: file, SSL_CERT_DIR: NO_ROOTS_FOLDER, NODE_EXTRA_CA_CERTS: file } : {}),
  );
}
