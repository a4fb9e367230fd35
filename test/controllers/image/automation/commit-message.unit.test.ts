import { expect, test } from 'vitest';
import { renderCommitMessage } from '../../../../src/controllers/image/automation/commit-message.ts';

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
