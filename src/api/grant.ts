import { z } from 'zod';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, list, object, rules, text } from './fields.ts';
import { operatorKinds } from './flux-operator.ts';
import { reconciledFluxKinds } from './reference-fields.ts';
import { labelSelector } from './selectors.ts';
import { ageColumn, readyColumns, reconciledStatus } from './status.ts';

/** An empty list could mean "nothing" or "everything", so it is rejected. */
export const nonEmptyTexts = (description: string) => list(description, z.string().min(1)).min(1);

export const grantees = object('The namespaces that receive the right. Either field may match.', {
  namespaces: nonEmptyTexts('Each a name, a glob or a /regex/ for the whole name.').optional(),
  namespaceSelector: labelSelector(
    'Namespaces by label. This is only as safe as the right to label namespaces.',
  ).optional(),
}).meta(
  rules({
    'set spec.to.namespaces or spec.to.namespaceSelector':
      'has(self.namespaces) || has(self.namespaceSelector)',
  }),
);
export type Grantees = z.infer<typeof grantees>;

export const grantedKinds = [
  ...reconciledFluxKinds,
  ...operatorKinds,
  'ConfigMap',
  'Secret',
  'Application',
  'AppProject',
  'ImageUpdater',
] as const;

const grantedResource = z.object({
  kind: choice(grantedKinds, 'The kind of the objects.'),
  name: text('A name, a glob or a /regex/ for the whole name. A Secret needs its exact name.').min(1),
  access: choice(
    ['status', 'read', 'write'],
    'What the grantees may do. Each level includes those before it. Status is conditions and events, and no files.',
  ).default('read'),
  paths: nonEmptyTexts(
    "The shared folders and files, or a HelmRepository's charts; {namespace} is the grantee's. Default: all.",
  ).optional(),
  branches: nonEmptyTexts(
    "Patterns for the branches that may be pushed to. Default: the GitRepository's own.",
  ).optional(),
});
export type GrantedResource = z.infer<typeof grantedResource>;

export const Grant = defineKind({
  group: 'fairlead.dev',
  version: 'v1',
  kind: 'Grant',
  plural: 'grants',
  categories: ['fairlead'],
  columns: [ageColumn, ...readyColumns],
  spec: object('Lets other namespaces use objects in this one.', {
    to: grantees,
    resources: list('What is shared.', grantedResource).min(1),
  }),
  status: reconciledStatus({}),
});
export type Grant = ResourceOf<typeof Grant>;
