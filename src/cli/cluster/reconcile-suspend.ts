/** The commands that change an object: reconcile, suspend and resume. */

import { isSuspended } from '../../api/common-fields.ts';
import type { Kind } from '../../api/define-kind.ts';
import { findKind } from '../../api/kinds.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { describeError, Failure, messageOf, usageError, withFix } from '../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { generatorOf } from '../../engine/apply/ownership/inputs.ts';
import {
  acknowledgesRequests,
  canSuspend,
  type ReconcileOptions,
  requestReconcile,
  setSuspended,
} from '../../inspect/cluster/actions.ts';
import { loadSnapshot } from '../../inspect/cluster/load.ts';
import { type RootCause, resumeAdvice } from '../../inspect/cluster/root-cause.ts';
import { objectIdOf } from '../../inspect/cluster/snapshot.ts';
import { isStatic, type ObjectSummary, summarize } from '../../inspect/cluster/summary.ts';
import { waitForReconcile } from '../../inspect/cluster/wait.ts';
import { generatedChartOf, knownReferencesOf } from '../../inspect/references.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { SessionFlags } from '../flags.ts';
import { paint, printJson, printLines, printNote } from '../terminal.ts';
import { oneLine, shortRevision, stateIcon } from './format.ts';
import { parseOneKind, parseOneObject } from './kind-arguments.ts';
import { withProgress } from './progress.ts';
import { type ClusterSession, listForbidden, requireObject, withSession } from './session.ts';
import { causeLines } from './trace-format.ts';

const MAX_CONCURRENT_CHANGES = 8;

export interface ReconcileFlags extends SessionFlags, ReconcileOptions {
  withSource?: boolean;
}

export interface SuspendFlags extends SessionFlags {
  all?: boolean;
  wait?: boolean;
}

interface CommandResult extends ObjectId {
  /** Whether the command did what it was asked. */
  ok: boolean;
  message: string;
  summary?: ObjectSummary;
  cause?: RootCause | undefined;
}

/** Prints each result that `task` reports immediately or, with --json, all at the end. */
async function withResults(
  flags: SessionFlags,
  task: (session: ClusterSession, report: (result: CommandResult) => void) => Promise<void>,
): Promise<void> {
  const items: CommandResult[] = [];
  const report = (result: CommandResult) => {
    items.push(result);
    if (!result.ok) process.exitCode = 1;
    if (!flags.json) printResult(result);
  };
  await withSession(flags, (session) => task(session, report));
  if (flags.json) printJson({ items });
}

function printResult({ ok, message, cause, ...ref }: CommandResult): void {
  const icon = stateIcon(ok ? 'ready' : 'failed');
  printLines([`${icon} ${paint('bold', oneLine(formatRef(ref)))}: ${oneLine(shortRevision(message))}`]);
  if (cause && cause.chain.length > 1) printLines(['', ...causeLines(cause)]);
}

export async function runReconcile(words: string[], flags: ReconcileFlags): Promise<void> {
  const canReconcile = (kind: Kind) => acknowledgesRequests(kind) || kind.kind === 'ImageUpdater';
  const { kind, name } = parseOneObject(words, 'reconcile', canReconcile);
  if ((flags.force || flags.reset) && kind.kind !== 'HelmRelease')
    throw usageError(`--force and --reset mean nothing to a ${kind.kind}`, 'Leave them out');
  await withResults(flags, async ({ kube, namespace }, report) => {
    const object = await requireObject(kube, refTo(kind, { namespace, name }));
    const sources = flags.withSource && !isSuspended(object) ? await sourcesOf(object, kube) : [];
    for (const source of sources) {
      const result = await reconcile(source, kube).catch(skipForbiddenSource);
      if (result) report(result);
      if (result?.ok === false) return;
    }
    report(await reconcile(object, kube, flags));
  });
}

/** An object's transitive sources, furthest upstream first. A forbidden one is skipped with a note. */
async function sourcesOf(object: KubeObject, kube: KubeClient): Promise<KubeObject[]> {
  const found = new Map([[formatRef(refOf(object)), object]]);
  // The loop also visits the entries that it adds.
  for (const user of found.values()) {
    for (const ref of directSourcesOf(user)) {
      const kind = findKind(ref.kind);
      if (!kind || found.has(formatRef(ref))) continue;
      const source = await requireObject(kube, refTo(kind, ref)).catch(skipForbiddenSource);
      if (source) found.set(formatRef(ref), source);
    }
  }
  return [...found.values()]
    .slice(1)
    .reverse()
    .filter((source) => !isStatic(source) && source.kind !== 'ExternalArtifact');
}

