/** Whether the end of a long chain of dependencies advances while commits keep coming. */
import { toYaml } from '../lab/manifests.ts';
import { Repository } from '../lab/repository.ts';
import { sleep } from '../src/base/concurrency.ts';
import { valueAt } from '../src/base/json.ts';
import * as make from '../test/support/builders.ts';
import { duration, type Figure, timeMs, upTo } from './figures.ts';
import { isReady, platform, Rig } from './rig.ts';
import type { Session } from './session.ts';

const DEPTH = 50;
const COMMITS = 30;
const COMMIT_EVERY_MS = 2000;

export async function* chain(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  await using rig = await Rig.start(session.options);
  const git = await new Repository(await rig.startGitea(), 'fleet').create();
  const commit = (serial: number) =>
    git.commit({ 'note.yaml': toYaml(make.configMap('note', { serial: String(serial) }, platform)) });
  await commit(0);
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const links = upTo(DEPTH).map((index) => {
    const dependsOn = index > 0 ? [{ name: `link-${index - 1}` }] : [];
    return make.kustomization(`link-${index}`, { sourceRef, dependsOn, nameSuffix: `-${index}` }, platform);
  });
  await rig.create([make.gitRepository('fleet', git.url, {}, platform), ...links]);
  await rig.startController();
  const notify = await rig.webhook('git', [sourceRef]);
  await rig.untilMany({ kind: 'Kustomization' }, DEPTH, isReady);

  const last = make.ref('ConfigMap', `note-${DEPTH - 1}`, platform.namespace);
  const serialOf = (note: unknown) => Number(valueAt(note, 'data', 'serial'));
  const reached = new Set<number>();
  for (const round of upTo(COMMITS)) {
    await Promise.all([commit(round + 1).then(notify), sleep(COMMIT_EVERY_MS)]);
    reached.add(serialOf(await rig.kube.get(last)));
  }
  reached.delete(0);
  const restMs = await timeMs(() => rig.until(last, (note) => serialOf(note) === COMMITS));
  yield {
    what: `The last of ${DEPTH} dependents, under ${COMMITS} commits that change them all, one every ${duration(COMMIT_EVERY_MS)}`,
    measured: `it deployed ${reached.size} of them, up to number ${Math.max(0, ...reached)}, and the last ${duration(restMs)} after they stopped`,
    target: { text: 'it advances more than once before the commits stop', met: reached.size > 1 },
  };
}
