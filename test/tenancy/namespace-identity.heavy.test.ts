import { putInEtcd } from '../../lab/etcd.ts';
import { valueAt } from '../../src/base/json.ts';
import { automation, fleet as fleetOf, follow, marked } from '../controllers/image/automation/story.ts';
import { app, creating, isNamespaceActive, source } from '../controllers/kustomize/support.ts';
import { grant as sharing, test } from '../runtime/access/support.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  fairlead,
  namespace,
  ref,
  roleBinding,
  secret,
  serviceAccount,
} from '../support/index.ts';
import {
  accountOf,
  handOver,
  mayReadSecrets,
  recordsIn,
  requesting,
  teamsGrant,
  teamWithSource,
  untilCondition,
} from './namespace-stories.ts';

const shop = { 'shop/cart.yaml': configMap('cart') };

async function deleteNamespace(cluster: Cluster, name: string): Promise<void> {
  await cluster.delete(namespace(name));
  await cluster.untilGone(namespace(name));
}

test("a team that is made again owns nothing of the old one's, until an administrator hands it over", async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const [preview, dana] = [`${a}--preview`, { user: 'dana', group: `${a}-developers` }];
  const subjects = [{ kind: 'Group', name: '{namespace}-developers' }];
  const grant = teamsGrant(cluster, { subjects, limit: 1, cleanup: 'Always' });
  await cluster.apply(grant, requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  await cluster.patch(requesting(a, preview), { spec: { deletionPolicy: 'Orphan' } });
  await cluster.apply(
    secret('database', { password: 'old' }, { namespace: preview }),
    roleBinding({ name: 'deployer', namespace: a }, 'admin', { namespace: preview }),
    roleBinding({ name: 'deployer', namespace: `${a}--fresh` }, 'edit', { namespace: preview }),
    source(git.url, { namespace: preview }),
  );

  await deleteNamespace(cluster, a);
  await cluster.untilEvent(
    ref('NamespaceGrant', grant.metadata.name, 'default'),
    'ServiceAccount deployer from RoleBinding/deployer-admin',
  );
  await teamWithSource(cluster, git, 'team-a');
  const [fresh, inside] = [requesting(a, `${a}--fresh`, 'fresh'), requesting(preview, `${a}--deeper`)];
  await cluster.apply(requesting(a, preview), fresh, inside);
  await cluster.untilFailed(requesting(a, preview), 'AccessDenied', /has since been deleted/);
  await cluster.untilFailed(inside, 'AccessDenied', /that it was created for has been deleted/);
  await cluster.untilReady(fresh);
  await untilCondition(
    cluster,
    grant,
    'NamespacesOwned',
    `${preview} was created for a ${a} that has been deleted`,
  );
  expect(await mayReadSecrets(cluster, accountOf(a), preview)).toBe(false);
  expect(await mayReadSecrets(cluster, accountOf(`${a}--fresh`), preview)).toBe(false);
  expect(await mayReadSecrets(cluster, dana, preview)).toBe(false);
  expect(await cluster.names('Secret', preview)).toEqual(['database']);
  const { stdout } = await fairlead(['access', '-n', a, '--kubeconfig', cluster.kubeconfig]);
  expect(stdout).toContain(`${preview} for ${a} (orphaned)`);

  const record = await handOver(cluster, grant, preview, a);
  await cluster.untilReady(requesting(a, preview));
  await expect.poll(() => mayReadSecrets(cluster, dana, preview)).toBe(true);
  const handed = await cluster.until(
    grant,
    (live) => !conditionIn(live, 'NamespacesOwned') && recordsIn(live).length === 2,
  );
  expect(recordsIn(handed)).toContainEqual(record);
});

test('the account of a granted namespace loses what it requested when someone else gets that name', async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const [first, second] = [`${a}--first`, `${a}--second`];
  await cluster.apply(teamsGrant(cluster), requesting(a, first));
  await cluster.untilReady(requesting(a, first));
  await cluster.patch(requesting(a, first), { spec: { suspend: true } });
  await cluster.apply(
    serviceAccount('deployer', { namespace: first }),
    source(git.url, { namespace: first }),
    requesting(first, second),
  );
  await cluster.untilReady(requesting(first, second));
  await cluster.patch(requesting(first, second), { spec: { deletionPolicy: 'Orphan' } });
  expect(await mayReadSecrets(cluster, accountOf(first), second)).toBe(true);

  await deleteNamespace(cluster, first);
  await cluster.apply(namespace(first));
  await cluster.reconcile(teamsGrant(cluster));
  await expect.poll(() => mayReadSecrets(cluster, accountOf(first), second)).toBe(false);
  expect(await cluster.names('ConfigMap', second)).toEqual(['cart']);
});

test("records with no requester's UID go to a requester that is older than the namespace, and to no younger one", async ({
  cluster,
}) => {
  const [old, young] = [cluster.name('team-old'), cluster.name('team-young')];
  const [kept, lost] = [`${old}--preview`, `${young}--preview`];
  const born = (name: string, day: number) => {
    const stored = namespace(name, { uid: `uid-of-${name}`, creationTimestamp: `2026-01-0${day}T00:00:00Z` });
    return [`namespaces/${name}`, { ...stored, status: { phase: 'Active' } }] as const;
  };
  await putInEtcd(
    cluster.address.etcd,
    new Map([born(old, 1), born(kept, 2), born(lost, 2), born(young, 3)]),
  );
  const records = [old, young].map((requester) => {
    const name = `${requester}--preview`;
    return { name, uid: `uid-of-${name}`, requester, serviceAccount: `${requester}/deployer` };
  });
  const grant = teamsGrant(cluster);
  for (const { name, requester } of records) {
    const meta = { name: 'fairlead-namespace-grant', namespace: name };
    await cluster.apply(roleBinding({ name: 'deployer', namespace: requester }, 'edit', meta));
  }
  await cluster.apply(grant);
  await cluster.patch(grant, { status: { namespaces: records } }, { subresource: 'status' });

  await cluster.untilGone(ref('RoleBinding', 'fairlead-namespace-grant', lost));
  const migrated = await cluster.until(grant, (live) =>
    recordsIn(live).every((one) => valueAt(one, 'requesterUid')),
  );
  expect(recordsIn(migrated)).toEqual([
    { ...records[0], requesterUid: `uid-of-${old}` },
    { ...records[1], requesterUid: 'unknown' },
  ]);
  expect(await mayReadSecrets(cluster, accountOf(old), kept)).toBe(true);
  expect(await isNamespaceActive(cluster, lost)).toBe(true);
});

