import { Failure } from '../../base/failure.ts';
import { truncateMiddle } from '../../base/text.ts';
import { withDepthLimit } from '../budget.ts';
import { type Delimiters, TemplateLexer, type Token } from './lexer.ts';
import { readCharacter, readNumber, readString } from './literals.ts';
import type { TemplateFunction } from './signature.ts';
import { templateError, type Value } from './values.ts';

type Operand =
  | { kind: 'constant'; value: Value }
  | { kind: 'dot' }
  | { kind: 'variable'; name: string }
  | { kind: 'function'; name: string; definition: TemplateFunction }
  | { kind: 'pipeline'; pipeline: Pipeline };

/** An operand and the fields that follow it, as in `$change.OldValue`. */
export type Term = Operand & { fields: string[] };

export interface Command {
  head: Term;
  args: Term[];
}

export interface Pipeline {
  line: number;
  variables: string[];
  /** `=` rather than `:=`. */
  assigns: boolean;
  commands: Command[];
}

export interface Control {
  kind: 'if' | 'with' | 'range';
  pipeline: Pipeline;
  body: TemplateNode[];
  otherwise: TemplateNode[];
}

export type TemplateNode =
  | Control
  | { kind: 'text'; text: string }
  | { kind: 'action'; pipeline: Pipeline }
  | { kind: 'template'; name: string; line: number; pipeline: Pipeline | undefined }
  | { kind: 'break' | 'continue' };

export interface TemplateTree {
  root: TemplateNode[];
  definitions: ReadonlyMap<string, TemplateNode[]>;
  dialect: TemplateDialect;
}

const CONSTANTS = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);
const LITERAL_READERS: Partial<Record<Token['kind'], (literal: string) => Value>> = {
  string: readString,
  character: readCharacter,
  number: readNumber,
};

/** How the Go program that runs a template has set up text/template. */
export interface TemplateDialect {
  delimiters: Delimiters;
  /** Throws for a name that is no function. */
  lookUpFunction(name: string): TemplateFunction;
  /** Go's option `missingkey=error`. */
  refusesMissingKeys: boolean;
}

export function parseTemplate(source: string, dialect: TemplateDialect): TemplateTree {
  const parser = new TemplateParser(new TemplateLexer(source, dialect.delimiters).tokens(), dialect);
  try {
    return parser.tree();
  } catch (error) {
    throw error instanceof Failure ? error.wrap(`line ${parser.line}`) : error;
  }
}

class TemplateParser {
  readonly #tokens: Token[];
  readonly #dialect: TemplateDialect;
  readonly #definitions = new Map<string, TemplateNode[]>();
  #at = 0;
  #scope = { variables: ['$'], inLoop: false };

  constructor(tokens: Token[], dialect: TemplateDialect) {
    this.#tokens = tokens;
    this.#dialect = dialect;
  }

  get line(): number {
    return this.#peek(this.#at > 0 ? -1 : 0).line;
  }

