import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { Failure, messageOf } from '../../base/failure.ts';

const VERSION = 5;
const [ANONYMOUS, PASSWORD] = [0, 2];
const [CONNECT, BY_NAME] = [1, 3];
const ADDRESS_BYTES: Readonly<Record<number, number>> = { 1: 4, 4: 16 };

interface SocksTarget {
  host: string;
  port: number;
}

/** `ssh` has no SOCKS support, so while `task` runs a loopback port forwards to `target` via the proxy. */
export async function withSocksTunnel<T>(
  proxy: URL,
  target: SocksTarget,
  task: (port: number) => Promise<T>,
): Promise<T> {
  const sockets = new Set<Socket>();
  let proxyError: unknown;
  const server = createServer((client) => {
    const upstream = connect(Number(proxy.port || 1080), stripBrackets(proxy.hostname));
    for (const socket of [client, upstream]) sockets.add(socket.on('error', () => client.destroy()));
    negotiate(upstream, proxy, target).then(
      () => client.pipe(upstream).pipe(client),
      (error: unknown) => {
        proxyError = error;
        client.destroy();
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await task((server.address() as AddressInfo).port);
  } catch (error) {
    if (!proxyError) throw error;
    throw new Failure(
      'GitOperationFailed',
      `the proxy ${proxy.host} did not open the connection: ${messageOf(proxyError)}`,
      {
        fix: "Check the address, username and password in the proxy's Secret",
      },
    );
  } finally {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
}

/** RFC 1928, and RFC 1929 for the password. */
async function negotiate(socket: Socket, proxy: URL, { host, port }: SocksTarget): Promise<void> {
  const ask = (request: number[], answerBytes: number) => {
    socket.write(Buffer.from(request));
    return readBytes(socket, answerBytes);
  };
  const methods = proxy.username ? [ANONYMOUS, PASSWORD] : [ANONYMOUS];
  const [, method = -1] = await ask([VERSION, methods.length, ...methods], 2);
  if (!methods.includes(method)) throw new Error('it wants another way of signing in');
  if (method === PASSWORD) {
    const login = [proxy.username, proxy.password].flatMap((part) => lengthPrefixed(percentDecode(part)));
    const [, refused] = await ask([1, ...login], 2);
    if (refused) throw new Error('it refused the password');
  }
  const request = [
    VERSION,
    CONNECT,
    0,
    BY_NAME,
    ...lengthPrefixed(stripBrackets(host)),
    port >> 8,
    port & 0xff,
  ];
  const [, failed, , addressType = 0, firstByte = 0] = await ask(request, 5);
  if (failed) throw new Error(`it could not reach ${host}:${port}`);
  // Skips the rest of the proxy's bound address, and the port.
  await readBytes(socket, (ADDRESS_BYTES[addressType] ?? firstByte + 1) + 1);
}

function lengthPrefixed(text: string): number[] {
  const bytes = Buffer.from(text);
  if (bytes.length > 255) throw new Error('a name or password is longer than 255 bytes');
  return [bytes.length, ...bytes];
}

function stripBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

function readBytes(socket: Socket, size: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const closed = () => reject(socket.errored ?? new Error('it closed the connection'));
    const read = () => {
      const bytes: Buffer | null = socket.read(size);
      if (!bytes) return;
      socket.off('readable', read).off('close', closed);
      if (bytes.length === size) resolve(bytes);
      else closed();
    };
    socket.on('readable', read).on('close', closed);
    if (socket.destroyed) closed();
  });
}
