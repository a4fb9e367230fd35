import { conditionOf } from '../../api/conditions.ts';
import { Grant, type GrantedResource, type Grantees } from '../../api/grant.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { type GrantedNamespace, NamespaceGrant } from '../../api/namespace-grant.ts';
import { describeError, failuresOf, unlessInvalid } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import { WRITES_CONFINED } from '../../engine/tenancy/escalation-words.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { checkGrant, compileGrantees } from '../../runtime/access/grants/grant.ts';
import type { Ownership } from '../../runtime/access/grants/granted-namespace.ts';
import type { TenancyFlags, TenancySettings } from '../../runtime/access/settings.ts';
import { type CrossNamespaceAccess, evaluateAccess } from './cross-namespace.ts';
import type { Denial } from './denial.ts';
import { reportedDenialsOf } from './denials.ts';
import { flowsIn } from './flows.ts';
import { type ClusterSnapshot, objectIdOf } from './snapshot.ts';

/** A Grant, or one selector in an ImageRepository's `accessFrom`. */
export interface GrantSummary extends ObjectId {
  to: Grantees;
  resources: GrantedResource[];
  /** Why the Grant is invalid. */
  fault?: string | undefined;
  /** Who gains rights by pushing under the Grant, and the fix, as its status says. */
  escalation?: string | undefined;
}

type CrossNamespaceReference = CrossNamespaceAccess & { from: ObjectId; to: ObjectId };

export type DeniedReference = Denial & { from: ObjectId };

export interface AccessReport {
  /** The flags of the instance that reconciles the namespace, if its TenantReport was read. */
  tenancy: TenancyFlags | undefined;
  grants: GrantSummary[];
  namespaceGrants: Array<
    { name: string } & NamespaceGrant['spec'] & {
        namespaces: Array<GrantedNamespace & { state: Ownership['state'] | undefined }>;
      }
  >;
  /** The references that cross namespaces and are not refused. */
  references: CrossNamespaceReference[];
  refused: DeniedReference[];
}

/** With `namespace`, the report has only the Grants, references and denials that involve it. */
export function buildAccessReport(
  snapshot: ClusterSnapshot,
  namespace?: string,
  settings?: TenancySettings,
): AccessReport {
  const labels = namespace ? snapshot.labelsOf(namespace) : undefined;
  // If the namespace's labels are unknown, assume that any selector matches.
  const receives = (to: Grantees) =>
    !namespace ||
    (!labels && to.namespaceSelector) ||
    unlessInvalid(() => compileGrantees(to)(namespace, labels));
  const involvesNamespace = ({ from, to }: DeniedReference | CrossNamespaceReference) =>
    !namespace || [from, to].some((it) => it?.namespace === namespace);
  const references = referencesIn(snapshot, settings);
  return {
    tenancy: (namespace === undefined ? snapshot.views[0] : snapshot.viewOf(namespace))?.flags,
    grants: grantSummariesIn(snapshot).filter(
      (summary) => summary.namespace === namespace || receives(summary.to),
    ),
    namespaceGrants: snapshot
      .resources(NamespaceGrant)
      .map(({ metadata, spec, status }) => ({
        name: metadata.name,
        ...spec,
        namespaces: (status.namespaces ?? []).map((record) => ({
          ...record,
          state: snapshot.ownershipOf(record.name)?.state,
        })),
      }))
      .filter(({ to, namespaces }) => receives(to) || namespaces.some(({ name }) => name === namespace)),
    references: references.filter((it) => it.state !== 'refused' && involvesNamespace(it)),
    refused: deniedReferencesIn(snapshot, references).filter(involvesNamespace),
  };
}

function grantSummariesIn(snapshot: ClusterSnapshot): GrantSummary[] {
  const grants = snapshot.resources(Grant).map((grant) => {
    const [fault] = failuresOf(() => checkGrant(grant.spec));
    const confined = conditionOf(grant.status, WRITES_CONFINED);
    const escalation = confined?.status === 'False' ? confined.message : undefined;
    return { ...objectIdOf(grant), ...grant.spec, fault: fault && describeError(fault), escalation };
  });
  const accessFrom = snapshot.resources(ImageRepository).flatMap((repository) =>
    (repository.spec.accessFrom?.namespaceSelectors ?? []).map(
      (namespaceSelector): GrantSummary => ({
        ...objectIdOf(repository),
        to: { namespaceSelector },
        resources: [{ kind: 'ImageRepository', name: repository.metadata.name, access: 'read' }],
      }),
    ),
  );
  return [...grants, ...accessFrom];
}

function referencesIn(
  snapshot: ClusterSnapshot,
  settings: TenancySettings | undefined,
): CrossNamespaceReference[] {
  const references = new Map<string, CrossNamespaceReference>();
  for (const { reference } of flowsIn(snapshot)) {
    // A plain `dependsOn` is always allowed.
    const access = reference && reference.use !== 'wait' && evaluateAccess(reference, snapshot, settings);
    if (!access) continue;
    const { from, to } = reference;
    references.set(referenceKey(reference), { from, to, ...access });
  }
  return [...references.values()];
}

/** Also reads statuses, since a denied marker, namespace or cloud identity has no reference in a spec. */
function deniedReferencesIn(
  snapshot: ClusterSnapshot,
  references: readonly CrossNamespaceReference[],
): DeniedReference[] {
  const reported = snapshot.objects.flatMap((object) =>
    reportedDenialsOf(object, snapshot).map((denial) => ({ from: objectIdOf(object), ...denial })),
  );
  const predicted = references
    .filter((it) => it.state === 'refused')
    .filter((it) => !reported.some((denial) => referenceKey(denial) === referenceKey(it)))
    .map(({ state, ...denied }): DeniedReference => denied);
  return [...predicted, ...reported];
}

function referenceKey({ from, to }: { from: ObjectId; to?: ObjectId }): string {
  return `${formatRef(from)} ${to ? formatRef(to) : ''}`;
}
