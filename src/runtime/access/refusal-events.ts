/** An Argo CD Application has no status of ours, so its refusals are recorded in the annotations of its events. */

/** The same in each event about one refusal. */
export const REFUSAL_ID = 'fairlead.dev/refusal';
export const REFUSAL_FIX = 'fairlead.dev/fix';
/** The suggested Grant, as JSON. */
export const REFUSAL_GRANT = 'fairlead.dev/grant';

/** The reason of the event that says that a refusal no longer holds. */
export const REFUSAL_ENDED = 'RefusalEnded';
