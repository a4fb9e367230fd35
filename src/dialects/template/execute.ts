import { Failure } from '../../base/failure.ts';
import { chargeForValue, chargeSteps, checkTextLength, withDepthLimit } from '../budget.ts';
import type { Command, Control, Pipeline, TemplateNode, TemplateTree, Term } from './parser.ts';
import { formatGoValue } from './printf.ts';
import type { TemplateFunction } from './signature.ts';
import { isNil, isTrue, Struct, sortedEntries, templateError, typeName, type Value } from './values.ts';

type Jump = 'break' | 'continue' | undefined;

export function executeTemplate(tree: TemplateTree, data: Value): string {
  const run = new TemplateExecutor(tree);
  try {
    run.template(tree.root, data);
    return run.output;
  } catch (error) {
    throw error instanceof Failure ? error.wrap(`line ${run.line}`) : error;
  }
}

class TemplateExecutor {
  output = '';
  line = 1;
  readonly #tree: TemplateTree;
  #variables: Array<{ name: string; value: Value }> = [];

  constructor(tree: TemplateTree) {
    this.#tree = tree;
  }

  template(nodes: TemplateNode[], dot: Value): void {
    const outer = this.#variables;
    this.#variables = [{ name: '$', value: dot }];
    this.#list(nodes, dot);
    this.#variables = outer;
  }

  #list(nodes: TemplateNode[], dot: Value): Jump {
    return this.#scoped(() =>
      withDepthLimit(() => {
        for (const node of nodes) {
          const jump = this.#node(node, dot);
          if (jump) return jump;
        }
        return undefined;
      }),
    );
  }

  #scoped(step: () => Jump): Jump {
    const visible = this.#variables.length;
    const jump = step();
    this.#variables.length = visible;
    return jump;
  }

  #node(node: TemplateNode, dot: Value): Jump {
    chargeSteps(1);
    switch (node.kind) {
      case 'break':
      case 'continue':
        return node.kind;
      case 'if':
      case 'with':
        return this.#scoped(() => this.#branch(node, dot));
      case 'range':
        return this.#scoped(() => this.#range(node, dot));
      case 'text':
        this.#write(node.text);
        return undefined;
      case 'template':
        this.#invoke(node, dot);
        return undefined;
      case 'action': {
        const value = this.#pipeline(node.pipeline, dot);
        if (node.pipeline.variables.length === 0)
          this.#write(isNil(value) ? '<no value>' : formatGoValue(value));
        return undefined;
      }
    }
  }

  #write(text: string): void {
    checkTextLength(this.output.length + text.length);
    this.output += text;
  }

  #invoke({ name, line, pipeline }: TemplateNode & { kind: 'template' }, dot: Value): void {
    this.line = line;
    const body = this.#tree.definitions.get(name);
    if (!body)
      throw templateError(`template ${JSON.stringify(name)} is not defined`, 'Add a {{define}} for it');
    this.template(body, pipeline && this.#pipeline(pipeline, dot));
  }

  #branch({ kind, pipeline, body, otherwise }: Control, dot: Value): Jump {
    const value = this.#pipeline(pipeline, dot);
    return isTrue(value) ? this.#list(body, kind === 'with' ? value : dot) : this.#list(otherwise, dot);
  }

  #range({ pipeline, body, otherwise }: Control, dot: Value): Jump {
    const collection = this.#pipeline(pipeline, dot);
    const [itemName, keyName] = pipeline.variables.toReversed();
    if (keyName && typeof collection === 'bigint')
      throw templateError('a range over a number has only one variable');
    let ran = false;
    for (const [key, item] of entriesOf(collection)) {
      ran = true;
      if (keyName) this.#variable(keyName).value = key;
      if (itemName) this.#variable(itemName).value = item;
      if (this.#list(body, item) === 'break') break;
    }
    if (ran) return undefined;
    // Go ends this range, not the one around it, at a {{break}} in its {{else}}.
    return this.#list(otherwise, dot) === 'continue' ? 'continue' : undefined;
  }

  #pipeline({ line, variables, assigns, commands }: Pipeline, dot: Value): Value {
    this.line = line;
    let piped: Value[] = [];
    for (const command of commands) piped = [this.#command(command, dot, piped) ?? undefined];
    const [value] = piped;
    for (const name of variables) {
      if (assigns) this.#variable(name).value = value;
      else this.#variables.push({ name, value });
    }
    return value;
  }

  #command({ head, args }: Command, dot: Value, piped: Value[]): Value {
    if (head.kind === 'function' && head.fields.length === 0) return this.#call(head, args, dot, piped);
    if (head.kind === 'constant' && head.value === null) throw templateError('nil is not a command');
    if (args.length + piped.length === 0) return this.#term(head, dot);
    const name = head.fields.at(-1) ?? '';
    const owner = name && this.#term({ ...head, fields: head.fields.slice(0, -1) }, dot);
    const definition = owner instanceof Struct && owner.functions.get(name);
    if (!definition) throw templateError("can't give an argument to something that is not a function");
    return this.#call({ name, definition }, args, dot, piped);
  }

  #term(term: Term, dot: Value): Value {
    chargeSteps(1 + term.fields.length);
    return term.fields.reduce<Value>(
      this.#tree.dialect.refusesMissingKeys ? requiredField : fieldOf,
      this.#operand(term, dot),
    );
  }

  #operand(term: Term, dot: Value): Value {
    switch (term.kind) {
      case 'constant':
        return term.value;
      case 'dot':
        return dot;
      case 'variable':
        return this.#variable(term.name).value;
      case 'function':
        return this.#call(term, [], dot, []);
      case 'pipeline':
        return withDepthLimit(() => this.#pipeline(term.pipeline, dot));
    }
  }

  #call(
    { name, definition }: { name: string; definition: TemplateFunction },
    terms: Term[],
    dot: Value,
    piped: Value[],
  ): Value {
    const args: Value[] = [];
    for (const term of terms) {
      const value = this.#term(term, dot);
      if (definition.shortCircuitsOn?.(value)) return value;
      args.push(value);
    }
    try {
      const result = definition.call([...args, ...piped]);
      if (typeof result === 'string') checkTextLength(result.length);
      chargeForValue(result);
      return result;
    } catch (error) {
      throw error instanceof Failure ? error.wrap(`error calling ${name}`) : error;
    }
  }

  #variable(name: string): { value: Value } {
    chargeForValue(this.#variables);
    const variable = this.#variables.findLast((candidate) => candidate.name === name);
    if (!variable) throw templateError(`undefined variable ${name}`);
    return variable;
  }
}

function fieldOf(owner: Value, name: string): Value {
  if (owner === undefined) return undefined;
  if (owner instanceof Struct) return owner.member(name);
  if (owner instanceof Map) return owner.get(name);
  throw templateError(`can't evaluate field ${name} in type ${typeName(owner)}`);
}

function requiredField(owner: Value, name: string): Value {
  if (owner === undefined || (owner instanceof Map && !owner.has(name)))
    throw templateError(`map has no entry for key "${name}"`, 'Add the key, or read it with get or index');
  return fieldOf(owner, name);
}

function* entriesOf(collection: Value): Generator<[Value, Value]> {
  if (collection instanceof Map) yield* sortedEntries(collection);
  else if (Array.isArray(collection))
    for (const [index, item] of collection.entries()) yield [BigInt(index), item];
  else if (typeof collection === 'bigint')
    for (let index = 0n; index < collection; index++) yield [index, index];
  else if (!isNil(collection)) throw templateError(`range can't iterate over type ${typeName(collection)}`);
}
