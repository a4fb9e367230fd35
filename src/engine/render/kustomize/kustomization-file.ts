import type { FieldPath } from '../../../base/field-path.ts';
import { isRecord } from '../../../base/json.ts';
import { decodeText, parseYamlDocuments, YamlFailure } from '../../../dialects/yaml.ts';
import { joinPath } from '../../artifacts/memory-tree.ts';
import { BuildFailure, BuildYamlFailure, type FilePosition, withPosition } from './failures.ts';
import { limits, MIB } from './limits.ts';
import { describeLocation, type TreeLocation } from './location.ts';
import { YamlPositions } from './positions.ts';
import { kustomizationField } from './references.ts';
import { asRootDocument } from './root-fields.ts';

export const KUSTOMIZATION_FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** A kustomization, read from a file or generated. */
export interface KustomizationFile {
  folder: TreeLocation;
  /** Absent if it was generated. */
  source?: { location: TreeLocation; text: string } | undefined;
  fields: Record<string, unknown>;
  /** One sentence for each field that was left out. */
  warnings?: readonly string[];
  /** Whether an entry of `resources` may be an object's text, as an entry of `transformers` may. */
  inlineResources?: boolean;
  /** Where a field is written. Undefined if the spec added it. */
  placeOf(at: FieldPath): FilePosition | undefined;
}

export function kustomizationFilesIn(folder: TreeLocation): TreeLocation[] {
  return KUSTOMIZATION_FILE_NAMES.map((name) => ({ ...folder, path: joinPath(folder.path, name) })).filter(
    ({ tree, path }) => tree.entry(path)?.type === 'file',
  );
}

export function generatedKustomization(
  folder: TreeLocation,
  fields: Record<string, unknown>,
): KustomizationFile {
  return { folder, fields, placeOf: () => undefined };
}

export async function readKustomization(
  folder: TreeLocation,
  { isRoot = false, allowsCharts = false } = {},
): Promise<KustomizationFile | undefined> {
  const [location, other] = kustomizationFilesIn(folder);
  if (!location) return undefined;
  const file = describeLocation(location);
  if (other) {
    throw new BuildFailure(`${describeLocation(other)} is a kustomization file too`, {
      place: { file },
      fix: 'Keep only one',
    });
  }
  const entry = location.tree.entry(location.path);
  if (entry?.type === 'file' && entry.size > limits.kustomizationBytes) {
    const problem = `the file is larger than ${limits.kustomizationBytes / MIB} MiB`;
    throw new BuildFailure(problem, { place: { file }, fix: 'Move its patches and literals to files' });
  }
  const { text, document: written } = parse(await location.tree.read(location.path), file);
  const { document, warnings } = isRoot
    ? asRootDocument(written, text, file)
    : { document: written, warnings: [] };
  const spellings = new Map<string | number, string>();
  const placeOf = ([field = '', ...rest]: FieldPath) => ({
    file,
    line: new YamlPositions(text).lineOf([spellings.get(field) ?? field, ...rest]),
  });
  const fields: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(document)) {
    try {
      const field = kustomizationField(key, value, allowsCharts);
      spellings.set(field, key);
      fields[field] = value;
    } catch (error) {
      throw withPosition(error, () => placeOf([key]));
    }
  }
  return { folder, source: { location, text }, fields, warnings, placeOf };
}

function parse(bytes: Buffer, file: string): { text: string; document: Record<string, unknown> } {
  try {
    const text = decodeText(bytes);
    // kustomize reads only the first document.
    const [document = {}] = parseYamlDocuments(text);
    if (isRecord(document)) return { text, document };
  } catch (error) {
    throw error instanceof YamlFailure ? new BuildYamlFailure(error, { file, line: error.line }) : error;
  }
  throw new BuildFailure('the file is not a map of fields', {
    place: { file },
    fix: 'List manifests under "resources:"',
  });
}
