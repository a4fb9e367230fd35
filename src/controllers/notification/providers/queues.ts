/** The Providers that put Flux's event, as JSON, in a message queue. */
import { createHmac } from 'node:crypto';
import type { NatsLogin } from '../../../clients/nats/publish.ts';
import {
  type CloudLogin,
  invalidProvider,
  type ProviderEndpoint,
  type SendNotification,
} from './endpoint.ts';

const EVENT_HUBS_SCOPE = 'https://eventhubs.azure.net//.default';
const EVENT_HUBS_HOST = /^[a-z0-9-]+\.servicebus\.(?:windows\.net|chinacloudapi\.cn|usgovcloudapi\.net)$/i;
const SIGNATURE_LIFETIME_SECONDS = 3600;
/** By the domain of `AZURE_AUTHORITY_HOST`. */
const sovereignDomains = {
  'chinacloudapi.cn': 'chinacloudapi.cn',
  'microsoftonline.us': 'usgovcloudapi.net',
};

export function nats(endpoint: ProviderEndpoint): SendNotification {
  const { connection, mirrors, ctx } = endpoint;
  const urls = endpoint.address
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean)
    .map((part) => (part.includes('://') ? part : `nats://${part}`));
  if (urls.length === 0 || !urls.every((url) => /^(?:nats|tls):\/\/[^/]/.test(url) && URL.canParse(url)))
    throw invalidProvider(
      'has an address that is no NATS URL',
      'Write it as nats://host:4222 or tls://host:4222',
    );
  const subject = endpoint.channel('a subject');
  if (/\s/.test(subject)) throw invalidProvider('has white space in its subject', 'Correct spec.channel');
  const login = natsLogin(endpoint);
  for (const url of urls) endpoint.conceal(url);
  return async (notification) => {
    const { publish } = await import('../../../clients/nats/publish.ts');
    const servers = urls.map((url) => mirrors.route(url, ctx.addressGuard()));
    const limits = { timeoutMs: endpoint.timeoutMs, signal: ctx.signal };
    await publish({ servers, login, subject, payload: JSON.stringify(notification), connection, ...limits });
  };
}

/** In Flux's order. A credentials file has a JWT and a seed, each on a line of its own between comments. */
function natsLogin(endpoint: ProviderEndpoint): NatsLogin {
  const [creds, nkey] = [endpoint.secretValue('creds'), endpoint.secretValue('nkey')];
  if (!creds && !nkey) return { username: endpoint.username, password: endpoint.secretValue('password') };
  const seed = /^[ \t]*(S[A-Z2-7]{57})\s*$/m.exec(creds ?? nkey ?? '')?.[1];
  const jwt = creds && /^[ \t]*([\w=-]+\.[\w=-]+\.[\w=-]+)\s*$/m.exec(creds)?.[1];
  if (creds && !(seed && jwt))
    throw invalidProvider(
      'has "creds" with no JWT or no seed',
      "Set that key to the whole of a user's .creds file",
    );
  if (!seed)
    throw invalidProvider('has an "nkey" that is no seed', 'Set that key to the seed, which starts with SU');
  return { seed, jwt };
}

/** Over Event Hubs' HTTPS API, which proxies carry, where Flux speaks AMQP. */
export function azureEventHub(endpoint: ProviderEndpoint): SendNotification {
  const { hub, authorize } = hasSharedKey(endpoint) ? hubBySharedKey(endpoint) : hubByToken(endpoint);
  return async (notification) => {
    const content = {
      type: 'application/atom+xml;type=entry;charset=utf-8',
      body: JSON.stringify(notification),
    };
    await endpoint.send(`${hub}/messages?api-version=2014-01`, await authorize(), content);
  };
}

const hasSharedKey = ({ address }: ProviderEndpoint) => address.includes('SharedAccessKey');

export function eventHubLogin(endpoint: ProviderEndpoint): CloudLogin | undefined {
  if (hasSharedKey(endpoint) || endpoint.secretValue('token')) return undefined;
  const isVendors = EVENT_HUBS_HOST.test(new URL(hubByToken(endpoint).hub).host);
  return { cloud: 'azure', scope: EVENT_HUBS_SCOPE, isVendors };
}

