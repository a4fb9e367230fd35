import fc from 'fast-check';
import { expect, test } from 'vitest';
import { substituteVariables } from '../../src/dialects/substitute.ts';
import { seeded } from '../support/seeded.ts';
import { oneOf, several } from './generators.ts';

const variables = new Map(
  Object.entries({ env: 'prod', Loud: 'ÉCHO', empty: '', path: 'a/b.tar.gz', price: '$&', two: '2' }),
);

test.each([
  ['$env ${env} $ $$ $${env} $$${env} $$$$', '$env prod $ $ ${env} $prod $$'],
  ['${#env} ${#Loud}', '4 5'],
  ['${env^} ${env^^} ${Loud,} ${Loud,,}', 'Prod PROD éCHO écho'],
  ['${env:1} ${env:1:2} ${env:${two}:9} ${env:9}|${env:x}', 'rod ro od |prod'],
  ['${path#*.} ${path##*.} ${path%.*} ${path%%.*}', 'tar.gz gz a/b.tar a/b'],
  ['${path#[a-c]?} ${path#[^a]} ${path#[} ${env#*} ${env#\\p}', 'b.tar.gz a/b.tar.gz a/b.tar.gz rod rod'],
  ['${path/./-} ${path//./-} ${path//./} ${path/\\//\\\\}', 'a/b-tar.gz a/b-tar-gz a/btargz a\\b.tar.gz'],
  ['${env/#p/P} ${env/%d/D} ${env/#r/R} ${env/o/${price}}', 'Prod proD prod pr$&d'],
  ['${no=a} ${no:=b} ${empty:-c} ${no:?d} ${no:+e} ${env:+f} [${no:=}]', 'a b c d e prod []'],
  ['${no:=x-${no:=${env}}-y} ${no:=$$}', 'x-prod-y $$'],
])('%s becomes %s', (text, expected) => {
  expect(substituteVariables(text, variables).text).toBe(expected);
});

test.each(['${env-d}', '${env', '${env#}', '${env/a}', '${env:}', '${env:=a', '${env.x}', '${#env:1}'])(
  '%s is refused with its line and variable',
  (text) => {
    expect(() => substituteVariables(`a\n${text}`, variables)).toThrow('the expression for variable env');
  },
);

test('an unset variable fails, also in a default that is not needed', () => {
  expect(() => substituteVariables('${env:=${gone}}', variables)).toThrow('variable gone is not set');
  expect(() => substituteVariables('[${gone}]', variables)).toThrow('variable gone is not set');
});

test('the caller learns where each variable landed', () => {
  expect(substituteVariables('a: $$${env}\nb: ${no:=${two}}', variables).uses).toEqual([
    { name: 'env', line: 1 },
    { name: 'no', line: 2 },
    { name: 'two', line: 2 },
  ]);
});

test('input past a limit is refused without showing a value', () => {
  const secret = new Map([['key', 'hunter2'.repeat(10_000)]]);
  const refusals = {
    'nest deeper': '${a:='.repeat(100_000),
    'limit of 16 MiB at variable key': '${key//h/${key}}',
    'limit of 16 MiB': '${key}'.repeat(1000),
    'passes its limit': '${key##${key}}',
    'negative length': '${key:1:-1}',
  };
  for (const [problem, text] of Object.entries(refusals))
    expect(() => substituteVariables(text, secret)).toThrow(new RegExp(`^(?!.*hunter2).*${problem}`));
});

test('escaped text and the value of a variable come out as they are', () => {
  const text = several(oneOf('$ $ { } ${ ${a} a := \\ / $& \n é'), 8, '', 0);
  const holds = fc.property(text, text, (literal, value) => {
    const escaped = literal.split('$').join('$$');
    const result = substituteVariables(`${escaped}\${a}${escaped}\${no:=\${a}}`, new Map([['a', value]]));
    expect(result.text).toBe(literal + value + literal + value);
    const lineAfter = (before: string) => before.split('\n').length;
    const [first, second] = [lineAfter(literal), lineAfter(literal + value + literal)];
    expect(result.uses.map(({ line }) => line)).toEqual([first, second, second]);
  });
  fc.assert(holds, seeded(500));
});
