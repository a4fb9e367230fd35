import { expect, test } from 'vitest';
import type { Notification } from '../../../src/controllers/notification/notification.ts';
import { commitStatus } from '../../../src/controllers/notification/providers/commit-status.ts';

test.each([
  ['ReconciliationFailed', true],
  ['ContentIgnored', false],
])('whether the warning %s marks a commit as failed: %s', (reason, fails) => {
  const warning: Notification = {
    involvedObject: { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', name: 'shop' },
    severity: 'error',
    timestamp: '',
    message: '',
    reason,
    metadata: {},
    reportingController: 'kustomize-controller',
  };
  expect(commitStatus('gitea').wants?.(warning)).toBe(fails);
});
