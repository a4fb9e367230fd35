/** How soon a Grant lets a refused team through, and how soon its deletion stops the team again. */
import type { LiveObject } from '../lab/kube-client.ts';
import { toYaml } from '../lab/manifests.ts';
import { currentReady } from '../lab/objects.ts';
import { Repository } from '../lab/repository.ts';
import * as make from '../test/support/builders.ts';
import { allWithin, type Figure, spread, timeMs, upTo } from './figures.ts';
import { isReady, platform, Rig } from './rig.ts';
import type { Session } from './session.ts';

const WITHIN_MS = 2000;

const isRefused = (live: LiveObject) => currentReady(live)?.reason === 'AccessDenied';

export async function* grant(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  await using rig = await Rig.start(session.options);
  const git = await new Repository(await rig.startGitea(), 'fleet').create();
  await git.commit({ 'shop.yaml': toYaml(make.configMap('shop')) });
  await rig.startController(['--multi-tenant']);
  const source = make.gitRepository('fleet', git.url, {}, platform);
  await rig.create([source]);
  await rig.until(source, isReady);

  const shared = { kind: 'GitRepository', name: 'fleet' };
  const [allowMs, stopMs]: [number[], number[]] = [[], []];
  for (const round of upTo(session.options.rounds)) {
    const team = { namespace: `team-${round}` };
    const sourceRef = { ...shared, ...platform };
    const sync = make.kustomization('shop', { sourceRef, targetNamespace: team.namespace }, team);
    await rig.create([make.roleBinding({ name: 'default', ...team }, 'admin', team), sync]);
    await rig.until(sync, isRefused);
    const spec = { to: { namespaces: [team.namespace] }, resources: [shared] };
    const teamGrant = make.manifest('fairlead.dev/v1', 'Grant', team.namespace, { spec }, platform);
    allowMs.push(await timeMs(() => Promise.all([rig.kube.apply(teamGrant), rig.until(sync, isReady)])));
    stopMs.push(await timeMs(() => Promise.all([rig.kube.delete(teamGrant), rig.until(sync, isRefused)])));
  }
  yield {
    what: 'From a new Grant until the refused Kustomization is Ready',
    measured: spread(allowMs),
    target: allWithin(WITHIN_MS, allowMs),
  };
  yield { what: 'From its deletion until that is refused again', measured: spread(stopMs) };
}
