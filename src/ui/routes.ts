import { readFile } from 'node:fs/promises';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { describe, Failure } from '../base/failure.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { perform } from './actions.ts';
import type { Call } from './call.ts';
import { deltas } from './deltas.ts';
import { details } from './details.ts';
import { checkAddress, guardHeaders, type Sessions } from './guard.ts';
import type { LiveCluster } from './live-cluster.ts';

const TEXT = 'text/plain; charset=utf-8';

/** The page's own files, which hold nothing of the cluster. No other path reaches the disk. */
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

interface Site {
  page: Page;
  sessions: Sessions;
  kube: KubeClient;
  cluster: LiveCluster;
}

/** All of these need a session. Each answers with nothing, or with a stream of JSON lines. */
const api = new Map<string, (call: Call) => AsyncIterable<object> | Promise<void>>([
  ['GET /api/feed', deltas],
  ['GET /api/detail', details],
  ['POST /api/reconcile', (call) => perform('reconcile', call)],
  ['POST /api/suspend', (call) => perform('suspend', call)],
  ['POST /api/resume', (call) => perform('resume', call)],
  ['POST /api/refresh', async ({ cluster }) => cluster.refresh()],
]);

export async function readPage(): Promise<Page> {
  const read = (file: string) => readFile(new URL(`page/${file}`, import.meta.url));
  const entries = files.map(
    async ([path, file, type]) => [`GET ${path}`, { type, body: await read(file) }] as const,
  );
  return new Map(await Promise.all(entries));
}

export function handler(site: Site): RequestListener {
  return (request, response) => {
    for (const [name, value] of Object.entries(guardHeaders)) response.setHeader(name, value);
    answer(site, request, response).catch((error: unknown) => {
      if (response.headersSent) return response.destroy();
      const status = (error instanceof Failure && statusByReason.get(error.reason)) || 500;
      return response.writeHead(status, { 'content-type': TEXT }).end(describe(error));
    });
  };
}

async function answer(
  { page, sessions, kube, cluster }: Site,
  request: IncomingMessage,
  response: ServerResponse,
) {
  checkAddress(request);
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
  // A slow reader holds the stream back, so nothing piles up for it.
  return pipeline(jsonLines(stream), response.writeHead(200, { 'content-type': 'application/x-ndjson' }));
}

async function* jsonLines(values: AsyncIterable<object>): AsyncGenerator<string> {
  for await (const value of values) yield `${JSON.stringify(value)}\n`;
}
