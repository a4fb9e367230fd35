import { withBudget } from '../budget.ts';
import { executeTemplate } from './execute.ts';
import { lookUpTemplateFunction } from './functions.ts';
import { parseTemplate, type TemplateDialect, type TemplateTree } from './parser.ts';
import { type TemplateData, templateError, toValue } from './values.ts';

export { Struct, type TemplateData, TemplateStringMap, withGoType } from './values.ts';

const MAX_SOURCE_LENGTH = 64 * 1024;

const FLUX: TemplateDialect = {
  delimiters: '{{ }}',
  lookUpFunction: lookUpTemplateFunction,
  refusesMissingKeys: false,
};

/** Go's text/template, with the Sprig functions that Flux allows. */
export function renderTemplate(text: string, data: TemplateData): string {
  const tree = parseWithinLimits(text);
  return withBudget(() => executeTemplate(tree, toValue(data)));
}

/** Throws for errors that need no data to find: bad syntax, and unknown functions and variables. */
export function validateTemplate(text: string): void {
  parseWithinLimits(text);
}

function parseWithinLimits(text: string): TemplateTree {
  if (text.length > MAX_SOURCE_LENGTH)
    throw templateError(`the template is longer than ${MAX_SOURCE_LENGTH / 1024} KiB`, 'Shorten it');
  return withBudget(() => parseTemplate(text, FLUX));
}
