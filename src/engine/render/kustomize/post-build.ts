import { Failure } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { shorten, some } from '../../../base/text.ts';
import {
  isVariableName,
  type Substitution,
  substitute,
  UnsetVariable,
} from '../../../dialects/substitute.ts';
import { YamlFailure, type YamlSeries, YamlTooLarge } from '../../../dialects/yaml.ts';
import { BuildFault } from './faults.ts';
import { asKubeObject, nameOfObject } from './objects.ts';
import type { BuildSpec, Strings } from './spec.ts';

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

export type Variables = ReadonlyMap<string, string>;

/** Gives a value to a variable that has none, or leaves it unset. */
export type StandIn = (name: string) => string | undefined;

/** What substitutes in the objects of one build. */
export interface Substituter {
  variables: Variables;
  standIn: StandIn | undefined;
  /** Bounds what they all grow to. */
  results: YamlSeries;
}

/** A fault in the substitution of one object. */
export class VariableFault extends BuildFault {
  readonly subject: string;
  readonly variable: string | undefined;

  constructor(object: KubeObject, problem: string, fix: string | undefined, variable?: string) {
    super(`${nameOfObject(object)}: ${problem}`, undefined, { fix });
    this.subject = nameOfObject(object);
    this.variable = variable;
  }
}

/** The variables to substitute, or `undefined` if there is to be no substitution. */
export function variablesOf(
  { postBuild }: BuildSpec,
  referenced: Strings = {},
  expectMore = false,
): Variables | undefined {
  if (!postBuild) return undefined;
  const entries = Object.entries({ ...referenced, ...postBuild.substitute });
  const invalid = entries.find(([name]) => !isVariableName(name));
  if (invalid) {
    throw new BuildFault(`${JSON.stringify(shorten(invalid[0], 80))} is not a variable name`, undefined, {
      fix: 'In spec.postBuild and the objects it names, use only letters, digits and _, with no digit first',
    });
  }
  if (entries.length === 0 && !expectMore && postBuild.substituteStrategy !== 'Always') return undefined;
  return new Map(entries.map(([name, value]) => [name, value.replaceAll('\n', '')]));
}

/** Substitutes in the object's YAML text and reads it again, so a variable can supply a number or a list. */
export function substituteInto(
  object: KubeObject,
  text: string,
  { variables, standIn, results }: Substituter,
): KubeObject {
  const { labels, annotations } = object.metadata;
  if (!text.includes('$') || labels?.[OPT_OUT] === 'disabled' || annotations?.[OPT_OUT] === 'disabled') {
    return object;
  }
  let result: Substitution | undefined;
  try {
    result = substituteOrStandIn(text, variables, standIn);
    return asKubeObject(results.document(result.text));
  } catch (error) {
    if (error instanceof YamlTooLarge)
      throw new VariableFault(
        object,
        `after substitution, ${error.problem}`,
        'Use shorter values, or use them less often',
      );
    if (error instanceof YamlFailure && result) throw brokenYaml(object, result, error);
    if (!(error instanceof Failure)) throw error;
    // The line is one of kustomize's output, which the user never sees.
    const problem = result
      ? 'substitution leaves no apiVersion, kind, name or namespace that is a string'
      : error.message.replace(/^line \d+: /, '');
    throw new VariableFault(
      object,
      problem,
      error.fix,
      error instanceof UnsetVariable ? error.variable : undefined,
    );
  }
}

function substituteOrStandIn(text: string, variables: Variables, standIn: StandIn | undefined): Substitution {
  for (let known = variables; ; ) {
    try {
      return substitute(text, known);
    } catch (error) {
      const value = error instanceof UnsetVariable ? standIn?.(error.variable) : undefined;
      if (!(error instanceof UnsetVariable) || value === undefined) throw error;
      known = new Map(known).set(error.variable, value);
    }
  }
}

/** A parser may notice a fault some lines on, so the blame goes to the last variables at or before that line. */
function brokenYaml(
  object: KubeObject,
  { uses }: Substitution,
  { line = Infinity }: YamlFailure,
): VariableFault {
  const before = uses.filter((use) => use.line <= line);
  const suspects = before.filter((use) => line === Infinity || use.line === before.at(-1)?.line);
  const names = [...new Set((suspects.length > 0 ? suspects : uses).map(({ name }) => name))];
  return new VariableFault(
    object,
    `the value of variable ${some(names, 5, ' or ')} breaks the YAML`,
    'Put quotes inside the value itself, since kustomize drops the quotes around ${...}',
    names[0],
  );
}
