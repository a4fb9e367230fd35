/** The commits, tags and manual edits that are made while faults are injected. */
import { setTimeout as sleep } from 'node:timers/promises';
import { pushChart } from '../lab/charts.ts';
import { isTransientError, KubeError } from '../lab/kube-client.ts';
import { errorCode } from '../src/base/failure.ts';
import { ref } from '../test/support/builders.ts';
import { FOLDERS, IMAGES, type Item, RELEASE, WORKLOADS } from './desired-state.ts';
import type { Random } from './random.ts';
import type { Testbed } from './testbed.ts';

const MAX_PAUSE_MS = 1200;
const BROKEN_MS = 5000;

interface ChangeContext extends Testbed {
  random: Random;
}

type Change = (ctx: ChangeContext) => Promise<void>;

const add: Change = (ctx) =>
  commit(ctx, () => `Add ${ctx.desired.add(ctx.random.pick(ctx.desired.folders)).name}`);

const edit: Change = (ctx) =>
  commit(ctx, () => {
    const item = anyItem(ctx);
    item.value = `value-${ctx.desired.serial()}`;
    return `Edit ${item.name}`;
  });

const remove: Change = (ctx) =>
  commit(ctx, () => {
    const item = anyItem(ctx);
    ctx.desired.items.delete(item);
    return `Remove ${item.name}`;
  });

const move: Change = (ctx) => commit(ctx, () => moveInto(ctx.random.pick(ctx.desired.folders), ctx));

const addTeam: Change = (ctx) =>
  commit(ctx, () => {
    const team = ctx.desired.addTeam();
    ctx.desired.add(team);
    return `Add ${team}. ${moveInto(team, ctx)}`;
  });

/** The same commit may move one of its items elsewhere. */
const removeTeam: Change = async (ctx) => {
  const { desired, random } = ctx;
  const [team] = random.shuffled([...desired.teams]);
  if (!team) return;
  await commit(ctx, () => {
    desired.teams.delete(team);
    const items = random.shuffled(desired.itemsIn(team));
    const moved = random.below(2) === 0 ? items.pop() : undefined;
    for (const item of items) desired.items.delete(item);
    if (!moved) return `Remove ${team}`;
    moved.location = random.pick(desired.folders);
    return `Remove ${team}. Move ${moved.name} to ${moved.location}`;
  });
};

const editRelease: Change = (ctx) =>
  commit(ctx, () => {
    const old = ctx.random.pick(ctx.desired.itemsIn(RELEASE));
    ctx.desired.items.delete(old);
    return `Replace ${old.name} with ${ctx.desired.add(RELEASE).name} in the release`;
  });

/** The commit that breaks a folder also moves an item there, so no build declares that item. */
const breakAndFix: Change = async (ctx) => {
  const item = anyItem(ctx);
  await commit(ctx, () => {
    item.broken = true;
    return `Break ${item.name} in ${item.location}. ${moveInto(item.location, ctx)}`;
  });
  await sleep(BROKEN_MS);
  await commit(ctx, () => {
    item.broken = false;
    return `Fix ${item.name}`;
  });
};

const editByHand: Change = ({ cluster, desired, random }) => {
  const target = ref('ConfigMap', random.pick([...desired.items]).name, WORKLOADS);
  return byHand(async () => {
    await cluster.kube.patch(target, { data: { value: 'tampered' } }, { fieldManager: 'someone' });
  });
};

const deleteByHand: Change = ({ cluster, desired, random, deletedByHand }) => {
  const target = random.pick([
    ref('ConfigMap', random.pick([...desired.items]).name, WORKLOADS),
    ref('Deployment', random.pick(FOLDERS), WORKLOADS),
  ]);
  return byHand(async () => {
    const live = await cluster.kube.find(target);
    if (!live) return;
    deletedByHand.add(live.metadata.uid);
    await cluster.kube.delete(live).catch((error: unknown) => {
      // The request never left, so any deletion of this object is the product's.
      if (errorCode(error) === 'ECONNREFUSED') deletedByHand.delete(live.metadata.uid);
      throw error;
    });
  });
};

const newTag: Change = async ({ desired, registry, random }) => {
  const image = random.pick(IMAGES);
  const serial = desired.serial();
  const decoy = random.pick([`2.${serial}.0`, `1.${serial + 1}.0-rc.1`, `0.${serial}.0`]);
  desired.tags.set(image, `1.${serial}.0`);
  await registry.push(image, [decoy, `1.${serial}.0`]);
};

const newChart: Change = async ({ desired, charts }) => {
  desired.chartVersion = `1.${desired.serial()}.0`;
  await pushChart(charts, desired.chart());
};

const everyRound = [add, edit, remove, move, newTag, newTag, editByHand, addTeam, removeTeam];
const extras = [move, newTag, newChart, editRelease, editRelease, breakAndFix, breakAndFix, deleteByHand];

/** Makes one round's changes, in a random order and with random pauses. */
export async function makeChanges(testbed: Testbed, random: Random): Promise<void> {
  const ctx = { ...testbed, random };
  for (const change of random.shuffled([...everyRound, ...random.shuffled(extras).slice(0, 4)])) {
    await sleep(random.below(MAX_PAUSE_MS));
    await change(ctx);
  }
}

function anyItem({ desired, random }: ChangeContext, folders = desired.folders): Item {
  const items = desired.itemsIn(...folders);
  return items.length > 0 ? random.pick(items) : desired.add(random.pick(folders));
}

/** Returns a commit's message. */
function moveInto(folder: string, ctx: ChangeContext): string {
  const item = anyItem(
    ctx,
    ctx.desired.folders.filter((other) => other !== folder),
  );
  const from = item.location;
  item.location = folder;
  return `Move ${item.name} from ${from} to ${folder}`;
}

/** A person gives up if the API server is down, or the object is not there yet. */
function byHand(action: () => Promise<void>): Promise<void> {
  return action().catch((error: unknown) => {
    if (!isTransientError(error) && !(error instanceof KubeError && error.status === 404)) throw error;
  });
}

/** Pushes what `alter` does to the desired state, with the message that it returns. */
async function commit({ desired, git, pushed }: Testbed, alter: () => string): Promise<void> {
  const before = desired.handwrittenFiles();
  const message = alter();
  const after = desired.handwrittenFiles();
  const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  const files = Object.fromEntries(changed.map((path) => [path, after[path] ?? null]));
  pushed.push(await git.commit(files, { message }));
}
