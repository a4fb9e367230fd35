import { Failure } from '../../base/failure.ts';

/** The source's spec.verify was not met, or could not be checked. */
export class Unverified extends Failure {}

/** Flux's reason for a chart, which it also reports as a failed build. */
export const CHART_UNVERIFIED = 'ChartVerificationError';
