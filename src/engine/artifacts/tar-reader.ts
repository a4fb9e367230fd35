/** Reads a tar stream. The `tar` package's parser loses a long name that holds a newline, and reads on in silence. */
import { Header } from 'tar';

export const BLOCK = 512;
const LARGEST_EXTENSION_BYTES = 1024 * 1024;
const [SPACE, NEWLINE] = [0x20, 0x0a];

export interface TarEntry {
  path: string;
  type: Header['type'];
  mode: number;
  size: number;
  /** Call it before asking for the next entry, or the content is skipped. */
  read(): Promise<Buffer>;
}

/** What the headers before an entry say of it. */
interface Extension {
  path?: string;
  size?: number;
}

/** It reads `chunks` to their end, and throws a plain Error if they are no tar archive. */
export async function* tarEntries(chunks: AsyncIterator<Buffer>): AsyncGenerator<TarEntry> {
  const input = new ByteReader(chunks);
  let extension: Extension = {};
  do {
    // Without the whole name, one that was cut after a slash would read as a folder's.
    const header = new Header(await input.take(BLOCK), 0, extension);
    if (header.nullBlock) return await readEnd(input);
    if (!header.cksumValid) throw new Error('a header fails its checksum');
    const { type, mode = 0, size = 0 } = header;
    const start = input.position;
    if (type === 'ExtendedHeader' || type === 'OldExtendedHeader' || type === 'NextFileHasLongPath') {
      if (size > LARGEST_EXTENSION_BYTES) throw new Error('a header is larger than 1 MiB');
      const body = await input.take(size);
      const said =
        type === 'NextFileHasLongPath' ? { path: body.toString().split('\0', 1)[0] } : paxFields(body);
      extension = { ...extension, ...said };
    } else if (type !== 'GlobalExtendedHeader' && type !== 'NextFileHasLongLinkpath') {
      yield { path: extension.path || header.path || '', type, mode, size, read: () => input.take(size) };
      extension = {};
    }
    await input.skip(start + Math.ceil(size / BLOCK) * BLOCK - input.position);
  } while (await input.hasMore());
}

async function readEnd(input: ByteReader): Promise<void> {
  if ((await input.hasMore()) && (await input.take(BLOCK)).some(Boolean))
    throw new Error('a header is blank');
  // The stream has a checksum of its own at the very end.
  await input.drain();
}

/** Each record is `<its length> <key>=<value>\n`. */
function paxFields(body: Buffer): Extension {
  const fields: Extension = {};
  for (let start = 0; start < body.length; ) {
    const space = body.indexOf(SPACE, start);
    const end = start + Number(body.toString('latin1', start, space));
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(body.toString('utf8', space + 1, end - 1)) ?? [];
    if (!key || end <= space || body[end - 1] !== NEWLINE || (key === 'size' && !/^\d+$/.test(value)))
      throw new Error('an extended header is malformed');
    if (key === 'path') fields.path = value;
    if (key === 'size') fields.size = Number(value);
    start = end;
  }
  return fields;
}

class ByteReader {
  position = 0;
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks;
  }

  async hasMore(): Promise<boolean> {
    while (this.#held.length === 0) {
      const next = await this.#chunks.next();
      if (next.done) return false;
      this.#held = next.value;
    }
    return true;
  }

  /** A copy, so that a small file doesn't keep a whole chunk in memory. */
  async take(length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(length);
    await this.#advance(length, bytes);
    return bytes;
  }

  skip(length: number): Promise<void> {
    return this.#advance(length);
  }

  async drain(): Promise<void> {
    while (await this.hasMore()) await this.skip(this.#held.length);
  }

  async #advance(length: number, target?: Buffer): Promise<void> {
    for (let passed = 0; passed < length; ) {
      if (this.#held.length === 0 && !(await this.hasMore())) throw new Error('it is cut short');
      const piece = this.#held.subarray(0, length - passed);
      target?.set(piece, passed);
      this.#held = this.#held.subarray(piece.length);
      this.position += piece.length;
      passed += piece.length;
    }
  }
}
