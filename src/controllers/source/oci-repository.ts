import { OCIRepository } from '../../api/oci-repository.ts';
import { isDigest } from '../../clients/oci/name.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { unpackTarGz } from '../../engine/artifacts/archive.ts';
import { beforeAnyFile, inStep, SIGN_IN } from '../../engine/artifacts/failure-reason.ts';
import { withoutIgnored } from '../../engine/artifacts/ignore.ts';
import { CHOOSE_TAG, imageOf, pullLayer, READ_LAYER, resolveOciRef } from '../../engine/artifacts/oci.ts';
import { openRepository } from '../../engine/credentials/registry.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import type { RunContext } from '../../runtime/context.ts';
import { cannotRestore, requireSameFilters } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';
import { markOutdated } from './source-status.ts';
import { refuseVerification } from './unverified.ts';

type OciRepositorySpec = OCIRepository['spec'];

export function ociRepositories({ store, mirrors }: SourceServices) {
  const open = (spec: OciRepositorySpec, ctx: RunContext) => {
    refuseVerification(spec);
    return beforeAnyFile(
      inStep(SIGN_IN, () =>
        openRepository(imageOf(spec.url), spec, registryContext(ctx, mirrors), parseDuration(spec.timeout)),
      ),
    );
  };
  const pull = async (
    repository: RegistryRepository,
    revision: string,
    spec: OciRepositorySpec,
    { self, signal }: RunContext,
  ) => {
    const digest = revision.slice(revision.lastIndexOf('@') + 1);
    const { blob, annotations } = await pullLayer(repository, digest, spec, signal);
    const facts = { revision, metadata: Object.keys(annotations).length > 0 ? annotations : undefined };
    if (spec.layerSelector?.operation === 'copy') return store.putArchive(self, blob, facts, signal);
    const files = await inStep(READ_LAYER, async () =>
      withoutIgnored(await unpackTarGz(blob, signal), spec.ignore),
    );
    return store.put(self, files, facts, signal);
  };
  return defineSource(
    OCIRepository,
    store,
    async ({ spec, status }, ctx, current) => {
      const repository = await open(spec, ctx);
      const { revision } = await beforeAnyFile(resolveOciRef(repository, spec, ctx.signal));
      markOutdated(status, revision, ctx);
      const artifact = current?.revision === revision ? current : await pull(repository, revision, spec, ctx);
      return {
        artifact,
        status: { url: store.latestUrl(ctx.self), ...observed(spec) },
        message: `stored artifact for digest '${revision}'`,
        announcement: `stored artifact with revision '${revision}' from '${spec.url}'${originIn(artifact.metadata)}`,
      };
    },
    {
      invalidIn: CHOOSE_TAG,
      async refetch({ spec, status }, { revision }, ctx) {
        requireSameFilters(status, observed(spec));
        if (!isDigest(revision.slice(revision.lastIndexOf('@') + 1)))
          throw cannotRestore('it holds no digest');
        return pull(await open(spec, ctx), revision, spec, ctx);
      },
    },
  );
}

function observed({ ignore, layerSelector }: OciRepositorySpec) {
  return { observedIgnore: ignore, observedLayerSelector: layerSelector };
}

function originIn(annotations: Readonly<Record<string, string>> = {}): string {
  const source = annotations['org.opencontainers.image.source'];
  const revision = annotations['org.opencontainers.image.revision'];
  return source && revision ? `, origin source '${source}', origin revision '${revision}'` : '';
}
