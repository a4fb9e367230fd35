import type { OCIRepository } from '../../api/oci-repository.ts';
import { createYielder } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { isDigest } from '../../clients/oci/name.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { compareVersions, parseRange, parseTagVersion, type SemVer } from '../../dialects/semver.ts';

const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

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
