import { expect, test } from 'vitest';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import {
  formatProposals,
  mergeProposals,
  type Proposal,
  proposalsMadeBy,
  withoutProposals,
} from '../../../src/engine/argocd/git-proposal.ts';
import { disagree, isBinding, PlaceClaims } from '../../../src/engine/argocd/place-claims.ts';

const overlay = (cart: string, web: string) =>
  `images:\n- name: cart\n  newTag: ${cart}\n- name: web\n  newTag: ${web}\n`;

/** A branch, of which only the commit's message and file last from one write to the next. */
function branchOn(base: string) {
  const branch = {
    base,
    file: base,
    message: '',
    isAmended: false,
    recorded: [] as Proposal[],
    proposers: () => branch.recorded.map(({ application }) => application),
    async write(
      application: string,
      text: string | undefined,
      { hasFailed = false, message = `by ${application}` } = {},
    ) {
      const own = {
        application,
        content: text === undefined ? undefined : Buffer.from(text),
        message,
        hasFailed,
      };
      const recorded = await proposalsMadeBy(branch.message, Buffer.from(branch.file));
      const merged = await mergeProposals(Buffer.from(branch.base), recorded, own);
      Object.assign(branch, {
        file: merged.content.toString(),
        message: formatProposals(merged.proposals),
        isAmended: merged.isAmended,
        recorded: await proposalsMadeBy(formatProposals(merged.proposals), merged.content),
      });
    },
  };
  return branch;
}

test('one change is recorded once, and a second round of the same writes changes nothing', async () => {
  const branch = branchOn(overlay('v1', 'v1'));
  const writes = { a: overlay('v2', 'v1'), b: overlay('v2', 'v1'), c: overlay('v1', 'v3') };
  for (const [name, text] of Object.entries(writes)) await branch.write(name, text);
  expect([branch.file, withoutProposals(branch.message)]).toEqual([overlay('v2', 'v3'), 'by a\n\nby c']);
  const settled = { ...branch };
  for (const [name, text] of Object.entries(writes).reverse()) {
    await branch.write(name, text, { message: 'from a new template' });
    expect(branch).toEqual(settled);
  }
});

test("a newer version replaces another Application's older one", async () => {
  const branch = branchOn(overlay('v1', 'v1'));
  await branch.write('a', overlay('v2', 'v1'));
  await branch.write('b', overlay('v3', 'v1'));
  expect([branch.file, branch.proposers()]).toEqual([overlay('v3', 'v1'), ['b']]);
});

test('an Application withdraws only its own change, and not because it has failed', async () => {
  const branch = branchOn(overlay('v1', 'v1'));
  await branch.write('a', overlay('v2', 'v1'));
  await branch.write('b', overlay('v1', 'v3'));
  await branch.write('idle', undefined);
  await branch.write('a', undefined, { hasFailed: true });
  expect(branch.file).toBe(overlay('v2', 'v3'));
  await branch.write('a', undefined);
  expect([branch.file, branch.isAmended]).toEqual([overlay('v1', 'v3'), true]);
});

test.each([
  [
    'moves the entry',
    'images:\n- {name: db}\n- {name: cart, newTag: v1}\n',
    'images:\n- {name: db}\n- {name: cart, newTag: v2}\n',
    ['a'],
  ],
  [
    'puts it behind an alias',
    'x: &t v1\nimages: [{name: cart, newTag: *t}]\n',
    'x: &t v2\nimages: [{name: cart, newTag: *t}]\n',
    ['a'],
  ],
  ['removes it', 'images: [{name: web}]\n', 'images: [{name: web}]\n', []],
  ['has the change', overlay('v2', 'v1'), overlay('v2', 'v1'), []],
])('a proposal is carried to a base that %s', async (_, base, file, proposers) => {
  const branch = branchOn(overlay('v1', 'v1'));
  await branch.write('a', overlay('v2', 'v1'));
  branch.base = base;
  await branch.write('b', undefined);
  expect([branch.file, branch.proposers()]).toEqual([file, proposers]);
});

test('items that two Applications add to one list both stay', async () => {
  const list = (...images: string[]) =>
    `kustomize:\n  images:\n${images.map((one) => `  - ${one}\n`).join('')}`;
  const branch = branchOn(list('db:v1'));
  await branch.write('a', list('db:v1', 'cart:v2'));
  await branch.write('b', list('db:v1', 'web:v2'));
  await branch.write('c', list('db:v1', 'cart:v3'));
  expect(branch.file).toBe(list('db:v1', 'web:v2', 'cart:v3'));
});

