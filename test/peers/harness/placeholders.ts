import { isRecord } from '../../../src/base/json.ts';
import type { World } from './world.ts';

const PLACEHOLDER = /<([a-z][a-z\d-]*)(?::([\w-]+))?>/g;

/** Replaces the placeholders in all keys and strings. */
export async function fill<T>(world: World, data: T): Promise<T> {
  for (const [placeholder, row = '', name] of JSON.stringify(data).matchAll(PLACEHOLDER)) {
    const provide = world.placeholders[row];
    if (provide && !world.values.has(placeholder)) world.values.set(placeholder, await provide(world, name));
  }
  return mapText(data, (text) => text.replace(PLACEHOLDER, (found) => world.values.get(found) ?? found));
}

/** What differs from run to run, whichever controller runs. */
const incidental: [RegExp, string][] = [
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g, '<uid>'],
  [/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g, '<time>'],
  [/\b\d+\.\d{3,}(?:m|µ)?s\b/g, '<duration>'],
  [/\b127\.0\.0\.1:\d+/g, '<address>'],
  [/\b127\.1\.\d+\.\d+/g, '<ip>'],
];

/** The reverse of `fill`, for outcomes. The start of a hash becomes `<commit-1/12>`, with its length. */
export function scrub<T>(world: World, data: T): T {
  const longestFirst = [...world.values].sort(([, a], [, b]) => b.length - a.length);
  const shortened = (start: string) => {
    const [placeholder] = longestFirst.find(([, value]) => value.startsWith(start)) ?? [];
    return placeholder?.replace('>', `/${start.length}>`) ?? start;
  };
  return mapText(data, (text) => {
    if (text.length < 7) return text;
    const named = longestFirst.reduce(
      (rest, [placeholder, value]) => rest.replaceAll(value, placeholder),
      text,
    );
    return incidental
      .reduce((rest, [pattern, placeholder]) => rest.replace(pattern, placeholder), named)
      .replace(/\b[0-9a-f]{7,12}\b/g, shortened);
  });
}

function mapText<T>(data: T, change: (text: string) => string): T {
  const walk = (value: unknown): unknown => {
    if (typeof value === 'string') return change(value);
    if (Array.isArray(value)) return value.map(walk);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [change(key), walk(entry)]));
  };
  return walk(data) as T;
}
