/** Which cluster a command reaches and how it signs in, beside kubectl. The API server is a stand-in that notes who asks. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, lstat, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { fairleadBin } from '../../../lab/controller.ts';
import { issueCertificate } from '../../../lab/keys.ts';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { isAttended } from '../../../src/clients/exec/terminal.ts';
import { findTool } from '../../../src/clients/exec/tools.ts';
import {
  type ClusterConfig,
  inlineClusterConfig,
  loadClusterConfig,
} from '../../../src/clients/kube/config.ts';
import { fairlead } from '../../support/cli.ts';
import { temporaryFolder, writeFiles } from '../git/backend.ts';
import { real } from '../http/oracles.ts';
import { serve } from '../http/serve.ts';
import { connect } from './connect.ts';

const certificate = await issueCertificate(undefined);

async function setUp(user: object = { token: 'mine' }) {
  const api = await serve((_, response) => response.writeHead(404).end(), certificate);
  const folder = await temporaryFolder();
  const content = kubeconfigOf(
    { server: api.url, ca: certificate.cert, token: '' },
    { user, namespace: 'shop' },
  );
  await writeFiles(folder, { '.kube/config': content });
  const kubeconfig = join(folder, '.kube/config');
  const kubectl = () => real('kubectl', ['--kubeconfig', kubeconfig, 'get', '--raw', '/version']);
  const ask = async () =>
    (await connect({ kubeconfig })).send({ method: 'GET', path: '/version', repeatable: true });
  const logins = () => api.requests.map(({ headers }) => headers.authorization);
  return { api, folder, content, kubeconfig, kubectl, ask, logins };
}

const POD = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };

test("in a Pod, a command uses ~/.kube/config before the Pod's cluster, as kubectl does", async () => {
  const { folder, api, logins } = await setUp();
  const env = { ...POD, HOME: folder };
  await real('kubectl', ['get', '--raw', '/version'], env);
  expect(logins()).toEqual(['Bearer mine']);
  api.requests.length = 0;
  await fairlead(['get', 'ks'], { env });
  expect(new Set(logins())).toEqual(new Set(['Bearer mine']));
});

test.each([
  ['the controller, beside ~/.kube/config', { forController: true }, {}, true],
  ['the controller, with KUBECONFIG', { forController: true }, { KUBECONFIG: '.kube/config' }, false],
  ['a command with no kubeconfig', {}, { HOME: 'empty' }, true],
  ['a command whose kubeconfig is empty', {}, { KUBECONFIG: 'empty' }, true],
  ['a command with --context', { context: 'lab' }, {}, false],
])("whether %s uses the Pod's cluster", async (_, options, paths, inCluster) => {
  const { folder } = await setUp();
  await writeFiles(folder, { 'ca.crt': certificate.cert, namespace: 'shop', empty: '' });
  const variables = Object.entries({ HOME: '.', ...paths }).map(([name, path]) => [name, join(folder, path)]);
  const env = { ...POD, ...Object.fromEntries(variables) };
  expect(await loadClusterConfig({ ...options, env, serviceAccountFolder: folder })).toMatchObject({
    inCluster,
  });
});

test("a --kubeconfig that doesn't exist never falls back to the Pod's cluster", async () => {
  await expect(
    loadClusterConfig({ kubeconfig: join(await temporaryFolder(), 'absent'), env: POD }),
  ).rejects.toThrow('there is no kubeconfig');
});

test("a controller whose KUBECONFIG doesn't exist never falls back to the Pod's cluster", async () => {
  const env = { ...POD, KUBECONFIG: join(await temporaryFolder(), 'absent') };
  await expect(loadClusterConfig({ env, forController: true })).rejects.toThrow('there is no kubeconfig');
});

test('a user with both a token and a password is refused, as by kubectl', async () => {
  const { kubectl, ask, logins } = await setUp({ token: 'mine', username: 'ann', password: 'pw' });
  expect((await kubectl()).stderr).toContain('more than one authentication method');
  await expect(ask()).rejects.toThrow('has both a token and a username and password');
  expect(logins()).toEqual([]);
});

test('null fields are unset, and impersonation sends what kubectl sends', async () => {
  const as = {
    as: 'ann',
    'as-uid': '7',
    'as-groups': null,
    'as-user-extra': { 'acme.test/team': ['a', 'b'] },
  };
  const { api, kubectl, ask } = await setUp({ token: 'mine', exec: null, username: null, ...as });
  await kubectl();
  await ask();
  const [theirs, ours] = api.requests.map(({ headers }) =>
    Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('impersonate'))),
  );
  expect([Object.keys(theirs ?? {}).length, ours]).toEqual([3, theirs]);
});

const API_VERSION = 'client.authentication.k8s.io/v1';
const printToken = `printf '{"apiVersion":"${API_VERSION}","kind":"ExecCredential","status":{"token":"%s"}}' "$code"`;
const plugin = (script: string, interactiveMode = 'IfAvailable') => ({
  exec: { apiVersion: API_VERSION, command: 'sh', args: ['-c', script], interactiveMode },
});

/** Starts a program whose output can be read while it runs. */
function start(command: string, args: string[], env: Record<string, string>) {
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env } });
  onTestFinished(() => void child.kill());
  const run = { child, output: '', ended: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      run.output += chunk;
    });
  return run;
}

