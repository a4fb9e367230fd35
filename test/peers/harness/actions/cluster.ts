import { z } from 'zod';
import { randomName } from '../../../../lab/keys.ts';
import type { LiveObject, Target } from '../../../../lab/kube-client.ts';
import { formatRef, refOf } from '../../../../src/base/objects.ts';
import { fill } from '../placeholders.ts';
import { untilSettled } from '../settled.ts';
import { asManifest } from '../shorthand.ts';
import type { World } from '../world.ts';
import { action } from './action.ts';

/** `Kind/name`, or `Kind/namespace/name`. */
const reference = z.string().regex(/^[A-Z]\w*(?:\/[^/]+){1,2}$/);

async function targetOf(world: World, text: string): Promise<Target> {
  const [kind = '', ...rest] = (await fill(world, text)).split('/');
  return { kind, metadata: { name: rest.pop() ?? '', namespace: rest.pop() ?? world.namespace } };
}

function noteWrite(world: World, object: LiveObject): void {
  world.written.set(formatRef(refOf(object)), object);
}

/** As `flux reconcile` does. `also` names annotations such as `forceAt`. */
export async function requestReconcile(world: World, target: Target, also: readonly string[] = []) {
  const token = `request-${randomName()}`;
  world.name('request', token);
  const annotations = Object.fromEntries(
    ['requestedAt', ...also].map((key) => [`reconcile.fluxcd.io/${key}`, token]),
  );
  noteWrite(
    world,
    await world.stage.kube.patch(target, { metadata: { annotations } }, { fieldManager: 'lab' }),
  );
}

const requesting = (...also: string[]) =>
  action(reference, async (world, text) => {
    await requestReconcile(world, await targetOf(world, text), also);
    await untilSettled(world);
  });

async function apply(world: World, manifest: unknown, fieldManager?: string): Promise<void> {
  noteWrite(world, await world.stage.kube.apply(await fill(world, asManifest(manifest)), { fieldManager }));
  // One at a time, or the events would depend on whether a source was ready before its consumer.
  await untilSettled(world);
}

export const clusterActions = {
  apply: action(z.unknown(), apply),

  /** Applies as another field manager, whose objects are part of the outcome. */
  applyAs: action(
    z.strictObject({ manager: z.string(), object: z.unknown() }),
    (world, { object, manager }) => apply(world, object, manager),
  ),

  /** A merge patch, or a JSON patch if `with` is a list. */
  patch: action(
    z.strictObject({
      object: reference,
      with: z.union([z.looseObject({}), z.array(z.unknown())]),
      manager: z.string().default('lab'),
      subresource: z.string().optional(),
    }),
    async (world, { object, with: patch, manager, subresource }) => {
      const [target, body] = [await targetOf(world, object), await fill(world, patch)];
      noteWrite(world, await world.stage.kube.patch(target, body, { fieldManager: manager, subresource }));
    },
  ),

  delete: action(reference, async (world, text) => world.stage.kube.delete(await targetOf(world, text))),

  reconcile: requesting(),
  force: requesting('forceAt'),
  reset: requesting('resetAt'),
};
