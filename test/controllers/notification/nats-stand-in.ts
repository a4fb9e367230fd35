import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createSecureContext, TLSSocket } from 'node:tls';
import { fromPublic } from '@nats-io/nkeys';
import { onTestFinished } from 'vitest';

const NONCE = 'a-nonce';

interface NatsOptions {
  /** Refuses a client whose CONNECT doesn't pass. */
  admits?(login: Record<string, string>): boolean;
  /** Asks for TLS, which NATS starts after its greeting. */
  tls?: { cert: string; key: string };
}

/** Whether the login has this public NKey's signature of the server's nonce. */
export function isSignedBy(publicKey: string, { sig = '' }: Record<string, string>): boolean {
  return fromPublic(publicKey).verify(Buffer.from(NONCE), Buffer.from(sig, 'base64url'));
}

/** The part of NATS's client protocol that a publisher needs. It refuses the subject `denied`. */
export async function natsStandIn({ admits = () => true, tls }: NatsOptions = {}) {
  const messages: Array<{ subject: string; payload: string }> = [];
  const talk = (socket: Socket) => {
    let rest = Buffer.alloc(0);
    socket
      .on('error', () => {})
      .on('data', (chunk) => {
        rest = Buffer.concat([rest, chunk]);
        for (let end = rest.indexOf('\r\n'); end >= 0 && socket.writable; end = rest.indexOf('\r\n')) {
          const line = rest.subarray(0, end).toString();
          const [verb, subject = '', size] = line.split(' ');
          const next = end + 2 + (verb === 'PUB' ? Number(size) + 2 : 0);
          if (rest.length < next) return;
          if (verb === 'PING') socket.write('PONG\r\n');
          else if (verb === 'CONNECT') {
            if (!admits(JSON.parse(line.slice(verb.length))))
              socket.end("-ERR 'Authorization Violation'\r\n");
          } else if (subject === 'denied') socket.write("-ERR 'Permissions Violation for Publish'\r\n");
          else messages.push({ subject, payload: rest.subarray(end + 2, next - 2).toString() });
          rest = rest.subarray(next);
        }
      });
  };
  const server = createServer((socket) => {
    socket.on('error', () => {});
    const info = { nonce: NONCE, max_payload: 2 ** 20, proto: 1, tls_required: !!tls };
    socket.write(`INFO ${JSON.stringify(info)}\r\n`);
    talk(tls ? new TLSSocket(socket, { isServer: true, secureContext: createSecureContext(tls) }) : socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, messages };
}
