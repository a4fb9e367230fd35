/** Turns what a check found into a report's status, and keeps from the last one what is still true. */
import {
  describeFault,
  type Fault,
  faultsOf,
  type ImagePhase,
  type ImageStatus,
  type ReportStatus,
  UPDATE_STEPS,
  type UpdateStep,
} from '../../api/application-report.ts';
import { conditionOf } from '../../api/conditions.ts';
import { timestamp } from '../../base/objects.ts';
import { compareText, pluralize, shortList } from '../../base/text.ts';
import type { ConditionState } from '../../runtime/status.ts';

/** One image, as the steps of a check fill it in. */
export interface ImageState extends Omit<ImageStatus, 'phase' | 'faults'> {
  phase?: ImagePhase | undefined;
}

export interface FoundFault extends Fault {
  /** The name of the image. Undefined for a fault of the whole Application. */
  image: string | undefined;
  /** A retry may end it. */
  isPassing: boolean;
}

export interface Findings {
  images: readonly ImageState[];
  faults: readonly FoundFault[];
}

/** The step that a check of these images has come to. */
export function stepOf(images: readonly ImageState[]): UpdateStep {
  if (images.some(({ chosen, location }) => chosen && location)) return 'Write';
  return images.some(({ chosen }) => chosen) ? 'Place' : 'Choose';
}

/** `isSameSettings`: whether `previous` was found under the settings of this check, and so can still be true. */
export function mergeFindings(
  found: Findings,
  previous: ReportStatus | undefined,
  isSameSettings: boolean,
): Pick<ReportStatus, 'images' | 'faults'> {
  const earlier = isSameSettings ? previous : undefined;
  const general = found.faults.filter(({ image }) => image === undefined);
  const wasStopped = ({ name, phase }: ImageState) =>
    !phase && found.faults.some(({ image = name, isPassing }) => image === name && isPassing);
  const images = found.images.map((state): ImageStatus => {
    const own = found.faults.filter(({ image }) => image === state.name);
    const before = earlier?.images?.find(({ name }) => name === state.name);
    const kept = wasStopped(state) ? before : undefined;
    // What followed from another version says nothing of this one.
    const isSameChoice = !state.chosen || state.chosen === kept?.chosen;
    const faults = joined(
      own,
      kept?.faults?.filter(({ step }) => isSameChoice && isBefore(state, step)),
    );
    return {
      ...state,
      chosen: state.chosen ?? kept?.chosen,
      passedOver: state.chosen ? state.passedOver : (state.passedOver ?? kept?.passedOver),
      location: state.location ?? kept?.location,
      message: state.message ?? (isSameChoice ? kept?.message : undefined),
      phase: faults ? 'Failed' : (state.phase ?? (general.length > 0 ? 'Failed' : 'Pending')),
      faults,
    };
  });
  const unreached = earlier?.faults?.filter(
    (fault) =>
      !general.some(({ reason }) => reason === fault.reason) &&
      isUnreached(fault, earlier.images ?? [], found.images.filter(wasStopped)),
  );
  return { images, faults: joined(general, unreached) };
}

/** Whether every image that an Application's fault held up has now been stopped at an earlier step. */
function isUnreached(
  { step }: Fault,
  before: readonly ImageStatus[],
  stopped: readonly ImageState[],
): boolean {
  const heldUp = before.filter((image) => image.phase === 'Failed' && !isBefore(image, step));
  return (
    heldUp.length > 0 &&
    heldUp.every(({ name }) => stopped.some((state) => state.name === name && isBefore(state, step)))
  );
}

function isBefore(image: ImageState, step: UpdateStep): boolean {
  return UPDATE_STEPS.indexOf(stepOf([image])) < UPDATE_STEPS.indexOf(step);
}

/** Sorted, since steps end in any order. */
function joined(found: readonly FoundFault[], unreached: readonly Fault[] = []): Fault[] | undefined {
  const own = found.map(({ image: _image, isPassing: _isPassing, ...fault }): Fault => fault);
  const all = [...own.sort((a, b) => compareText(a.message, b.message)), ...unreached];
  return all.length > 0 ? all : undefined;
}

/** The phases that Ready's message names, the least settled first. */
const unsettledPhases = [
  { phase: 'Deploying', status: 'Unknown', reason: 'Progressing', says: 'Waiting for Argo CD to run' },
  { phase: 'Pending', status: 'Unknown', reason: 'Progressing', says: 'Waiting for Argo CD to report on' },
  { phase: 'Proposed', status: 'True', reason: 'Proposed', says: 'Proposed' },
  { phase: 'WouldUpdate', status: 'True', reason: 'WouldUpdate', says: 'Dry run: would update' },
] as const;

function readinessOf(status: ReportStatus): ConditionState {
  const { suspendedBy, images = [] } = status;
  if (suspendedBy) {
    const message = `Image updates are suspended by the annotation fairlead.dev/suspend on the ${suspendedBy}`;
    return { status: 'Unknown', reason: 'Suspended', message };
  }
  if (status.standbyFor) {
    const message = `Fairlead stands by while Argo CD Image Updater runs. Have the Deployment ${status.standbyFor} scaled to zero`;
    return { status: 'Unknown', reason: 'StandingBy', message };
  }
  const faults = faultsOf(status);
  if (faults[0])
    return {
      status: 'False',
      reason: faults[0].reason,
      message: shortList(faults.map(describeFault), 3, '; '),
    };
  const namesIn = (phase: ImagePhase) =>
    images.filter((one) => one.phase === phase).map(({ name, chosen }) => [name, chosen].join(' ').trim());
  const unsettled = unsettledPhases.filter(({ phase }) => namesIn(phase).length > 0);
  const [current, skipped] = [namesIn('Current'), namesIn('Skipped')];
  const message = [
    ...unsettled.map(({ phase, says }) => `${says} ${shortList(namesIn(phase))}`),
    current.length > 0 && `Running ${shortList(current)}`,
    skipped.length > 0 && `Not in use: ${shortList(skipped)}`,
  ];
  return {
    status: unsettled[0]?.status ?? 'True',
    reason: unsettled[0]?.reason ?? 'Succeeded',
    message: message.filter(Boolean).join('. ') || `Following ${pluralize(images.length, 'image')}`,
  };
}

/** The status with the Ready condition that sums it up. */
export function withReady(status: ReportStatus, previous: ReportStatus | undefined): ReportStatus {
  const [ready, before] = [readinessOf(status), conditionOf(previous, 'Ready')];
  const lastTransitionTime = before?.status === ready.status ? before.lastTransitionTime : timestamp();
  return { ...status, conditions: [{ type: 'Ready', ...ready, lastTransitionTime }] };
}