function hubBySharedKey(endpoint: ProviderEndpoint) {
  if (endpoint.secretValue('token') || endpoint.provider.spec.serviceAccountName)
    throw invalidProvider(
      'has a connection string and another login',
      'Remove "token" and spec.serviceAccountName',
    );
  const field = (name: string) =>
    new RegExp(`(?:^|;)\\s*${name}=([^;]+)`, 'i').exec(endpoint.address)?.[1]?.trim();
  const [name, key, entity] = ['SharedAccessKeyName', 'SharedAccessKey', 'EntityPath'].map(field);
  const host = /^\w+:\/\/([\w.:-]+)\/?$/.exec(field('Endpoint') ?? '')?.[1];
  if (!host || !name || !key || !entity)
    throw invalidProvider(
      'has a connection string that lacks Endpoint, SharedAccessKeyName, SharedAccessKey or EntityPath',
      'Use the one from a policy of the event hub itself, and not of its namespace',
    );
  const hub = `https://${host}/${encodeURIComponent(entity)}`;
  endpoint.ctx.conceal(key);
  const authorize = async () => {
    const [resource, expiry] = [
      encodeURIComponent(hub),
      Math.floor(Date.now() / 1000) + SIGNATURE_LIFETIME_SECONDS,
    ];
    const signature = encodeURIComponent(
      createHmac('sha256', key).update(`${resource}\n${expiry}`).digest('base64'),
    );
    endpoint.ctx.conceal(signature);
    const fields = `sr=${resource}&sig=${signature}&se=${expiry}&skn=${encodeURIComponent(name)}`;
    return { authorization: `SharedAccessSignature ${fields}` };
  };
  return { hub, authorize };
}

/** The address is the hub's name, and `spec.channel` its namespace. */
function hubByToken(endpoint: ProviderEndpoint) {
  const namespace = endpoint.channel('the Event Hubs namespace, or put a connection string in the address');
  const authority = process.env.AZURE_AUTHORITY_HOST ?? '';
  const [, domain = 'windows.net'] =
    Object.entries(sovereignDomains).find(([part]) => authority.includes(part)) ?? [];
  const host = namespace.includes('.servicebus.') ? namespace : `${namespace}.servicebus.${domain}`;
  if (!/^[\w.-]+$/.test(host) || !URL.canParse(`https://${host}`) || !/^\w[\w.-]*$/.test(endpoint.address))
    throw invalidProvider(
      'names no event hub',
      "Set the address to the hub's name, and spec.channel to its namespace",
    );
  if (endpoint.secretValue('token') && endpoint.provider.spec.serviceAccountName)
    throw invalidProvider('has both a token and a service account', 'Remove one of them');
  return { hub: `https://${host}/${endpoint.address}`, authorize: () => endpoint.cloudToken() };
}

/** The address is the project, `spec.channel` the topic, and the Secret's `headers` are the attributes. */
export function googlePubSub(endpoint: ProviderEndpoint): SendNotification {
  const channel = endpoint.channel('the ID of a topic');
  const [, project = endpoint.address, topic = channel] =
    /^projects\/([^/]+)\/topics\/([^/]+)$/.exec(channel) ?? [];
  if (!/^[a-z0-9][\w.:-]*$/i.test(project) || !/^[a-z][\w.~+%-]*$/i.test(topic))
    throw invalidProvider(
      'names no topic',
      "Set the address to the project's ID, and spec.channel to the topic's",
    );
  const url = `https://pubsub.googleapis.com/v1/projects/${project}/topics/${encodeURIComponent(topic)}:publish`;
  const attributes = endpoint.attributes();
  return async (notification) => {
    const data = Buffer.from(JSON.stringify(notification)).toString('base64');
    await endpoint.call(url, await endpoint.cloudToken(), { messages: [{ data, attributes }] });
  };
}

export function pubSubLogin(endpoint: ProviderEndpoint): CloudLogin {
  return { cloud: 'gcp', key: endpoint.secretValue('token'), isVendors: true };
}
