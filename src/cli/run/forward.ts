import { type RequestListener, request as send } from 'node:http';
import { pipeline } from 'node:stream';
import { FORWARDED_HEADER } from '../../base/forwarding.ts';
import { sendText } from './servers.ts';

const IDLE_TIMEOUT_MS = 30_000;

/**
 * Proxies each request to the leader, so that a standby can be ready behind the same Service.
 * A rolling update needs that: it stops the old leader only once the new Pod is ready.
 */
export function forwardToLeader(leaderAddress: () => string | undefined): RequestListener {
  return (request, response) => {
    const unavailable = () => sendText(response, 503, 'no leader is serving');
    const { method, url: path } = request;
    // Trailers aren't forwarded, and Node rejects a `Trailer` header on a body of known length.
    const { trailer, ...headers } = request.headers;
    const leader = `http://${leaderAddress() ?? ''}`;
    // Prevent a forwarding loop: after a restart, the Lease still names our own address.
    if (headers[FORWARDED_HEADER] || !URL.canParse(leader)) return unavailable();
    const options = {
      method,
      path,
      headers: { ...headers, [FORWARDED_HEADER]: request.socket.remoteAddress ?? 'unknown' },
      timeout: IDLE_TIMEOUT_MS,
      agent: false,
    };
    try {
      const upstream = send(leader, options, (reply) => {
        pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => {});
      });
      upstream
        .on('timeout', () => upstream.destroy())
        .on('error', () => response.headersSent || unavailable());
      response.on('close', () => upstream.destroy());
      // Node accepts some requests that it refuses to send. Throw here: the first write would crash.
      upstream.flushHeaders();
      request.pipe(upstream);
    } catch {
      sendText(response, 400, 'the request cannot be passed on to the leader');
    }
  };
}
