/** Builders for schema fields. Each description becomes the text of `kubectl explain`. */
import { RE2JS } from 're2js';
import { z } from 'zod';

export const text = (description: string) => z.string().describe(description);

/** A boolean that may be left out. */
export const flag = (description: string) => z.boolean().describe(description).optional();

export const choice = <const Values extends readonly string[]>(values: Values, description: string) =>
  z.enum(values).describe(description);

export const object = <Shape extends z.ZodRawShape>(description: string, shape: Shape) =>
  z.object(shape).describe(description);

export const list = <Item extends z.ZodType>(description: string, item: Item) =>
  z.array(item).describe(description);

export const texts = (description: string) => list(description, z.string());

export const map = <Value extends z.ZodType>(description: string, value: Value) =>
  z.record(z.string(), value).describe(description);

export const textMap = (description: string) => map(description, z.string());

/** An object whose content the API server stores without validating or pruning it. */
export const anyObject = (description: string) =>
  map(description, z.unknown()).meta({ 'x-kubernetes-preserve-unknown-fields': true });

export const time = (description: string) => text(description).meta({ format: 'date-time' });

export const integer = (description: string) => z.int().describe(description);

export const int64 = (description: string) => integer(description).meta({ format: 'int64' });

/** Matches with RE2, as the API server does, so that both accept the same strings. */
export function matching(pattern: string, description: string, expected = `a match for ${pattern}`) {
  let compiled: RE2JS | undefined;
  const matches = (value: string) => {
    compiled ??= RE2JS.compile(pattern);
    return compiled.test(value);
  };
  return text(description).refine(matches, `expected ${expected}`).meta({ pattern });
}

export const duration = (description: string) =>
  matching('^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$', description, 'a duration such as 30s, 5m or 1h30m');

/** A duration with no hours, which is what Flux takes for the timeout of one request. */
export const shortDuration = (description: string) =>
  matching('^([0-9]+(\\.[0-9]+)?(ms|s|m))+$', description, 'a duration in ms, s or m, such as 90s');

/** For `.meta()`: CEL rules that the API server enforces, each keyed by its error message. */
export function rules(byMessage: Record<string, string>) {
  const validations = Object.entries(byMessage).map(([message, rule]) => ({ rule, message }));
  return { 'x-kubernetes-validations': validations };
}

/** For `.meta()`: server-side apply replaces this list whole. */
export const atomicList = { 'x-kubernetes-list-type': 'atomic' };

/** For `.meta()`: server-side apply merges this list by `key`, which no two items may share. */
export const keyedBy = (key: string) => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': [key],
});

/** For `.meta()`: the CRD lists this field as required although it has a default, as upstream's does. */
export const alsoRequired = { alsoRequired: true };
