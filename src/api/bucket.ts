import { cloudProvider, ignore, suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, flag, matching, object, rules, shortDuration, text } from './fields.ts';
import { certSecretRef, localRef, proxySecretRef } from './reference-fields.ts';
import { latestUrl } from './source-fields.ts';
import { ageColumn, artifact, column, observedIgnore, readyColumns, reconciledStatus } from './status.ts';

export const Bucket = defineKind({
  group: 'source.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'Bucket',
  plural: 'buckets',
  categories: ['all', 'fluxcd', 'fluxcd-sources'],
  columns: [column('Endpoint', '.spec.endpoint'), ageColumn, ...readyColumns],
  spec: object('Fetches the objects of a bucket in S3, Google Cloud Storage or Azure Blob Storage.', {
    endpoint: text('The address of the object store.'),
    bucketName: text('The name of the bucket.'),
    region: text('The region of the bucket.').optional(),
    prefix: text('Takes only the objects whose keys start with this.').optional(),
    interval: duration('How often to look for changes.'),
    timeout: shortDuration('How long a fetch may take.').default('60s'),
    provider: cloudProvider,
    secretRef: localRef('A Secret with credentials for the bucket.').optional(),
    serviceAccountName: text('The service account whose cloud identity signs in.').optional(),
    sts: object('A service that issues temporary credentials.', {
      provider: choice(['aws', 'ldap'], 'The kind of service.'),
      endpoint: matching('^(http|https)://.*$', 'Its address.', 'a URL that starts with https:// or http://'),
      secretRef: localRef('A Secret with a username and password for it.').optional(),
      certSecretRef,
    }).optional(),
    certSecretRef,
    proxySecretRef,
    insecure: flag('Allows plain HTTP to the object store.'),
    ignore,
    suspend,
  }).meta(
    rules({
      'spec.sts needs spec.provider to be aws or generic':
        "self.provider == 'aws' || self.provider == 'generic' || !has(self.sts)",
      'spec.sts.provider must be aws when spec.provider is aws':
        "self.provider != 'aws' || !has(self.sts) || self.sts.provider == 'aws'",
      'spec.sts.provider must be ldap when spec.provider is generic':
        "self.provider != 'generic' || !has(self.sts) || self.sts.provider == 'ldap'",
      'remove spec.sts.secretRef when spec.sts.provider is aws':
        "!has(self.sts) || self.sts.provider != 'aws' || !has(self.sts.secretRef)",
      'remove spec.sts.certSecretRef when spec.sts.provider is aws':
        "!has(self.sts) || self.sts.provider != 'aws' || !has(self.sts.certSecretRef)",
      'spec.serviceAccountName needs spec.provider to be a cloud':
        "self.provider != 'generic' || !has(self.serviceAccountName)",
      'set only one of spec.secretRef and spec.serviceAccountName':
        '!has(self.secretRef) || !has(self.serviceAccountName)',
    }),
  ),
  status: reconciledStatus({ artifact: artifact.optional(), url: latestUrl, observedIgnore }),
});
export type Bucket = ResourceOf<typeof Bucket>;
