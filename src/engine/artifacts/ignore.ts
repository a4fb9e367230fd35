import { createYielder } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { type FileTree, filesIn } from '../../base/file-tree.ts';
import { nameMatcher } from './glob.ts';
import { checkPathLength, MemoryTree, parentOf, readMemoryFile, walkTree } from './memory-tree.ts';

const MAX_RULES = 5000;
const MAX_RULE_BYTES = 256 * 1024;
const MAX_MATCHING_MS = 60_000;

const ALWAYS_IGNORED = ['.git/', '.gitignore', '.gitmodules', '.gitattributes'];
const IGNORED_BY_DEFAULT = [
  ...['jpg', 'jpeg', 'gif', 'png', 'wmv', 'flv', 'tar.gz', 'zip'].map((extension) => `*.${extension}`),
  ...['.github/', '.circleci/', '.travis.yml', '.gitlab-ci.yml', 'appveyor.yml', '.drone.yml'],
  ...['cloudbuild.yaml', 'codeship-services.yml', 'codeship-steps.yml'],
  ...['.goreleaser.yml', '.sops.yaml', '.flux.yaml'],
];

export type IgnoreMatcher = (path: string, isFolder?: boolean) => boolean;

interface SourceIgnoreRule {
  negated: boolean;
  matches(path: readonly string[], isFolder: boolean): boolean;
}

export function isSourceIgnoreFile(path: string): boolean {
  return path === '.sourceignore' || path.endsWith('/.sourceignore');
}

/**
 * Flux's rules, given each .sourceignore by its path and then spec.ignore. The last rule that matches a
 * path or one of its folders wins, so, unlike in Git, `!` can bring a file back from an ignored folder.
 */
export function ignoreMatcher(
  ruleFiles: ReadonlyMap<string, Buffer>,
  specIgnore = '',
  { withBuiltIn = true } = {},
): IgnoreMatcher {
  checkIgnoreRulesSize([...ruleFiles.values(), specIgnore].map(({ length }) => length));
  const outerFirst = [...ruleFiles].sort(([a], [b]) => a.length - b.length);
  const lines = [...outerFirst, ['', specIgnore] as const].flatMap(([path, text]) =>
    linesOf(text.toString()).map((line) => ({ line, folder: parentOf(path) })),
  );
  if (lines.length > MAX_RULES) throw tooManyRules(String(MAX_RULES));
  const builtIn = [...ALWAYS_IGNORED, ...(lines.length === 0 ? IGNORED_BY_DEFAULT : [])];
  const rules = [...(withBuiltIn ? builtIn : []).map((line) => ({ line, folder: '' })), ...lines].map(
    parseRule,
  );
  return (path, isFolder = false) => {
    const names = path.split('/');
    return rules.findLast((rule) => rule.matches(names, isFolder))?.negated === false;
  };
}

/** Takes only the sizes of a source's .sourceignore files, so it can be called before they are read. */
export function checkIgnoreRulesSize(sizes: readonly number[]): void {
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_RULE_BYTES)
    throw tooManyRules(`${MAX_RULE_BYTES / 1024} KiB of`);
}

function tooManyRules(limit: string): Failure {
  return new Failure('LimitExceeded', `the source has more than ${limit} ignore rules`, {
    fix: 'Ignore whole folders, or use wildcards',
  });
}

/** A yielder with a deadline. Paths and rules are each limited, but paths times rules can be too slow. */
function createMatchYielder(): () => Promise<void> | undefined {
  const pace = createYielder();
  const deadline = performance.now() + MAX_MATCHING_MS;
  return () =>
    pace()?.then(() => {
      if (performance.now() < deadline) return;
      const message = `the ignore rules take more than ${MAX_MATCHING_MS / 1000}s to match`;
      throw new Failure('LimitExceeded', message, {
        fix: 'Ignore whole folders, with fewer and shorter rules',
      });
    });
}

function linesOf(text: string): string[] {
  return text
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && !line.startsWith('#'));
}

