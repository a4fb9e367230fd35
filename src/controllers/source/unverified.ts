import { Failure } from '../../base/failure.ts';

/** The source's spec.verify was not met, or could not be checked. */
export class Unverified extends Failure {}

/** For a chart, Flux gives this reason to the event, and to the condition BuildFailed. */
export const CHART_UNVERIFIED = 'ChartVerificationError';
