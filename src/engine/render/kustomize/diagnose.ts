import { createYielder } from '../../../base/concurrency.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { readYamlDocuments, YamlFailure } from '../../../dialects/yaml.ts';
import { BuildFailure, BuildYamlFailure, type FilePosition, KustomizeFailure } from './failures.ts';
import { interpretKustomizeError } from './kustomize-errors.ts';
import { MIB } from './limits.ts';
import { describeLocation } from './location.ts';
import { lineOfRepeatedKey, YamlPositions } from './positions.ts';
import type { SubstitutionFailure, Variables } from './post-build.ts';
import { findUnreadText } from './separators.ts';
import { BuildStage, type StagedFile } from './stage.ts';

/** A zero byte may lie between the characters, in UTF-16. */
const ANCHOR = /(?<!\w\0?)&\0?[\w-]/;
const ALIAS = /(?<!\w\0?)\*\0?[\w-]/;
/** A larger file is not searched for the line of an error. */
const MAX_SEARCHED_BYTES = 16 * MIB;

/** kustomize expands aliases without limit, so text that may hold some is expanded here first. */
export async function checkAliases(input: string | Buffer): Promise<YamlFailure | undefined> {
  const text = input.toString();
  if (!ANCHOR.test(text) || !ALIAS.test(text)) return undefined;
  const found = await findDocument(input, () => undefined);
  return found instanceof YamlFailure ? found : undefined;
}

/** Rejects YAML that would crash kustomize, or that it would read only in part. */
export async function refuseUnsafeYaml(stage: BuildStage): Promise<void> {
  const unsafe = await searchFiles(stage, isYaml, async (bytes, file) => {
    const failure = (await checkAliases(bytes)) ?? (await findUnreadText(bytes));
    return failure && new BuildYamlFailure(failure, placeIn(file, failure.line));
  });
  if (unsafe) throw unsafe;
}

type FileFilter = (file: StagedFile & { folder: string }) => boolean;

const isYaml: FileFilter = ({ holds }) => holds !== 'data';

/** The first thing that `find` finds in a staged file that passes `filter`. */
async function searchFiles<T>(
  stage: BuildStage,
  filter: FileFilter,
  find: (bytes: Buffer, file: StagedFile) => Promise<T | undefined> | T | undefined,
): Promise<T | undefined> {
  const pace = createYielder();
  for (const file of [...stage.files.values()].filter(filter)) {
    await pace();
    const found = await find(await file.content.read(), file);
    if (found) return found;
  }
  return undefined;
}

/** The first thing that `pick` finds in a document, unless the text fails to parse before that. */
async function findDocument<T>(
  input: string | Buffer,
  pick: (document: unknown) => T | undefined,
): Promise<{ found: T; index: number } | YamlFailure | undefined> {
  let index = 0;
  try {
    for await (const document of readYamlDocuments(input)) {
      const found = pick(document);
      if (found !== undefined) return { found, index };
      index += 1;
    }
    return undefined;
  } catch (error) {
    if (error instanceof YamlFailure) return error;
    throw error;
  }
}

function placeIn(file: StagedFile, line?: number): FilePosition | undefined {
  if (file.inlineAt) return file.inlineAt();
  return { file: describeLocation(file.origin), line: file.content.secret ? undefined : line };
}

