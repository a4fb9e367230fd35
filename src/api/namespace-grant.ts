import { z } from 'zod';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, integer, list, object, text, textMap } from './fields.ts';
import { grantees, nonEmptyTexts } from './grant.ts';
import { ageColumn, readyColumns, reconciledStatus } from './status.ts';

const grantedNamespace = z.object({
  name: text('The name of the namespace.'),
  uid: text('Its UID, which tells it from a later one of the same name.').optional(),
  requester: text('The namespace that asked for it.'),
  requesterUid: text("The requester's UID. A later namespace of the same name owns nothing.").optional(),
  serviceAccount: text('The service account that asked for it, as namespace/name.').optional(),
});
export type GrantedNamespace = z.infer<typeof grantedNamespace>;

const subject = z.object({
  kind: choice(['User', 'Group'], 'Whether it is a person or a group.'),
  name: text("The name that the API server knows it by; {namespace} is the requester's.").min(1),
  apiGroup: choice(['rbac.authorization.k8s.io'], 'As in a RoleBinding. It may be left out.').optional(),
});
export type GrantSubject = z.infer<typeof subject>;

const original = z.object({
  kind: choice(['ResourceQuota', 'LimitRange', 'NetworkPolicy', 'Secret'], 'The kind of the original.'),
  namespace: text("The original's namespace; {namespace} is the requester's.").min(1),
  name: text("The name of the original and of its copies; {namespace} is the requester's.").min(1),
});
export type CopyEntry = z.infer<typeof original>;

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
    subjects: list('People and groups that are also bound to clusterRole.', subject).optional(),
    labels: textMap('Labels to set on each new namespace.').optional(),
    copy: list('Objects of which each namespace gets a copy, which is kept equal.', original).optional(),
    cleanup: choice(
      ['WhenEmpty', 'Always'],
      'Whether a namespace that is no longer requested is deleted even with objects left in it. Default: WhenEmpty.',
    ).optional(),
  }),
  status: reconciledStatus({
    namespaces: list(
      'The namespaces that were created under this grant, and for whom.',
      grantedNamespace,
    ).optional(),
  }),
});
export type NamespaceGrant = ResourceOf<typeof NamespaceGrant>;
