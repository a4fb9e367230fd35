import { expect, test } from 'vitest';
import { filesIn } from '../../../src/base/file-tree.ts';
import { withoutIgnored } from '../../../src/engine/artifacts/ignore.ts';
import { snapshotOf } from './trees.ts';

test('default exclusions hold only until there is a rule, and the last rule wins', async () => {
  const kept = async (files: string[], ruleFiles: Record<string, string>, spec?: string) => {
    const tree = snapshotOf({ ...Object.fromEntries(files.map((path) => [path, ''])), ...ruleFiles });
    return [...filesIn(await withoutIgnored(tree, spec))].filter((path) => !(path in ruleFiles));
  };
  const files = ['.github/ci.yml', '.gitignore', 'a.md', 'app/b.md', 'app/logo.png', 'app/prod/c.yaml'];
  expect(await kept(files, {}, '# only a comment')).toEqual(['a.md', 'app/b.md', 'app/prod/c.yaml']);
  expect(await kept(files, { 'app/.sourceignore': '*.md \r\nprod/\r\n' })).toEqual([
    '.github/ci.yml',
    'a.md',
    'app/logo.png',
  ]);
  expect(await kept(files, { '.sourceignore': '*.yaml' }, '/*\n!/app/prod')).toEqual(['app/prod/c.yaml']);
  expect(await kept(['a/x', 'b/a', 'c/d/e/f'], {}, 'a/\nc/**/[e-g]')).toEqual(['b/a']);
});
