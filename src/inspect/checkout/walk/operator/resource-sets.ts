/** Declares what the Flux Operator would make from a cluster's ResourceSets, since Fairlead then reconciles that. */
import { OPERATOR_GROUP } from '../../../../api/flux-operator.ts';
import { type LabelSelector, matchesSelector } from '../../../../api/selectors.ts';
import { Failure, orFailure, unlessInvalid } from '../../../../base/failure.ts';
import { isRecord, listAt, textAt, valueAt } from '../../../../base/json.ts';
import { formatRef, type KubeObject } from '../../../../base/objects.ts';
import { type DeclaredCluster, type DeclaredObject, type Expansion, generatedObject } from '../cluster.ts';
import { hasUnknownValue } from '../placeholders.ts';

const RESOURCE_SET = { group: OPERATOR_GROUP, kind: 'ResourceSet' };
const INPUT_PROVIDER = { group: OPERATOR_GROUP, kind: 'ResourceSetInputProvider' };

/** ResourceSets may make ResourceSets, and each can have thousands of inputs. */
const MAX_EXPANSIONS = 5_000;
const MAX_OBJECTS = 500_000;
/** With these reasons it is this machine that gave up, and the operator would not. */
const OWN_LIMITS = ['Unsupported', 'LimitExceeded'];

interface Providers {
  found: DeclaredObject[];
  /** The index in `inputsFrom` of an entry that matches nothing in the checkout. */
  unmatched: number | undefined;
  /** No later build can add to `found`. */
  isFinal: boolean;
}

/** Says whether it expanded any. One whose providers a later build may declare waits until the walk `isStuck`. */
export async function expandResourceSets(cluster: DeclaredCluster, isStuck: boolean): Promise<boolean> {
  const done = new Set(cluster.expansions.map(({ set }) => formatRef(set.id)));
  const pending = cluster
    .ofType(RESOURCE_SET)
    .filter(({ id }) => !done.has(formatRef(id)))
    .map((set) => ({ set, providers: providersOf(set, cluster) }));
  // Only one at a time, since it may lead to the providers of the next.
  const next = pending.find(({ providers }) => providers.unmatched === undefined) ?? pending[0];
  const ready = isStuck && next ? [next] : pending.filter(({ providers }) => providers.isFinal);
  // Past the limit each one only fails, so the order no longer matters.
  const batch = done.size >= MAX_EXPANSIONS ? pending : ready;
  for (const { set, providers } of batch) cluster.expansions.push(await expand(set, providers, cluster));
  return batch.length > 0;
}

function providersOf({ id, object }: DeclaredObject, cluster: DeclaredCluster): Providers {
  const candidates = cluster.ofType(INPUT_PROVIDER).filter((one) => one.id.namespace === id.namespace);
  const references = listAt(object, 'spec', 'inputsFrom');
  const matches = references.map((reference) => candidates.filter((one) => isMatch(reference, one.object)));
  const unmatched = matches.findIndex((list) => list.length === 0);
  return {
    found: [...new Set(matches.flat())],
    unmatched: unmatched < 0 ? undefined : unmatched,
    isFinal: unmatched < 0 && references.every((reference) => textAt(reference, 'name')),
  };
}

function isMatch(reference: unknown, { metadata }: KubeObject): boolean {
  const [name, selector] = [textAt(reference, 'name'), valueAt(reference, 'selector')];
  if (name || !isRecord(selector)) return name === metadata.name;
  return unlessInvalid(() => matchesSelector(metadata.labels, selector as LabelSelector)) ?? false;
}

async function expand(
  set: DeclaredObject,
  { found, unmatched }: Providers,
  cluster: DeclaredCluster,
): Promise<Expansion> {
  const providers = found.map(({ object }) => object);
  const dynamic = found.filter(({ object }) => textAt(object, 'spec', 'type') !== 'Static');
  const expansion = { set, dynamicProviders: dynamic.map(({ id }) => formatRef(id)) };
  const failed = (failure: Failure, isCertain: boolean) => ({ ...expansion, fault: { failure, isCertain } });
  if (unmatched !== undefined) {
    const message = 'this entry of spec.inputsFrom matches no ResourceSetInputProvider in this checkout';
    return failed(new Failure('NotFound', message, { field: ['spec', 'inputsFrom', unmatched] }), false);
  }
  if (cluster.expansions.length >= MAX_EXPANSIONS || cluster.declared.length >= MAX_OBJECTS) {
    const message = `one entry point leads to over ${MAX_EXPANSIONS} ResourceSets or ${MAX_OBJECTS} objects`;
    const fix = 'Look for a ResourceSet that leads to a renamed copy of itself';
    return failed(new Failure('BuildFailed', message, { fix }), true);
  }
  // Loaded here, since most repositories have no ResourceSet.
  const { renderResourceSet } = await import('./render.ts');
  const rendered = await orFailure(async () => renderResourceSet(set.object, providers, cluster.renderCost));
  if (rendered instanceof Failure) {
    const isGuess = dynamic.length > 0 || hasUnknownValue([set.object, ...providers].map(({ spec }) => spec));
    return failed(rendered, !isGuess && !OWN_LIMITS.includes(rendered.reason));
  }
  for (const { object, at } of rendered)
    cluster.declare(generatedObject(withCopiedData(object, cluster), { declared: set, at }));
  return expansion;
}

/** The operator fills a ConfigMap from the one that an annotation names. Secrets are never read here. */
function withCopiedData(object: KubeObject, cluster: DeclaredCluster): KubeObject {
  const from = object.kind === 'ConfigMap' && object.metadata.annotations?.[`${OPERATOR_GROUP}/copyFrom`];
  if (!from) return object;
  const [namespace, name = ''] = String(from).split('/');
  return {
    ...object,
    data: cluster.find({ group: '', kind: 'ConfigMap' }, { namespace, name })?.object.data,
  };
}
