import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { issueCertificate } from '../../../lab/keys.ts';
import { silentLogger } from '../../../src/base/log.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import type { TlsListener } from '../../../src/cli/run/tls-listener.ts';
import { openWebhookListener } from '../../../src/cli/run/webhook-listener.ts';
import { parseRepository } from '../../../src/clients/oci/name.ts';
import { RepositoryFollowers } from '../../../src/controllers/argocd/webhooks/followers.ts';
import { registrySenders } from '../../../src/controllers/argocd/webhooks/registries.ts';
import { registryWebhooks, type WebhookOptions } from '../../../src/controllers/argocd/webhooks/serve.ts';
import { readRegistriesConf } from '../../../src/engine/argocd/registries-conf.ts';
import { Memory } from '../../../src/runtime/memory.ts';
import { serve } from '../../clients/http/serve.ts';

const SECRET = 'open+sesame';
const allSecrets = Object.fromEntries(
  [...registrySenders.values()].map(({ variable }) => [variable, `${SECRET}\n`]),
);

type Proof = (secret: string, body: string) => { query?: string; headers?: Record<string, string> };
const inQuery: Proof = (secret) => ({ query: `&secret=${encodeURIComponent(secret)}` });
const inHeader =
  (name: string): Proof =>
  (secret) => ({ headers: { [name]: secret } });
const signed =
  (event: string): Proof =>
  (secret, body) => ({
    headers: {
      'x-github-event': event,
      'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
    },
  });

async function start(options: Partial<WebhookOptions> = {}) {
  const [pushes, logged]: [string[], string[]] = [[], []];
  const note = (_: object, message: string) => void logged.push(message);
  const { url } = await serve(
    registryWebhooks({
      env: allSecrets,
      requiresSecret: true,
      log: { ...silentLogger, info: note, warn: note },
      notify: ({ host, path, tags }) => pushes.push(`${host}/${path}:${tags}`) % 2 === 0,
      ...options,
    }),
  );
  const post = async (type: string, proof: Proof, payload: unknown, secret = SECRET) => {
    const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const { query = '', headers } = proof(secret, body);
    const response = await fetch(`${url}/webhook?type=${type}${query}`, { method: 'POST', headers, body });
    return `${response.status} ${(await response.text()).trim()}`;
  };
  return { url, post, pushes, logged };
}

const ghcr = {
  action: 'published',
  package: {
    name: 'cart',
    package_type: 'CONTAINER',
    owner: { login: 'Shop' },
    package_version: { container_metadata: { tag: { name: '1' } } },
  },
};
const hub = { repository: { repo_name: 'shop/cart' }, push_data: { tag: '1' } };
const harbor = (type: string) => ({
  type,
  event_data: {
    resources: [{ tag: '1', resource_url: 'hub.test:8443/shop/cart:1' }],
    repository: { namespace: 'shop', name: 'cart' },
  },
});
const aliyun = {
  push_data: { tag: '1' },
  repository: { region: 'cn-hangzhou', repo_full_name: 'shop/cart' },
};
const ecr = {
  type: 'com.amazon.ecr.image.push',
  source: 'urn:aws:ecr:eu-west-1:123456789012:repository/shop/cart',
  subject: 'shop/cart:1',
};

test.each<[string, Proof, object, string]>([
  ['docker.io', inQuery, hub, 'docker.io/shop/cart'],
  ['ghcr.io', signed('package'), ghcr, 'ghcr.io/Shop/cart'],
  ['quay.io', inQuery, { repository: 'shop/cart', updated_tags: ['1'] }, 'quay.io/shop/cart'],
  [
    'quay.io',
    inQuery,
    { repository: 'shop/cart', docker_url: 'q.test/shop/cart', updated_tags: ['1'] },
    'q.test/shop/cart',
  ],
  ['harbor', inHeader('authorization'), harbor('PUSH_ARTIFACT'), 'hub.test:8443/shop/cart'],
  [
    'acr',
    inHeader('authorization'),
    { action: 'push', target: { repository: 'cart', tag: '1' }, request: { host: 'a.test' } },
    'a.test/cart',
  ],
  ['aliyun-acr', inQuery, aliyun, 'registry.cn-hangzhou.aliyuncs.com/shop/cart'],
  ['aliyun-acr&registry_url=own.test', inQuery, aliyun, 'own.test/shop/cart'],
  ['cloudevents', inQuery, ecr, '123456789012.dkr.ecr.eu-west-1.amazonaws.com/shop/cart'],
  [
    'cloudevents',
    inHeader('x-webhook-secret'),
    { type: 'dev.image.pushed', source: 'https://hub.test/v2', data: { repository: 'cart', tag: '1' } },
    'hub.test/cart',
  ],
])(
  'a hook of type %s names its repository and tag, but only with the secret',
  async (type, proof, payload, repository) => {
    const { post, pushes } = await start();
    for (const secret of ['', 'wrong']) expect(await post(type, proof, payload, secret)).toMatch(/^400/);
    expect(await post(type, () => ({}), payload)).toMatch(/^400/);
    expect(pushes).toEqual([]);
    // The first is followed by no Application, and the second is.
    for (const _ of [1, 2]) expect(await post(type, proof, payload)).toBe('200 accepted');
    expect(pushes).toEqual([`${repository}:1`, `${repository}:1`]);
  },
);

