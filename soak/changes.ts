/** What people and build pipelines do meanwhile. */
import { setTimeout as sleep } from 'node:timers/promises';
import { pushChart } from '../lab/charts.ts';
import type { Random } from './random.ts';
import type { Stage } from './stage.ts';
import { FOLDERS, IMAGES, RELEASE } from './world.ts';

const LONGEST_PAUSE_MS = 1500;
const BROKEN_MS = 4000;

interface Scene extends Stage {
  random: Random;
  /** The one folder that may break in this round. Nothing moves there: a folder that doesn't build claims nothing. */
  fragile: string;
}

type Change = (scene: Scene) => Promise<void>;

const add: Change = (scene) => commit(scene, () => `Add ${scene.world.add(scene.random.pick(FOLDERS)).name}`);

const edit: Change = (scene) =>
  commit(scene, () => {
    const item = scene.random.pick(scene.world.itemsIn(...FOLDERS));
    item.value = `value-${scene.world.serial()}`;
    return `Edit ${item.name}`;
  });

const remove: Change = (scene) =>
  commit(scene, () => {
    const item = scene.random.pick(scene.world.itemsIn(...FOLDERS));
    scene.world.items.delete(item);
    return `Remove ${item.name}`;
  });

const move: Change = (scene) =>
  commit(scene, () => {
    const item = scene.random.pick(scene.world.itemsIn(...FOLDERS));
    const from = item.home;
    item.home = scene.random.pick(FOLDERS.filter((folder) => folder !== from && folder !== scene.fragile));
    return `Move ${item.name} from ${from} to ${item.home}`;
  });

const editRelease: Change = (scene) =>
  commit(scene, () => {
    const old = scene.random.pick(scene.world.itemsIn(RELEASE));
    scene.world.items.delete(old);
    return `Replace ${old.name} with ${scene.world.add(RELEASE).name} in the release`;
  });

const breakAndFix: Change = async (scene) => {
  const [item] = scene.random.shuffled(scene.world.itemsIn(scene.fragile));
  if (!item) return;
  for (const broken of [true, false]) {
    await commit(scene, () => {
      item.broken = broken;
      return `${broken ? 'Break' : 'Fix'} ${item.name}`;
    });
    if (broken) await sleep(BROKEN_MS);
  }
};

const newTag: Change = async ({ world, registry, random }) => {
  const image = random.pick(IMAGES);
  const serial = world.serial();
  const decoy = random.pick([`2.${serial}.0`, `1.${serial + 1}.0-rc.1`, `0.${serial}.0`]);
  world.tags.set(image, `1.${serial}.0`);
  await registry.push(image, [decoy, `1.${serial}.0`]);
};

const newChart: Change = async ({ world, charts }) => {
  world.chartVersion = `1.${world.serial()}.0`;
  await pushChart(charts, world.chart());
};

const everyRound = [add, edit, remove, move, newTag];
const extras = [move, newTag, newChart, editRelease, editRelease, breakAndFix];

/** Makes one round's changes, in a random order and with random pauses. */
export async function makeChanges(stage: Stage, random: Random): Promise<void> {
  const scene = { ...stage, random, fragile: random.pick(FOLDERS) };
  for (const change of random.shuffled([...everyRound, ...random.shuffled(extras).slice(0, 3)])) {
    await sleep(random.below(LONGEST_PAUSE_MS));
    await change(scene);
  }
}

/** Pushes what `alter` does to the world, with the message that it returns. */
async function commit({ world, git, pushed }: Stage, alter: () => string): Promise<void> {
  const before = world.handwrittenFiles();
  const message = alter();
  const after = world.handwrittenFiles();
  const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  const files = Object.fromEntries(changed.map((path) => [path, after[path] ?? null]));
  pushed.push(await git.commit(files, { message }));
}
