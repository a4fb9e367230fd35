/** Takes the events of other controllers for Alerts, as Flux's notification-controller does. */
import type { IncomingMessage, RequestListener } from 'node:http';
import { OPERATOR_API } from '../../../api/flux-operator.ts';
import { describeError } from '../../../base/failure.ts';
import { FORWARDED_HEADER } from '../../../base/forwarding.ts';
import { formatRef } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import type { Environment } from '../../../runtime/environment.ts';
import { eventOf, parsePostedEvent, type Reply } from './posted-event.ts';
import { mayReportOn } from './sender.ts';

const MAX_BODY_BYTES = 1024 * 1024;
/** For each address, so that one sender can't keep out another. The operator posts from up to 20 workers. */
const MAX_PENDING = 32;

const BUSY: Reply = { status: 503, text: 'too many events are arriving at once. Send it again' };
/** The same for every cause, so that it tells a stranger nothing about the object. */
const NOT_ITS_CONTROLLER: Reply = { status: 403, text: "the event is not from that object's controller" };

export function eventServer(env: Environment): RequestListener {
  const pending = new Map<string | undefined, number>();
  return (request, response) => {
    const sender = request.socket.remoteAddress;
    const count = (change: number) => {
      const now = (pending.get(sender) ?? 0) + change;
      if (now > 0) pending.set(sender, now);
      else pending.delete(sender);
      return now;
    };
    void (count(1) > MAX_PENDING ? Promise.resolve(BUSY) : takeEvent(request, env))
      .catch((error: unknown) => ({
        status: 500,
        text: 'the event was not handled',
        error: describeError(error),
      }))
      .then(({ status, text, ...detail }) => {
        count(-1);
        if (status !== 202) env.log.warn({ sender, ...detail }, `Refused an event: ${text}`);
        response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
      });
  };
}

async function takeEvent(request: IncomingMessage, env: Environment): Promise<Reply & { object?: string }> {
  const { kube, tenancy, events } = env;
  if (request.method !== 'POST') return { status: 405, text: 'events are sent with POST' };
  const body = await readBody(request);
  if (body === undefined) return { status: 413, text: 'the body is larger than 1 MiB' };
  const posted = parsePostedEvent(body);
  if ('status' in posted) return posted;

  const { uid, ...named } = posted.involvedObject;
  const ref = { ...named, apiVersion: OPERATOR_API };
  const refusal = { ...NOT_ITS_CONTROLLER, object: formatRef(ref) };
  const live = await unlessForbidden(kube.get(ref, { metadataOnly: true }));
  // The UID shows that the sender could read the object.
  if (!live || live.metadata.uid !== uid) return refusal;
  // A standby replica names the sender in a header. A forged one only adds a check.
  const senders = [request.socket.remoteAddress, request.headers[FORWARDED_HEADER]].map(String);
  for (const address of tenancy.crossNamespaceRefsDisabled ? senders : [])
    if (!(await mayReportOn(ref, address, kube))) return refusal;
  events.publish(eventOf(posted, live));
  return { status: 202, text: 'accepted' };
}

/** Undefined if it is too large. The rest is read all the same, so that the sender gets to read the reply. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks).toString();
}
