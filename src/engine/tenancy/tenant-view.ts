import { z } from 'zod';
import { Grant } from '../../api/grant.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { type ReportContent, TenantReport } from '../../api/tenant-report.ts';
import { groupBy } from '../../base/collections.ts';
import { formatRef, type KubeObject, type ObjectName, refOf } from '../../base/objects.ts';
import {
  type AccessDecision,
  type AccessRequest,
  decideAccess,
  type ObjectId,
} from '../../runtime/access/decide.ts';
import { grantRulesOf, type Labels } from '../../runtime/access/grants/grant.ts';
import { type TenancyFlags, type TenancySettings, tenancySettings } from '../../runtime/access/settings.ts';
import { tryParse } from '../../runtime/observations.ts';
import { sharedPartOf } from './shared-object.ts';

const reportedObject = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional() }),
});

/** What a namespace knows of the rest of the cluster through its TenantReport. */
export class TenantView {
  readonly namespace: string;
  readonly flags: TenancyFlags;
  /** As the value of `--feature-gates`. */
  readonly featureGates: string;
  readonly settings: TenancySettings;
  /** Grants, NamespaceGrants and the objects that they share. */
  readonly objects: readonly KubeObject[];
  readonly missing: readonly ObjectId[];
  /** In these namespaces, a Grant that the report lacks may allow more. */
  readonly grantsOmittedFrom: readonly string[];
  readonly #byLabel: ReadonlyMap<string, KubeObject>;

  /** Undefined for anything but a valid TenantReport that hasn't expired. */
  static of(object: KubeObject | undefined): TenantView | undefined {
    const report = tryParse(TenantReport, object);
    const isCurrent = report && Date.parse(report.spec.expires) > Date.now();
    return isCurrent ? new TenantView(report.metadata.namespace, report.spec) : undefined;
  }

  constructor(
    namespace: string,
    { tenancy, featureGates = '', objects, missing, grantsOmittedFrom = [] }: ReportContent,
  ) {
    this.namespace = namespace;
    this.flags = tenancy;
    this.featureGates = featureGates;
    this.settings = tenancySettings(tenancy);
    // Cut down again, so that a forged report can't make a command send a Secret to a server of its choice.
    this.objects = objects
      .flatMap((object) => reportedObject.safeParse(object).data ?? [])
      .map((object) => (isGrantOfAnyKind(object) ? object : sharedPartOf(object, 'read')));
    this.missing = missing;
    this.grantsOmittedFrom = grantsOmittedFrom;
    this.#byLabel = new Map(this.objects.map((object) => [formatRef(refOf(object)), object]));
  }

  /** Undefined if the report doesn't say. */
  find(ref: ObjectName & { kind: string }): KubeObject | 'missing' | undefined {
    const label = formatRef(ref);
    return (
      this.#byLabel.get(label) ?? (this.missing.some((id) => formatRef(id) === label) ? 'missing' : undefined)
    );
  }

  /** `changed` are Grants that replace those of the same name, and `labels` are for their selectors. */
  decide(request: AccessRequest, changed: readonly KubeObject[] = [], labels?: Labels): AccessDecision {
    const grantsIn = (namespace: string) => {
      const grants = [...changed, ...this.objects].filter(
        ({ kind, metadata }) => kind === Grant.kind && metadata.namespace === namespace,
      );
      return [...groupBy(grants, ({ metadata }) => metadata.name).values()].flatMap(
        ([grant]) => grantRulesOf(grant) ?? [],
      );
    };
    return decideAccess(request, this.settings, {
      grantsIn,
      labelsOf: () => labels,
      accessFromOf: () => undefined,
    });
  }
}

function isGrantOfAnyKind({ kind }: KubeObject): boolean {
  return kind === Grant.kind || kind === NamespaceGrant.kind;
}
