/** The commands that change an object: reconcile, suspend and resume. */

import { isSuspended } from '../../api/common-fields.ts';
import { findKind } from '../../api/kinds.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { describeError, Failure, usageError } from '../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { generatorOf } from '../../engine/apply/ownership/inputs.ts';
import {
  acknowledgesRequests,
  canSuspend,
  type ReconcileOptions,
  updatesImages,
} from '../../inspect/cluster/actions.ts';
import { type ListedType, loadSnapshot } from '../../inspect/cluster/load.ts';
import { isStatic } from '../../inspect/cluster/summary.ts';
import { generatedChartOf, knownReferencesOf } from '../../inspect/references.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { SessionFlags } from '../flags.ts';
import { printNote } from '../terminal.ts';
import { type CommandResult, type WaitForResult, withResults } from './command-result.ts';
import { type Controls, controlsFor } from './controls.ts';
import { allTypes, parseOneKind, parseOneObject } from './kind-arguments.ts';
import { withProgress } from './progress.ts';
import { type ClusterSession, listForbidden, requireObject } from './session.ts';

const MAX_CONCURRENT_CHANGES = 8;

export interface ReconcileFlags extends SessionFlags, ReconcileOptions {
  withSource?: boolean;
}

export interface SuspendFlags extends SessionFlags {
  all?: boolean;
  wait?: boolean;
}

export async function runReconcile(words: string[], flags: ReconcileFlags): Promise<void> {
  const { kind, name } = parseOneObject(words, 'reconcile', allTypes.filter(acknowledgesRequests));
  if ((flags.force || flags.reset) && kind.kind !== 'HelmRelease')
    throw usageError(`--force and --reset mean nothing to a ${kind.kind}`, 'Leave them out');
  if (flags.withSource && updatesImages(kind))
    throw usageError(
      `--with-source means nothing to an ${kind.kind}, whose registries and Git are read at each check`,
      'Leave it out',
    );
  await withResults(flags, async (session, report) => {
    const { kube, namespace } = session;
    const object = await requireObject(kube, refTo(kind, { namespace, name }));
    const controls = await controlsFor(kind, session);
    const reconcile = async (one: KubeObject, options?: ReconcileOptions) =>
      resultOf(await controls.reconcile(one, options), `waiting for ${formatRef(refOf(one))}`);
    const sources = flags.withSource && !isSuspended(object) ? await sourcesOf(object, kube) : [];
    for (const source of sources) {
      const result = await reconcile(source).catch(skipForbiddenSource);
      if (result) report(result);
      if (result?.ok === false) return;
    }
    report(await reconcile(object, flags));
  });
}

async function resultOf(step: CommandResult | WaitForResult, waiting: string): Promise<CommandResult> {
  return typeof step === 'function' ? withProgress(waiting, step) : step;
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

export function runSuspend(words: string[], flags: SuspendFlags): Promise<void> {
  return changeEach(words, 'suspend', flags, (ref, controls) => controls.suspend(ref));
}

export function runResume(words: string[], flags: SuspendFlags): Promise<void> {
  // As in Flux, one object is waited for and several are not.
  return changeEach(words, 'resume', flags, (ref, controls, isOnly) =>
    controls.resume(ref, flags.wait ?? isOnly),
  );
}

/** All changes come before any wait: an object may depend on a later one. */
type RequestedChange = (
  ref: ObjectRef,
  controls: Controls,
  isOnly: boolean,
) => Promise<CommandResult | WaitForResult>;

async function changeEach(
  words: string[],
  verb: string,
  flags: SuspendFlags,
  change: RequestedChange,
): Promise<void> {
  const { kind, names } = parseOneKind(words, verb, allTypes.filter(canSuspend));
  if (names.length > 0 === Boolean(flags.all))
    throw usageError(`${verb} takes either names or --all`, 'Give one of the two');
  await withResults(flags, async (session, report) => {
    const { kube, namespace } = session;
    const controls = await controlsFor(kind, session);
    const all = flags.all ? await objectsOf(kind, session) : [];
    const chosen = [...new Set(names), ...all.filter(controls.takes).map(({ metadata }) => metadata.name)];
    if (chosen.length === 0)
      printNote(
        `there is no ${kind.kind} in ${namespace}${all.length > 0 ? ' whose images are followed' : ''}`,
      );
    const changed = await mapLimited(chosen, MAX_CONCURRENT_CHANGES, (name) => {
      const id = { kind: kind.kind, namespace, name };
      return change(refTo(kind, id), controls, names.length === 1).catch((error: unknown) => {
        kube.signal.throwIfAborted();
        return { ...id, ok: false, message: describeError(error).replace(formatRef(id), 'it') };
      });
    });
    for (const step of changed) report(await resultOf(step, 'waiting for the controller'));
  });
}

async function objectsOf(
  kind: ListedType,
  { kube, namespace }: ClusterSession,
): Promise<readonly KubeObject[]> {
  const { objects, coverage } = await loadSnapshot(kube, { types: [kind], namespaces: [namespace] });
  if (coverage.forbidden.length > 0) throw listForbidden(coverage);
  return objects;
}
