import { structuredPatch } from 'diff';
import { HelmRelease } from '../../../api/helm-release.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { describeError, Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import {
  CRD,
  formatRef,
  groupKindOf,
  inNamespace,
  type KubeObject,
  keyOf,
  type ObjectRef,
  refOf,
  refTo,
} from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus, KubeError, UnknownKindError } from '../../../clients/kube/errors.ts';
import { stringifyYaml } from '../../../dialects/yaml.ts';
import { canI } from '../../../engine/apply/access-review.ts';
import { labelledOwner } from '../../../engine/apply/conventions.ts';
import { checkRecreatable } from '../../../engine/apply/deletion/recreate.ts';
import { containedIn } from '../../../engine/apply/deletion/review.ts';
import { withoutRefs } from '../../../engine/apply/inventory.ts';
import { compareWithLive, migrationOf } from '../../../engine/apply/ssa/compare.ts';
import { definedKind, prepareObjects } from '../../../engine/apply/ssa/prepare.ts';
import { servedAs } from '../../../engine/apply/ssa/served-kinds.ts';
import { maskSecrets } from './mask.ts';
import type { RenderedOwner } from './rendered-owner.ts';

const MAX_CONCURRENT_REQUESTS = 8;
const CONTEXT_LINES = 3;
/** Diffing is quadratic in the number of edits. Above this limit, the whole object is shown as replaced. */
const MAX_EDITS = 5000;

export interface Difference extends ObjectRef {
  /**
   * `skipped` is what the controller leaves alone, or what can't be compared. `failed` is what the server refused.
   * `unknown` is what the user lacks the rights to compare, though the controller may have them.
   */
  action: 'created' | 'configured' | 'recreated' | 'deleted' | 'unchanged' | 'skipped' | 'failed' | 'unknown';
  /** The hunks of a unified diff, with secrets masked. */
  diff?: string;
  message?: string;
}

export interface DiffContext {
  kube: KubeClient;
  secrets: ReadonlySet<string>;
  /** All owners in the diff, the requested one first. They may move objects or share Namespaces and CRDs. */
  all: readonly RenderedOwner[];
  /** Called for each field that would be dropped. */
  warn(message: string): void;
}

/** What applying would change. Uses the controller's dry run with the user's permissions; writes nothing. */
export async function differencesOf(rendered: RenderedOwner, context: DiffContext): Promise<Difference[]> {
  const { kube, all } = context;
  const { owner, missingInput, remote } = rendered;
  if (remote && rendered !== all[0]) {
    const message = 'it applies to another cluster, so what it builds is not compared';
    const kind = owner.kind === HelmRelease.kind ? HelmRelease : Kustomization;
    return [{ ...refTo(kind, owner), action: 'skipped', message }];
  }
  if (missingInput) throw missingInput.wrap(`cannot compare ${formatRef(owner)}`);
  if (remote) {
    throw new Failure('Unsupported', `${formatRef(owner)} applies to another cluster`, {
      fix: 'Pipe "fairlead build" to "kubectl diff --server-side -f -" with a kubeconfig for that cluster',
    });
  }
  // Helm sends a chart's unknown fields, and fails on them.
  const keepUnknownFields = owner.kind === HelmRelease.kind;
  // `prepareObjects` removes the namespace again from cluster-scoped objects.
  const objects = rendered.objects.map((object) => inNamespace(object, rendered.namespace));
  const desired = await prepareObjects(objects, {}, kube, { keepUnknownFields });
  for (const warning of desired.flatMap(({ warnings = [] }) => warnings)) context.warn(warning);
  const applied = await mapLimited(desired, MAX_CONCURRENT_REQUESTS, ({ ref, object }) =>
    orFailed(ref, context, () => diffApply(object, rendered, context)),
  );
  const desiredRefs = desired.map(({ ref }) => ref);
  const stale = withoutRefs(rendered.prunable, [
    ...desiredRefs,
    ...all.flatMap((other) => (other.remote ? [] : other.objects.map(refOf))),
  ]);
  const pruned = await mapLimited(stale, MAX_CONCURRENT_REQUESTS, (ref) =>
    orFailed(ref, context, () => diffPrune(ref, rendered, desiredRefs, kube)),
  );
  return [...applied, ...pruned].filter((difference) => difference !== undefined);
}

async function orFailed(
  ref: ObjectRef,
  { kube, secrets }: DiffContext,
  step: () => Promise<Difference | undefined>,
): Promise<Difference | undefined> {
  try {
    return await step();
  } catch (error) {
    const cause = error instanceof Failure ? error.cause : error;
    if (!(cause instanceof KubeError || cause instanceof UnknownKindError)) throw error;
    const lacking = hasStatus(cause, 403) ? await firstLackingVerb(ref, kube) : undefined;
    if (lacking) {
      const where = ref.namespace ? `in ${ref.namespace}` : 'across the cluster';
      const message = `you may not ${lacking} it. Ask for that right ${where}, or ask someone who has it to run this diff`;
      return { ...ref, action: 'unknown', message };
    }
    // Drop the fix of a 403: it is about the controller's service account, which is not used here.
    const message = describeError(
      hasStatus(cause, 403) && error instanceof Failure ? error.message : error,
      secrets,
    );
    return { ...ref, action: 'failed', message: message.replace(`${formatRef(ref)}: `, '') };
  }
}

