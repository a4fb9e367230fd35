import { structuredPatch } from 'diff';
import { HelmRelease } from '../../../api/helm-release.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { describe, Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { type KubeObject, keyOf, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus, KubeError, UnknownKindError } from '../../../clients/kube/errors.ts';
import { stringifyYaml } from '../../../dialects/yaml.ts';
import { labelledOwner } from '../../../engine/apply/conventions.ts';
import { without } from '../../../engine/apply/inventory.ts';
import { CRD, groupKindOf } from '../../../engine/apply/order.ts';
import { dependentOf } from '../../../engine/apply/ownership/review.ts';
import { checkRecreatable } from '../../../engine/apply/recreate.ts';
import { compare } from '../../../engine/apply/ssa/compare.ts';
import { definedKind, prepare } from '../../../engine/apply/ssa/prepare.ts';
import { servedAs } from '../../../engine/apply/ssa/served.ts';
import { refTo } from '../../cluster/actions.ts';
import { masked } from './mask.ts';
import type { Rendered } from './render.ts';

const REQUESTS_AT_ONCE = 8;
const CONTEXT_LINES = 3;
/** Comparing costs the square of this. Beyond it, the whole object is shown as replaced. */
const MOST_EDITS = 5000;

export interface Difference extends ObjectRef {
  /** `skipped` is what the controller leaves alone, or what can't be compared; `failed` is what the server refused. */
  action: 'created' | 'configured' | 'recreated' | 'deleted' | 'unchanged' | 'skipped' | 'failed';
  /** The hunks of a unified diff, with secrets masked. */
  diff?: string;
  message?: string;
}

export interface Comparing {
  kube: KubeClient;
  secrets: ReadonlySet<string>;
  /** All that is being compared, the one that was named first: an object may move between them, or need a Namespace or CRD of another. */
  all: readonly Rendered[];
  /** Told of each field that would not be sent. */
  warn(message: string): void;
}

/** What applying would change, by the controller's own dry run, with the user's rights. It writes nothing. */
export async function differencesOf(rendered: Rendered, comparing: Comparing): Promise<Difference[]> {
  const { kube, all } = comparing;
  const { owner, shortfall, remote } = rendered;
  if (remote && rendered !== all[0]) {
    const message = 'it applies to another cluster, so what it builds is not compared';
    const kind = owner.kind === HelmRelease.kind ? HelmRelease : Kustomization;
    return [{ ...refTo(kind, owner), action: 'skipped', message }];
  }
  if (shortfall) throw shortfall.within(`cannot compare ${labelOf(owner)}`);
  if (remote) {
    throw new Failure('Unsupported', `${labelOf(owner)} applies to another cluster`, {
      fix: 'Pipe "fairlead build" to "kubectl diff --server-side -f -" with a kubeconfig for that cluster',
    });
  }
  // Helm sends a chart's unknown fields, and fails on them.
  const keepUnknownFields = owner.kind === HelmRelease.kind;
  const desired = await prepare(inNamespace(rendered), {}, kube, { keepUnknownFields });
  for (const warning of desired.flatMap(({ warnings = [] }) => warnings)) comparing.warn(warning);
  const applied = await mapLimited(desired, REQUESTS_AT_ONCE, ({ ref, object }) =>
    orFailed(ref, comparing, () => applying(object, rendered, comparing)),
  );
  const staying = desired.map(({ ref }) => ref);
  const stale = without(rendered.prunable, [
    ...staying,
    ...all.flatMap((other) => (other.remote ? [] : other.objects.map(refOf))),
  ]);
  const pruned = await mapLimited(stale, REQUESTS_AT_ONCE, (ref) =>
    orFailed(ref, comparing, () => pruning(ref, rendered, staying, kube)),
  );
  return [...applied, ...pruned].filter((difference) => difference !== undefined);
}

/** `prepare` takes the namespace off again where the kind has none. */
function inNamespace({ objects, namespace }: Rendered): KubeObject[] {
  return objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, namespace: object.metadata.namespace || namespace },
  }));
}

