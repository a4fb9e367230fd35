import type { z } from 'zod';
import { suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, object, rules, text } from './fields.ts';
import { referentName, referentNamespace } from './reference-fields.ts';
import { ageColumn, column, readyColumns, reconciledStatus } from './status.ts';

export const imageRef = object('The image that a policy chose.', {
  name: text('The name of the image.'),
  tag: text('Its tag.'),
  digest: text('The digest that the tag points to.').optional(),
});
export type ImageRef = z.infer<typeof imageRef>;

const order = choice(['asc', 'desc'], 'asc chooses the greatest tag, desc the least.').default('asc');

export const ImagePolicy = defineKind({
  group: 'image.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'ImagePolicy',
  plural: 'imagepolicies',
  shortNames: ['imgpol', 'imagepol'],
  categories: ['all', 'fluxcd', 'fluxcd-images'],
  columns: [
    column('Image', '.status.latestRef.name'),
    column('Tag', '.status.latestRef.tag'),
    ...readyColumns,
    ageColumn,
  ],
  spec: object('A rule that chooses one tag of an image.', {
    imageRepositoryRef: object('The ImageRepository whose tags to choose from.', {
      name: referentName,
      namespace: referentNamespace.optional(),
    }),
    policy: object('How to rank the tags. Set one of these.', {
      semver: object('Chooses the highest version in a range.', {
        range: text('The range, such as ">=1.0.0 <2.0.0".'),
      }).optional(),
      numerical: object('Ranks the tags as numbers.', { order }).optional(),
      alphabetical: object('Ranks the tags byte by byte.', { order }).optional(),
    }),
    filterTags: object('Narrows and rewrites the tags before they are ranked.', {
      pattern: text('A regular expression that a tag must match.').optional(),
      extract: text(
        'What to rank in place of the tag, made of the groups of the pattern, such as $time.',
      ).optional(),
    }).optional(),
    digestReflectionPolicy: choice(
      ['Always', 'IfNotPresent', 'Never'],
      'When to look up the digest of the chosen tag: at every interval, once per tag, or never.',
    ).default('Never'),
    interval: duration('How often to look up the digest, when digestReflectionPolicy is Always.').optional(),
    suspend,
  }).meta(
    rules({
      'spec.interval needs spec.digestReflectionPolicy to be Always':
        "!has(self.interval) || (has(self.digestReflectionPolicy) && self.digestReflectionPolicy == 'Always')",
      'set spec.interval when spec.digestReflectionPolicy is Always':
        "has(self.interval) || !has(self.digestReflectionPolicy) || self.digestReflectionPolicy != 'Always'",
    }),
  ),
  status: reconciledStatus({
    latestRef: imageRef.optional(),
    observedPreviousRef: imageRef.describe('The choice before this one.').optional(),
  }),
  references: ({ imageRepositoryRef }) => [
    { at: ['imageRepositoryRef'], to: { ...imageRepositoryRef, kind: 'ImageRepository' }, type: 'needed' },
  ],
});
export type ImagePolicy = ResourceOf<typeof ImagePolicy>;
