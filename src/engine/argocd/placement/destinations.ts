/** The two write-back methods, as placement sees them: where a source's images go, and what a write there would give. */
import { formatFieldPath } from '../../../base/field-path.ts';
import type { ImageVersion } from '../../images/fields/image-field.ts';
import type { RenderTarget } from '../../render/argocd/render-target.ts';
import { type SourceReader, withFiles } from '../../render/argocd/source-files.ts';
import { jsonReaderOf, withValue } from '../../yaml-edit/json-path.ts';
import type { ArgoApp, ArgoSource, SourceType } from '../application.ts';
import { draftCommit } from '../commit-draft.ts';
import {
  type GitPlace,
  isSameCheckout,
  locateInGit,
  sourceTypesOf,
  type WriteBackGitConfig,
} from '../git-destination.ts';
import { type ChosenImage, changeFor, type ImageLocation, type Place } from '../image-location.ts';

/** An Application with its files: all that Argo CD renders from. */
export interface DesiredState {
  target: RenderTarget;
  read: SourceReader;
}

export interface Preview extends DesiredState {
  /** The version that the write replaces. */
  before: Partial<ImageVersion>;
}

export interface Destination<P extends Place> {
  /** The types of source that it can serve, if not all. */
  types: readonly SourceType[] | undefined;
  placeFor(source: ArgoSource, type: SourceType, app: ArgoApp): P;
  /** The state after a write, which is not made. Undefined if the place has that version already. */
  preview(image: P & ImageLocation & ChosenImage, state: DesiredState): Promise<Preview | undefined>;
}

export const specDestination: Destination<Place> = {
  types: undefined,
  placeFor: (source, type) => ({ source, layout: type, document: formatFieldPath(source.at) }),
  async preview(image, { target, read }) {
    const change = changeFor(image, jsonReaderOf(image.source), target.app);
    if (!change) return undefined;
    const edited = change.assignments.reduce<unknown>(withValue, image.source) as ArgoSource;
    const sources = target.app.sources.map((source) => (source === image.source ? edited : source));
    return { target: { ...target, app: { ...target.app, sources } }, read, before: change.before };
  },
};

export function gitDestination(settings: {
  config: WriteBackGitConfig;
  argoNamespace: string;
}): Destination<GitPlace> {
  return {
    types: sourceTypesOf(settings.config),
    placeFor: (source, type, app) => locateInGit(source, type, { ...settings, app }),
    async preview(image, { target, read }) {
      const into = image.inGit?.source;
      if (!into) return { target, read, before: {} };
      const files = await read(into);
      const draft = await draftCommit(files.tree, target.app, [image], () => false);
      if (draft.problems[0]) throw draft.problems[0].failure;
      const [change] = draft.changes;
      if (!change) return undefined;
      const edited = withFiles(files, draft.files);
      return {
        target,
        read: async (source) => (isSameCheckout(source, into) ? edited : read(source)),
        before: change.before,
      };
    },
  };
}
