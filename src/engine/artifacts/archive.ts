import { Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import { createYielder } from '../../base/concurrency.ts';
import { sha256 } from '../../base/digest.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import {
  artifactTooLarge,
  MAX_ARTIFACT_BYTES,
  type MemoryFile,
  MemoryTree,
  memoryFile,
  walkTree,
} from './memory-tree.ts';
import { TAR_BLOCK_BYTES, tarEntries } from './tar-reader.ts';

const CHUNK_BYTES = 256 * 1024;
const MAX_SEGMENT_BYTES = 2 * 1024 * 1024;
const ZEROS = Buffer.alloc(2 * TAR_BLOCK_BYTES);
/** Headers and padding come on top of the content. */
const MAX_TAR_BYTES = 2 * MAX_ARTIFACT_BYTES;
const FILE_TYPES = ['File', 'OldFile', 'ContiguousFile'];

/** `file` is undefined for a folder. */
type ArchiveEntry = readonly [path: string, file: MemoryFile | undefined];

/** Compressed segments, keyed by a hash of their entries. */
const segmentCache = new LRUCache<string, Buffer>({
  maxSize: 32 * 1024 * 1024,
  sizeCalculation: ({ length }) => length + 200,
});

/**
 * A reproducible tar.gz: it depends only on paths, content and the executable bit. Each segment of entries
 * is a separate gzip member, so only the segments that a commit changed are compressed again.
 */
export async function packTarGz(tree: MemoryTree, signal: AbortSignal): Promise<Buffer> {
  const parts: Buffer[] = [];
  const pace = createYielder();
  for (const { entries, isLast } of splitIntoSegments(tree)) {
    const key = `${entriesKey(entries)} ${isLast}`;
    const segment = segmentCache.get(key) ?? (await compress(tarBlocks(entries, isLast), signal));
    segmentCache.set(key, segment);
    parts.push(segment);
    await pace();
  }
  return Buffer.concat(parts);
}

export function* archiveEntries(tree: MemoryTree): Generator<ArchiveEntry> {
  for (const [path] of walkTree(tree)) if (path !== '') yield [path, tree.files.get(path)];
}

/** Entries with equal keys are packed into equal bytes. */
export function entriesKey(entries: Iterable<ArchiveEntry>): string {
  return sha256(
    JSON.stringify(Array.from(entries, ([path, file]) => [path, file?.digest, file?.executable])),
  );
}

/** About one file in 256 ends a segment, chosen by digest, so a change elsewhere moves no boundary. */
function* splitIntoSegments(tree: MemoryTree): Generator<{ entries: ArchiveEntry[]; isLast: boolean }> {
  let [entries, size]: [ArchiveEntry[], number] = [[], 0];
  for (const [path, file] of archiveEntries(tree)) {
    entries.push([path, file]);
    size += TAR_BLOCK_BYTES + (file?.size ?? 0);
    if (size < MAX_SEGMENT_BYTES && !file?.digest.startsWith('00')) continue;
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

function* tarBlocks(entries: readonly ArchiveEntry[], isLast: boolean): Generator<Buffer> {
  for (const [path, file] of entries) {
    yield* headerBlocks(path, file);
    if (!file) continue;
    yield file.content;
    yield ZEROS.subarray(0, (TAR_BLOCK_BYTES - (file.size % TAR_BLOCK_BYTES)) % TAR_BLOCK_BYTES);
  }
  if (isLast) yield ZEROS;
}

function headerBlocks(name: string, file: MemoryFile | undefined): Buffer[] {
  const path = file ? name : `${name}/`;
  const common = { path, uid: 0, gid: 0, mtime: new Date(0), size: file?.size ?? 0 };
  const mode = !file || file.executable ? 0o755 : 0o644;
  const block = Buffer.alloc(TAR_BLOCK_BYTES);
  const needsPax = new Header({ ...common, mode, type: file ? 'File' : 'Directory' }).encode(block);
  return needsPax ? [new Pax({ path }).encode(), block] : [block];
}

/** Batches small writes, since zlib hands each write to another thread, which is slow. */
function* inChunks(pieces: Iterable<Buffer>): Generator<Buffer> {
  let [buffered, size]: [Buffer[], number] = [[], 0];
  for (const piece of pieces) {
    buffered.push(piece);
    size += piece.length;
    if (size < CHUNK_BYTES) continue;
    yield Buffer.concat(buffered);
    [buffered, size] = [[], 0];
  }
  yield Buffer.concat(buffered);
}

/**
 * Reads a tar.gz into memory, so nothing in it can reach the disk. Links and devices are dropped, as in Flux.
 * A path outside the root fails the whole archive. `onBytes` gets each unpacked chunk's size, and may throw.
 */
export async function unpackTarGz(
  archive: Buffer,
  signal: AbortSignal,
  onBytes?: (bytes: number) => void,
): Promise<MemoryTree> {
  const tree = new MemoryTree();
  const chunks = decompress(archive, signal, onBytes);
  const pace = createYielder();
  try {
    for await (const { path, type, mode, size, read } of tarEntries(chunks)) {
      await pace();
      if (size > MAX_ARTIFACT_BYTES) throw artifactTooLarge();
      if (/(?:^|\/)\.git(?:\/|$)/i.test(path)) continue;
      if (type === 'Directory') tree.addFolder(path);
      else if (FILE_TYPES.includes(type)) tree.addFile(path, memoryFile(await read(), (mode & 0o111) !== 0));
    }
    return tree;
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
  onBytes?: (bytes: number) => void,
): AsyncGenerator<Buffer, void> {
  let size = 0;
  for await (const chunk of createGunzip({ chunkSize: CHUNK_BYTES }).end(archive)) {
    signal.throwIfAborted();
    if (size === 0 && chunk[0] === 0x1f && chunk[1] === 0x8b) throw new Error('it is compressed twice');
    size += chunk.length;
    if (size > MAX_TAR_BYTES) throw artifactTooLarge();
    onBytes?.(chunk.length);
    yield chunk;
  }
}