test("a plugin's device code is shown while the plugin waits", async () => {
  const waiting =
    'echo "Enter WDJB-MJHT" >&2; until [ -s "$HOME/code" ]; do sleep 0.1; done; code=$(cat "$HOME/code")';
  const { folder, logins } = await setUp(plugin(`${waiting}; ${printToken}`));
  const run = start(process.execPath, [fairleadBin, 'get', 'ks'], { HOME: folder });
  await expect.poll(() => run.output).toContain('Enter WDJB-MJHT');
  await writeFiles(folder, { code: 'approved' });
  await run.ended;
  expect(new Set(logins())).toEqual(new Set(['Bearer approved']));
});

const withTerminal = test.runIf(process.platform === 'linux' && findTool('script'));
const startOnTerminal = (nodeArgs: string, HOME: string) =>
  start('script', ['-qec', `'${process.execPath}' ${nodeArgs}`, '/dev/null'], { HOME, SHELL: '/bin/sh' });

withTerminal('on a terminal, a plugin reads what is typed', async () => {
  const asking =
    'echo "$KUBERNETES_EXEC_INFO Code:" >&2; read first; read second </dev/tty; code=$first$second';
  const { folder, logins } = await setUp(plugin(`${asking}; ${printToken}`, 'Always'));
  const run = startOnTerminal(`'${fairleadBin}' get ks`, folder);
  await expect.poll(() => run.output).toMatch(/"interactive":true.* Code:/);
  run.child.stdin.write('ty\nped\n');
  await run.ended;
  expect(new Set(logins())).toEqual(new Set(['Bearer typed']));
});

withTerminal(
  "the time that a person takes doesn't count toward --timeout, and the time after it does",
  async () => {
    const [folder, dist] = [await temporaryFolder(), join(fairleadBin, '../..')];
    const script = `
    import { withTimeout } from '${dist}/cli/cluster/session.js';
    import { runInTerminal } from '${dist}/clients/exec/terminal.js';
    await withTimeout({ timeout: 10 }, async (signal) => {
      setTimeout(() => console.log('past the timeout'), 100);
      console.log(await runInTerminal('sh', ['-c', 'read code; echo "got $code"'], { readsStdin: true, signal }));
      await new Promise((_, reject) => signal.addEventListener('abort', reject));
    }).catch((error) => console.log(error.message));`;
    await writeFiles(folder, { 'command.mjs': script });
    const run = startOnTerminal(`'${folder}/command.mjs'`, folder);
    await expect.poll(() => run.output).toContain('past the timeout');
    run.child.stdin.write('1234\n');
    await run.ended;
    expect(run.output).toMatch(/got 1234.*gave up after 10ms/s);
  },
);

test('with no terminal, --timeout ends a plugin that hangs, and one that needs a terminal is not started', async () => {
  const hanging = await setUp(plugin('exec sleep 600'));
  const interactive = await setUp(plugin('echo started >&2', 'Always'));
  const [timedOut, refused, kubectl] = await Promise.all([
    fairlead(['get', 'ks', '--timeout', '1s'], { env: { HOME: hanging.folder } }),
    fairlead(['get', 'ks'], { env: { HOME: interactive.folder } }),
    interactive.kubectl(),
  ]);
  expect(timedOut.stderr).toContain('gave up after 1s');
  for (const { stderr } of [refused, kubectl]) {
    expect(stderr).toContain('standard input is not a terminal');
    expect(stderr).not.toContain('started');
  }
});

test("a plugin that fails shows its own words, and isn't called missing", async () => {
  const { exec } = plugin('echo "Session expired" >&2; exit 3');
  const { folder } = await setUp({ exec: { ...exec, installHint: 'Install it' } });
  const { stderr } = await fairlead(['get', 'ks'], { env: { HOME: folder } });
  expect(stderr).toMatch(/Session expired.*exited with code 3/s);
  expect(stderr).not.toContain('Install it');
});

test('a plugin may take over a minute, but not under a controller that no one watches', async () => {
  const folder = await temporaryFolder();
  const waiting = `cd "${folder}"; echo yes > started; until [ -s code ]; do sleep 0.1; done; code=late`;
  const { kubeconfig } = await setUp(plugin(`${waiting}; ${printToken}`, 'Never'));
  const signIn = async (config: Promise<ClusterConfig>) => {
    await writeFiles(folder, { started: '' });
    const { credentials } = await config;
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const result = credentials.current(new AbortController().signal).catch(describeError);
    await vi.waitUntil(() => readFile(join(folder, 'started'), 'utf8'), 60_000);
    vi.advanceTimersByTime(61_000);
    return { result };
  };
  const command = await signIn(loadClusterConfig({ kubeconfig }));
  const ofControllers = [
    loadClusterConfig({ kubeconfig, forController: true }),
    inlineClusterConfig(await readFile(kubeconfig, 'utf8'), 'a Secret', UNGUARDED, { exec: true }),
  ];
  for (const config of isAttended() ? [] : ofControllers)
    expect(await (await signIn(config)).result).toContain('did not finish within 60s');
  await writeFiles(folder, { code: 'go' });
  expect(await command.result).toMatchObject({ authorization: 'Bearer late' });
});

