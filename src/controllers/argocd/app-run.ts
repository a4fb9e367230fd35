import type { KubeObject } from '../../base/objects.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { ArgoApp } from './application.ts';
import type { FollowedImage } from './followed-image.ts';
import type { ChosenImage, ImageLocation } from './image-location.ts';
import type { ArgoSettings } from './settings.ts';
import type { UpdateResult } from './update-result.ts';

/** One run of one Application. */
export interface AppRun {
  object: KubeObject;
  app: ArgoApp;
  /** The ImageUpdater that supplied the config. Undefined if only the Application's annotations apply. */
  updater: ObjectId | undefined;
  settings: ArgoSettings;
  ctx: RunContext;
}

/** A write-back method. */
export interface ImageWriter<P extends ImageLocation> {
  /** Throws if there is nowhere to write the image. */
  locate(followed: FollowedImage): P;
  /** The tag at that location, if it can be read without a fetch. */
  currentTag?(location: P): string | undefined;
  write(targets: ReadonlyArray<P & ChosenImage>, tally: UpdateResult): Promise<void>;
  /** Called when the run ends, even if `write` wasn't called. */
  close?(): void;
}
