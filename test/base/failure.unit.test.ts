import { expect, test } from 'vitest';
import { errorCode, Failure, failuresOf, inField, splitFix, withFix } from '../../src/base/failure.ts';

const failure = new Failure('ArtifactFailed', 'it is missing', { code: 'NotInSource', fix: 'Add it' });

test('a Failure with a code is not taken for a system error, which would count as transient', () => {
  expect(errorCode(failure)).toBeUndefined();
  expect(errorCode(Object.assign(new Error('gone'), { code: 'ENOENT' }))).toBe('ENOENT');
});

test('the code, field and fix survive wrapping', () => {
  const fail = () => {
    throw failure;
  };
  const [inPath] = failuresOf(() => inField(['spec', 'paths', 0], fail));
  expect(inPath?.wrap('shop', 'BuildFailed')).toMatchObject({
    reason: 'BuildFailed',
    message: 'shop: spec.paths[0]: it is missing',
    code: 'NotInSource',
    field: ['spec', 'paths', 0],
    fix: 'Add it',
  });
});

test('a message is split only at the fix that it ends with', () => {
  const text = withFix('it failed. Add it. Twice', 'Add it');
  expect(splitFix(text, 'Add it')).toEqual({ message: 'it failed. Add it. Twice', fix: 'Add it' });
  expect(splitFix(text, 'Remove it')).toEqual({ message: text });
});
