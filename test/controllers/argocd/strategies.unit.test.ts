import { expect, test } from 'vitest';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { RegistryRepository } from '../../../src/clients/oci/repository.ts';
import { withArgoFix } from '../../../src/controllers/argocd/fixes.ts';
import { chooseVersion } from '../../../src/engine/argocd/choose-version.ts';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import type { TagLookup } from '../../../src/engine/argocd/tag-lookup.ts';
import { selfSigned, serve } from '../../clients/http/serve.ts';

const { signal } = new AbortController();

async function newestBuild({ host }: { host: string }, order?: TagLookup['order']): Promise<string> {
  const commonUpdateSettings = { updateStrategy: 'newest-build' };
  const followed = parseFollowedImage({ alias: '', imageName: `${host}/cart`, commonUpdateSettings });
  const lookup = {
    repository: new RegistryRepository(followed.image, { guard: UNGUARDED }),
    order,
    since: Infinity,
    current: [],
    signal,
  };
  const platforms = [{ os: 'linux', architecture: 'amd64' }];
  return (await chooseVersion({ ...followed, platforms: order ? [] : platforms }, lookup)).tag;
}

test.each([
  ['cart:1.x', {}, ['1.0', '1.2.0']],
  ['cart', { ignoreTags: ['1.2.*'] }, ['1.0', '2.0.0']],
  ['cart:main', { updateStrategy: 'digest' }, ['main']],
  ['cart:1.x', { updateStrategy: 'alphabetical', allowTags: 'regexp:^[2m]' }, ['2.0.0', 'main']],
])('%s with %j admits %j', (imageName, commonUpdateSettings, admitted) => {
  const { admits } = parseFollowedImage({ alias: '', imageName, commonUpdateSettings });
  expect(['1.0', '1.2.0', '1.3.0-rc.1', '2.0.0', 'main'].filter(admits)).toEqual(admitted);
});

test('newest-build passes over tags that nothing could pull, but not over an answer that it cannot read', async () => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', 'old', new Date('2031-01-01'));
  registry.push('cart', 'new', new Date('2031-02-01'));
  const rewrite = (tag: string, manifest: string) =>
    registry.contents.set(registry.push('cart', tag), manifest);
  const gone = {
    digest: `sha256:${'0'.repeat(64)}`,
    size: 2,
    platform: { os: 'linux', architecture: 'amd64' },
  };
  rewrite('ancient', JSON.stringify({ schemaVersion: 1, fsLayers: [] }));
  rewrite('cleaned-index', JSON.stringify({ schemaVersion: 2, manifests: [gone] }));
  rewrite('cleaned-config', JSON.stringify({ schemaVersion: 2, config: gone }));
  expect(await newestBuild(registry)).toBe('new');

  rewrite('newer', '<html>Sign in</html>');
  await expect(newestBuild(registry)).rejects.toThrow('did not answer with JSON');
});

test('with a tagsortmode, newest-build trusts the list and reads no manifest', async () => {
  const registry = await serve((_, response) => response.end('{"tags":["m","z","a","k"]}'));
  expect([await newestBuild(registry, 'latest-first'), await newestBuild(registry, 'latest-last')]).toEqual([
    'm',
    'k',
  ]);
  expect(registry.requests.filter(({ url }) => !url?.includes('/tags/list'))).toEqual([]);
});

test.each(['latest-first', 'latest-last'] as const)(
  'with %s, a rollout between two unlisted tags keeps its direction when a tag is in use twice',
  async (order) => {
    await using registry = await StandInRegistry.start();
    registry.push('cart', ['a', 'b']);
    const followed = parseFollowedImage({
      alias: '',
      imageName: `${registry.host}/cart`,
      commonUpdateSettings: { updateStrategy: 'newest-build' },
    });
    const repository = Object.assign(new RegistryRepository(followed.image, { guard: UNGUARDED }), {
      tags: async () => [],
    });
    const choose = (...current: string[]) =>
      chooseVersion(followed, { repository, order, since: Infinity, current, signal });
    expect(await choose('b', 'a', 'b')).toEqual(await choose('b', 'a'));
  },
);

test("advice names registries.conf and flags, since an Application has none of Flux's fields", async () => {
  const untrusted = await serve((_, response) => response.end(), await selfSigned());
  const limited = await serve((_, response) => response.writeHead(429, { 'retry-after': '600' }).end());
  const adviceFor = (registry: { host: string }) =>
    newestBuild(registry).catch((error) => describeError(withArgoFix(error)));
  expect(await adviceFor(untrusted)).toMatch(/as ca_file or ca_data in registries.conf$/);
  expect(await adviceFor(limited)).toMatch('Raise --argocd-interval');
});