/** Rewrites kustomize's error so that it names no staged path and quotes no file content. */
export async function explainKustomizeError(stderr: string, stage: BuildStage): Promise<BuildFailure> {
  const message = stderr.slice(Math.max(stderr.search(/^(?:Error|panic): /m), 0)).replaceAll(/\\+"/g, '"');
  const file = stage.files.get(/fairlead-f\d+/.exec(message)?.[0] ?? '');
  const folder = [...message.matchAll(/ path '[^']*(fairlead-d\d+)'/g)].at(-1)?.[1] ?? BuildStage.root;
  const fault = file && isYaml(file) && (await failureIn(await file.content.read(), file));
  if (fault) return fault;
  const repeated =
    /mapping key .* already defined/.test(message) && (await findLine(stage, isYaml, lineOfRepeatedKey));
  if (repeated)
    return new BuildFailure('a key is written twice in one map', { place: repeated, fix: 'Keep only one' });

  const holdsSecrets = [...stage.files.values()].some(({ content }) => content.secret);
  const { problem, fix, linePattern, missing } = interpretKustomizeError(message, holdsSecrets);
  const isSuspect: FileFilter = (it) => (file ? it === file : it.folder === folder && it.holds !== 'objects');
  const source = stage.folders.get(folder)?.source;
  const line = source && linePattern && !file ? lineWith(source.text, linePattern) : undefined;
  const inKustomization = source && { file: describeLocation(source.location), line };
  const inFile =
    linePattern && line === undefined ? await findMatchingLine(stage, isSuspect, linePattern) : undefined;
  const place = inFile ?? (file ? placeIn(file) : inKustomization);
  const failure = new KustomizeFailure(problem, { place, fix });
  failure.missing = missing && { ...missing, folder };
  return failure;
}

/** Finds a line that uses the variable. A password may contain `${`, so decrypted text is never quoted. */
export async function explainSubstitutionFailure(
  { problem, fix, subject, variable }: SubstitutionFailure,
  stage: BuildStage,
  { variables, decrypted }: { variables: Variables; decrypted: boolean },
): Promise<BuildFailure> {
  const use = variable && new RegExp(`(?<!\\$)\\$\\{#?${variable}(?!\\w|:?=|:-)`);
  const place = use ? await findMatchingLine(stage, ({ content }) => !content.secret, use) : undefined;
  const maybeSecret =
    decrypted || [...stage.files.values()].some((file) => isYaml(file) && file.content.secret);
  if (place || variables.has(variable ?? '') || !maybeSecret)
    return new BuildFailure(problem, { code: 'Substitution', place, fix });
  return new BuildFailure(`${subject}: a \${...} in decrypted text is malformed, or names no variable`, {
    code: 'Substitution',
    fix: 'Set the variable, write $${ to keep the text, or turn substitution off for the object',
  });
}

function findMatchingLine(stage: BuildStage, filter: FileFilter, pattern: RegExp) {
  const isSearched: FileFilter = (file) => filter(file) && file.content.size <= MAX_SEARCHED_BYTES;
  return findLine(stage, isSearched, (text) => lineWith(text, pattern));
}

/** The position of the first line that `lineIn` finds in a file. */
function findLine(stage: BuildStage, filter: FileFilter, lineIn: (text: string) => number | undefined) {
  return searchFiles(stage, filter, (bytes, file) => {
    const line = lineIn(bytes.toString());
    return line === undefined ? undefined : placeIn(file, line);
  });
}

function lineWith(text: string, pattern: RegExp): number | undefined {
  const index = text.split('\n').findIndex((line) => !/^\s*#/.test(line) && pattern.test(line));
  return index < 0 ? undefined : index + 1;
}

/** Finds the source of an object that kustomize output without a valid apiVersion, kind or name. */
export function findIncompleteObject(stage: BuildStage): Promise<BuildFailure | undefined> {
  return searchFiles(stage, ({ holds }) => holds === 'objects', failureIn);
}

/** kustomize counts lines from each document's start, and gives none for an incomplete object. */
async function failureIn(bytes: Buffer, file: StagedFile): Promise<BuildFailure | undefined> {
  const fault = await findDocument(bytes, (document) =>
    file.holds === 'objects' ? identityProblemOf(document) : undefined,
  );
  if (fault instanceof YamlFailure) return new BuildYamlFailure(fault, placeIn(file, fault.line));
  if (!fault) return undefined;
  const line = new YamlPositions(bytes.toString()).lineOf(fault.found.at, fault.index);
  return new BuildFailure(`this is not a Kubernetes object: ${fault.found.problem}`, {
    place: placeIn(file, line),
    fix: 'Correct it, or keep the file out of the build with a kustomization.yaml or .sourceignore',
  });
}

function identityProblemOf(document: unknown): { problem: string; at: FieldPath } | undefined {
  if (!isRecord(document)) return { problem: 'it is not a map of fields', at: [] };
  if (Object.keys(document).length === 0) return undefined;
  if (String(document.kind).endsWith('List')) return undefined;
  for (const at of [['kind'], ['apiVersion'], ['metadata', 'name']]) {
    const value = valueAt(document, ...at) ?? '';
    if (value === '') return { problem: `it has no ${at.join('.')}`, at };
    if (typeof value !== 'string') return { problem: `its ${at.join('.')} is not a string`, at };
  }
  return undefined;
}
