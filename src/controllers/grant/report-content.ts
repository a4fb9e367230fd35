import type { Kind, Resource } from '../../api/define-kind.ts';
import { formatGates } from '../../api/flux-flags/gates.ts';
import { generatedChartName, parentReleaseOf } from '../../api/generated-chart.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { findKind, kinds } from '../../api/kinds.ts';
import { referencesOf } from '../../api/spec-references.ts';
import type { ReportContent } from '../../api/tenant-report.ts';
import { stringifyJson } from '../../base/json.ts';
import { formatRef, isDnsSubdomain, type KubeObject } from '../../base/objects.ts';
import { inScope, normalizePath } from '../../base/paths.ts';
import { type SharedLevel, sharedPartOf, withoutMessages } from '../../engine/tenancy/shared-object.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { expandNamespace } from '../../runtime/access/grants/grant.ts';
import { mayReadMessages } from '../../runtime/access/messages.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import { tryParse } from '../../runtime/observations.ts';
import { grantsReaching, namespaceGrantsReaching, type ReportedGrant } from './reported-grants.ts';

/** Together well under etcd's 1.5 MiB for one object. */
const MAX_GRANT_BYTES = 128 * 1024;
/** Any tenant can write a Grant to all namespaces, and each of their reports would store it. */
const MAX_STRANGER_BYTES = 8 * 1024;
const MAX_OBJECT_BYTES = 768 * 1024;
const MAX_OBJECTS = 1000;

/** Each copy is made under the decision that an object in the reported namespace would get. */
type TenantContext = Pick<RunContext, 'decide' | 'observations'>;

/** What a namespace may know of its Grants, and of the objects that they share. `ctx` is a run of that Namespace. */
export async function reportContent(ctx: RunContext): Promise<ReportContent> {
  const home = ctx.object.metadata;
  const { multiTenant, remoteBases, defaultServiceAccount, adminNamespaces } = ctx.tenancy;
  const used = await targetsUsedIn(home.name, ctx);
  const usedNamespaces = new Set(used.map(({ namespace }) => namespace));
  const isRelevant = ({ metadata }: ReportedGrant) =>
    usedNamespaces.has(metadata.namespace) || adminNamespaces.matches(metadata.namespace);
  const granted = await grantsReaching(home, ctx);
  const relevant = granted.filter(isRelevant);
  const grants = new Set([
    ...relevant.filter(budget(MAX_GRANT_BYTES)),
    ...granted.filter((grant) => !isRelevant(grant)).filter(budget(MAX_STRANGER_BYTES)),
  ]);
  const omitted = granted.filter((grant) => !grants.has(grant));
  // A developer tries a new reference with `diff` before any object has it, so exact names are reported too.
  const named = relevant.flatMap(({ metadata: { namespace }, spec }) =>
    spec.resources.map(({ kind, name }) => ({ kind, namespace, name: expandNamespace(name, home.name) })),
  );
  const { copies, missing } = await copiesOf(used, named, ctx);
  return {
    tenancy: { multiTenant, noCrossNamespaceRefs: true, noRemoteBases: !remoteBases, defaultServiceAccount },
    featureGates: formatGates(ctx.settings.gates) || undefined,
    objects: [...grants, ...(await namespaceGrantsReaching(home, ctx)), ...copies],
    missing,
    grantsOmittedFrom: [...new Set(omitted.map(({ metadata }) => metadata.namespace))],
  };
}

