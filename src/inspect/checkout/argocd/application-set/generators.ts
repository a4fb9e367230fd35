/** The parameters that an ApplicationSet's generators give, as far as a checkout shows them. */
import { posix } from 'node:path';
import { labelSelector, matchesSelector } from '../../../../api/selectors.ts';
import { canonicalJson } from '../../../../base/digest.ts';
import { Failure } from '../../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../../base/file-tree.ts';
import { isRecord, listAt, textAt, valueAt } from '../../../../base/json.ts';
import { parseYaml } from '../../../../dialects/yaml.ts';
import { nameMatcher, pathMatcher } from '../../../../engine/artifacts/glob.ts';
import { walkTree } from '../../../../engine/artifacts/memory-tree.ts';
import { mergeValues } from '../../../../engine/render/helm/values/merge.ts';
import { hasUnknownValue } from '../../walk/placeholders.ts';
import { normalizeName, type Parameters, type SetTemplates } from './template.ts';

const MAX_PARAMETER_SETS = 5_000;

const selectorSchema = labelSelector('The parameters that a set must have.');

export interface GeneratorContext {
  templates: SetTemplates;
  /** Undefined unless this revision of the repository is the checkout. */
  treeOf(repoURL: string, revision: string): FileTree | undefined;
  /** Gets the files that hold parameters. */
  files: Set<string>;
  /** Gets the types of the generators whose parameters only the cluster has. */
  dynamic: Set<string>;
}

type Values = Parameters['values'];
/** Gives undefined if only the cluster has the parameters. */
type Generator = (spec: unknown, context: GeneratorContext) => Promise<Parameters[] | undefined>;

const generators = new Map<string, Generator>(Object.entries({ list, git, matrix, merge }));

/** The key of a generator that holds its spec, such as `list`. */
export function typeOf(generator: unknown): string {
  return Object.keys(Object(generator)).find((key) => key !== 'selector') ?? '';
}

/** `outer` are the parameters of a matrix's first generator, which the second may use. */
export async function parametersOf(
  generator: unknown,
  context: GeneratorContext,
  outer?: Parameters,
): Promise<Parameters[]> {
  const { templates } = context;
  const type = typeOf(generator);
  const { values: extra, template: _template, ...written } = Object(valueAt(generator, type));
  const known = await generators.get(type)?.(outer ? templates.renderAll(written, outer) : written, context);
  if (!known) context.dynamic.add(type);
  const sets = (known ?? [{ values: {}, isPartial: true }]).map((own) => {
    if (!isRecord(extra)) return own;
    const values = { values: templates.renderAll(extra, outer ? combined(own, outer) : own) };
    return { ...own, values: { ...own.values, ...inSyntax(values, context) } };
  });
  const { data: selector } = selectorSchema.safeParse(valueAt(generator, 'selector') ?? {});
  if (!selector) throw new Failure('InvalidSpec', "a generator's selector is malformed");
  return sets.filter(({ values, isPartial }) => isPartial || matchesSelector(flat(values), selector));
}

async function list(spec: unknown, context: GeneratorContext) {
  const text = textAt(spec, 'elementsYaml');
  if (hasUnknownValue(text)) return undefined;
  const elements = [...listAt(spec, 'elements'), ...(text ? [parseYaml(text)].flat() : [])];
  return elements
    .filter(isRecord)
    .map((element) => ({ values: inSyntax(element, context), isPartial: false }));
}

async function git(spec: unknown, context: GeneratorContext) {
  const tree = context.treeOf(textAt(spec, 'repoURL'), textAt(spec, 'revision'));
  if (!tree || hasUnknownValue(spec)) return undefined;
  const setOf = (values: Values, folder: string, filename?: string) => ({
    values: { ...inSyntax(values, context), ...pathValues(folder, filename, spec, context) },
    isPartial: false,
  });
  const directories = listAt(spec, 'directories');
  if (directories.length > 0) {
    const folders = [...walkTree(tree, '', (path) => posix.basename(path).startsWith('.'))]
      .filter(([path, { type }]) => path && type === 'directory')
      .map(([path]) => path);
    return selected(folders, directories, folderMatcher).map((folder) => setOf({}, folder));
  }
  const sets: Parameters[] = [];
  for (const file of selected([...filesIn(tree)], listAt(spec, 'files'), pathspecMatcher)) {
    context.files.add(file);
    for (const values of [parseYaml(await tree.read(file), file) ?? {}].flat().filter(isRecord))
      sets.push(setOf(values, posix.dirname(file), posix.basename(file)));
  }
  return sets;
}

