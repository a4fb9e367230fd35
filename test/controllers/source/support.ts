import type { Artifact } from '../../../src/api/status.ts';
import { sha256 } from '../../../src/base/digest.ts';
import type { ObjectMeta } from '../../../src/base/objects.ts';
import { packTarGz, unpackTarGz } from '../../../src/engine/artifacts/archive.ts';
import { snapshotOf, textsIn } from '../../engine/artifacts/trees.ts';
import { expect, type LiveObject, manifest, ref } from '../../support/index.ts';

export function artifactOf(source: LiveObject): Artifact {
  return source.status?.artifact as Artifact;
}

/** The files at a source's URL, as any other controller would get them. */
export async function servedFiles(source: LiveObject): Promise<Record<string, string>> {
  const { url, digest, size } = artifactOf(source);
  const bytes = Buffer.from(await (await fetch(url)).arrayBuffer());
  expect({ digest: `sha256:${sha256(bytes)}`, size: bytes.length }).toEqual({ digest, size });
  return textsIn(await unpackTarGz(bytes, new AbortController().signal));
}

/** By default it copies all of the source of the same name into `<name>-copy`. */
export function generator(name: string, kind: string, fields: object = {}, meta?: Partial<ObjectMeta>) {
  const sources = [{ alias: 'src', kind, name }];
  const artifacts = [
    { name: `${name}-copy`, revision: '@src', copy: [{ from: '@src/**', to: '@artifact/' }] },
  ];
  const spec = { sources, artifacts, ...fields };
  return manifest('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', name, { spec }, meta);
}

export const archiveOf = (files: Record<string, string>) =>
  packTarGz(snapshotOf(files), new AbortController().signal);
export const external = (name: string) => ref('ExternalArtifact', name);