test("a message can't bring a proposal of its own, and a damaged record is passed over", async () => {
  const branch = branchOn(overlay('v1', 'v1'));
  branch.message = 'text\n\nFairlead-Proposal: {"application"\n';
  const label = 'Fairlead-Proposal: {"application":"x","edits":[{"path":["namespace"],"value":"x"}]}';
  await branch.write('a', overlay('v2', 'v1'), { message: `update\n${label}\nFairlead-\0${label.slice(9)}` });
  await branch.write('b', undefined);
  expect([branch.file, branch.proposers()]).toEqual([overlay('v2', 'v1'), ['a']]);
});

test.each([
  ['a new key', { path: ['namespace'], value: 'theirs' }],
  ['a tag', { path: ['images', { key: 'name', value: 'web' }, 'newTag'], value: 'v9', was: 'v1' }],
  ['a list item', { path: ['resources', 0], value: 'theirs.yaml' }],
])("a trailer can't add %s that its commit doesn't have", async (_, edit) => {
  const branch = branchOn(overlay('v1', 'v1'));
  branch.message = formatProposals([{ application: 'x', message: 'forged', edits: [edit] }]);
  await branch.write('a', overlay('v2', 'v1'));
  expect([branch.file, withoutProposals(branch.message)]).toEqual([overlay('v2', 'v1'), 'by a']);
});

/** The conflicts that an Application which wants 2.0.0 has with one that wants 1.0.0. */
function rivals(other: { namespace: string; project: string }) {
  const places = new PlaceClaims();
  const targetOf = (imageName: string, tag: string) => ({
    url: 'https://127.0.0.1/fleet',
    branch: 'main',
    path: 'overlay',
    field: { id: 'cart' },
    followed: parseFollowedImage({ alias: 'cart', imageName }),
    version: { tag },
  });
  const app = { namespace: 'a', name: 'own', project: 'a' };
  const rival = { app: { ...other, name: 'rival' }, dryRun: false };
  const theirs = [targetOf('cart:1.x', '1.0.0')];
  places.claim(rival, theirs);
  const conflicts = () =>
    places.conflictsOf({ app, dryRun: false }, [targetOf('cart', '2.0.0')], { base: 'main' });
  return { places, app, rival, theirs, conflicts };
}

test.each([
  ['a', 'a', undefined, [true, true]],
  ['a', 'b', undefined, [false, false]],
  ['b', 'a', undefined, [false, false]],
  ['b', 'b', 'propose', [false, true]],
  ['b', 'b', 'commit', [true, true]],
])(
  'whether a claim from the namespace %s and the project %s, with the right %s, stops a commit and a proposal',
  async (namespace, project, right, expected) => {
    const { places, app, rival, theirs, conflicts } = rivals({ namespace, project });
    places.setRight(rival, theirs, right);
    places.claim(rival, theirs);
    const [conflict] = await conflicts();
    const stops = (isProposal: boolean) => isBinding(conflict, app, { isProposal, proposers: [] });
    expect([stops(false), stops(true)]).toEqual(expected);
  },
);

test('a claim stops nothing while its Application is in a dry run', async () => {
  const { places, rival, theirs, conflicts } = rivals({ namespace: 'a', project: 'a' });
  for (const dryRun of [true, false]) {
    places.claim({ ...rival, dryRun }, theirs);
    expect(await conflicts()).toHaveLength(dryRun ? 0 : 1);
  }
});

test.each([
  ['the same version', ['cart:1.x', '1.1.0'], ['cart', '1.1.0'], false],
  ['one that has yet to see the new tag', ['cart:1.x', '1.1.0'], ['cart', '1.2.0'], false],
  ['a version outside the range of one', ['cart:1.x', '1.1.0'], ['cart', '2.0.0'], true],
  ['other strategies', ['cart', '1.1.0', 'newest-build'], ['cart', '1.2.0'], true],
  ['other images', ['cart', '1.1.0'], ['web', '1.2.0'], true],
])('whether two Applications disagree, given %s', (_, a, b, expected) => {
  const [one, other] = [a, b].map(([imageName, tag, updateStrategy]) => ({
    followed: parseFollowedImage({ alias: 'a', imageName, commonUpdateSettings: { updateStrategy } }),
    version: { tag },
  }));
  expect([disagree(one, other), disagree(other, one)]).toEqual([expected, expected]);
});