function parseRule({ line, folder }: { line: string; folder: string }): SourceIgnoreRule {
  const negated = line.startsWith('!');
  const text = withoutFinalSpaces(line).slice(negated ? 1 : 0);
  const pattern = text.replace(/\/$/, '');
  const foldersOnly = text.endsWith('/');
  const base = folder ? folder.split('/') : [];
  const endOfMatch = pattern.includes('/') ? pathRule(pattern.split('/')) : nameRule(pattern);
  return {
    negated,
    matches(path, isFolder) {
      if (path.length <= base.length || base.some((name, depth) => name !== path[depth])) return false;
      const end = endOfMatch(path, base.length);
      return end > 0 && (!foldersOnly || isFolder || end < path.length);
    },
  };
}

function withoutFinalSpaces(line: string): string {
  if (line.endsWith('\\ ')) return line;
  let end = line.length;
  while (line[end - 1] === ' ') end--;
  return line.slice(0, end);
}

/** Matches the names of a path from `start` on. Gives the index after the last matched name, or 0. */
type RuleMatcher = (path: readonly string[], start: number) => number;

/** One name, at any depth. */
function nameRule(pattern: string): RuleMatcher {
  const isName = nameMatcher(pattern);
  return (path, start) => path.findIndex((name, depth) => depth >= start && isName(name)) + 1;
}

/**
 * Flux departs from Git here. `**` reaches only to the first name that fits the next part, a final `**` is dropped, and
 * a rule matches nothing if it has no other part, or has `**` inside a name.
 */
function pathRule(parts: readonly string[]): RuleMatcher {
  const steps = parts.flatMap((part, index) =>
    part === '' || part === '**' ? [] : { fits: nameMatcher(part), atAnyDepth: parts[index - 1] === '**' },
  );
  if (steps.length === 0 || parts.some((part) => part !== '**' && part.includes('**'))) return () => 0;
  return (path, start) => {
    let next = start;
    for (const { fits, atAnyDepth } of steps) {
      while (next < path.length && !fits(path[next] ?? '')) {
        if (!atAnyDepth) return 0;
        next++;
      }
      if (next++ === path.length) return 0;
    }
    return next;
  };
}

/** The tree without the files that its .sourceignore files and `specIgnore` exclude. */
export async function withoutIgnored(tree: FileTree, specIgnore?: string): Promise<MemoryTree> {
  return filterTree(tree, ignoreMatcher(await ruleFilesIn(tree), specIgnore));
}

export async function ruleFilesIn(tree: FileTree): Promise<Map<string, Buffer>> {
  const ruleFiles = new Map<string, Buffer>();
  for (const path of filesIn(tree)) if (isSourceIgnoreFile(path)) ruleFiles.set(path, await tree.read(path));
  return ruleFiles;
}

/** Adds what isn't ignored in `tree` to `kept`, and returns `kept`. */
export async function filterTree(tree: FileTree, ignored: IgnoreMatcher, kept = new MemoryTree()) {
  const pace = createMatchYielder();
  for (const [path, { type }] of walkTree(tree)) {
    await pace();
    if (ignored(path, type === 'directory')) continue;
    if (type === 'file') kept.addFile(path, await readMemoryFile(tree, path));
    else kept.addFolder(path);
  }
  return kept;
}

/**
 * The files of a listing that aren't ignored. Adds the folders above its items to `tree`, since a folder
 * still exists when all its files are ignored.
 */
export async function keptFiles<Item extends { path: string; type: string }>(
  items: readonly Item[],
  ignored: IgnoreMatcher,
  tree: MemoryTree,
): Promise<Item[]> {
  const kept: Item[] = [];
  const seen = new Set(['']);
  const pace = createMatchYielder();
  for (const item of items) {
    await pace();
    checkPathLength(item.path);
    for (let folder = parentOf(item.path); !seen.has(folder); folder = parentOf(folder)) {
      seen.add(folder);
      await pace();
      if (!ignored(folder, true)) tree.addFolder(folder);
    }
    if (item.type === 'file' && !ignored(item.path)) kept.push(item);
  }
  return kept;
}
