/** What people and build pipelines do meanwhile. */
import { setTimeout as sleep } from 'node:timers/promises';
import { pushChart } from '../lab/charts.ts';
import { isTransientError, KubeError } from '../lab/kube-client.ts';
import { errorCode } from '../src/base/failure.ts';
import { ref } from '../test/support/builders.ts';
import type { Random } from './random.ts';
import type { Stage } from './stage.ts';
import { FOLDERS, IMAGES, type Item, RELEASE, WORKLOADS } from './world.ts';

const MAX_PAUSE_MS = 1200;
const BROKEN_MS = 5000;

interface Scene extends Stage {
  random: Random;
}

type Change = (scene: Scene) => Promise<void>;

const add: Change = (scene) =>
  commit(scene, () => `Add ${scene.world.add(scene.random.pick(scene.world.folders)).name}`);

const edit: Change = (scene) =>
  commit(scene, () => {
    const item = anyItem(scene);
    item.value = `value-${scene.world.serial()}`;
    return `Edit ${item.name}`;
  });

const remove: Change = (scene) =>
  commit(scene, () => {
    const item = anyItem(scene);
    scene.world.items.delete(item);
    return `Remove ${item.name}`;
  });

const move: Change = (scene) => commit(scene, () => moveInto(scene.random.pick(scene.world.folders), scene));

const addTeam: Change = (scene) =>
  commit(scene, () => {
    const team = scene.world.addTeam();
    scene.world.add(team);
    return `Add ${team}. ${moveInto(team, scene)}`;
  });

/** One of its items may be saved by a move in the same commit. */
const removeTeam: Change = async (scene) => {
  const { world, random } = scene;
  const [team] = random.shuffled([...world.teams]);
  if (!team) return;
  await commit(scene, () => {
    world.teams.delete(team);
    const items = random.shuffled(world.itemsIn(team));
    const saved = random.below(2) === 0 ? items.pop() : undefined;
    for (const item of items) world.items.delete(item);
    if (!saved) return `Remove ${team}`;
    saved.home = random.pick(world.folders);
    return `Remove ${team}. Move ${saved.name} to ${saved.home}`;
  });
};

const editRelease: Change = (scene) =>
  commit(scene, () => {
    const old = scene.random.pick(scene.world.itemsIn(RELEASE));
    scene.world.items.delete(old);
    return `Replace ${old.name} with ${scene.world.add(RELEASE).name} in the release`;
  });

/** The commit that breaks a folder also moves an item there, where no build can claim it. */
const breakAndFix: Change = async (scene) => {
  const item = anyItem(scene);
  await commit(scene, () => {
    item.broken = true;
    return `Break ${item.name} in ${item.home}. ${moveInto(item.home, scene)}`;
  });
  await sleep(BROKEN_MS);
  await commit(scene, () => {
    item.broken = false;
    return `Fix ${item.name}`;
  });
};

const editByHand: Change = ({ cluster, world, random }) => {
  const target = ref('ConfigMap', random.pick([...world.items]).name, WORKLOADS);
  return byHand(async () => {
    await cluster.kube.patch(target, { data: { value: 'tampered' } }, { fieldManager: 'someone' });
  });
};

const deleteByHand: Change = ({ cluster, world, random, deletedByHand }) => {
  const target = random.pick([
    ref('ConfigMap', random.pick([...world.items]).name, WORKLOADS),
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

const everyRound = [add, edit, remove, move, newTag, newTag, editByHand, addTeam, removeTeam];
const extras = [move, newTag, newChart, editRelease, editRelease, breakAndFix, breakAndFix, deleteByHand];

/** Makes one round's changes, in a random order and with random pauses. */
export async function makeChanges(stage: Stage, random: Random): Promise<void> {
  const scene = { ...stage, random };
  for (const change of random.shuffled([...everyRound, ...random.shuffled(extras).slice(0, 4)])) {
    await sleep(random.below(MAX_PAUSE_MS));
    await change(scene);
  }
}

function anyItem({ world, random }: Scene, folders = world.folders): Item {
  const items = world.itemsIn(...folders);
  return items.length > 0 ? random.pick(items) : world.add(random.pick(folders));
}

/** Returns a commit's message. */
function moveInto(folder: string, scene: Scene): string {
  const item = anyItem(
    scene,
    scene.world.folders.filter((other) => other !== folder),
  );
  const from = item.home;
  item.home = folder;
  return `Move ${item.name} from ${from} to ${folder}`;
}

/** A person gives up if the API server is down, or the object is not there yet. */
function byHand(action: () => Promise<void>): Promise<void> {
  return action().catch((error: unknown) => {
    if (!isTransientError(error) && !(error instanceof KubeError && error.status === 404)) throw error;
  });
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
