import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { localDockerLogin } from '../../../src/engine/credentials/docker-helper.ts';
import { openRepository, type RegistrySpec } from '../../../src/engine/credentials/registry.ts';
import { LocalReader } from '../../../src/inspect/local-reader.ts';

const { signal } = new AbortController();
const login = { username: 'ann', password: 'open:sesame' };
const ECR = '123456789012.dkr.ecr.eu-west-1.amazonaws.com';

/** Runs `task` as a user whose Docker config has a login for hub.test, and a helper for ECR that answers once. */
function withDockerConfig(answer: object, task: () => Promise<void>): Promise<void> {
  return withTempDir('helper', (folder) => {
    const script = `#!/bin/sh\nmkdir "$0.asked" && [ "$1 $(cat)" = "get ${ECR}" ] && echo '${JSON.stringify(answer)}'\n`;
    const helper = folder.replace(/\W/g, '');
    writeFileSync(join(folder, `docker-credential-${helper}`), script, { mode: 0o755 });
    const config = {
      credHelpers: { [ECR]: helper },
      auths: { 'hub.test': { auth: btoa('ann:open:sesame\n') } },
    };
    writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
    vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`).stubEnv('DOCKER_CONFIG', folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    return task();
  });
}

test("a command reads a cloud's registry with the user's Docker login, unless the spec could expose it", async () => {
  await using registry = await StandInRegistry.start({ auth: 'basic', login });
  registry.push('cart', '1');
  const mirrors = new Mirrors([`${ECR}=${registry.host}`]);
  await withDockerConfig({ Username: login.username, Secret: login.password }, () =>
    LocalReader.with({ lookup: async () => undefined, mirrors, signal }, async (reader) => {
      const context = reader.registryContext('shop');
      const image = parseImage(`${ECR}/cart`);
      const tags = async (spec: RegistrySpec) =>
        (await openRepository(image, { provider: 'aws', ...spec }, context)).tags(signal);
      expect(await Promise.all([tags({}), tags({})])).toEqual([['1'], ['1']]);
      await expect(tags({ insecure: true })).rejects.toThrow('not used with spec.insecure');
      const spec = { certSecretRef: { name: 'ca' } };
      await expect(context.cloudLogin({ provider: 'aws', image, spec, connection: {} })).rejects.toThrow(
        'not used with spec.certSecretRef',
      );
    }),
  );
});

test("a Docker login comes from the registry's helper, or else from the file", () =>
  withDockerConfig({ Username: '<token>', Secret: 'refresh' }, async () => {
    expect(await localDockerLogin(parseImage(`${ECR}/cart`), signal)).toEqual({ identityToken: 'refresh' });
    expect(await localDockerLogin(parseImage('hub.test/cart'), signal)).toEqual(login);
    expect(await localDockerLogin(parseImage('other.test/cart'), signal)).toBeUndefined();
  }));
