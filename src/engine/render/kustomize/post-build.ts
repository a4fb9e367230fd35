import { Failure } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { shortList, truncateMiddle } from '../../../base/text.ts';
import {
  isVariableName,
  type Substitution,
  substituteVariables,
  UnsetVariable,
} from '../../../dialects/substitute.ts';
import { type YamlBatchParser, YamlFailure, YamlTooLarge } from '../../../dialects/yaml.ts';
import { BuildFailure } from './failures.ts';
import { asKubeObject, nameOfObject } from './objects.ts';
import type { BuildSpec, StringMap } from './spec.ts';

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

export type Variables = ReadonlyMap<string, string>;

/** Supplies a placeholder for an unset variable. Undefined leaves it unset. */
export type PlaceholderProvider = (name: string) => string | undefined;

/** The substitution state that all objects of one build share. */
export interface SubstitutionContext {
  variables: Variables;
  placeholder: PlaceholderProvider | undefined;
  /** An unset variable that has no placeholder is empty. */
  lax: boolean;
  /** Limits the total size of the substituted objects. */
  results: YamlBatchParser;
}

/** Substitution failed in one object. */
export class SubstitutionFailure extends BuildFailure {
  readonly subject: string;
  readonly variable: string | undefined;

  constructor(object: KubeObject, problem: string, fix: string | undefined, variable?: string) {
    super(`${nameOfObject(object)}: ${problem}`, { fix });
    this.subject = nameOfObject(object);
    this.variable = variable;
  }
}

/** The variables to substitute, or `undefined` if there is to be no substitution. */
export function variablesOf(
  { postBuild }: BuildSpec,
  referenced: StringMap = {},
  expectMore = false,
): Variables | undefined {
  if (!postBuild) return undefined;
  const entries = Object.entries({ ...referenced, ...postBuild.substitute });
  const invalid = entries.find(([name]) => !isVariableName(name));
  if (invalid) {
    throw new BuildFailure(`${JSON.stringify(truncateMiddle(invalid[0], 80))} is not a variable name`, {
      code: 'Substitution',
      field: ['spec', 'postBuild'],
      fix: 'In spec.postBuild and the objects it names, use only letters, digits and _, with no digit first',
    });
  }
  if (entries.length === 0 && !expectMore && postBuild.substituteStrategy !== 'Always') return undefined;
  return new Map(entries.map(([name, value]) => [name, value.replaceAll('\n', '')]));
}

/** Substitutes in the object's YAML text and reads it again, so a variable can supply a number or a list. */
export function substituteInto(object: KubeObject, text: string, context: SubstitutionContext): KubeObject {
  const { labels, annotations } = object.metadata;
  if (!text.includes('$') || labels?.[OPT_OUT] === 'disabled' || annotations?.[OPT_OUT] === 'disabled') {
    return object;
  }
  let result: Substitution | undefined;
  try {
    result = substituteWithPlaceholders(text, context);
    return asKubeObject(context.results.document(result.text));
  } catch (error) {
    if (error instanceof YamlTooLarge)
      throw new SubstitutionFailure(
        object,
        `after substitution, ${error.problem}`,
        'Use shorter values, or use them less often',
      );
    if (error instanceof YamlFailure && result) throw brokenYaml(object, result, error);
    if (!(error instanceof Failure)) throw error;
    const problem = result
      ? 'substitution leaves no apiVersion, kind, name or namespace that is a string'
      : error.message;
    const variable = error instanceof UnsetVariable ? error.variable : undefined;
    throw new SubstitutionFailure(object, problem, error.fix, variable);
  }
}

function substituteWithPlaceholders(
  text: string,
  { variables, placeholder, lax }: SubstitutionContext,
): Substitution {
  for (let known = variables; ; ) {
    try {
      return substituteVariables(text, known, lax && !placeholder);
    } catch (error) {
      if (!(error instanceof UnsetVariable)) throw error;
      const value = placeholder?.(error.variable) ?? (lax ? '' : undefined);
      if (value === undefined) throw error;
      known = new Map(known).set(error.variable, value);
    }
  }
}

/** The parser may notice an error some lines later, so this names the last variables up to that line. */
function brokenYaml(
  object: KubeObject,
  { uses }: Substitution,
  { line = Infinity }: YamlFailure,
): SubstitutionFailure {
  const before = uses.filter((use) => use.line <= line);
  const suspects = before.filter((use) => line === Infinity || use.line === before.at(-1)?.line);
  const names = [...new Set((suspects.length > 0 ? suspects : uses).map(({ name }) => name))];
  return new SubstitutionFailure(
    object,
    `the value of variable ${shortList(names, 5, ' or ')} breaks the YAML`,
    'Put quotes inside the value itself, since kustomize drops the quotes around ${...}',
    names[0],
  );
}
