import { giteaApi } from '../../../lab/gitea.ts';
import { configMap, expect, gitRepository, kustomization, labTest, secret } from '../../support/index.ts';
import { alert, alertsAreLive, jsonIn, provider, standInServer } from './support.ts';

const test = labTest({ args: ['--no-cross-namespace-refs', '--watch-label-selector=!shard'] });

test('a commit status shows whether the commit was applied, on Gitea and on stand-ins for GitHub and GitLab', async ({
  cluster,
  git,
  gitea,
}) => {
  const server = await standInServer();
  const request = { name: cluster.namespace, scopes: ['write:repository'] };
  const { sha1 } = (await giteaApi(gitea, 'POST', `/users/${gitea.username}/tokens`, request)) as {
    sha1: string;
  };
  const forge = (type: string, address: string, spec = {}) => [
    provider(type, type, { address, secretRef: { name: 'forge' }, ...spec }),
    alert(type, [{ kind: 'Kustomization', name: 'shop' }], { eventMetadata: { env: 'test' } }),
  ];
  await cluster.apply(
    secret('forge', { token: sha1 }),
    ...forge('gitea', git.url, {
      commitStatusExpr: "event.involvedObject.name + '/' + alert.spec.eventMetadata.env",
    }),
    ...forge('github', `${server.url}/acme/fleet.git`),
    ...forge('gitlab', `${server.url}/acme/ops/fleet`),
    ...forge('slack', `${server.url}/slack`),
  );
  await alertsAreLive(cluster);
  const statusesOf = (commit: string) => git.api('GET', `/commits/${commit}/statuses`);

  const good = await git.push({ 'cart.yaml': configMap('cart') });
  await cluster.apply(gitRepository('shop', git.url), kustomization('shop'));
  await expect
    .poll(() => statusesOf(good))
    .toMatchObject([{ context: 'shop/test', status: 'success', description: 'reconciliation succeeded' }]);
  const broken = await git.push({ 'cart.yaml': 'kind: [oops' });
  await expect
    .poll(() => statusesOf(broken))
    .toMatchObject([{ status: 'failure', description: 'build failed' }]);

  const name = expect.stringMatching(/^kustomization\/shop\/[\da-f]{8}$/);
  const sent = (path: string) =>
    server.posts(path).map((call) => [call.path.slice(path.length), jsonIn(call)]);
  await expect
    .poll(() => sent('/api/v3/repos/acme/fleet/statuses/'))
    .toMatchObject([
      [good, { context: name, state: 'success' }],
      [broken, { state: 'failure' }],
    ]);
  await expect
    .poll(() => sent('/api/v4/projects/acme%2Fops%2Ffleet/statuses/'))
    .toMatchObject([
      [good, { name, state: 'success' }],
      [broken, { state: 'failed' }],
    ]);
  const inChat = () =>
    server
      .posts('/slack')
      .map((call) => jsonIn(call).attachments[0].text)
      .join();
  await expect.poll(inChat).toMatch(/cart created.*cart\.yaml/s);
  expect(inChat()).not.toContain('Applied revision');

  const stillBroken = await git.push({ 'README.md': 'The same fault, in the same words.' });
  await expect.poll(() => statusesOf(stillBroken)).toMatchObject([{ status: 'failure' }]);
});
