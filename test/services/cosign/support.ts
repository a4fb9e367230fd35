// biome-ignore-all lint/correctness/noEmptyPattern: Vitest reads what a fixture needs from this pattern.
import { archiveOf } from '../../../lab/charts.ts';
import type { Registry } from '../../../lab/registry.ts';
import { Cosign } from '../../../lab/sigstore/cosign.ts';
import { StandInSigstore } from '../../../lab/sigstore/server.ts';
import { configMap, expect, labTest, toYaml } from '../../support/index.ts';

export const ISSUER = 'https://token.actions.example.com';
export const release = { issuer: ISSUER, subject: 'https://git.example.com/shop/release.yaml@refs/tags/v1' };
export const releases = {
  issuer: '^https://token\\.actions\\.example\\.com$',
  subject: '^https://git\\.example\\.com/shop/',
};

/** A test starts its own controller, so that none runs that could ask Sigstore's public TUF repository. */
export const cosignTest = (options = {}) =>
  labTest({ ...options, controller: false }).extend<{ sigstore: StandInSigstore; cosign: Cosign }>({
    sigstore: async ({}, use) => {
      const sigstore = await StandInSigstore.start();
      await use(sigstore);
      await sigstore[Symbol.asyncDispose]();
      expect(sigstore.requests.filter((request) => !/^\w+ \//.test(request))).toEqual([]);
    },
    cosign: ({ sigstore, folder, registry }, use) =>
      use(new Cosign(sigstore, folder, registry.dockerConfig())),
  });

export const test = cosignTest();

/** Pushes an artifact with one ConfigMap, `settings`, that holds `text`. */
export async function pushManifests(registry: Registry, name: string, text: string, tag = 'latest') {
  const content = await archiveOf({ 'settings.yaml': toYaml(configMap('settings', { text })) });
  const digest = await registry.pushArtifact(name, tag, {
    config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
    layers: [{ mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip', content }],
    ...{ notify: false },
  });
  return { name: registry.image(name), digest, image: `${registry.image(name)}@${digest}` };
}
