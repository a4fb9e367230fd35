import { type EventSource, namespacePatternOf } from '../../../api/alert.ts';
import { Grant } from '../../../api/grant.ts';
import { asFailure, Failure, unlessInvalid } from '../../../base/failure.ts';
import { matchesPattern, type Patterns } from '../../../dialects/patterns.ts';
import { allowedWithoutGrant } from '../../../runtime/access/decide.ts';
import type { RunContext } from '../../../runtime/context.ts';

/** Why each unusable event source can deliver nothing. The others keep working. */
export async function sourceFailures(sources: readonly EventSource[], watched: Patterns, ctx: RunContext) {
  const failures: Failure[] = [];
  for (const source of sources) {
    const pattern = namespacePatternOf(source);
    const check = pattern ? checkPattern(source, pattern, ctx) : checkNamespace(source, watched, ctx);
    await check.catch((error: unknown) => failures.push(asFailure(error, 'AccessDenied')));
  }
  return failures;
}

async function checkNamespace(source: EventSource, watched: Patterns, ctx: RunContext): Promise<void> {
  const { namespace } = await ctx.access(source, { use: 'status' });
  if (watched.matches(namespace)) return;
  const message = `the instance that handles this Alert sees no events of ${namespace}`;
  throw new Failure('SourceNotWatched', message, { fix: 'Put an Alert in that namespace' });
}

/** Each event is decided when it is sent, so a pattern fails only if no namespace at all lets its events through. */
async function checkPattern(source: EventSource, pattern: string, ctx: RunContext): Promise<void> {
  const { kind, name } = source;
  const request = { from: ctx.self, to: { kind, name, namespace: pattern }, use: 'status' } as const;
  // `validate` reports an invalid pattern.
  const matchesOwn = unlessInvalid(() => matchesPattern(pattern, ctx.self.namespace));
  if (matchesOwn !== false || allowedWithoutGrant(request, ctx.tenancy)) return;
  for (const namespace of new Set(await ctx.observeAll(Grant, namespaceOf))) {
    if (!matchesPattern(pattern, namespace)) continue;
    if ((await ctx.decide({ kind, name, namespace }, { use: 'status' })).allowed) return;
  }
  const message = `no namespace that matches ${pattern} lets ${ctx.self.namespace} see the events of ${kind} ${name}`;
  throw new Failure('AccessDenied', message, {
    fix: `Ask the owners of those namespaces for a Grant with access: status on ${kind} ${name}`,
  });
}

const namespaceOf = ({ metadata }: Grant) => metadata.namespace;
