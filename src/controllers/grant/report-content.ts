import type { Kind, Resource } from '../../api/define-kind.ts';
import { generatedChartName, parentReleaseOf } from '../../api/generated-chart.ts';
import { Grant } from '../../api/grant.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { findKind, kinds } from '../../api/kinds.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { referencesOf } from '../../api/spec-references.ts';
import type { ReportContent } from '../../api/tenant-report.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { stringifyJson } from '../../base/json.ts';
import { formatRef, isDnsSubdomain, type KubeObject } from '../../base/objects.ts';
import { inScope, normalizePath } from '../../base/paths.ts';
import { type SharedLevel, sharedPartOf, withoutMessages } from '../../engine/tenancy/shared-object.ts';
import { TenantView } from '../../engine/tenancy/tenant-view.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { compileGrantees, expandNamespace, grantsTo } from '../../runtime/access/grants/grant.ts';
import { mayReadMessages } from '../../runtime/access/messages.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import { tryParse } from '../../runtime/observations.ts';

/** Together well under etcd's 1.5 MiB for one object. */
const MAX_GRANT_BYTES = 128 * 1024;
const MAX_OBJECT_BYTES = 768 * 1024;
const MAX_OBJECTS = 1000;

type ReportedGrant = KubeObject & Pick<Grant, 'metadata' | 'spec'>;

const GRANTED = { conditions: [{ type: 'Ready', status: 'True', reason: 'Succeeded', message: 'In force' }] };

