import type { LiveObject } from '../../../../lab/kube-client.ts';
import type { Repository } from '../../../../lab/repository.ts';
import type { World } from '../world.ts';

/** The refs of each repository, and the commits that a controller pushed, as `<pushed-1>` and so on. */
export async function commitEntries(world: World, objects: readonly LiveObject[]) {
  const automations = objects.filter(({ kind }) => kind === 'ImageUpdateAutomation');
  if (automations.length === 0) return {};
  // An automation reports each push, so Git is read only when a status or the scenario has changed something.
  const state = [...automations.map(({ metadata }) => metadata.resourceVersion), world.values.size];
  return world.once(`commits ${state.join()}`, async () => {
    const entries: Record<string, unknown> = {};
    for (const [name, repository] of world.repositories)
      entries[`git ${name}`] = await historyOf(world, await repository);
    return entries;
  });
}

async function historyOf(world: World, repository: Repository): Promise<object> {
  const lines = await repository.git(['for-each-ref', '--format=%(refname) %(objectname)']);
  const refs = Object.fromEntries(lines.split('\n').flatMap((line) => (line ? [line.split(' ')] : [])));
  const commits: Record<string, object> = {};
  for (const tip of Object.values<string>(refs)) {
    for (const { sha } of (await repository.log(tip)).reverse()) {
      world.name('pushed', sha);
      const isPushed = [...world.values].some(
        ([name, value]) => value === sha && name.startsWith('<pushed-'),
      );
      if (isPushed) commits[sha] = await world.once(`commit ${sha}`, () => describe(repository, sha));
    }
  }
  return { refs, commits };
}

async function describe(repository: Repository, sha: string): Promise<object> {
  const [head = '', ...body] = (await repository.git(['cat-file', 'commit', sha])).split('\n\n');
  const header = (name: string) => new RegExp(`^${name} (.*?)(?: \\d+ [-+]\\d{4})?$`, 'm').exec(head)?.[1];
  return {
    parent: header('parent'),
    author: header('author'),
    committer: header('committer'),
    signature: header('gpgsig'),
    text: body.join('\n\n'),
    changes: await repository.diff(`${sha}^`, sha),
  };
}
