import type { Provider } from '../../../api/provider.ts';
import { unsupported } from '../../../base/failure.ts';
import { discord, msteams, slack } from './chats.ts';
import type { Service } from './endpoint.ts';
import { commitStatus, githubDispatch } from './forges.ts';
import { alertmanager, generic, genericHmac } from './webhooks.ts';

const services: Partial<Record<Provider['spec']['type'], Service>> = {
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

/** Throws Unsupported for a spec that we can't serve. */
export function serviceOf({ type, serviceAccountName }: Provider['spec']): Service {
  const service = services[type];
  if (!service) throw unsupported(`spec.type ${type}`, `Use one of ${Object.keys(services).join(', ')}`);
  if (serviceAccountName) throw unsupported('spec.serviceAccountName');
  return service;
}