test("a stranger can't tell which types are set up, and can't fill the log", async () => {
  const { post, pushes, logged } = await start({
    env: { DOCKER_WEBHOOK_SECRET: SECRET, QUAY_WEBHOOK_SECRET: ' \n' },
  });
  const answers = new Set<string>();
  for (const type of ['docker.io', 'quay.io', 'constructor', 'other', 'docker.io', 'quay.io'])
    answers.add(await post(type, inQuery, hub, ''));
  expect([answers.size, pushes]).toEqual([1, []]);
  expect(logged).toEqual([
    expect.stringMatching(/doesn't match DOCKER_WEBHOOK_SECRET/),
    expect.stringMatching(/QUAY_WEBHOOK_SECRET is not set/),
    expect.stringMatching(/type parameter is none of/),
  ]);
});

test('where secrets are not required, a type that has one still needs it', async () => {
  const { post, logged } = await start({ env: { GHCR_WEBHOOK_SECRET: SECRET }, requiresSecret: false });
  expect(logged).toEqual([expect.stringMatching(/^Anyone may send/)]);
  expect(await post('', () => ({ headers: { 'x-registry-type': 'docker.io' } }), hub)).toMatch(/^200/);
  expect(await post('ghcr.io', signed('package'), ghcr, 'wrong')).toMatch(/^400/);
});

test('other events are accepted and wake nothing, and a bad body is explained', async () => {
  const { url, post, pushes } = await start();
  expect(await post('ghcr.io', signed('ping'), {})).toMatch(/^200/);
  expect(await post('harbor', inHeader('authorization'), harbor('PULL_ARTIFACT'))).toMatch(/^200/);
  expect(await post('ghcr.io', signed('package'), 'payload=%7B%7D')).toMatch(/^400 .*application\/json/);
  for (const body of ['null', '[]', '{"repository":7}'])
    expect(await post('docker.io', inQuery, body)).toMatch(/^400 .*names no repository/);
  expect(await post('docker.io', inQuery, ' '.repeat(4 * 1024 * 1024))).toMatch(/^413/);
  expect((await fetch(`${url}/webhook`)).status).toBe(405);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect(pushes).toEqual([]);
});

describe('followers', () => {
  async function following(images: Record<string, string>) {
    const endpoints = await withTempDir('conf', async (folder) => {
      const registries = [{ name: 'Own', prefix: 'pods.test', api_url: 'https://api.test' }];
      await writeFile(join(folder, 'conf'), JSON.stringify({ registries }));
      return readRegistriesConf(join(folder, 'conf'));
    });
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const followers = new RepositoryFollowers({ endpoints, mirrors: new Mirrors() }, 1000);
    const woken: string[] = [];
    const memories = new Map(Object.keys(images).map((name) => [name, new Memory()]));
    const follow = (name: string, imageName: string) =>
      followers.follow(
        { memory: (slot) => (memories.get(name) as Memory).of(slot), wake: () => woken.push(name) },
        [{ imageName }],
      );
    for (const [name, imageName] of Object.entries(images)) follow(name, imageName);
    const push = (host: string, path: string) => {
      vi.advanceTimersByTime(1000);
      followers.notify({ host, path, tags: [] });
      return woken.splice(0);
    };
    return { followers, woken, memories, follow, push };
  }

  test('a push wakes those that follow the repository, in any spelling, and no others', async () => {
    const { push, follow, memories } = await following({
      short: 'nginx:1.x',
      long: 'docker.io/library/nginx',
      cart: 'a.test/shop/cart',
      namesake: 'b.test/shop/cart',
      routed: 'pods.test/shop/web',
      invalid: 'https://a.test/shop/cart',
    });
    expect(push('docker.io', 'nginx')).toEqual(['short', 'long']);
    expect(push('A.test', 'Shop/cart')).toEqual(['cart']);
    expect(push('', 'shop/cart')).toEqual(['cart', 'namesake']);
    expect([push('pods.test', 'shop/web'), push('api.test', 'shop/web')]).toEqual([['routed'], ['routed']]);
    expect([push('c.test', 'shop/cart'), push('a.test', 'shop')]).toEqual([[], []]);

    follow('short', 'nginx:2.x');
    follow('cart', 'a.test/shop/basket');
    memories.get('long')?.dispose();
    expect([push('docker.io', 'library/nginx'), push('a.test', 'shop/cart')]).toEqual([['short'], []]);
  });

  test('a flood is combined into one more check, which needs a list from after its last push', async () => {
    const { followers, woken, follow } = await following({ cart: 'a.test/cart', web: 'a.test/web' });
    const cart = parseRepository('a.test/cart');
    for (let count = 0; count < 100; count++) followers.notify({ host: 'a.test', path: 'cart', tags: [] });
    followers.notify({ host: 'a.test', path: 'web', tags: [] });
    const first = followers.pushTimesOf(cart)();
    follow('cart', 'a.test/cart');
    expect(woken).toEqual(['cart']);
    vi.advanceTimersByTime(5000);
    expect(woken).toEqual(['cart', 'cart', 'web']);
    expect(followers.pushTimesOf(cart)()).toBe(first + 1000);
  });

  test('only the tags that were pushed are checked again, or all if there are too many to remember', async () => {
    const { followers } = await following({ cart: 'a.test/cart' });
    const pushedAt = followers.pushTimesOf(parseRepository('a.test/cart'));
    const push = (tags: string[]) => {
      vi.advanceTimersByTime(1000);
      followers.notify({ host: 'a.test', path: 'cart', tags });
      return performance.now();
    };
    const first = push(['main']);
    expect([pushedAt('main'), pushedAt('other')]).toEqual([first, 0]);
    const second = push(Array.from({ length: 500 }, (_, index) => `t${index}`));
    expect([pushedAt('t0'), pushedAt('t499')]).toEqual([second, second]);
  });
});

describe('the port', () => {
  async function open(webhookTlsPath?: string, controllers: ['argocd' | 'image'] = ['argocd']) {
    const listener = await openWebhookListener(
      { controllers, webhookPort: { port: 0 }, webhookTlsPath },
      false,
      silentLogger,
    );
    listener.handler = (request, response) => request.pipe(response);
    onTestFinished(() => void listener.server.close().closeAllConnections());
    return listener;
  }
  const echo = async (url: string, tls: object = {}) =>
    (await fetch(url, { method: 'POST', body: 'hello', dispatcher: new Agent({ connect: tls }) })).text();

  async function renew(folder: string) {
    const { cert, key } = await issueCertificate(undefined);
    await writeFile(join(folder, 'tls.crt'), cert);
    await writeFile(join(folder, 'tls.key'), key);
    return { ca: cert };
  }

  test('takes HTTP if there is no certificate', async () =>
    expect(await echo(`http://${(await open()).address}`)).toBe('hello'));

  test("serves only HTTPS with the folder's certificate, and then with a renewed one", () =>
    withTempDir('tls', async (folder) => {
      await expect(open(folder)).rejects.toThrow("can't be used");
      const first = await renew(folder);
      vi.useFakeTimers({ toFake: ['setInterval'] });
      onTestFinished(() => void vi.useRealTimers());
      const { address } = await open(folder);
      for (const bytes of [[], [0x16, 3, 1, 0, 2, 9, 9]]) {
        const socket = connect(Number(address.split(':')[1]), '127.0.0.1').on('error', () => {});
        await once(socket.end(Buffer.from(bytes)).resume(), 'close').catch(() => {});
      }
      await expect(echo(`http://${address}`)).rejects.toThrow();
      const url = `https://${address}`;
      expect(await echo(url, first)).toBe('hello');

      await writeFile(join(folder, 'tls.key'), 'half written');
      vi.advanceTimersByTime(60_000);
      expect(await echo(url, first)).toBe('hello');
      const second = await renew(folder);
      await expect(echo(url, second)).rejects.toThrow();
      vi.advanceTimersByTime(60_000);
      expect(await echo(url, second)).toBe('hello');
    }));

  test("through a standby, the sender verifies the leader's own certificate", () =>
    withTempDir('tls', async (folder) => {
      const ofLeader = await renew(folder);
      const leader = await open(folder);
      const ofStandby = await renew(folder);
      const standby = (await open(folder)) as TlsListener;
      const url = `https://${standby.address}`;
      standby.leaderAddress = () => leader.address;
      // More than it relays at once, so each must give its place back.
      for (let count = 0; count < 260; count++) {
        const socket = connect(Number(standby.address.split(':')[1]), '127.0.0.1').on('error', () => {});
        await once(socket.end().resume(), 'close').catch(() => {});
      }
      expect(await echo(url, ofLeader)).toBe('hello');
      await expect(echo(url, ofStandby)).rejects.toThrow();

      standby.leaderAddress = () => '127.0.0.1:1';
      await expect(echo(url, ofLeader)).rejects.toThrow();
      standby.leaderAddress = () => undefined;
      expect(await echo(url, ofStandby)).toBe('hello');
    }));

  test('is refused without the argocd controller', () =>
    expect(open(undefined, ['image'])).rejects.toThrow('is for the argocd controller'));
});
