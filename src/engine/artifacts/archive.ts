import { Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { Header, Pax } from 'tar';
import { pacer } from '../../base/concurrency.ts';
import { sha256 } from '../../base/digest.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import { fileOf, MOST_BYTES, Snapshot, type SnapshotFile, tooLarge, walk } from './snapshot.ts';
import { BLOCK, tarEntries } from './tar-reader.ts';

const CHUNK_BYTES = 256 * 1024;
const LONGEST_RUN_BYTES = 2 * 1024 * 1024;
const ZEROS = Buffer.alloc(2 * BLOCK);
/** Headers and padding come on top of the content. */
const MOST_TAR_BYTES = 2 * MOST_BYTES;
const FILE_TYPES = ['File', 'OldFile', 'ContiguousFile'];

/** A file, or else a folder. */
type Entry = readonly [path: string, file: SnapshotFile | undefined];

/** Runs of entries, compressed, by what they hold. */
const members = new Lru<string, Buffer>(32 * 1024 * 1024, ({ length }) => length + 200);

/**
 * A tar.gz that depends on nothing but paths, content and the executable bit. A gzip file may be a series of
 * members, so only the runs of entries that a commit changed are compressed again.
 */
export async function pack(snapshot: Snapshot, signal: AbortSignal): Promise<Buffer> {
  const parts: Buffer[] = [];
  const pace = pacer();
  for (const { entries, isLast } of runsOf(snapshot)) {
    const key = sha256(
      JSON.stringify([isLast, entries.map(([path, file]) => [path, file?.digest, file?.executable])]),
    );
    parts.push(members.get(key) ?? members.set(key, await compress(tarBlocks(entries, isLast), signal)));
    await pace();
  }
  return Buffer.concat(parts);
}

/** A run ends at one file in 256, picked by its content, so a change elsewhere doesn't move the cut. */
function* runsOf(snapshot: Snapshot): Generator<{ entries: Entry[]; isLast: boolean }> {
  let [entries, size]: [Entry[], number] = [[], 0];
  for (const [path] of walk(snapshot)) {
    if (path === '') continue;
    const file = snapshot.files.get(path);
    entries.push([path, file]);
    size += BLOCK + (file?.size ?? 0);
    if (size < LONGEST_RUN_BYTES && !file?.digest.startsWith('00')) continue;
    yield { entries, isLast: false };
    [entries, size] = [[], 0];
  }
  yield { entries, isLast: true };
}

async function compress(blocks: Iterable<Buffer>, signal: AbortSignal): Promise<Buffer> {
  const tar = Readable.from(inChunks(blocks));
  const gzip = createGzip({ level: 3, chunkSize: CHUNK_BYTES });
  tar.on('error', (error) => gzip.destroy(error));
  return Buffer.concat(await tar.pipe(gzip).toArray({ signal }));
}

function* tarBlocks(entries: readonly Entry[], isLast: boolean): Generator<Buffer> {
  for (const [path, file] of entries) {
    yield* headerBlocks(path, file);
    if (!file) continue;
    yield file.content;
    yield ZEROS.subarray(0, (BLOCK - (file.size % BLOCK)) % BLOCK);
  }
  if (isLast) yield ZEROS;
}

function headerBlocks(name: string, file: SnapshotFile | undefined): Buffer[] {
  const path = file ? name : `${name}/`;
  const common = { path, uid: 0, gid: 0, mtime: new Date(0), size: file?.size ?? 0 };
  const mode = !file || file.executable ? 0o755 : 0o644;
  const block = Buffer.alloc(BLOCK);
  const needsPax = new Header({ ...common, mode, type: file ? 'File' : 'Directory' }).encode(block);
  return needsPax ? [new Pax({ path }).encode(), block] : [block];
}

/** zlib makes a trip to another thread for each write, so many small ones are slow. */
function* inChunks(pieces: Iterable<Buffer>): Generator<Buffer> {
  let [held, size]: [Buffer[], number] = [[], 0];
  for (const piece of pieces) {
    held.push(piece);
    size += piece.length;
    if (size < CHUNK_BYTES) continue;
    yield Buffer.concat(held);
    [held, size] = [[], 0];
  }
  yield Buffer.concat(held);
}

/**
 * Reads a tar.gz into memory, so nothing in it can reach the disk. Links and devices are dropped, as in Flux.
 * A path that leaves the root fails the whole archive. `spend` is told of the bytes as they come, and may throw.
 */
export async function unpack(
  archive: Buffer,
  signal: AbortSignal,
  spend?: (bytes: number) => void,
): Promise<Snapshot> {
  const snapshot = new Snapshot();
  const chunks = decompress(archive, signal, spend);
  const pace = pacer();
  try {
    for await (const { path, type, mode, size, read } of tarEntries(chunks)) {
      await pace();
      if (size > MOST_BYTES) throw tooLarge();
      if (/(?:^|\/)\.git(?:\/|$)/i.test(path)) continue;
      if (type === 'Directory') snapshot.addFolder(path);
      else if (FILE_TYPES.includes(type)) snapshot.addFile(path, fileOf(await read(), (mode & 0o111) !== 0));
    }
    return snapshot;
  } catch (error) {
    if (error instanceof Failure || signal.aborted) throw error;
    throw new Failure('InvalidArchive', `the archive is not a valid tar.gz (${messageOf(error)})`, {
      fix: 'Publish it again as a gzip-compressed tar archive',
    });
  } finally {
    await chunks.return();
  }
}

async function* decompress(
  archive: Buffer,
  signal: AbortSignal,
  spend?: (bytes: number) => void,
): AsyncGenerator<Buffer, void> {
  let size = 0;
  for await (const chunk of createGunzip({ chunkSize: CHUNK_BYTES }).end(archive)) {
    signal.throwIfAborted();
    if (size === 0 && chunk[0] === 0x1f && chunk[1] === 0x8b) throw new Error('it is compressed twice');
    size += chunk.length;
    if (size > MOST_TAR_BYTES) throw tooLarge();
    spend?.(chunk.length);
    yield chunk;
  }
}
