import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../src/base/json.ts';

test('JSON keeps 64-bit integers, and leaves long digits in strings alone', () => {
  const text = '{"big":9007199254740993,"text":"a:9007199254740993","list":[-9223372036854775808,1.5,7]}';
  expect(parseJson(text)).toEqual({
    big: 9007199254740993n,
    text: 'a:9007199254740993',
    list: [-9223372036854775808n, 1.5, 7],
  });
  expect(stringifyJson(parseJson(text))).toBe(text);
});
