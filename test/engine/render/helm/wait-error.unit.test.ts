import { expect, test } from 'vitest';
import { asFluxWaitError } from '../../../../src/engine/render/helm/runner/wait-error.ts';

test.each([
  [
    'release web failed: resource Secret/a/web not ready. status: Unknown, message: \nresource Deployment/a/web not ready. status: InProgress, message: Available: 0/1\ncontext deadline exceeded',
    "release web failed: timeout waiting for: [Secret/a/web status: 'Unknown', Deployment/a/web status: 'InProgress' (Available: 0/1)]",
  ],
  [
    'resource Job/a/seed not ready. status: Failed, message: one\ntwo',
    "failed early due to stalled resources: [Job/a/seed status: 'Failed' (one\ntwo)]",
  ],
  ['context deadline exceeded', 'context deadline exceeded'],
])("Helm's %j is worded as in Flux", (helm, flux) => expect(asFluxWaitError(helm)).toBe(flux));
