/** The commands that change an object: reconcile, suspend and resume. */

import type { Kind } from '../../api/kind.ts';
import { findKind } from '../../api/kinds.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { describe, Failure, messageOf } from '../../base/failure.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import {
  acknowledgesRequests,
  canSuspend,
  type ReconcileOptions,
  refTo,
  requestReconcile,
  setSuspended,
} from '../../inspect/cluster/actions.ts';
import type { Cause } from '../../inspect/cluster/cause.ts';
import { describeGaps, loadSnapshot } from '../../inspect/cluster/load.ts';
import { partyOf } from '../../inspect/cluster/snapshot.ts';
import { isStatic, type Summary, summarize } from '../../inspect/cluster/summary.ts';
import { untilConcluded } from '../../inspect/cluster/wait.ts';
import { generatedChartOf, generatorOf, referencesOf } from '../../inspect/references.ts';
import type { Party } from '../../runtime/access/decide.ts';
import type { SessionFlags } from '../flags.ts';
import { painterFor } from '../terminal.ts';
import { oneKind, oneName } from './kinds.ts';
import { markOf, oneLine, shortRevision } from './layout.ts';
import { withProgress } from './progress.ts';
import { note, print, printJson, requireObject, type Session, usage, withSession } from './session.ts';
import { causeLines } from './trace-format.ts';

const CHANGES_AT_ONCE = 8;

export interface ReconcileFlags extends SessionFlags, ReconcileOptions {
  withSource?: boolean;
}

export interface SuspendFlags extends SessionFlags {
  all?: boolean;
  wait?: boolean;
}

interface Result extends Party {
  /** Whether the command did what it was asked. */
  ok: boolean;
  message: string;
  summary?: Summary;
  cause?: Cause | undefined;
}

/** Prints each result as it comes or, with --json, all at the end. */
class Results {
  readonly #items: Result[] = [];
  readonly #json: boolean;

  constructor({ json = false }: SessionFlags) {
    this.#json = json;
  }

