/** The checks that end a soak run. */
export type Check =
  | 'content'
  | 'pruning'
  | 'tags'
  | 'status'
  | 'uids'
  | 'versions'
  | 'commits'
  | 'waits'
  | 'leaders'
  | 'crashes';

export interface Finding {
  check: Check;
  detail: string;
}
