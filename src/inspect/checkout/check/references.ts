import { findKind } from '../../../api/kinds.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { keyOf, labelOf } from '../../../base/objects.ts';
import { editDistance } from '../../../base/text.ts';
import type { Declared } from '../walk/cluster.ts';
import { isUnknown } from '../walk/unknown.ts';
import type { World } from '../walk/world.ts';
import type { Findings, Severity } from './findings.ts';
import { type Link, partyOf } from './links.ts';

export function checkReferences(links: readonly Link[], world: World, findings: Findings): void {
  const noted = new Set<string>();
  for (const link of links) {
    const { to, bond, from, at } = link;
    const kind = findKind(to.kind);
    if (!kind || bond === 'data' || to.name === '*' || isUnknown(to)) continue;
    if (world.find(kind, to) || world.sources.isBootstrap(to) || world.sources.isGenerated(to)) continue;
    const others = world.named(kind);
    if (others.some(({ object }) => isUnknown([object.metadata.name, object.metadata.namespace]))) continue;

    const like = others.find((other) => isNearMiss(other, link));
    const severity = severityOf(link, like !== undefined, others, world);
    if (severity !== 'note') {
      const fix = like
        ? `Did you mean ${keyOf(like.object.metadata)}?`
        : 'Declare it, or correct the reference';
      findings.on(from, at, severity, { reason: 'NotFound', message: `there is no ${labelOf(to)}`, fix });
    } else if (noted.size < noted.add(labelOf(to)).size) {
      const taken = world.sources.isCheckout(to) ? '; it is taken to hold these files' : '';
      findings.on(from, at, 'note', {
        reason: 'DefinedElsewhere',
        message: `${labelOf(to)} is not declared in this checkout${taken}`,
      });
    }
  }
}

/** The right name in another namespace, or one slip of the hand that isn't just another number. */
function isNearMiss({ object }: Declared, { to, from }: Link): boolean {
  const { namespace, name } = object.metadata;
  if (object === from.object) return false;
  if (name === to.name) return true;
  const letters = (text: string) => text.replace(/\d/g, '');
  const slips = to.name.length > 7 ? 2 : 1;
  return (
    namespace === to.namespace && letters(name) !== letters(to.name) && editDistance(name, to.name) <= slips
  );
}

const unseenNamespaces = new WeakMap<World['clusters'], ReadonlySet<string | undefined> | 'any'>();

/** Whether something that we could not build may be what declares an object of this namespace. */
export function mayBeUnseen(namespace: string, { clusters }: World): boolean {
  const unseen = unseenNamespaces.get(clusters) ?? findUnseen(clusters);
  unseenNamespaces.set(clusters, unseen);
  return unseen === 'any' || unseen.has(namespace);
}

function findUnseen(clusters: World['clusters']) {
  const builds = clusters.flatMap((cluster) => cluster.builds);
  if (builds.some(({ outcome }) => outcome instanceof Failure)) return 'any';
  const incomplete = [
    ...clusters.flatMap(({ foreign }) => foreign),
    ...builds.flatMap(({ owner, gaps }) => (owner && gaps.remotes.length > 0 ? owner : [])),
  ];
  return new Set(incomplete.map(({ resource }) => resource.spec.targetNamespace));
}

function severityOf(
  { to, from, bond }: Link,
  hasNearMiss: boolean,
  others: readonly Declared[],
  world: World,
): Severity {
  if (mayBeUnseen(to.namespace, world)) return 'note';
  const { bootstrapped } = world.cluster.entryPoint;
  const isOurNamespace = [from, ...others].some(
    ({ object }) => (object.metadata.namespace ?? '') === to.namespace,
  );
  // A GitRepository needs credentials before anything is applied, so another repository's is often made by hand.
  const isHandMade = to.kind === 'GitRepository' && !world.sources.isCheckout(to);
  const expectedHere = bond === 'source' ? bootstrapped && !isHandMade : bootstrapped || isOurNamespace;
  if (!expectedHere && !(hasNearMiss && (bootstrapped || isOurNamespace))) return 'note';
  return bond === 'watched' ? 'warning' : 'error';
}

/** Reports each cycle of `dependsOn` once, at the reference that closes it. */
export function checkCycles(links: readonly Link[], findings: Findings): void {
  const dependencies = groupBy(
    links.filter(({ at }) => at[1] === 'dependsOn'),
    ({ from }) => labelOf(partyOf(from)),
  );
  const finished = new Set<string>();
  for (const start of dependencies.keys()) {
    // An explicit stack, since a chain may be thousands long.
    const trail = [{ label: start, next: 0 }];
    for (let top = trail.at(-1); top && !finished.has(start); top = trail.at(-1)) {
      const link = dependencies.get(top.label)?.[top.next++];
      if (!link) {
        finished.add(top.label);
        trail.pop();
        continue;
      }
      const label = labelOf(link.to);
      const from = trail.findIndex((step) => step.label === label);
      if (from >= 0) reportCycle(link, [...trail.slice(from).map((step) => step.label), label], findings);
      else if (!finished.has(label)) trail.push({ label, next: 0 });
    }
  }
}

function reportCycle({ from, at }: Link, labels: readonly string[], findings: Findings): void {
  const names = labels.map((label) => label.slice(label.indexOf('/') + 1));
  findings.on(from, at, 'error', {
    reason: 'DependencyCycle',
    message: `dependsOn forms a cycle, so none of these would ever run: ${names.join(' -> ')}`,
    fix: 'Remove one of the dependencies',
  });
}
