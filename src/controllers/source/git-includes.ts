import { GitRepository } from '../../api/git-repository.ts';
import { Failure } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import { clampPath } from '../../base/paths.ts';
import { copyTree, MemoryTree } from '../../engine/artifacts/memory-tree.ts';
import { type OpenSource, openSources, type SourceUnavailable } from '../../engine/artifacts/open.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { RunContext } from '../../runtime/context.ts';

type Include = NonNullable<GitRepository['spec']['include']>[number];

export interface OpenInclude extends OpenSource {
  include: Include;
}

export async function openIncludes(
  includes: readonly Include[],
  ctx: RunContext,
  store: ArtifactStore,
): Promise<OpenInclude[] | SourceUnavailable> {
  await refuseCycle([ctx.self.name], namesIn(includes), ctx, new Set());
  const refOf = ({ repository }: Include) => ({ kind: GitRepository.kind, name: repository.name });
  const opened = await openSources(ctx, store, includes, refOf);
  return 'why' in opened ? opened : opened.map(([include, source]) => ({ ...source, include }));
}

/** In a cycle each new artifact would cause the next, larger one. */
async function refuseCycle(
  ancestors: string[],
  names: string[],
  ctx: RunContext,
  seen: Set<string>,
): Promise<void> {
  for (const name of names) {
    if (name === ancestors[0]) {
      throw new Failure('IncludeCycle', `spec.include forms a cycle: ${[...ancestors, name].join(' → ')}`, {
        fix: 'Remove one of these includes',
        terminal: true,
      });
    }
    if (seen.has(name)) continue;
    seen.add(name);
    const included = await ctx.observe(GitRepository, { name }, includedNames);
    await refuseCycle([...ancestors, name], included, ctx, seen);
  }
}

function includedNames(source: GitRepository | undefined): string[] {
  return namesIn(source?.spec.include ?? []);
}

function namesIn(includes: readonly Include[]): string[] {
  return includes.map(({ repository }) => repository.name);
}

/** The included files, where they go in the artifact. */
export async function includedFiles(includes: readonly OpenInclude[]): Promise<MemoryTree> {
  const files = new MemoryTree();
  for (const { include, tree, source } of includes) {
    const from = clampPath(include.fromPath ?? '');
    if (!tree.entry(from)) {
      throw new Failure('CopyFailure', `${formatRef(source)} has no ${JSON.stringify(from)} to include`, {
        fix: 'Correct fromPath, and check that no ignore rule of that source leaves it out',
      });
    }
    await copyTree(tree, from, files, clampPath(include.toPath || source.name));
  }
  return files;
}
