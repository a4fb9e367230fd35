import { cloudProvider, ignore, suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, flag, matching, object, shortDuration, text } from './fields.ts';
import { certSecretRef, localRef, proxySecretRef } from './reference-fields.ts';
import { latestUrl, verify } from './source-fields.ts';
import { ageColumn, artifact, column, observedIgnore, readyColumns, reconciledStatus } from './status.ts';

const layerSelector = object('The layer to take. Default: the first.', {
  mediaType: text('Takes the first layer of this media type.').optional(),
  operation: choice(
    ['extract', 'copy'],
    'Whether to unpack the layer (the default) or keep it as it is.',
  ).optional(),
});

export const OCIRepository = defineKind({
  group: 'source.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'OCIRepository',
  plural: 'ocirepositories',
  shortNames: ['ocirepo'],
  categories: ['all', 'fluxcd', 'fluxcd-sources'],
  columns: [column('URL', '.spec.url'), ...readyColumns, ageColumn],
  spec: object('An artifact to pull from a registry, and the version to follow.', {
    url: matching(
      '^oci://.*$',
      'The address of the repository, with no tag.',
      'a URL that starts with oci://',
    ),
    ref: object('What to pull. The first of digest, semver and tag that is set wins.', {
      digest: text('The digest of a manifest.').optional(),
      semver: text('A range of versions; the highest tag in it is taken.').optional(),
      semverFilter: text('A regular expression that tags must match to count for semver.').optional(),
      tag: text('A tag. Default: latest.').optional(),
    }).optional(),
    layerSelector: layerSelector.optional(),
    interval: duration('How often to look for a new version.'),
    timeout: shortDuration('How long a pull may take.').default('60s'),
    secretRef: localRef('An image pull Secret for the registry.').optional(),
    serviceAccountName: text('The service account whose pull Secrets or cloud identity are used.').optional(),
    provider: cloudProvider,
    certSecretRef,
    proxySecretRef,
    insecure: flag('Allows plain HTTP to the registry.'),
    verify: verify
      .extend({
        trustedRootSecretRef: localRef(
          'A Secret with the trusted_root.json of a private Sigstore.',
        ).optional(),
      })
      .describe('Requires a trusted signature on the artifact.')
      .optional(),
    ignore,
    suspend,
  }),
  status: reconciledStatus({
    artifact: artifact.optional(),
    url: latestUrl,
    observedIgnore,
    observedLayerSelector: layerSelector
      .describe('The spec.layerSelector that the artifact was made with.')
      .optional(),
  }),
});
export type OCIRepository = ResourceOf<typeof OCIRepository>;
