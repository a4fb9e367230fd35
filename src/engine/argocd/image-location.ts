import type { Failure } from '../../base/failure.ts';
import { formatVersion, type ImageVersion, type ScalarReader } from '../images/fields/image-field.ts';
import type { FieldLayout, ManifestTarget } from '../images/fields/manifest-targets.ts';
import type { Assignment } from '../yaml-edit/set-value.ts';
import { type ArgoApp, type ArgoSource, runningImagesNamed } from './application.ts';
import type { FollowedImage } from './followed-image.ts';

/** A document that can hold the images of one source. */
export interface Place {
  source: ArgoSource;
  layout: FieldLayout;
  /** Names the part of the Application, or the file. */
  document: string;
  /** Set for a file. `source` is the one whose checkout would have it, if any has. */
  inGit?: { path: string; source: ArgoSource | undefined };
}

/** An image, and where it is written. */
export interface ImageLocation extends Place {
  followed: FollowedImage;
  field: ManifestTarget;
  /** Why no render has shown that a value here takes effect. */
  notRendered?: Failure;
}

/** An image, and the version that it should be at. */
export interface ChosenImage {
  followed: FollowedImage;
  version: ImageVersion;
  /** Costs registry requests, so it is called only if the template uses labels. */
  labels(): Promise<Readonly<Record<string, string>>>;
}

export function describeLocation({ field, document }: ImageLocation): string {
  return `${field.id} in ${document}`;
}

export interface ImageChange extends ImageLocation, ChosenImage {
  before: Partial<ImageVersion>;
  assignments: Assignment[];
}

/** What must be set for a document to name the chosen version; undefined if nothing. */
export function changeFor<Target extends ImageLocation & ChosenImage>(
  target: Target,
  get: ScalarReader,
  app: ArgoApp,
): (Target & ImageChange) | undefined {
  const { field, version, followed } = target;
  const assignments = field.assign(get, version).filter(({ path, value }) => get(path) !== String(value));
  if (assignments.length === 0) return undefined;
  const current = field.read(get);
  const copies = runningImagesNamed(app, followed.image.name);
  const running = copies.find(({ tag = '' }) => followed.admits(tag)) ?? copies[0] ?? {};
  return { ...target, assignments, before: formatVersion(current) ? current : running };
}

/** Whether every running copy of the image is at the chosen version. */
export function isRunning({ followed, version }: ChosenImage, app: ArgoApp): boolean {
  const running = runningImagesNamed(app, followed.image.name);
  return (
    running.length > 0 &&
    running.every(({ tag, digest }) => (version.digest ? digest === version.digest : tag === version.tag))
  );
}
