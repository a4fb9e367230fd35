import { type CommonStatus, conditionOf, isDeployed } from '../../../api/conditions.ts';
import type { Kind, Resource } from '../../../api/define-kind.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import type { Dependency } from '../../../api/owner-fields.ts';
import { referencesOf } from '../../../api/spec-references.ts';
import { Failure } from '../../../base/failure.ts';
import { keyOf, type ObjectName } from '../../../base/objects.ts';
import { isTenant } from '../../../runtime/access/settings.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { type Outcome, waiting } from '../../../runtime/outcome.ts';
import { compilePredicate, type Predicate } from './expression.ts';
import { NOT_FOUND, unmetReadyExpr } from './ready-expr.ts';

interface Dependent {
  dependsOn?: readonly Dependency[] | undefined;
}

/** An extra check of a Ready dependency: returns why to wait, if at all. Must be pure and capture little. */
export type DependencyCheck<Spec, Status> = (dependency: Resource<Spec, Status>) => string | undefined;

/**
 * Why `self` must wait, or undefined if it needn't. A change in that answer wakes it.
 * Throws if the wait could never end, because the dependencies form a cycle.
 */
export async function unmetDependency<Spec extends Dependent, Status extends CommonStatus>(
  kind: Kind<Spec, Status>,
  self: Resource<Spec, Status>,
  ctx: RunContext,
  check?: DependencyCheck<Spec, Status>,
): Promise<string | undefined> {
  const readyExprs = compileReadyExprs(self.spec);
  for (const [index, { to: ref, use }] of dependencyReferences(kind, self).entries()) {
    const holds = readyExprs[index];
    let problem = holds && (await unmetReadyExpr(kind, ref, holds, self, ctx));
    if (!holds || ctx.settings.gates.AdditiveCELDependencyCheck)
      problem ??= await ctx.observe(kind, ref, byCondition(check), { use });
    if (problem === undefined) continue;
    await throwIfCycle(kind, self.metadata, ref, ctx);
    if (!(await maySeeStatus(kind, ref, ctx)))
      return `dependency '${keyOf(ref)}' is not ready, or does not exist`;
    // Flux's two controllers word this differently.
    if (problem === NOT_FOUND && kind.kind === HelmRelease.kind)
      return `unable to get '${keyOf(ref)}' dependency: ${problem}`;
    return `dependency '${keyOf(ref)}' ${problem}`;
  }
  return undefined;
}

/** As in Flux, waiting for a dependency needs no Grant. Without one, a tenant learns only when the wait ends. */
async function maySeeStatus({ kind }: { kind: string }, ref: ObjectName, ctx: RunContext): Promise<boolean> {
  if (!isTenant(ctx.tenancy, ctx.self.namespace)) return true;
  return (await ctx.decide({ kind, ...ref }, { use: 'status' })).allowed;
}

/** The event begins with Flux's words, which most Alerts exclude. */
export function waitingForDependency(why: string): Outcome {
  const summary = 'Dependencies do not meet ready condition, retrying when they change';
  return waiting('DependencyNotReady', why, {
    eventMessage: `${summary}: ${why}`,
    summary,
    beforeWork: true,
  });
}

/** One for each entry of `dependsOn`; undefined where it has no `readyExpr`. */
export function compileReadyExprs({ dependsOn = [] }: Dependent): Array<Predicate | undefined> {
  return dependsOn.map(({ readyExpr }, index) =>
    readyExpr
      ? compilePredicate(readyExpr, ['spec', 'dependsOn', index, 'readyExpr'], ['self', 'dep'])
      : undefined,
  );
}

export function dependencyReferences<Spec>(kind: Kind<Spec>, object: Resource<Spec> | undefined) {
  return (object ? referencesOf(kind, object) : []).filter(({ type }) => type === 'dependency');
}

const HIDDEN = '(other namespaces)';

function byCondition<Spec, Status extends CommonStatus>(check: DependencyCheck<Spec, Status> | undefined) {
  return (dependency: Resource<Spec, Status> | undefined) => {
    if (!dependency) return NOT_FOUND;
    // Suspending raises the generation, which only `status.observedGeneration` follows.
    const { metadata, status } = dependency;
    const isReady =
      conditionOf(status, 'Ready')?.status === 'True' && status.observedGeneration === metadata.generation;
    return isReady || isDeployed(dependency) ? check?.(dependency) : 'is not ready';
  };
}

async function throwIfCycle<Spec extends Dependent, Status>(
  kind: Kind<Spec, Status>,
  self: ObjectName,
  first: ObjectName,
  ctx: RunContext,
): Promise<void> {
  const paths = new Map([[keyOf(first), { ref: first, path: [] as ObjectName[] }]]);
  for (const [key, { ref, path }] of paths) {
    if (key === keyOf(self)) {
      const names = [keyOf(self), keyOf(first)];
      for (const step of path) {
        const name = (await maySeeStatus(kind, step, ctx)) ? keyOf(step) : HIDDEN;
        if (name !== names.at(-1)) names.push(name);
      }
      throw new Failure('DependencyNotReady', `spec.dependsOn forms a cycle: ${names.join(' -> ')}`, {
        fix: 'Remove one of these dependencies',
        terminal: true,
      });
    }
    for (const next of await ctx.observe(kind, ref, dependenciesView(kind), { use: 'wait' })) {
      if (!paths.has(keyOf(next))) paths.set(keyOf(next), { ref: next, path: [...path, next] });
    }
  }
}

/** Defined here because the view outlives the run, and must not capture its context. */
function dependenciesView<Spec>(kind: Kind<Spec>) {
  return (object: Resource<Spec> | undefined) => dependencyReferences(kind, object).map(({ to }) => to);
}
