/** Reads a tar stream. The `tar` package's parser silently drops a long name that contains a newline. */
import { Header } from 'tar/header';

export const TAR_BLOCK_BYTES = 512;
const MAX_EXTENDED_HEADER_BYTES = 1024 * 1024;
const [SPACE, NEWLINE] = [0x20, 0x0a];

export interface TarEntry {
  path: string;
  type: Header['type'];
  mode: number;
  size: number;
  /** Call it before asking for the next entry, or the content is skipped. */
  read(): Promise<Buffer>;
}

/** Fields from the extended headers that precede an entry. */
interface ExtendedHeader {
  path?: string;
  size?: number;
}

/** Reads `chunks` to the end. Throws a plain Error if they are not a tar archive. */
export async function* tarEntries(chunks: AsyncIterator<Buffer>): AsyncGenerator<TarEntry> {
  const input = new ByteReader(chunks);
  let extension: ExtendedHeader = {};
  do {
    // Pass the full name: a name truncated right after a slash would be read as a folder.
    const header = new Header(await input.take(TAR_BLOCK_BYTES), 0, extension);
    if (header.nullBlock) return await readEnd(input);
    if (!header.cksumValid) throw new Error('a header fails its checksum');
    const { type, mode = 0, size = 0 } = header;
    const start = input.position;
    if (type === 'ExtendedHeader' || type === 'OldExtendedHeader' || type === 'NextFileHasLongPath') {
      if (size > MAX_EXTENDED_HEADER_BYTES) throw new Error('a header is larger than 1 MiB');
      const body = await input.take(size);
      const fields =
        type === 'NextFileHasLongPath' ? { path: body.toString().split('\0', 1)[0] } : paxFields(body);
      extension = { ...extension, ...fields };
    } else if (type !== 'GlobalExtendedHeader' && type !== 'NextFileHasLongLinkpath') {
      yield { path: extension.path || header.path || '', type, mode, size, read: () => input.take(size) };
      extension = {};
    }
    await input.skip(start + Math.ceil(size / TAR_BLOCK_BYTES) * TAR_BLOCK_BYTES - input.position);
  } while (await input.hasMore());
}

async function readEnd(input: ByteReader): Promise<void> {
  if ((await input.hasMore()) && (await input.take(TAR_BLOCK_BYTES)).some(Boolean))
    throw new Error('a header is blank');
  // Read to the end, where the gzip checksum is verified.
  await input.drain();
}

/** Each record is `<its length> <key>=<value>\n`. */
function paxFields(body: Buffer): ExtendedHeader {
  const fields: ExtendedHeader = {};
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
  #buffered: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks;
  }

  async hasMore(): Promise<boolean> {
    while (this.#buffered.length === 0) {
      const next = await this.#chunks.next();
      if (next.done) return false;
      this.#buffered = next.value;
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
    while (await this.hasMore()) await this.skip(this.#buffered.length);
  }

  async #advance(length: number, target?: Buffer): Promise<void> {
    for (let passed = 0; passed < length; ) {
      if (this.#buffered.length === 0 && !(await this.hasMore())) throw new Error('it is cut short');
      const piece = this.#buffered.subarray(0, length - passed);
      target?.set(piece, passed);
      this.#buffered = this.#buffered.subarray(piece.length);
      this.position += piece.length;
      passed += piece.length;
    }
  }
}
