import type { KubeObject } from '../../base/objects.ts';
import type { Party } from '../../runtime/access/decide.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { App } from './application.ts';
import type { FollowedImage } from './followed-image.ts';
import type { Choice, Placed } from './placement.ts';
import type { ArgoSettings } from './settings.ts';
import type { Tally } from './tally.ts';

/** One run of one Application. */
export interface AppRun {
  object: KubeObject;
  app: App;
  /** The ImageUpdater that wrote the instructions, unless they are the Application's annotations. */
  author: Party | undefined;
  settings: ArgoSettings;
  ctx: RunContext;
}

/** One way to write back. */
export interface Writer<P extends Placed> {
  /** Throws if the image has no place. */
  place(followed: FollowedImage): P;
  /** The tag in that place, where it can be told without a fetch. */
  held?(placed: P): string | undefined;
  write(targets: ReadonlyArray<P & Choice>, tally: Tally): Promise<void>;
  /** The run is over, whether or not it came to write. */
  close?(): void;
}
