import { expect, test } from 'vitest';
import { describeError } from '../../src/base/failure.ts';
import { compileCel } from '../../src/dialects/cel.ts';

const outcomeOf = (source: string) => {
  try {
    return `gave ${compileCel(source).evaluateBoolean({})}`;
  } catch (error) {
    return describeError(error);
  }
};

const wrapped = (times: number, wrap: (inner: string) => string, core: string) =>
  Array.from({ length: times }).reduce<string>(wrap, core);

test.each([
  [wrapped(12, (inner) => `[0,1,2,3,4,5,6,7,8,9].all(x, ${inner})`, 'true'), 'steps'],
  [`${wrapped(12, (inner) => `[0,1,2,3,4,5,6,7,8,9].all(x, ${inner})`, 'x.no')} || true`, 'steps'],
  [`${wrapped(50, (inner) => `${inner}.map(x, x + x)`, "['a']")} == []`, 'steps'],
  [`${wrapped(50, (inner) => `${inner}.map(x, [x, x])`, '[1]')}.all(y, y == y)`, 'steps'],
  [`'%s'.format(${wrapped(50, (inner) => `${inner}.map(x, [x, x])`, '[1]')}) == ''`, 'steps'],
  [`${wrapped(30, (inner) => `${inner}.replace('a', 'aaaaaaaa')`, "'a'")} == ''`, 'MiB of text'],
  [`${'1 + '.repeat(1000)}1 == 0`, 'levels of nesting'],
  [`duration('${'1'.repeat(10_000)}') == duration('1s')`, '100 characters'],
  ['('.repeat(10_000), 'is invalid'],
  [' '.repeat(20_000), 'longer than 16 KiB'],
  [`'${'a'.repeat(100)}!'.matches('^(a+)+$')`, 'gave false'],
])('runaway expression %# ends without affecting the next', (source, outcome) => {
  expect(outcomeOf(source)).toContain(outcome);
  expect(outcomeOf('true')).toBe('gave true');
});
