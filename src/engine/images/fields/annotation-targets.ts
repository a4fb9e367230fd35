import { HelmRelease } from '../../../api/helm-release.ts';
import type { ImageRef } from '../../../api/image-policy.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { groupOf, type ObjectName } from '../../../base/objects.ts';
import { clampPath } from '../../../base/paths.ts';
import { isSameImage } from '../../../clients/oci/name.ts';
import { readYamlFile, type YamlPath } from '../../yaml-edit/yaml-file.ts';
import { FileCache } from './file-cache.ts';
import type { FieldValue } from './image-field.ts';
import { helmFieldsAt, helmValueFields, kustomizeImageFields, newEntryFields } from './policy-fields.ts';
import type { PolicyPattern } from './policy-selection.ts';
import {
  type AnnotatedManifest,
  countScalars,
  type DocumentOutline,
  outlinesOf,
  scalarAt,
} from './scan-file.ts';
import { kustomizationIn, UsedImages } from './used-images.ts';

const SPEC_IMAGES: YamlPath = ['spec', 'images'];
const IMAGES: YamlPath = ['images'];

export interface TargetRequest {
  tree: FileTree;
  /** The GitRepository that `tree` is a checkout of. */
  source: ObjectName;
  file: string;
  manifest: AnnotatedManifest;
  selector: PolicyPattern;
  image: ImageRef;
  signal: AbortSignal;
}

/** Where an image's tag is set. No fields means that the manifest doesn't use the image. */
export interface AnnotationTarget {
  file: string;
  outline: DocumentOutline;
  fields: FieldValue[];
}

/** Finds where an annotated Kustomization or HelmRelease takes an image's tag from. */
export class AnnotationTargetFinder {
  readonly #overlays = new FileCache(
    async (bytes) => outlinesOf(await readYamlFile(bytes)).slice(0, 1),
    countScalars,
  );
  readonly #used = new UsedImages();
  /** Cached because a pattern repeats the same lookup for each policy that it matches. */
  readonly #usedByTree = new WeakMap<FileTree, Map<string, Promise<string[]>>>();

  find(request: TargetRequest): Promise<AnnotationTarget> | AnnotationTarget {
    return isKind(HelmRelease, request.manifest) ? inHelmRelease(request) : this.#inKustomization(request);
  }

  async #inKustomization(request: TargetRequest): Promise<AnnotationTarget> {
    const { tree, file, manifest, selector, image } = request;
    if (selector.valuesPath) {
      throw new Failure('InvalidAnnotation', 'a path after # means nothing on a Kustomization', {
        fix: 'Remove it',
      });
    }
    const own = kustomizeImageFields(manifest, SPEC_IMAGES, image, selector.exact);
    if (own) return { file, outline: manifest, fields: own };

    const folder = buildFolderOf(request);
    const overlay = folder === undefined ? undefined : kustomizationIn(tree, folder);
    const [target, list] = overlay
      ? [{ file: overlay, outline: await this.#overlay(overlay, request) }, IMAGES]
      : [{ file, outline: manifest }, SPEC_IMAGES];
    const listed = kustomizeImageFields(target.outline, list, image, selector.exact);
    if (listed) return { ...target, fields: listed };

    const used = folder === undefined ? [] : await this.#usedIn(folder, request);
    const spellings = used.filter((name) => isSameImage(name, image.name));
    // An exactly named policy gets an entry anyway: the image may come from a remote base or repository.
    const names = spellings.length === 0 && selector.exact ? [image.name] : spellings;
    return { ...target, fields: names.flatMap((name) => newEntryFields(list, name, image)) };
  }

  async #overlay(file: string, { tree, signal }: TargetRequest): Promise<DocumentOutline> {
    const outlines = (await this.#overlays.getAll(tree, [file], signal)).get(file);
    if (outlines instanceof Failure) throw outlines.wrap(file);
    if (outlines?.[0]) return outlines[0];
    throw new Failure('UpdateFailed', `${file} holds no document`, {
      fix: 'List manifests under "resources:"',
    });
  }

  #usedIn(folder: string, { tree, signal }: TargetRequest): Promise<string[]> {
    const byFolder = getOrInsert(this.#usedByTree, tree, () => new Map());
    return getOrInsert(byFolder, folder, () => this.#used.inFolder(tree, folder, signal));
  }
}

export function checkAnnotatable(manifest: AnnotatedManifest): void {
  if (isKind(HelmRelease, manifest) || isKind(Kustomization, manifest)) return;
  throw new Failure('InvalidAnnotation', 'the annotation image-policies means nothing on this kind', {
    fix: "Move it to Flux's Kustomization or HelmRelease, or use a marker",
  });
}

function isKind({ group, kind }: { group: string; kind: string }, { object }: DocumentOutline): boolean {
  return object.kind === kind && groupOf(object.apiVersion) === group;
}

function inHelmRelease({ file, manifest, selector, image }: TargetRequest): AnnotationTarget {
  const fields = selector.valuesPath
    ? helmFieldsAt(manifest, selector.valuesPath, image)
    : helmValueFields(manifest, image);
  if (fields.length > 0 || !selector.exact) return { file, outline: manifest, fields };
  throw new Failure('ImageNotFound', `the values of this HelmRelease don't name ${image.name} with a tag`, {
    fix: `Name the value's path, as in ${selector.namespace}:${selector.name}#image.tag`,
  });
}

/** The folder that a Kustomization builds, if it builds this repository. */
function buildFolderOf({ manifest, source }: TargetRequest): string | undefined {
  const spec = (...path: string[]) => scalarAt(manifest, ['spec', ...path])?.value;
  // A manifest with no namespace gets one from its build, which we can't know: then the name decides.
  const namespace = spec('sourceRef', 'namespace') || manifest.object.namespace || source.namespace;
  const isOurs = spec('sourceRef', 'name') === source.name && namespace === source.namespace;
  return isOurs && spec('sourceRef', 'kind') === 'GitRepository' ? clampPath(spec('path') ?? '') : undefined;
}
