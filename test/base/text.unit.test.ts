import { expect, test } from 'vitest';
import { truncateMiddle } from '../../src/base/text.ts';

test('truncation never splits a character, which a server would not store as sent', () => {
  expect(truncateMiddle('🚀'.repeat(20), 9)).toBe('🚀 … 🚀');
});
