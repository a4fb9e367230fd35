import type { ObjectName } from '../../../../src/base/objects.ts';
import type { World } from '../world.ts';

/** `Kind/name`, with the namespace in between if it isn't the scenario's first. */
export function entryName(world: World, kind: string, { namespace, name }: ObjectName): string {
  return [kind, namespace !== world.namespace && namespace, name].filter(Boolean).join('/');
}
