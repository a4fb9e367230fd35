import { ChartServer, chartArchive } from '../../../lab/charts.ts';
import { toYaml } from '../../../lab/manifests.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { CHART_LAYER } from '../../../src/engine/artifacts/oci.ts';
import { registryTags, type TagList } from './range-cases.ts';

/**
 * Serves each list under its name: as a repository of the registry, and as a chart repository with the chart `web`.
 * All versions have the same archive, since only the choice is compared.
 */
export async function serveTagLists(lists: readonly TagList[]) {
  const [charts, registry] = [await ChartServer.start(), await StandInRegistry.start()];
  const archive = await chartArchive({ name: 'web', version: '1.0.0', files: {} });
  for (const list of new Set(lists)) {
    const web = list.versions.map((entry) => ({ name: 'web', ...entry, urls: ['web.tgz'] }));
    charts.files.set(`/${list.name}/index.yaml`, Buffer.from(toYaml({ apiVersion: 'v1', entries: { web } })));
    charts.files.set(`/${list.name}/web.tgz`, archive);
    registry.pushArtifact(`${list.name}/web`, registryTags(list), {
      configType: 'application/vnd.cncf.helm.config.v1+json',
      layer: { mediaType: CHART_LAYER, content: archive },
    });
  }
  return {
    index: ({ name }: TagList) => ({ url: `${charts.url}/${name}` }),
    ociCharts: ({ name }: TagList) => ({
      url: `oci://${registry.host}/${name}`,
      type: 'oci' as const,
      insecure: true,
    }),
    image: ({ name }: TagList) => `${registry.host}/${name}/web`,
    async [Symbol.asyncDispose]() {
      await charts.stop();
      await registry[Symbol.asyncDispose]();
    },
  };
}

export type Remotes = Awaited<ReturnType<typeof serveTagLists>>;
