import { withDepthLimit } from '../budget.ts';
import { resultTypes } from './functions.ts';
import type { Node } from './parser.ts';
import { CelError, typeOf } from './values.ts';

/** The names that the expression reads and doesn't bind itself. Throws for a function that doesn't exist. */
export function freeNames(node: Node): string[] {
  const within = (...nodes: (Node | undefined)[]) =>
    withDepthLimit(() => [...new Set(nodes.flatMap((child) => (child ? freeNames(child) : [])))]);
  switch (node.type) {
    case 'literal':
      return [];
    case 'name':
      return [node.name];
    case 'select':
    case 'has':
      return within(node.target, node.key);
    case 'list':
      return within(...node.items.map(({ value }) => value));
    case 'map':
      return within(...node.items.flatMap(({ key, value }) => [key, value]));
    case 'call':
      if (resultTypes(node.name, node.args.length).length === 0)
        throw new CelError(`there is no function ${node.name.replace(/^\./, '')} with these arguments`);
      return within(...node.args);
    case 'macro':
      return [
        ...within(node.target),
        ...within(node.body, node.condition).filter((name) => name !== node.variable),
      ];
  }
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
