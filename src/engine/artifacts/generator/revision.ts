import { posix } from 'node:path';
import type { Artifact } from '../../../api/status.ts';
import { adler32 } from '../../../base/digest.ts';
import type { MemoryTree } from '../memory-tree.ts';

/**
 * The revision of generated files: the digest of the first archive that held them. Flux packs the same files into other
 * bytes, and a HelmRelease upgrades for each new revision, so a takeover has to keep Flux's.
 */
export function contentRevision(
  { name, files, digest }: { name: string; files: MemoryTree; digest: string },
  before: Artifact | undefined,
): string {
  if (!before?.revision.startsWith('latest@')) return `latest@${digest}`;
  const fileName = posix.basename(before.path, '.tar.gz');
  const isSame =
    before.digest === digest ||
    (/^\d{1,10}$/.test(fileName) && Number(fileName) === fluxChecksum(name, files));
  return isSame ? before.revision : `latest@${digest}`;
}

/** Flux names a generated archive after this checksum of its files' paths and checksums. */
function fluxChecksum(name: string, { files }: MemoryTree): number {
  const lines = [...files]
    .sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    .map(([path, { content }]) => `${adler32(content).toString(16)}  ${name}/${path}\n`);
  return adler32(Buffer.from(lines.join('')));
}
