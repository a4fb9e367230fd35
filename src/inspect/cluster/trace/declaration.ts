import { GitRepository } from '../../../api/git-repository.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import { OCIRepository } from '../../../api/oci-repository.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { formatRef, groupKindOf, type KubeObject, refOf } from '../../../base/objects.ts';
import { normalizePath } from '../../../base/paths.ts';
import { decodeText, parseYamlDocuments } from '../../../dialects/yaml.ts';
import { unpackTarGz } from '../../../engine/artifacts/archive.ts';
import { withoutIgnored } from '../../../engine/artifacts/ignore.ts';
import type { FilePosition } from '../../../engine/render/kustomize/failures.ts';
import { YamlPositions } from '../../../engine/render/kustomize/positions.ts';
import { onlineWalker } from '../../checkout/diff/kustomization.ts';
import { closestDocument } from '../../checkout/walk/locate.ts';
import { wholeCheckout } from '../../checkout/walk/source-files.ts';
import type { DataReader } from '../../checkout/walk/walker.ts';
import type { LocalReader } from '../../local-reader.ts';
import type { ClusterSnapshot } from '../snapshot.ts';
import type { TraceContext } from './context.ts';

/** The cluster doesn't record files, so the applied revision is fetched and built again. */
export async function findDeclaration(
  object: KubeObject,
  owner: Kustomization,
  context: TraceContext,
): Promise<FilePosition | undefined> {
  const found = await context.attempt(`find the file of ${formatRef(refOf(object))}`, async (reader) => {
    const tree = await appliedFiles(owner, context.graph.snapshot, reader);
    // Only a build that decrypts nothing says which file each object comes from.
    const variablesOnly: DataReader = {
      dataIn: (...args) => ({ sharedData: reader.dataIn(...args).sharedData }),
    };
    const { outcome } = await onlineWalker(reader).build(owner, wholeCheckout(tree), variablesOnly);
    if (outcome instanceof Failure) throw outcome;
    const { objects, files } = outcome;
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
  if (git) return reader.gitTree(git, revision ? { commit: revision.replace(/^.*:/, '') } : undefined);
  const oci = source.kind === OCIRepository.kind && snapshot.resource(OCIRepository, source);
  if (oci) {
    const { blob } = await reader.ociLayer(oci, revision.replace(/^.*@/, ''));
    return withoutIgnored(await unpackTarGz(blob, reader.signal), oci.spec.ignore);
  }
  const absent = snapshot.covers(source) ? "doesn't exist" : 'is not visible to you';
  const isFetchable = [GitRepository.kind, OCIRepository.kind].includes(source.kind);
  const unread = isFetchable ? 'has no spec that you can use' : 'is of a kind that only the controller reads';
  const why = snapshot.get(source) ? unread : absent;
  throw new Failure('NotFound', `${formatRef(source)} ${why}`);
}

function isSame(built: KubeObject, live: KubeObject): boolean {
  const { name, namespace } = live.metadata;
  return (
    groupKindOf(built) === groupKindOf(live) &&
    built.metadata.name === name &&
    (!namespace || built.metadata.namespace === namespace)
  );
}

function lineOf(object: KubeObject, text: string): number | undefined {
  const best = closestDocument(unlessInvalid(() => parseYamlDocuments(text)) ?? [], object);
  return best?.score ? new YamlPositions(text).lineOf(['kind'], best.index) : undefined;
}

/** What `buildMetadata: [originAnnotations]` leaves on an object, unless it comes from a remote base. */
function annotatedOrigin({ metadata }: KubeObject, { spec }: Kustomization): FilePosition | undefined {
  const origin = metadata.annotations?.['config.kubernetes.io/origin'] ?? '';
  const [, path] = /^(?:path|configuredIn): (.+)$/m.exec(origin) ?? [];
  return path && !/^repo: /m.test(origin) ? { file: normalizePath(path, spec.path) } : undefined;
}