async function copiesOf(used: readonly ObjectId[], named: readonly ObjectId[], ctx: RunContext) {
  const from = { ...ctx.self, namespace: ctx.self.name };
  const tenant: TenantContext = {
    observations: ctx.observations,
    decide: (to, options) => ctx.decide(to, { ...options, from }),
  };
  const generated = await ctx.observeAll(HelmRelease, generatedChartOf, from.namespace);
  const isGenerated = new Set(generated.map(formatRef));
  const targets = new Map([...used, ...generated, ...named].map((target) => [formatRef(target), target]));
  const fits = budget(MAX_OBJECT_BYTES);
  const [copies, missing]: [KubeObject[], ObjectId[]] = [[], []];
  for (const [label, target] of [...targets]
    .filter(([, { name }]) => isDnsSubdomain(name))
    .slice(0, MAX_OBJECTS)) {
    const ownChart = isGenerated.has(label) ? await readOwnChart(target, from.namespace, tenant) : undefined;
    const shared = ownChart ?? (await readShared(target, tenant));
    if (shared === 'missing') missing.push(target);
    else if (shared && fits(shared)) copies.push(shared);
  }
  return { copies, missing };
}

/** Admits values while they fit. */
function budget(bytes: number): (value: unknown) => boolean {
  let left = bytes;
  return (value) => {
    const size = Buffer.byteLength(stringifyJson(value));
    if (size > left) return false;
    left -= size;
    return true;
  };
}

async function targetsUsedIn(namespace: string, ctx: RunContext): Promise<ObjectId[]> {
  const referrers = kinds.filter(({ references }) => references);
  const targets = await Promise.all(
    referrers.map((kind) => ctx.observeAll(kind, foreignTargetsOf(kind), namespace)),
  );
  return targets.flat(2);
}

/** A Secret is never reported, since those who may read a report need not be allowed to read Secrets. */
async function readShared(target: ObjectId, tenant: TenantContext) {
  const { decide, observations } = tenant;
  const level = (await decide(target)).allowed ? 'read' : 'status';
  if (target.kind === 'ConfigMap')
    return level === 'read'
      ? sharedAt(level, true)(await observations.live(coreKinds.ConfigMap, target))
      : undefined;
  const kind = findKind(target.kind);
  if (!kind || !(await decide(target, { use: level })).allowed) return undefined;
  const hasMessages = await mayReadMessages(target, await observations.one(kind, target, specOf), tenant);
  return observations.one(kind, target, sharedAt(level, hasMessages));
}

/** A chart can outlive the Grant that it was built under. */
async function readOwnChart(id: ObjectId, home: string, { decide, observations }: TenantContext) {
  const shared = await observations.one(HelmChart, id, chartGeneratedFor(home));
  const spec = tryParse(HelmChart, shared)?.spec;
  const decision = spec && (await decide({ ...spec.sourceRef, namespace: id.namespace }));
  return spec && decision?.allowed && inScope(normalizePath(spec.chart), decision.paths) ? shared : undefined;
}

// These views outlive the run, so they are defined where they can't capture its context.

const specOf = (object: KubeObject | undefined) => object?.spec;

function sharedAt(level: SharedLevel, hasMessages: boolean) {
  return (object: KubeObject | undefined) => {
    if (!object) return 'missing' as const;
    return hasMessages ? sharedPartOf(object, level) : withoutMessages(sharedPartOf(object, level));
  };
}

function foreignTargetsOf(kind: Kind) {
  return (resource: Resource) => {
    const targets = referencesOf(kind, resource)
      .map(({ to }) => to)
      .filter(({ namespace }) => namespace !== resource.metadata.namespace);
    return targets.length > 0 ? targets : undefined;
  };
}

/** From the spec, since a tenant can write any name into a status. */
function generatedChartOf({ metadata, spec }: HelmRelease): ObjectId | undefined {
  const namespace = spec.chart?.spec.sourceRef.namespace;
  if (!namespace || namespace === metadata.namespace) return undefined;
  return { kind: HelmChart.kind, namespace, name: generatedChartName(metadata) };
}

/** The releases `a/b-c` and `a-b/c` give one name to their charts. */
function chartGeneratedFor(home: string) {
  return (chart: KubeObject | undefined) =>
    chart && parentReleaseOf(chart.metadata)?.namespace === home ? sharedPartOf(chart, 'read') : undefined;
}
