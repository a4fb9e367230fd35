import { z } from 'zod';
import { normalizePath } from '../base/paths.ts';
import { commonMetadata } from './common-fields.ts';
import { conditions } from './conditions.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, list, matching, object, rules, text, texts } from './fields.ts';
import { ageColumn, lastHandledReconcileAt, readyColumns } from './status.ts';

const ALIAS = '[a-z0-9]([a-z0-9_-]*[a-z0-9])?';

const aliasRef = (description: string) =>
  matching(`^@(${ALIAS})$`, description, '@<alias>').max(64).optional();

const aliasPath = (description: string) =>
  matching(`^@(${ALIAS})/(.*)$`, description, '@<alias>/<path>').max(1024);

const source = z.object({
  alias: matching(`^${ALIAS}$`, 'What paths call this source, after an @.').max(63),
  kind: choice(
    ['Bucket', 'GitRepository', 'OCIRepository', 'HelmChart', 'ExternalArtifact'],
    'The kind of the source.',
  ),
  name: matching('^[a-z0-9]([a-z0-9-]*[a-z0-9])?$', 'The name of the source.').max(253),
  namespace: matching('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$', 'Its namespace. Default: this one.')
    .min(1)
    .max(63)
    .optional(),
});

const copy = z.object({
  from: aliasPath('The files to copy, as @<alias>/<glob>.').min(1),
  to: matching('^@(artifact)/(.*)$', 'Where to put them, as @artifact/<path>.', '@artifact/<path>')
    .min(1)
    .max(1024),
  exclude: texts('Globs for files to leave out.').max(100).optional(),
  strategy: choice(
    ['Overwrite', 'Merge', 'Extract'],
    'Whether to replace files (the default), merge them as YAML values, or unpack archives.',
  ).optional(),
});

const output = z.object({
  name: text('The name of the ExternalArtifact.').min(1).max(253),
  copy: list('The copies that fill it, in order.', copy).min(1),
  revision: aliasRef('The source whose revision it takes. Default: the digest of its content.'),
  originRevision: aliasRef('The source whose origin revision it records.'),
});

const generated = z.object({
  name: text('The name of the ExternalArtifact.'),
  namespace: text('Its namespace.'),
  digest: text('The checksum of its archive.'),
  filename: text('The name of its archive.'),
});

export const ArtifactGenerator = defineKind({
  group: 'source.extensions.fluxcd.io',
  version: 'v1beta1',
  kind: 'ArtifactGenerator',
  plural: 'artifactgenerators',
  shortNames: ['ag'],
  categories: ['all', 'fluxcd', 'fluxcd-sources'],
  columns: [ageColumn, ...readyColumns],
  spec: object('Makes ExternalArtifacts out of the files of other sources.', {
    sources: list('The sources to copy from.', source).min(1).max(1000),
    artifacts: list('The artifacts to make.', output).min(1).max(1000),
    pathPattern: aliasPath(
      'Makes the artifacts once per folder that matches, such as @repo/apps/{app}; they may use each {name}.',
    ).optional(),
    commonMetadata,
  }).meta(
    rules({
      'without spec.pathPattern, each name in spec.artifacts must be a valid object name':
        "has(self.pathPattern) && size(self.pathPattern) > 0 || self.artifacts.all(a, a.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'))",
    }),
  ),
  status: object('What Fairlead last saw and did.', {
    conditions: conditions.optional(),
    lastHandledReconcileAt,
    inventory: list('The ExternalArtifacts that were made.', generated).optional(),
    observedSourcesDigest: text('A checksum of the sources that they were made from.').optional(),
  }),
  references: (spec) =>
    spec.sources.map((to, index) => ({
      at: ['sources', index],
      to,
      type: 'source',
      paths: copiedPaths(to.alias, spec),
    })),
});
export type ArtifactGenerator = ResourceOf<typeof ArtifactGenerator>;

/** Each path is cut before its first name that is a glob, or that captures a variable. */
function copiedPaths(
  alias: string,
  { artifacts, pathPattern = '' }: { artifacts: ReadonlyArray<z.infer<typeof output>>; pathPattern?: string },
): string[] {
  return [pathPattern, ...artifacts.flatMap(({ copy }) => copy.map(({ from }) => from))]
    .filter((from) => from.startsWith(`@${alias}/`))
    .map((from) => normalizePath(from.slice(alias.length + 2).replace(/[^/]*[*?[\]{].*/s, '')));
}

/** This kind has no `spec.suspend`. Setting this annotation to `disabled` suspends it. */
export const RECONCILE_ANNOTATION = 'source.extensions.fluxcd.io/reconcile';
