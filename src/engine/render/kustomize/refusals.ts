import { labelOf } from '../../../base/objects.ts';
import { shorten } from '../../../base/text.ts';

export interface Refusal {
  problem: string;
  fix: string;
  /** Fits the line that is likely at fault. */
  clue?: RegExp;
}

type Parts = Readonly<Partial<Record<string, string>>>;

/** How kustomize writes an object's identity: `Deployment.v1.apps/cart.shop`. */
const ID = String.raw`(?<kind>\w+)\.[^/\s]+/(?<name>[^\s"']+)\.(?<namespace>[^\s"'.:;]+)`;

function objectIn({ kind = '', name = '', namespace }: Parts): string {
  return labelOf({ kind, name, namespace: namespace === '[noNs]' ? undefined : namespace });
}

function escapeRegExp(text = ''): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

const named = (name?: string) => new RegExp(`name"?: *["']?${escapeRegExp(name)}(?![\\w.-])`);
const key = (name?: string) => new RegExp(`(?<![\\w.-])${escapeRegExp(name)}"?:`, 'i');
const literal = (text?: string) => new RegExp(escapeRegExp(text));

/** Each takes names from kustomize's message, and never values. The first that fits is used. */
const refusals: ReadonlyArray<readonly [RegExp, (parts: Parts) => Refusal]> = [
  [
    new RegExp(`already registered id: ${ID}`),
    (id) => ({
      problem: `${objectIn(id)} is declared twice`,
      fix: 'Remove one, or turn the second into a patch',
      clue: named(id.name),
    }),
  ],
  [
    new RegExp(
      `(?:no resource matches strategic merge patch "|find patch target "|unique target for patch )${ID}`,
    ),
    (id) => ({
      problem: `a patch is for ${objectIn(id)}, which matches no single object in the build`,
      fix: "Give the patch the object's apiVersion, kind, name and namespace, or a target",
      clue: named(id.name),
    }),
  ],
  [
    /(?:(?<op>\w+) operation does not apply:[^"]*?"?|(?<test>testing) value |error in \w+ for path: ')(?<path>\/[^\s:'"]*)/,
    ({ op, test, path }) => ({
      problem: `the JSON patch ${test ? 'test' : (op ?? 'operation')} at ${path} does not apply to its target`,
      fix: 'Correct the path, or narrow the target to objects that have it',
      clue: literal(path),
    }),
  ],
  [
    /unable to parse SM or JSON patch|illegally qualifies as both/,
    () => ({
      problem: 'a patch is neither a strategic merge patch nor a JSON patch',
      fix: 'Write an object with a kind and a name, or a list of operations, in valid YAML',
    }),
  ],
  [
    /must specify a target for (?:JSON )?patch|must specify the target name/,
    () => ({ problem: 'a JSON patch has no target', fix: 'Add a target with a kind and a name' }),
  ],
  [
    /json: unknown field "(?<field>\w{1,64})"/,
    ({ field }) => ({
      problem: `kustomize has no field "${field}" there`,
      fix: 'Correct or remove it',
      clue: key(field),
    }),
  ],
  [
    /cannot unmarshal (?<found>\w+) into Go struct field \w*\.(?<field>[\w.]+) of type (?<type>[\w.*[\]]+)/,
    ({ found, field = '', type }) => ({
      problem: `${field} can't be ${found === 'array' || found === 'object' ? 'an' : 'a'} ${found}`,
      fix: type === 'string' ? 'Write it as a quoted string' : 'Check the indentation and the dashes',
      clue: key(field.split('.').at(-1)),
    }),
  ],
  [
    /Kind:"(?<kind>\w+)".*?Name:"(?<name>[^"]*)".*? (?<state>does not exist|exists); /,
    ({ kind, name, state }) => ({
      problem: `the generated ${kind}/${name} ${state === 'exists' ? 'exists already' : 'has nothing to merge with or replace'}`,
      fix: "Correct the generator's name, namespace or behavior",
      clue: named(name),
    }),
  ],
  [
    /illegally repeats the key `(?<field>[\w.-]+)`/,
    ({ field }) => ({ problem: `a generator sets the key ${field} twice`, fix: 'Keep only one' }),
  ],
  [
    new RegExp(`(?<how>nothing selected by|multiple matches for selector) ${ID}`),
    (id) => ({
      problem: `the source of a replacement, ${objectIn(id)}, matches ${id.how?.startsWith('nothing') ? 'no object' : 'several objects'}`,
      fix: 'Make it select exactly one',
      clue: named(id.name),
    }),
  ],
  [
    /(?:fieldPath `|unable to find (?:or create )?field ")(?<path>[^`"]+)/,
    ({ path }) => ({
      problem: `a replacement names the field ${path}, which its object lacks`,
      fix: 'Correct the path, or set options.create on a target',
      clue: literal(path),
    }),
  ],
  [
    /options\.index -?\d+ is out of bounds/,
    () => ({
      problem: "a replacement's options.index is past the end of its value",
      fix: 'Correct the index or the delimiter',
      clue: key('index'),
    }),
  ],
  [
    /patch and path can't be set at the same time|must specify one of patch and path/,
    () => ({ problem: 'an entry of patches has both patch and path, or neither', fix: 'Set exactly one' }),
  ],
  [
    /(?<field>kind|apiVersion)(?: for \w+)? should be (?<wanted>[\w./]+)/,
    ({ field, wanted }) => ({
      problem: `this is not the ${field} of a kustomization file`,
      fix: `Set it to ${wanted}`,
      clue: key(field),
    }),
  ],
  [
    /new root cannot be empty/,
    () => ({ problem: 'a list of paths has an empty item', fix: 'Remove it', clue: /^\s*-\s*$/ }),
  ],
  [
    /\bvar '\{(?<name>\w+) /,
    ({ name }) => ({
      problem: `the var ${name} names no field of an object in the build`,
      fix: 'Correct its objref or fieldref',
      clue: named(name),
    }),
  ],
  [
    /namespace transformation produces ID conflict/,
    () => ({
      problem: 'two objects get the same name once they are put in one namespace',
      fix: 'Rename one, or drop the namespace; it also renames every Namespace object',
      clue: /^namespace:/,
    }),
  ],
];

/** What kustomize wraps around a cause on the way up from a base. */
const WRAPPING =
  /^.*(?:(?:path|from) '[^']*fairlead-[df]\d+'|trouble configuring builtin \w+ with config: `.*`|^Error): /s;

export function interpret(message: string, holdsSecrets: boolean): Refusal {
  for (const [pattern, explain] of refusals) {
    const match = pattern.exec(message);
    if (match) return explain(match.groups ?? {});
  }
  // Content follows a quote, a bracket, a line break or the word "value", so the words before them are kustomize's own.
  const words = holdsSecrets
    ? ''
    : (/^[\w ,.:;()-]*(?=$|[^\w/])/.exec(message.replace(WRAPPING, ''))?.[0] ?? '');
  const cause = shorten(
    words.replace(/ ?fairlead-[df]\d+.*|(?<=\bvalues?)\b.*/, '').replace(/[ ,.:;(]+$/, ''),
    200,
  );
  return {
    problem: `kustomize failed${cause ? `: ${cause}` : ''}`,
    fix: 'Run "kustomize build --load-restrictor LoadRestrictionsNone" on the folder for the whole message',
  };
}
