import type { KubeObject, ObjectName } from '../../base/objects.ts';

/** The names under which one controller applies. */
export interface Conventions {
  /** The kind of the owners. */
  kind: string;
  /** The prefix of owner labels and behaviour annotations, such as `kustomize.toolkit.fluxcd.io`. */
  group: string;
  fieldManager: string;
  /** Prefixes of the field managers whose fields become ours, and so go unless we set them. */
  overriddenManagers: readonly string[];
}

type Labelled = Pick<KubeObject, 'metadata'>;

export function ownerLabels(
  { name, namespace = '' }: ObjectName,
  { group }: Conventions,
): Record<string, string> {
  return { [`${group}/name`]: name, [`${group}/namespace`]: namespace };
}

/** Whom an object's labels name. Anyone who may edit the object can set them. */
export function labelledOwner(
  { metadata }: Labelled,
  { group }: Pick<Conventions, 'group'>,
): ObjectName | undefined {
  const [name, namespace] = ['name', 'namespace'].map((part) => metadata.labels?.[`${group}/${part}`]);
  return name && namespace ? { name, namespace } : undefined;
}

export function withLabels(object: KubeObject, labels: Record<string, string>): KubeObject {
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...labels } } };
}

/** Each is asked for by any of these labels or annotations, with its value in any case. */
const behaviours = {
  skip: { reconcile: 'disabled', ssa: 'ignore' },
  keep: { reconcile: 'disabled', ssa: 'ignore', prune: 'disabled' },
  ifNotPresent: { ssa: 'ifnotpresent' },
  merge: { ssa: 'merge' },
  force: { force: 'enabled' },
};

export function asksTo(
  behaviour: keyof typeof behaviours,
  { group }: Pick<Conventions, 'group'>,
  ...objects: readonly Labelled[]
): boolean {
  return Object.entries(behaviours[behaviour]).some(([key, value]) =>
    objects.some(({ metadata }) =>
      [metadata.labels, metadata.annotations].some(
        (entries) => String(entries?.[`${group}/${key}`]).toLowerCase() === value,
      ),
    ),
  );
}
