/** `install --dry-run`: what the controllers would do first to the objects that are there. */
import { isSuspended } from '../../../api/common-fields.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { withTempDir } from '../../../base/temp-dir.ts';
import { compareText, pluralize } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { isOwner } from '../../../engine/apply/ownership/inputs.ts';
import { withProgress } from '../../cluster/progress.ts';
import { interruptible } from '../../terminal.ts';
import type { Instance } from '../instance.ts';
import type { InstallReport } from '../report.ts';
import { type Prediction, predictionFor } from './changes.ts';
import { Rehearsal } from './rehearsal.ts';
import { unjudgedAmong } from './unjudged.ts';

/** The kinds whose controllers would push or send something, and so don't run, by what a summary calls their work. */
const NOT_REHEARSED = {
  'image updates': ['ImageRepository', 'ImageUpdateAutomation', 'ImageUpdater'],
  notifications: ['Alert', 'Receiver'],
};

/** `objects` are those of our kinds that the instance would handle. Says whether all of them would stay as they are. */
export async function previewTakeover(
  kube: KubeClient,
  instance: Instance,
  objects: readonly KubeObject[],
  report: InstallReport,
): Promise<boolean> {
  const owners = objects.filter(isOwner);
  if (owners.length === 0) return true;
  const rehearsal = new Rehearsal(kube.config, instance);
  const task = (signal: AbortSignal) =>
    withTempDir('preview', (folder) => rehearsal.run(owners, folder, signal));
  await withProgress('fetching the sources and comparing them with the cluster', () => interruptible(task));

  const changes = [
    ...[...rehearsal.writes].flatMap(
      ([entry, writer]) => predictionFor(entry, writer, rehearsal.secrets) ?? [],
    ),
    ...[...rehearsal.objects.values()].flatMap(({ object, skipped }) =>
      skipped.map((one) => ({ ref: refOf(object), ...one })),
    ),
  ];
  const unknown = unjudgedAmong(objects, rehearsal);
  const rehearsed = [...rehearsal.objects.values()].map(({ object }) => object).filter(isOwner);
  const ownerCount = new Set([...owners, ...rehearsed].map((owner) => formatRef(refOf(owner)))).size;
  const sorted = (all: Prediction[]) =>
    all.toSorted((a, b) => compareText(formatRef(a.ref), formatRef(b.ref)));
  const summary = [summaryOf(changes, unknown, ownerCount), ...leftOut(objects)].join(' ');
  report.takeover([...sorted(changes), ...sorted(unknown)], summary);
  return changes.length + unknown.length === 0;
}

export function summaryOf(
  changes: readonly Prediction[],
  unknown: readonly Prediction[],
  owners: number,
): string {
  const changed = new Set(changes.map(({ ref }) => formatRef(ref))).size;
  const acts = `act on ${pluralize(changed, 'object')}`;
  const all = pluralize(owners, 'Kustomization or HelmRelease', 'Kustomizations and HelmReleases');
  if (unknown.length === 0) return `Taking over ${all} would ${changed === 0 ? 'change nothing' : acts}.`;
  const doubt = `${pluralize(unknown.length, 'object')} could not be judged`;
  if (changed === 0)
    return `${doubt}, so the preview can't tell whether taking over ${all} would change anything.`;
  return `Taking over ${all} would ${acts}, and maybe more, since ${doubt}.`;
}

function leftOut(objects: readonly KubeObject[]): string[] {
  const kinds = new Set(objects.filter((object) => !isSuspended(object)).map(({ kind }) => kind));
  const work = Object.entries(NOT_REHEARSED).flatMap(([name, its]) =>
    its.some((kind) => kinds.has(kind)) ? name : [],
  );
  return work.length > 0 ? [`The preview leaves out ${work.join(' and ')}.`] : [];
}
