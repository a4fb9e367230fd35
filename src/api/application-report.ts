/** Argo CD owns an Application's status, so the state of its image updates is kept in an object beside it. */
import { z } from 'zod';
import { withFix } from '../base/failure.ts';
import type { KubeObject } from '../base/objects.ts';
import { conditions } from './conditions.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { anyObject, choice, flag, int64, integer, list, object, text, time } from './fields.ts';
import { parseResource } from './parse.ts';
import { ageColumn, readyColumns } from './status.ts';

export const IMAGE_PHASES = [
  'Pending',
  'Current',
  'Skipped',
  'WouldUpdate',
  'Proposed',
  'Deploying',
  'Failed',
] as const;
export type ImagePhase = (typeof IMAGE_PHASES)[number];

/** The reason of an Application's event when it is Ready again after a fault. */
export const RECOVERED = 'Recovered';

/** The reasons of an Application's Warnings that are no faults, so that no `Recovered` follows them. */
export const CHOICE_WARNINGS = ['TagPassedOver', 'RollingBack', 'FutureBuildTime'] as const;

/** In the order in which a check takes them. */
export const UPDATE_STEPS = ['Choose', 'Place', 'Write'] as const;
export type UpdateStep = (typeof UPDATE_STEPS)[number];

const grant = object('The Grant that the fix asks for.', {
  apiVersion: text('Its API version.'),
  kind: text('Its kind.'),
  metadata: object('Where it belongs.', {
    name: text('Its name.'),
    namespace: text('Its namespace.').optional(),
  }),
  spec: anyObject('What it grants.').optional(),
});

const fault = z.object({
  reason: text('The cause, as one CamelCase word for programs.'),
  message: text('The cause, for people.'),
  fix: text('What to do about it.').optional(),
  grant: grant.optional(),
  step: choice(UPDATE_STEPS, 'How far the check had come.'),
});
export type Fault = z.infer<typeof fault>;

const write = object('The last write of this image.', {
  version: text('What was written, as tag or tag@digest.'),
  location: text('Where it was written.'),
  time: time('When it was written.'),
  commit: text('The commit that holds it, for a write to Git.').optional(),
  attempts: integer('How many writes in a row this version has needed.').optional(),
  undoneBy: text('Who keeps changing it back. While this is set, it is not written again.').optional(),
  inputs: text('A digest of what must change for the count to start again.').optional(),
});
export type ImageWrite = z.infer<typeof write>;

const rollout = object('How far Argo CD has come with the last version that was written or found.', {
  version: text('That version.'),
  time: time('When it was written or found.'),
  was: text('The version before it.').optional(),
  commit: text('The commit that Fairlead pushed.').optional(),
  refresh: choice(['Due', 'Requested', 'Done'], 'For a version in Git, the state of the refresh.').optional(),
  priorComparison: text('A digest of the revisions that Argo CD had compared before the push.').optional(),
  priorHealth: text("The Application's health, if it has been bad since before that time.").optional(),
  hasOverlapped: flag('Whether its Pods have been seen beside older ones, as in a rolling update.'),
  syncError: text('Why the sync that Argo CD is retrying failed.').optional(),
  hasRun: flag('Whether it has been seen running since that time.'),
  isAnnounced: flag('Whether ImagesUpdated has been sent for this version, also for an earlier write of it.'),
});
export type ImageRollout = z.infer<typeof rollout>;

const image = z.object({
  name: text("How messages name it: the alias, or else the image's name."),
  image: text("The image's name, with no tag."),
  phase: choice(IMAGE_PHASES, 'What became of the chosen version. Only Current says that it runs.'),
  current: text('The versions that Argo CD reports as running, separated by commas.').optional(),
  chosen: text('The version that it should be at, as tag or tag@digest.').optional(),
  passedOver: list(
    'The best tags that rank above the chosen one.',
    z.object({ tag: text('The tag.'), why: text('Why it was not chosen.') }),
  ).optional(),
  location: text('Where the version is set.').optional(),
  message: text("What the phase alone doesn't say, such as a pull request's address.").optional(),
  faults: list('What keeps this image from being updated, or from running.', fault).optional(),
  write: write.optional(),
  rollout: rollout.optional(),
});
export type ImageStatus = z.infer<typeof image>;

export const ApplicationReport = defineKind({
  group: 'fairlead.dev',
  version: 'v1',
  kind: 'ApplicationReport',
  plural: 'applicationreports',
  columns: [ageColumn, ...readyColumns],
  spec: object(
    'The state of the image updates of the Argo CD Application of this name. Fairlead creates it, and takes no right from it.',
    {},
  ),
  status: object('What the last check of the Application found.', {
    conditions: conditions.optional(),
    observedSettings: text(
      "A digest of the Application's spec, labels and settings at that check.",
    ).optional(),
    handledRequests: list(
      'The values of reconcile.fluxcd.io/requestedAt that the Application and this report had at that check.',
      z.string(),
    ).optional(),
    updater: object('The ImageUpdater that supplied the settings.', {
      namespace: text('Its namespace.'),
      name: text('Its name.'),
      generation: int64('Its generation at that check.').optional(),
      version: text('A digest of its generation, suspension and reconcile request at that check.'),
    }).optional(),
    suspendedBy: choice(
      ['Application', 'ApplicationReport', 'ImageUpdater'],
      'The kind of the object whose annotation fairlead.dev/suspend stops the checks.',
    ).optional(),
    standbyFor: text(
      'The Deployment of Argo CD Image Updater, as namespace/name, to which the updates are left.',
    ).optional(),
    dryRun: flag('Whether updates are only reported, and never written.'),
    faults: list("The faults that aren't one image's.", fault).optional(),
    images: list('The followed images.', image).optional(),
    imagesOmitted: integer('How many more images are followed than fit in the list.').optional(),
  }),
});
export type ApplicationReport = ResourceOf<typeof ApplicationReport>;
export type ReportStatus = ApplicationReport['status'];

/** False for the report of an earlier Application of the same name. */
export function isReportOf(report: KubeObject, application: KubeObject): boolean {
  return report.metadata.ownerReferences?.some(({ uid }) => uid === application.metadata.uid) ?? false;
}

/** What a report says of this Application. Undefined if it says nothing, or is another's. */
export function reportStatusOf(
  report: KubeObject | undefined,
  application: KubeObject,
): ReportStatus | undefined {
  if (!report || !isReportOf(report, application)) return undefined;
  const { status } = parseResource(ApplicationReport, { ...report, spec: {} });
  return status.observedSettings === undefined ? undefined : status;
}

/** All faults, the Application's own first. The message of an image's fault starts with the image's name. */
export function faultsOf({ faults = [], images = [] }: Pick<ReportStatus, 'faults' | 'images'>): Fault[] {
  const named = images.flatMap(({ name, faults: own = [] }) =>
    own.map((one) => ({ ...one, message: `${name}: ${one.message}` })),
  );
  return [...faults, ...named];
}

/** Whether an image that is in use doesn't run at its chosen version. */
export function isBehind({ images = [] }: ReportStatus): boolean {
  return images.some(({ phase }) => phase !== 'Current' && phase !== 'Skipped');
}

export function describeFault({ message, fix }: Fault): string {
  return withFix(message, fix);
}
