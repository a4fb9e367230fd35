import { withDepthLimit } from '../budget.ts';
import { resultTypes } from './functions.ts';
import type { Node } from './parser.ts';
import { typeOf } from './values.ts';

function childrenOf(node: Node): Node[] {
  switch (node.type) {
    case 'select':
    case 'has':
      return [node.target, node.key];
    case 'list':
      return node.items.map(({ value }) => value);
    case 'map':
      return node.items.flatMap(({ key, value }) => [key, value]);
    case 'call':
      return node.args;
    case 'macro':
      return [node.target, node.body, ...(node.condition ? [node.condition] : [])];
    default:
      return [];
  }
}

/** The names that the expression reads and doesn't bind itself. */
export function freeNames(node: Node): string[] {
  if (node.type === 'name') return [node.name];
  const isBound = (name: string, child: Node) =>
    node.type === 'macro' && child !== node.target && name === node.variable;
  const namesIn = (child: Node) => freeNames(child).filter((name) => !isBound(name, child));
  return withDepthLimit(() => [...new Set(childrenOf(node).flatMap(namesIn))]);
}

/** The functions that the expression calls, and that don't exist with so many arguments. */
export function unknownFunctions(node: Node): string[] {
  const isUnknown = node.type === 'call' && resultTypes(node.name, node.args.length).length === 0;
  return isUnknown ? [node.name.replace(/^\./, '')] : childrenOf(node).flatMap(unknownFunctions);
}

/** False if the expression can't give this type, whatever its variables hold. */
export function mayGive(node: Node, type: 'bool' | 'string'): boolean {
  switch (node.type) {
    case 'literal':
      return typeOf(node.value) === type;
    case 'list':
    case 'map':
      return false;
    case 'has':
      return type === 'bool';
    case 'macro':
      return type === 'bool' && ['all', 'exists', 'exists_one'].includes(node.name);
    case 'call':
      return resultTypes(node.name, node.args.length).some((result) => result === type || result === 'dyn');
    default:
      return true;
  }
}
