import { annotationKey } from '../../../api/annotations.ts';
import { describe, Failure } from '../../../base/failure.ts';
import { textOf } from '../../yaml-edit/encoding.ts';
import { type MarkerScan, scanMarkers } from '../../yaml-edit/markers.ts';
import { scalarValue } from '../../yaml-edit/replace.ts';
import {
  identityOf,
  type ObjectIdentity,
  readYaml,
  type YamlFile,
  type YamlPath,
} from '../../yaml-edit/yaml-file.ts';

const ANNOTATION = annotationKey('image-policies');
const ANNOTATION_PATH = ['metadata', 'annotations', ANNOTATION];

export interface Scalar {
  path: YamlPath;
  value: string;
  line: number;
  /** Its position in `YamlFile.leaves`. */
  leaf: number;
}

/** A document as plain data that is cheap to keep. */
export interface Outline {
  document: number;
  object: ObjectIdentity;
  /** By path, as JSON. */
  scalars: ReadonlyMap<string, Scalar>;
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
  let annotated: Annotated[] = [];
  try {
    if (text.includes(ANNOTATION)) annotated = annotatedIn(await readYaml(bytes));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const index = text.split(/\r\n?|\n/).findIndex((line) => line.split('#')[0]?.includes(ANNOTATION));
    if (index >= 0) broken.push({ line: index + 1, message: describe(error) });
  }
  return markers.length + broken.length + annotated.length > 0 ? { markers, broken, annotated } : NOTHING;
}

function annotatedIn(file: YamlFile): Annotated[] {
  return outlinesOf(file).flatMap((outline) => {
    const annotation = scalarAt(outline, ANNOTATION_PATH);
    return annotation ? [{ ...outline, annotation }] : [];
  });
}

/** One for each document. */
export function outlinesOf(file: YamlFile): Outline[] {
  const outlines = file.documents.map((_, document) => ({
    document,
    object: identityOf(file, document),
    scalars: new Map<string, Scalar>(),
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

export function scalarsIn(outlines: readonly Outline[]): number {
  return outlines.reduce((sum, { scalars }) => sum + scalars.size, 0);
}

export function scalarsUnder({ scalars }: Outline, prefix: YamlPath): Scalar[] {
  return [...scalars.values()].filter(({ path }) => prefix.every((step, index) => path[index] === step));
}

export function scalarAt({ scalars }: Outline, path: YamlPath): Scalar | undefined {
  return scalars.get(JSON.stringify(path));
}
