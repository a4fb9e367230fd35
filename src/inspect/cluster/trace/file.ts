import { posix } from 'node:path';
import { GitRepository } from '../../../api/git-repository.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import { OCIRepository } from '../../../api/oci-repository.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { valueAt } from '../../../base/json.ts';
import { groupOf, type KubeObject, labelOf, refOf } from '../../../base/objects.ts';
import { decodeText, parseYamlDocuments } from '../../../dialects/yaml.ts';
import { unpack } from '../../../engine/artifacts/archive.ts';
import { withoutIgnored } from '../../../engine/artifacts/ignore.ts';
import { Builder } from '../../../engine/render/kustomize/build.ts';
import type { Place } from '../../../engine/render/kustomize/faults.ts';
import { Positions } from '../../../engine/render/kustomize/positions.ts';
import { previewOf } from '../../checkout/diff/kustomization.ts';
import type { Reach } from '../../reach.ts';
import { type Snapshot, unlessInvalid } from '../snapshot.ts';
import type { Tracing } from './tracer.ts';

/** The cluster doesn't record files, so the applied revision is fetched and built again. */
export async function declarationOf(
  object: KubeObject,
  owner: Kustomization,
  tracing: Tracing,
): Promise<Place | undefined> {
  const found = await tracing.attempt(`find the file of ${labelOf(refOf(object))}`, async (reach) => {
    const tree = await appliedFiles(owner, tracing.graph.snapshot, reach);
    const { request, preview } = await previewOf(owner, tree, reach);
    const { objects, files } = await new Builder().preview(request, preview, reach.signal);
    const file = files[objects.findIndex((built) => isSame(built, object))];
    return file ? { file, line: lineOf(object, decodeText(await tree.read(file))) } : undefined;
  });
  return found ?? annotatedOrigin(object, owner);
}

async function appliedFiles(
  { metadata, spec, status }: Kustomization,
  snapshot: Snapshot,
  reach: Reach,
): Promise<FileTree> {
  const source = { ...spec.sourceRef, namespace: spec.sourceRef.namespace || metadata.namespace };
  const revision = status.lastAppliedRevision ?? status.lastAttemptedRevision ?? '';
  const git = source.kind === GitRepository.kind && snapshot.resource(GitRepository, source);
  if (git)
    return reach.gitTree(git, revision ? { commit: revision.replace(/^.*:/, '') } : (git.spec.ref ?? {}));
  const oci = source.kind === OCIRepository.kind && snapshot.resource(OCIRepository, source);
  if (oci) {
    const { blob } = await reach.ociLayer(oci, revision.replace(/^.*@/, ''));
    return withoutIgnored(await unpack(blob, reach.signal), oci.spec.ignore);
  }
  const why = snapshot.get(source)
    ? 'is of a kind that only the controller reads'
    : 'is missing, or not yours to read';
  throw new Failure('NotFound', `${labelOf(source)} ${why}`);
}

function isSame(built: KubeObject, live: KubeObject): boolean {
  const { name, namespace } = live.metadata;
  return (
    built.kind === live.kind &&
    groupOf(built.apiVersion) === groupOf(live.apiVersion) &&
    built.metadata.name === name &&
    (!namespace || built.metadata.namespace === namespace)
  );
}

/** A build may have added to the name, so the longest one that is part of it is taken. */
function lineOf({ kind, metadata }: KubeObject, text: string): number | undefined {
  const names = (unlessInvalid(() => parseYamlDocuments(text)) ?? []).map((document) => {
    const name = String(valueAt(document, 'metadata', 'name'));
    return valueAt(document, 'kind') === kind && metadata.name.includes(name) ? name.length : 0;
  });
  const longest = names.reduce((a, b) => Math.max(a, b), 0);
  return longest > 0 ? new Positions(text).lineOf(['kind'], names.indexOf(longest)) : undefined;
}

/** What `buildMetadata: [originAnnotations]` leaves on an object, unless it comes from a remote base. */
function annotatedOrigin({ metadata }: KubeObject, { spec }: Kustomization): Place | undefined {
  const origin = metadata.annotations?.['config.kubernetes.io/origin'] ?? '';
  const [, path] = /^(?:path|configuredIn): (.+)$/m.exec(origin) ?? [];
  return path && !/^repo: /m.test(origin)
    ? { file: posix.join('/', spec.path ?? '', path).slice(1) }
    : undefined;
}
