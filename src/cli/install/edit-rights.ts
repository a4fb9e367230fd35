/**
 * Which of our kinds Kubernetes' `edit` and `admin` roles may write. Those roles hold in every namespace, so a kind
 * is added only if no instance lets its objects act with more than their namespace's rights.
 */
import type { Kind } from '../../api/define-kind.ts';
import { Grant } from '../../api/grant.ts';
import { kinds } from '../../api/kinds.ts';
import { Failure } from '../../base/failure.ts';
import { listAt } from '../../base/json.ts';
import { formatRef, type KubeObject, keyOf, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { IdentityUse } from '../../runtime/access/settings.ts';
import { controllerOf } from '../run/instance-scope.ts';
import { type Instance, instanceNamedBy } from './instance.ts';
import type { KnownInstance } from './instances.ts';
import { aggregationLabel, writeRoleName } from './rbac.ts';

type Condition = (instance: Instance) => boolean;

const lacksOwnIdentity =
  (use: IdentityUse): Condition =>
  ({ tenancy }) =>
    tenancy.multiTenant || tenancy.defaultIdentities[use] !== undefined;
const lacksCloudIdentity = lacksOwnIdentity('cloud');
/** Only `--multi-tenant` keeps a namespace from what such a flag gives. */
const lacksUseOf =
  (flag: 'insecureKubeconfigExec' | 'sopsAgeSecret'): Condition =>
  ({ tenancy, flags }) =>
    tenancy.multiTenant || !flags[flag];
const appliesAsTenant: Condition = (instance) =>
  instance.tenancy.defaultServiceAccount !== undefined &&
  lacksOwnIdentity('kubeconfig')(instance) &&
  lacksUseOf('insecureKubeconfigExec')(instance);
const decryptsAsTenant: Condition = (instance) =>
  lacksOwnIdentity('decryption')(instance) && lacksUseOf('sopsAgeSecret')(instance);

/** What a kind needs besides disabled cross-namespace references. */
const isSafe: Readonly<Record<string, Condition>> = {
  Kustomization: (instance) => appliesAsTenant(instance) && decryptsAsTenant(instance),
  HelmRelease: appliesAsTenant,
  Bucket: lacksCloudIdentity,
  GitRepository: lacksCloudIdentity,
  HelmRepository: lacksCloudIdentity,
  OCIRepository: lacksCloudIdentity,
  ImageRepository: lacksCloudIdentity,
  Provider: lacksCloudIdentity,
  // It changes Applications, which `edit` may not, and which Argo CD applies with its own rights.
  ImageUpdater: () => false,
};

const controlledKinds = kinds.filter(({ apiVersion }) => controllerOf(apiVersion));

function handledBy({ flags }: Instance): Kind[] {
  return controlledKinds.filter(({ apiVersion }) =>
    flags.controllers.some((name) => name === controllerOf(apiVersion)),
  );
}

/** The kinds whose objects this instance lets act with more than their namespace's rights. */
export function unsafeKinds(instance: Instance | undefined): Kind[] {
  if (!instance) return controlledKinds;
  // An editor may use any service account of its namespace, and so has all the rights of such an instance.
  if (instance.confinedTo?.every((name) => name === instance.namespace)) return [];
  const { crossNamespaceRefsDisabled, adminNamespaces } = instance.tenancy;
  // An admin namespace was given its rights by name. A pattern gives them to whoever gets a matching namespace.
  const isClosed = crossNamespaceRefsDisabled && adminNamespaces.exactNames !== undefined;
  return handledBy(instance).filter(({ kind }) => !isClosed || isSafe[kind]?.(instance) === false);
}

/** An instance with only Roles doesn't count, or a team's admin could take the rights from every other team. */
export function editableKinds(instance: Instance, others: readonly KnownInstance[] = []): Kind[] {
  if (instance.confinedTo) return [];
  const clusterWide = [instance, ...others.filter(({ boundIn }) => !boundIn).map((other) => other.instance)];
  const unsafe = clusterWide.flatMap(unsafeKinds);
  const safe = handledBy(instance).filter((kind) => !unsafe.includes(kind));
  // A Grant shares only what is in its own namespace.
  return safe.length > 0 ? [...safe, Grant] : [];
}

/** The kinds that a ClusterRole lets `edit` or `admin` write. */
export function kindsAddedBy(role: KubeObject | undefined): Kind[] {
  if (!['edit', 'admin'].some((name) => role?.metadata.labels?.[aggregationLabel(name)] === 'true'))
    return [];
  const has = (rule: unknown, field: string, ...wanted: string[]) =>
    listAt(rule, field).some((value) => value === '*' || wanted.includes(String(value)));
  const rules = listAt(role, 'rules').filter((rule) => has(rule, 'verbs', 'create', 'update', 'patch'));
  return kinds.filter(({ group, plural }) =>
    rules.some((rule) => has(rule, 'apiGroups', group) && has(rule, 'resources', plural)),
  );
}

export interface EditRights {
  instance: Instance;
  /** The instance as it is installed, if it is. */
  before: Instance | undefined;
  others: readonly KnownInstance[];
  /** What the instance's own role gives now, and what it will give. */
  had: readonly Kind[];
  editable: readonly Kind[];
  /** All other ClusterRoles. */
  roles: readonly KubeObject[];
}

const TIGHTEN = '--multi-tenant, and only plain names in --admin-namespaces';

/** A finding if this run would let editors past their namespace, and a warning if they can do that already. */
export function checkEditRights({ instance, before, others, had, editable, roles }: EditRights) {
  const [findings, warnings]: [Failure[], Failure[]] = [[], []];
  const report = (isNew: boolean, message: string, fix: string) =>
    (isNew ? findings : warnings).push(new Failure('EditRightsUnsafe', message, { fix }));
  const beyond = "act with more than their namespace's rights";

  for (const role of roles) {
    const exposed = unsafeKinds(instance).filter((kind) => kindsAddedBy(role).includes(kind));
    // `edit` and `admin` are aggregated themselves, and only repeat the roles that they are made of.
    if (exposed.length === 0 || 'aggregationRule' in role) continue;
    // A role of Flux's was there before Fairlead, and must not stop a takeover.
    const owner = instanceNamedBy(role);
    const isNew = before ? exposed.some((kind) => !unsafeKinds(before).includes(kind)) : owner !== undefined;
    const withdraw = owner
      ? `run "fairlead install -n ${owner.namespace} --name ${owner.name}" afterwards, which takes those rights back`
      : "remove that role's aggregate-to-edit and aggregate-to-admin labels";
    report(
      isNew,
      `${formatRef(refOf(role))} lets edit and admin write ${namesOf(exposed)}, which this instance lets ${beyond}`,
      `Give this instance ${TIGHTEN}${owner && instance.confinedTo ? '' : `. Or ${withdraw}`}`,
    );
  }
  for (const other of others) {
    // Its bindings show that it is safe, whatever its team has done to its Deployment.
    if (other.boundIn?.every((name) => name === other.namespace)) continue;
    const exposed = unsafeKinds(other.instance).filter((kind) => editable.includes(kind));
    if (exposed.length === 0) continue;
    report(
      exposed.some((kind) => !had.includes(kind)),
      `edit and admin get to write ${namesOf(exposed)}, which the instance ${keyOf(other)} lets ${beyond}`,
      `Give that instance ${TIGHTEN}`,
    );
  }

  const lost = had.filter((kind) => !editable.includes(kind));
  const withheld = editableKinds(instance).filter((kind) => !editable.includes(kind));
  if (withheld.length > 0) {
    const lax = others.filter(
      (one) => !one.boundIn && unsafeKinds(one.instance).some((kind) => withheld.includes(kind)),
    );
    const message = `edit and admin may not write ${namesOf(withheld)}, which the instance ${shortList(lax.map(keyOf))} lets ${beyond}`;
    const fix = `Give that instance ${TIGHTEN}, or uninstall it. Then run this command again`;
    warnings.push(new Failure('EditRightsRemoved', message, { fix }));
  } else if (lost.length > 0) {
    const unsafe = lost.filter((kind) => unsafeKinds(instance).includes(kind));
    const why = unsafe.length > 0 ? `could ${beyond}` : 'this instance no longer handles in every namespace';
    const or = unsafe.some(({ kind }) => kind !== 'ImageUpdater') ? `. Or give this instance ${TIGHTEN}` : '';
    const fix = `Bind the ClusterRole ${writeRoleName(instance)} to those whom you trust with them${or}`;
    const message = `edit and admin lose the right to write ${namesOf(lost)}, which ${why}`;
    warnings.push(new Failure('EditRightsRemoved', message, instance.confinedTo ? {} : { fix }));
  }
  return { findings, warnings };
}

/** Those that apply objects come first, since the list is cut short. */
export function namesOf(some: readonly Kind[]): string {
  const applies = ({ kind }: Kind) => Number(kind === 'Kustomization' || kind === 'HelmRelease');
  return shortList(
    some.toSorted((a, b) => applies(b) - applies(a)).map(({ plural }) => plural),
    3,
  );
}
