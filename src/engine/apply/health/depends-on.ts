import type { Dependency } from '../../../api/applier.ts';
import { type CommonStatus, isDeployed } from '../../../api/conditions.ts';
import type { Kind, Resource } from '../../../api/kind.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { keyOf, type ObjectName } from '../../../base/objects.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { compilePredicate, type Predicate } from './expression.ts';

interface Dependent {
  dependsOn?: readonly Dependency[] | undefined;
}

/** A further test of a dependency that is Ready: why it won't do yet, if so. It must be pure and hold little. */
export type Objection<Spec, Status> = (dependency: Resource<Spec, Status>) => string | undefined;

/**
 * Why `self` must wait, or undefined if it needn't. A change in that answer wakes it.
 * Throws if the wait could never end, because the dependencies form a cycle.
 */
export async function unmetDependency<Spec extends Dependent, Status extends CommonStatus>(
  kind: Kind<Spec, Status>,
  self: Resource<Spec, Status>,
  ctx: RunContext,
  objection?: Objection<Spec, Status>,
): Promise<string | undefined> {
  for (const [index, { name, namespace, readyExpr }] of (self.spec.dependsOn ?? []).entries()) {
    const ref = { name, namespace: namespace || self.metadata.namespace };
    const view = readyExpr
      ? byExpression(compilePredicate(readyExpr, `spec.dependsOn[${index}].readyExpr`, ['self', 'dep']), self)
      : byCondition(objection);
    // An expression can tell more of an object than whether it is Ready.
    const problem = await ctx.observe(kind, ref, view, { use: readyExpr ? 'read' : 'wait' });
    if (problem === undefined) continue;
    await refuseCycle(kind, self.metadata, ref, ctx);
    return `dependency '${keyOf(ref)}' ${problem}`;
  }
  return undefined;
}

const NOT_FOUND = 'was not found. Create it, or remove it from spec.dependsOn';

function byCondition<Spec, Status extends CommonStatus>(objection: Objection<Spec, Status> | undefined) {
  return (dependency: Resource<Spec, Status> | undefined) => {
    if (!dependency) return NOT_FOUND;
    return isDeployed(dependency) ? objection?.(dependency) : 'is not ready';
  };
}

function byExpression(holds: Predicate, self: Resource) {
  return (dep: Resource | undefined) => {
    if (!dep) return NOT_FOUND;
    try {
      return holds({ self, dep }) ? undefined : 'is not ready according to its readyExpr';
    } catch (error) {
      return `is not ready: ${messageOf(error)}`;
    }
  };
}

async function refuseCycle<Spec extends Dependent, Status>(
  kind: Kind<Spec, Status>,
  self: ObjectName,
  first: ObjectName,
  ctx: RunContext,
): Promise<void> {
  const paths = new Map([[keyOf(first), { ref: first, path: [keyOf(self), keyOf(first)] }]]);
  for (const [key, { ref, path }] of paths) {
    if (key === keyOf(self)) {
      throw new Failure('DependencyNotReady', `spec.dependsOn forms a cycle: ${path.join(' -> ')}`, {
        fix: 'Remove one of these dependencies',
        terminal: true,
      });
    }
    for (const next of await ctx.observe(kind, ref, dependenciesOf, { use: 'wait' })) {
      if (!paths.has(keyOf(next))) paths.set(keyOf(next), { ref: next, path: [...path, keyOf(next)] });
    }
  }
}

function dependenciesOf(object: Resource<Dependent> | undefined): ObjectName[] {
  return (object?.spec.dependsOn ?? []).map(({ name, namespace }) => ({
    name,
    namespace: namespace || object?.metadata.namespace,
  }));
}
