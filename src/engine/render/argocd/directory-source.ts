import { fingerprint } from '../../../base/digest.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import { textAt } from '../../../base/json.ts';
import { decodeText, YamlBatchParser } from '../../../dialects/yaml.ts';
import { nameMatcher } from '../../artifacts/glob.ts';
import { walkTree } from '../../artifacts/memory-tree.ts';
import { splitManifest } from '../helm/manifest.ts';
import { notRenderable, type RenderPlan } from './render-target.ts';
import type { ResolvedSource } from './resolve-source.ts';
import { alternativesOf, boundedTree } from './source-tree.ts';

/** Three times Argo CD's default. */
const MAX_MIB = 32;

export function planDirectorySource({ source, files, folder }: ResolvedSource): RenderPlan {
  const { recurse, include, exclude } = source.directory ?? {};
  const [isIncluded, isExcluded] = [matcherOf(include || '*'), matcherOf(exclude ?? '')];
  const tree = boundedTree(files.tree);
  // Argo CD follows a symlink to a file, but none to a folder.
  const isSkipped = (path: string) =>
    tree.entry(path)?.type === 'directory' && (!recurse || (tree.realPath?.(path) ?? path) !== path);
  const manifests = [...walkTree(tree, folder, isSkipped)].flatMap(([path, entry]) => {
    const relative = folder ? path.slice(folder.length + 1) : path;
    if (entry.type !== 'file' || !/\.(?:ya?ml|json|jsonnet)$/.test(path)) return [];
    if (isExcluded(relative) || !isIncluded(relative)) return [];
    if (path.endsWith('.jsonnet')) throw notRenderable(`Jsonnet, as in ${path}`, 'Use Helm or Kustomize');
    return [{ path, digest: entry.digest, size: entry.size }];
  });
  if (manifests.reduce((bytes, { size }) => bytes + size, 0) > MAX_MIB * 2 ** 20) {
    throw new Failure('LimitExceeded', `the folder holds more than ${MAX_MIB} MiB of manifests`, {
      fix: 'Split the Application',
    });
  }
  const run = async () => {
    const objects = [];
    const parser = new YamlBatchParser();
    for (const { path } of manifests)
      objects.push(await objectsIn(decodeText(await tree.read(path), path), path, parser));
    return objects.flat();
  };
  return { key: fingerprint(manifests), run };
}

/** Here `*` matches slashes too. */
function matcherOf(glob: string): (path: string) => boolean {
  const matchers = alternativesOf(glob).map(nameMatcher);
  return (path) => matchers.some((matches) => matches(path));
}

/** A file that doesn't look like a manifest is passed over, even if it is not YAML. */
async function objectsIn(text: string, path: string, parser: YamlBatchParser): Promise<unknown[]> {
  if (text.includes('+argocd:skip-file-rendering')) return [];
  const documents = await orFailure(() => splitManifest(text, parser));
  if (!(documents instanceof Failure)) return documents.filter((document) => textAt(document, 'kind'));
  if (['apiVersion:', 'kind:', 'metadata:'].every((word) => text.includes(word))) throw documents.wrap(path);
  return [];
}