  add(result: Result): boolean {
    const { ok, message, cause } = result;
    this.#items.push(result);
    if (!ok) process.exitCode = 1;
    if (this.#json) return ok;
    const paint = painterFor(process.stdout);
    const mark = markOf(ok ? 'ready' : 'failed', paint);
    print([`${mark} ${paint('bold', oneLine(labelOf(result)))}: ${oneLine(shortRevision(message))}`]);
    if (cause && cause.chain.length > 1) print(['', ...causeLines(cause, { paint })]);
    return ok;
  }

  end(): void {
    if (this.#json) printJson({ items: this.#items });
  }
}

export async function runReconcile(words: string[], flags: ReconcileFlags): Promise<void> {
  const selection = oneKind(
    words,
    'reconcile',
    (kind) => acknowledgesRequests(kind) || kind.kind === 'ImageUpdater',
  );
  const { kind } = selection;
  const name = oneName(selection);
  if ((flags.force || flags.reset) && kind.kind !== 'HelmRelease')
    throw usage(`--force and --reset mean nothing to a ${kind.kind}`, 'Leave them out');
  const results = new Results(flags);
  await withSession(flags, async ({ kube, namespace }) => {
    const object = await requireObject(kube, refTo(kind, { namespace, name }));
    const sources = flags.withSource && !summarize(object).suspended ? await sourcesOf(object, kube) : [];
    for (const source of sources) {
      const result = await reconcile(source, kube).catch(unlessForbiddenSource);
      if (result && !results.add(result)) return;
    }
    results.add(await reconcile(object, kube, flags));
  });
  results.end();
}

/** What feeds an object, the furthest first. One that the user may not ask is noted and left out. */
async function sourcesOf(object: KubeObject, kube: KubeClient): Promise<KubeObject[]> {
  const found = new Map([[labelOf(refOf(object)), object]]);
  // The map grows as it is read.
  for (const user of found.values()) {
    for (const party of feeding(user)) {
      const kind = findKind(party.kind);
      if (!kind || found.has(labelOf(party))) continue;
      const source = await requireObject(kube, refTo(kind, party)).catch(unlessForbiddenSource);
      if (source) found.set(labelOf(party), source);
    }
  }
  return [...found.values()]
    .slice(1)
    .reverse()
    .filter((source) => !isStatic(source) && source.kind !== 'ExternalArtifact');
}

function feeding(object: KubeObject): Party[] {
  const chart = generatedChartOf(object) ?? generatorOf(object);
  const referred = referencesOf(object).filter(
    ({ bond, to }) => bond === 'source' || to.kind === 'ImageRepository',
  );
  return [...(chart ? [chart] : []), ...referred.map(({ to }) => to)];
}

function unlessForbiddenSource(error: unknown): undefined {
  if (!(error instanceof Failure) || error.reason !== 'Forbidden') throw error;
  note(`${error.message}, so it is left to its own interval`);
  return undefined;
}

async function reconcile(
  object: KubeObject,
  kube: KubeClient,
  options: ReconcileOptions = {},
): Promise<Result> {
  const party = partyOf(object);
  if (isStatic(object))
    return { ...party, ok: true, message: 'it holds only settings, so there is nothing to do' };
  if (summarize(object).suspended) {
    const fix = `Run: fairlead resume ${party.kind.toLowerCase()} ${party.name} -n ${party.namespace}`;
    return { ...party, ok: false, message: `it is suspended. ${fix}` };
  }
  const requested = await requestReconcile(kube, refOf(object), options);
  if (object.kind === 'ImageUpdater') return { ...party, ok: true, message: 'requested' };
  return withProgress(`waiting for ${labelOf(party)}`, (update) => outcomeOf(requested, kube, update));
}

async function outcomeOf(
  object: KubeObject,
  kube: KubeClient,
  update: (text: string) => void,
): Promise<Result> {
  const party = partyOf(object);
  let news = 'the controller has not answered';
  try {
    const { summary, cause } = await untilConcluded(kube, object, ({ message }) => {
      news = shortRevision(message);
      update(`waiting for ${labelOf(party)}: ${news}`);
    });
    const message = summary.suspended ? 'it was suspended meanwhile' : summary.message;
    return { ...party, ok: summary.state === 'ready', message, summary, cause };
  } catch (error) {
    if (!kube.signal.aborted) throw error;
    return { ...party, ok: false, message: `${messageOf(kube.signal.reason)}: ${news}` };
  }
}

export function runSuspend(words: string[], flags: SuspendFlags): Promise<void> {
  return changeEach(words, 'suspend', flags, async (ref, kube) => {
    const object = await setSuspended(kube, ref, true);
    return { ...partyOf(object), ok: true, message: 'suspended', summary: summarize(object) };
  });
}

export function runResume(words: string[], flags: SuspendFlags): Promise<void> {
  return changeEach(words, 'resume', flags, async (ref, kube, isOnly) => {
    const object = await setSuspended(kube, ref, false);
    const result = { ...partyOf(object), ok: true, message: 'resumed', summary: summarize(object) };
    // As in Flux, one object is waited for and several are not.
    if (!(flags.wait ?? isOnly) || isStatic(object)) return result;
    return async (update) => {
      const outcome = await outcomeOf(object, kube, update);
      return { ...outcome, message: `resumed; ${outcome.message}` };
    };
  });
}

/** A change may go on to a wait. All changes are made first, since one object may depend on a later one. */
type Wait = (update: (text: string) => void) => Promise<Result>;
type Change = (ref: ObjectRef, kube: KubeClient, isOnly: boolean) => Promise<Result | Wait>;

async function changeEach(words: string[], verb: string, flags: SuspendFlags, change: Change): Promise<void> {
  const { kind, names } = oneKind(words, verb, canSuspend);
  if (names.length > 0 === Boolean(flags.all))
    throw usage(`${verb} takes either names or --all`, 'Give one of the two');
  const results = new Results(flags);
  await withSession(flags, async (session) => {
    const { kube, namespace } = session;
    const chosen = flags.all ? await namesOf(kind, session) : [...new Set(names)];
    if (chosen.length === 0) note(`there is no ${kind.kind} in ${namespace}`);
    const changed = await mapLimited(chosen, CHANGES_AT_ONCE, (name) =>
      change(refTo(kind, { namespace, name }), kube, names.length === 1).catch((error: unknown): Result => {
        kube.signal.throwIfAborted();
        return {
          kind: kind.kind,
          namespace,
          name,
          ok: false,
          message: describe(error).replace(labelOf({ kind: kind.kind, namespace, name }), 'it'),
        };
      }),
    );
    for (const step of changed)
      results.add(typeof step === 'function' ? await withProgress('waiting for the controller', step) : step);
  });
  results.end();
}

async function namesOf(kind: Kind, { kube, namespace }: Session): Promise<string[]> {
  const { objects, coverage } = await loadSnapshot(kube, { types: [kind], namespaces: [namespace] });
  const [gap] = describeGaps(coverage);
  if (gap) throw new Failure('Forbidden', gap, { fix: 'Name a namespace of yours with -n' });
  return objects.map(({ metadata }) => metadata.name);
}
