import { defaultGates } from '../../api/flux-flags/gates.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { groupOf, type KubeObject, keyOf, type ObjectName } from '../../base/objects.ts';

/** The names under which one controller applies. */
export interface ApplyConventions {
  /** The kind of the owners. */
  kind: string;
  /** The prefix of owner labels and behaviour annotations, such as `kustomize.toolkit.fluxcd.io`. */
  group: string;
  fieldManager: string;
  /** Prefixes of the field managers whose fields we take over, and so remove unless we set them. */
  overriddenManagers: readonly string[];
  /** Whether all of an object's `managedFields` are moved to the API version that is applied. */
  migratesVersions?: boolean;
}

export const KUSTOMIZE_CONTROLLER = 'kustomize-controller';
export const HELM_CONTROLLER = 'helm-controller';

/** The values of `--override-manager` that concern a kind. `Kustomization/` or `HelmRelease/` limits one to that kind. */
export function managersFor({ kind }: { kind: string }, values: readonly string[] = []): string[] {
  return values.flatMap((value) => {
    const [, only = kind, manager] = /^(?:(Kustomization|HelmRelease)\/)?(.*)$/s.exec(value) ?? [];
    return only === kind && manager ? manager : [];
  });
}

export function kustomizeConventions(
  overrideManagers?: readonly string[],
  gates = defaultGates,
): ApplyConventions {
  return {
    kind: Kustomization.kind,
    group: Kustomization.group,
    fieldManager: KUSTOMIZE_CONTROLLER,
    overriddenManagers: ['kubectl', ...managersFor(Kustomization, overrideManagers)],
    migratesVersions: gates.MigrateAPIVersion,
  };
}

export const helmConventions: ApplyConventions = {
  kind: HelmRelease.kind,
  group: HelmRelease.group,
  fieldManager: HELM_CONTROLLER,
  overriddenManagers: [],
};

type WithMetadata = Pick<KubeObject, 'metadata'>;

export function ownerLabels(
  { name, namespace = '' }: ObjectName,
  { group }: ApplyConventions,
): Record<string, string> {
  return { [`${group}/name`]: name, [`${group}/namespace`]: namespace };
}

/** The owner that an object's labels name. Anyone who may edit the object can set them. */
export function labelledOwner(
  { metadata }: WithMetadata,
  { group }: Pick<ApplyConventions, 'group'>,
): ObjectName | undefined {
  const [name, namespace] = ['name', 'namespace'].map((part) => metadata.labels?.[`${group}/${part}`]);
  return name && namespace ? { name, namespace } : undefined;
}

export function isLabelledFor(object: KubeObject | undefined, owner: KubeObject): boolean {
  const named = object && labelledOwner(object, { group: groupOf(owner.apiVersion) });
  return named !== undefined && keyOf(named) === keyOf(owner.metadata);
}

export function withLabels(object: KubeObject, labels: Record<string, string>): KubeObject {
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...labels } } };
}

/** The labels or annotations that enable each behaviour. Any one suffices, and values ignore case. */
const behaviours = {
  skip: { reconcile: 'disabled', ssa: 'ignore' },
  keep: { reconcile: 'disabled', ssa: 'ignore', prune: 'disabled' },
  ifNotPresent: { ssa: 'ifnotpresent' },
  merge: { ssa: 'merge' },
  force: { force: 'enabled' },
};

export function hasBehaviour(
  behaviour: keyof typeof behaviours,
  { group }: Pick<ApplyConventions, 'group'>,
  ...objects: readonly WithMetadata[]
): boolean {
  return Object.entries(behaviours[behaviour]).some(([key, value]) =>
    objects.some(({ metadata }) =>
      [metadata.labels, metadata.annotations].some(
        (entries) => String(entries?.[`${group}/${key}`]).toLowerCase() === value,
      ),
    ),
  );
}

/** Whether an object opts out of decryption, and so is applied with its ciphertext. A label doesn't count. */
export function staysEncrypted({ metadata }: WithMetadata): boolean {
  return String(metadata.annotations?.[`${Kustomization.group}/decrypt`]).toLowerCase() === 'disabled';
}
