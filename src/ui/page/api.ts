import type { UiAction } from '../protocol.ts';

/** The localStorage key. Storage is per origin, including the port, so only this page's tabs share it. */
const SESSION_KEY = 'session';
const RETRY_MS = 1500;

export type ConnectionState = 'connecting' | 'live' | 'lost' | 'signed out';

class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

async function call(
  path: string,
  init: RequestInit,
  key = localStorage.getItem(SESSION_KEY),
): Promise<Response> {
  const response = await fetch(path, { ...init, headers: { authorization: `Bearer ${key}` } });
  if (!response.ok) throw new ApiError(response.status, await response.text());
  return response;
}

/** Trades the link's token for a session. Failure is ignored, since an earlier session may still be valid. */
export async function signIn(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return;
  history.replaceState(null, '', '/');
  const response = await call('/api/session', { method: 'POST' }, token).catch(() => undefined);
  if (response) localStorage.setItem(SESSION_KEY, await response.text());
}

export async function postAction(action: UiAction, id: string): Promise<void> {
  await call(`/api/${action}?${new URLSearchParams({ id })}`, { method: 'POST' });
}

export async function requestRefresh(): Promise<void> {
  await call('/api/refresh', { method: 'POST' });
}

interface StreamHandlers<T> {
  /** `isFirst` marks the first line of each connection. */
  onLine(line: T, isFirst: boolean): void;
  onEnd?(connection: ConnectionState): void;
}

/** Reads a stream of JSON lines, and reconnects whenever it ends. Returns a function that stops it. */
export function subscribe<T>(path: string, handlers: StreamHandlers<T>): () => void {
  let reading = new AbortController();
  // A browser allows six connections to a host, so hidden tabs disconnect.
  const restart = () => {
    reading.abort();
    reading = new AbortController();
    if (!document.hidden) void keepReading(path, handlers, reading.signal);
  };
  document.addEventListener('visibilitychange', restart);
  restart();
  return () => {
    document.removeEventListener('visibilitychange', restart);
    reading.abort();
  };
}

async function keepReading<T>(path: string, handlers: StreamHandlers<T>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const error = await read(path, handlers, signal).catch((error: unknown) => error);
    if (signal.aborted) return;
    handlers.onEnd?.(error instanceof ApiError && error.status === 401 ? 'signed out' : 'lost');
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function read<T>(path: string, handlers: StreamHandlers<T>, signal: AbortSignal): Promise<void> {
  const reader = (await call(path, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  let isFirst = true;
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      handlers.onLine(JSON.parse(line) as T, isFirst);
      isFirst = false;
    }
  }
}
