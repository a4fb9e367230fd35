import { sign } from 'node:crypto';
import { z } from 'zod';
import { archiveOf, pushChart } from '../../../../lab/charts.ts';
import { newKeyPair } from '../../../../lab/sigstore/authority.ts';
import { UNGUARDED } from '../../../../src/base/address-guard.ts';
import { getOrInsert } from '../../../../src/base/collections.ts';
import { sha256 } from '../../../../src/base/digest.ts';
import { parseRepository } from '../../../../src/clients/oci/name.ts';
import { digestTag, RegistryRepository } from '../../../../src/clients/oci/repository.ts';
import { fill } from '../placeholders.ts';
import type { World } from '../world.ts';
import { action } from './action.ts';
import { fileContents, filesSchema } from './files.ts';

const name = z.string();
const tags = z.array(z.string());
const registry = z.enum(['public', 'private']).optional();

async function pushingTo(world: World, input: { name: string; registry?: string }) {
  const remote = await world.registry(input.registry);
  world.pushedTo.add(remote.prefix).add(remote.image(input.name));
  return remote;
}

const nameDigest = (world: World, digest: string) => world.name('digest', digest.replace('sha256:', ''));

const chart = z.strictObject({
  name,
  version: z.string(),
  /** More fields of Chart.yaml. */
  metadata: z.looseObject({}).optional(),
  files: filesSchema.default({}),
});

const layer = z.strictObject({
  mediaType: z.string().default('application/vnd.cncf.flux.content.v1.tar+gzip'),
  files: filesSchema,
});

const cosignKeys = new Map<string, ReturnType<typeof newKeyPair>>();

export function cosignKey(key = 'default') {
  return getOrInsert(cosignKeys, key, newKeyPair);
}

export const registryActions = {
  /** Each push is another image. */
  image: action(z.strictObject({ name, tags, registry }), async (world, input) =>
    nameDigest(world, await (await pushingTo(world, input)).push(input.name, input.tags)),
  ),

  untag: action(z.strictObject({ name, tag: z.string(), registry }), async (world, input) =>
    (await pushingTo(world, input)).deleteTag(input.name, input.tag),
  ),

  artifact: action(
    z.strictObject({
      name,
      tags,
      registry,
      layers: z.array(layer),
      annotations: z.record(z.string(), z.string()).optional(),
    }),
    async (world, input) => {
      const layers = [];
      for (const { mediaType, files } of input.layers)
        layers.push({ mediaType, content: await archiveOf(await fileContents(world, files)) });
      const config = { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' };
      const artifact = { config, layers, annotations: input.annotations };
      nameDigest(world, await (await pushingTo(world, input)).pushArtifact(input.name, input.tags, artifact));
    },
  ),

  /** Signs a tag's manifest with the key `<cosign-key>`, in cosign 2's format. */
  cosign: action(z.strictObject({ name, tag: z.string() }), async (world, input) => {
    const remote = await pushingTo(world, input);
    const image = parseRepository(remote.image(input.name));
    const digest = await new RegistryRepository(image, { guard: UNGUARDED }).resolve(
      input.tag,
      AbortSignal.timeout(60_000),
    );
    const content = JSON.stringify({ critical: { image: { 'docker-manifest-digest': digest } } });
    const signature = sign('sha256', Buffer.from(content), cosignKey().privateKey).toString('base64');
    const annotations = { 'dev.cosignproject.cosign/signature': signature };
    await remote.pushArtifact(input.name, `${digestTag(digest)}.sig`, {
      config: { mediaType: 'application/vnd.oci.image.config.v1+json', content: '{}' },
      layers: [{ mediaType: 'application/vnd.dev.cosign.simplesigning.v1+json', content, annotations }],
    });
  }),

  ociChart: action(chart.extend({ registry, tag: z.string().optional() }), async (world, input) => {
    const files = await fileContents(world, input.files);
    nameDigest(world, await pushChart(await pushingTo(world, input), { ...input, files }, input.tag));
  }),

  /** Publishes to the chart repository `<charts>`, or `<charts:NAME>`. */
  chart: action(
    chart.extend({ repository: z.string().optional(), listed: z.looseObject({}).optional() }),
    async (world, input) => {
      const server = await world.chartServer(input.repository);
      await server.publish({
        ...input,
        ...(await fill(world, { metadata: input.metadata, listed: input.listed })),
        files: await fileContents(world, input.files),
      });
      world.name('index', sha256(server.files.get('/index.yaml') ?? ''));
      world.pushedTo.add(server.url);
    },
  ),
};
