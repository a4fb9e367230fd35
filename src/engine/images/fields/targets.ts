import { HelmRelease } from '../../../api/helm-release.ts';
import type { ImageRef } from '../../../api/image-policy.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { groupOf, type ObjectName } from '../../../base/objects.ts';
import { clamp } from '../../../base/paths.ts';
import { readYaml, type YamlPath } from '../../yaml-edit/yaml-file.ts';
import { FileCache } from './file-cache.ts';
import { isSameImage, listedPlaces, namedPlaces, newEntryPlaces, type Place, valuePlaces } from './places.ts';
import { type Annotated, type Outline, outlinesOf, scalarAt, scalarsIn } from './scan.ts';
import type { Selector } from './selection.ts';
import { kustomizationIn, UsedImages } from './used-images.ts';

const SPEC_IMAGES: YamlPath = ['spec', 'images'];
const IMAGES: YamlPath = ['images'];

export interface TargetRequest {
  tree: FileTree;
  /** The GitRepository that `tree` is a checkout of. */
  source: ObjectName;
  file: string;
  manifest: Annotated;
  selector: Selector;
  image: ImageRef;
  signal: AbortSignal;
}

/** Where an image's tag is kept. With no places, the manifest doesn't use the image. */
export interface Target {
  file: string;
  outline: Outline;
  places: Place[];
}

/** Finds where an annotated Kustomization or HelmRelease takes an image's tag from. */
export class Targets {
  readonly #overlays = new FileCache(
    async (bytes) => outlinesOf(await readYaml(bytes)).slice(0, 1),
    scalarsIn,
  );
  readonly #used = new UsedImages();
  /** A pattern asks the same of one tree for each policy that it matches. */
  readonly #usedByTree = new WeakMap<FileTree, Map<string, Promise<string[]>>>();

  find(request: TargetRequest): Promise<Target> | Target {
    return isA(HelmRelease, request.manifest) ? inHelmRelease(request) : this.#inKustomization(request);
  }

  async #inKustomization(request: TargetRequest): Promise<Target> {
    const { tree, file, manifest, selector, image } = request;
    if (selector.within) {
      throw new Failure('InvalidAnnotation', 'a place after # means nothing on a Kustomization', {
        fix: 'Remove it',
      });
    }
    const own = listedPlaces(manifest, SPEC_IMAGES, image, selector.exact);
    if (own) return { file, outline: manifest, places: own };

    const folder = folderBuilt(request);
    const overlay = folder === undefined ? undefined : kustomizationIn(tree, folder);
    const [target, list] = overlay
      ? [{ file: overlay, outline: await this.#overlay(overlay, request) }, IMAGES]
      : [{ file, outline: manifest }, SPEC_IMAGES];
    const listed = listedPlaces(target.outline, list, image, selector.exact);
    if (listed) return { ...target, places: listed };

    const used = folder === undefined ? [] : await this.#usedIn(folder, request);
    const spellings = used.filter((name) => isSameImage(name, image));
    // A policy named outright is trusted: the image may come from a remote base or another repository.
    const names = spellings.length === 0 && selector.exact ? [image.name] : spellings;
    return { ...target, places: names.flatMap((name) => newEntryPlaces(list, name, image)) };
  }

  async #overlay(file: string, { tree, signal }: TargetRequest): Promise<Outline> {
    const outlines = (await this.#overlays.all(tree, [file], signal)).get(file);
    if (outlines instanceof Failure) throw outlines.within(file);
    if (outlines?.[0]) return outlines[0];
    throw new Failure('UpdateFailed', `${file} holds no document`, {
      fix: 'List manifests under "resources:"',
    });
  }

  #usedIn(folder: string, { tree, signal }: TargetRequest): Promise<string[]> {
    const byFolder = this.#usedByTree.get(tree) ?? new Map<string, Promise<string[]>>();
    const used = byFolder.get(folder) ?? this.#used.in(tree, folder, signal);
    this.#usedByTree.set(tree, byFolder.set(folder, used));
    return used;
  }
}

export function checkAnnotatable(manifest: Annotated): void {
  if (isA(HelmRelease, manifest) || isA(Kustomization, manifest)) return;
  throw new Failure('InvalidAnnotation', 'the annotation image-policies means nothing on this kind', {
    fix: "Move it to Flux's Kustomization or HelmRelease, or use a marker",
  });
}

function isA({ group, kind }: { group: string; kind: string }, { object }: Outline): boolean {
  return object.kind === kind && groupOf(object.apiVersion) === group;
}

function inHelmRelease({ file, manifest, selector, image }: TargetRequest): Target {
  const places = selector.within
    ? namedPlaces(manifest, selector.within, image)
    : valuePlaces(manifest, image);
  if (places.length > 0 || !selector.exact) return { file, outline: manifest, places };
  throw new Failure('ImageNotFound', `the values of this HelmRelease don't name ${image.name} with a tag`, {
    fix: `Name the place, as in ${selector.namespace}:${selector.name}#image.tag`,
  });
}

/** The folder that a Kustomization builds, if it builds this repository. */
function folderBuilt({ manifest, source }: TargetRequest): string | undefined {
  const spec = (...path: string[]) => scalarAt(manifest, ['spec', ...path])?.value;
  // A manifest with no namespace gets one from its build, which we can't know: then the name decides.
  const namespace = spec('sourceRef', 'namespace') || manifest.object.namespace || source.namespace;
  const isOurs = spec('sourceRef', 'name') === source.name && namespace === source.namespace;
  return isOurs && spec('sourceRef', 'kind') === 'GitRepository' ? clamp(spec('path') ?? '') : undefined;
}
