import { createHmac } from 'node:crypto';
import { z } from 'zod';
import type { LiveObject } from '../../../../lab/kube-client.ts';
import { conditionIn } from '../../../../lab/objects.ts';
import { REQUESTED_AT } from '../../../../src/api/annotations.ts';
import { sleep } from '../../../../src/base/concurrency.ts';
import { sha256 } from '../../../../src/base/digest.ts';
import { formatRef, refOf } from '../../../../src/base/objects.ts';
import { isFluxKind } from '../mirror.ts';
import { entryName } from '../outcome/entry-name.ts';
import { idToken } from '../services.ts';
import { POLL_MS, untilSettled } from '../settled.ts';
import type { World } from '../world.ts';
import { action } from './action.ts';

const webhook = z.strictObject({
  /** Its name in the outcome. */
  as: z.string(),
  receiver: z.string().default('hook'),
  /** Makes the path and the signatures. */
  token: z.string().default('a-token'),
  query: z.string().default(''),
  method: z.enum(['POST', 'GET']).default('POST'),
  /** `{sha256}` in a value is the body's HMAC, and `{sha256:key}` one with another key. */
  headers: z.record(z.string(), z.string()).default({}),
  /** Text is sent as it is, a number as that many spaces, and anything else as JSON. */
  body: z.unknown().default({}),
  /** For an ID token from `<issuer>`. */
  claims: z.looseObject({}).optional(),
  signer: z.enum(['issuer', 'stranger']).default('issuer'),
});

const requestOn = ({ metadata }: LiveObject) => metadata.annotations?.[REQUESTED_AT];

/** From the API server, since the mirror may be behind. */
function reconcilable({ objects, written, stage }: World): Promise<LiveObject[]> {
  const known = new Map([...objects, ...written.values()].map((one) => [formatRef(refOf(one)), one]));
  const kinds = [...known.values()].filter((one) => isFluxKind(one) && !one.apiVersion.startsWith('notif'));
  return Promise.all(kinds.map((object) => stage.kube.get(object)));
}

/** Flux reports Ready before it stores the path, and then finds the path in a cache that may be behind. */
async function isDue({ stage, namespace }: World, name: string, path: string): Promise<boolean> {
  const receiver = await stage.kube.find({ kind: 'Receiver', metadata: { name, namespace } });
  if (!receiver || conditionIn(receiver, 'Ready')?.status !== 'True') return false;
  return (receiver.status?.webhookPath ?? path) === path;
}

/** Calls a Receiver. The outcome has its answer, and the objects that were asked to reconcile. */
export const sendWebhook = action(webhook, async (world, input) => {
  const { token, method, claims } = input;
  const text = typeof input.body === 'string' ? input.body : JSON.stringify(input.body);
  const body = typeof input.body === 'number' ? ' '.repeat(input.body) : text;
  const signed = (value: string) =>
    value.replace(/\{(md5|sha\d+)(?::(.+))?\}/, (_, algorithm: string, key = token) =>
      createHmac(algorithm, key).update(body).digest('hex'),
    );
  const headers = {
    'content-type': 'application/json',
    ...(claims && { authorization: `Bearer ${await idToken(world, claims, input.signer)}` }),
    ...Object.fromEntries(Object.entries(input.headers).map(([name, value]) => [name, signed(value)])),
  };
  await untilSettled(world);
  const before = new Map((await reconcilable(world)).map((one) => [one.metadata.uid, requestOn(one)]));
  const path = `/hook/${sha256(token + input.receiver + world.namespace)}${input.query}`;
  const call = async () => {
    const response = await fetch(world.stage.receiverUrl + path, {
      method,
      headers,
      ...(method === 'POST' && { body }),
    });
    await response.text();
    return response.status;
  };
  let status = await call();
  for (
    let retries = 0;
    status === 404 && retries < 100 && (await isDue(world, input.receiver, path));
    retries++
  ) {
    await sleep(POLL_MS);
    status = await call();
  }
  const requested: string[] = [];
  for (const object of await reconcilable(world)) {
    const request = requestOn(object);
    if (!request || request === before.get(object.metadata.uid)) continue;
    requested.push(entryName(world, object.kind, object.metadata));
    world.values.set(`<webhook ${input.as}>`, request);
    world.written.set(formatRef(refOf(object)), object);
  }
  world.results[`webhook/${input.as}`] = { status, requested: requested.sort().join(' ') };
});
