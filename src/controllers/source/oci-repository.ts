import { OCIRepository } from '../../api/oci-repository.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { shortList } from '../../base/text.ts';
import { type Descriptor, type Manifest, matchesPlatform } from '../../clients/oci/manifest.ts';
import { type ImageName, isDigest, parseRepository } from '../../clients/oci/name.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { unpackTarGz } from '../../engine/artifacts/archive.ts';
import { withoutIgnored } from '../../engine/artifacts/ignore.ts';
import { MAX_ARTIFACT_BYTES } from '../../engine/artifacts/memory-tree.ts';
import { resolveOciRef } from '../../engine/artifacts/oci-ref.ts';
import { openRepository } from '../../engine/credentials/registry.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import type { RunContext } from '../../runtime/context.ts';
import { cannotRestore, requireSameFilters } from './restore.ts';
import { defineSource, refuseVerification, type SourceServices, withFailureReason } from './source.ts';

const PULL_FAILED = 'OCIArtifactPullFailed';
const LAYER_FAILED = 'OCIArtifactLayerOperationFailed';

type OciRepositorySpec = OCIRepository['spec'];

export function ociRepositories({ store, mirrors }: SourceServices) {
  const open = (spec: OciRepositorySpec, ctx: RunContext) => {
    refuseVerification(spec);
    return withFailureReason('AuthenticationFailed', () =>
      openRepository(imageOf(spec.url), spec, registryContext(ctx, mirrors), parseDuration(spec.timeout)),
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
    const files = await withFailureReason(LAYER_FAILED, async () =>
      withoutIgnored(await unpackTarGz(blob, signal), spec.ignore),
    );
    return store.put(self, files, facts, signal);
  };
  return defineSource(
    OCIRepository,
    store,
    async ({ spec }, ctx, { current }) => {
      const repository = await open(spec, ctx);
      const { revision } = await withFailureReason(PULL_FAILED, () =>
        resolveOciRef(repository, spec, ctx.signal),
      );
      const status = { url: store.latestUrl(ctx.self), ...observed(spec) };
      if (current?.revision === revision) return { artifact: current, status };

      const artifact = await pull(repository, revision, spec, ctx);
      const announcement = `stored artifact with revision '${revision}' from '${spec.url}'${originIn(artifact.metadata)}`;
      return { artifact, status, announcement };
    },
    {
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

export function imageOf(url: string): ImageName {
  try {
    return parseRepository(url.replace(/^oci:\/\//, '').replace(/\/$/, ''));
  } catch (error) {
    throw asFailure(error, 'URLInvalid').wrap('spec.url', 'URLInvalid');
  }
}

export async function pullLayer(
  repository: RegistryRepository,
  digest: string,
  spec: OciRepositorySpec,
  signal: AbortSignal,
) {
  const manifest = await withFailureReason(PULL_FAILED, () => artifactManifest(repository, digest, signal));
  const layer = selectLayer(manifest, spec.layerSelector?.mediaType);
  const blob = await withFailureReason(PULL_FAILED, () => repository.blob(layer, signal, MAX_ARTIFACT_BYTES));
  return { blob, annotations: manifest.annotations };
}

/** As in Flux, an image index resolves to its linux/amd64 entry. */
async function artifactManifest(
  repository: RegistryRepository,
  digest: string,
  signal: AbortSignal,
): Promise<Manifest> {
  const manifest = await repository.manifest(digest, signal);
  const wanted = [{ os: 'linux', architecture: 'amd64' }];
  const entry = manifest.manifests.find(({ platform }) => !platform || matchesPlatform(platform, wanted));
  return entry ? repository.manifest(entry.digest, signal) : manifest;
}

function selectLayer({ layers, digest }: Manifest, mediaType: string | undefined): Descriptor {
  const layer = layers.find((candidate) => !mediaType || candidate.mediaType === mediaType);
  if (layer) return layer;
  const offered = shortList(layers.map((candidate) => candidate.mediaType));
  throw new Failure(LAYER_FAILED, `${digest} has no layer${mediaType ? ` of the type ${mediaType}` : ''}`, {
    fix: offered ? `Set spec.layerSelector.mediaType to one of ${offered}` : 'Push an artifact with a layer',
  });
}

function originIn(annotations: Readonly<Record<string, string>> = {}): string {
  const source = annotations['org.opencontainers.image.source'];
  const revision = annotations['org.opencontainers.image.revision'];
  return source && revision ? `, origin source '${source}', origin revision '${revision}'` : '';
}
