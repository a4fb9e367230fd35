import { posix } from 'node:path';
import { Kustomization } from '../../../api/kustomization.ts';
import { isRecord, listAt, textAt, valueAt } from '../../../base/json.ts';
import { groupOf } from '../../../base/objects.ts';
import { isWithin, isYamlPath, normalizePath } from '../../../base/paths.ts';
import { joinPath, parentOf, walkTree } from '../../../engine/artifacts/memory-tree.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../../../engine/render/kustomize/kustomization-file.ts';
import type { Checkout } from './checkout.ts';

/** A folder that a cluster syncs from. */
export interface EntryPoint {
  path: string;
  /** Flux was bootstrapped onto this folder, so it leads to everything that the cluster runs. */
  bootstrapped: boolean;
}

type Manifests = ReadonlyMap<string, readonly Record<string, unknown>[]>;

/**
 * The folders that Flux was bootstrapped onto or, if there are none, the folders of manifests that nothing
 * else in the checkout refers to.
 */
export async function findEntryPoints(checkout: Checkout): Promise<EntryPoint[]> {
  const manifests = await readManifests(checkout);
  const bootstrapped = bootstrappedFolders(manifests, checkout);
  const paths = bootstrapped.length > 0 ? bootstrapped : unreferencedFolders(manifests);
  return [...new Set(paths)].sort().map((path) => ({ path, bootstrapped: bootstrapped.length > 0 }));
}

export function entryPointAt(checkout: Checkout, path: string): EntryPoint {
  return { path, bootstrapped: checkout.tree.entry(joinPath(path, BOOTSTRAP_FILE)) !== undefined };
}

export const BOOTSTRAP_FOLDER = 'flux-system';
const BOOTSTRAP_FILE = `${BOOTSTRAP_FOLDER}/gotk-sync.yaml`;

async function readManifests(checkout: Checkout): Promise<Manifests> {
  const isSkipped = (path: string) =>
    /(?:^|\/)(?:\.[^/]*|node_modules)$/.test(path) ||
    checkout.tree.entry(joinPath(path, 'Chart.yaml')) !== undefined;
  const manifests = new Map<string, Record<string, unknown>[]>();
  for (const [path, { type }] of walkTree(checkout.tree, '', isSkipped)) {
    if (type !== 'file' || !isYamlPath(path)) continue;
    const documents = (await checkout.documentsOf(path)).filter(isRecord);
    // A manifest that doesn't parse must still lead to a build, which reports it.
    const isBroken =
      documents.length === 0 && /^apiVersion: .*\r?\nkind: /m.test(String(await checkout.tree.read(path)));
    manifests.set(path, isBroken ? [{ apiVersion: '', kind: '', metadata: {} }] : documents);
  }
  return manifests;
}

function isFluxKustomization({ apiVersion, kind }: Record<string, unknown>): boolean {
  return kind === Kustomization.kind && groupOf(String(apiVersion)) === Kustomization.group;
}

export function isKustomizationFile(path: string): boolean {
  return KUSTOMIZATION_FILE_NAMES.includes(posix.basename(path));
}

function bootstrappedFolders(manifests: Manifests, checkout: Checkout): string[] {
  return [...manifests].flatMap(([file, documents]) => {
    const syncs = documents.flatMap(syncsIn);
    if (syncs.length === 0)
      return `/${file}`.endsWith(`/${BOOTSTRAP_FILE}`) ? [parentOf(parentOf(file))] : [];
    return syncs.flatMap(({ path, kind }) => {
      // CI may publish a subfolder as an OCI artifact, or to a bucket.
      const bases = ['OCIRepository', 'Bucket'].includes(kind) ? foldersAbove(file).toReversed() : [''];
      const folders = bases.map((base) => joinPath(base, normalizePath(path)));
      return folders.find((folder) => checkout.tree.entry(folder)) ?? [];
    });
  });
}

