import { isMap } from 'yaml';
import { annotationKey } from '../../api/annotations.ts';
import { describe, Failure } from '../../base/failure.ts';
import { textOf } from '../../edit/encoding.ts';
import { type MarkerScan, scanMarkers } from '../../edit/markers.ts';
import { scalarValue } from '../../edit/replace.ts';
import {
  identityOf,
  nodeAt,
  type ObjectIdentity,
  readYaml,
  stringOf,
  type YamlFile,
  type YamlPath,
} from '../../edit/yaml-file.ts';

export const ANNOTATION = annotationKey('image-policies');
const ANNOTATION_PATH = ['metadata', 'annotations', ANNOTATION];

export interface Scalar {
  path: YamlPath;
  value: string;
  line: number;
}

/** A document as plain data that is cheap to keep. */
export interface Outline {
  document: number;
  object: ObjectIdentity;
  scalars: readonly Scalar[];
}

/** A manifest that carries the annotation. */
export interface Annotated extends Outline {
  annotation: Scalar;
}

export interface FileScan extends MarkerScan {
  annotated: Annotated[];
}

/** Most files hold nothing, and share this one answer. */
const NOTHING: FileScan = { markers: [], broken: [], annotated: [] };

export async function scanFile(bytes: Buffer): Promise<FileScan> {
  const { markers, broken } = await scanMarkers(bytes);
  const text = textOf(bytes);
  const annotated: Annotated[] = [];
  try {
    if (text.includes(ANNOTATION)) annotated.push(...annotatedIn(await readYaml(bytes)));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const index = text.split(/\r\n?|\n/).findIndex((line) => line.split('#')[0]?.includes(ANNOTATION));
    if (index >= 0) broken.push({ line: index + 1, message: describe(error) });
  }
  return markers.length + broken.length + annotated.length > 0 ? { markers, broken, annotated } : NOTHING;
}

function annotatedIn(file: YamlFile): Annotated[] {
  return file.documents.flatMap(({ contents }, document) => {
    const node = isMap(contents) ? nodeAt(contents, ANNOTATION_PATH) : undefined;
    if (!node) return [];
    const annotation = {
      path: ANNOTATION_PATH,
      value: stringOf(node) ?? '',
      line: file.lineAt(node.range[0]),
    };
    return [{ ...outlineOf(file, document), annotation: structuredClone(annotation) }];
  });
}

export function outlineOf(file: YamlFile, document: number): Outline {
  const scalars = file.leaves.flatMap(({ path, node, ...leaf }) => {
    const value = leaf.document === document ? scalarValue(node) : undefined;
    return value === undefined ? [] : [{ path, value, line: file.lineAt(node.range[0]) }];
  });
  // A slice of a string keeps the whole string alive; a clone doesn't.
  return structuredClone({ document, object: identityOf(file, document), scalars });
}

export function scalarsUnder({ scalars }: Outline, prefix: YamlPath): Scalar[] {
  return scalars.filter(({ path }) => prefix.every((step, index) => path[index] === step));
}

export function scalarAt(outline: Outline, path: YamlPath): Scalar | undefined {
  return scalarsUnder(outline, path).findLast((scalar) => scalar.path.length === path.length);
}
