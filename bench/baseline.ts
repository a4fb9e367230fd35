import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { temporaryFolder } from '../lab/daemon.ts';
import { mapLimited } from '../src/base/concurrency.ts';
import { type Application, applications } from './applications.ts';
import { duration, timeMs } from './figures.ts';
import { cpuOf } from './probes.ts';
import { Rig } from './rig.ts';
import type { Options } from './session.ts';

const PARALLELISMS = [1, 2, 4].map((factor) => factor * availableParallelism());
const TRIAL_SIZE = 2 * Math.max(...PARALLELISMS);

export interface LoopContext {
  rig: Rig;
  /** For a command: the folder of files, and a home in which tools keep their caches. */
  commandOptions: { cwd: string; env: Record<string, string> };
}

export interface Loop {
  name: string;
  files(all: readonly Application[]): Record<string, string | Buffer>;
  deploy(application: Application, context: LoopContext): Promise<unknown>;
  /** Whether `--sample` may shorten it. */
  slow: boolean;
}

/** Times a loop of bare tools in a new cluster, at the parallelism that did best in a short trial. */
export async function timeLoop(loop: Loop, count: number, options: Options) {
  const measured = Math.min(count, (loop.slow && options.sample) || count);
  const pending = applications(1 + PARALLELISMS.length * TRIAL_SIZE + measured);
  await using rig = await Rig.start(options);
  const folder = temporaryFolder('baseline');
  try {
    await writeAll(folder.path, loop.files(pending));
    await rig.createNamespaces(pending.map(({ namespace }) => namespace));
    const env = { HOME: folder.path, KUBECONFIG: rig.cluster.address.kubeconfig };
    const context = { rig, commandOptions: { cwd: folder.path, env } };
    const timeNext = (size: number, parallelism: number) =>
      timeMs(() => mapLimited(pending.splice(0, size), parallelism, (next) => loop.deploy(next, context)));

    // This one fills the tools' caches.
    await timeNext(1, 1);
    await rig.untilQuiet();
    let best = { parallelism: 1, ms: Infinity };
    for (const parallelism of PARALLELISMS) {
      const ms = await timeNext(TRIAL_SIZE, parallelism);
      if (ms < best.ms) best = { parallelism, ms };
    }
    const scale = count / measured;
    const before = { toolsMs: cpuOf(process.pid).childrenMs, clusterMs: rig.clusterCpuMs };
    const ms = scale * (await timeNext(measured, best.parallelism));
    const tools = duration(scale * (cpuOf(process.pid).childrenMs - before.toolsMs));
    const cluster = duration(scale * (rig.clusterCpuMs - before.clusterMs));
    const cpu = `processor time: ${tools} in the tools and ${cluster} in Kubernetes`;
    const scaled = measured < count ? `, scaled up from ${measured}` : '';
    return { ms, text: `${duration(ms)} for ${loop.name}, ${best.parallelism} at once${scaled} (${cpu})` };
  } finally {
    await folder.remove();
  }
}

async function writeAll(folder: string, files: Record<string, string | Buffer>): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}
