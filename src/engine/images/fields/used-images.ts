import { posix } from 'node:path';
import { Failure } from '../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import { isRecord } from '../../../base/json.ts';
import { confinePath, isYamlPath } from '../../../base/paths.ts';
import { splitImage } from '../../../clients/oci/name.ts';
import { readYamlDocuments } from '../../../dialects/yaml.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../../render/kustomize/kustomization-file.ts';
import { referencesOfKustomization } from '../../render/kustomize/references.ts';
import { FileCache } from './file-cache.ts';

const MANIFEST_ROLES = new Set(['resource', 'component', 'patch', 'patchOrInline']);
const IMAGE_KEYS = new Set(['image', 'newName']);

interface ImageUsage {
  images: string[];
  /** The paths that the file refers to. Only meaningful if it is a kustomization. */
  references: string[];
}

export function kustomizationIn(tree: FileTree, path: string): string | undefined {
  return KUSTOMIZATION_FILE_NAMES.map((name) => confinePath(name, path)).find(
    (file) => tree.entry(file)?.type === 'file',
  );
}

/** Finds the images that a folder's build would hold, without running it. Remote bases are not fetched. */
export class UsedImages {
  readonly #cache = new FileCache(usageOf, ({ images, references }) => images.length + references.length);

  /** The image names, as written in the manifests. */
  async inFolder(tree: FileTree, folder: string, signal: AbortSignal): Promise<string[]> {
    const images = new Set<string>();
    const seen = new Set<string>();
    for (const next = new Set([folder]); next.size > 0; ) {
      const files = [...next].flatMap((path) => manifestsAt(tree, path)).filter((path) => !seen.has(path));
      next.clear();
      for (const [file, usage] of await this.#cache.getAll(tree, new Set(files), signal)) {
        seen.add(file);
        if (usage instanceof Failure) throw usage.wrap(file);
        for (const image of usage.images) images.add(image);
        const base = posix.dirname(file);
        if (kustomizationIn(tree, confinePath(base)) !== file) continue;
        for (const path of localPaths(usage.references, base)) next.add(path);
      }
    }
    return [...images];
  }
}

function manifestsAt(tree: FileTree, path: string): string[] {
  if (tree.entry(path)?.type !== 'directory') return [path];
  const kustomization = kustomizationIn(tree, path);
  return kustomization ? [kustomization] : [...filesIn(tree, path)].filter(isYamlPath);
}

function localPaths(references: readonly string[], base: string): string[] {
  return references.filter((text) => !/[:?\n]/.test(text)).map((text) => confinePath(text, base));
}

async function usageOf(bytes: Buffer): Promise<ImageUsage> {
  const images = new Set<string>();
  let first: unknown;
  for await (const document of readYamlDocuments(bytes)) {
    first ??= document;
    for (const image of imagesIn(document)) images.add(image);
  }
  const references = isRecord(first) ? referencesOfKustomization(first) : [];
  return structuredClone({
    images: [...images],
    references: references.filter(({ role }) => MANIFEST_ROLES.has(role)).map(({ value }) => value),
  });
}

function* imagesIn(data: unknown): Generator<string> {
  if (typeof data !== 'object' || data === null) return;
  for (const [key, value] of Object.entries(data)) {
    if (IMAGE_KEYS.has(key) && typeof value === 'string') yield splitImage(value).name;
    else yield* imagesIn(value);
  }
}
