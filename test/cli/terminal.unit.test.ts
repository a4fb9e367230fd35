import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { formatTable } from '../../src/cli/cluster/format.ts';
import { painterFor, printJson } from '../../src/cli/terminal.ts';

test('a table row is one line with no control characters, whatever its cells hold', () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\x1b\x9b\r\n\t\x07\u202e\u2028'), fc.string()),
  });
  const property = fc.property(text, text, (a, b) => {
    expect(formatTable([[a, { text: b, style: 'red' }]]).join('\n')).not.toMatch(/[\p{Cc}\u202e\u2028]/u);
  });
  fc.assert(property, { seed: 1 });
});

test('colour is used only on a terminal, and not with NO_COLOR', ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const isColoured = (isTTY: boolean, noColor: string) => {
    vi.stubEnv('TERM', 'xterm').stubEnv('NO_COLOR', noColor);
    return painterFor(Object({ isTTY }))('red', 'x') !== 'x';
  };
  expect([isColoured(true, ''), isColoured(true, '1'), isColoured(false, '')]).toEqual([true, false, false]);
});

test('JSON output keeps every digit of a 64-bit integer', ({ onTestFinished }) => {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  printJson({ id: 9007199254740993n });
  expect(write.mock.calls).toEqual([['{\n  "id": 9007199254740993\n}\n']]);
});
