import { readFile } from 'node:fs/promises';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { describeError, Failure } from '../base/failure.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { performAction } from './actions.ts';
import { streamDeltas } from './deltas.ts';
import { streamDetails } from './details.ts';
import type { ApiRequest, LiveCluster } from './live-cluster.ts';
import { checkHostAndOrigin, type Sessions, securityHeaders } from './security.ts';

const TEXT = 'text/plain; charset=utf-8';

/** Static files, which contain no cluster data. No other path is served from disk. */
const files = [
  ['/', 'index.html', 'text/html; charset=utf-8'],
  ['/main.js', 'main.js', 'text/javascript; charset=utf-8'],
  ['/style.css', 'style.css', 'text/css; charset=utf-8'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

const statusByReason = new Map([
  ['InvalidAction', 400],
  ['Unauthorized', 401],
  ['Forbidden', 403],
  ['NotFound', 404],
]);

type Page = ReadonlyMap<string, { type: string; body: Buffer }>;

interface ServerContext {
  page: Page;
  sessions: Sessions;
  kube: KubeClient;
  cluster: LiveCluster;
}

/** All of these need a session. Each answers with nothing, or with a stream of JSON lines. */
const api = new Map<string, (call: ApiRequest) => AsyncIterable<object> | Promise<void>>([
  ['GET /api/feed', streamDeltas],
  ['GET /api/detail', streamDetails],
  ['POST /api/reconcile', (call) => performAction('reconcile', call)],
  ['POST /api/suspend', (call) => performAction('suspend', call)],
  ['POST /api/resume', (call) => performAction('resume', call)],
  ['POST /api/refresh', async ({ cluster }) => cluster.refresh()],
]);

export async function readPageFiles(): Promise<Page> {
  const read = (file: string) => readFile(new URL(`page/${file}`, import.meta.url));
  const entries = files.map(
    async ([path, file, type]) => [`GET ${path}`, { type, body: await read(file) }] as const,
  );
  return new Map(await Promise.all(entries));
}

export function createRequestHandler(site: ServerContext): RequestListener {
  return (request, response) => {
    for (const [name, value] of Object.entries(securityHeaders)) response.setHeader(name, value);
    handleRequest(site, request, response).catch((error: unknown) => {
      if (response.headersSent) return response.destroy();
      const status = (error instanceof Failure && statusByReason.get(error.reason)) || 500;
      return response.writeHead(status, { 'content-type': TEXT }).end(describeError(error));
    });
  };
}

async function handleRequest(
  { page, sessions, kube, cluster }: ServerContext,
  request: IncomingMessage,
  response: ServerResponse,
) {
  checkHostAndOrigin(request);
  const [path, query] = (request.url ?? '').split('?', 2);
  const route = `${request.method} ${path}`;
  const file = page.get(route);
  if (file) return response.writeHead(200, { 'content-type': file.type }).end(file.body);
  if (route === 'POST /api/session') {
    const key = sessions.open(request);
    return response.writeHead(200, { 'content-type': TEXT }).end(key);
  }

  const respond = api.get(route);
  if (!respond) throw new Failure('NotFound', 'there is no such page');
  sessions.check(request);
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const id = new URLSearchParams(query).get('id') ?? '';
  const stream = await respond({ kube: kube.withSignal(gone.signal), cluster, id });
  if (!stream) return response.writeHead(204).end();
  // `pipeline` applies backpressure, so nothing is buffered for a slow reader.
  return pipeline(jsonLines(stream), response.writeHead(200, { 'content-type': 'application/x-ndjson' }));
}

async function* jsonLines(values: AsyncIterable<object>): AsyncGenerator<string> {
  for await (const value of values) yield `${JSON.stringify(value)}\n`;
}
