import type { ImagePhase } from '../../../api/application-report.ts';
import type { SummaryState } from '../summary.ts';

/** Only an image that runs at its chosen version is green. */
export const phaseStates: Record<ImagePhase, SummaryState> = {
  Current: 'ready',
  Failed: 'failed',
  Skipped: 'suspended',
  Pending: 'progressing',
  WouldUpdate: 'progressing',
  Proposed: 'progressing',
  Deploying: 'progressing',
};
