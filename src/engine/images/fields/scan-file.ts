import { annotationKey } from '../../../api/annotations.ts';
import { describeError, Failure } from '../../../base/failure.ts';
import { decodeFileText } from '../../yaml-edit/encoding.ts';
import { type MarkerScan, scanMarkers } from '../../yaml-edit/markers.ts';
import { scalarValue } from '../../yaml-edit/replace.ts';
import {
  identityOf,
  type ObjectIdentity,
  type PathStep,
  readYamlFile,
  type YamlFile,
  type YamlPath,
} from '../../yaml-edit/yaml-file.ts';

const ANNOTATION = annotationKey('image-policies');
const ANNOTATION_PATH = ['metadata', 'annotations', ANNOTATION];

export interface OutlineScalar {
  path: YamlPath;
  value: string;
  line: number;
  /** Its position in `YamlFile.leaves`. */
  leaf: number;
}

/** A document's scalars, as plain data that is cheap to cache. */
export interface DocumentOutline {
  document: number;
  object: ObjectIdentity;
  /** By path, as JSON. */
  scalars: ReadonlyMap<string, OutlineScalar>;
}

/** A manifest that carries the annotation. */
export interface AnnotatedManifest extends DocumentOutline {
  annotation: OutlineScalar;
}

export interface FileScan extends MarkerScan {
  annotated: AnnotatedManifest[];
}

/** Most files have no markers or annotations, and share this object. */
const EMPTY_SCAN: FileScan = { markers: [], broken: [], annotated: [] };

export async function scanFile(bytes: Buffer): Promise<FileScan> {
  const { markers, broken } = await scanMarkers(bytes);
  const text = decodeFileText(bytes);
  let annotated: AnnotatedManifest[] = [];
  try {
    if (text.includes(ANNOTATION)) annotated = annotatedIn(await readYamlFile(bytes));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const index = text.split(/\r\n?|\n/).findIndex((line) => line.split('#')[0]?.includes(ANNOTATION));
    if (index >= 0) broken.push({ line: index + 1, message: describeError(error) });
  }
  return markers.length + broken.length + annotated.length > 0 ? { markers, broken, annotated } : EMPTY_SCAN;
}

function annotatedIn(file: YamlFile): AnnotatedManifest[] {
  return outlinesOf(file).flatMap((outline) => {
    const annotation = scalarAt(outline, ANNOTATION_PATH);
    return annotation ? [{ ...outline, annotation }] : [];
  });
}

/** One for each document. */
export function outlinesOf(file: YamlFile): DocumentOutline[] {
  const outlines = file.documents.map((_, document) => ({
    document,
    object: identityOf(file, document),
    scalars: new Map<string, OutlineScalar>(),
  }));
  for (const [leaf, { document, path, node }] of file.leaves.entries()) {
    const value = scalarValue(node);
    if (value === undefined) continue;
    outlines[document]?.scalars.set(JSON.stringify(path), {
      path,
      value,
      leaf,
      line: file.lineAt(node.range[0]),
    });
  }
  // A slice of a string keeps the whole string alive; a clone doesn't.
  return structuredClone(outlines);
}

export function countScalars(outlines: readonly DocumentOutline[]): number {
  return outlines.reduce((sum, { scalars }) => sum + scalars.size, 0);
}

export function scalarsUnder({ scalars }: DocumentOutline, prefix: YamlPath): OutlineScalar[] {
  return [...scalars.values()].filter(({ path }) => prefix.every((step, index) => path[index] === step));
}

export function scalarAt({ scalars }: DocumentOutline, path: readonly PathStep[]): OutlineScalar | undefined {
  return scalars.get(JSON.stringify(path));
}
