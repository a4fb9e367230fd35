import { z } from 'zod';
import { suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, matching, object, rules, shortDuration, text } from './fields.ts';
import { certSecretRef, localRef, proxySecretRef } from './reference-fields.ts';
import { ageColumn } from './status.ts';

const types = [
  'slack',
  'discord',
  'msteams',
  'rocket',
  'generic',
  'generic-hmac',
  'github',
  'gitlab',
  'gitea',
  'giteapullrequestcomment',
  'bitbucketserver',
  'bitbucket',
  'azuredevops',
  'googlechat',
  'googlepubsub',
  'webex',
  'sentry',
  'azureeventhub',
  'telegram',
  'lark',
  'matrix',
  'opsgenie',
  'alertmanager',
  'grafana',
  'githubdispatch',
  'githubpullrequestcomment',
  'gitlabmergerequestcomment',
  'pagerduty',
  'datadog',
  'nats',
  'zulip',
  'otel',
  'zoom',
  'incident.io',
] as const;

const withCommitStatus = ['github', 'gitlab', 'gitea', 'bitbucketserver', 'bitbucket', 'azuredevops'];

export const Provider = defineKind({
  group: 'notification.toolkit.fluxcd.io',
  version: 'v1beta3',
  kind: 'Provider',
  plural: 'providers',
  categories: ['all', 'fluxcd', 'fluxcd-notifications'],
  columns: [ageColumn],
  spec: object('A service that Alerts send events to.', {
    type: choice(types, 'The kind of service.'),
    address: text('Its address. Put one that holds a token in the Secret instead.').max(2048).optional(),
    channel: text('The channel to post in.').max(2048).optional(),
    username: text('The name to post under.').max(2048).optional(),
    commitStatusExpr: text(
      'A CEL expression over event, alert and provider that names the commit status.',
    ).optional(),
    timeout: shortDuration('How long sending may take.').optional(),
    secretRef: localRef('A Secret with an address, token, username, password or headers.').optional(),
    serviceAccountName: text('The service account whose cloud identity signs in.').optional(),
    certSecretRef,
    proxySecretRef,
    proxy: matching(
      '^(http|https)://.*$',
      'The address of a proxy; proxySecretRef replaces this.',
      'a URL that starts with https:// or http://',
    )
      .max(2048)
      .optional(),
    interval: duration('Has no effect, as in Flux.').optional(),
    suspend,
  }).meta(
    rules({
      [`spec.commitStatusExpr needs spec.type to be one of ${withCommitStatus.join(', ')}`]: [
        ...withCommitStatus.map((type) => `self.type == '${type}'`),
        '!has(self.commitStatusExpr)',
      ].join(' || '),
    }),
  ),
  status: z.object({}),
  hasStatus: false,
});
export type Provider = ResourceOf<typeof Provider>;
