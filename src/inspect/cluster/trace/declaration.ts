import { posix } from 'node:path';
import { GitRepository } from '../../../api/git-repository.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import { OCIRepository } from '../../../api/oci-repository.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, groupOf, type KubeObject, refOf } from '../../../base/objects.ts';
import { decodeText, parseYamlDocuments } from '../../../dialects/yaml.ts';
import { unpackTarGz } from '../../../engine/artifacts/archive.ts';
import { withoutIgnored } from '../../../engine/artifacts/ignore.ts';
import { Builder } from '../../../engine/render/kustomize/build.ts';
import type { FilePosition } from '../../../engine/render/kustomize/failures.ts';
import { YamlPositions } from '../../../engine/render/kustomize/positions.ts';
import { prepareLocalBuild } from '../../checkout/diff/kustomization.ts';
import type { LocalReader } from '../../local-reader.ts';
import { type ClusterSnapshot, unlessInvalid } from '../snapshot.ts';
import type { TraceContext } from './tracer.ts';

/** The cluster doesn't record files, so the applied revision is fetched and built again. */
export async function findDeclaration(
  object: KubeObject,
  owner: Kustomization,
  context: TraceContext,
): Promise<FilePosition | undefined> {
  const found = await context.attempt(`find the file of ${formatRef(refOf(object))}`, async (reader) => {
    const tree = await appliedFiles(owner, context.graph.snapshot, reader);
    const { request, preview } = await prepareLocalBuild(owner, tree, reader);
    const { objects, files } = await new Builder().preview(request, preview, reader.signal);
    const file = files[objects.findIndex((built) => isSame(built, object))];
    return file ? { file, line: lineOf(object, decodeText(await tree.read(file))) } : undefined;
  });
  return found ?? annotatedOrigin(object, owner);
}

async function appliedFiles(
  { metadata, spec, status }: Kustomization,
  snapshot: ClusterSnapshot,
  reader: LocalReader,
): Promise<FileTree> {
  const source = { ...spec.sourceRef, namespace: spec.sourceRef.namespace || metadata.namespace };
  const revision = status.lastAppliedRevision ?? status.lastAttemptedRevision ?? '';
  const git = source.kind === GitRepository.kind && snapshot.resource(GitRepository, source);
  if (git)
    return reader.gitTree(git, revision ? { commit: revision.replace(/^.*:/, '') } : (git.spec.ref ?? {}));
  const oci = source.kind === OCIRepository.kind && snapshot.resource(OCIRepository, source);
  if (oci) {
    const { blob } = await reader.ociLayer(oci, revision.replace(/^.*@/, ''));
    return withoutIgnored(await unpackTarGz(blob, reader.signal), oci.spec.ignore);
  }
  const why = snapshot.get(source)
    ? 'is of a kind that only the controller reads'
    : 'is missing, or you may not read it';
  throw new Failure('NotFound', `${formatRef(source)} ${why}`);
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

/** A build may add a prefix or suffix, so this picks the longest declared name within the live name. */
function lineOf({ kind, metadata }: KubeObject, text: string): number | undefined {
  const names = (unlessInvalid(() => parseYamlDocuments(text)) ?? []).map((document) => {
    const name = String(valueAt(document, 'metadata', 'name'));
    return valueAt(document, 'kind') === kind && metadata.name.includes(name) ? name.length : 0;
  });
  const longest = names.reduce((a, b) => Math.max(a, b), 0);
  return longest > 0 ? new YamlPositions(text).lineOf(['kind'], names.indexOf(longest)) : undefined;
}

/** What `buildMetadata: [originAnnotations]` leaves on an object, unless it comes from a remote base. */
function annotatedOrigin({ metadata }: KubeObject, { spec }: Kustomization): FilePosition | undefined {
  const origin = metadata.annotations?.['config.kubernetes.io/origin'] ?? '';
  const [, path] = /^(?:path|configuredIn): (.+)$/m.exec(origin) ?? [];
  return path && !/^repo: /m.test(origin)
    ? { file: posix.join('/', spec.path ?? '', path).slice(1) }
    : undefined;
}
