import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

const IPV4 = 1;

/** A stand-in SOCKS5 proxy. It notes where each client asks to go, and leads them all to one loopback port. */
export async function socksProxy(login: { username: string; password: string }, port: number) {
  const targets: string[] = [];
  const expected = Buffer.from([
    1,
    ...[login.username, login.password].flatMap((part) => [part.length, ...Buffer.from(part)]),
  ]);
  const serveClient = async (client: Socket) => {
    const next = async (): Promise<Buffer> => (await once(client, 'data'))[0];
    await next();
    client.write(Buffer.from([5, 2]));
    if (!expected.equals(await next())) return void client.end(Buffer.from([1, 1]));
    client.write(Buffer.from([1, 0]));
    const request = await next();
    const host = request[3] === IPV4 ? request.subarray(4, -2).join('.') : request.subarray(5, -2);
    targets.push(`${host}:${request.readUInt16BE(request.length - 2)}`);
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    client.pipe(connect(port, '127.0.0.1').on('error', () => client.destroy())).pipe(client);
  };
  const server = createServer((client) =>
    serveClient(client.on('error', () => {})).catch(() => client.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`, targets };
}
