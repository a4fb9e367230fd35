import { readFile } from 'node:fs/promises';
import fc from 'fast-check';
import { vi } from 'vitest';
import { formatTable } from '../../src/cli/cluster/format.ts';
import { findSelection } from '../../src/cli/cluster/kind-arguments.ts';

import { painterFor } from '../../src/cli/terminal.ts';
import { maskSecrets } from '../../src/inspect/checkout/diff/mask.ts';
import { configMap, expect, fairlead, secret, test } from '../support/index.ts';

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
  ['ks a b', 'Kustomization', 'a b'],
  ['kustomizations/a', 'Kustomization', 'a'],
  ['helmrelease a', 'HelmRelease', 'a'],
  ['sources git a', 'GitRepository', 'a'],
  ['source helm a', 'HelmRepository', 'a'],
  ['source chart a', 'HelmChart', 'a'],
  ['images all', 'ImageRepository ImagePolicy ImageUpdateAutomation', ''],
  ['image policies', 'ImagePolicy', ''],
  ['image update a', 'ImageUpdateAutomation', 'a'],
  ['alert-providers', 'Provider', ''],
  ['artifacts generators', 'ArtifactGenerator', ''],
] as const)('"%s" reads as it does for flux', ([line, kinds, names]) => {
  const selection = findSelection(line.split(' '));
  expect([selection?.types.map(({ kind }) => kind).join(' '), selection?.names.join(' ')]).toEqual([
    kinds,
    names,
  ]);
});

test.for([
  ['get kustomisations', 'Did you mean kustomizations?'],
  ['reconcile ks shop --force', 'mean nothing to a Kustomization'],
  ['suspend ks', 'either names or --all'],
  ['diff source git shop', 'Name one of kustomization, helmrelease'],
] as const)('"%s" is bad usage, told before a cluster is needed', async ([line, message]) => {
  expect(await fairlead(line.split(' '))).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('whatever a cell holds, its row stays one line that a terminal obeys nothing of', () => {
  const plain = painterFor(Object({ isTTY: false }));
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\x1b\x9b\r\n\t\x07\u202e\u2028'), fc.string()),
  });
  const property = fc.property(text, text, (a, b) => {
    expect(formatTable([[a, { text: b, style: 'red' }]], plain).join('\n')).not.toMatch(
      /[\p{Cc}\u202e\u2028]/u,
    );
  });
  fc.assert(property, { seed: 1 });
});

test('a masked value shows that it changed, and nothing else', () => {
  const secrets = new Set(['new-password']);
  const dataOf = (pair: readonly unknown[]) => pair.map((side) => Object(side).data);
  expect(
    dataOf(
      maskSecrets(
        secret('a', { same: 'x', other: 'x', gone: 'x' }),
        secret('a', { same: 'x', other: 'y' }),
        secrets,
      ),
    ),
  ).toEqual([
    { same: '***', other: '*** (before)', gone: '***' },
    { same: '***', other: '*** (after)' },
  ]);
  const before = configMap('a', { url: 'db://old-password', size: '1' });
  expect(
    dataOf(maskSecrets(before, configMap('a', { url: 'db://new-password', size: '2' }), secrets)),
  ).toEqual([
    { url: '*** (before)', size: '1' },
    { url: '*** (after)', size: '2' },
  ]);
});

test('colour is for a terminal, and not for one whose user has set NO_COLOR', ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const isColoured = (isTTY: boolean, noColor: string) => {
    vi.stubEnv('TERM', 'xterm').stubEnv('NO_COLOR', noColor);
    return painterFor(Object({ isTTY }))('red', 'x') !== 'x';
  };
  expect([isColoured(true, ''), isColoured(true, '1'), isColoured(false, '')]).toEqual([true, false, false]);
});