test('a namespace that was restored from a backup is reported, and can be handed over', async ({
  cluster,
  git,
}) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const [preview, grant] = [`${a}--preview`, teamsGrant(cluster)];
  await cluster.apply(
    namespace(preview, { annotations: { 'fairlead.dev/granted-by': grant.metadata.name } }),
    grant,
  );
  await untilCondition(cluster, grant, 'NamespacesOwned', `${preview} has no record`);
  expect(await cluster.names('RoleBinding', preview)).toEqual([]);

  await handOver(cluster, grant, preview, a);
  await expect.poll(() => mayReadSecrets(cluster, accountOf(a), preview)).toBe(true);
  await cluster.until(grant, (live) => !conditionIn(live, 'NamespacesOwned'));
});

test('a name that a team chooses gets it no Grant that is meant for others', async ({ cluster, git }) => {
  await git.push(shop);
  const a = await teamWithSource(cluster, git, 'team-a');
  const chosen = `${a}--x-prod`;
  const fleet = [{ kind: 'GitRepository', name: 'fleet' }];
  await cluster.apply(teamsGrant(cluster), source(git.url), sharing('*-prod', fleet), requesting(a, chosen));
  await cluster.untilReady(requesting(a, chosen));
  const sourceRef = { ...fleet[0], namespace: cluster.namespace };
  const reader = app('reader', { sourceRef, path: 'shop', targetNamespace: chosen }, { namespace: chosen });
  await cluster.apply(reader);
  await cluster.untilFailed(reader, 'AccessDenied', /may not use/);

  await cluster.apply(sharing(cluster.name('team-*'), fleet));
  await cluster.untilFailed(reader, undefined, /cannot get/);
});

test("a name that a team chooses doesn't let its policies set the files of others", async ({
  cluster,
  git,
  registry,
}) => {
  const a = await teamWithSource(cluster, git, 'team-a');
  const [chosen, meant] = [`${a}--x-prod`, await cluster.addNamespace('shop-prod')];
  const start = await git.push({
    ...shop,
    'prod/chosen.yaml': marked('1.0.0', `${chosen}:web:tag`),
    'prod/meant.yaml': marked('1.0.0', `${meant}:web:tag`),
  });
  await cluster.apply(teamsGrant(cluster), requesting(a, chosen));
  await cluster.untilReady(requesting(a, chosen));
  for (const namespace of [chosen, meant]) await follow({ cluster, registry }, 'web', '1.1.0', { namespace });

  const production = [{ kind: 'GitRepository', name: 'fleet', access: 'write', paths: ['prod'] }];
  const bot = automation({}, { annotations: { 'fairlead.dev/policy-namespaces': `${chosen},${meant}` } });
  const policies = { kind: 'ImagePolicy', name: 'web' };
  await cluster.apply(
    sharing('*-prod', production),
    ...[chosen, meant].map((namespace) => ({
      ...sharing(cluster.namespace, [policies]),
      metadata: { name: 'web', namespace },
    })),
    ...fleetOf(git),
    bot,
  );
  const refused = conditionIn(await cluster.untilReady(bot), 'MarkersResolved');
  expect(Object.keys(await git.diff(start))).toEqual(['prod/meant.yaml']);
  expect(refused?.message).toContain(`the namespace ${chosen} may not write to "prod/chosen.yaml"`);
});

test("a preview builds the shared folder of a Grant to all teams, and the team's own folder from the team", async ({
  cluster,
  git,
}) => {
  const a = await teamWithSource(cluster, git, 'team-a');
  const preview = `${a}--pr-1`;
  await git.push({ 'base/all.yaml': configMap('base'), [`teams/${a}/all.yaml`]: configMap('own') });
  const fleet = { kind: 'GitRepository', name: 'fleet' };
  const spec = { sourceRef: { ...fleet, namespace: cluster.namespace }, targetNamespace: preview };
  const own = app(
    'own',
    { ...spec, path: `teams/${a}`, serviceAccountName: 'deployer' },
    { namespace: a, ...creating },
  );
  await cluster.apply(
    teamsGrant(cluster),
    source(git.url),
    sharing(cluster.name('team-*'), [
      { ...fleet, paths: ['base'] },
      { ...fleet, access: 'write', paths: ['teams/{namespace}'] },
    ]),
    own,
  );
  await cluster.untilReady(own);

  const inside = { namespace: preview };
  const [base, greedy] = [app('base', spec, inside), app('greedy', { ...spec, path: `teams/${a}` }, inside)];
  await cluster.apply(roleBinding({ name: 'default', ...inside }, 'edit', inside), base, greedy);
  await cluster.untilReady(base);
  await cluster.untilFailed(greedy, 'AccessDenied');
  expect(await cluster.names('ConfigMap', preview)).toEqual(['base', 'own']);
});
