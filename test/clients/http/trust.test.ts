/** One TLS policy: each client trusts what kubectl, helm and crane trust on the same server. */
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { type Certificate, createAuthority, issueCertificate } from '../../../lab/keys.ts';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { httpRequestOk } from '../../../src/clients/http/client.ts';
import { withRootsEnvironment } from '../../../src/clients/http/roots.ts';
import { loadClusterConfig } from '../../../src/clients/kube/config.ts';
import { KubeTransport } from '../../../src/clients/kube/transport.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { RegistryRepository } from '../../../src/clients/oci/repository.ts';
import { temporaryFolder, writeFiles } from '../git/backend.ts';
import { socksProxy } from '../git/socks-proxy.ts';
import { read, setUp } from '../git/support.ts';
import { real } from './oracles.ts';
import { serve } from './serve.ts';

const { signal } = new AbortController();
const [root, stranger, own] = await Promise.all([
  createAuthority(),
  createAuthority(),
  issueCertificate(undefined),
]);
const intermediate = await createAuthority(root);
const leaf = await issueCertificate(intermediate);
const chain = { key: leaf.key, cert: leaf.cert + intermediate.cert };
const DAMAGED = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
const VARIABLES = ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS'];

beforeEach(() => {
  for (const name of VARIABLES) vi.stubEnv(name, undefined);
});
afterEach(() => void vi.unstubAllEnvs());

/** A failure for any cause but the certificate is a failure of the test. */
const isTrusted = (attempt: Promise<unknown>) =>
  attempt.then(
    () => true,
    (error) => (/certificate/i.test(describeError(error)) ? false : Promise.reject(error)),
  );

/** One server that is a Git host, a chart repository, a registry and an API server. */
async function serveAll(certificate: Certificate) {
  const { repo, cache } = await setUp();
  const server = await serve((request, response) => {
    if (request.url?.startsWith('/repo/')) return repo.handler(request, response);
    response.end(request.url === '/index.yaml' ? '{"apiVersion":"v1","entries":{}}' : '{"tags":["1"]}');
  }, certificate);
  const { url, host } = server;
  const folder = await temporaryFolder();
  const kubeconfig = join(folder, 'kubeconfig');
  const writeKubeconfig = (ca = '', fields = {}) => {
    const content = JSON.parse(
      kubeconfigOf({ server: url, ca: Buffer.from(ca).toString('latin1'), token: 'a' }),
    );
    Object.assign(content.clusters[0].cluster, fields);
    return writeFiles(folder, { kubeconfig: JSON.stringify(content) });
  };
  const askApiServer = async (ca?: string, fields = {}) => {
    await writeKubeconfig(ca, fields);
    const transport = new KubeTransport(await loadClusterConfig({ kubeconfig }));
    const sending = transport.send({ method: 'GET', path: '/version', repeatable: true, signal });
    return isTrusted(sending.then(({ body }) => body.dump()).finally(() => transport.destroy()));
  };
  const askKubectl = async (env = {}) =>
    (await real('kubectl', ['--kubeconfig', kubeconfig, 'get', '--raw', '/version'], env)).ok;
  const ours = async (ca?: string, proxy?: string) => {
    const access = { guard: UNGUARDED, connection: { ca, proxy } } as const;
    return {
      charts: await isTrusted(httpRequestOk({ ...access, url: `${url}/index.yaml`, signal })),
      registry: await isTrusted(new RegistryRepository(parseImage(`${host}/app`), access).tags(signal)),
      git: await isTrusted(read(cache, { url: `${url}/repo`, tls: { ca }, proxy })),
      apiServer: await askApiServer(ca, { 'proxy-url': proxy }),
    };
  };
  const goTools = async (env: Record<string, string>) => {
    await writeKubeconfig();
    const [helm, crane, kubectl] = await Promise.all([
      real('helm', ['repo', 'add', 'charts', url], env),
      real('crane', ['ls', `${host}/app`], env),
      askKubectl(env),
    ]);
    return { helm: helm.ok, crane: crane.ok, kubectl };
  };
  return { ...server, folder, ours, goTools, askApiServer, askKubectl };
}

const allAre = (trusted: boolean) => ({
  charts: trusted,
  registry: trusted,
  git: trusted,
  apiServer: trusted,
});
const toolsAre = (trusted: boolean) => ({ helm: trusted, crane: trusted, kubectl: trusted });

test.each([
  ['the root', chain, root.cert, true],
  ['an intermediate', chain, intermediate.cert, true],
  ['a self-signed certificate that is no authority', own, own.cert, true],
  [
    'a root after a damaged certificate, with CRLF and a BOM',
    chain,
    `\uFEFF\n${DAMAGED}${root.cert}`.replaceAll('\n', '\r\n'),
    true,
  ],
  ['another root of the same name', chain, stranger.cert, false],
])("with %s as an object's CA", async (_, certificate, ca, trusted) => {
  const server = await serveAll(certificate);
  await writeFiles(server.folder, { 'ca.pem': ca });
  expect(await server.goTools({ SSL_CERT_FILE: join(server.folder, 'ca.pem') })).toEqual(toolsAre(trusted));
  expect(await server.ours(ca)).toEqual(allAre(trusted));
});

