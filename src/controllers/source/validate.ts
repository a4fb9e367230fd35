import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { Bucket } from '../../api/bucket.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRepository } from '../../api/helm-repository.ts';
import { OCIRepository } from '../../api/oci-repository.ts';
import { Failure, failuresOf } from '../../base/failure.ts';
import type { FieldPath } from '../../base/field-path.ts';
import { azureUrl, checkBucketName, checkRegion, s3Url } from '../../clients/buckets/addresses.ts';
import { parseRefSelector } from '../../clients/git/refs.ts';
import { parseGitUrl } from '../../clients/git/remote.ts';
import { requireDistinct, resolveSourceAlias } from '../../engine/artifacts/generator/outputs.ts';
import { imageOf, parseOciRef } from '../../engine/artifacts/oci.ts';
import { checkGitHubAppSecret, checkGitProvider } from '../../engine/credentials/git.ts';
import { checkChartName, checkChartVersion } from '../../engine/render/helm/charts/build.ts';
import { sanitizedUrl } from '../../engine/render/helm/charts/repository.ts';
import { allOf, rulesFor } from '../../runtime/validation.ts';
import { checkIdentities, checkProvider } from './oci-verification.ts';

export const validate = allOf(
  rulesFor(GitRepository, ({ spec }, check) => {
    check(['provider'], () => checkGitProvider(spec));
    check(['provider'], () => spec.secretRef || checkGitHubAppSecret(spec, {}), { blocking: false });
    check(['url'], () => parseGitUrl(spec.url));
    check(['ref'], () => locatingRange(() => parseRefSelector(spec.ref ?? {})));
  }),
  rulesFor(OCIRepository, ({ spec }, check) => {
    check(['verify'], () => checkProvider(spec));
    check(['verify'], () => checkIdentities(spec), { blocking: false });
    check(['url'], () => imageOf(spec.url));
    check(['ref'], () => locatingRange(() => parseOciRef(spec)));
  }),
  rulesFor(HelmRepository, ({ spec }, check) => {
    check(['url'], () => checkRepositoryType(spec));
  }),
  rulesFor(HelmChart, ({ spec }, check) => {
    check(['verify'], () => checkProvider(spec));
    check(['verify'], () => checkIdentities(spec), { blocking: false });
    check(['chart'], () => checkChartName(spec));
    // The run finds this fault itself, in the step in which Flux does.
    check(['version'], () => checkChartVersion(spec), { blocking: false });
  }),
  rulesFor(ArtifactGenerator, ({ spec }, check) => {
    const aliases = spec.sources.map(({ alias }) => alias);
    const names = spec.artifacts.map(({ name }) => name);
    const byAlias = new Map(spec.sources.map((source) => [source.alias, source]));
    const validates = (field: FieldPath, test: () => unknown) =>
      check(field, () => {
        const [failure] = failuresOf(test);
        if (failure) throw failure.with({ reason: 'ValidationFailed' });
      });
    validates(['sources'], () => requireDistinct(aliases, 'alias'));
    validates(['artifacts'], () => requireDistinct(names, 'artifact name'));
    for (const [index, { revision }] of spec.artifacts.entries())
      if (revision) validates(['artifacts', index, 'revision'], () => resolveSourceAlias(revision, byAlias));
  }),
  rulesFor(Bucket, ({ spec }, check) => {
    if (spec.provider === 'azure') check(['endpoint'], () => azureUrl(spec.endpoint));
    else if (spec.provider !== 'gcp') {
      check(['endpoint'], () => s3Url(spec.endpoint));
      check(['region'], () => checkRegion(spec.region));
    }
    check(['bucketName'], () => checkBucketName(spec.bucketName));
  }),
);

/** Reports an invalid range at its own field, and not at the whole of `spec.ref`. */
function locatingRange(parseRef: () => unknown): void {
  const [failure] = failuresOf(parseRef);
  if (failure?.reason === 'InvalidRange') throw failure.with({ field: ['spec', 'ref', 'semver'] });
  if (failure) throw failure;
}

export function checkRepositoryType({ type, url }: HelmRepository['spec']): void {
  if ((type === 'oci') === url.startsWith('oci://')) return;
  const message = `the URL ${sanitizedUrl(url)} doesn't go with the type ${type ?? 'default'}`;
  throw new Failure('URLInvalid', message, {
    fix: 'Set spec.type to oci for an oci:// URL, and for no other',
    terminal: true,
  });
}