/** The path that a document has a cluster sync, and the kind of its source. */
function syncsIn(document: unknown): { path: string; kind: string }[] {
  if (!isRecord(document)) return [];
  const { kind, spec } = document;
  if (kind === 'ResourceSet') return listAt(spec, 'resources').flatMap(syncsIn);
  const isOwnSync = isFluxKustomization(document) && valueAt(document, 'metadata', 'name') === 'flux-system';
  // A patch for this Kustomization has the same name, but no path.
  const path = valueAt(spec, 'path');
  if (isOwnSync) return typeof path === 'string' ? [{ path, kind: textAt(spec, 'sourceRef', 'kind') }] : [];
  // The Flux Operator is told what to sync by a FluxInstance, or by the values of its chart, which may be a file.
  const values = kind === 'HelmRelease' ? valueAt(spec, 'values') : kind === undefined && document;
  const sync = valueAt(kind === 'FluxInstance' ? spec : valueAt(values, 'instance'), 'sync');
  return textAt(sync, 'path') ? [{ path: textAt(sync, 'path'), kind: textAt(sync, 'kind') }] : [];
}

/** The files and folders that a document refers to. Only complete enough to find entry points. */
export function pathsReferencedBy(file: string, document: Record<string, unknown>): string[] {
  if (isKustomizationFile(file)) {
    const entries = [
      'resources',
      'bases',
      'components',
      'generators',
      'transformers',
      'patchesStrategicMerge',
      'patches',
    ];
    return entries
      .flatMap((field) => listAt(document, field))
      .flatMap((entry) => (isRecord(entry) ? (entry.path ?? []) : entry))
      .map((path) => normalizePath(String(path ?? ''), parentOf(file)));
  }
  if (!isFluxKustomization(document)) return [];
  const path = normalizePath(String(valueAt(document, 'spec', 'path') ?? ''));
  // A root path more likely belongs to another repository than to this one.
  if (path === '' || isWithin(file, path)) return [];
  const components = listAt(document, 'spec', 'components');
  return [path, ...components.map((component) => normalizePath(String(component), path))];
}

export function foldersAbove(path: string): string[] {
  return path === '' ? [] : [parentOf(path), ...foldersAbove(parentOf(path))];
}

function unreferencedFolders(manifests: Manifests): string[] {
  const named = new Set(
    [...manifests].flatMap(([file, documents]) => documents.flatMap((it) => pathsReferencedBy(file, it))),
  );
  const kustomized = new Set([...manifests.keys()].filter(isKustomizationFile).map(parentOf));
  const isCovered = (path: string) =>
    named.has(path) || foldersAbove(path).some((folder) => named.has(folder) && !kustomized.has(folder));
  const isManifest = (file: string) =>
    manifests.get(file)?.some((it) => 'apiVersion' in it && 'metadata' in it);

  const overlays = [...manifests]
    .filter(([file, [document]]) => isKustomizationFile(file) && document?.kind !== 'Component')
    .map(([file]) => parentOf(file))
    .filter((folder) => !isCovered(folder));
  const loose = [...manifests.keys()].filter(
    (file) =>
      isManifest(file) && !isCovered(file) && !foldersAbove(file).some((folder) => kustomized.has(folder)),
  );
  // A folder of plain manifests includes its subfolders, unless that would fail or build something twice.
  const nonManifests = [...manifests].filter(
    ([file, documents]) => documents.length > 0 && !isManifest(file) && !isKustomizationFile(file),
  );
  const blocked = new Set(
    [...named, ...nonManifests.map(([file]) => file)]
      .filter((path) => !overlays.some((it) => isWithin(path, it)))
      .flatMap(foldersAbove),
  );
  const plain = [...new Set(loose.map(parentOf))];
  const isIncludedByParent = (folder: string) =>
    foldersAbove(folder).some((above) => plain.includes(above) && !blocked.has(above));
  return [...plain, ...overlays].filter((folder) => !isIncludedByParent(folder));
}
