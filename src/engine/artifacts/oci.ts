import type { OCIRepository } from '../../api/oci-repository.ts';
import { createYielder } from '../../base/concurrency.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { shortList } from '../../base/text.ts';
import { type Descriptor, type Manifest, matchesPlatform } from '../../clients/oci/manifest.ts';
import { type ImageName, isDigest, parseRepository } from '../../clients/oci/name.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { compareVersions, parseRange, parseTagVersion, type SemVer } from '../../dialects/semver.ts';
import { withFailureReason } from './failure-reason.ts';
import { MAX_ARTIFACT_BYTES } from './memory-tree.ts';

export const PULL_FAILED = 'OCIArtifactPullFailed';
export const LAYER_FAILED = 'OCIArtifactLayerOperationFailed';
export const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

type OciRefSpec = Pick<OCIRepository['spec'], 'ref' | 'layerSelector'>;

/** The manifest that spec.ref names now. A digest wins over a range, and a range over a tag. */
export async function resolveOciRef(repository: RegistryRepository, spec: OciRefSpec, signal: AbortSignal) {
  const { digest: pinned, semver, tag: named } = spec.ref ?? {};
  if (pinned) {
    if (isDigest(pinned)) return { revision: pinned, digest: pinned };
    throw new Failure('InvalidSpec', `spec.ref.digest ${JSON.stringify(pinned)} is not a digest`, {
      fix: 'Write sha256: and 64 hexadecimal digits',
      terminal: true,
    });
  }
  const tag = semver ? await highestTag(repository, semver, spec, signal) : named || 'latest';
  const digest = (await repository.digestOf(tag, signal)) ?? (await repository.manifest(tag, signal)).digest;
  return { revision: `${tag}@${digest}`, digest };
}

async function highestTag(
  repository: RegistryRepository,
  semver: string,
  spec: OciRefSpec,
  signal: AbortSignal,
) {
  const range = parseRange(semver);
  const pattern = spec.ref?.semverFilter;
  const filter = pattern ? compileRegex(pattern) : undefined;
  // A tag can't hold a plus, so Helm pushes a chart's build metadata after an underscore.
  const isChart = spec.layerSelector?.mediaType === CHART_LAYER;
  let best: { tag: string; version: SemVer } | undefined;
  const pace = createYielder();
  for (const tag of await repository.tags(signal)) {
    await pace();
    const version = parseTagVersion(isChart ? tag.replaceAll('_', '+') : tag);
    if (!version || !range.matches(version) || filter?.test(tag) === false) continue;
    if (!best || compareVersions(version, best.version) > 0) best = { tag, version };
  }
  if (best) return best.tag;
  const filtered = pattern ? ` that matches ${JSON.stringify(pattern)}` : '';
  throw new Failure(
    'NotFound',
    `${repository.image.name} has no tag in ${JSON.stringify(semver)}${filtered}`,
    {
      fix: 'Push a tag such as 1.2.3 that is in the range, or change spec.ref',
    },
  );
}

/** The repository that an OCIRepository's `spec.url` names. */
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
  spec: OciRefSpec,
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
