/** Marks a request that a standby replica passes on to the leader. Its value is the address that it came from. */
export const FORWARDED_HEADER = 'fairlead-forwarded';
