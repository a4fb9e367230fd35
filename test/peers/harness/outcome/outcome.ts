import type { LiveObject } from '../../../../lab/kube-client.ts';
import { scrub } from '../placeholders.ts';
import type { World } from '../world.ts';
import { artifactEntries } from './artifacts.ts';
import { commitEntries } from './commits.ts';
import { deliveryEntries } from './deliveries.ts';
import { eventEntries } from './events.ts';
import { objectEntries } from './objects.ts';

/** All that a scenario has led to so far, by entries such as `Deployment/web` and `events HelmRelease/web`. */
export type Outcome = Record<string, unknown>;

export async function outcomeOf(world: World): Promise<Outcome> {
  const objects: readonly LiveObject[] = world.objects;
  const entries = {
    // First, since it names the commits that the other entries mention.
    ...(await commitEntries(world, objects)),
    ...(await objectEntries(world, objects)),
    ...(await artifactEntries(world, objects)),
    ...eventEntries(world, objects),
    ...deliveryEntries(world),
    ...world.results,
  };
  return scrub(world, JSON.parse(JSON.stringify(entries)));
}
