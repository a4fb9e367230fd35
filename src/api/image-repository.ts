import { cloudProvider, suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { duration, flag, integer, object, shortDuration, text, texts, time } from './fields.ts';
import { accessFrom, certSecretRef, localRef, proxySecretRef } from './reference-fields.ts';
import { ageColumn, column, readyColumns, reconciledStatus } from './status.ts';

export const ImageRepository = defineKind({
  group: 'image.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'ImageRepository',
  plural: 'imagerepositories',
  shortNames: ['imgrepo', 'imagerepo'],
  categories: ['all', 'fluxcd', 'fluxcd-images'],
  columns: [
    column('Image', '.spec.image'),
    column('Tags', '.status.lastScanResult.tagCount'),
    ...readyColumns,
    { ...column('Last scan', '.status.lastScanResult.scanTime'), priority: 1 },
    ageColumn,
  ],
  spec: object('An image whose tags are scanned.', {
    image: text('The name of the image, with no scheme or tag.'),
    interval: duration('How often to scan.'),
    timeout: shortDuration('How long a scan may take. Default: the interval.').optional(),
    exclusionList: texts('Regular expressions for tags to leave out.').max(25).default(['^.*\\.sig$']),
    secretRef: localRef('An image pull Secret for the registry.').optional(),
    serviceAccountName: text('The service account whose pull Secrets or cloud identity are used.')
      .max(253)
      .optional(),
    provider: cloudProvider,
    certSecretRef,
    proxySecretRef,
    insecure: flag('Allows plain HTTP to the registry.'),
    accessFrom: accessFrom('The other namespaces whose ImagePolicies may use this.'),
    suspend,
  }),
  status: reconciledStatus({
    canonicalImageName: text('The name of the image with its registry spelled out.').optional(),
    lastScanResult: object('What the last complete scan found.', {
      tagCount: integer('How many tags there are.'),
      latestTags: texts('A sample of the tags.').optional(),
      revision: text('A checksum that changes when the tags do.').optional(),
      scanTime: time('When the scan ran.').optional(),
    }).optional(),
    observedExclusionList: texts('The spec.exclusionList of that scan.').optional(),
  }),
});
export type ImageRepository = ResourceOf<typeof ImageRepository>;
