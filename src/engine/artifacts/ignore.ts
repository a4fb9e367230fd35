import { pacer } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { nameMatcher, pathMatcher } from './glob.ts';
import { fileAt, parentOf, Snapshot, walk } from './snapshot.ts';

const MOST_RULES = 5000;
const MOST_RULE_BYTES = 256 * 1024;
const LONGEST_MATCHING_MS = 60_000;

const ALWAYS = ['.git/', '.gitignore', '.gitmodules', '.gitattributes'];
const UNLESS_ANY_RULE = [
  ...['jpg', 'jpeg', 'gif', 'png', 'wmv', 'flv', 'tar.gz', 'zip'].map((extension) => `*.${extension}`),
  ...['.github/', '.circleci/', '.travis.yml', '.gitlab-ci.yml', 'appveyor.yml', '.drone.yml'],
  ...['cloudbuild.yaml', 'codeship-services.yml', 'codeship-steps.yml'],
  ...['.goreleaser.yml', '.sops.yaml', '.flux.yaml'],
];

export type Ignored = (path: string, isFolder?: boolean) => boolean;

interface Rule {
  negated: boolean;
  matches(path: readonly string[], isFolder: boolean): boolean;
}

export function isRuleFile(path: string): boolean {
  return path === '.sourceignore' || path.endsWith('/.sourceignore');
}

/**
 * Flux's rules, given each .sourceignore by its path and then spec.ignore. The last rule that matches a
 * path or one of its folders wins, so, unlike in Git, `!` can bring a file back from an ignored folder.
 */
export function ignoreRules(ruleFiles: ReadonlyMap<string, Buffer>, specIgnore = ''): Ignored {
  requireFewRules([...ruleFiles.values(), specIgnore].map(({ length }) => length));
  const outerFirst = [...ruleFiles].sort(([a], [b]) => a.length - b.length);
  const lines = [...outerFirst, ['', specIgnore] as const].flatMap(([path, text]) =>
    linesOf(text.toString()).map((line) => ({ line, folder: parentOf(path) })),
  );
  if (lines.length > MOST_RULES) throw tooManyRules(String(MOST_RULES));
  const rules = [
    ...[...ALWAYS, ...(lines.length === 0 ? UNLESS_ANY_RULE : [])].map((line) => parseRule(line, '')),
    ...lines.map(({ line, folder }) => parseRule(line, folder)),
  ];
  return (path, isFolder = false) => {
    const names = path.split('/');
    return rules.findLast((rule) => rule.matches(names, isFolder))?.negated === false;
  };
}

/** Takes the sizes of a source's .sourceignore files, so it can be asked before they are read. */
export function requireFewRules(sizes: readonly number[]): void {
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_RULE_BYTES)
    throw tooManyRules(`${MOST_RULE_BYTES / 1024} KiB of`);
}

function tooManyRules(limit: string): Failure {
  return new Failure('LimitExceeded', `the source has more than ${limit} ignore rules`, {
    fix: 'Ignore whole folders, or use wildcards',
  });
}

/** A `pacer` for a loop that holds each path against the rules. Both are bounded, but their product is too large. */
export function matchingPacer(): () => Promise<void> | undefined {
  const pace = pacer();
  const deadline = performance.now() + LONGEST_MATCHING_MS;
  return () =>
    pace()?.then(() => {
      if (performance.now() < deadline) return;
      throw new Failure(
        'LimitExceeded',
        `the ignore rules take more than ${LONGEST_MATCHING_MS / 1000}s to match`,
        {
          fix: 'Ignore whole folders, with fewer and shorter rules',
        },
      );
    });
}

function linesOf(text: string): string[] {
  return text
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && !line.startsWith('#'));
}

function parseRule(line: string, folder: string): Rule {
  const negated = line.startsWith('!');
  const text = (line.endsWith('\\ ') ? line : line.trimEnd()).slice(negated ? 1 : 0);
  const pattern = text.replace(/\/$/, '');
  const foldersOnly = text.endsWith('/');
  if (folder === '' && !pattern.includes('/') && pattern !== '**') {
    // Most rules are a name at any depth, and every file of every commit meets them.
    const isName = nameMatcher(pattern);
    return {
      negated,
      matches: (path, isFolder) =>
        path.some((name, depth) => isName(name) && (!foldersOnly || isFolder || depth < path.length - 1)),
    };
  }
  const steps = [
    ...(folder ? folder.split('/').map((name) => name.replace(/[*?[\\]/g, '\\$&')) : []),
    ...(pattern.includes('/') ? pattern.split('/').filter(Boolean) : ['**', pattern]),
  ];
  const itselfOrBelow = pathMatcher([...steps, '**']);
  const below = pathMatcher([...steps, '*', '**']);
  return { negated, matches: (path, isFolder) => (foldersOnly && !isFolder ? below : itselfOrBelow)(path) };
}

/** What is left of a tree once its own .sourceignore files and `specIgnore` have had their say. */
export async function withoutIgnored(tree: FileTree, specIgnore?: string): Promise<Snapshot> {
  const ruleFiles = new Map<string, Buffer>();
  for (const [path, { type }] of walk(tree)) {
    if (type === 'file' && isRuleFile(path)) ruleFiles.set(path, await tree.read(path));
  }
  return without(tree, ignoreRules(ruleFiles, specIgnore));
}

export async function without(tree: FileTree, ignored: Ignored): Promise<Snapshot> {
  const kept = new Snapshot();
  const pace = matchingPacer();
  for (const [path, { type }] of walk(tree)) {
    await pace();
    if (ignored(path, type === 'directory')) continue;
    if (type === 'file') kept.addFile(path, await fileAt(tree, path));
    else kept.addFolder(path);
  }
  return kept;
}
