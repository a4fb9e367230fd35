import { Failure } from '../base/failure.ts';
import { countLineBreaks, truncateMiddle } from '../base/text.ts';
import { OPERATORS } from './substitute-operators.ts';

const MAX_NESTING = 32;
/** Characters read from variables, written by replacements and compared with patterns, in one text. */
const MAX_WORK = 16 * 2 ** 20;

/** A nested variable gets the line of the outer expression. */
export interface VariableUse {
  name: string;
  /** Where its value starts in the output, counted from 1. */
  line: number;
}

export interface Substitution {
  text: string;
  uses: VariableUse[];
}

/** A variable has neither a value nor a default. Only lax substitution accepts that. */
export class UnsetVariable extends Failure {
  readonly variable: string;

  constructor(variable: string) {
    const name = truncateMiddle(variable, 80);
    super('SubstitutionFailed', `variable ${name} is not set`, {
      fix: `Set it in spec.postBuild, give it a default as in \${${name}:=value}, or write $\${${name}} to keep the text`,
    });
    this.variable = variable;
  }
}

/** Flux's `${var}` substitution. Errors name a variable and never its value. If `lax`, an unset one is empty. */
export function substituteVariables(
  text: string,
  variables: ReadonlyMap<string, string>,
  lax = false,
): Substitution {
  const evaluator = new Evaluator(variables, lax);
  const result: Substitution = { text: '', uses: [] };
  let line = 1;
  for (const part of new SubstitutionParser(text).parts()) {
    const names = new Set<string>();
    const output = evaluator.evaluate(part, names);
    for (const name of names) result.uses.push({ name, line });
    result.text += output;
    line += countLineBreaks(output);
  }
  return result;
}

/** Flux refuses to define a variable under any other name. */
export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

type SubstitutionPart = string | Expression;

interface Expression {
  name: string;
  operator: string;
  args: SubstitutionPart[];
}

const NAME = /[\p{L}\p{Nd}_]+/uy;
const OPERATOR = /:[-=?+]?|=|[,^]{1,2}|\/[/#%]?|##?|%%?/y;
const DEFAULTING = /^(?:=|:.)$/;

class SubstitutionParser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  parts(): SubstitutionPart[] {
    const parts: SubstitutionPart[] = [];
    while (this.#at < this.#text.length) {
      if (this.#take(/\$\{/y)) parts.push(this.#expression(1));
      else parts.push(this.#take(/[^$]+/y) ?? this.#take(/\$\$?/y)?.charAt(0) ?? '');
    }
    return parts;
  }

  /** Reads what follows `${`. */
  #expression(depth: number): Expression {
    if (depth > MAX_NESTING) throw this.#malformed(`expressions nest deeper than ${MAX_NESTING} levels`);
    const counts = this.#take(/#/y);
    const name = this.#take(NAME);
    if (!name) throw this.#malformed('${ is not followed by a variable name');
    const operator = counts ? 'length' : (this.#take(OPERATOR) ?? '');
    const args = this.#arguments(operator, depth);
    if (args?.every((arg) => arg !== undefined) && this.#take(/\}/y)) return { name, operator, args };
    throw this.#malformed(`the expression for variable ${truncateMiddle(name, 80)} is malformed`);
  }

  #arguments(operator: string, depth: number): Array<SubstitutionPart | undefined> | undefined {
    const argument = (stops: string, escapes = false) => this.#argument(stops, escapes, depth);
    if (DEFAULTING.test(operator)) {
      const args: Array<SubstitutionPart | undefined> = [];
      while (this.#at < this.#text.length && !this.#closes()) args.push(argument('}'));
      return args;
    }
    if (operator === ':') {
      const offset = argument(':}');
      return this.#take(/:+/y) ? [offset, argument('}')] : [offset];
    }
    if (operator.startsWith('/')) {
      const from = argument('/', true);
      if (!this.#take(/\/+/y)) return undefined;
      return this.#closes() ? [from] : [from, argument('}', true)];
    }
    return /^[#%]/.test(operator) ? [argument('}')] : [];
  }

  /** One nested expression, or some text up to one of `stops`. */
  #argument(stops: string, escapes: boolean, depth: number): SubstitutionPart | undefined {
    if (this.#take(/\$\{/y)) return this.#expression(depth + 1);
    let text = '';
    while (this.#at < this.#text.length && !this.#text.startsWith('${', this.#at)) {
      const escaped = escapes ? this.#take(/\$\$|\\[/\\]/y) : undefined;
      if (!escaped && stops.includes(this.#text.charAt(this.#at))) break;
      text += escaped?.charAt(1) ?? this.#text.charAt(this.#at++);
    }
    return text || undefined;
  }

  #closes(): boolean {
    return this.#text[this.#at] === '}';
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const taken = pattern.exec(this.#text)?.[0];
    this.#at += taken?.length ?? 0;
    return taken;
  }

  /** It names no line, since the text is kustomize's output, which the user never sees. */
  #malformed(problem: string): Failure {
    return new Failure('SubstitutionFailed', problem, {
      fix: 'Write ${name} or ${name:=default}, or $${ to keep the text as it is',
    });
  }
}

class Evaluator {
  readonly #variables: ReadonlyMap<string, string>;
  readonly #lax: boolean;
  #work = 0;

  constructor(variables: ReadonlyMap<string, string>, lax: boolean) {
    this.#lax = lax;
    this.#variables = variables;
  }

  evaluate(part: SubstitutionPart, used: Set<string>): string {
    if (typeof part === 'string') return part;
    const { name, operator } = part;
    used.add(name);
    const args = part.args.map((arg) => this.evaluate(arg, used));
    const value = this.#variables.get(name);
    if (value === undefined && !this.#lax && !DEFAULTING.test(operator)) throw new UnsetVariable(name);
    this.#spend(value?.length ?? 0, name);
    const result = OPERATORS[operator]?.(value ?? '', args, (cost) => this.#spend(cost, name));
    if (result !== undefined) return result;
    throw new Failure('SubstitutionFailed', `the substring of variable ${name} has a negative length`, {
      fix: `Trim the end with a pattern instead, as in \${${name}%??}`,
    });
  }

  #spend(cost: number, name: string): void {
    this.#work += cost;
    if (this.#work <= MAX_WORK) return;
    const problem = `substitution passes its limit of ${MAX_WORK / 2 ** 20} MiB at variable ${name}`;
    throw new Failure('SubstitutionFailed', problem, { fix: 'Use shorter values, or use them less often' });
  }
}