  tree(): TemplateTree {
    const root = this.#list();
    while (this.#acceptAction('define')) {
      const name = this.#name();
      this.#expect('}}');
      this.#define(name);
      for (const node of this.#list()) root.push(node);
    }
    if (this.#accept('{{')) throw this.#unexpected();
    return { root, definitions: this.#definitions, dialect: this.#dialect };
  }

  /** Reads up to the end of the text or an `end`, `else` or `define`, which is left for the caller. */
  #list(): TemplateNode[] {
    const nodes: TemplateNode[] = [];
    while (this.#peek().kind !== 'end') {
      if (this.#peek().kind === 'text') nodes.push({ kind: 'text', text: this.#next().text });
      else if (['end', 'else', 'define'].includes(this.#peek(1).text)) break;
      else nodes.push(this.#action());
    }
    return nodes;
  }

  #action(): TemplateNode {
    this.#expect('{{');
    for (const kind of ['if', 'with', 'range'] as const) if (this.#accept(kind)) return this.#control(kind);
    for (const kind of ['break', 'continue'] as const) {
      if (!this.#accept(kind)) continue;
      if (!this.#scope.inLoop) throw templateError(`{{${kind}}} outside {{range}}`);
      this.#expect('}}');
      return { kind };
    }
    const isBlock = this.#accept('block');
    if (!isBlock && !this.#accept('template')) return { kind: 'action', pipeline: this.#pipeline('}}') };
    const name = this.#name();
    const line = this.line;
    const pipeline = !isBlock && this.#accept('}}') ? undefined : this.#pipeline('}}');
    if (isBlock) this.#define(name);
    return { kind: 'template', name, line, pipeline };
  }

  #control(kind: Control['kind']): Control {
    const { variables, inLoop } = this.#scope;
    const visible = variables.length;
    return withDepthLimit(() => {
      const pipeline = this.#pipeline('}}', kind === 'range' ? 2 : 1);
      this.#scope.inLoop ||= kind === 'range';
      const body = this.#list();
      this.#scope.inLoop = inLoop;
      const otherwise = this.#otherwise(kind);
      variables.length = visible;
      return { kind, pipeline, body, otherwise };
    });
  }

  #otherwise(kind: Control['kind']): TemplateNode[] {
    if (!this.#acceptAction('else')) return this.#closed([]);
    if (kind !== 'range' && this.#accept(kind)) return [this.#control(kind)];
    this.#expect('}}');
    return this.#closed(this.#list());
  }

  #closed(nodes: TemplateNode[]): TemplateNode[] {
    if (this.#peek().kind === 'end') throw templateError('an {{end}} is missing');
    for (const text of ['{{', 'end', '}}']) this.#expect(text);
    return nodes;
  }

  #define(name: string): void {
    const outer = this.#scope;
    this.#scope = { variables: ['$'], inLoop: false };
    const body = withDepthLimit(() => this.#closed(this.#list()));
    this.#scope = outer;
    const earlier = this.#definitions.get(name);
    if (!earlier || isBlank(earlier)) this.#definitions.set(name, body);
    else if (!isBlank(body)) throw templateError(`multiple definition of template ${JSON.stringify(name)}`);
  }

  #name(): string {
    const name = this.#peek().kind === 'string' ? readString(this.#peek().text) : undefined;
    if (name === undefined) throw this.#unexpected();
    this.#next();
    return name;
  }

  #pipeline(closer: string, maxVariables = 1): Pipeline {
    const line = this.#peek().line;
    const variables = this.#declaredVariables(maxVariables);
    const assigns = variables.length > 0 && this.#next().text === '=';
    if (assigns) for (const name of variables) this.#checkVisible(name);
    const commands = [this.#command()];
    while (this.#accept('|') && this.#peek().text !== closer) commands.push(this.#command());
    this.#expect(closer);
    if (commands.slice(1).some(({ head }) => head.kind === 'constant' || isBareDot(head)))
      throw templateError('a value is piped into something that is not a function');
    this.#scope.variables.push(...variables);
    return { line, variables, assigns, commands };
  }

  /** Reads the `$a` or `$a, $b` before `:=` or `=`. */
  #declaredVariables(max: number): string[] {
    const declares = (ahead: number) =>
      this.#peek(ahead).kind === 'variable' && [':=', '='].includes(this.#peek(ahead + 1).text);
    if (declares(0)) return [this.#next().text];
    if (max < 2 || this.#peek().kind !== 'variable' || this.#peek(1).text !== ',' || !declares(2)) return [];
    const first = this.#next().text;
    this.#expect(',');
    return [first, this.#next().text];
  }

  #command(): Command {
    const command: Command = { head: this.#term(), args: [] };
    while (!['|', ')', '}}'].includes(this.#peek().text)) {
      if (!this.#peek().spaced) throw this.#unexpected();
      command.args.push(this.#term());
    }
    return command;
  }

  #term(): Term {
    const startsWithField = this.#peek().kind === 'field';
    const term: Term = startsWithField
      ? { kind: 'dot', fields: [this.#next().text.slice(1)] }
      : { ...this.#operand(), fields: [] };
    while (this.#peek().kind === 'field' && !this.#peek().spaced) {
      if (term.kind === 'constant' || isBareDot(term)) throw this.#unexpected();
      term.fields.push(this.#next().text.slice(1));
    }
    return term;
  }

  #operand(): Operand {
    if (this.#accept('.')) return { kind: 'dot' };
    if (this.#accept('(')) return { kind: 'pipeline', pipeline: withDepthLimit(() => this.#pipeline(')')) };
    const { kind, text } = this.#peek();
    const value = kind === 'word' ? CONSTANTS.get(text) : LITERAL_READERS[kind]?.(text);
    if (value === undefined && kind !== 'word' && kind !== 'variable') throw this.#unexpected();
    this.#next();
    if (value !== undefined) return { kind: 'constant', value };
    if (kind === 'word')
      return { kind: 'function', name: text, definition: this.#dialect.lookUpFunction(text) };
    this.#checkVisible(text);
    return { kind: 'variable', name: text };
  }

  #checkVisible(name: string): void {
    if (this.#scope.variables.includes(name)) return;
    throw templateError(`undefined variable ${name}`, `Declare it first, as in {{ ${name} := .Field }}`);
  }

  #peek(ahead = 0): Token {
    return this.#tokens[this.#at + ahead] ?? { kind: 'end', text: '', line: 0, spaced: false };
  }

  #next(): Token {
    this.#at += 1;
    return this.#peek(-1);
  }

  #accept(text: string): boolean {
    const found = this.#peek().kind !== 'text' && this.#peek().text === text;
    if (found) this.#next();
    return found;
  }

  #acceptAction(keyword: string): boolean {
    return this.#peek(1).text === keyword && this.#accept('{{') && this.#accept(keyword);
  }

  #expect(text: string): void {
    if (!this.#accept(text)) throw this.#unexpected();
  }

  #unexpected(): Failure {
    return templateError(`unexpected ${JSON.stringify(truncateMiddle(this.#next().text, 40))}`);
  }
}

function isBareDot(term: Term): boolean {
  return term.kind === 'dot' && term.fields.length === 0;
}

function isBlank(nodes: TemplateNode[]): boolean {
  return nodes.every((node) => node.kind === 'text' && node.text.trim() === '');
}
