import { formatRef, type ObjectRef } from '../../../base/objects.ts';

type ChangeAction = 'created' | 'configured' | 'recreated' | 'unchanged' | 'skipped' | 'deleted';

export interface ObjectChange {
  ref: ObjectRef;
  action: ChangeAction;
}

export function isWrite({ action }: { action: ChangeAction }): boolean {
  return action !== 'unchanged' && action !== 'skipped';
}

/** A line for each object that was written, as in Flux's events. Empty if there is none. */
export function describeChanges(changes: readonly ObjectChange[]): string {
  return changes
    .filter(isWrite)
    .map(({ ref, action }) => `${formatRef(ref)} ${action}`)
    .join('\n');
}
