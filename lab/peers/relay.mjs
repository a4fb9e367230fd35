// Usage: node relay.mjs FOLDER PORT...
// Runs inside a network namespace, and connects each of its loopback ports to the Unix socket FOLDER/PORT.
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const [folder = '', ...ports] = process.argv.slice(2);
for (const port of ports) {
  createServer((client) => pipeline(client, connect(join(folder, port)), client, () => {})).listen(
    Number(port),
    '127.0.0.1',
  );
}
