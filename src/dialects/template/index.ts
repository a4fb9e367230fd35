import { withBudget } from '../budget.ts';
import { execute } from './execute.ts';
import { parse, type Tree } from './parser.ts';
import { fault, type TemplateData, toValue } from './values.ts';

export { StringMap, Struct, type TemplateData } from './values.ts';

const MAX_SOURCE_LENGTH = 64 * 1024;

/** Go's text/template, with the Sprig functions that Flux allows. */
export function renderTemplate(text: string, data: TemplateData): string {
  const tree = parseWithinLimits(text);
  return withBudget(() => execute(tree, toValue(data)));
}

/** Throws for the faults that show without data: syntax, and unknown functions and variables. */
export function validateTemplate(text: string): void {
  parseWithinLimits(text);
}

function parseWithinLimits(text: string): Tree {
  if (text.length > MAX_SOURCE_LENGTH)
    throw fault(`the template is longer than ${MAX_SOURCE_LENGTH / 1024} KiB`, 'Shorten it');
  return withBudget(() => parse(text));
}
