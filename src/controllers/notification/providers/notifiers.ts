import type { Provider } from '../../../api/provider.ts';
import { unsupported } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { discord, msteams, slack } from './chats.ts';
import { type Notifier, ProviderEndpoint } from './endpoint.ts';
import { commitStatus, githubDispatch } from './forges.ts';
import { alertmanager, generic, genericHmac } from './webhooks.ts';

const notifiers: Partial<Record<Provider['spec']['type'], Notifier>> = {
  generic: { open: generic, wants: () => true },
  'generic-hmac': { open: genericHmac, wants: () => true },
  slack: { open: slack },
  discord: { open: discord },
  msteams: { open: msteams },
  alertmanager: { open: alertmanager },
  githubdispatch: { open: githubDispatch },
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

export async function openProvider(provider: Provider, mirrors: Mirrors, ctx: RunContext) {
  const notifier = notifierFor(provider.spec);
  return { notifier, send: notifier.open(await ProviderEndpoint.of(provider, mirrors, ctx)) };
}
