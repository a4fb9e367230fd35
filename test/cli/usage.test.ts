import { readFile } from 'node:fs/promises';
import { expect, fairlead, test } from '../support/index.ts';
import { IMAGE } from './install/support.ts';

test('docs/cli.md has a section for each command, with its flags and no others', async () => {
  const page = await readFile(new URL('../../docs/cli.md', import.meta.url), 'utf8');
  const sections = page.split(/^## /m).map((text) => ({
    names: text.slice(0, text.indexOf('\n')).split(/, | and /),
    flags: [...text.matchAll(/^\| *(`-[^|]*)\|/gm)].flatMap(
      ([, cell = '']) => cell.match(/--[a-z-]+/g) ?? [],
    ),
  }));
  const shared = sections.find(({ names }) => names[0] === 'Shared flags')?.flags ?? [];
  const listedIn = async (args: string[], entry: RegExp): Promise<string[]> =>
    (await fairlead([...args, '--help'])).stdout.match(entry) ?? [];
  const all = await listedIn([], /(?<=^ {2})(?!help)[a-z]+/gm);
  const real = await Promise.all(
    all.map((name) => listedIn([name], /(?<=^ {2}(?:-\w, )?)--(?!help)[a-z-]+/gm)),
  );
  const flagsOf = (names: readonly string[]) =>
    new Set(names.flatMap((name) => real[all.indexOf(name)] ?? []));
  const documented = sections.filter(({ names }) => names.some((name) => all.includes(name)));
  expect(documented.flatMap(({ names }) => names).sort()).toEqual(all.toSorted());
  expect(shared.filter((flag) => !flagsOf(all).has(flag))).toEqual([]);
  for (const { names, flags } of documented) {
    const own = (list: Iterable<string>) => [...list].filter((flag) => !shared.includes(flag)).sort();
    expect({ names, flags: own(flags) }).toEqual({ names, flags: own(flagsOf(names)) });
  }
});

test.for([
  ['get kustomisations', 'Did you mean kustomizations?'],
  ['reconcile ks shop --force', 'mean nothing to a Kustomization'],
  ['suspend ks', 'either names or --all'],
  ['diff app shop', 'argocd app diff'],
  ['suspend appset shop', 'Name one as app/NAME'],
  ['reconcile app shop --with-source', 'Leave it out'],
  ['diff source git shop', 'Name one of kustomization, helmrelease'],
] as const)('"%s" is bad usage, reported before a cluster is needed', async ([line, message]) => {
  expect(await fairlead(line.split(' '))).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test.for([
  [[], 'Usage: fairlead'],
  [['crd'], 'Did you mean crds?'],
  [['crds', '--yaml'], "unknown option '--yaml'"],
] as const)('bad usage exits 2 and prints only to stderr: %j', async ([args, message]) => {
  expect(await fairlead(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test.for([
  [['--image-pull-secret=shop/pull'], '--image-pull-secret'],
  [['--', '--concurent=4'], '--concurent'],
  [['--', '--feature-gates=UseHelm3Default=true'], 'Write UseHelm3Defaults'],
  [['--', '--default-cloud-service-account=cloud'], 'ObjectLevelWorkloadIdentity=true'],
  [['--url=https://user:hunter2@git.test/fleet'], '--secret-ref'],
  [['--url=https://git.test/fleet', '--watch-namespaces=team-*'], 'would not handle'],
] as const)('install refuses %j as bad usage', async ([args, hint]) => {
  const { code, stdout, stderr } = await fairlead(['install', '--export', IMAGE, ...args]);
  expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(hint) });
});
