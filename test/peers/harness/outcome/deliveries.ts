import { canonicalJson } from '../../../../src/base/digest.ts';
import { unlessThrows } from '../../../../src/base/failure.ts';
import { scrub } from '../placeholders.ts';
import type { World } from '../world.ts';
import { ALL_EVENTS_PATH } from './events.ts';

/** What any HTTP client sets in its own way. */
const transportHeaders = ['host', 'user-agent', 'accept', 'accept-encoding', 'content-length', 'connection'];

/** The distinct requests that the scenario's own Providers sent, by path. */
export function deliveryEntries(world: World) {
  const entries: Record<string, Record<string, object>> = {};
  for (const { method, path, headers, body } of world.stage.sink.deliveriesTo(world.namespace)) {
    if (path === ALL_EVENTS_PATH) continue;
    const request = scrub(world, {
      headers: Object.fromEntries(
        Object.entries(headers).filter(([name]) => !transportHeaders.includes(name)),
      ),
      body: unlessThrows((): unknown => JSON.parse(body)) ?? body,
    });
    const name = `${method} ${path}`;
    entries[name] = { ...entries[name], [canonicalJson(request)]: request };
  }
  return Object.fromEntries(
    Object.entries(entries).map(([name, requests]) => [name, Object.values(requests)]),
  );
}
