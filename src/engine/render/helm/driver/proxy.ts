import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { withAbort } from '../../../../base/concurrency.ts';
import { sha256 } from '../../../../base/digest.ts';
import { describe } from '../../../../base/failure.ts';
import { stringifyJson } from '../../../../base/json.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import { basicAuth } from '../../../../clients/http/client.ts';
import type { KubeClient } from '../../../../clients/kube/client.ts';
import { readJson, readJsonLines } from '../../../../clients/kube/response.ts';
import type { KubeResponse } from '../../../../clients/kube/transport.ts';
import type { ReleasePlace } from '../place.ts';
import type { Lens, View } from './lens.ts';
import { isOpenApiDocument, patchParameters } from './openapi.ts';
import { route } from './routes.ts';

const REQUEST_HEADERS = ['accept', 'content-type'];
const RESPONSE_HEADERS = ['content-type', 'content-length', 'retry-after'];
const JSON_TYPE = { 'content-type': 'application/json' };

export interface ProxyOptions {
  /** Helm acts as this client's identity, whose credentials it never sees. */
  kube: KubeClient;
  /** Equal for clients of one server with the same credentials. */
  connection: string;
  place: ReleasePlace;
  fieldManager: string;
  lens: Lens;
  /** Helm has begun to wait for something. */
  onWatch(): void;
}

/**
 * Gives one run of Helm an API server of its own, on loopback and behind a password. It ends with the run
 * or with this process, so a Helm that outlives either can change nothing.
 */
export function withProxy<T>(options: ProxyOptions, task: (server: string) => Promise<T>): Promise<T> {
  return withAbort(options.kube.signal, async (signal) => {
    const password = randomUUID();
    const expected = sha256(basicAuth('helm', password));
    const bound = { ...options, kube: options.kube.withSignal(signal) };
    const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, (request, response) => {
      if (sha256(request.headers.authorization ?? '') !== expected)
        return refuse(response, 401, 'Unauthorized');
      forward(request, response, bound).catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else refuse(response, 503, 'ServiceUnavailable', describe(error));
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
  const { path, target, watch } = route(method, url, options.place, options.fieldManager);
  const refusal = target && options.lens.refusalOf(target);
  if (refusal) return refuse(response, refusal.status, refusal.reason, refusal.message);
  if (isOpenApiDocument(path)) {
    const document = await patchParameters(path, options);
    return void response.writeHead(200, JSON_TYPE).end(document);
  }
  if (target) options.lens.noteRequest(method, target, watch);
  if (watch) options.onWatch();
  const view = target && method === 'GET' && !target.name ? options.lens.viewOf(target) : undefined;
  const answer = await options.kube.send({
    method,
    path,
    headers: { ...pick(request.headers, REQUEST_HEADERS), ...(view && { accept: 'application/json' }) },
    body: method === 'GET' ? undefined : await buffer(request),
    repeatable: method === 'GET',
    stream: watch,
  });
  response.once('close', () => answer.body.on('error', () => {}).destroy());
  if (view && answer.statusCode === 200) {
    response.writeHead(200, JSON_TYPE).flushHeaders();
    return pipeline(watch ? viewedEvents(answer, view) : viewedList(answer, view), response);
  }
  response.writeHead(answer.statusCode, pick(answer.headers, RESPONSE_HEADERS));
  if (watch) response.flushHeaders();
  answer.body.on('error', () => response.destroy()).pipe(response);
}

async function* viewedList(answer: KubeResponse, view: View): AsyncGenerator<string> {
  const list = (await readJson(answer)) as { items: KubeObject[] | null };
  yield stringifyJson({ ...list, items: (list.items ?? []).flatMap((item) => view(item) ?? []) });
}

async function* viewedEvents(answer: KubeResponse, view: View): AsyncGenerator<string> {
  for await (const line of readJsonLines(answer)) {
    const { type, object } = line as { type: string; object: KubeObject };
    const viewed = type === 'ERROR' || type === 'BOOKMARK' ? object : view(object);
    if (viewed) yield `${stringifyJson({ type, object: viewed })}\n`;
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
