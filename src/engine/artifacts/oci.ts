import type { OCIRepository } from '../../api/oci-repository.ts';
import { createYielder } from '../../base/concurrency.ts';
import { Failure, inField } from '../../base/failure.ts';
import { shortList } from '../../base/text.ts';
import { type Descriptor, type Manifest, matchesPlatform } from '../../clients/oci/manifest.ts';
import { type ImageName, isDigest, parseRepository } from '../../clients/oci/name.ts';
import { type RegistryRepository, validateReference } from '../../clients/oci/repository.ts';
import { compileRegex, type Regex } from '../../dialects/regex.ts';
import {
  compareVersions,
  parseRange,
  parseTagVersion,
  type SemVer,
  type SemVerRange,
} from '../../dialects/semver.ts';
import { type FetchStep, inStep } from './failure-reason.ts';
import { MAX_ARTIFACT_BYTES } from './memory-tree.ts';

export const CHOOSE_TAG: FetchStep = {
  reason: 'ReadOperationFailed',
  opening: 'failed to determine the artifact tag',
};
const READ_DIGEST: FetchStep = {
  reason: 'OCIArtifactPullFailed',
  opening: 'failed to determine artifact digest',
};
const PULL: FetchStep = { reason: 'OCIArtifactPullFailed', opening: 'failed to pull artifact' };
export const READ_LAYER: FetchStep = { reason: 'OCIArtifactLayerOperationFailed' };

export const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

type OciRefSpec = Pick<OCIRepository['spec'], 'ref' | 'layerSelector'>;

/** The one field of `spec.ref` that counts: a digest wins over a range, and a range over a tag. */
export function parseOciRef({ ref: { digest, semver, semverFilter, tag } = {} }: OciRefSpec) {
  if (digest && !isDigest(digest)) {
    throw new Failure('InvalidSpec', `spec.ref.digest ${JSON.stringify(digest)} is not a digest`, {
      field: ['spec', 'ref', 'digest'],
      fix: 'Write sha256: and 64 hexadecimal digits',
      terminal: true,
    });
  }
  if (digest) return { digest };
  if (!semver) return { tag: validateReference(tag || 'latest') };
  return { range: parseRange(semver), filter: semverFilter ? compileRegex(semverFilter) : undefined };
}

/** The manifest that spec.ref names now. */
export async function resolveOciRef(repository: RegistryRepository, spec: OciRefSpec, signal: AbortSignal) {
  const wanted = parseOciRef(spec);
  if (wanted.digest !== undefined) return { revision: wanted.digest, digest: wanted.digest };
  const tag = wanted.tag ?? (await inStep(CHOOSE_TAG, () => highestTag(repository, wanted, spec, signal)));
  const digest = await inStep(READ_DIGEST, () => repository.resolve(tag, signal));
  return { revision: `${tag}@${digest}`, digest };
}

async function highestTag(
  repository: RegistryRepository,
  { range, filter }: { range: SemVerRange; filter: Regex | undefined },
  spec: OciRefSpec,
  signal: AbortSignal,
) {
  const { semver, semverFilter: pattern } = spec.ref ?? {};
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
  const message = `${repository.image.name} has no tag in ${JSON.stringify(semver)}${filtered}`;
  throw new Failure('NotFound', message, {
    fix: 'Push a tag such as 1.2.3 that is in the range, or change spec.ref',
  });
}

/** The repository that an OCIRepository's `spec.url` names. */
export function imageOf(url: string): ImageName {
  const name = url.replace(/^oci:\/\//, '').replace(/\/$/, '');
  return inField(['spec', 'url'], () => parseRepository(name), 'URLInvalid');
}

export async function pullLayer(
  repository: RegistryRepository,
  digest: string,
  spec: OciRefSpec,
  signal: AbortSignal,
) {
  const manifest = await inStep(PULL, () => artifactManifest(repository, digest, signal));
  const layer = selectLayer(manifest, spec.layerSelector?.mediaType);
  const blob = await inStep(READ_LAYER, () => repository.blob(layer, signal, MAX_ARTIFACT_BYTES));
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
  throw new Failure(
    READ_LAYER.reason,
    `${digest} has no layer${mediaType ? ` of the type ${mediaType}` : ''}`,
    {
      fix: offered
        ? `Set spec.layerSelector.mediaType to one of ${offered}`
        : 'Push an artifact with a layer',
    },
  );
}
