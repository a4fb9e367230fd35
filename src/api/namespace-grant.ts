import { z } from 'zod';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { integer, list, object, text, textMap } from './fields.ts';
import { grantees, nonEmptyTexts } from './grant.ts';
import { ageColumn, readyColumns, reconciledStatus } from './status.ts';

const grantedNamespace = z.object({
  name: text('The name of the namespace.'),
  uid: text('Its UID, which tells it from a later one of the same name.').optional(),
  requester: text('The namespace that asked for it.'),
  serviceAccount: text('The service account that asked for it.').optional(),
});
export type GrantedNamespace = z.infer<typeof grantedNamespace>;

export const NamespaceGrant = defineKind({
  group: 'fairlead.dev',
  version: 'v1',
  kind: 'NamespaceGrant',
  plural: 'namespacegrants',
  namespaced: false,
  categories: ['fairlead'],
  columns: [ageColumn, ...readyColumns],
  spec: object('Lets namespaces have further namespaces created for them.', {
    to: grantees,
    names: nonEmptyTexts("Patterns for the names that may be created; {namespace} is the requester's."),
    limit: integer('The most that one requester may have. Default: no limit.').min(0).optional(),
    clusterRole: text('A ClusterRole to bind to the requesting service account in each new namespace.')
      .min(1)
      .optional(),
    labels: textMap('Labels to set on each new namespace.').optional(),
  }),
  status: reconciledStatus({
    namespaces: list(
      'The namespaces that were created under this grant, and for whom.',
      grantedNamespace,
    ).optional(),
  }),
});
export type NamespaceGrant = ResourceOf<typeof NamespaceGrant>;
