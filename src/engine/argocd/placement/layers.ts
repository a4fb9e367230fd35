/** The documents that can set a source's images, in the order in which Argo CD lets them override each other. */
import { posix } from 'node:path';
import { Failure, unlessThrows } from '../../../base/failure.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { valueAt } from '../../../base/json.ts';
import { isTag, splitImage } from '../../../clients/oci/name.ts';
import { parseFirstDocument, valuesParser } from '../../../dialects/yaml-values.ts';
import { type FieldLayout, overrideLists } from '../../images/fields/manifest-targets.ts';
import { kustomizationIn } from '../../images/fields/used-images.ts';
import type { RenderTarget } from '../../render/argocd/render-target.ts';
import { type ResolvedSource, readSmallFile } from '../../render/argocd/resolve-source.ts';
import type { SourceReader } from '../../render/argocd/source-files.ts';
import { fileParametersOf, valueFilesOf } from '../../render/argocd/value-files.ts';
import type { ArgoSource } from '../application.ts';

export interface Layer {
  /** As messages name it. */
  name: string;
  layout: FieldLayout;
  content: unknown;
  /** The file that holds it, and the source whose repository has that file. Undefined for the Application itself. */
  file?: { path: string; source: ArgoSource };
  /** It is a part of a source's spec, or of a file that overrides the spec. */
  isInSource: boolean;
}

export interface Layers {
  /** The lowest first. */
  all: readonly Layer[];
  /** False if files couldn't be read, so that only the layers of the spec are known. */
  isComplete: boolean;
}

interface SourceAccess {
  resolved: ResolvedSource;
  read: SourceReader;
}

export async function layersOf(
  target: RenderTarget,
  source: ArgoSource,
  type: string | undefined,
  access: SourceAccess,
): Promise<Layers> {
  const inSource = sourceLayers(source, type, access.resolved);
  try {
    const [below, above] = await Promise.all([
      fileLayers(target, source, type, access),
      type === 'Helm' ? fileParameterLayers(target, source, access) : [],
    ]);
    return { all: [...below, ...inSource, ...above], isComplete: true };
  } catch (error) {
    if (error instanceof Failure) return { all: inSource, isComplete: false };
    throw error;
  }
}

/** Those of the spec, or of the files that override it. */
export function sourceLayers(
  source: ArgoSource,
  type: string | undefined,
  resolved?: ResolvedSource,
): Layer[] {
  const merged = resolved?.source ?? source;
  const layerAt = (at: readonly [string, string], layout: FieldLayout, content: unknown): Layer => {
    // Merging is by JSON merge patch, so the last file that has a key decides, also if it has null there.
    const path = resolved?.overrideFiles.findLast(
      ({ content }) => valueAt(content, at[0]) === null || valueAt(content, ...at) !== undefined,
    )?.path;
    const name = path ? `${at.join('.')} in ${path}` : formatFieldPath([...source.at, ...at]);
    return { name, layout, content, file: path ? { path, source } : undefined, isInSource: true };
  };
  if (type === 'Kustomize' || type === 'Plugin') return [layerAt(overrideLists[type], type, merged)];
  if (type !== 'Helm') return [];
  const { valuesObject, values } = merged.helm ?? {};
  const inline = valuesObject
    ? layerAt(['helm', 'valuesObject'], 'values', valuesObject)
    : layerAt(['helm', 'values'], 'values', typeof values === 'string' ? parsed(values) : undefined);
  return [inline, layerAt(overrideLists.Helm, 'Helm', merged)];
}

async function fileLayers(
  target: RenderTarget,
  source: ArgoSource,
  type: string | undefined,
  { resolved, read }: SourceAccess,
): Promise<Layer[]> {
  const { folder, files: own } = resolved;
  const parser = valuesParser();
  const layerIn = async (file: { path: string; source: ArgoSource }, layout: FieldLayout): Promise<Layer> => {
    const { tree } = await read(file.source);
    const content =
      tree.entry(file.path)?.type === 'file'
        ? parsed(await readSmallFile(tree, file.path), parser)
        : undefined;
    const name = file.source.chart ? `${file.path} of the chart ${file.source.chart}` : file.path;
    return { name, layout, content, file, isInSource: false };
  };
  if (type === 'Kustomize') {
    const path = kustomizationIn(own.tree, folder);
    return path ? [await layerIn({ path, source }, 'kustomization')] : [];
  }
  if (type !== 'Helm') return [];
  const files = [
    { path: posix.join(folder, 'values.yaml'), source },
    ...(await valueFilesOf(target, resolved, read)),
  ];
  return Promise.all(files.map(({ path, source }) => layerIn({ path, source }, 'values')));
}

/** Helm applies these last. Each is shown as a parameter whose value is the file's text. */
async function fileParameterLayers(
  target: RenderTarget,
  source: ArgoSource,
  { resolved, read }: SourceAccess,
): Promise<Layer[]> {
  const parameters = await Promise.all(
    (await fileParametersOf(target, resolved, read)).map(async ({ name, file }) => {
      const text = 'tree' in file ? (await readSmallFile(file.tree, file.path)).toString().trim() : '';
      return { name, value: isTag(splitImage(`:${text}`).tag ?? '') ? text : 'a file' };
    }),
  );
  const name = formatFieldPath([...source.at, 'helm', 'fileParameters']);
  return [{ name, layout: 'Helm', content: { helm: { parameters } }, isInSource: true }];
}

/** Argo CD reports invalid values itself, and they must not block the images of other sources. */
function parsed(yaml: string | Buffer, parser = valuesParser()): unknown {
  return unlessThrows(() => parseFirstDocument(Buffer.from(yaml), 'values', parser));
}
