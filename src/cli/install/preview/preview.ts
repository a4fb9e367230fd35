/** `install --dry-run`: what the controllers would do first to the objects that are there. */
import { isSuspended } from '../../../api/common-fields.ts';
import { REVERTED } from '../../../api/conditions.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { withTempDir } from '../../../base/temp-dir.ts';
import { compareText, pluralize } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { isOwner } from '../../../engine/apply/ownership/inputs.ts';
import { storedCondition } from '../../../runtime/status.ts';
import { withProgress } from '../../cluster/progress.ts';
import { interruptible } from '../../terminal.ts';
import type { Instance } from '../instance.ts';
import type { InstallReport } from '../report.ts';
import { type Prediction, predictionFor } from './changes.ts';
import { Rehearsal, type Rehearsed } from './rehearsal.ts';

/** With these, the controller has looked at the release and decided to leave it as it is. */
const LEFT_AS_FAILED = ['RetriesExceeded', 'MissingRollbackTarget'];

/** `objects` are those of our kinds that the instance would handle. */
export async function previewTakeover(
  kube: KubeClient,
  instance: Instance,
  objects: readonly KubeObject[],
  report: InstallReport,
): Promise<void> {
  const owners = objects.filter(isOwner);
  if (owners.length === 0) return;
  const rehearsal = new Rehearsal(kube.config, instance);
  const task = (signal: AbortSignal) =>
    withTempDir('preview', (folder) => rehearsal.run(owners, folder, signal));
  await withProgress('fetching the sources and comparing them with the cluster', () => interruptible(task));

  const changes = [...rehearsal.writes].flatMap(
    ([entry, writer]) => predictionFor(entry, writer, rehearsal.secrets) ?? [],
  );
  const byName = new Map(owners.map((owner) => [formatRef(refOf(owner)), owner]));
  for (const [name, { object }] of rehearsal.objects) if (isOwner(object)) byName.set(name, object);
  const unknown: Prediction[] = [];
  for (const [name, owner] of byName) {
    const [ref, rehearsed] = [refOf(owner), rehearsal.objects.get(name)];
    changes.push(...(rehearsed?.skipped ?? []).map((skipped) => ({ ref, ...skipped })));
    const reason = rehearsal.unlisted.get(owner.kind) ?? whyUnjudged(rehearsed);
    if (reason && !isSuspended(owner)) unknown.push({ ref, action: 'unknown', reason });
  }
  const sorted = (all: Prediction[]) =>
    all.toSorted((a, b) => compareText(formatRef(a.ref), formatRef(b.ref)));
  report.takeover([...sorted(changes), ...sorted(unknown)], summaryOf(changes, unknown.length, byName.size));
}

function whyUnjudged(rehearsed: Rehearsed | undefined): string | undefined {
  if (!rehearsed?.isDone) return 'its run did not finish in time';
  const { result, error } = rehearsed;
  // A finalizer that has run leaves the status as it was.
  if (error || !result || (result.metadata.deletionTimestamp && !result.metadata.finalizers?.length))
    return error;
  const [ready, stalled, pruned] = ['Ready', 'Stalled', 'Pruned'].map((type) =>
    storedCondition(result, type),
  );
  if (pruned?.status === 'False') return pruned.message;
  if (ready?.status === 'True' || ready?.reason === REVERTED) return undefined;
  if (LEFT_AS_FAILED.includes(stalled?.reason ?? '')) return undefined;
  return ready?.message ?? 'it has no result';
}

function summaryOf(changes: readonly Prediction[], unknown: number, owners: number): string {
  const changed = new Set(changes.map(({ ref }) => formatRef(ref))).size;
  const effect = changed === 0 ? 'change nothing' : `act on ${pluralize(changed, 'object')}`;
  const all = pluralize(owners, 'Kustomization or HelmRelease', 'Kustomizations and HelmReleases');
  if (unknown === 0) return `Taking over ${all} would ${effect}.`;
  return `Of ${all}, ${unknown} could not be judged. Apart from that, the takeover would ${effect}.`;
}
