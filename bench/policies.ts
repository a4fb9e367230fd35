import type { LiveObject } from '../lab/kube-client.ts';
import { toYaml } from '../lab/manifests.ts';
import { Repository } from '../lab/repository.ts';
import { StandInRegistry } from '../lab/stand-in-registry.ts';
import { valueAt } from '../src/base/json.ts';
import * as make from '../test/support/builders.ts';
import { type Application, applications, deploymentFile, filesOf } from './applications.ts';
import { duration, type Figure, median, spread, upTo } from './figures.ts';
import { isReady, platform, Rig } from './rig.ts';
import type { Options, Session } from './session.ts';

const TARGET_MS = 5000;
/** With an application's own five, ten files for each policy. */
const OTHER_FILES = 5;
const POLICIES_PER_NEW_TAG = 10;

function markedFiles(all: readonly Application[], host: string): Record<string, string> {
  const files = filesOf(all);
  for (const one of all) {
    const { name, namespace, path } = one;
    Object.assign(files, deploymentFile(one, `${host}/${name}:1.0.0`, `${namespace}:${name}`));
    for (const index of upTo(OTHER_FILES))
      files[`${path}/config-${index}.yaml`] = toYaml(make.configMap(`${name}-${index}`));
  }
  return files;
}

/** One automation that follows a policy for each application. */
export async function openPolicies(options: Options) {
  const rig = await Rig.start(options);
  return rig.prepare(async () => {
    const registry = await StandInRegistry.start({ auth: 'token' });
    rig.own({ stop: () => registry[Symbol.asyncDispose]() });
    const all = applications(options.size);
    for (const { name } of all) registry.push(name, '1.0.0');
    const files = markedFiles(all, registry.host);
    const git = await new Repository(await rig.startGitea(), 'fleet').create();
    await git.commit(files);
    const annotations = { 'fairlead.dev/policy-namespaces': 'team-*' };
    const automation = make.imageUpdateAutomation(git.name, {}, { ...platform, annotations });
    const others = [
      make.gitRepository(git.name, git.url, { secretRef: { name: 'push' } }, platform),
      automation,
    ];
    const owners = all.map(({ name, namespace }) =>
      make.imageRepository(name, `${registry.host}/${name}`, {}, { namespace }),
    );
    await rig.create([
      make.secret('push', git.credentials, platform),
      ...others,
      ...owners,
      ...all.map(({ name, namespace }) => make.imagePolicy(name, {}, { namespace })),
    ]);
    await rig.startController();
    await rig.untilMany({ kind: 'ImagePolicy' }, all.length, isReady);
    await rig.until(automation, isReady);
    const fileCount = Object.keys(files).length;
    return {
      rig,
      registry,
      git,
      automation,
      owners,
      others,
      fileCount,
      [Symbol.asyncDispose]: () => rig[Symbol.asyncDispose](),
    };
  });
}

export async function* policies(session: Session): AsyncGenerator<Figure> {
  const { size, rounds } = session.options;
  const { rig, registry, git, automation, fileCount } = await session.shared(openPolicies);
  const all = applications(size);
  const moving = all.filter((_, index) => index % POLICIES_PER_NEW_TAG === 0);
  const resources = moving.map(({ name, namespace }) => ({ kind: 'ImageRepository', name, namespace }));
  const notify = await rig.webhook('registry', resources);

  const [scanMs, commitMs]: [number[], number[]] = [[], []];
  for (const round of upTo(rounds)) {
    await rig.untilQuiet();
    const [tag, before] = [`1.${round + 1}.0`, await git.head()];
    for (const { name } of moving) registry.push(name, tag);
    const hasTag = ({ status }: LiveObject) => valueAt(status, 'lastScanResult', 'tagCount') === round + 2;
    const scanned = rig.untilMany({ kind: 'ImageRepository' }, moving.length, hasTag);
    const startedAt = performance.now();
    await Promise.all([scanned, notify()]);
    const scannedAt = performance.now();
    for (let seen: unknown = before; Object.keys(await git.diff(before, 'main')).length < moving.length; ) {
      await rig.until(automation, ({ status }) => (status?.lastPushCommit ?? before) !== seen);
      seen = (await rig.kube.get(automation)).status?.lastPushCommit;
    }
    scanMs.push(scannedAt - startedAt);
    commitMs.push(performance.now() - scannedAt);
  }
  const commits = (await git.log()).filter(({ author }) => author.startsWith('Fairlead')).length;
  yield {
    what: `${size} policies, ${fileCount} files, ${moving.length} new tags: from the last scan to the push`,
    measured: `${spread(commitMs)}; ${commits} commits`,
    baseline: `${duration(median(scanMs))} for the scans`,
    target: {
      text: `one commit a round, within ${duration(TARGET_MS)}`,
      met: commits === rounds && Math.max(...commitMs) <= TARGET_MS,
    },
  };
}
