/** What it costs to rename a large Kustomization, beside creating its objects. */
import { toYaml } from '../lab/manifests.ts';
import { Repository } from '../lab/repository.ts';
import { valueAt } from '../src/base/json.ts';
import * as make from '../test/support/builders.ts';
import { duration, type Figure, times, upTo } from './figures.ts';
import { cpuOf } from './probes.ts';
import { isReady, platform, Rig } from './rig.ts';
import type { Session } from './session.ts';

const SIZES = [750, 1500, 3000];
/** Taking an object over is a read, a dry run and a write, where creating it is one write. */
const MAX_RATIO = 3;

export async function* rename(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  await using rig = await Rig.start(session.options);
  const git = await new Repository(await rig.startGitea(), 'fleet').create();
  await git.commit({ 'root/README.md': '' });
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const root = make.kustomization('root', { sourceRef, path: 'root' }, platform);
  await rig.create([make.gitRepository('fleet', git.url, {}, platform), root]);
  await rig.startController();
  const notify = await rig.webhook('git', [sourceRef]);

  for (const size of SIZES) {
    const path = `size-${size}`;
    const named = (name: string) => make.kustomization(`${name}-${size}`, { sourceRef, path }, platform);
    const cpuMsOf = async (name: string, files: Record<string, string> = {}) => {
      const before = cpuOf(rig.pid).ownMs;
      await git.commit({ ...files, [`root/${path}.yaml`]: toYaml(named(name)) });
      await notify();
      await rig.until(named(name), isReady);
      while (name !== 'old' && (await rig.kube.find(named('old')))) await rig.untilQuiet();
      await rig.untilQuiet();
      return cpuOf(rig.pid).ownMs - before;
    };
    const objects = upTo(size).map((index) => make.configMap(`${path}-${index}`, undefined, platform));
    const createMs = await cpuMsOf('old', { [`${path}/all.yaml`]: toYaml(...objects) });
    const before = await rig.writes();
    const renameMs = await cpuMsOf('new');
    const writes = (await rig.writes()).since(before);
    const events = await rig.kube.list({ apiVersion: 'v1', kind: 'Event', ...platform });
    const warnings = events.filter((event) => valueAt(event, 'type') === 'Warning').length;
    yield {
      what: `The controller's CPU to rename a Kustomization of ${size} objects`,
      measured: `${duration(renameMs)}, ${times(renameMs / createMs)} that of creating them; ${warnings} warnings; writes: ${writes}`,
      baseline: `${duration(createMs)} to create them`,
      target: {
        text: `at most ${MAX_RATIO} times, with one write to each object and no warning`,
        met: renameMs <= MAX_RATIO * createMs && writes.get('configmaps') === size && warnings === 0,
      },
    };
  }
}