/** A quota or an admission policy answers 403 too, and would refuse the controller as well. */
async function firstLackingVerb(ref: ObjectRef, kube: KubeClient): Promise<string | undefined> {
  for (const verb of ['get', 'patch']) if (!(await canI(kube, verb, ref))) return verb;
  const isNew = !(await kube.get(ref, { metadataOnly: true }));
  return isNew && !(await canI(kube, 'create', ref)) ? 'create' : undefined;
}

async function diffApply(
  object: KubeObject,
  rendered: RenderedOwner,
  { kube, secrets, all }: DiffContext,
): Promise<Difference> {
  const ref = refOf(object);
  const live = await kube.get(ref);
  if ('sops' in object)
    return {
      ...ref,
      action: live ? 'skipped' : 'created',
      message: 'it is encrypted, so its content is not compared',
    };
  const created = () =>
    ({ ...ref, action: 'created', diff: diffOf(undefined, object, object, secrets) }) as const;
  try {
    const comparison = await compareWithLive(object, live, { kube, ...rendered.rules });
    if (comparison.action === 'created') return created();
    if (comparison.action === 'recreated') checkRecreatable(comparison, rendered.rules.conventions);
    if (comparison.action === 'skipped' || comparison.action === 'unchanged')
      return { ...ref, action: comparison.action };
    if (migrationOf(comparison) === 'blocking')
      return {
        ...ref,
        action: 'unknown',
        message: 'the controller has yet to migrate its managedFields to this API version',
      };
    const after = comparison.action === 'recreated' ? object : comparison.merged;
    const diff = diffOf(live, after, object, secrets);
    // An empty diff means that only `managedFields` would change.
    return diff ? { ...ref, action: comparison.action, diff } : { ...ref, action: 'unchanged' };
  } catch (error) {
    if (live || !(error instanceof Failure) || !needsNewNamespaceOrCrd(object, error.cause, rendered, all))
      throw error;
    return { ...created(), message: 'not validated, since its namespace or its kind is new too' };
  }
}

function needsNewNamespaceOrCrd(
  object: KubeObject,
  error: unknown,
  { createsNamespaces }: RenderedOwner,
  all: readonly RenderedOwner[],
): boolean {
  const declares = (test: (other: KubeObject) => boolean) => all.some(({ objects }) => objects.some(test));
  if (error instanceof UnknownKindError)
    return declares((other) => groupKindOf(other) === CRD && definedKind(other) === groupKindOf(object));
  const isDeclared = (other: KubeObject) =>
    other.kind === 'Namespace' && other.metadata.name === object.metadata.namespace;
  return hasStatus(error, 404) && (createsNamespaces || declares(isDeclared));
}

async function diffPrune(
  ref: ObjectRef,
  { owner, rules, skipsPrune }: RenderedOwner,
  desiredRefs: readonly ObjectRef[],
  kube: KubeClient,
): Promise<Difference | undefined> {
  const served = await servedAs(ref, kube);
  const live = served && (await kube.get({ ...ref, apiVersion: served.apiVersion }));
  if (!live) return undefined;
  const labelled = labelledOwner(live, rules.conventions);
  const isKept = skipsPrune(live) || containedIn(live, desiredRefs);
  if (labelled && keyOf(labelled) === keyOf(owner) && !isKept) return { ...ref, action: 'deleted' };
  return { ...ref, action: 'skipped', message: 'it is no longer declared, but would not be pruned' };
}

function diffOf(
  before: KubeObject | undefined,
  after: KubeObject,
  desired: KubeObject,
  secrets: ReadonlySet<string>,
): string {
  const [old = '', fresh = ''] = maskSecrets(
    before && contentOf(before, desired),
    contentOf(after, desired),
    secrets,
  ).map((side) => (side === undefined ? '' : stringifyYaml(side, { sortKeys: true })));
  const patch = structuredPatch('', '', old, fresh, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MAX_EDITS,
  });
  const linesOf = (text: string) => (text ? text.trimEnd().split('\n') : []);
  const signed = (sign: string, text: string) => linesOf(text).map((line) => sign + line);
  const hunks = patch?.hunks ?? [{ oldStart: 1, lines: [...signed('-', old), ...signed('+', fresh)] }];
  return hunks
    .flatMap((hunk) => [['@@', pathOf(hunk, old), '@@'].filter(Boolean).join(' '), ...hunk.lines])
    .join('\n');
}

/** The keys above a hunk's first change, which tell a reader more than a line number would. */
function pathOf({ oldStart, lines }: { oldStart: number; lines: readonly string[] }, old: string): string {
  const depthOf = (line: string) => line.search(/[^ -]/);
  const first = lines.findIndex((line) => !line.startsWith(' '));
  const keys: string[] = [];
  let depth = depthOf(lines[first]?.slice(1) ?? '');
  for (const line of old.split('\n', Math.max(oldStart - 1, 0) + first).reverse()) {
    const [, key] = /^[ -]*([^ :-][^:]*):(?: \|[-+\d]*)?$/.exec(line) ?? [];
    if (!key || depthOf(line) >= depth) continue;
    keys.unshift(key);
    depth = depthOf(line);
  }
  return keys.join('.');
}

/** Removes the fields that the API server maintains. */
function contentOf({ metadata, status, ...rest }: KubeObject, desired: KubeObject): KubeObject {
  const { name, namespace, labels, annotations, finalizers, ownerReferences } = metadata;
  const optional = { namespace, labels, annotations, finalizers, ownerReferences };
  const kept = Object.fromEntries(Object.entries(optional).filter(([, value]) => value));
  return { ...rest, metadata: { name, ...kept }, ...(valueAt(desired, 'status') ? { status } : {}) };
}