const jwt = (name: string, seconds: number) =>
  `e30.${Buffer.from(JSON.stringify({ sub: name, exp: Math.floor(Date.now() / 1000) + seconds })).toString('base64url')}.c2ln`;

/** An OpenID provider that takes each refresh token once, and the client's secret in one place only. */
async function withProvider(idToken: string, secretIn: 'header' | 'form' = 'header', tokenUrl?: string) {
  const issued: string[] = [];
  const provider = await serve(async (request, response) => {
    response.setHeader('content-type', 'application/json');
    if (request.url === '/.well-known/openid-configuration')
      return response.end(JSON.stringify({ token_endpoint: tokenUrl ?? `${provider.url}/token` }));
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const isClient =
      secretIn === 'header'
        ? request.headers.authorization === `Basic ${btoa('cli:s%2Fcret')}`
        : form.client_id === 'cli' && form.client_secret === 's/cret';
    if (!isClient) return response.writeHead(401).end('{"error":"invalid_client"}');
    if (form.grant_type !== 'refresh_token' || form.refresh_token !== `refresh-${issued.length}`)
      return response.writeHead(400).end('{"error":"invalid_grant"}');
    // The first is about to expire, so that the next program has to renew it again.
    issued.push(jwt(`renewed-${issued.length}`, issued.length === 0 ? 5 : 3600));
    response.end(
      JSON.stringify({
        access_token: 'unused',
        id_token: issued.at(-1),
        refresh_token: `refresh-${issued.length}`,
      }),
    );
  }, certificate);
  const config = {
    'idp-issuer-url': `${provider.url}/`,
    'idp-certificate-authority-data': btoa(certificate.cert),
    'client-id': 'cli',
    'client-secret': 's/cret',
    'id-token': idToken,
    'refresh-token': 'refresh-0',
  };
  return { ...(await setUp({ 'auth-provider': { name: 'oidc', config } })), provider, issued };
}

test('a valid id-token is used as it is', async () => {
  const token = jwt('ann', 3600);
  const { ask, kubectl, logins, provider } = await withProvider(token);
  await Promise.all([ask(), kubectl()]);
  expect([logins(), provider.requests]).toEqual([[`Bearer ${token}`, `Bearer ${token}`], []]);
});

test.each(['header', 'form'] as const)(
  'an expired id-token is renewed with the secret in the %s, and kubectl goes on from the stored tokens',
  async (secretIn) => {
    const { ask, kubectl, logins, issued } = await withProvider(jwt('ann', -60), secretIn);
    await ask();
    await kubectl();
    await ask();
    expect(logins()).toEqual([issued[0], issued[1], issued[1]].map((token) => `Bearer ${token}`));
    expect(issued).toHaveLength(2);
  },
);

test("storing the tokens keeps the kubeconfig's comments, its mode and a link to it", async () => {
  const { folder, content, issued } = await withProvider('');
  const [file, kubeconfig] = [join(folder, 'file'), join(folder, 'link')];
  const before = `# Production\n${stringify(JSON.parse(content), { indentSeq: false, lineWidth: 0 })}`;
  await writeFiles(folder, { file: before, link: { link: 'file' } });
  await chmod(file, 0o600);
  await (await loadClusterConfig({ kubeconfig })).credentials.current(new AbortController().signal);

  const after = await readFile(file, 'utf8');
  expect(parse(after).users[0].user['auth-provider'].config).toMatchObject({
    'id-token': issued[0],
    'refresh-token': 'refresh-1',
  });
  expect(after.replace(/.*-token:.*/g, '')).toBe(before.replace(/.*-token:.*/g, ''));
  expect([(await stat(file)).mode & 0o777, (await lstat(kubeconfig)).isSymbolicLink()]).toEqual([
    0o600,
    true,
  ]);
});

test('a refresh token that is refused asks for a new sign-in, and changes nothing', async () => {
  const { ask, issued, kubeconfig, content } = await withProvider(jwt('ann', -60));
  issued.push('used elsewhere');
  const message = await ask().catch(describeError);
  expect(message).toMatch(/id-token can't be renewed.*invalid_grant. Sign in again/);
  expect(message).not.toContain('refresh-0');
  expect(await readFile(kubeconfig, 'utf8')).toBe(content);
});

test('the refresh token of an HTTPS provider is not sent over plain HTTP', async () => {
  const plain = await serve((_, response) => response.writeHead(400).end());
  const { ask } = await withProvider(jwt('ann', -60), 'header', `${plain.url}/token`);
  await expect(ask()).rejects.toThrow('names a token_endpoint without HTTPS');
  expect(plain.requests).toEqual([]);
});