/** What a namespace may know of its Grants, and of the objects that they share. */
export async function reportContent(home: KubeObject, ctx: RunContext): Promise<ReportContent> {
  const namespace = home.metadata.name;
  const { multiTenant, remoteBases, defaultServiceAccount, adminNamespaces } = ctx.tenancy;
  const tenancy = {
    multiTenant,
    noCrossNamespaceRefs: true,
    noRemoteBases: !remoteBases,
    defaultServiceAccount,
  };
  const used = await targetsUsedIn(namespace, ctx);
  const usedNamespaces = new Set(used.map((target) => target.namespace));
  // Any tenant can write a Grant to all namespaces. A stranger's must not crowd out those that matter.
  const isRelevant = ({ metadata }: ReportedGrant) =>
    usedNamespaces.has(metadata.namespace) || adminNamespaces.matches(metadata.namespace);
  const granted = await ctx.observeAll(Grant, grantAsSeenFrom(home));
  const relevant = granted.filter(isRelevant);
  const grants = [...relevant, ...granted.filter((grant) => !isRelevant(grant))].filter(
    budget(MAX_GRANT_BYTES),
  );
  const grantsOmitted = grants.length < granted.length || undefined;
  const view = new TenantView(namespace, { tenancy, objects: grants, missing: [] });

  const objects: KubeObject[] = [
    ...grants,
    ...(await ctx.observeAll(NamespaceGrant, namespaceGrantAsSeenFrom(home))),
  ];
  const missing: ObjectId[] = [];
  const fits = budget(MAX_OBJECT_BYTES);
  // A developer tries a new reference with `diff` before any object has it, so exact names are reported too.
  const named = relevant.flatMap(({ metadata, spec }) =>
    spec.resources.map(({ kind, name }) => ({
      kind,
      namespace: metadata.namespace,
      name: expandNamespace(name, namespace),
    })),
  );
  const targets = new Map([...used, ...named].map((target) => [formatRef(target), target]));
  for (const target of [...targets.values()]
    .filter(({ name }) => isDnsSubdomain(name))
    .slice(0, MAX_OBJECTS)) {
    const shared = await readShared(target, view, ctx);
    if (shared === 'missing') missing.push(target);
    else if (shared && fits(shared)) objects.push(shared);
  }
  const generated = await ctx.observeAll(HelmRelease, generatedChartOf, namespace);
  for (const chart of generated.filter((it) => !targets.has(formatRef(it)) || !levelOf(it, view))) {
    const shared = await ctx.observations.one(HelmChart, chart, ownChartAsSeenBy(view));
    if (shared && fits(shared)) objects.push(shared);
  }
  return { tenancy, objects, missing, grantsOmitted };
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

function levelOf(to: ObjectId, view: TenantView): SharedLevel | undefined {
  return (['read', 'status'] as const).find(
    (use) => view.decide({ from: requesterOf(view), to, use }).allowed,
  );
}

function requesterOf({ namespace }: TenantView): ObjectId {
  return { kind: 'Namespace', namespace, name: namespace };
}

/** A Secret is never reported, since those who may read a report need not be allowed to read Secrets. */
async function readShared(target: ObjectId, view: TenantView, ctx: RunContext) {
  const level = levelOf(target, view);
  if (!level) return undefined;
  if (target.kind === 'ConfigMap')
    return level === 'read'
      ? sharedAt(level)(await ctx.observations.live(coreKinds.ConfigMap, target))
      : undefined;
  const kind = findKind(target.kind);
  if (!kind) return undefined;
  const decide: RunContext['decide'] = async (to, { use = 'read' } = {}) =>
    view.decide({ from: requesterOf(view), to: { ...to, namespace: to.namespace ?? view.namespace }, use });
  const hasMessages = await mayReadMessages(target, await ctx.observations.one(kind, target, specOf), {
    decide,
  });
  return ctx.observations.one(kind, target, sharedAt(level, hasMessages));
}

// These views outlive the run, so they are defined where they can't capture its context.

const specOf = (object: KubeObject | undefined) => object?.spec;

function sharedAt(level: SharedLevel, hasMessages = true) {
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

/** Leaves out the other grantees, and the status, which tells the owner about other namespaces. */
function grantAsSeenFrom({ metadata: home }: KubeObject) {
  return ({ apiVersion, kind, metadata, spec }: Grant): ReportedGrant | undefined => {
    const { name, namespace, deletionTimestamp } = metadata;
    if (namespace === home.name || deletionTimestamp || !grantsTo(spec, home.name, home.labels))
      return undefined;
    const own = { to: { namespaces: [home.name] }, resources: spec.resources };
    return { apiVersion, kind, metadata: { name, namespace }, spec: own, status: GRANTED };
  };
}

function namespaceGrantAsSeenFrom({ metadata: home }: KubeObject) {
  return ({ apiVersion, kind, metadata, spec, status }: NamespaceGrant): KubeObject | undefined => {
    if (unlessInvalid(() => compileGrantees(spec.to)(home.name, home.labels)) !== true) return undefined;
    const { names, limit, clusterRole } = spec;
    const conditions = status.conditions
      ?.filter(({ type }) => type === 'Ready')
      .map(({ type, status, reason, lastTransitionTime }) => ({
        type,
        status,
        reason,
        lastTransitionTime,
        message: '',
      }));
    const namespaces = status.namespaces
      ?.filter(({ requester }) => requester === home.name)
      .map(({ name, requester }) => ({ name, requester }));
    const own = { to: { namespaces: [home.name] }, names, limit, clusterRole };
    return {
      apiVersion,
      kind,
      metadata: { name: metadata.name },
      spec: own,
      status: { conditions, namespaces },
    };
  };
}

/** From the spec, since a tenant can write any name into a status. */
function generatedChartOf({ metadata, spec }: HelmRelease): ObjectId | undefined {
  const namespace = spec.chart?.spec.sourceRef.namespace;
  if (!namespace || namespace === metadata.namespace) return undefined;
  return { kind: HelmChart.kind, namespace, name: generatedChartName(metadata) };
}

/** Two namespaces can give one name to their charts, and a chart can outlive the Grant that it was built under. */
function ownChartAsSeenBy(view: TenantView) {
  return (object: KubeObject | undefined) => {
    const chart = tryParse(HelmChart, object);
    if (!object || !chart || parentReleaseOf(chart.metadata)?.namespace !== view.namespace) return undefined;
    const to = { ...chart.spec.sourceRef, namespace: chart.metadata.namespace };
    const decision = view.decide({ from: requesterOf(view), to, use: 'read' });
    const isShared = decision.allowed && inScope(normalizePath(chart.spec.chart), decision.paths);
    return isShared ? sharedPartOf(object, 'read') : undefined;
  };
}
