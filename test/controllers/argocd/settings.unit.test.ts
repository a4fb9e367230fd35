import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { application } from '../../../lab/argocd.ts';
import { appProjectSpec } from '../../../src/api/application.ts';
import { readAnnotations } from '../../../src/api/application-annotations.ts';
import { describeError } from '../../../src/base/failure.ts';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import { canonicalImageName, parseImage } from '../../../src/clients/oci/name.ts';
import { projectAllowsRepository } from '../../../src/dialects/argo-repositories.ts';
import { parseCredentialSource } from '../../../src/engine/argocd/credential-source.ts';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import { acceptedKeysOf } from '../../../src/engine/argocd/project-signatures.ts';
import { readRegistriesConf, resolveEndpoint } from '../../../src/engine/argocd/registries-conf.ts';

const read = (annotations: Record<string, string>) =>
  readAnnotations(application('shop', { annotations }).metadata.annotations);

test("an alias's annotations override the Application's, and a leftover alias is only noted", () => {
  const { images, warnings: leftovers } = read({
    'image-list': ' shop/cart = hub.test:8443/cart:~1.2,\n  nginx:>=1.27, ',
    'update-strategy': 'semver',
    'ignore-tags': 'a, b*',
    'shop_cart.update-strategy': 'name',
    'shop_cart.tag-match': 'regexp:^1',
    'gone.allow-tags': 'any',
  });
  const [cart, nginx] = images.map(parseFollowedImage);
  expect(cart).toMatchObject({
    alias: 'shop/cart',
    image: { name: 'hub.test:8443/cart' },
    strategy: 'alphabetical',
  });
  expect(nginx).toMatchObject({ alias: '', constraint: '>=1.27', strategy: 'semver' });
  expect([cart, nginx].map((image) => ['1', '2', 'a', 'bb'].filter((tag) => image?.accepts(tag)))).toEqual([
    ['1'],
    ['1', '2'],
  ]);
  expect(leftovers.map((leftover) => describeError(leftover))).toEqual([
    expect.stringContaining('gone.allow-tags is for an alias'),
  ]);
});

test.each([
  [{ 'cart.allow-tag': 'regexp:^1' }, 'cart.allow-tag is unknown'],
  [{ 'image-list': ' ' }, 'lists no image'],
  [{ 'force-update': 'yes' }, 'has the value "yes"'],
  [{ 'update-strategy': 'newest' }, 'is not an update strategy'],
  [{ 'update-strategy': 'digest' }, 'needs a tag to follow'],
  [{ 'allow-tags': '^1' }, 'is not a rule for allowed tags'],
  [{ 'ignore-tags': 'regexp:^dev' }, 'ignored tags are globs'],
  [{ 'cart.platforms': 'arm64' }, 'is not a platform'],
])('%j is an error', (annotations, fault) => {
  expect(() =>
    read({ 'image-list': 'cart=hub.test/cart', ...annotations }).images.map(parseFollowedImage),
  ).toThrow(fault);
});

test('a comma inside a constraint does not cut off its upper bound', () => {
  const { images } = read({ 'image-list': 'a=cart:>=1.0, <2.0,!=1.3.0, b=web:^1,job' });
  expect(images.map((image) => parseFollowedImage(image).constraint)).toEqual([
    '>=1.0, <2.0,!=1.3.0',
    '^1',
    '',
  ]);
});

test('a required signature with no key is refused rather than skipped', () => {
  const entry = { alias: 'cart', imageName: 'cart', imagesVerification: { enabled: true } };
  expect(() => parseFollowedImage(entry)).toThrow('imagesVerification has no cosignKey');
});

test('a script is judged by its resolved path, and a password in place of a source is not echoed', () => {
  expect(parseCredentialSource('ext:/scripts/../opt/login')).toEqual({ type: 'ext', name: '/opt/login' });
  expect(() => parseCredentialSource('ann:hunter2')).toThrow(
    /^the source of registry credentials has an unknown format$/,
  );
});

test.each([
  [['*'], 'https://git.test/a/b.git', true],
  [['https://git.test/a/*'], 'https://GIT.test/a/b.git', true],
  [['https://git.test/*'], 'https://git.test/a/b', false],
  [['https://git.test/**'], 'https://git.test/a/b', true],
  [['https://git.test/a/{b,c}'], 'https://git.test/a/c/', true],
  [['git@git.test:a/b.git'], 'ssh://git@git.test/a/b', true],
  [['ssh://git@git.test:2222/a/b'], 'ssh://git@git.test/a/b', false],
  [['*', '!https://git.test/a/*'], 'https://git.test/a/b', false],
  [[], 'https://git.test/a/b', false],
])('a project with the repositories %j lists %s: %s', (sourceRepos, url, listed) => {
  expect(projectAllowsRepository({ sourceRepos }, url)).toBe(listed);
});

