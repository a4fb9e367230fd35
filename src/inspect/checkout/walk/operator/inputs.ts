/** The input sets for which the Flux Operator renders a ResourceSet's templates. */
import { adler32 } from '../../../../base/digest.ts';
import { Failure } from '../../../../base/failure.ts';
import { isRecord, listAt, textAt, valueAt } from '../../../../base/json.ts';
import { type KubeObject, refOf } from '../../../../base/objects.ts';
import { compareText } from '../../../../base/text.ts';
import { placeholderFor } from '../placeholders.ts';
import type { InputSet } from './template.ts';

const MAX_PERMUTATIONS = 10_000;

/** What a provider exports beside `id` and its default values, by the ending of its type. */
const EXPORTS: ReadonlyArray<readonly [RegExp, readonly string[]]> = [
  [/ArtifactTag$/, ['tag', 'digest']],
  [/Tag$/, ['sha', 'tag']],
  [/Branch$/, ['sha', 'branch']],
  [/Request$/, ['sha', 'branch', 'author', 'title']],
  [/Environment$/, ['sha', 'branch', 'author', 'title', 'slug']],
];

export function inputSetsOf(set: KubeObject, providers: readonly KubeObject[]): InputSet[] {
  const sorted = providers.toSorted((a, b) => compareText(a.metadata.name, b.metadata.name));
  const own = { source: set, inputs: listAt(set, 'spec', 'inputs').filter(isRecord) };
  const lists = [own, ...sorted.map((source) => ({ source, inputs: [exportedBy(source)] }))].map(
    ({ source, inputs }) => ({
      name: source.metadata.name,
      inputs: inputs.map((input) => ({
        ...input,
        provider: { ...refOf(source), namespace: source.metadata.namespace ?? '' },
      })),
    }),
  );
  const strategy = valueAt(set, 'spec', 'inputStrategy');
  if (textAt(strategy, 'name') !== 'Permute') return lists.flatMap(({ inputs }) => inputs);
  const keepsEmpty = valueAt(strategy, 'includeEmptyProviders') === true;
  return permutations(lists.filter(({ inputs }) => keepsEmpty || inputs.length > 0));
}

/** One input set, with a placeholder for each value that only the cluster has. A Static `id` comes from the UID. */
function exportedBy(provider: KubeObject): InputSet {
  const type = textAt(provider, 'spec', 'type');
  const fields = ['id', ...(EXPORTS.find(([pattern]) => pattern.test(type))?.[1] ?? [])];
  const defaults = valueAt(provider, 'spec', 'defaultValues');
  const unknown = fields.map((field) => [field, placeholderFor(`${provider.metadata.name}-${field}`)]);
  return { ...(isRecord(defaults) && defaults), ...Object.fromEntries(unknown) };
}

function permutations(lists: readonly { name: string; inputs: InputSet[] }[]): InputSet[] {
  if (lists.length === 0) return [];
  if (lists.reduce((count, { inputs }) => count * inputs.length, 1) > MAX_PERMUTATIONS)
    throw new Failure('BuildFailed', `its inputs have over ${MAX_PERMUTATIONS} permutations`, {
      field: ['spec', 'inputStrategy'],
      fix: 'Split it into several ResourceSets',
    });
  let chosen = [{ inputs: {}, path: [] as string[] }];
  for (const { name, inputs } of lists) {
    const key = name
      .split(/[^a-z0-9]+/)
      .filter(Boolean)
      .join('_');
    chosen = chosen.flatMap((before) =>
      inputs.map((input, index) => ({
        inputs: { ...before.inputs, [key]: input },
        path: [...before.path, `${key}=${index}`],
      })),
    );
  }
  return chosen.map(({ inputs, path }) => ({ ...inputs, id: String(adler32(Buffer.from(path.join('/')))) }));
}
