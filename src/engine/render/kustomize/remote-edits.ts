/** For a build whose remotes were left out: removes the patches and the like that are meant for their objects. */
import { Failure, orFailure, unlessInvalid } from '../../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { decodeText, parseYamlDocuments } from '../../../dialects/yaml.ts';
import { KustomizeFailure, type MissingObject } from './failures.ts';
import { type BuildStage, jsonContent } from './stage.ts';

/** Each costs a run of kustomize. */
const MAX_MISSING_OBJECTS = 100;

type StagedText = { file: string } | { inline: string };

interface EditField {
  /** The file or text that holds the entry's edits. Without it, the entry is one edit. */
  textOf?(entry: unknown): StagedText | undefined;
  /** The kind and name of the object that an edit needs. */
  needs(edit: unknown): MissingObject | undefined;
}

const patched = (patch: unknown) => ({
  kind: textAt(patch, 'kind'),
  name: textAt(patch, 'metadata', 'name'),
});
const generated = (kind: string) => (entry: unknown) =>
  /^(?:merge|replace)$/.test(textAt(entry, 'behavior')) ? { kind, name: textAt(entry, 'name') } : undefined;

/** The fields of a kustomization whose entries fail the build if their object is missing. */
const editFields: Readonly<Record<string, EditField>> = {
  patches: {
    textOf: (entry) => {
      if (valueAt(entry, 'target')) return undefined;
      return textAt(entry, 'path') ? { file: textAt(entry, 'path') } : { inline: textAt(entry, 'patch') };
    },
    needs: patched,
  },
  patchesStrategicMerge: { textOf: (entry) => ({ file: String(entry) }), needs: patched },
  replacements: {
    textOf: (entry) => (textAt(entry, 'path') ? { file: textAt(entry, 'path') } : undefined),
    needs: (edit) => ({ kind: textAt(edit, 'source', 'kind'), name: textAt(edit, 'source', 'name') }),
  },
  replicas: { needs: (entry) => ({ kind: '', name: textAt(entry, 'name') }) },
  configMapGenerator: { needs: generated('ConfigMap') },
  secretGenerator: { needs: generated('Secret') },
};

/** Renders the stage, without each edit whose object is missing and may be in a remote that was left out. */
export async function renderWithoutRemoteEdits(
  stage: BuildStage,
  render: (stage: BuildStage) => Promise<string>,
  onLeftOut: (object: MissingObject) => void,
): Promise<string> {
  const incomplete = foldersWithRemotes(stage);
  for (let count = 0; ; count++) {
    const output = await orFailure(() => render(stage));
    if (!(output instanceof Failure)) return output;
    if (!(output instanceof KustomizeFailure && output.missing) || count === MAX_MISSING_OBJECTS)
      throw output;
    const { missing } = output;
    output.isLocal = !incomplete.has(missing.folder);
    if (output.isLocal || !(await removeEdits(stage, missing.folder, missing))) throw output;
    onLeftOut(missing);
  }
}

/** The folders whose edits could reach an object of a remote. A Component's reach those of its parent. */
function foldersWithRemotes(stage: BuildStage): Set<string> {
  const entriesOf = (folder: string, ...fields: string[]) =>
    fields
      .flatMap((field) => listAt(stage.folders.get(folder)?.fields, field))
      .map((entry) => String(entry).replace('../', ''));
  const found = new Set<string>();
  // A folder is staged before those that it refers to.
  for (const folder of [...stage.folders.keys()].toReversed()) {
    const entries = entriesOf(folder, 'resources', 'bases', 'components');
    if (entries.some((entry) => stage.remotes.has(entry) || found.has(entry))) found.add(folder);
  }
  for (const folder of found) for (const component of entriesOf(folder, 'components')) found.add(component);
  return found;
}

/** Says whether the folder had any. */
async function removeEdits(stage: BuildStage, folder: string, missing: MissingObject): Promise<boolean> {
  const kustomization = stage.folders.get(folder);
  if (!kustomization) return false;
  const { fields } = kustomization;
  const before = stage.digest();
  for (const [field, { textOf, needs }] of Object.entries(editFields)) {
    if (!Array.isArray(fields[field])) continue;
    const stays = (edit: unknown) => {
      const needed = needs(edit);
      return needed?.name !== missing.name || needed.kind !== missing.kind;
    };
    const kept: unknown[] = [];
    for (const entry of listAt(fields, field)) {
      const text = textOf?.(entry);
      const rest = text ? await withoutEdits(stage, entry, text, stays) : stays(entry) && entry;
      if (rest) kept.push(rest);
    }
    fields[field] = kept;
  }
  stage.writeKustomization(folder, kustomization);
  return stage.digest() !== before;
}

/** What is left of an entry whose text may hold several edits. */
async function withoutEdits(
  stage: BuildStage,
  entry: unknown,
  text: StagedText,
  stays: (edit: unknown) => boolean,
): Promise<unknown> {
  const file = 'file' in text ? stage.files.get(text.file) : undefined;
  const bytes = 'inline' in text ? Buffer.from(text.inline) : await file?.content.read();
  const documents = (bytes && unlessInvalid(() => parseYamlDocuments(decodeText(bytes)))) ?? [];
  const edits = documents.flat().filter(Boolean);
  const rest = edits.filter(stays);
  if (rest.length === edits.length) return entry;
  if (rest.length === 0) return undefined;
  const content = jsonContent(documents.some(Array.isArray) ? [rest] : rest);
  if ('inline' in text) return { ...Object(entry), patch: String(await content.read()) };
  if (file) stage.addFile(file.folder, { ...file, content }, text.file);
  return entry;
}
