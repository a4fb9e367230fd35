import type { Cache } from '../../runtime/caches.ts';
import type { Instructions } from './annotations.ts';
import { runningAs } from './application.ts';
import { choose } from './choose.ts';
import { type FollowedImage, followedImage, invalidSetting } from './followed-image.ts';
import { type Placed, placeOf, rivalsOf } from './placement.ts';
import type { AppRun, Writer } from './run.ts';
import { nameOf, type Tally } from './tally.ts';
import { applicationWriter } from './write-application.ts';
import { type GitServices, gitWriter } from './write-git.ts';

export interface UpdateServices extends GitServices {
  applications: Cache;
}

/** Brings one Application's images up to date. No tag list from before `since` is used. */
export async function update(
  run: AppRun,
  instructions: Instructions,
  since: number,
  tally: Tally,
  services: UpdateServices,
) {
  const images = await each(instructions.images, (entry) =>
    tally.attempt(entry.alias || entry.imageName, () => followedImage(entry)),
  );
  const { method = 'argocd' } = instructions.writeBack;
  if (method === 'argocd')
    return updateWith(applicationWriter(run, images, services.applications), run, images, since, tally);
  if (/^git(?::|$)/.test(method))
    return updateWith(gitWriter(run, images, instructions.writeBack, services), run, images, since, tally);
  throw invalidSetting(
    `${JSON.stringify(method)} is not a write-back method`,
    'Use argocd, git, or git:secret:[<namespace>/]<name>',
  );
}

async function updateWith<P extends Placed>(
  writer: Writer<P>,
  run: AppRun,
  images: readonly FollowedImage[],
  since: number,
  tally: Tally,
) {
  try {
    const placed = await each(images, (followed) =>
      tally.attempt(nameOf(followed), () =>
        isInUse(followed, run, tally) ? writer.place(followed) : undefined,
      ),
    );
    const targets = await each(placed, (one) =>
      tally.attempt(nameOf(one.followed), async () => {
        requireSole(one, placed);
        const current = [
          writer.held?.(one),
          ...runningAs(run.app, one.followed.image.name).map(({ tag }) => tag),
        ];
        return {
          ...one,
          ...(await choose(one.followed, { since, current: current.flatMap((tag) => tag ?? []) }, run)),
        };
      }),
    );
    if (targets.length > 0) await writer.write(targets, tally);
  } finally {
    writer.close?.();
  }
}

async function each<T, R>(items: readonly T[], task: (item: T) => Promise<R | undefined>): Promise<R[]> {
  const results: Array<R | undefined> = await Promise.all(items.map(task));
  return results.filter((result) => result !== undefined);
}

function isInUse({ image, targets, force }: FollowedImage, { app }: AppRun, tally: Tally): boolean {
  if (force || [image.name, targets.kustomize?.name].some((name) => name && runningAs(app, name).length > 0))
    return true;
  // Argo CD's first report will wake the Application again.
  if (app.running) tally.skipped.push(image.name);
  return false;
}

function requireSole(one: Placed, all: readonly Placed[]): void {
  const [rival] = rivalsOf(one, all);
  if (rival)
    throw invalidSetting(
      `${nameOf(rival.followed)} also claims ${placeOf(one)}`,
      'Give each alias a target of its own',
    );
}
