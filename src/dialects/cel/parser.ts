import { withDepthLimit } from '../budget.ts';
import { type Token, tokenize } from './lexer.ts';
import { CelError, inRange, type Value } from './values.ts';

/** `isOptional` is the `?` of `a.?b`, `a[?k]`, `[?x]` and `{?k: v}`. */
export type Node =
  | { type: 'literal'; value: Value }
  | { type: 'name'; name: string }
  | { type: 'select'; target: Node; key: Node; isOptional: boolean }
  | { type: 'has'; target: Node; key: Node }
  | { type: 'list'; items: { value: Node; isOptional: boolean }[] }
  | { type: 'map'; items: { key: Node; value: Node; isOptional: boolean }[] }
  /** Also an operator. A method's name starts with a dot, and its target is the first argument. */
  | { type: 'call'; name: string; args: Node[] }
  | { type: 'macro'; name: MacroName; target: Node; variable: string; body: Node; condition?: Node };

const macros = ['all', 'exists', 'exists_one', 'filter', 'map', 'optMap', 'optFlatMap'] as const;
export type MacroName = (typeof macros)[number];

/** From the loosest to the tightest. */
const precedence = [['||'], ['&&'], ['==', '!=', '<', '<=', '>', '>=', 'in'], ['+', '-'], ['*', '/', '%']];

/** `isFunction` tells `sets.contains(…)` from a method of a variable named `sets`. */
export function parseCel(source: string, isFunction: (name: string) => boolean): Node {
  return new Parser(source, isFunction).whole();
}

class Parser {
  readonly #tokens: Token[];
  readonly #end: Token;
  readonly #isFunction: (name: string) => boolean;
  #position = 0;

  constructor(source: string, isFunction: (name: string) => boolean) {
    this.#tokens = tokenize(source);
    this.#end = { kind: 'end', text: 'the end', at: source.length };
    this.#isFunction = isFunction;
  }

  whole(): Node {
    const node = this.#expression();
    if (this.#next.kind !== 'end') throw this.#unexpected('an operator');
    return node;
  }

  get #next(): Token {
    return this.#tokens[this.#position] ?? this.#end;
  }

  #unexpected(wanted: string): CelError {
    return new CelError(`expected ${wanted} at position ${this.#next.at + 1}, and found ${this.#next.text}`);
  }

  /** Consumes the next token if it is one of these signs. */
  #take(...signs: string[]): string | undefined {
    const { kind, text } = this.#next;
    if (kind !== 'sign' || !signs.includes(text)) return undefined;
    this.#position++;
    return text;
  }

  #expect(sign: string): void {
    if (!this.#take(sign)) throw this.#unexpected(sign);
  }

  #name(): string {
    const { kind, text } = this.#next;
    if (kind !== 'name') throw this.#unexpected('a name');
    this.#position++;
    return text;
  }

  #until<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.#take(closing)) {
      items.push(item());
      if (this.#next.text !== closing) this.#expect(',');
    }
    return items;
  }

  #before(sign: string): Node {
    const node = this.#expression();
    this.#expect(sign);
    return node;
  }

  #expression(): Node {
    return withDepthLimit(() => {
      const first = this.#binary(0);
      if (!this.#take('?')) return first;
      return { type: 'call', name: '?:', args: [first, this.#before(':'), this.#expression()] };
    });
  }

  #binary(level: number): Node {
    const signs = precedence[level];
    if (!signs) return this.#unary();
    let node = this.#binary(level + 1);
    for (let name = this.#take(...signs); name; name = this.#take(...signs))
      node = { type: 'call', name, args: [node, this.#binary(level + 1)] };
    return node;
  }

  #unary(): Node {
    const name = this.#take('!', '-');
    if (!name) return this.#postfix(this.#primary());
    // The lowest int has no positive counterpart.
    if (name === '-' && typeof this.#next.value === 'bigint') return this.#postfix(this.#literal(-1n));
    return { type: 'call', name, args: [withDepthLimit(() => this.#unary())] };
  }

  #postfix(start: Node): Node {
    let target = start;
    for (let sign = this.#take('.', '['); sign; sign = this.#take('.', '[')) {
      const isOptional = this.#take('?') !== undefined;
      if (sign === '[') {
        target = { type: 'select', target, key: this.#before(']'), isOptional };
        continue;
      }
      const name = this.#name();
      target =
        !isOptional && this.#take('(')
          ? this.#method(target, name, this.#arguments())
          : { type: 'select', target, key: { type: 'literal', value: name }, isOptional };
    }
    return target;
  }

  #arguments(): Node[] {
    return this.#until(')', () => this.#expression());
  }

  #method(target: Node, name: string, args: Node[]): Node {
    if (target.type === 'name' && this.#isFunction(`${target.name}.${name}`))
      return { type: 'call', name: `${target.name}.${name}`, args };
    const macro = macros.find((known) => known === name);
    if (!macro) return { type: 'call', name: `.${name}`, args: [target, ...args] };
    const [variable, ...rest] = args;
    const [body, condition] = rest.reverse();
    if (variable?.type !== 'name' || !body || rest.length > (macro === 'map' ? 2 : 1))
      throw new CelError(`${name} takes the name of a variable, and an expression`);
    return { type: 'macro', name: macro, target, variable: variable.name, body, condition };
  }

  #literal(sign: bigint): Node {
    const { value = null } = this.#next;
    this.#position++;
    return { type: 'literal', value: typeof value === 'bigint' ? inRange('int', sign * value) : value };
  }

  #primary(): Node {
    if (this.#next.kind === 'literal') return this.#literal(1n);
    if (this.#take('(')) return this.#before(')');
    const isOptional = () => this.#take('?') !== undefined;
    if (this.#take('['))
      return {
        type: 'list',
        items: this.#until(']', () => ({ isOptional: isOptional(), value: this.#expression() })),
      };
    if (this.#take('{')) {
      const entry = () => ({ isOptional: isOptional(), key: this.#before(':'), value: this.#expression() });
      return { type: 'map', items: this.#until('}', entry) };
    }
    // A leading dot names the outermost namespace, which is the only one.
    if (!this.#take('.') && this.#next.kind !== 'name') throw this.#unexpected('a value');
    const name = this.#name();
    if (!this.#take('(')) return { type: 'name', name };
    const args = this.#arguments();
    if (name !== 'has') return { type: 'call', name, args };
    const [field] = args;
    if (field?.type !== 'select' || args.length > 1)
      throw new CelError('has takes one field, as in has(a.b)');
    return { type: 'has', target: field.target, key: field.key };
  }
}
