import { formatRef, type ObjectRef } from '../../../base/objects.ts';

type ChangeAction = 'created' | 'configured' | 'recreated' | 'unchanged' | 'skipped' | 'deleted';

export interface ObjectChange {
  ref: ObjectRef;
  action: ChangeAction;
}

export function isWrite({ action }: { action: ChangeAction }): boolean {
  return action !== 'unchanged' && action !== 'skipped';
}

/** A line for each change, as in Flux's events, where an object that was recreated is `created`. */
export function describeChanges(changes: readonly ObjectChange[]): string {
  const lines = changes.map(
    ({ ref, action }) => `${formatRef(ref)} ${action === 'recreated' ? 'created' : action}`,
  );
  const recreated = changes.filter(({ action }) => action === 'recreated').map(({ ref }) => formatRef(ref));
  if (recreated.length > 0) lines.push(`Deleted first, because of force: ${recreated.join(', ')}`);
  return lines.join('\n');
}
