import { createHmac } from 'node:crypto';
import { canonicalJson, sha256 } from '../../../../src/base/digest.ts';
import { textAt } from '../../../../src/base/json.ts';
import { scrub } from '../placeholders.ts';
import type { Delivery } from '../webhook-sink.ts';
import type { World } from '../world.ts';
import { ALL_EVENTS_PATH } from './events.ts';
import { inOrder, parseBody, steadyPayload } from './payloads.ts';

/** What any HTTP client sets in its own way, and what the client of Azure DevOps adds. */
const TRANSPORT_HEADER =
  /^(host|user-agent|accept(-encoding)?|content-length|transfer-encoding|(proxy-)?connection|x-tfs-session|x-vss-.*)$/;

/** Where a path has this, the outcome also says how often each request came. */
const COUNTED = '/counted';

/**
 * The distinct requests that the scenario's own Providers sent, by path. An event's message reads `<message>`,
 * since only its phrases have to be Flux's, and those are compared among the events.
 */
export function deliveryEntries(world: World) {
  const deliveries = world.stage.sink.deliveriesTo(world.namespace);
  const own = deliveries.filter(({ path }) => path !== ALL_EVENTS_PATH);
  if (own.length === 0) return {};
  nameIds(world);
  const messages = world.objects
    .map((object) => textAt(object, 'message'))
    .concat(deliveries.filter((one) => !own.includes(one)).map((one) => textAt(parseBody(one), 'message')))
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const withoutMessages = (text: string) =>
    messages.reduce((rest, message) => rest.replaceAll(message, '<message>'), text);
  const entries: Record<string, Map<string, { times?: number }>> = {};
  for (const delivery of own) {
    const body = steadyPayload(parseBody(delivery), withoutMessages);
    const request = scrub(world, { headers: headersOf(world, delivery), body });
    // Matrix takes any unique text as the ID of a transaction.
    const name = `${delivery.method} ${delivery.path.replace(/(?<=m\.room\.message\/)\w+$/, '<id>')}`;
    const requests = entries[name] ?? new Map();
    const times = (requests.get(canonicalJson(request))?.times ?? 0) + 1;
    entries[name] = requests.set(canonicalJson(request), {
      ...request,
      ...(name.includes(COUNTED) && { times }),
    });
  }
  return Object.fromEntries(Object.entries(entries).map(([name, all]) => [name, inOrder([...all.values()])]));
}

/** Names what Providers make out of UIDs: a commit status has the start of one, and a trace's ID is a hash. */
function nameIds(world: World): void {
  const revisions = world.objects
    .map((object) => textAt(object, 'status', 'artifact', 'revision'))
    .filter(Boolean);
  for (const { kind, metadata } of world.objects) {
    if (kind === 'Provider') world.values.set(`<uid of ${metadata.name}>`, metadata.uid ?? '');
    if (kind !== 'Alert') continue;
    for (const [index, revision] of ['unknown', ...revisions].entries())
      world.values.set(
        `<trace ${index} of ${metadata.name}>`,
        sha256(`${metadata.uid}:${revision}`).slice(0, 32),
      );
  }
}

function headersOf(world: World, { headers, body }: Delivery): Record<string, string> {
  const readable = (name: string, value: string) => {
    if (name === 'x-signature') return signerOf(world, value, body);
    if (name === 'x-sentry-auth') return /sentry_key=\w+/.exec(value)?.[0] ?? value;
    // OTLP has two encodings, and every collector takes both.
    if (name === 'content-type') return value.replace('x-protobuf', 'json').replace(/;\s*charset=utf-8/, '');
    return value.startsWith('Basic ') ? `Basic ${Buffer.from(value.slice(6), 'base64')}` : value;
  };
  return Object.fromEntries(
    Object.entries(headers)
      .filter(([name]) => !TRANSPORT_HEADER.test(name))
      .map(([name, value]) => [name, readable(name, String(value))]),
  );
}

/** Says which Secret's token, byte for byte, gives this signature. */
function signerOf({ objects }: World, signature: string, body: string): string {
  const secret = objects.find((object) => {
    const token = Buffer.from(textAt(object, 'data', 'token'), 'base64');
    return signature === `sha256=${createHmac('sha256', token).update(body).digest('hex')}`;
  });
  return secret ? `sha256 with the token of ${secret.metadata.name}` : 'made with no token of a Secret';
}