async function orFailed(
  ref: ObjectRef,
  { secrets }: Comparing,
  step: () => Promise<Difference | undefined>,
): Promise<Difference | undefined> {
  try {
    return await step();
  } catch (error) {
    const cause = error instanceof Failure ? error.cause : error;
    if (!(cause instanceof KubeError || cause instanceof UnknownKindError)) throw error;
    // The fix for a missing right speaks of the controller's service account, which plays no part here.
    const message = describe(
      hasStatus(cause, 403) && error instanceof Failure ? error.message : error,
      secrets,
    );
    return { ...ref, action: 'failed', message: message.replace(`${labelOf(ref)}: `, '') };
  }
}

async function applying(
  object: KubeObject,
  rendered: Rendered,
  { kube, secrets, all }: Comparing,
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
    const comparison = await compare(object, live, { kube, ...rendered.rules });
    if (comparison.action === 'created') return created();
    if (comparison.action === 'recreated') checkRecreatable(comparison, rendered.rules.conventions);
    if (comparison.action === 'skipped' || comparison.action === 'unchanged')
      return { ...ref, action: comparison.action };
    const diff = diffOf(
      live,
      comparison.action === 'recreated' ? object : comparison.merged,
      object,
      secrets,
    );
    // Only the record of who manages which field would change.
    return diff ? { ...ref, action: comparison.action, diff } : { ...ref, action: 'unchanged' };
  } catch (error) {
    if (live || !(error instanceof Failure) || !awaitsItsBasis(object, error.cause, rendered, all))
      throw error;
    return { ...created(), message: 'not validated, since its namespace or its kind is new too' };
  }
}

function awaitsItsBasis(
  object: KubeObject,
  error: unknown,
  { createsNamespaces }: Rendered,
  all: readonly Rendered[],
): boolean {
  const declares = (test: (other: KubeObject) => boolean) => all.some(({ objects }) => objects.some(test));
  if (error instanceof UnknownKindError)
    return declares((other) => groupKindOf(other) === CRD && definedKind(other) === groupKindOf(object));
  const isDeclared = (other: KubeObject) =>
    other.kind === 'Namespace' && other.metadata.name === object.metadata.namespace;
  return hasStatus(error, 404) && (createsNamespaces || declares(isDeclared));
}

async function pruning(
  ref: ObjectRef,
  { owner, rules, spares }: Rendered,
  staying: readonly ObjectRef[],
  kube: KubeClient,
): Promise<Difference | undefined> {
  const served = await servedAs(ref, kube);
  const live = served && (await kube.get({ ...ref, apiVersion: served.apiVersion }));
  if (!live) return undefined;
  const labelled = labelledOwner(live, rules.conventions);
  const isKept = spares(live) || dependentOf(live, staying);
  if (labelled && keyOf(labelled) === keyOf(owner) && !isKept) return { ...ref, action: 'deleted' };
  return { ...ref, action: 'skipped', message: 'it is no longer declared, but would not be pruned' };
}

function diffOf(
  before: KubeObject | undefined,
  after: KubeObject,
  desired: KubeObject,
  secrets: ReadonlySet<string>,
): string {
  const [old = '', fresh = ''] = masked(
    before && contentOf(before, desired),
    contentOf(after, desired),
    secrets,
  ).map((side) => (side === undefined ? '' : stringifyYaml(side, { sortKeys: true })));
  const patch = structuredPatch('', '', old, fresh, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MOST_EDITS,
  });
  const signed = (sign: string, text: string) =>
    text
      ? text
          .trimEnd()
          .split('\n')
          .map((line) => sign + line)
      : [];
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

/** Without what the server keeps for itself. */
function contentOf({ metadata, status, ...rest }: KubeObject, desired: KubeObject): KubeObject {
  const { name, namespace, labels, annotations, finalizers, ownerReferences } = metadata;
  const kept = Object.entries({ namespace, labels, annotations, finalizers, ownerReferences }).filter(
    ([, value]) => value,
  );
  return {
    ...rest,
    metadata: { name, ...Object.fromEntries(kept) },
    ...(valueAt(desired, 'status') ? { status } : {}),
  };
}
