/** Finds the write that gives one source an image's chosen version. */
import { Failure } from '../../../base/failure.ts';
import { formatVersion } from '../../images/fields/image-field.ts';
import { manifestTargetFor, type Spelling } from '../../images/fields/manifest-targets.ts';
import type { Place } from '../image-location.ts';
import { byLayers } from './by-layers.ts';
import { byRender } from './by-render.ts';
import { whyListIsLost } from './helm-keys.ts';
import { valuesIn, whyIgnored, whyListIsShared, winnerOf } from './precedence.ts';
import { isAtVersion } from './render-change.ts';
import type { Facts, PlacedImage, SourceTrial } from './trial.ts';

export async function placeInSource<P extends Place>(trial: SourceTrial<P>): Promise<PlacedImage<P>> {
  const { view, wanted, destination, target } = trial;
  const place = destination.placeFor(view.source, view.type, target.app);
  const others = trial.neighbours;
  const at = (spelling: Spelling) => ({
    ...wanted,
    ...place,
    field: manifestTargetFor(place.layout, wanted.followed, others, spelling),
  });
  const values = valuesIn(view.layers.all, wanted.followed, others);
  const winner = winnerOf(values)?.version;
  const facts: Facts<P> = {
    at,
    ignored: whyIgnored(at({}), view, others, target),
    harm: whyListIsLost(at({}), view) ?? whyListIsShared(at({}), trial.views),
    name: values.findLast(({ name }) => name)?.name,
    isInDocument: values.some(({ layer }) => layer.layout === place.layout),
    layersAgree: winner && isAtVersion(`:${formatVersion(winner)}`, wanted),
  };
  const canRender = !(view.render instanceof Failure) && (!place.inGit || place.inGit.source);
  return canRender ? byRender(trial, facts) : byLayers(trial, facts);
}
