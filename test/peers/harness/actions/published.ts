/** What other programs publish, and what they would read. */
import { z } from 'zod';
import { archiveOf } from '../../../../lab/charts.ts';
import { sha256 } from '../../../../src/base/digest.ts';
import { listAt, textAt, valueAt } from '../../../../src/base/json.ts';
import { asManifest } from '../shorthand.ts';
import { action } from './action.ts';
import { fileContents, filesSchema } from './files.ts';

export const publishedActions = {
  /** Replaces files of the chart repository `<charts>`, or `<charts:NAME>`. */
  serve: action(
    z.strictObject({ files: filesSchema, repository: z.string().optional() }),
    async (world, input) => {
      const server = await world.chartServer(input.repository);
      for (const [path, content] of Object.entries(await fileContents(world, input.files)))
        server.files.set(`/${path}`, Buffer.from(content));
      world.name('index', sha256(server.files.get('/index.yaml') ?? ''));
      world.pushedTo.add(server.url);
    },
  ),

  /** An ExternalArtifact with its status, as another controller would write it. */
  externalArtifact: action(
    z.strictObject({ name: z.string(), revision: z.string(), files: filesSchema }),
    async (world, { name, revision, files }) => {
      const [server, { kube }] = [await world.chartServer('external'), world.stage];
      const archive = await archiveOf(await fileContents(world, files));
      const path = `${sha256(archive)}.tar.gz`;
      server.files.set(`/${path}`, archive);
      const metadata = { namespace: world.namespace };
      const object = await kube.apply(asManifest({ ExternalArtifact: name, metadata, spec: {} }));
      const time = '2030-01-01T00:00:00Z';
      const digest = `sha256:${sha256(archive)}`;
      const artifact = { url: `${server.url}/${path}`, path, revision, digest, lastUpdateTime: time };
      const ready = { type: 'Ready', status: 'True', reason: 'Succeeded', message: '' };
      const status = {
        artifact,
        conditions: [{ ...ready, observedGeneration: 1, lastTransitionTime: time }],
      };
      await kube.patch(object, { status }, { subresource: 'status', fieldManager: 'lab' });
    },
  ),

  /** Adds to the outcome which fields a HelmRepository's artifact has for a chart's first version. */
  readIndex: action(z.strictObject({ name: z.string(), chart: z.string() }), async (world, input) => {
    const { name, chart } = input;
    const source = world.objects.find(
      ({ kind, metadata }) => kind === 'HelmRepository' && metadata.name === name,
    );
    const index: unknown = await (await fetch(textAt(source, 'status', 'artifact', 'url'))).json();
    const fields = Object.keys(listAt(valueAt(index, 'entries'), chart)[0] ?? {});
    world.results[`index/${name}`] = { fields: fields.sort().join(' ') };
  }),
};
