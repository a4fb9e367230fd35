import { expect, test } from 'vitest';
import { renderCommitMessage } from '../../../../src/controllers/image/automation/commit-message.ts';
import type { PolicyChange } from '../../../../src/engine/images/fields/policy-claims.ts';

test.each([
  ['{{ .Updated.Images }}', 'RemovedTemplateField', 'line 1: the message template uses .Updated, which'],
  ['\n{{ .Changed.ImageResult }}', 'RemovedTemplateField', 'line 2: the message template uses .ImageResult'],
  ['{{ .Update }}', 'InvalidTemplate', 'Update in type source.TemplateData'],
  ['{{ .constructor }}', 'InvalidTemplate', 'constructor in type source.TemplateData'],
])('the template %j fails with %s', (messageTemplate, reason, message) => {
  const automation = {
    metadata: { namespace: 'shop', name: 'fleet' },
    spec: { update: {}, git: { commit: { messageTemplate } } },
  };
  expect(() => renderCommitMessage(automation, [], { path: '', linked: new Map() })).toThrow(
    expect.objectContaining({ reason, terminal: true, message: expect.stringContaining(message) }),
  );
});

const change = (current: string): PolicyChange => ({
  file: 'app.yaml',
  line: 1,
  document: 0,
  path: ['tag'],
  by: 'marker',
  object: { apiVersion: '', kind: '', namespace: '', name: '' },
  policy: 'shop:web',
  setter: 'shop:web:tag',
  current,
  wanted: '2',
});

function messageFor(messageTemplate: string, values: readonly string[]): string {
  const automation = {
    metadata: { namespace: 'shop', name: 'fleet' },
    spec: { update: {}, git: { commit: { messageTemplate } } },
  };
  return renderCommitMessage(automation, values.map(change), { path: '', linked: new Map() });
}

const OLD_VALUES = '{{ range .Changed.Changes }}{{ .OldValue }} {{ end }}';

test("one file's huge value, or its many values, don't fail the message for the others", () => {
  expect(messageFor(OLD_VALUES, ['x'.repeat(2 ** 21), '1.0'])).toBe('1.0 ');
  const many = Array.from({ length: 2000 }, (_, index) => String(index).padEnd(1000, 'x'));
  expect(messageFor(OLD_VALUES, many)).toBe(`${many.slice(0, 100).join(' ')} `);
});

test('a template that runs away by itself still fails', () => {
  const runaway = '{{ range .Changed.Changes }}{{ repeat 2000000 "x" }}{{ end }}';
  expect(() => messageFor(runaway, ['1.0'])).toThrow(expect.objectContaining({ reason: 'LimitExceeded' }));
});
