import { posix } from 'node:path';
import type { ImageOverrideSpec } from '../../../api/owner-fields.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { isRecord, listAt } from '../../../base/json.ts';
import { clampPath, confinePath } from '../../../base/paths.ts';
import { joinPath } from '../../artifacts/memory-tree.ts';
import { BuildFailure } from './failures.ts';
import {
  generatedKustomization,
  type KustomizationFile,
  kustomizationFilesIn,
  readKustomization,
} from './kustomization-file.ts';
import type { TreeLocation } from './location.ts';
import { isRemote } from './remote-address.ts';
import type { RecordingTree } from './source-reads.ts';
import type { BuildSpec } from './spec.ts';

/** The kustomization at `spec.path`, generated if there is none, with the spec merged into it. */
export async function rootKustomization(tree: RecordingTree, spec: BuildSpec): Promise<KustomizationFile> {
  const folder = { tree, path: clampPath(spec.path ?? '') };
  const type = tree.entry(folder.path)?.type;
  if (type !== 'directory') {
    const problem = type ? 'is a file, not a folder' : 'is not in the source';
    throw new BuildFailure(`spec.path ${JSON.stringify(spec.path)} ${problem}`, {
      reason: type ? 'BuildFailed' : 'ArtifactFailed',
      code: type ? undefined : 'NotInSource',
      fix: "Correct spec.path, or add the folder and check that the source's ignore rules keep it",
    });
  }
  const file =
    (await readKustomization(folder, { isRoot: true })) ??
    generatedKustomization(folder, { resources: [...manifestsUnder(folder)] });
  return { ...file, fields: merge(file, spec), placeOf: placesBeforeMerge(file) };
}

/** Yields each manifest, and each folder that has a kustomization file, relative to `root`. */
function* manifestsUnder(root: TreeLocation, relative = ''): Generator<string> {
  for (const name of root.tree.manifestsAndFolders(joinPath(root.path, relative))) {
    const path = joinPath(relative, name);
    const child = { ...root, path: joinPath(root.path, path) };
    const whole = root.tree.entry(child.path)?.type === 'file' || kustomizationFilesIn(child).length > 0;
    if (whole) yield `./${path}`;
    else yield* manifestsUnder(root, path);
  }
}

function placesBeforeMerge(file: KustomizationFile): KustomizationFile['placeOf'] {
  return (at: FieldPath) => {
    const [field = '', index] = at;
    const written = file.fields[field];
    const added = typeof index === 'number' && !(Array.isArray(written) && index < written.length);
    return added ? undefined : file.placeOf(at);
  };
}

function merge({ fields, folder, source }: KustomizationFile, spec: BuildSpec): Record<string, unknown> {
  // Flux does this so that kustomize accepts an empty file, and the annotations then reach any objects.
  const ownMetadata =
    source && listAt(fields.resources).length === 0 ? ['originAnnotations'] : fields.buildMetadata;
  const patches = (spec.patches ?? []).map(({ patch, target }) => ({ patch, target }));
  return {
    ...fields,
    namespace: spec.targetNamespace || fields.namespace,
    namePrefix: spec.namePrefix || fields.namePrefix,
    nameSuffix: spec.nameSuffix || fields.nameSuffix,
    patches: append(fields.patches, patches),
    components: append(fields.components, componentsOf(spec, folder)),
    images: mergeImages(fields.images ?? [], spec.images ?? []),
    buildMetadata: spec.buildMetadata?.length ? spec.buildMetadata : ownMetadata,
    // Flux keeps the order of the input, where the command line would sort.
    sortOptions: fields.sortOptions ?? { order: 'fifo' },
  };
}

/** A value that is not a list is returned unchanged, for kustomize to reject. */
function append(list: unknown, items: readonly unknown[]): unknown {
  const written = list ?? [];
  return Array.isArray(written) ? [...written, ...items] : written;
}

function componentsOf(spec: BuildSpec, { tree, path }: TreeLocation): string[] {
  return (spec.components ?? []).filter((component, index) => {
    if (isRemote(component) || posix.isAbsolute(component)) {
      throw new BuildFailure(`spec.components[${index}] is not a local, relative path`, {
        field: ['spec', 'components', index],
        fix: 'Name a folder relative to spec.path',
      });
    }
    return !spec.ignoreMissingComponents || tree.entry(confinePath(component, path)) !== undefined;
  });
}

function mergeImages(written: unknown, overrides: readonly ImageOverrideSpec[]): unknown {
  if (!Array.isArray(written)) return written;
  const images: unknown[] = written.map((image) => (isRecord(image) ? { ...image } : image));
  for (const { name, newName, newTag, digest } of overrides) {
    const image = images.filter(isRecord).find((candidate) => candidate.name === name);
    if (!image) images.push({ name, newName, newTag, digest });
    if (image && newName) image.newName = newName;
    if (image && (newTag || digest)) Object.assign(image, { newTag, digest });
  }
  return images;
}
