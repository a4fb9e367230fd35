import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { substituteVariables } from '../../src/dialects/substitute.ts';
import { gen, oneOf, sample, several } from './generators.ts';

test('where Flux has no quirk, an expression gives what it does in bash', () => {
  const values = { a: 'ab.ba-Ab.b', b: 'b', c: 'A.a', empty: '' };
  const name = oneOf('a a a b c empty');
  const literal = several(oneOf('a b . - A'), 2);
  // In Flux a match is never empty, and a class works only in a prefix.
  const glob = (one: string) => gen`${several(oneOf(`${one} *`), 2, '', 0)}${oneOf(one)}${oneOf('|*', '|')}`;
  const simple = fc.oneof(
    gen`\${${name}${oneOf(' ^ ^^ , ,,')}}`,
    gen`\${#${name}}`,
    gen`\${${name}:${oneOf('0 1 3 20')}${oneOf(' :0 :2 :20')}}`,
    gen`\${${name}${oneOf('# ##')}${glob('a b . ? [ab] [^a] [a-b]')}}`,
    gen`\${${name}${oneOf('% %%')}${glob('a b . ?')}}`,
    gen`\${${name}${oneOf('/ // /# /%')}${literal}/${fc.oneof(literal, oneOf('${c}'))}}`,
  );
  const expression = fc.oneof(simple, simple, gen`\${${oneOf('gone empty b')}:-${literal}${simple}}`);
  const texts = sample(several(expression, 2, ' '), 1500);
  const input = texts.map((text) => `printf '%s\\n' "${text}"`).join('\n');
  const env = { PATH: process.env.PATH, LC_ALL: 'C', ...values };
  const inBash = execFileSync('bash', { input, env, maxBuffer: Infinity }).toString().split('\n');
  const known = new Map(Object.entries(values));
  const compared = texts.map((text, index) => ({
    text,
    ours: substituteVariables(text, known).text,
    bash: inBash[index],
  }));
  expect(compared.filter(({ ours, bash }) => ours !== bash)).toEqual([]);
});