function directSourcesOf(object: KubeObject): ObjectId[] {
  const chart = generatedChartOf(object) ?? generatorOf(object);
  const referred = knownReferencesOf(object).filter(
    ({ type, to }) => type === 'source' || to.kind === 'ImageRepository',
  );
  return [...(chart ? [chart] : []), ...referred.map(({ to }) => to)];
}

function skipForbiddenSource(error: unknown): undefined {
  if (!(error instanceof Failure) || error.reason !== 'Forbidden') throw error;
  printNote(`${error.message}, so it is left to its own interval`);
  return undefined;
}

async function reconcile(
  object: KubeObject,
  kube: KubeClient,
  options: ReconcileOptions = {},
): Promise<CommandResult> {
  const ref = objectIdOf(object);
  if (isStatic(object))
    return { ...ref, ok: true, message: 'it holds only settings, so there is nothing to do' };
  if (isSuspended(object))
    return { ...ref, ok: false, message: withFix('it is suspended', resumeAdvice(ref)) };
  const requested = await requestReconcile(kube, refOf(object), options);
  if (object.kind === 'ImageUpdater') return { ...ref, ok: true, message: 'requested' };
  return withProgress(`waiting for ${formatRef(ref)}`, (update) => waitForResult(requested, kube, update));
}

async function waitForResult(
  object: KubeObject,
  kube: KubeClient,
  update: (text: string) => void,
): Promise<CommandResult> {
  const ref = objectIdOf(object);
  let lastMessage = 'the controller has not answered';
  try {
    const { summary, cause } = await waitForReconcile(kube, object, ({ message }) => {
      lastMessage = shortRevision(message);
      update(`waiting for ${formatRef(ref)}: ${lastMessage}`);
    });
    const message = summary.suspended ? 'it was suspended meanwhile' : summary.message;
    return { ...ref, ok: summary.state === 'ready', message, summary, cause };
  } catch (error) {
    if (!kube.signal.aborted) throw error;
    return { ...ref, ok: false, message: `${messageOf(kube.signal.reason)}: ${lastMessage}` };
  }
}

export function runSuspend(words: string[], flags: SuspendFlags): Promise<void> {
  return changeEach(words, 'suspend', flags, async (ref, kube) => {
    const object = await setSuspended(kube, ref, true);
    return { ...objectIdOf(object), ok: true, message: 'suspended', summary: summarize(object) };
  });
}

export function runResume(words: string[], flags: SuspendFlags): Promise<void> {
  return changeEach(words, 'resume', flags, async (ref, kube, isOnly) => {
    const object = await setSuspended(kube, ref, false);
    const result = { ...objectIdOf(object), ok: true, message: 'resumed', summary: summarize(object) };
    // As in Flux, one object is waited for and several are not.
    if (!(flags.wait ?? isOnly) || isStatic(object)) return result;
    return async (update) => {
      const outcome = await waitForResult(object, kube, update);
      return { ...outcome, message: `resumed; ${outcome.message}` };
    };
  });
}

/** A change may return a wait. All changes come before any wait: an object may depend on a later one. */
type WaitForResult = (update: (text: string) => void) => Promise<CommandResult>;
type RequestedChange = (
  ref: ObjectRef,
  kube: KubeClient,
  isOnly: boolean,
) => Promise<CommandResult | WaitForResult>;

async function changeEach(
  words: string[],
  verb: string,
  flags: SuspendFlags,
  change: RequestedChange,
): Promise<void> {
  const { kind, names } = parseOneKind(words, verb, canSuspend);
  if (names.length > 0 === Boolean(flags.all))
    throw usageError(`${verb} takes either names or --all`, 'Give one of the two');
  await withResults(flags, async (session, report) => {
    const { kube, namespace } = session;
    const chosen = flags.all ? await namesOf(kind, session) : [...new Set(names)];
    if (chosen.length === 0) printNote(`there is no ${kind.kind} in ${namespace}`);
    const changed = await mapLimited(chosen, MAX_CONCURRENT_CHANGES, (name) => {
      const id = { kind: kind.kind, namespace, name };
      return change(refTo(kind, id), kube, names.length === 1).catch((error: unknown) => {
        kube.signal.throwIfAborted();
        return { ...id, ok: false, message: describeError(error).replace(formatRef(id), 'it') };
      });
    });
    for (const step of changed)
      report(typeof step === 'function' ? await withProgress('waiting for the controller', step) : step);
  });
}

async function namesOf(kind: Kind, { kube, namespace }: ClusterSession): Promise<string[]> {
  const { objects, coverage } = await loadSnapshot(kube, { types: [kind], namespaces: [namespace] });
  if (coverage.forbidden.length > 0) throw listForbidden(coverage);
  return objects.map(({ metadata }) => metadata.name);
}
