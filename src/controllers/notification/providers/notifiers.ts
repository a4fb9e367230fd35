import type { Provider } from '../../../api/provider.ts';
import { unsupported } from '../../../base/failure.ts';
import { discord, msteams, slack } from './chats.ts';
import type { Notifier } from './endpoint.ts';
import { commitStatus, githubDispatch } from './forges.ts';
import { alertmanager, generic, genericHmac } from './webhooks.ts';

const notifiers: Partial<Record<Provider['spec']['type'], Notifier>> = {
  generic,
  'generic-hmac': genericHmac,
  slack,
  discord,
  msteams,
  alertmanager,
  githubdispatch: githubDispatch,
  github: commitStatus('github'),
  gitlab: commitStatus('gitlab'),
  gitea: commitStatus('gitea'),
};

/** Throws Unsupported for a type or a field that isn't implemented. */
export function notifierFor({ type, serviceAccountName }: Provider['spec']): Notifier {
  const notifier = notifiers[type];
  if (!notifier) throw unsupported(`spec.type ${type}`, `Use one of ${Object.keys(notifiers).join(', ')}`);
  if (serviceAccountName) throw unsupported('spec.serviceAccountName');
  return notifier;
}
