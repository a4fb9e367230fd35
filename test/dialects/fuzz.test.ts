import fc, { type Arbitrary } from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../src/base/failure.ts';
import { compileCel } from '../../src/dialects/cel.ts';
import { parseDuration } from '../../src/dialects/duration.ts';
import { compileRegex } from '../../src/dialects/regex.ts';
import { parseRange } from '../../src/dialects/semver.ts';
import { substituteVariables } from '../../src/dialects/substitute.ts';
import { renderTemplate } from '../../src/dialects/template/index.ts';
import { parseYamlDocuments } from '../../src/dialects/yaml.ts';
import {
  controlFlow,
  damaged,
  functionCall,
  gen,
  oneOf,
  range,
  sample,
  several,
  tagPattern,
} from './generators.ts';

const awkward = oneOf(
  'nil¦.gone¦0¦-1¦9223372036854775807¦-9223372036854775808¦1e308¦5e-324¦(round 1 999)¦""¦"a"¦"\\xff"¦"("¦"%*.*[3]v"¦true¦(list)¦(list nil 1)¦(dict "a" nil)¦(semver "1")',
  '¦',
);
const functionName = functionCall.map((call) => /[a-z]\w+(?= )/.exec(call)?.[0] ?? 'print');
const otherName = oneOf(
  'regexFindAll regexSplit regexReplaceAll semverCompare fromJson b32dec b64dec values ternary',
);
const misusedCall = gen`{{ ${fc.oneof(functionName, functionName, otherName)} ${several(awkward, 3, ' ')} }}`;

const argument = several(oneOf('a 1 -1 * ? [a-z] [ \\ / : $$ ${a} ${b} ${gone}'), 3, '', 0);
const expression = gen`\${${oneOf('a b gone #a')}${oneOf(' = := :- : ^ ,, # ## % %% / // /# /%')}${argument}}`;
const variables = new Map(Object.entries({ a: 'é/😀*', b: '' }));

const yaml = several(
  oneOf('a: |- |\n|\n  |[|]|{|}|, |"|&x |*x |<<: |!!int |!a |? |>\n|1|.nan|---\n', '|'),
  9,
);
const operand = oneOf("a a.b a.?c a.l a.l[0] 1 'x' [] {} null has(a.b) a.l.all(x,x) a.l.first() size(a)");
const cel = gen`${operand}${oneOf(' == | + | in | && | < |.', '|')}${operand}`;

test.each<[string, Arbitrary<string>, (text: string) => unknown]>([
  ['range', damaged(range), parseRange],
  ['duration', damaged(several(oneOf('1h 0.5m 30s 9ms'), 3)), parseDuration],
  [
    'pattern',
    damaged(tagPattern),
    (text) => [...compileRegex(text).findAll('main-é😀-1')].map((match) => match.expand('$1')),
  ],
  ['substitution', damaged(several(expression, 2)), (text) => substituteVariables(text, variables)],
  ['template', damaged(fc.oneof(controlFlow, functionCall)), (text) => renderTemplate(text, {})],
  ['function call', misusedCall, (text) => renderTemplate(text, {})],
  ['YAML text', damaged(yaml), parseYamlDocuments],
  [
    'CEL expression',
    fc.oneof(cel, damaged(cel)),
    (text) => compileCel(text).evaluateBoolean({ a: { b: 1, l: [true] } }),
  ],
])('any %s succeeds or throws a Failure', (_, texts, read) => {
  const outcomes = new Set<string>();
  for (const text of sample(texts, 2500)) {
    try {
      read(text);
      outcomes.add('success');
    } catch (error) {
      outcomes.add(error instanceof Failure ? 'failure' : `${error} for ${JSON.stringify(text)}`);
    }
  }
  expect([...outcomes].sort()).toEqual(['failure', 'success']);
});