function selected(paths: string[], rules: unknown[], matcherOf: (glob: string) => (path: string) => boolean) {
  const matchers = (isExclusion: boolean) =>
    rules
      .filter((rule) => (valueAt(rule, 'exclude') === true) === isExclusion)
      .map((rule) => matcherOf(textAt(rule, 'path')));
  const [included, excluded] = [matchers(false), matchers(true)];
  return paths.filter((path) => included.some((test) => test(path)) && !excluded.some((test) => test(path)));
}

/** Go's `path.Match`, in which `**` is no more than `*`. */
function folderMatcher(glob: string): (path: string) => boolean {
  const matches = pathMatcher(glob.replace(/\*+/g, '*').split('/'));
  return (path) => matches(path.split('/'));
}

/** Argo CD lists files with `git ls-files`, in which `*` matches slashes too. */
function pathspecMatcher(glob: string): (path: string) => boolean {
  return nameMatcher(posix.normalize(glob));
}

function pathValues(
  path: string,
  filename: string | undefined,
  spec: unknown,
  { templates }: GeneratorContext,
) {
  const prefix = textAt(spec, 'pathParamPrefix');
  const basename = posix.basename(path);
  const segments = path.split('/');
  const names = {
    basename,
    basenameNormalized: normalizeName(basename),
    ...(filename && { filename, filenameNormalized: normalizeName(filename) }),
  };
  if (templates.isGo) {
    const values = { path: { path, segments, ...names } };
    return prefix ? { [prefix]: values } : values;
  }
  const key = prefix ? `${prefix}.path` : 'path';
  const bySegment = Object.fromEntries(segments.map((segment, index) => [`${key}[${index}]`, segment]));
  return { [key]: path, ...flat({ [key]: names }), ...bySegment };
}

async function matrix(spec: unknown, context: GeneratorContext) {
  const [first, second] = listAt(spec, 'generators');
  const sets: Parameters[] = [];
  for (const outer of await parametersOf(first, context)) {
    for (const inner of await parametersOf(second, context, outer)) sets.push(combined(inner, outer));
    if (sets.length > MAX_PARAMETER_SETS)
      throw new Failure('LimitExceeded', `a matrix gives over ${MAX_PARAMETER_SETS} sets of parameters`);
  }
  return sets;
}

async function merge(spec: unknown, context: GeneratorContext) {
  const [first, ...others] = listAt(spec, 'generators');
  const keys = listAt(spec, 'mergeKeys').map(String);
  const keyOf = ({ values }: Parameters) => canonicalJson(keys.map((key) => valueAt(values, key) ?? null));
  let sets = await parametersOf(first, context);
  for (const generator of others) {
    const overrides = await parametersOf(generator, context);
    // Any value may then be replaced by one that only the cluster has.
    if (overrides.some(({ isPartial }) => isPartial)) return undefined;
    const byKey = new Map(overrides.map((set) => [keyOf(set), set]));
    sets = sets.map((set) => combined(set, byKey.get(keyOf(set)) ?? set));
  }
  return sets;
}

function combined(under: Parameters, over: Parameters): Parameters {
  return { values: mergeValues(under.values, over.values), isPartial: under.isPartial || over.isPartial };
}

/** Go templates get nested values. The default syntax gets texts under dotted names. */
function inSyntax(values: Values, { templates }: GeneratorContext): Values {
  return templates.isGo ? values : flat(values);
}

function flat(values: Values): Record<string, string> {
  const entriesOf = (value: unknown, name: string): [string, string][] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, item]) => entriesOf(item, name ? `${name}.${key}` : key))
      : [[name, String(value)]];
  return Object.fromEntries(entriesOf(values, ''));
}
