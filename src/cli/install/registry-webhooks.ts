/** What `--enable-webhook` adds to the manifests. The names are Image Updater's, so that its Secrets can be copied. */
import { DEFAULT_WEBHOOK_PORT } from '../run/servers.ts';
import type { Instance } from './instance.ts';

export const WEBHOOK_SECRET = 'argocd-image-updater-secret';
const WEBHOOK_TLS_SECRET = 'argocd-image-updater-tls';
const REGISTRIES = ['docker', 'ghcr', 'quay', 'harbor', 'acr', 'aliyun-acr', 'cloudevents'];

export function registryWebhooksServiceName({ name }: Pick<Instance, 'name'>): string {
  return `${name}-registry`;
}

export function registryWebhooks({ settings, env, secretEnv }: Instance) {
  if (!settings.has('enable-webhook')) return undefined;
  const variables = REGISTRIES.map((registry) => ({
    name: `${registry.toUpperCase().replace('-', '_')}_WEBHOOK_SECRET`,
    valueFrom: { secretKeyRef: { name: WEBHOOK_SECRET, key: `webhook.${registry}-secret`, optional: true } },
  }));
  return {
    port: DEFAULT_WEBHOOK_PORT,
    env: variables.filter(({ name }) => !(name in env || name in secretEnv)),
    volume: { name: 'webhook-tls', secret: { secretName: WEBHOOK_TLS_SECRET, optional: true } },
    mount: { name: 'webhook-tls', mountPath: '/app/config/tls', readOnly: true },
  };
}
