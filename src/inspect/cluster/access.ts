import { Grant, type GrantedResource, type Grantees } from '../../api/grant.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { describe } from '../../base/failure.ts';
import { labelOf } from '../../base/objects.ts';
import type { Party, Use } from '../../runtime/access/decide.ts';
import { admits, faultOf } from '../../runtime/access/grants.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import { type Crossing, crossingsIn, refusalOf } from './crossing.ts';
import { flowsIn } from './flows.ts';
import { partyOf, type Snapshot, unlessInvalid } from './snapshot.ts';

/** One owner's consent: a Grant, or one selector in an ImageRepository's `accessFrom`. */
export interface Consent extends Party {
  to: Grantees;
  resources: GrantedResource[];
  /** Why it gives nothing. */
  fault?: string | undefined;
}

type Used = Crossing & { from: Party; to: Party };

export interface Refused {
  from: Party;
  /** These three are absent where no Grant would help. */
  to?: Party;
  use?: Use;
  grant?: object;
  message: string;
}

export interface AccessReport {
  grants: Consent[];
  namespaceGrants: Array<
    { name: string } & NamespaceGrant['spec'] & Pick<NamespaceGrant['status'], 'namespaces'>
  >;
  /** The references that cross namespaces and are not refused. */
  references: Used[];
  refused: Refused[];
}

export interface AccessQuery {
  /** Only what this namespace gives, receives, uses or is refused. */
  namespace?: string | undefined;
  settings?: TenancySettings | undefined;
}

export function accessIn(snapshot: Snapshot, { namespace, settings }: AccessQuery): AccessReport {
  const labels = namespace
    ? snapshot.get({ kind: 'Namespace', name: namespace })?.metadata.labels
    : undefined;
  // Without the labels, a selector may well mean this namespace.
  const receives = (to: Grantees) =>
    !namespace || (!labels && to.namespaceSelector) || unlessInvalid(() => admits(to, namespace, labels));
  const concerns = ({ from, to }: Refused | Used) =>
    !namespace || [from, to].some((it) => it?.namespace === namespace);
  const references = referencesIn(snapshot, settings);
  return {
    grants: consentsIn(snapshot).filter((consent) => consent.namespace === namespace || receives(consent.to)),
    namespaceGrants: snapshot
      .resources(NamespaceGrant)
      .map(({ metadata, spec, status }) => ({
        name: metadata.name,
        ...spec,
        namespaces: status.namespaces ?? [],
      }))
      .filter(({ to, namespaces }) => receives(to) || namespaces.some(({ name }) => name === namespace)),
    references: references.filter((it) => it.state !== 'refused' && concerns(it)),
    refused: refusalsIn(snapshot, references).filter(concerns),
  };
}

function consentsIn(snapshot: Snapshot): Consent[] {
  const grants = snapshot.resources(Grant).map((grant) => {
    const fault = faultOf(grant.spec);
    return { ...partyOf(grant), ...grant.spec, fault: fault && describe(fault) };
  });
  const accessFrom = snapshot.resources(ImageRepository).flatMap((repository) =>
    (repository.spec.accessFrom?.namespaceSelectors ?? []).map(
      (namespaceSelector): Consent => ({
        ...partyOf(repository),
        to: { namespaceSelector },
        resources: [{ kind: 'ImageRepository', name: repository.metadata.name, access: 'read' }],
      }),
    ),
  );
  return [...grants, ...accessFrom];
}

function referencesIn(snapshot: Snapshot, settings: TenancySettings | undefined): Used[] {
  const judge = crossingsIn(snapshot, settings);
  const references = new Map<string, Used>();
  for (const { reference } of flowsIn(snapshot)) {
    // Anyone may wait for anything.
    const crossing = reference && reference.use !== 'wait' && judge(reference);
    if (!crossing) continue;
    const { from, to } = reference;
    references.set(pairOf(reference), { from, to, ...crossing });
  }
  return [...references.values()];
}

/** Not every refusal has a reference in a spec: a marker, a namespace or a cloud identity can be refused too. */
function refusalsIn(snapshot: Snapshot, references: readonly Used[]): Refused[] {
  const reported = snapshot.objects.flatMap((object): Refused[] => {
    const refusal = refusalOf(object);
    return refusal ? [{ from: partyOf(object), ...refusal.remedy, message: refusal.message }] : [];
  });
  const foreseen = references.flatMap((it): Refused[] =>
    it.state === 'refused'
      ? [{ from: it.from, to: it.to, use: it.use, grant: it.grant, message: it.message }]
      : [],
  );
  return [...new Map([...foreseen, ...reported].map((it) => [pairOf(it), it])).values()];
}

function pairOf({ from, to }: { from: Party; to?: Party }): string {
  return `${labelOf(from)} ${to ? labelOf(to) : ''}`;
}
