import { hostname } from 'node:os';
import { canonicalJson } from '../../../../src/base/digest.ts';
import { unlessThrows } from '../../../../src/base/failure.ts';
import { isRecord } from '../../../../src/base/json.ts';
import type { Delivery } from '../webhook-sink.ts';
import { decodeTraces } from './otlp.ts';

/** What Sentry's client library says about itself and its process. */
const SENTRY_CLIENT = ['sdk', 'modules', 'platform', 'release', 'user', 'spans', 'transaction_info'];
const SENTRY_CONTEXTS = ['device', 'os', 'runtime'];

export function parseBody({ headers, body }: Delivery): unknown {
  const type = headers['content-type'] ?? '';
  if (type.includes('protobuf')) return decodeTraces(Buffer.from(body, 'latin1'));
  if (type.includes('urlencoded')) return Object.fromEntries(new URLSearchParams(body));
  if (!type.includes('sentry')) return unlessThrows((): unknown => JSON.parse(body)) ?? body;
  const [, { type: item }, event] = body
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const key of SENTRY_CLIENT) delete event[key];
  for (const key of SENTRY_CONTEXTS) delete event.contexts[key];
  // Only a transaction needs a trace, but the library gives one to every event.
  if (item !== 'transaction') delete event.contexts.trace;
  return { item, event };
}

/** By key, what stands for a value that differs in each run. */
const incidental: Record<string, string | undefined> = {
  resourceVersion: '<version>',
  when: '<time>',
  date_happened: '<time>',
  event_id: '<id>',
  trace_id: '<id>',
  span_id: '<id>',
  // `decodeTraces` skips these.
  spanId: undefined,
  startTimeUnixNano: undefined,
  endTimeUnixNano: undefined,
};

/** The lists that Flux fills from a Go map, and so in any order. */
const UNORDERED = ['fields', 'widgets', 'tags', 'attributes'];

/** A payload in a form that is the same in each run. A null is as good as no field. */
export function steadyPayload(payload: unknown, changeText: (text: string) => string, key = ''): unknown {
  if (payload === null) return undefined;
  if (Object.hasOwn(incidental, key)) return incidental[key];
  if (typeof payload === 'string') return payload === hostname() ? '<host>' : changeText(payload);
  if (Array.isArray(payload)) {
    const items = payload.map((item) => steadyPayload(item, changeText));
    return UNORDERED.includes(key) ? inOrder(items) : items;
  }
  if (!isRecord(payload)) return payload;
  return Object.fromEntries(
    Object.entries(payload).map(([name, value]) => [name, steadyPayload(value, changeText, name)]),
  );
}

export function inOrder<T>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => (canonicalJson(a) < canonicalJson(b) ? -1 : 1));
}
