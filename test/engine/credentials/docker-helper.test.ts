import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { localDockerLogin } from '../../../src/engine/credentials/docker-helper.ts';
import { openRepository, type RegistrySpec } from '../../../src/engine/credentials/registry.ts';
import { serve } from '../../clients/http/serve.ts';

const { signal } = new AbortController();
const login = { username: 'ann', password: 'open:sesame' };
const auth = btoa('ann:open:sesame\n');
const json = (value: unknown) => Buffer.from(JSON.stringify(value));

test("a cloud's credential helper is asked once, only for that cloud's hosts, also when a Docker config names it", async () => {
  await using registry = await StandInRegistry.start({ auth: 'basic', login });
  registry.push('cart', '1');
  const ecr = '123456789012.dkr.ecr.eu-west-1.amazonaws.com';
  const context = {
    signal,
    guard: UNGUARDED,
    mirrors: new Mirrors([`${ecr}=${registry.host}`]),
    secret: () => Promise.reject(new Error('no Secret')),
    pullSecretsOf: async () => [],
    requireCloudIdentityAccess: () => {},
  };
  const tags = async (host: string, spec: RegistrySpec) =>
    (await openRepository(parseImage(`${host}/cart`), { provider: 'aws', ...spec }, context)).tags(signal);

  await withTempDir('helper', async (folder) => {
    const answer = JSON.stringify({ Username: login.username, Secret: login.password });
    const script = `#!/bin/sh\nmkdir "$0.asked" && [ "$1 $(cat)" = "get ${ecr}" ] && echo '${answer}'\n`;
    writeFileSync(join(folder, 'docker-credential-ecr-login'), script, { mode: 0o755 });
    writeFileSync(
      join(folder, 'config.json'),
      json({ credHelpers: { [ecr]: 'ecr-login' }, auths: { 'hub.test': { auth } } }),
    );
    vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`).stubEnv('DOCKER_CONFIG', folder);
    onTestFinished(() => void vi.unstubAllEnvs());

    expect(await Promise.all([tags(ecr, {}), tags(ecr, {})])).toEqual([['1'], ['1']]);
    expect(await tags(registry.host, {}).catch(describeError)).toMatch(
      'is not a registry of the provider aws',
    );
    await expect(tags(ecr, { serviceAccountName: 'own' })).rejects.toMatchObject({ reason: 'Unsupported' });
    expect(await localDockerLogin(parseImage(`${ecr}/cart`), signal)).toEqual(login);
    expect(await localDockerLogin(parseImage('hub.test/cart'), signal)).toEqual(login);
    expect(await localDockerLogin(parseImage('other.test/cart'), signal)).toBeUndefined();
  });
});

test.each([
  [
    'azure',
    'acr-env',
    'shop.azurecr.io',
    { Username: '<token>', Secret: 'refresh' },
    'refresh_token=refresh',
  ],
  ['gcp', 'gcr', 'europe-docker.pkg.dev', { Username: '_token', Secret: 'access' }, btoa('_token:access')],
] as const)(
  "%s's helper signs in, says when it has no identity, and yields to a Secret",
  async (provider, helper, host, answer, proof) => {
    const registry = await serve(async (request, response) => {
      const sent = `${request.headers.authorization} ${await text(request)}`;
      if (sent.includes(proof) || sent.includes(btoa('ann:open:sesame'))) response.end('{"token":"t"}');
      else if (sent.startsWith('Bearer t')) response.end('{"tags":["1"]}');
      else response.writeHead(401, { 'www-authenticate': 'Bearer realm="/token"' }).end();
    });
    const context = {
      signal,
      guard: UNGUARDED,
      mirrors: new Mirrors([`${host}=${registry.host}`]),
      secret: async () => ({ username: Buffer.from(login.username), password: Buffer.from(login.password) }),
      pullSecretsOf: async () => [],
      requireCloudIdentityAccess: () => {},
    };
    const tags = async (spec: RegistrySpec = {}) =>
      (await openRepository(parseImage(`${host}/cart`), { provider, ...spec }, context)).tags(signal);

    await withTempDir('helper', async (folder) => {
      const install = (script: string) =>
        writeFileSync(join(folder, `docker-credential-${helper}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
      onTestFinished(() => void vi.unstubAllEnvs());

      install('echo credentials not found in native keychain; exit 1');
      expect(await tags({ secretRef: { name: 'pull' } })).toEqual(['1']);
      expect(await tags().catch(describeError)).toMatch(`docker-credential-${helper} found none`);
      install(`[ "$(cat)" = ${host} ] && echo '${JSON.stringify(answer)}'`);
      expect(await tags()).toEqual(['1']);
    });
  },
);
