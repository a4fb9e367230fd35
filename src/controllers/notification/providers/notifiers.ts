import type { Provider } from '../../../api/provider.ts';
import { unsupported } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { isStatusUpdate } from '../notification.ts';
import { googleChat, lark, msteams } from './cards.ts';
import { discord, matrix, rocket, slack, webex, zulip } from './chats.ts';
import { pullRequestComment } from './comments.ts';
import { commitStatus } from './commit-status.ts';
import { type Notifier, ProviderEndpoint } from './endpoint.ts';
import { githubDispatch } from './forge-api.ts';
import { alertmanager, datadog, grafana, opsgenie, pagerDuty } from './monitoring.ts';
import { otel, sentry } from './tracing.ts';
import { generic, genericHmac } from './webhooks.ts';

const notifiers: Partial<Record<Provider['spec']['type'], Notifier>> = {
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
  alertmanager: { open: alertmanager, needsRepeats: true },
  grafana: { open: grafana },
  datadog: { open: datadog },
  opsgenie: { open: opsgenie },
  pagerduty: {
    open: pagerDuty,
    setsState: true,
    // A status update is the only event that says a Kustomization has recovered.
    wants: (notification) => notification.reason !== 'Progressing',
  },
  sentry: { open: sentry },
  otel: {
    open: otel,
    // An index has no revision that anything deploys, so it belongs to no trace.
    wants: (notification) =>
      notification.involvedObject.kind !== 'HelmRepository' && !isStatusUpdate(notification),
  },
  githubdispatch: { open: githubDispatch },
  github: commitStatus('github'),
  gitlab: commitStatus('gitlab'),
  gitea: commitStatus('gitea'),
  bitbucketserver: commitStatus('bitbucketserver'),
  azuredevops: commitStatus('azuredevops'),
  githubpullrequestcomment: pullRequestComment('github'),
  gitlabmergerequestcomment: pullRequestComment('gitlab'),
  giteapullrequestcomment: pullRequestComment('gitea'),
};

/** Throws Unsupported for a type or a field that isn't implemented. */
export function notifierFor({ type, serviceAccountName }: Provider['spec']): Notifier {
  const notifier = notifiers[type];
  if (!notifier) throw unsupported(`spec.type ${type}`, `Use one of ${Object.keys(notifiers).join(', ')}`);
  if (serviceAccountName) throw unsupported('spec.serviceAccountName');
  return notifier;
}

export async function openProvider(provider: Provider, mirrors: Mirrors, ctx: RunContext) {
  const notifier = notifierFor(provider.spec);
  return { notifier, send: notifier.open(await ProviderEndpoint.of(provider, mirrors, ctx)) };
}
