import { connect, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer, type SecureContextOptions, type Server } from 'node:tls';
import { Listener } from './servers.ts';

const HANDSHAKE_TIMEOUT_MS = 30_000;
/** Longer than the leader waits for a request, so that its answer comes first. */
const IDLE_TIMEOUT_MS = 40_000;
const MAX_RELAYED = 256;

/** Serves HTTPS. A standby relays the connection still encrypted, so the sender's TLS session ends at the leader. */
export class TlsListener extends Listener {
  readonly tls: Server;
  /** Where connections go instead, if anywhere. */
  leaderAddress: () => string | undefined = () => undefined;
  #relayed = 0;

  constructor(certificate: SecureContextOptions) {
    super();
    // The HTTP server keeps the port, since Node enforces its timeouts only while it listens.
    const [serveHttp] = this.server.listeners('connection');
    this.tls = createServer({ ...certificate, handshakeTimeout: HANDSHAKE_TIMEOUT_MS })
      .on('secureConnection', (socket) => serveHttp?.call(this.server, socket))
      .on('tlsClientError', (_, socket) => socket.destroy());
    this.server.removeAllListeners('connection').on('connection', (socket: Socket) => {
      const leader = URL.parse(`tcp://${this.leaderAddress() ?? ''}`);
      if (leader?.port) this.#relay(socket, leader);
      // Half open, a connection that ends in the handshake would stay until the timeout.
      else this.tls.emit('connection', Object.assign(socket, { allowHalfOpen: false }));
    });
  }

  #relay(socket: Socket, { hostname, port }: URL): void {
    if (this.#relayed >= MAX_RELAYED) return void socket.destroy();
    this.#relayed += 1;
    const upstream = connect(Number(port), hostname.replace(/^\[|\]$/g, ''));
    socket.setTimeout(IDLE_TIMEOUT_MS, () => socket.destroy());
    socket.once('close', () => {
      this.#relayed -= 1;
      upstream.destroy();
    });
    pipeline(socket, upstream, socket, () => {});
  }
}
