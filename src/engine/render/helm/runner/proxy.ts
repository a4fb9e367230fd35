import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { withAbort } from '../../../../base/concurrency.ts';
import { sha256 } from '../../../../base/digest.ts';
import { describeError } from '../../../../base/failure.ts';
import { stringifyJson } from '../../../../base/json.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import { basicAuth } from '../../../../clients/http/client.ts';
import { readJson, readJsonLines } from '../../../../clients/kube/response.ts';
import type { KubeResponse } from '../../../../clients/kube/transport.ts';
import type { TargetCluster } from '../../../credentials/cluster.ts';
import type { ReleasePlace } from '../release-place.ts';
import type { HealthWait } from './health-wait.ts';
import { isOpenApiDocument, trimmedOpenApiDocument } from './openapi.ts';
import type { ObjectTransform, ProxyFilter } from './proxy-filter.ts';
import { routeHelmRequest } from './routes.ts';

const REQUEST_HEADERS = ['accept', 'content-type'];
const RESPONSE_HEADERS = ['content-type', 'content-length', 'retry-after'];
const JSON_TYPE = { 'content-type': 'application/json' };

/** Helm acts as the identity of `kube`, whose credentials it never sees. */
interface ProxyOptions extends Pick<TargetCluster, 'kube' | 'connection'> {
  place: ReleasePlace;
  filter: ProxyFilter;
  /** Called for each watch request, which means that Helm is waiting. */
  onWatch(): void;
  healthWait?: HealthWait | undefined;
}

/**
 * Gives one Helm run a private API server proxy, on loopback and with a password. The proxy closes when the
 * run or this process ends, so an orphaned Helm process can change nothing.
 */
export function withHelmProxy<T>(options: ProxyOptions, task: (server: string) => Promise<T>): Promise<T> {
  return withAbort(options.kube.signal, async (signal) => {
    const password = randomUUID();
    const expected = sha256(basicAuth('helm', password));
    const bound = { ...options, kube: options.kube.withSignal(signal) };
    const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, (request, response) => {
      if (sha256(request.headers.authorization ?? '') !== expected)
        return refuse(response, 401, 'Unauthorized');
      forward(request, response, bound).catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else refuse(response, 503, 'ServiceUnavailable', describeError(error));
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      // Kubernetes' client sends a kubeconfig's credentials only over TLS, but those in a URL always.
      return await task(`http://helm:${password}@127.0.0.1:${(server.address() as AddressInfo).port}`);
    } finally {
      server.close().closeAllConnections();
    }
  });
}

async function forward(
  request: IncomingMessage,
  response: ServerResponse,
  options: ProxyOptions,
): Promise<void> {
  const { method = 'GET', url = '/' } = request;
  const { path, target, watch } = routeHelmRequest(method, url, options.place);
  const refusal = target && options.filter.errorFor(target);
  if (refusal) return refuse(response, refusal.status, refusal.reason, refusal.message);
  if (isOpenApiDocument(path)) {
    const document = await trimmedOpenApiDocument(path, options);
    return void response.writeHead(200, JSON_TYPE).end(document);
  }
  if (target) options.filter.noteRequest(method, target, watch);
  if (watch) options.onWatch();
  const transform =
    target && method === 'GET' && !target.name ? options.filter.transformFor(target) : undefined;
  const body = method === 'GET' ? undefined : await buffer(request);
  options.healthWait?.noteRequest(method, { target, watch }, body);
  const answer = await options.kube.send({
    method,
    path,
    headers: { ...pick(request.headers, REQUEST_HEADERS), ...(transform && { accept: 'application/json' }) },
    body: body && options.filter.bodyFor(method, target, body),
    repeatable: method === 'GET',
    stream: watch,
  });
  response.once('close', () => answer.body.on('error', () => {}).destroy());
  if (transform && answer.statusCode === 200) {
    response.writeHead(200, JSON_TYPE).flushHeaders();
    const transformed = watch ? transformedEvents(answer, transform) : transformedList(answer, transform);
    return pipeline(transformed, response);
  }
  response.writeHead(answer.statusCode, pick(answer.headers, RESPONSE_HEADERS));
  if (watch) response.flushHeaders();
  answer.body.on('error', () => response.destroy()).pipe(response);
}

async function* transformedList(answer: KubeResponse, transform: ObjectTransform): AsyncGenerator<string> {
  const list = (await readJson(answer)) as { items: KubeObject[] | null };
  yield stringifyJson({ ...list, items: (list.items ?? []).flatMap((item) => transform(item) ?? []) });
}

async function* transformedEvents(answer: KubeResponse, transform: ObjectTransform): AsyncGenerator<string> {
  for await (const line of readJsonLines(answer)) {
    const { type, object } = line as { type: string; object: KubeObject };
    const transformed = type === 'ERROR' || type === 'BOOKMARK' ? object : transform(object);
    if (transformed) yield `${stringifyJson({ type, object: transformed })}\n`;
  }
}

function pick(headers: IncomingMessage['headers'], names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.filter((name) => headers[name]).map((name) => [name, String(headers[name])]),
  );
}

function refuse(response: ServerResponse, code: number, reason: string, message = reason): void {
  const status = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message };
  response.writeHead(code, JSON_TYPE).end(JSON.stringify(status));
}
