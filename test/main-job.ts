import {
  type Cluster,
  conditionIn,
  deployment,
  expect,
  type Git,
  gitRepository,
  imageOf,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  kustomization,
  pullSecret,
  secret,
  type TestRegistry,
} from './support/index.ts';

const overlay = (image: string, tag: string, policy: string) => `resources: [app.yaml]
images:
  - name: app
    newName: ${image}
    newTag: ${tag} # {"$imagepolicy": "${policy}:tag"}
`;

/** The main job from end to end, against whichever controller watches the test's namespaces. */
export async function playMainJob(
  {
    cluster,
    git: publicGit,
    registry: publicRegistry,
  }: { cluster: Cluster; git: Git; registry: TestRegistry },
  protocol = 'HTTP',
): Promise<void> {
  const [git, registry] = [await publicGit.another({ private: true }), publicRegistry.private()];
  const team = { namespace: await cluster.addNamespace('monitoring') };
  const image = registry.image('prometheus');
  const workload = deployment('prometheus', 'app', {}, team);
  const policy = imagePolicy('prometheus', { policy: { semver: { range: '3.x' } } }, team);
  await registry.push('prometheus', 'v3.4.0');
  const first = await git.push({
    'kustomization.yaml': overlay(image, 'v3.4.0', `${team.namespace}:prometheus`),
    'app.yaml': [
      workload,
      policy,
      imageRepository('prometheus', image, { secretRef: { name: 'pull' } }, team),
    ],
  });

  const [url, credentials] =
    protocol === 'SSH' ? [git.sshUrl, await git.sshCredentials()] : [git.url, git.credentials];
  const [app, automation] = [kustomization('fleet'), imageUpdateAutomation('fleet')];
  await cluster.apply(
    pullSecret('pull', registry.dockerConfig(), team),
    secret('git', credentials),
    gitRepository('fleet', url, { secretRef: { name: 'git' } }),
    app,
    automation,
  );
  await cluster.untilReady(app, { revision: first });
  await cluster.untilReady(policy, { revision: 'v3.4.0' });

  // Until it is told to follow the team, the automation writes nothing, and says what would change that.
  await registry.push('prometheus', ['v3.5.0', 'v4.0.0']);
  await cluster.untilReady(policy, { revision: 'v3.5.0' });
  await cluster.reconcile(automation);
  expect(conditionIn(await cluster.untilReady(automation), 'Ready')?.message).toMatch(
    'fairlead.dev/policy-namespaces',
  );
  expect(await git.head()).toBe(first);

  await cluster.patch(automation, {
    metadata: { annotations: { 'fairlead.dev/policy-namespaces': team.namespace } },
  });
  await cluster.until(workload, (live) => imageOf(live) === `${image}:v3.5.0`);

  // Every interval is an hour: from the scan on, only watches can carry this tag to the cluster.
  await registry.push('prometheus', 'v3.6.0');
  await cluster.until(workload, (live) => imageOf(live) === `${image}:v3.6.0`);

  await cluster.untilReady(app, { revision: await git.head() });
  await cluster.reconcile(automation);
  const commits = await git.log(`${first}..main`);
  expect(commits.map(({ author }) => author)).toEqual(Array(2).fill('Fairlead <fairlead@example.com>'));
  expect(await git.files()).toEqual(['app.yaml', 'kustomization.yaml']);
  expect(Object.keys(await git.diff(first))).toEqual(['kustomization.yaml']);
  expect(await git.read('kustomization.yaml')).toBe(overlay(image, 'v3.6.0', `${team.namespace}:prometheus`));
}
