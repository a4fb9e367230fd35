import type { ValuesRef } from '../../../src/api/helm-release.ts';
import { Random } from './random.ts';
import { KEYWORDS, key, NUMBERS, oddText, oddWord } from './scalars.ts';
import { valuesFile } from './values-file.ts';

/** A HelmRelease's values, and the ConfigMap and the Secret that it may read, which both have its name. */
export interface ValuesCase {
  name: string;
  values?: Record<string, unknown>;
  valuesFrom: ValuesRef[];
  /** By key, in base64. */
  data: Record<ValuesRef['kind'], Record<string, string>>;
}

export function valuesCases(seed: string, count: number): ValuesCase[] {
  return Array.from({ length: count }, (_, index) => {
    const name = `values-${index}`;
    const random = new Random(`${seed} ${name}`);
    const data: ValuesCase['data'] = { ConfigMap: {}, Secret: {} };
    const valuesFrom = random.list(0, 3, (position) => {
      const ref = reference(random, name, position);
      if (!random.oneIn(ref.optional ? 2 : 60))
        data[ref.kind][ref.valuesKey ?? 'values.yaml'] = content(random, ref).toString('base64');
      return ref;
    });
    const hasInline = valuesFrom.length === 0 || random.oneIn(2);
    return { name, values: hasInline ? inlineMap(random, 0) : undefined, valuesFrom, data };
  });
}

function reference(random: Random, name: string, position: number): ValuesRef {
  return {
    kind: random.pick(['ConfigMap', 'Secret'] as const),
    name,
    ...(position > 0 && { valuesKey: `key-${position}` }),
    ...(random.oneIn(10) && { optional: true }),
    ...(random.below(5) < 2 && { targetPath: targetPath(random) }),
    ...(random.oneIn(5) && { literal: true }),
  };
}

/** Only a Secret can hold bytes that aren't UTF-8. */
function content(random: Random, { kind, targetPath }: ValuesRef): Buffer {
  const text = targetPath ? assignedText(random) : valuesFile(random);
  if (kind === 'ConfigMap' || !random.oneIn(12)) return Buffer.from(text);
  if (random.oneIn(2)) return Buffer.from(`\ufeff${text.replace(/^\ufeff/, '')}`, 'utf16le');
  const broken = Buffer.from(random.pick(['ff', 'e282', 'eda080', 'c0af', 'f09f98']), 'hex');
  return Buffer.concat([broken, Buffer.from(text)]);
}

function targetPath(random: Random): string {
  const name = () => random.pick(['a', 'b', 'c', 'd', 'e', 'a\\.b', 'x/y-z_1', '0', '__proto__']);
  const step = () =>
    random.either(
      () => `.${name()}`,
      () => `.${name()}`,
      () => `[${random.pick([0, 0, 1, 2, '03'])}]`,
    );
  const path = name() + random.list(0, 3, step).join('');
  if (!random.oneIn(12)) return path;
  return random.pick([
    `.${path}`,
    `${path}.`,
    `${path}..a`,
    `[0].${path}`,
    `${path}[0]a`,
    `${path}\\`,
    `${path}[65537]`,
    `${path}.[0]`,
  ]);
}

function assignedText(random: Random): string {
  const simple = () =>
    random.pick(random.pick([NUMBERS, NUMBERS, KEYWORDS, ['', 'fal\u017fe', '-007', '5432\n']]));
  const syntax = () => random.pick([...',,==.[]{}\\"\'', 'a', 'b', '[0]', '[+1]', '[-1]', '1', '\\,']);
  return random.either(
    simple,
    simple,
    () => oddWord(random),
    () => oddText(random),
    () =>
      random.pick(['"', "'", '"\'']) + random.either(simple, () => oddText(random)) + random.pick(['"', "'"]),
    () => `{${random.list(0, 3, simple).join(',')}}`,
    () => `${simple()},${targetPath(random)}=${simple()}`,
    () => random.list(1, 6, syntax).join(''),
  );
}

function inlineMap(random: Random, depth: number): Record<string, unknown> {
  return Object.fromEntries(
    random.list(depth ? 0 : 1, 4, () => [key(random), inlineValue(random, depth + 1)]),
  );
}

function inlineValue(random: Random, depth: number): unknown {
  const number = () => Number(random.pick(NUMBERS.filter((text) => Number.isFinite(Number(text)))));
  const scalars = [
    () => oddText(random),
    () => oddText(random),
    number,
    () => random.pick([true, false, null]),
  ];
  if (depth > 3) return random.either<unknown>(...scalars);
  const map = () => inlineMap(random, depth);
  return random.either<unknown>(...scalars, map, map, () =>
    random.list(0, 3, () => inlineValue(random, depth + 1)),
  );
}
