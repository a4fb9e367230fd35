import type { IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import type { KubeObject, ObjectMeta } from '../../../src/base/objects.ts';
import { serve } from '../../clients/http/serve.ts';
import { type Cluster, manifest } from '../../support/index.ts';

const GROUP = 'notification.toolkit.fluxcd.io';

/** Its token is in the Secret `token`. */
export function receiver(name: string, type: string, resources: object[], spec?: object): KubeObject {
  return manifest(`${GROUP}/v1`, 'Receiver', name, {
    spec: { type, resources, secretRef: { name: 'token' }, ...spec },
  });
}

export function provider(name: string, type: string, spec?: object, meta?: Partial<ObjectMeta>): KubeObject {
  return manifest(`${GROUP}/v1beta3`, 'Provider', name, { spec: { type, ...spec } }, meta);
}

/** It sends to the Provider of the same name. */
export function alert(name: string, eventSources: object[], spec?: object): KubeObject {
  return manifest(`${GROUP}/v1beta3`, 'Alert', name, {
    spec: { providerRef: { name }, eventSources, ...spec },
  });
}

export interface Call {
  method: string | undefined;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Stands in for a chat, a forge or a webhook. It keeps each call, and `reply` gives a status and JSON, or never answers. */
export async function standInServer(
  reply: (call: Call) => [number, unknown, Record<string, string>?] | undefined = () => [200, []],
) {
  const calls: Call[] = [];
  const { url, host } = await serve(async (request, response) => {
    const { method, url: path = '', headers } = request;
    const call = { method, path, headers, body: await text(request) };
    calls.push(call);
    const [status, body, answerHeaders] = reply(call) ?? [];
    if (status) response.writeHead(status, answerHeaders).end(JSON.stringify(body));
  });
  const posts = (prefix: string) =>
    calls.filter(({ method, path }) => method === 'POST' && path.startsWith(prefix));
  return { url, host, calls, posts };
}

export const jsonIn = (call: Call | undefined) => JSON.parse(call?.body ?? 'null');

/** Returns once the controller has seen every Alert made before. */
export async function alertsAreLive(cluster: Cluster): Promise<void> {
  const marker = alert(`marker-${(await cluster.names('Alert')).length}`, []);
  await cluster.apply(marker);
  await cluster.untilEvent(marker, 'ProviderNotFound');
}
