import type { Action } from '../protocol.ts';

/** Storage belongs to one origin, port included, so the tabs of this page share it with nothing else. */
const SESSION = 'session';
const RETRY_MS = 1500;

export type Connection = 'connecting' | 'live' | 'lost' | 'signed out';

class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

async function call(path: string, init: RequestInit, key = localStorage.getItem(SESSION)): Promise<Response> {
  const response = await fetch(path, { ...init, headers: { authorization: `Bearer ${key}` } });
  if (!response.ok) throw new Refused(response.status, await response.text());
  return response;
}

/** Trades the link's token for a session. If that fails, an earlier session may still do; the feed will tell. */
export async function signIn(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return;
  history.replaceState(null, '', '/');
  const response = await call('/api/session', { method: 'POST' }, token).catch(() => undefined);
  if (response) localStorage.setItem(SESSION, await response.text());
}

export async function act(action: Action, id: string): Promise<void> {
  await call(`/api/${action}?${new URLSearchParams({ id })}`, { method: 'POST' });
}

export async function readAgain(): Promise<void> {
  await call('/api/refresh', { method: 'POST' });
}

interface Follower<T> {
  /** `isFirst` marks the first line of each connection. */
  onLine(line: T, isFirst: boolean): void;
  onEnd?(connection: Connection): void;
}

/** Reads a stream of JSON lines, and opens it again whenever it ends. Returns the function that stops. */
export function follow<T>(path: string, follower: Follower<T>): () => void {
  let reading = new AbortController();
  // A browser allows six connections to a host, so hidden tabs give theirs up.
  const restart = () => {
    reading.abort();
    reading = new AbortController();
    if (!document.hidden) void keepReading(path, follower, reading.signal);
  };
  document.addEventListener('visibilitychange', restart);
  restart();
  return () => {
    document.removeEventListener('visibilitychange', restart);
    reading.abort();
  };
}

async function keepReading<T>(path: string, follower: Follower<T>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const error = await read(path, follower, signal).catch((error: unknown) => error);
    if (signal.aborted) return;
    follower.onEnd?.(error instanceof Refused && error.status === 401 ? 'signed out' : 'lost');
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function read<T>(path: string, follower: Follower<T>, signal: AbortSignal): Promise<void> {
  const reader = (await call(path, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  let isFirst = true;
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      follower.onLine(JSON.parse(line) as T, isFirst);
      isFirst = false;
    }
  }
}
