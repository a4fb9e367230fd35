import type { LiveObject } from '../../../../lab/kube-client.ts';
import { isRecord, listAt, textAt } from '../../../../src/base/json.ts';
import type { ManagedFieldsEntry } from '../../../../src/base/objects.ts';
import { isFluxKind } from '../mirror.ts';
import type { World } from '../world.ts';
import { entryName } from './entry-name.ts';
import { helmRecordOf } from './helm-records.ts';

/** The field managers of the scenario itself, and of Kubernetes. */
const bystanders = ['lab', 'kube-controller-manager', 'kube-apiserver', 'kubelet'];

export async function objectEntries(world: World, mirrored: readonly LiveObject[]) {
  const entries: Record<string, unknown> = {};
  for (const object of [...mirrored, ...(await customResources(world, mirrored))]) {
    if (object.kind === 'Event' || (!hasStatus(object) && writersOf(object).length === 0)) continue;
    if (object.type === 'helm.sh/release.v1') {
      const name = object.metadata.name.replace('sh.helm.release.v1.', '');
      entries[entryName(world, 'release', { ...object.metadata, name })] = helmRecordOf(world, object);
    } else {
      entries[entryName(world, object.kind, object.metadata)] = entryOf(world, object);
    }
  }
  return entries;
}

const hasStatus = (object: LiveObject) => isFluxKind(object) && !['Alert', 'Provider'].includes(object.kind);

function entryOf(world: World, object: LiveObject): object {
  const { apiVersion: _version, kind: _kind, metadata, status, ...content } = object;
  const { labels, annotations, finalizers, generation, deletionTimestamp, ownerReferences } = metadata;
  const timesCreated = world.stage.mirror.timesCreated(object);
  const writers = writersOf(object);
  const common = { finalizers, generation, deletionTimestamp, ...(timesCreated > 1 && { timesCreated }) };
  const written = {
    labels,
    annotations,
    ownedBy: ownerReferences?.map(({ kind, name }) => `${kind}/${name}`),
    ...content,
    managers: Object.fromEntries(
      writers.map(({ manager, operation, fieldsV1 }) => [
        `${manager} ${operation}`,
        fieldsIn(fieldsV1).join(' '),
      ]),
    ),
  };
  if (!hasStatus(object)) return { ...common, ...written };
  const conditions = status?.conditions?.map(({ type, lastTransitionTime: _time, ...rest }) => [type, rest]);
  return {
    ...common,
    ...(writers.length > 0 && written),
    status: { ...status, conditions: conditions && Object.fromEntries(conditions) },
  };
}

/** Who wrote more than a status, a finalizer or a request to reconcile. */
function writersOf({ metadata }: LiveObject): ManagedFieldsEntry[] {
  const isContent = (field: string) =>
    !/^(status|metadata\.finalizers)\b|reconcile\.fluxcd\.io|status\.fairlead\.dev/.test(field);
  return (metadata.managedFields ?? []).filter(
    ({ manager = '', operation, subresource, fieldsV1 }) =>
      !bystanders.includes(manager) &&
      subresource !== 'status' &&
      (operation === 'Apply' || fieldsIn(fieldsV1).some(isContent)),
  );
}

/** The leaves of a field set, as paths. */
function fieldsIn(set: unknown, path = ''): string[] {
  const children = isRecord(set) ? Object.entries(set).filter(([key]) => key !== '.') : [];
  if (children.length === 0) return path ? [path.slice(1)] : [];
  return children.flatMap(([key, child]) => fieldsIn(child, `${path}.${key.slice(2).replaceAll('"', '')}`));
}

/** The objects of the scenario's own CRDs, which the mirror doesn't watch. */
async function customResources({ stage }: World, objects: readonly LiveObject[]): Promise<LiveObject[]> {
  const found: LiveObject[] = [];
  for (const { spec } of objects.filter(({ kind }) => kind === 'CustomResourceDefinition')) {
    const version = textAt(listAt(spec, 'versions')[0], 'name');
    const path = `/apis/${textAt(spec, 'group')}/${version}/${textAt(spec, 'names', 'plural')}`;
    // A CRD isn't served at once, nor while it is being deleted.
    const list = await stage.kube.request<{ items: LiveObject[] }>('GET', path).catch(() => undefined);
    found.push(...(list?.items ?? []));
  }
  return found;
}
