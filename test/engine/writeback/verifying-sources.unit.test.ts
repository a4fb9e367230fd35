import { expect, test } from 'vitest';
import { GitRepository } from '../../../src/api/git-repository.ts';
import { parseResource } from '../../../src/api/parse.ts';
import { asVerifyingSource } from '../../../src/engine/writeback/verifying-sources.ts';
import { type TenancyFlags, tenancySettings } from '../../../src/runtime/access/settings.ts';
import { gitRepository } from '../../support/builders.ts';

const url = 'https://git.test/acme/fleet';
const verifying = (mode: string) => ({ verify: { mode, secretRef: { name: 'keys' } } });
const MAIN = 'refs/heads/main';
const TAG = 'refs/tags/v1.2.0';
const toTag = { refspec: `main:${TAG}` };

function refVerified(
  spec: object,
  push = {},
  namespace = 'owner',
  flags: TenancyFlags = { multiTenant: true },
) {
  const source = gitRepository('fleet', url, { ...verifying('HEAD'), ...spec }, { namespace });
  const planned = { url, branch: 'main', namespaces: ['owner', 'team-a'], ...push };
  const settings = tenancySettings({ ...flags, adminNamespaces: 'flux-system' });
  return asVerifyingSource(parseResource(GitRepository, source), planned, settings)?.ref;
}

test.each<[string, object, object, string | undefined]>([
  ['follows the branch', {}, {}, MAIN],
  ['verifies nothing', { verify: undefined }, {}, undefined],
  ['spells its mode in lower case', verifying('head'), {}, MAIN],
  ['follows the branch by its full name', { ref: { name: MAIN } }, {}, MAIN],
  ['follows the default branch', { ref: undefined }, { branch: 'master' }, 'refs/heads/master'],
  ['follows the base of a pull request', {}, { branch: 'bumps' }, undefined],
  ["follows a refspec's destination", {}, { branch: 'bumps', refspec: 'bumps:main' }, MAIN],
  ['is pinned to a commit', { ref: { branch: 'main', commit: 'a'.repeat(40) } }, {}, undefined],
  ['follows tags', { ref: { semver: '1.x' } }, {}, undefined],
  ['follows a pushed tag', { ref: { semver: '1.x' }, ...verifying('Tag') }, toTag, TAG],
  ['follows other tags', { ref: { semver: '2.x' } }, toTag, undefined],
  ['asks a branch for a signed tag', verifying('TagAndHEAD'), {}, undefined],
  ['has a malformed ref', { ref: { semver: 'what' } }, toTag, undefined],
  ['reads over SSH', { url: 'ssh://git@git.test:2222/Acme/fleet.git' }, {}, MAIN],
  ['is on another port', { url: 'https://git.test:8443/acme/fleet' }, {}, undefined],
  ['is another repository', { url: `${url}-2` }, {}, undefined],
])('a source that %s', (_, spec, push, ref) => expect(refVerified(spec, push)).toBe(ref));

test.each([
  ['team-a', true, MAIN],
  ['flux-system', true, MAIN],
  ['team-b', true, undefined],
  ['team-b', false, MAIN],
])('a source in %s, with multi-tenant %s, has a say in %s', (namespace, multiTenant, ref) => {
  expect(refVerified({}, {}, namespace, { multiTenant })).toBe(ref);
});
