import { expect, test, vi } from 'vitest';
import { Failure } from '../../../src/base/failure.ts';
import { InstallReport } from '../../../src/cli/install/report.ts';

function printed(finding: Failure, json: boolean): string {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    const report = new InstallReport(json);
    report.finding(finding);
    report.close('Done.');
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}

test.each([false, true])('a password in a cause or a fix is masked (--json: %s)', (json) => {
  const flag = '--events-addr=https://ann:hunter22@events.test';
  const output = printed(new Failure('FlagLost', `Flux has ${flag}`, { fix: `Add ${flag}` }), json);
  expect(output).toContain('Add --events-addr=https://***@events.test');
  expect(output).not.toContain('hunter22');
});

test('--json escapes what a terminal would interpret, and still holds the same text', () => {
  const message = 'a\u009b2J\u202eb';
  const output = printed(new Failure('FlagLost', message), true);
  expect(output).toMatch(/^[\n -~]+$/);
  expect(JSON.parse(output).findings).toEqual([{ reason: 'FlagLost', message }]);
});
