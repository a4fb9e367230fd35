/** What can be learnt of one source of an Application: its type, its layers, and the images that it renders. */
import { Failure } from '../../../base/failure.ts';
import { type RenderedImages, renderedImages } from '../../render/argocd/render-source.ts';
import type { RenderTarget } from '../../render/argocd/render-target.ts';
import { type ResolvedSource, resolveSource } from '../../render/argocd/resolve-source.ts';
import type { SourceReader } from '../../render/argocd/source-files.ts';
import type { ArgoSource } from '../application.ts';
import { type Layers, layersOf, sourceLayers } from './layers.ts';

export interface SourceView {
  source: ArgoSource;
  /** Undefined if neither the spec, the files nor Argo CD say. It is never guessed: a wrong block breaks the source. */
  type: string | undefined;
  layers: Layers;
  /** The Failure says why it can't be rendered. */
  render: RenderedImages | Failure;
}

/** A source as its spec alone shows it. */
export function viewOfSpec(source: ArgoSource, why: Failure): SourceView {
  return {
    source,
    type: source.type,
    layers: { all: sourceLayers(source, source.type), isComplete: false },
    render: why,
  };
}

export async function viewSource(
  target: RenderTarget,
  source: ArgoSource,
  read: SourceReader,
): Promise<SourceView> {
  const resolved = await orFailure(resolveSource(target, source, read));
  if (resolved instanceof Failure) return viewOfSpec(source, resolved);
  const type = typeOf(source, resolved);
  const [layers, render] = await Promise.all([
    layersOf(target, source, type, { resolved, read }),
    type === resolved.type
      ? orFailure(renderedImages(target, source, read))
      : new Failure(
          'NotRendered',
          `Argo CD reports the type ${type}, but the files suggest ${resolved.type}`,
        ),
  ]);
  return { source, type, layers, render };
}

/**
 * The files are fresher than Argo CD's status. But only Argo CD knows that a plugin has claimed a folder, that a tool
 * is turned off, or what is behind a link or a submodule in a folder that looks plain.
 */
function typeOf({ type: reported }: ArgoSource, { type: found }: ResolvedSource): string {
  const knowsMore = reported === 'Plugin' || reported === 'Directory' || found === 'Directory';
  return reported && knowsMore && found !== 'Plugin' ? reported : found;
}

export async function orFailure<T>(promise: Promise<T>): Promise<T | Failure> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

export function imagesOf({ render }: SourceView): readonly string[] {
  return render instanceof Failure ? [] : render.images;
}
