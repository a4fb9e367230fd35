import type { Artifact } from '../../src/api/status.ts';
import { unpack } from '../../src/artifacts/archive.ts';
import { sha256 } from '../../src/base/digest.ts';
import { textsIn } from '../artifacts/trees.ts';
import { expect, type LiveObject } from '../support/index.ts';

export function artifactOf(source: LiveObject): Artifact {
  return source.status?.artifact as Artifact;
}

/** The files at a source's URL, as any other controller would get them. */
export async function servedFiles(source: LiveObject): Promise<Record<string, string>> {
  const { url, digest, size } = artifactOf(source);
  const bytes = Buffer.from(await (await fetch(url)).arrayBuffer());
  expect({ digest: `sha256:${sha256(bytes)}`, size: bytes.length }).toEqual({ digest, size });
  return textsIn(await unpack(bytes, new AbortController().signal));
}
