import { isRecord } from '../../../base/json.ts';
import { decodeText, parseYamlDocuments, YamlFailure } from '../../../dialects/yaml.ts';
import { joinPath } from '../../artifacts/snapshot.ts';
import { BuildFault, type Place, placed, YamlFault } from './faults.ts';
import { limits, MIB } from './limits.ts';
import { type Location, nameOf } from './location.ts';
import { type FieldPath, Positions } from './positions.ts';
import { kustomizationField } from './references.ts';

export const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** A kustomization as it was read, or as we made it up. */
export interface KustomizationFile {
  folder: Location;
  /** Absent if we made it up. */
  source?: { location: Location; text: string } | undefined;
  fields: Record<string, unknown>;
  /** Whether an entry of `resources` may be an object's text, as an entry of `transformers` may. */
  inlineResources?: boolean;
  /** Where a field is written; nowhere, if the spec added it. */
  placeOf(at: FieldPath): Place | undefined;
}

export function kustomizationFilesIn(folder: Location): Location[] {
  return FILE_NAMES.map((name) => ({ ...folder, path: joinPath(folder.path, name) })).filter(
    ({ tree, path }) => tree.entry(path)?.type === 'file',
  );
}

export function madeUp(folder: Location, fields: Record<string, unknown>): KustomizationFile {
  return { folder, fields, placeOf: () => undefined };
}

export async function readKustomization(folder: Location): Promise<KustomizationFile | undefined> {
  const [location, other] = kustomizationFilesIn(folder);
  if (!location) return undefined;
  const file = nameOf(location);
  if (other) {
    throw new BuildFault(`${nameOf(other)} is a kustomization file too`, { file }, { fix: 'Keep only one' });
  }
  const entry = location.tree.entry(location.path);
  if (entry?.type === 'file' && entry.size > limits.kustomizationBytes) {
    const problem = `the file is larger than ${limits.kustomizationBytes / MIB} MiB`;
    throw new BuildFault(problem, { file }, { fix: 'Move its patches and literals to files' });
  }
  const { text, document } = parse(await location.tree.read(location.path), file);
  const spellings = new Map<string | number, string>();
  const placeOf = ([field = '', ...rest]: FieldPath) => ({
    file,
    line: new Positions(text).lineOf([spellings.get(field) ?? field, ...rest]),
  });
  const fields: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(document)) {
    try {
      const field = kustomizationField(key, value);
      spellings.set(field, key);
      fields[field] = value;
    } catch (error) {
      throw placed(error, () => placeOf([key]));
    }
  }
  return { folder, source: { location, text }, fields, placeOf };
}

function parse(bytes: Buffer, file: string): { text: string; document: Record<string, unknown> } {
  try {
    const text = decodeText(bytes);
    // kustomize reads the first document alone.
    const [document = {}] = parseYamlDocuments(text);
    if (isRecord(document)) return { text, document };
  } catch (error) {
    throw error instanceof YamlFailure ? new YamlFault(error, { file, line: error.line }) : error;
  }
  throw new BuildFault(
    'the file is not a map of fields',
    { file },
    { fix: 'List manifests under "resources:"' },
  );
}
