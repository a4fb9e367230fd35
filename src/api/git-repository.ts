import { z } from 'zod';
import { ignore, suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import {
  choice,
  duration,
  flag,
  list,
  matching,
  object,
  rules,
  shortDuration,
  text,
  texts,
} from './fields.ts';
import { localRef, proxySecretRef } from './reference-fields.ts';
import { listed } from './spec-references.ts';
import { ageColumn, artifact, column, observedIgnore, readyColumns, reconciledStatus } from './status.ts';

export const gitRef = object(
  'What to check out. The first of commit, name, tag, semver and branch that is set wins.',
  {
    branch: text('A branch. Default: master.').optional(),
    tag: text('A tag.').optional(),
    semver: text('A range of versions; the highest tag in it is taken.').optional(),
    name: text('A full reference, such as refs/pull/7/head.').optional(),
    commit: text('The hash of a commit.').optional(),
  },
);

const include = z.object({
  repository: localRef('The GitRepository to copy from.'),
  fromPath: text('The folder to copy. Default: the root.').optional(),
  toPath: text('Where to put it. Default: the name of that GitRepository.').optional(),
});

export const GitRepository = defineKind({
  group: 'source.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'GitRepository',
  plural: 'gitrepositories',
  shortNames: ['gitrepo'],
  categories: ['all', 'fluxcd', 'fluxcd-sources'],
  columns: [column('URL', '.spec.url'), ageColumn, ...readyColumns],
  spec: object('A Git repository to fetch, and the revision to follow.', {
    url: matching(
      '^(http|https|ssh)://.*$',
      'The address of the repository.',
      'a URL that starts with https://, http:// or ssh://',
    ),
    ref: gitRef.optional(),
    interval: duration('How often to look for a new commit.'),
    timeout: shortDuration('How long a Git operation may take.').default('60s'),
    secretRef: localRef(
      'A Secret with credentials: username and password, bearerToken, or identity and known_hosts.',
    ).optional(),
    provider: choice(
      ['generic', 'aws', 'azure', 'github'],
      'How to sign in: with the Secret as it is (generic, the default), a cloud identity or a GitHub App.',
    ).optional(),
    serviceAccountName: text('The service account whose cloud identity signs in.').optional(),
    proxySecretRef,
    verify: object('Requires a trusted signature on what is checked out.', {
      mode: choice(
        ['head', 'HEAD', 'Tag', 'TagAndHEAD'],
        'What must be signed: the commit, the tag or both.',
      ).default('HEAD'),
      secretRef: localRef('A Secret with the public keys to trust.'),
    }).optional(),
    ignore,
    include: list('Other GitRepositories whose files join the artifact.', include).optional(),
    recurseSubmodules: flag('Also fetches submodules.'),
    sparseCheckout: texts('The only folders to put in the artifact.').optional(),
    suspend,
  }).meta(
    rules({
      'spec.serviceAccountName needs spec.provider to be aws or azure':
        "!has(self.serviceAccountName) || (has(self.provider) && (self.provider == 'azure' || self.provider == 'aws'))",
    }),
  ),
  status: reconciledStatus({
    artifact: artifact.optional(),
    includedArtifacts: list('The artifacts that spec.include brought in.', artifact).optional(),
    observedIgnore,
    observedInclude: list('The spec.include that the artifact was made with.', include).optional(),
    observedRecurseSubmodules: flag('Whether the artifact was made with submodules.'),
    observedSparseCheckout: texts('The spec.sparseCheckout that the artifact was made with.').optional(),
    sourceVerificationMode: text('The spec.verify.mode that the artifact passed.').optional(),
  }),
  references: ({ include = [] }) =>
    listed(
      ['include'],
      'source',
      include.map(({ repository }) => ({ ...repository, kind: 'GitRepository' })),
    ),
});
export type GitRepository = ResourceOf<typeof GitRepository>;
