import { findKind, kinds } from '../../../api/kinds.ts';
import type { SpecReference } from '../../../api/spec-references.ts';
import { getOrInsert, groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, keyOf } from '../../../base/objects.ts';
import { isYamlPath } from '../../../base/paths.ts';
import { editDistance } from '../../../base/text.ts';
import { knownReferencesOf } from '../../references.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { DeclaredCluster, DeclaredObject } from '../walk/cluster.ts';
import { hasUnknownValue, mayBecome } from '../walk/placeholders.ts';
import type { FindingCollector, Problem, Severity } from './findings.ts';

export type DeclaredReference = SpecReference & { from: DeclaredObject };

export function declaredReferencesIn(cluster: DeclaredCluster): DeclaredReference[] {
  return kinds
    .flatMap((kind) => cluster.ofType(kind))
    .flatMap((from) => knownReferencesOf(from.object).map((reference) => ({ ...reference, from })));
}

export function checkReferences(
  links: readonly DeclaredReference[],
  index: CheckoutIndex,
  findings: FindingCollector,
): void {
  const noted = new Set<string>();
  for (const link of links) {
    const { to, type, from, at } = link;
    const kind = findKind(to.kind);
    if (!kind || type === 'data' || to.name === '*' || hasUnknownValue(to)) continue;
    if (index.find(kind, to) || index.sources.isBootstrap(to) || index.sources.isGenerated(to)) continue;
    const others = index.ofType(kind);
    const mayBeTarget = ({ id }: DeclaredObject) =>
      mayBecome(id.name, to.name) && (!id.namespace || mayBecome(id.namespace, to.namespace));
    if (others.some(mayBeTarget)) continue;

    const nearMiss = others.find((other) => isNearMiss(other, link));
    const severity = severityOf(link, nearMiss !== undefined, others, index);
    if (severity !== 'note') {
      const message = `there is no ${formatRef(to)}`;
      const fix = nearMiss ? `Did you mean ${keyOf(nearMiss.id)}?` : 'Declare it, or correct the reference';
      findings.addAtField(from, at, severity, { reason: 'NotFound', message, fix });
    } else if (!noted.has(formatRef(to))) {
      noted.add(formatRef(to));
      const taken = index.sources.isCheckout(to) ? '; it is taken to hold these files' : '';
      const message = `${formatRef(to)} is not declared in this checkout${taken}`;
      findings.addAtField(from, at, 'note', { reason: 'DefinedElsewhere', message });
    }
  }
}

/** The same name in another namespace, or a likely typo. A difference only in digits is not a typo. */
function isNearMiss({ object }: DeclaredObject, { to, from }: DeclaredReference): boolean {
  const { namespace, name } = object.metadata;
  if (object === from.object) return false;
  if (name === to.name) return true;
  const letters = (text: string) => text.replace(/\d/g, '');
  const maxEdits = to.name.length > 7 ? 2 : 1;
  return (
    namespace === to.namespace &&
    letters(name) !== letters(to.name) &&
    editDistance(name, to.name) <= maxEdits
  );
}

const unbuiltNamespaces = new WeakMap<CheckoutIndex['clusters'], ReadonlySet<string | undefined> | 'any'>();

/** Whether a build that failed, was skipped or was incomplete might declare objects in this namespace. */
export function mayHaveUnbuiltObjects(namespace: string, { clusters }: CheckoutIndex): boolean {
  const unbuilt = getOrInsert(unbuiltNamespaces, clusters, () => findUnbuiltNamespaces(clusters));
  return unbuilt === 'any' || unbuilt.has(namespace);
}

function findUnbuiltNamespaces(clusters: CheckoutIndex['clusters']) {
  const builds = clusters.flatMap((cluster) => cluster.builds);
  if (clusters.some((cluster) => cluster.hasUnseenObjects)) return 'any';
  const incomplete = [
    ...clusters.flatMap(({ unbuilt }) => unbuilt),
    ...builds.flatMap(({ owner, missing }) => (owner && missing.remotes.length > 0 ? owner : [])),
  ];
  // A remote file is nearly always a program's release, but a base may declare what the objects beside it use.
  const besideBases = builds.flatMap(({ outcome, missing }) =>
    outcome instanceof Failure || missing.remotes.every(isYamlPath) ? [] : outcome.objects,
  );
  return new Set([
    ...incomplete.map(({ resource }) => resource.spec.targetNamespace),
    ...besideBases.map(({ metadata }) => metadata.namespace),
  ]);
}

function severityOf(
  { to, from, type }: DeclaredReference,
  hasNearMiss: boolean,
  others: readonly DeclaredObject[],
  index: CheckoutIndex,
): Severity {
  if (mayHaveUnbuiltObjects(to.namespace, index)) return 'note';
  const { bootstrapped } = index.cluster.entryPoint;
  const isOurNamespace = [from, ...others].some(({ id }) => id.namespace === to.namespace);
  // Another repository's GitRepository is often created by hand, since it needs credentials first.
  const isHandMade = to.kind === 'GitRepository' && !index.sources.isCheckout(to);
  const expectedHere = type === 'source' ? bootstrapped && !isHandMade : bootstrapped || isOurNamespace;
  if (!expectedHere && !(hasNearMiss && (bootstrapped || isOurNamespace))) return 'note';
  return type === 'watched' ? 'warning' : 'error';
}

/** Reports each cycle of `dependsOn` or `include` once, at the reference that closes it. */
export function checkCycles(links: readonly DeclaredReference[], findings: FindingCollector): void {
  const dependencies = groupBy(
    links.filter(({ type, at }) => type === 'dependency' || at[1] === 'include'),
    ({ from }) => formatRef(from.id),
  );
  const finished = new Set<string>();
  for (const start of dependencies.keys()) {
    // An explicit stack, since a chain may be thousands long.
    const stack = [{ label: start, next: 0 }];
    for (let top = stack.at(-1); top && !finished.has(start); top = stack.at(-1)) {
      const link = dependencies.get(top.label)?.[top.next++];
      if (!link) {
        finished.add(top.label);
        stack.pop();
        continue;
      }
      const label = formatRef(link.to);
      const from = stack.findIndex((step) => step.label === label);
      if (from >= 0)
        findings.addAtField(
          link.from,
          link.at,
          'error',
          cycleProblem(link, [...stack.slice(from), { label }]),
        );
      else if (!finished.has(label)) stack.push({ label, next: 0 });
    }
  }
}

function cycleProblem({ type }: DeclaredReference, steps: readonly { label: string }[]): Problem {
  const names = steps.map(({ label }) => label.slice(label.indexOf('/') + 1));
  const [reason, field] =
    type === 'dependency' ? ['DependencyCycle', 'dependsOn'] : ['IncludeCycle', 'include'];
  return {
    reason,
    message: `${field} forms a cycle, so none of these would ever run: ${names.join(' -> ')}`,
    fix: type === 'dependency' ? 'Remove one of the dependencies' : 'Remove one of the includes',
  };
}
