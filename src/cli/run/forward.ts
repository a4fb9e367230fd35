import { type RequestListener, request as send } from 'node:http';
import { pipeline } from 'node:stream';
import { answer } from './servers.ts';

const FORWARDED = 'fairlead-forwarded';
const IDLE_MS = 30_000;

/**
 * Passes each request on to the leader. So a standby can be ready and stand behind the same Service, which
 * a rolling update needs: it stops the old leader only once the new Pod is ready.
 */
export function forwardTo(leaderAddress: () => string | undefined): RequestListener {
  return (request, response) => {
    const unavailable = () => answer(response, 503, 'no leader is serving');
    const { method, url: path } = request;
    // No trailers are passed on, and Node refuses to announce them for a body of a known length.
    const { trailer, ...headers } = request.headers;
    const leader = `http://${leaderAddress() ?? ''}`;
    // After a restart the Lease still names our own address.
    if (headers[FORWARDED] || !URL.canParse(leader)) return unavailable();
    const options = {
      method,
      path,
      headers: { ...headers, [FORWARDED]: 'true' },
      timeout: IDLE_MS,
      agent: false,
    };
    try {
      const onward = send(leader, options, (reply) => {
        pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => {});
      });
      onward.on('timeout', () => onward.destroy()).on('error', () => response.headersSent || unavailable());
      response.on('close', () => onward.destroy());
      // Node accepts requests that it won't send. Left to the first write, its refusal would end the process.
      onward.flushHeaders();
      request.pipe(onward);
    } catch {
      answer(response, 400, 'the request cannot be passed on to the leader');
    }
  };
}
