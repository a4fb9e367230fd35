import { cloudProvider, suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, flag, matching, object, shortDuration } from './fields.ts';
import { accessFrom, certSecretRef, localRef } from './reference-fields.ts';
import { latestUrl } from './source-fields.ts';
import { ageColumn, artifact, column, readyColumns, reconciledStatus } from './status.ts';

export const HelmRepository = defineKind({
  group: 'source.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'HelmRepository',
  plural: 'helmrepositories',
  shortNames: ['helmrepo'],
  categories: ['all', 'fluxcd', 'fluxcd-sources'],
  columns: [column('URL', '.spec.url'), ageColumn, ...readyColumns],
  spec: object('A place that Helm charts come from.', {
    url: matching(
      '^(http|https|oci)://.*$',
      'The address of the repository.',
      'a URL that starts with https://, http:// or oci://',
    ),
    type: choice(
      ['default', 'oci'],
      'A server with an index.yaml (default), or a registry (oci).',
    ).optional(),
    interval: duration('How often to fetch the index.').optional(),
    timeout: shortDuration('How long a download may take. Default: 60s.').optional(),
    secretRef: localRef(
      'A Secret with a username and password, or for a registry an image pull Secret.',
    ).optional(),
    passCredentials: flag('Also sends the credentials to other hosts that the index names.'),
    provider: cloudProvider,
    certSecretRef,
    insecure: flag('Allows plain HTTP to a registry.'),
    accessFrom: accessFrom('Has no effect, as in Flux. A Grant shares a HelmRepository.'),
    suspend,
  }),
  status: reconciledStatus({ artifact: artifact.optional(), url: latestUrl }),
});
export type HelmRepository = ResourceOf<typeof HelmRepository>;
