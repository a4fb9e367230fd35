import { expect, test } from 'vitest';
import { checkCheckout } from '../../../src/inspect/checkout/check/check.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { gitRepository, imageUpdateAutomation, manifest } from '../../support/builders.ts';
import { checkoutOf } from '../fleet.ts';

const verify = { secretRef: { name: 'keys' } };
const signingKey = { secretRef: { name: 'key' } };
const proposing = { 'fairlead.dev/pull-request': 'gitea' };
const options = { 'ci.skip': '' };

interface Setup {
  source?: Record<string, unknown>;
  onSource?: Record<string, string>;
  commit?: object;
  push?: object;
  paths?: string[];
  onAutomation?: Record<string, string>;
}

test.each<[string, Setup, RegExp[]]>([
  [
    'an unsigned push to a verified branch',
    { source: { verify } },
    [/a push to main would stop GitRepository/],
  ],
  ['a signed one', { source: { verify }, commit: { signingKey } }, []],
  ['an unsigned push to another branch', { source: { verify }, push: { branch: 'bumps' } }, []],
  [
    'a pull request over SSH',
    { push: { branch: 'bumps' }, onAutomation: proposing },
    [/no Secret with a token/],
  ],
  [
    'one with a lent token',
    {
      push: { branch: 'bumps' },
      onAutomation: proposing,
      onSource: { 'fairlead.dev/pull-request-secret': 'forge' },
    },
    [],
  ],
  ['a push option', { push: { options } }, [/send the push option "ci.skip"/]],
  [
    'one that the owner allows',
    { push: { options }, onSource: { 'fairlead.dev/push-options': 'ci.skip' } },
    [],
  ],
  ['one under a Grant for all paths', { push: { options }, paths: ['.'] }, []],
  ['a forced refspec', { push: { refspec: '+main:bumps' } }, [/force-push/]],
])("check judges a team's automation with %s", async (_, setup, expected) => {
  const owner = { namespace: 'flux-system' };
  const { paths = ['all.yaml'] } = setup;
  const resources = [
    { kind: 'GitRepository', name: 'fleet', access: 'write', paths, branches: ['main', 'bumps'] },
  ];
  const git = { commit: { author: { email: 'bot@example.com' }, ...setup.commit }, push: setup.push };
  const objects = [
    gitRepository('fleet', 'ssh://git@git.test/acme/fleet', setup.source, {
      ...owner,
      annotations: setup.onSource,
    }),
    manifest(
      'fairlead.dev/v1',
      'Grant',
      'teams',
      { spec: { to: { namespaces: ['team-a'] }, resources } },
      owner,
    ),
    imageUpdateAutomation(
      'images',
      { sourceRef: { kind: 'GitRepository', name: 'fleet', ...owner }, git, update: { path: 'all.yaml' } },
      { namespace: 'team-a', annotations: setup.onAutomation },
    ),
  ];
  const folder = await checkoutOf({
    'kustomization.yaml': 'resources: [all.yaml]\n',
    'all.yaml': objects.map((object) => JSON.stringify(object)).join('\n---\n'),
  });
  const { findings } = await checkCheckout(folder, {
    flags: { multiTenant: true },
    signal,
  });
  const errors = findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  expect(errors).toEqual(expected.map((message) => expect.stringMatching(message)));
});
