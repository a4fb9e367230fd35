/** The registries that Argo CD Image Updater takes webhooks from, by the name that it gives them in `type`. */
import { listAt, textAt } from '../../../base/json.ts';
import {
  type AuthenticityCheck,
  hmacInHeader,
  tokenInHeader,
  tokenInQuery,
} from '../../../engine/webhooks/authenticity.ts';
import type { WebhookRequest } from '../../../engine/webhooks/server.ts';
import type { PushedRepository } from './followers.ts';

export interface RegistrySender {
  /** The environment variable with its secret. */
  variable: string;
  /** Any one is enough. */
  proofs: readonly AuthenticityCheck[];
  /** Undefined for an event of another kind. */
  pushIn(payload: unknown, request: WebhookRequest): Omit<PushedRepository, 'tags'> | undefined;
  tagsIn(payload: unknown): unknown[];
}

const secretInQuery = tokenInQuery('secret');
const authorization = tokenInHeader('authorization');

/** The host in a URL or in an image's name. */
function hostIn(address: string): string {
  return address.replace(/^https?:\/\//, '').split('/')[0] ?? '';
}

function pathIn(repository: (key: string) => string, fullName: string): string {
  return repository(fullName) || [repository('namespace'), repository('name')].filter(Boolean).join('/');
}

const tagAt =
  (...path: readonly string[]) =>
  (event: unknown) => [textAt(event, ...path)];

function pushInCloudEvent(event: unknown) {
  const data = (key: string) => textAt(event, 'data', key);
  const [type, source] = [textAt(event, 'type'), textAt(event, 'source')];
  const [named = ''] = textAt(event, 'subject').split(':');
  const path = data('repositoryName') || data('repository') || named;
  if (type.startsWith('com.amazon.ecr.')) {
    const [, region, account] = /^[au]rn:aws:ecr:([^:]*):([^:]*)/.exec(source) ?? [];
    return { host: region ? `${data('registryId') || account}.dkr.ecr.${region}.amazonaws.com` : '', path };
  }
  if (!/container|image/.test(type)) return undefined;
  return { host: hostIn(data('registryUrl') || data('registry') || source), path };
}

export const registrySenders: ReadonlyMap<string, RegistrySender> = new Map(
  Object.entries<RegistrySender>({
    'docker.io': {
      variable: 'DOCKER_WEBHOOK_SECRET',
      proofs: [secretInQuery],
      tagsIn: tagAt('push_data', 'tag'),
      pushIn: (event) => ({
        host: 'docker.io',
        path: pathIn((key) => textAt(event, 'repository', key), 'repo_name'),
      }),
    },
    'ghcr.io': {
      variable: 'GHCR_WEBHOOK_SECRET',
      proofs: [hmacInHeader('x-hub-signature-256')],
      tagsIn: tagAt('package', 'package_version', 'container_metadata', 'tag', 'name'),
      pushIn(event, { headers }) {
        const isPush = headers['x-github-event'] === 'package' && textAt(event, 'action') === 'published';
        if (!isPush || textAt(event, 'package', 'package_type').toLowerCase() !== 'container')
          return undefined;
        const [owner, name] = [textAt(event, 'package', 'owner', 'login'), textAt(event, 'package', 'name')];
        return { host: 'ghcr.io', path: owner && name && `${owner}/${name}` };
      },
    },
    'quay.io': {
      variable: 'QUAY_WEBHOOK_SECRET',
      proofs: [secretInQuery],
      tagsIn: (event) => listAt(event, 'updated_tags'),
      pushIn: (event) =>
        listAt(event, 'updated_tags').length > 0
          ? { host: hostIn(textAt(event, 'docker_url') || 'quay.io'), path: textAt(event, 'repository') }
          : undefined,
    },
    harbor: {
      variable: 'HARBOR_WEBHOOK_SECRET',
      proofs: [authorization],
      tagsIn: (event) => listAt(event, 'event_data', 'resources').flatMap(tagAt('tag')),
      pushIn(event) {
        if (textAt(event, 'type') !== 'PUSH_ARTIFACT') return undefined;
        const [resource] = listAt(event, 'event_data', 'resources');
        const path = pathIn((key) => textAt(event, 'event_data', 'repository', key), 'repo_full_name');
        return { host: hostIn(textAt(resource, 'resource_url')), path };
      },
    },
    acr: {
      variable: 'ACR_WEBHOOK_SECRET',
      proofs: [authorization],
      tagsIn: tagAt('target', 'tag'),
      pushIn: (event) =>
        textAt(event, 'action') === 'push'
          ? { host: textAt(event, 'request', 'host'), path: textAt(event, 'target', 'repository') }
          : undefined,
    },
    'aliyun-acr': {
      variable: 'ALIYUN_ACR_WEBHOOK_SECRET',
      proofs: [secretInQuery],
      tagsIn: tagAt('push_data', 'tag'),
      pushIn(event, { query }) {
        const repository = (key: string) => textAt(event, 'repository', key);
        const regional = repository('region') && `registry.${repository('region')}.aliyuncs.com`;
        return {
          host: hostIn(query.get('registry_url') || regional),
          path: pathIn(repository, 'repo_full_name'),
        };
      },
    },
    cloudevents: {
      variable: 'CLOUDEVENTS_WEBHOOK_SECRET',
      proofs: [secretInQuery, tokenInHeader('x-webhook-secret')],
      tagsIn: (event) => [
        textAt(event, 'data', 'imageTag') ||
          textAt(event, 'data', 'tag') ||
          textAt(event, 'subject').split(':')[1],
      ],
      pushIn: pushInCloudEvent,
    },
  }),
);
