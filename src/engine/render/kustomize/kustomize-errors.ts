import { formatRef } from '../../../base/objects.ts';
import { truncateMiddle } from '../../../base/text.ts';
import type { MissingObject } from './failures.ts';

export interface KustomizeExplanation {
  problem: string;
  fix: string;
  /** Matches the line that probably caused the error. */
  linePattern?: RegExp;
  /** The object that an edit needs and the build lacks. */
  missing?: MissingObject | undefined;
}

type ErrorGroups = Readonly<Partial<Record<string, string>>>;

/** How kustomize writes an object's identity: `Deployment.v1.apps/cart.shop`. */
const ID = String.raw`(?<kind>\w+)\.[^/\s]+/(?<name>[^\s"']+)\.(?<namespace>[^\s"'.:;]+)`;

function objectIn({ kind = '', name = '', namespace }: ErrorGroups): string {
  return formatRef({ kind, name, namespace: namespace === '[noNs]' ? undefined : namespace });
}

function escapeRegExp(text = ''): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

const missingObject = ({ kind = '', name = '' }: ErrorGroups) => ({ kind, name });
const named = (name?: string) => new RegExp(`name"?: *["']?${escapeRegExp(name)}(?![\\w.-])`);
const key = (name?: string) => new RegExp(`(?<![\\w.-])${escapeRegExp(name)}"?:`, 'i');
const literal = (text?: string) => new RegExp(escapeRegExp(text));

/** Each copies only names from kustomize's message, never values. The first match is used. */
const knownErrors: ReadonlyArray<readonly [RegExp, (parts: ErrorGroups) => KustomizeExplanation]> = [
  [
    new RegExp(`already registered id: ${ID}`),
    (id) => ({
      problem: `${objectIn(id)} is declared twice`,
      fix: 'Remove one, or turn the second into a patch',
      linePattern: named(id.name),
    }),
  ],
  [
    new RegExp(
      `(?:no resource matches strategic merge patch "|find patch target "|unique target for patch )${ID}`,
    ),
    (id) => ({
      problem: `a patch is for ${objectIn(id)}, which matches no single object in the build`,
      fix: "Give the patch the object's apiVersion, kind, name and namespace, or a target",
      linePattern: named(id.name),
      missing: missingObject(id),
    }),
  ],
  [
    /resource with name (?<name>[\w.-]+) does not match a config/,
    ({ name }) => ({
      problem: `an entry of replicas is for ${name}, which matches no workload in the build`,
      fix: 'Correct its name, or remove it',
      linePattern: named(name),
      missing: missingObject({ name }),
    }),
  ],
  [
    /(?:(?<op>\w+) operation does not apply:[^"]*?"?|(?<test>testing) value |error in \w+ for path: ')(?<path>\/[^\s:'"]*)/,
    ({ op, test, path }) => ({
      problem: `the JSON patch ${test ? 'test' : (op ?? 'operation')} at ${path} does not apply to its target`,
      fix: 'Correct the path, or narrow the target to objects that have it',
      linePattern: literal(path),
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
      linePattern: key(field),
    }),
  ],
  [
    /cannot unmarshal (?<found>\w+) into Go struct field \w*\.(?<field>[\w.]+) of type (?<type>[\w.*[\]]+)/,
    ({ found, field = '', type }) => ({
      problem: `${field} can't be ${found === 'array' || found === 'object' ? 'an' : 'a'} ${found}`,
      fix: type === 'string' ? 'Write it as a quoted string' : 'Check the indentation and the dashes',
      linePattern: key(field.split('.').at(-1)),
    }),
  ],
  [
    /Kind:"(?<kind>\w+)".*?Name:"(?<name>[^"]*)".*? (?<state>does not exist|exists); /,
    ({ kind, name, state }) => ({
      problem: `the generated ${kind}/${name} ${state === 'exists' ? 'exists already' : 'has nothing to merge with or replace'}`,
      fix: "Correct the generator's name, namespace or behavior",
      linePattern: named(name),
      missing: state === 'exists' ? undefined : missingObject({ kind, name }),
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
      linePattern: named(id.name),
      missing: id.how?.startsWith('nothing') ? missingObject(id) : undefined,
    }),
  ],
  [
    /(?:fieldPath `|unable to find (?:or create )?field ")(?<path>[^`"]+)/,
    ({ path }) => ({
      problem: `a replacement names the field ${path}, which its object lacks`,
      fix: 'Correct the path, or set options.create on a target',
      linePattern: literal(path),
    }),
  ],
  [
    /options\.index -?\d+ is out of bounds/,
    () => ({
      problem: "a replacement's options.index is past the end of its value",
      fix: 'Correct the index or the delimiter',
      linePattern: key('index'),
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
      linePattern: key(field),
    }),
  ],
  [
    /new root cannot be empty/,
    () => ({ problem: 'a list of paths has an empty item', fix: 'Remove it', linePattern: /^\s*-\s*$/ }),
  ],
  [
    /\bvar '\{(?<name>\w+) /,
    ({ name }) => ({
      problem: `the var ${name} names no field of an object in the build`,
      fix: 'Correct its objref or fieldref',
      linePattern: named(name),
    }),
  ],
  [
    /namespace transformation produces ID conflict/,
    () => ({
      problem: 'two objects get the same name once they are put in one namespace',
      fix: 'Rename one, or drop the namespace; it also renames every Namespace object',
      linePattern: /^namespace:/,
    }),
  ],
];

/** The prefixes that kustomize adds to an error from a nested base. */
const ERROR_PREFIXES =
  /^.*(?:(?:path|from) '[^']*fairlead-[df]\d+'|trouble configuring builtin \w+ with config: `.*`|^Error): /s;

export function interpretKustomizeError(message: string, holdsSecrets: boolean): KustomizeExplanation {
  for (const [pattern, explain] of knownErrors) {
    const match = pattern.exec(message);
    if (match) return explain(match.groups ?? {});
  }
  // File content only follows a quote, bracket, line break or the word "value", so earlier words are safe.
  const words = holdsSecrets
    ? ''
    : (/^[\w ,.:;()-]*(?=$|[^\w/])/.exec(message.replace(ERROR_PREFIXES, ''))?.[0] ?? '');
  const cause = truncateMiddle(
    words.replace(/ ?fairlead-[df]\d+.*|(?<=\bvalues?)\b.*/, '').replace(/[ ,.:;(]+$/, ''),
    200,
  );
  return {
    problem: `kustomize failed${cause ? `: ${cause}` : ''}`,
    fix: 'Run "kustomize build --load-restrictor LoadRestrictionsNone" on the folder for the whole message',
  };
}
