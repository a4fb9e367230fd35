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
import { Verification } from './oci-verification.ts';
import { cannotRestore, requireSameFilters } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';
import { markOutdated } from './source-status.ts';

type OciRepositorySpec = OCIRepository['spec'];

export function ociRepositories({ store, mirrors }: SourceServices) {
  const open = (spec: OciRepositorySpec, ctx: RunContext) =>
    beforeAnyFile(
      inStep(SIGN_IN, () =>
        openRepository(imageOf(spec.url), spec, registryContext(ctx, mirrors), parseDuration(spec.timeout)),
      ),
    );
  const pull = async (
    repository: RegistryRepository,
    revision: string,
    spec: OciRepositorySpec,
    { self, signal }: RunContext,
  ) => {
    const { blob, annotations } = await pullLayer(repository, digestIn(revision), spec, signal);
    const facts = { revision, metadata: Object.keys(annotations).length > 0 ? annotations : undefined };
    if (spec.layerSelector?.operation === 'copy') return store.putArchive(self, blob, facts, signal);
    const files = await inStep(READ_LAYER, async () =>
      withoutIgnored(await unpackTarGz(blob, signal), spec.ignore),
    );
    return store.put(self, files, facts, signal);
  };
  const verifyAndPull = async (
    repository: RegistryRepository,
    revision: string,
    spec: OciRepositorySpec,
    ctx: RunContext,
    verification: Verification | undefined,
  ) => {
    await verification?.verifyArtifact(repository, digestIn(revision));
    const artifact = await pull(repository, revision, spec, ctx);
    verification?.record(artifact, digestIn(revision));
    return artifact;
  };
  return defineSource(
    OCIRepository,
    store,
    async (source, ctx, current) => {
      const { spec, status } = source;
      const verification = await Verification.begin(source, ctx, mirrors);
      const repository = await open(spec, ctx);
      const { revision, digest } = await beforeAnyFile(resolveOciRef(repository, spec, ctx.signal));
      markOutdated(status, revision, ctx);
      const isUpToDate = current?.revision === revision && (verification?.covers(current, digest) ?? true);
      const artifact = isUpToDate
        ? current
        : await verifyAndPull(repository, revision, spec, ctx, verification);
      return {
        artifact,
        verified: verification && verifiedMessage(revision),
        status: { url: store.latestUrl(ctx.self), ...observed(spec) },
        message: `stored artifact for digest '${revision}'`,
        announcement: `stored artifact with revision '${revision}' from '${spec.url}'${originIn(artifact.metadata)}`,
      };
    },
    {
      invalidIn: CHOOSE_TAG,
      verification: {
        of: (source, ctx) => Verification.of(source, ctx, mirrors),
        message: verifiedMessage,
      },
      async refetch({ spec, status }, { revision }, ctx, verification) {
        requireSameFilters(status, observed(spec));
        if (!isDigest(digestIn(revision))) throw cannotRestore('it holds no digest');
        return verifyAndPull(await open(spec, ctx), revision, spec, ctx, verification);
      },
    },
  );
}

function digestIn(revision: string): string {
  return revision.slice(revision.lastIndexOf('@') + 1);
}

function verifiedMessage(revision: string): string {
  return `verified signature of revision ${revision}`;
}

function observed({ ignore, layerSelector }: OciRepositorySpec) {
  return { observedIgnore: ignore, observedLayerSelector: layerSelector };
}

function originIn(annotations: Readonly<Record<string, string>> = {}): string {
  const source = annotations['org.opencontainers.image.source'];
  const revision = annotations['org.opencontainers.image.revision'];
  return source && revision ? `, origin source '${source}', origin revision '${revision}'` : '';
}