test("the server's own certificate is enough, without its authority", async () => {
  // Git is left out: it agrees when it is built on OpenSSL, and not on GnuTLS.
  expect(await (await serveAll(chain)).ours(leaf.cert)).toMatchObject({
    charts: true,
    registry: true,
    apiServer: true,
  });
});

test.each(VARIABLES)("a company's CA in %s reaches every client and child process", async (variable) => {
  const server = await serveAll(chain);
  expect(await server.ours()).toEqual(allAre(false));
  // The folder's files have no hashed names, which OpenSSL alone would need.
  await writeFiles(server.folder, { 'certs/company.crt': intermediate.cert });
  const certs = join(server.folder, 'certs');
  vi.stubEnv(variable, variable === 'SSL_CERT_DIR' ? `/nonexistent:${certs}` : join(certs, 'company.crt'));

  expect(await server.ours()).toEqual(allAre(true));
  expect(await withRootsEnvironment(undefined, server.goTools)).toEqual(toolsAre(true));
  // An object's CA adds to the host's roots, and a kubeconfig's replaces them.
  expect(await server.ours(stranger.cert)).toEqual({ ...allAre(true), apiServer: false });
  expect(await withRootsEnvironment(undefined, server.askKubectl)).toBe(false);
});

test("the host's roots are not read before a connection needs them", async () => {
  const server = await serveAll(chain);
  vi.stubEnv('SSL_CERT_FILE', join(server.folder, 'late.pem'));
  // All that an instance does at its start.
  expect(await server.askApiServer(root.cert)).toBe(true);
  await writeFiles(server.folder, { 'late.pem': root.cert });
  expect(await server.askApiServer()).toBe(true);
});

async function tunnellingProxy(certificate?: Certificate) {
  const proxy = await serve((_, response) => response.writeHead(405).end(), certificate);
  const targets: string[] = [];
  proxy.server.on('connect', ({ url = '' }, client) => {
    targets.push(url);
    const upstream = connect(Number(url.split(':')[1]), '127.0.0.1', () =>
      client.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
  });
  return { url: proxy.url, targets };
}

test("an HTTPS proxy is trusted by the host's roots or the object's CA, and by nothing else", async () => {
  const [server, proxy] = [await serveAll(chain), await tunnellingProxy(own)];
  expect(await server.ours(root.cert, proxy.url)).toEqual(allAre(false));
  expect(proxy.targets).toEqual([]);
  expect(await server.ours(root.cert + own.cert, proxy.url)).toEqual(allAre(true));

  await writeFiles(server.folder, { 'proxy.pem': own.cert });
  vi.stubEnv('SSL_CERT_FILE', join(server.folder, 'proxy.pem'));
  expect(await server.ours(root.cert, proxy.url)).toEqual(allAre(true));
  expect(new Set(proxy.targets)).toEqual(new Set([server.host]));
});

test('behind a SOCKS proxy, a server at an IP address is verified as usual', async () => {
  const server = await serveAll(chain);
  const proxy = await socksProxy({ username: 'ann', password: 'pw' }, Number(new URL(server.url).port));
  const address = proxy.url.replace('//', '//ann:pw@');
  expect(await server.ours(root.cert, address)).toEqual(allAre(true));
  expect(await server.ours(stranger.cert, address)).toEqual(allAre(false));
  expect(new Set(proxy.targets)).toEqual(new Set([server.host]));
});

test.each([
  ['localhost', true],
  ['127.0.0.1', true],
  ['127.0.0.2', false],
  ['api.cluster.test', false],
])('tls-server-name %s is held against the certificate, as by kubectl', async (name, trusted) => {
  const server = await serveAll(chain);
  const fields = { 'tls-server-name': name, 'proxy-url': (await tunnellingProxy()).url };
  expect([await server.askApiServer(root.cert, fields), await server.askKubectl()]).toEqual([
    trusted,
    trusted,
  ]);
});

test('a redirect to plain HTTP is refused with its address, but with no secret in it', async () => {
  const plain = await serve((_, response) => response.end());
  const { url } = await serve(
    (request, response) =>
      response.writeHead(302, { location: `${plain.url}${request.url}?sig=hidden` }).end(),
    own,
  );
  const request = {
    url: `${url}/index.yaml`,
    guard: UNGUARDED,
    signal,
    connection: { ca: own.cert },
  } as const;
  expect(await httpRequestOk(request).catch(describeError)).toContain(
    `plain HTTP, at ${plain.url}/index.yaml. `,
  );
  expect(await httpRequestOk({ ...request, label: 'the Provider' }).catch(describeError)).toContain(
    `at ${plain.url}. `,
  );
  expect(plain.requests).toEqual([]);
});