const gpg = (mode: string, ...urls: string[]) => ({
  sourceIntegrity: { git: { policies: [{ repos: urls.map((url) => ({ url })), gpg: { mode } }] } },
});

test.each([
  [{}, false],
  [{ signatureKeys: [{ keyID: 'A' }] }, true],
  [gpg('head', 'https://git.test/*'), true],
  [gpg('none', '*'), false],
  [gpg('strict', '*', '!https://git.test/a/*'), false],
  [{ ...gpg('head', 'https://other.test/*'), signatureKeys: [{ keyID: 'A' }] }, false],
])('a project with %j verifies signatures: %s', (spec, expected) => {
  expect(acceptedKeysOf(appProjectSpec.parse(spec), 'https://git.test/a/b') !== undefined).toBe(expected);
});

function conf(content: string | Buffer) {
  return withTempDir('conf', async (folder) => {
    writeFileSync(join(folder, 'registries.conf'), content);
    return readRegistriesConf(join(folder, 'registries.conf'));
  });
}

test.each([
  [{ namespaces: undefined }, "doesn't say to whom"],
  [{ api_url: 'https://shop.azurecr.io.hub.test' }, 'is not a registry of the provider azure'],
  [{ provider: 'gcp' }, 'is not a registry of the provider gcp'],
  [{ api_url: 'http://shop.azurecr.io' }, 'only over verified TLS'],
  [{ insecure: true }, 'only over verified TLS'],
  [{ prefix: '/shop' }, 'names outside its prefix'],
  [{ credentials: 'env:LOGIN' }, 'both provider and credentials'],
  [{ default: true }, "outside its prefix's path"],
])('an entry with a provider and %j is refused', async (change, problem) => {
  const entry = {
    name: 'ACR',
    prefix: 'shop.azurecr.io/cart',
    api_url: 'https://shop.azurecr.io',
    provider: 'azure',
    namespaces: 'argocd',
  };
  expect(await conf(JSON.stringify({ registries: [entry] }))).toHaveLength(1);
  await expect(conf(JSON.stringify({ registries: [{ ...entry, ...change }] }))).rejects.toThrow(problem);
});

test('registries.conf routes by the longest whole prefix, however an editor saved it', async () => {
  const text = `registries:
- {name: Hub, prefix: docker.io, api_url: "https://registry-1.docker.io", ping: yes}
- {name: Own, prefix: hub.test, api_url: "https://a.test", default: true, defaultns: base}
- {name: Shop, prefix: hub.test/shop, api_url: "https://b.test"}
`;
  const routes = {
    'docker.io/nginx': 'index.docker.io/library/nginx',
    nginx: 'a.test/base/nginx',
    'hub.test/shop/cart': 'b.test/shop/cart',
    'hub.test/shopping/cart': 'a.test/shopping/cart',
    'hub.test.other.test/cart': 'hub.test.other.test/cart',
  };
  for (const saved of [
    text,
    `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\uFEFF${text}`, 'utf16le'),
  ]) {
    const endpoints = await conf(saved);
    expect(
      Object.keys(routes).map((name) =>
        canonicalImageName(resolveEndpoint(endpoints, parseImage(name)).image),
      ),
    ).toEqual(Object.values(routes));
  }
  expect(await conf('')).toEqual([]);
  await expect(conf(text.replace('defaultns', 'default_ns'))).rejects.toThrow(/registries\[1\].*default_ns/);
});

const hub = 'name: Hub, api_url: "https://hub.test"';

test('every setting of registries.conf reaches its endpoint, and an empty one is absent', async () => {
  const [full, empty] = await conf(`registries:
- {${hub}, prefix: a.test, limit: 5, tagsortmode: latest-last, credsexpire: 1h30m, credentials: "env:A", insecure: yes}
- {${hub}, prefix: b.test, limit: , tagsortmode: , credsexpire: , credentials: , defaultns: }
`);
  expect(full).toMatchObject({
    requestsPerSecond: 5,
    order: 'latest-last',
    credentialsTtlMs: 5_400_000,
    credentials: { type: 'env', name: 'A' },
    skipVerify: true,
  });
  expect(empty).toMatchObject({ prefix: 'b.test', order: undefined, credentials: undefined });
});

test.each([
  [`{${hub}, prefix: "https://hub.test"}`, 'registries[0].prefix'],
  [`{${hub}, prefix: docker.io}, {${hub}, prefix: index.docker.io/}`, 'two registries have the prefix'],
  [`{${hub}, ca_data: LS0tLS1CRUdJTg==}`, 'Hub: ca_data or ca_file holds no certificate'],
  [`{${hub}, credsexpire: 1d}`, 'Hub: "1d" is not a duration'],
])('an entry that would have no effect stops the start: %s', async (entries, fault) => {
  await expect(conf(`registries: [${entries}]`)).rejects.toThrow(fault);
});
