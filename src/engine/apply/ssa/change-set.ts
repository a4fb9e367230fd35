import { labelOf, type ObjectRef } from '../../../base/objects.ts';

export type Action = 'created' | 'configured' | 'recreated' | 'unchanged' | 'skipped' | 'deleted';

export interface Change {
  ref: ObjectRef;
  action: Action;
}

export function isWrite({ action }: { action: Action }): boolean {
  return action !== 'unchanged' && action !== 'skipped';
}

/** A line for each object that was written, as in Flux's events. Empty if there is none. */
export function describeChanges(changes: readonly Change[]): string {
  return changes
    .filter(isWrite)
    .map(({ ref, action }) => `${labelOf(ref)} ${action}`)
    .join('\n');
}
