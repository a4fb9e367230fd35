import { pacer } from '../../../base/concurrency.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { readYamlDocuments, YamlFailure } from '../../../dialects/yaml.ts';
import { BuildFault, MisfitFault, type Place, YamlFault } from './faults.ts';
import { MIB } from './limits.ts';
import { nameOf } from './location.ts';
import { type FieldPath, lineOfRepeatedKey, Positions } from './positions.ts';
import type { VariableFault, Variables } from './post-build.ts';
import { interpret } from './refusals.ts';
import { findUnreadText } from './separators.ts';
import { Stage, type StagedFile } from './stage.ts';

/** A zero byte may lie between the characters, in UTF-16. */
const ANCHOR = /(?<!\w\0?)&\0?[\w-]/;
const ALIAS = /(?<!\w\0?)\*\0?[\w-]/;
/** A larger file is not searched for the line of a fault. */
const LARGEST_SEARCHED_BYTES = 16 * MIB;

/** kustomize expands aliases without limit, so text that may hold some is expanded here first. */
export async function checkAliases(input: string | Buffer): Promise<YamlFailure | undefined> {
  const text = input.toString();
  if (!ANCHOR.test(text) || !ALIAS.test(text)) return undefined;
  const found = await findDocument(input, () => undefined);
  return found instanceof YamlFailure ? found : undefined;
}

/** Refuses what kustomize would not survive, or would read only in part. */
export async function refuseHazards(stage: Stage): Promise<void> {
  const pace = pacer();
  for (const file of stage.files.values()) {
    await pace();
    if (file.holds === 'data') continue;
    const bytes = await file.content.read();
    const failure = (await checkAliases(bytes)) ?? (await findUnreadText(bytes));
    if (failure) throw new YamlFault(failure, placeIn(file, failure.line));
  }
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

function placeIn(file: StagedFile, line?: number): Place | undefined {
  if (file.inlineAt) return file.inlineAt();
  return { file: nameOf(file.origin), line: file.content.secret ? undefined : line };
}

/** Turns kustomize's message, which names staged paths and quotes content, into one that does neither. */
export async function explainRefusal(stderr: string, stage: Stage): Promise<BuildFault> {
  const message = stderr.slice(Math.max(stderr.search(/^(?:Error|panic): /m), 0)).replaceAll(/\\+"/g, '"');
  const file = stage.files.get(/fairlead-f\d+/.exec(message)?.[0] ?? '');
  const folder = [...message.matchAll(/ path '[^']*(fairlead-d\d+)'/g)].at(-1)?.[1] ?? Stage.root;
  const fault = file && file.holds !== 'data' ? await faultIn(file) : undefined;
  if (fault) return fault;
  const repeated = /mapping key .* already defined/.test(message) && (await findRepeatedKey(stage));
  if (repeated)
    return new BuildFault('a key is written twice in one map', repeated, { fix: 'Keep only one' });

  const holdsSecrets = [...stage.files.values()].some(({ content }) => content.secret);
  const { problem, fix, clue } = interpret(message, holdsSecrets);
  const suspects = file
    ? [file]
    : [...stage.files.values()].filter((it) => it.folder === folder && it.holds !== 'objects');
  const source = stage.folders.get(folder)?.source;
  const line = source && clue && !file ? lineWith(source.text, clue) : undefined;
  const inKustomization = source && { file: nameOf(source.location), line };
  const inFile = clue && line === undefined ? await findClue(suspects, clue) : undefined;
  return new MisfitFault(problem, inFile ?? (file ? placeIn(file) : inKustomization), { fix });
}

/** Points at a line that uses the variable. A password may hold `${`, so what follows one is never named. */
export async function explainVariableFault(
  { problem, fix, subject, variable }: VariableFault,
  stage: Stage,
  { variables, decrypted }: { variables: Variables; decrypted: boolean },
): Promise<BuildFault> {
  const files = [...stage.files.values()];
  const use = variable && new RegExp(`(?<!\\$)\\$\\{#?${variable}(?!\\w|:?=|:-)`);
  const place = use
    ? await findClue(
        files.filter(({ content }) => !content.secret),
        use,
      )
    : undefined;
  const maybeSecret = decrypted || files.some(({ holds, content }) => holds !== 'data' && content.secret);
  if (place || variables.has(variable ?? '') || !maybeSecret) return new BuildFault(problem, place, { fix });
  return new BuildFault(
    `${subject}: a \${...} in decrypted text is malformed, or names no variable`,
    undefined,
    {
      fix: 'Set the variable, write $${ to keep the text, or turn substitution off for the object',
    },
  );
}

/** The first place in these files that fits `clue`. */
async function findClue(files: Iterable<StagedFile>, clue: RegExp): Promise<Place | undefined> {
  for (const file of files) {
    if (file.content.size > LARGEST_SEARCHED_BYTES) continue;
    const line = lineWith((await file.content.read()).toString(), clue);
    if (line !== undefined) return placeIn(file, line);
  }
  return undefined;
}

function lineWith(text: string, clue: RegExp): number | undefined {
  const index = text.split('\n').findIndex((line) => !/^\s*#/.test(line) && clue.test(line));
  return index < 0 ? undefined : index + 1;
}

async function findRepeatedKey(stage: Stage): Promise<Place | undefined> {
  const pace = pacer();
  for (const file of [...stage.files.values()].filter(({ holds }) => holds !== 'data')) {
    await pace();
    const line = lineOfRepeatedKey((await file.content.read()).toString());
    if (line !== undefined) return placeIn(file, line);
  }
  return undefined;
}

/** Finds the source of an object that kustomize let through without a proper identity. */
export async function findIncompleteObject(stage: Stage): Promise<BuildFault | undefined> {
  const pace = pacer();
  for (const file of [...stage.files.values()].filter(({ holds }) => holds === 'objects')) {
    await pace();
    const fault = await faultIn(file);
    if (fault) return fault;
  }
  return undefined;
}

/** kustomize counts lines from each document's start, and gives none for an incomplete object. */
async function faultIn(file: StagedFile): Promise<BuildFault | undefined> {
  const bytes = await file.content.read();
  const fault = await findDocument(bytes, (document) =>
    file.holds === 'objects' ? flawOf(document) : undefined,
  );
  if (fault instanceof YamlFailure) return new YamlFault(fault, placeIn(file, fault.line));
  if (!fault) return undefined;
  const line = new Positions(bytes.toString()).lineOf(fault.found.at, fault.index);
  return new BuildFault(`this is not a Kubernetes object: ${fault.found.problem}`, placeIn(file, line), {
    fix: 'Correct it, or keep the file out of the build with a kustomization.yaml or .sourceignore',
  });
}

function flawOf(document: unknown): { problem: string; at: FieldPath } | undefined {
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
