import { HelmRepository } from '../../api/helm-repository.ts';
import { valueAt } from '../../base/json.ts';
import { computeDigest } from '../../engine/artifacts/digest.ts';
import { beforeAnyFile, type FetchStep, inStep } from '../../engine/artifacts/failure-reason.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import { condenseIndex } from '../../engine/render/helm/charts/chart-index.ts';
import { fetchIndex, sanitizedUrl } from '../../engine/render/helm/charts/repository.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { noConditions } from '../../runtime/outcome.ts';
import { cannotRestore } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';

const FETCH: FetchStep = { reason: 'Failed', opening: 'failed to fetch Helm repository index' };
const LOAD: FetchStep = {
  reason: 'IndexationFailed',
  opening: 'failed to load Helm repository from index YAML',
};

const lastResponse = defineMemory<{ etag?: string; revision?: string }>(() => ({}));

export function helmRepositories({ store, mirrors }: SourceServices) {
  return defineSource(
    HelmRepository,
    store,
    async ({ spec, status }, ctx, current) => {
      if (spec.type === 'oci') {
        // As in Flux, the status is emptied. The CRD's default of -1 would tell tools to wait for a controller.
        ctx.record({
          artifact: undefined,
          url: undefined,
          observedGeneration: undefined,
          lastHandledReconcileAt: undefined,
        });
        ctx.clearCondition('ArtifactInStorage');
        return noConditions();
      }
      const last = ctx.memory(lastResponse);
      const etag = current && current.revision === last.revision ? last.etag : undefined;
      const answer = await beforeAnyFile(
        inStep(FETCH, () => fetchIndex(spec, registryContext(ctx, mirrors), etag)),
      );
      const revision = (answer.ok ? await computeDigest(answer.body) : last.revision) ?? '';
      if (answer.ok) Object.assign(last, { etag: answer.headers.etag, revision });
      const storeIndex = async () => {
        const index = await inStep(LOAD, () => condenseIndex(answer.body));
        return store.putArchive(ctx.self, index, { revision }, ctx.signal);
      };
      return {
        artifact: current?.revision === revision ? current : await storeIndex(),
        status: { url: store.latestUrl(ctx.self) },
        message: `stored artifact: revision '${revision}'`,
        announcement: `stored fetched index from '${sanitizedUrl(spec.url)}'`,
        // The archive holds only a part of the index.
        isNew: status.artifact?.revision !== revision,
      };
    },
    {
      interval: ({ spec }) => (spec.type === 'oci' ? undefined : (spec.interval ?? '1m')),
      needsFinalizer: (object) => valueAt(object, 'spec', 'type') !== 'oci',
      async refetch({ spec }, { revision }, ctx) {
        const { body } = await fetchIndex(spec, registryContext(ctx, mirrors), undefined);
        if ((await computeDigest(body)) !== revision) throw cannotRestore('the index has changed');
        return store.putArchive(ctx.self, await condenseIndex(body), { revision }, ctx.signal);
      },
    },
  );
}
