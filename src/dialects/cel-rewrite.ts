import type { ASTNode } from '@marcbachmann/cel-js';
import { withDepthLimit } from './budget.ts';

const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);
const LIBRARY_NAMESPACES = new Set(['cel', 'optional']);
const OWN_NAMESPACES = new Set(['sets', 'strings', 'base64']);
/** The library's own `matches` backtracks, and its `join` has no bound. */
const REPLACED = new Set(['matches', 'join']);
/** The library is slow to read a long text as a number or a duration, and to look up a time zone. */
const CONVERSIONS = /^(?:u?int|double|duration|timestamp|get[A-Z]\w+)$/;

/**
 * cel-js has no cost hook and doesn't allow overriding built-ins, so the expression is rewritten, with
 * each operand inside `metered(…)`, and some calls under the names that cel-functions.ts defines.
 * `metered` also makes every operand dynamic, which suits Flux: it doesn't type-check most expressions.
 */
export function rewriteCel(root: ASTNode): { source: string; variables: ReadonlySet<string> } {
  const variables = new Set<string>();
  const source = new CelRewriter(variables, []).plain(root);
  return { source, variables };
}

class CelRewriter {
  readonly #free: Set<string>;
  readonly #bound: readonly string[];

  constructor(free: Set<string>, bound: readonly string[]) {
    this.#free = free;
    this.#bound = bound;
  }

  plain(node: ASTNode): string {
    return withDepthLimit(() => this.#write(node));
  }

  #metered(node: ASTNode): string {
    return `metered(${this.plain(node)})`;
  }

  #each(nodes: ASTNode[]): string {
    return nodes.map((node) => this.#metered(node)).join(', ');
  }

  #arguments(name: string, args: ASTNode[]): string {
    return CONVERSIONS.test(name) && args.length === 1 ? `own_short(${this.#each(args)})` : this.#each(args);
  }

  #write(node: ASTNode): string {
    switch (node.op) {
      case 'value':
        return `(${node.input.slice(node.start, node.end)})`;
      case 'id':
        if (!this.#bound.includes(node.args)) this.#free.add(node.args);
        return node.args;
      case '.':
      case '.?':
        return `${this.plain(node.args[0])}${node.op}${node.args[1]}`;
      case '[]':
      case '[?]':
        return `${this.plain(node.args[0])}${node.op.slice(0, -1)}${this.#metered(node.args[1])}]`;
      case 'list':
        return `dyn([${this.#each(node.args)}])`;
      case 'map':
        return `dyn({${node.args.map((entry) => entry.map((part) => this.#metered(part)).join(': ')).join(', ')}})`;
      case 'call':
        return this.#call(...node.args);
      case 'rcall':
        return this.#method(...node.args);
      case '!_':
      case '-_':
        return `(${node.op.charAt(0)}${node.args.op === 'value' ? this.plain(node.args) : this.#metered(node.args)})`;
      case '?:': {
        const [condition, yes, no] = node.args.map((part) => this.#metered(part));
        return `(${condition} ? ${yes} : ${no})`;
      }
      default:
        return `(${node.args.map((operand) => this.#metered(operand)).join(` ${node.op} `)})`;
    }
  }

  #call(name: string, args: ASTNode[]): string {
    const [first] = args;
    // The library's `has` takes only a chain of fields, not `has(items[0].name)`.
    if (name === 'has' && args.length === 1 && first?.op === '.')
      return `own_has(${this.plain(first.args[0])}, "${first.args[1]}")`;
    return `${REPLACED.has(name) ? 'own_' : ''}${name}(${this.#arguments(name, args)})`;
  }

  #method(name: string, receiver: ASTNode, args: ASTNode[]): string {
    const namespace = receiver.op === 'id' && !this.#bound.includes(receiver.args) ? receiver.args : '';
    if (OWN_NAMESPACES.has(namespace)) return `${namespace}_${name}(${this.#each(args)})`;
    if (REPLACED.has(name)) return this.#call(name, [receiver, ...args]);
    const target = LIBRARY_NAMESPACES.has(namespace) ? namespace : this.#metered(receiver);
    const [variable, ...body] = args;
    if (variable?.op !== 'id' || !(LOOPS.has(name) || namespace === 'cel'))
      return `${target}.${name}(${this.#arguments(name, args)})`;
    const inner = new CelRewriter(this.#free, [...this.#bound, variable.args]);
    return `${target}.${name}(${variable.args}, ${inner.#each(body)})`;
  }
}
