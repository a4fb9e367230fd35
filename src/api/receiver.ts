import { z } from 'zod';
import { suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, keyedBy, list, matching, object, rules, text, texts } from './fields.ts';
import { fluxObjectRef, localRef } from './reference-fields.ts';
import { listed } from './spec-references.ts';
import { ageColumn, readyColumns, reconciledStatus } from './status.ts';

const oidcProvider = z.object({
  issuerURL: matching(
    '^https?://',
    'The issuer of the tokens.',
    'a URL that starts with https:// or http://',
  ),
  audience: text('The audience that a token must name. Default: notification-controller.').optional(),
  variables: list(
    'Named values for the validations to use.',
    z.object({ name: text('The name of the value.'), expression: text('A CEL expression over the claims.') }),
  ).optional(),
  validations: list(
    'Tests that a token must all pass.',
    z.object({
      expression: text('A CEL expression over the claims that must be true.'),
      message: text("What to report when it isn't."),
    }),
  ).min(1),
});

export const Receiver = defineKind({
  group: 'notification.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'Receiver',
  plural: 'receivers',
  categories: ['all', 'fluxcd', 'fluxcd-notifications'],
  columns: [ageColumn, ...readyColumns],
  spec: object('A webhook that triggers a reconcile of objects.', {
    type: choice(
      [
        'generic',
        'generic-hmac',
        'generic-oidc',
        'github',
        'gitlab',
        'bitbucket',
        'harbor',
        'dockerhub',
        'quay',
        'gcr',
        'nexus',
        'acr',
        'cdevents',
      ],
      'Who sends the requests, which decides how they are authenticated.',
    ),
    events: texts('The types of event to act on, such as push. Default: all.').optional(),
    resources: list(
      'The objects to reconcile.',
      fluxObjectRef.extend({ filter: text('Like spec.resourceFilter, for this entry alone.').optional() }),
    ),
    resourceFilter: text(
      'A CEL expression over res and req; only objects for which it is true reconcile.',
    ).optional(),
    secretRef: localRef('A Secret whose token makes the path and authenticates requests.').optional(),
    oidcProviders: list('For generic-oidc, the issuers to trust.', oidcProvider)
      .meta(keyedBy('issuerURL'))
      .optional(),
    interval: duration('How often to reconcile when nothing changes.').default('10m'),
    suspend,
  }).meta(
    rules({
      'set spec.oidcProviders when spec.type is generic-oidc':
        "self.type != 'generic-oidc' || (has(self.oidcProviders) && size(self.oidcProviders) > 0)",
      'spec.oidcProviders needs spec.type to be generic-oidc':
        "self.type == 'generic-oidc' || !has(self.oidcProviders) || size(self.oidcProviders) == 0",
      'remove spec.secretRef when spec.type is generic-oidc':
        "self.type != 'generic-oidc' || !has(self.secretRef)",
      'set spec.secretRef unless spec.type is generic-oidc':
        "self.type == 'generic-oidc' || has(self.secretRef)",
    }),
  ),
  status: reconciledStatus({ webhookPath: text('The path to send requests to.').optional() }),
  references: (spec) => listed(['resources'], 'watched', spec.resources, 'status'),
});
export type Receiver = ResourceOf<typeof Receiver>;
