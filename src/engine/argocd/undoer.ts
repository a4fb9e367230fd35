/** Who manages an Application, and who undoes a write to it. Only the Application itself is read. */
import { Application, ApplicationSet, TRACKING_ANNOTATION, TRACKING_LABEL } from '../../api/application.ts';
import { valueAt } from '../../base/json.ts';
import { isDnsLabel, isDnsSubdomain, type KubeObject, keyOf, type ObjectName } from '../../base/objects.ts';
import { compareText } from '../../base/text.ts';

export interface Owner extends ObjectName {
  kind: 'Application' | 'ApplicationSet' | 'Kustomization' | 'HelmRelease';
}

export interface Undoer {
  /** Undefined if there is none, or if another field manager set the value. */
  owner: Owner | undefined;
  description: string;
}

/** How the names of the field managers start that each kind of owner writes with. */
const managerPrefixes = {
  Application: 'argocd',
  ApplicationSet: 'argocd',
  Kustomization: 'kustomize-controller',
  HelmRelease: 'helm',
} satisfies Record<Owner['kind'], string>;

export function ownerOf({ metadata }: KubeObject, argoNamespace: string): Owner | undefined {
  const { name, namespace, labels = {}, annotations = {}, ownerReferences = [] } = metadata;
  const parent = (instance = ''): Owner => {
    const [first = '', second] = instance.split('_');
    return { kind: 'Application', namespace: second ? first : argoNamespace, name: second ?? first };
  };
  const labelled = (kind: Owner['kind'], group: string): Owner => ({
    kind,
    namespace: labels[`${group}.toolkit.fluxcd.io/namespace`],
    name: labels[`${group}.toolkit.fluxcd.io/name`] ?? '',
  });
  const set = ownerReferences.find(({ kind }) => kind === ApplicationSet.kind);
  // An annotation that was copied from another object names that object.
  const [instance, , tracked] = annotations[TRACKING_ANNOTATION]?.split(':') ?? [];
  const candidates: Owner[] = [
    { kind: 'ApplicationSet', namespace, name: set?.name ?? '' },
    parent(tracked?.split('/')[1] === name ? instance : undefined),
    labelled('HelmRelease', 'helm'),
    labelled('Kustomization', 'kustomize'),
    parent(labels['argocd.argoproj.io/instance']),
    // Charts set this label too, so it comes last.
    parent(labels[TRACKING_LABEL]),
  ];
  return candidates.find((one) => isDnsSubdomain(one.name) && isDnsLabel(one.namespace ?? ''));
}

/** `live` must have its managedFields. `path` is that of the list that was written, by `ownManager`. */
export function undoerOf(
  live: KubeObject,
  path: ReadonlyArray<string | number>,
  { ownManager, argoNamespace }: { ownManager: string; argoNamespace: string },
): Undoer {
  // A list has one manager, so `sources` is owned as a whole.
  const steps = (path[1] === 'sources' ? path.slice(0, 2) : path).map((step) => `f:${step}`);
  const others = (live.metadata.managedFields ?? [])
    .filter(({ manager, fieldsV1 }) => manager !== ownManager && valueAt(fieldsV1, 'f:spec'))
    .sort((a, b) => compareText(b.time ?? '', a.time ?? ''));
  const manager = others.find(({ fieldsV1 }) => valueAt(fieldsV1, ...steps))?.manager;
  const owner = ownerOf(live, argoNamespace);
  if (owner && (manager?.startsWith(managerPrefixes[owner.kind]) ?? true))
    return { owner, description: describeOwner(owner) };
  if (manager) return { owner: undefined, description: `the field manager ${manager}` };
  // No one owns a list that was removed.
  const likely = others[0] ? `, likely the field manager ${others[0].manager},` : '';
  return { owner: undefined, description: `another writer${likely}` };
}

export function describeOwner(owner: Owner): string {
  return `the ${owner.kind === Application.kind ? 'parent ' : ''}${owner.kind} ${keyOf(owner)}`;
}
