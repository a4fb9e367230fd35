/** The input and the result of placing one image in one source. */
import type { Failure } from '../../../base/failure.ts';
import type { Spelling } from '../../images/fields/manifest-targets.ts';
import type { FollowedImage } from '../followed-image.ts';
import type { ChosenImage, ImageLocation, Place } from '../image-location.ts';
import type { TypedView } from './choose-sources.ts';
import type { DesiredState, Destination } from './destinations.ts';
import type { SourceView } from './source-view.ts';

export interface WantedImage extends ChosenImage {
  /** It is known to be in the desired state already, so it needs no render. */
  isSettled?: boolean;
  /** An override held this version before, so that it runs doesn't show that it will stay. */
  wasOverridden?: boolean;
}

export type PlacedImage<P extends Place> = P &
  ImageLocation &
  ChosenImage & {
    needsWrite: boolean;
    /** The place itself has the version, or will have it. Otherwise another layer gives it. */
    isInPlace: boolean;
    /** A render showed that the Application deploys the version. */
    rendered: boolean;
    /** If it needs a write, the tags that the desired state was found to give the image. */
    tagsBefore: readonly string[];
  };

export interface SourceTrial<P extends Place> extends DesiredState {
  destination: Destination<P>;
  view: TypedView;
  views: readonly SourceView[];
  wanted: WantedImage;
  others: readonly WantedImage[];
  /** Every other entry of the image list, also one that has no chosen version. */
  neighbours: readonly FollowedImage[];
  foreign: readonly string[];
}

/** What the layers show. */
export interface Facts<P extends Place> {
  at(spelling: Spelling): P & ImageLocation & ChosenImage;
  /** Why a write wouldn't count. */
  ignored: Failure | undefined;
  /** What it would break that no image shows. */
  harm: Failure | undefined;
  /** The name beside the version. */
  name: string | undefined;
  isInDocument: boolean;
  /** Whether they give the chosen version. Undefined if they give none. */
  layersAgree: boolean | undefined;
}
