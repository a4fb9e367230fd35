/** What a team gains, and learns, by naming things that are not its own. */
import { kubeconfigOf } from '../../lab/kube-client.ts';
import { helmTest, publish, releaseOf, web } from '../controllers/helm/support.ts';
import { app, source } from '../controllers/kustomize/support.ts';
import { grant, team } from '../runtime/access/support.ts';
import { configMap, expect, roleBinding, secret, serviceAccount } from '../support/index.ts';

const test = helmTest({
  args: ({ prefix }) => [
    '--multi-tenant',
    `--admin-namespaces=/${prefix}-\\d+/`,
    '--tenant-addresses=127.0.0.1/32',
  ],
});

test("neither another namespace's account nor a kubeconfig for this cluster gives a team more rights", async ({
  cluster,
  git,
  charts,
}) => {
  const [platform, a, b] = [cluster.namespace, await team(cluster, 'a'), await team(cluster, 'b')];
  const planted = configMap('planted', {}, { namespace: b });
  await git.push({ 'shop/planted.yaml': planted });
  await publish(cluster, charts, web('1.0.0', planted));
  const kubeconfig = (name: string, user: object) =>
    secret(name, { value: kubeconfigOf(cluster.address, { user }) }, { namespace: a });
  const through = (name: string) => ({ kubeConfig: { secretRef: { name } }, serviceAccountName: 'deployer' });
  const attempts = [
    [{ serviceAccountName: 'fairlead' }, `"system:serviceaccount:${a}:fairlead" cannot`],
    [
      { serviceAccountName: `${platform}:fairlead` },
      `"system:serviceaccount:${a}:${platform}:fairlead" cannot`,
    ],
    [through('own'), `"system:serviceaccount:${a}:deployer" cannot`],
    [through('empty'), 'system:anonymous|Unauthorized|credentials'],
  ] as const;
  await cluster.apply(
    serviceAccount('fairlead'),
    roleBinding({ name: 'fairlead', namespace: platform }, 'cluster-admin', { namespace: b }),
    source(git.url, { namespace: a }),
    grant(a, [{ kind: 'HelmRepository', name: 'charts' }]),
    kubeconfig('own', { token: await cluster.tokenFor('deployer', a) }),
    kubeconfig('empty', {}),
  );
  const of = { sourceRef: { kind: 'HelmRepository', name: 'charts', namespace: platform } };
  for (const [index, [spec, refusal]] of attempts.entries()) {
    const owners = [
      app(`try-${index}`, { path: 'shop', ...spec }, { namespace: a }),
      releaseOf(`try-${index}`, { of, ...spec }, { namespace: a }),
    ];
    await cluster.apply(...owners);
    for (const owner of owners) await cluster.untilFailed(owner, undefined, new RegExp(refusal));
  }
  expect(await cluster.names('ConfigMap', b)).toEqual([]);
});

test("a team waits for another's Kustomization without a Grant, and learns only when it is Ready", async ({
  cluster,
  git,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  await git.push({ 'shop/README.md': '' });
  const owner = (namespace: string, name: string, ...dependsOn: object[]) =>
    app(name, { path: 'shop', dependsOn }, { namespace });
  const [probe, guess] = ['db', 'absent'].map((name) => owner(a, `on-${name}`, { name, namespace: b }));
  await cluster.apply(
    ...[a, b].map((namespace) => source(git.url, { namespace })),
    owner(b, 'db', { name: 'merger' }),
    probe,
    guess,
  );
  const waits = [await cluster.untilFailed(probe, 'DependencyNotReady')];
  waits.push(await cluster.untilFailed(guess, 'DependencyNotReady'));
  expect(waits).toEqual(
    ['db', 'absent'].map((name) => `dependency '${b}/${name}' is not ready, or does not exist`),
  );

  await cluster.apply(owner(b, 'merger', { name: 'on-db', namespace: a }));
  expect(await cluster.untilFailed(probe, undefined, /cycle/)).toMatch(
    `${a}/on-db -> ${b}/db -> (other namespaces) -> ${a}/on-db`,
  );
  await cluster.apply(grant(a, [{ kind: 'Kustomization', name: '*', access: 'status' }], b));
  await cluster.untilFailed(probe, undefined, new RegExp(`-> ${b}/merger ->`));
  await cluster.untilFailed(guess, undefined, /not found/);

  await cluster.delete(grant(a, [], b));
  await cluster.apply(owner(b, 'merger'));
  await cluster.untilReady(probe);
});

test('a team that names the release of another is not told whose it is', async ({ cluster, charts }) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  await publish(cluster, charts, web('1.0.0', configMap('site')));
  const of = { sourceRef: { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace } };
  const spec = {
    of,
    serviceAccountName: 'deployer',
    releaseName: 'web',
    targetNamespace: b,
    storageNamespace: b,
  };
  const [theirs, guess] = [
    releaseOf('merger', spec, { namespace: b }),
    releaseOf('guess', spec, { namespace: a }),
  ];
  await cluster.apply(grant(cluster.name('*'), [{ kind: 'HelmRepository', name: 'charts' }]), theirs);
  await cluster.untilReady(theirs);
  await cluster.apply(guess);
  expect(await cluster.untilFailed(guess, 'ReleaseConflict')).toMatch(
    `the release ${b}/web belongs to a HelmRelease in another namespace`,
  );
});
