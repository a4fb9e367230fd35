/**
 * Publishes one message to NATS. Its own client dials whatever servers a cluster announces, past the address guard,
 * and a single PUB needs only these few lines of the protocol.
 */
import { on } from 'node:events';
import type { Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { AddressGuard } from '../../base/address-guard.ts';
import { abortable, withDeadline } from '../../base/concurrency.ts';
import { Failure, orFailure, unlessThrows } from '../../base/failure.ts';
import { textAt, valueAt } from '../../base/json.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { HttpConnectionOptions } from '../http/connection.ts';
import { networkFailure } from '../http/network-failure.ts';
import { withoutBrackets } from '../http/proxy.ts';
import { routeTo } from '../http/route.ts';
import { openSocket } from '../http/socket.ts';
import { tlsStarter } from '../http/tls.ts';

const LABEL = 'the NATS server';
const DEFAULT_PORT = 4222;
const MAX_RECEIVED_BYTES = 256 * 1024;

export interface NatsLogin {
  username?: string | undefined;
  password?: string | undefined;
  /** The seed of an NKey. */
  seed?: string | undefined;
  /** With `seed`, for a server in operator mode. */
  jwt?: string | undefined;
}

export interface NatsPublication {
  /** Tried in order, until one can be reached. */
  servers: ReadonlyArray<{ url: string; guard: AddressGuard }>;
  login: NatsLogin;
  subject: string;
  payload: string;
  connection: HttpConnectionOptions;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Resolves once a server has taken the message. */
export async function publish(publication: NatsPublication): Promise<void> {
  const { servers, timeoutMs, signal: parent } = publication;
  const timedOut = () =>
    new Failure('Timeout', `${LABEL} did not answer within ${timeoutMs / 1000}s`, {
      code: 'TimedOut',
      fix: 'Check that the server is reachable from here, or raise spec.timeout',
    });
  for (const [index, server] of servers.entries()) {
    const failure = await orFailure(() =>
      withDeadline(parent, timeoutMs, timedOut, (signal) => publishTo(server, { ...publication, signal })),
    );
    if (!failure) return;
    if (index === servers.length - 1 || !['ConnectionFailed', 'Timeout'].includes(failure.reason))
      throw failure;
  }
}

async function publishTo(
  server: NatsPublication['servers'][number],
  publication: NatsPublication,
): Promise<void> {
  const { subject, payload, connection, signal } = publication;
  const url = new URL(server.url);
  const target = { host: withoutBrackets(url.hostname), port: Number(url.port) || DEFAULT_PORT };
  let socket: Socket | undefined;
  try {
    // As in Flux, the proxy variables are for HTTP only.
    socket = await openSocket(target, routeTo(url, connection.proxy ?? '', server.guard), signal);
    // A reader still sees its errors. One that comes between two reads must not end the process.
    socket.on('error', () => {});
    const info = parseInfo(await nextLine(socket, signal, () => true));
    const isSecure = url.protocol === 'tls:' || valueAt(info, 'tls_required') === true;
    if (isSecure && !valueAt(info, 'tls_required') && !valueAt(info, 'tls_available'))
      throw new Failure('RequestFailed', `${LABEL} offers no TLS`, {
        fix: 'Give it a certificate, or use nats://',
      });
    if (isSecure) socket = await abortable(tlsStarter(connection)(socket, target.host), signal);
    socket.on('error', () => {});
    const login = await loginFields(url, publication.login, textAt(info, 'nonce'));
    const options = { ...login, name: 'fairlead', lang: 'node', verbose: false, tls_required: isSecure };
    // The server handles these in order, so its PONG says that it has taken the message.
    const lines = [
      `CONNECT ${JSON.stringify(options)}`,
      `PUB ${subject} ${Buffer.byteLength(payload)}`,
      payload,
      'PING',
    ];
    socket.write(`${lines.join('\r\n')}\r\n`);
    const answer = await nextLine(socket, signal, (line) => /^(?:PONG|-ERR)/.test(line));
    if (answer.startsWith('PONG')) return;
    throw new Failure(
      'RequestFailed',
      `${LABEL} answered ${truncateMiddle(answer.slice('-ERR '.length), 300)}`,
      {
        fix: 'Check the credentials, and that they may publish to spec.channel',
      },
    );
  } catch (error) {
    throw networkFailure(LABEL, error);
  } finally {
    socket?.destroy();
  }
}

/** Drops the lines before the one that `isWanted`, and what has arrived after it. */
async function nextLine(
  socket: Socket,
  signal: AbortSignal,
  isWanted: (line: string) => boolean,
): Promise<string> {
  if (socket.destroyed) throw new Error('it closed the connection');
  let received = '';
  for await (const [chunk] of on(socket.resume(), 'data', { signal, close: ['close'] })) {
    received += chunk;
    const line = received.split('\r\n').slice(0, -1).find(isWanted);
    if (line !== undefined) return line;
    if (received.length > MAX_RECEIVED_BYTES) throw notNats();
  }
  throw new Error('it closed the connection');
}

function parseInfo(line: string): unknown {
  const info: unknown =
    line.startsWith('INFO ') && unlessThrows(() => JSON.parse(line.slice('INFO '.length)));
  if (info) return info;
  throw notNats();
}

function notNats(): Failure {
  return new Failure('InvalidResponse', 'the server does not speak NATS', {
    fix: 'Check the address and its port',
  });
}

/** As in NATS's own clients, a login in the address comes first, and one with no password is a token. */
async function loginFields(url: URL, { username, password, seed, jwt }: NatsLogin, nonce: string) {
  const [user, pass] = [percentDecode(url.username), percentDecode(url.password)];
  const inAddress = user && (pass ? { user, pass } : { auth_token: user });
  if (!seed) return inAddress || (username && password ? { user: username, pass: password } : {});
  const { fromSeed } = await import('@nats-io/nkeys');
  const key = unlessThrows(() => fromSeed(Buffer.from(seed)));
  if (!key)
    throw new Failure('AuthenticationFailed', 'the seed of the NKey is not valid', { fix: 'Copy it whole' });
  const sig = Buffer.from(key.sign(Buffer.from(nonce))).toString('base64url');
  return { ...inAddress, sig, ...(jwt ? { jwt } : { nkey: key.getPublicKey() }) };
}
