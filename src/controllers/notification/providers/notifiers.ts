import { Application } from '../../../api/application.ts';
import { CHOICE_WARNINGS, RECOVERED } from '../../../api/application-report.ts';
import type { Provider } from '../../../api/provider.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { formatRef } from '../../../base/objects.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { isStatusUpdate } from '../notification.ts';
import { googleChat, lark, msteams, zoom } from './cards.ts';
import { discord, matrix, rocket, slack, telegram, webex, zulip } from './chats.ts';
import { pullRequestComment } from './comments.ts';
import { commitStatus } from './commit-status.ts';
import { type Notifier, ProviderEndpoint } from './endpoint.ts';
import { azureDevOpsLogin, githubDispatch } from './forge-api.ts';
import { alertmanager, datadog, grafana, incidentIo, opsgenie, pagerDuty } from './monitoring.ts';
import { azureEventHub, eventHubLogin, googlePubSub, nats, pubSubLogin } from './queues.ts';
import { otel, sentry } from './tracing.ts';
import { generic, genericHmac } from './webhooks.ts';

/** An error opens an object's incident, and any later result ends it. */
const incidents = (open: Notifier['open']): Notifier => ({
  open,
  stateOf: ({ involvedObject }) => [formatRef(involvedObject), involvedObject.uid],
  // An Application's incident follows its faults alone: one image's update doesn't end the fault of another.
  // A status update is the only event that says a Kustomization has recovered.
  wants: ({ involvedObject, severity, reason }) =>
    involvedObject.kind === Application.kind
      ? (severity === 'error' && !CHOICE_WARNINGS.some((one) => one === reason)) || reason === RECOVERED
      : reason !== 'Progressing',
});

export const notifiers: Record<Provider['spec']['type'], Notifier> = {
  generic: { open: generic, wants: () => true },
  'generic-hmac': { open: genericHmac, wants: () => true },
  slack: { open: slack },
  discord: { open: discord },
  rocket: { open: rocket },
  msteams: { open: msteams },
  googlechat: { open: googleChat },
  lark: { open: lark },
  webex: { open: webex },
  matrix: { open: matrix },
  zulip: { open: zulip },
  telegram: { open: telegram },
  zoom: { open: zoom },
  alertmanager: { open: alertmanager, needsRepeats: true },
  grafana: { open: grafana },
  datadog: { open: datadog },
  opsgenie: { open: opsgenie },
  pagerduty: incidents(pagerDuty),
  'incident.io': incidents(incidentIo),
  sentry: { open: sentry },
  otel: {
    open: otel,
    // An index has no revision that anything deploys, so it belongs to no trace.
    wants: (notification) =>
      notification.involvedObject.kind !== 'HelmRepository' && !isStatusUpdate(notification),
  },
  nats: { open: nats },
  azureeventhub: { open: azureEventHub, identityOf: eventHubLogin },
  googlepubsub: { open: googlePubSub, identityOf: pubSubLogin },
  githubdispatch: { open: githubDispatch },
  github: commitStatus('github'),
  gitlab: commitStatus('gitlab'),
  gitea: commitStatus('gitea'),
  bitbucket: commitStatus('bitbucket'),
  bitbucketserver: commitStatus('bitbucketserver'),
  azuredevops: { ...commitStatus('azuredevops'), identityOf: azureDevOpsLogin },
  githubpullrequestcomment: pullRequestComment('github'),
  gitlabmergerequestcomment: pullRequestComment('gitlab'),
  giteapullrequestcomment: pullRequestComment('gitea'),
};

export async function openProvider(provider: Provider, mirrors: Mirrors, ctx: RunContext) {
  const endpoint = await ProviderEndpoint.of(provider, mirrors, ctx);
  const { open, identityOf } = notifiers[provider.spec.type];
  const send = open(endpoint);
  const login = identityOf?.(endpoint);
  if (login) await endpoint.signIn(login, ctx);
  return { endpoint, send };
}
