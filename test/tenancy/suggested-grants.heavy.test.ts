import { chartFiles } from '../../lab/charts.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { releaseOf, settings, web } from '../controllers/helm/support.ts';
import { author, automation, fleet, follow, marked } from '../controllers/image/automation/story.ts';
import { app } from '../controllers/kustomize/support.ts';
import { alert, receiver } from '../controllers/notification/support.ts';
import { grant, team, test } from '../runtime/access/support.ts';
import {
  type Cluster,
  configMap,
  expect,
  fairlead,
  inNamespace,
  manifest,
  ref,
  secret,
} from '../support/index.ts';

/** Applies the Grant of each refusal in turn, as an owner who trusts the advice would. */
async function followAdvice(cluster: Cluster, object: KubeObject, ...refusals: RegExp[]): Promise<void> {
  await cluster.apply(object);
  for (const refusal of refusals) await cluster.apply(await cluster.untilGrantSuggested(object, refusal));
  await cluster.untilReady(object);
}

async function sharedBy(cluster: Cluster): Promise<object[]> {
  const grants = await cluster.list('Grant');
  return grants.flatMap(({ spec }) => spec.resources).sort((a, b) => a.paths[0].localeCompare(b.paths[0]));
}

const fleetIn = (namespace: string) => ({ kind: 'GitRepository', name: 'fleet', namespace });
const reading = (...paths: string[]) => ({ kind: 'GitRepository', name: 'fleet', access: 'read', paths });

test("the advice for a team's first Kustomization, HelmRelease and generator opens no other team's folder", async ({
  cluster,
  git,
}) => {
  const a = await team(cluster, 'a');
  await git.push({
    'base/kustomization.yaml': 'resources: [cart.yaml]\n',
    'base/cart.yaml': configMap('cart'),
    'teams/a/shop/kustomization.yaml': 'resources: [../../../base]\n',
    'teams/a/values.yaml': { data: { of: 'a' } },
    'teams/a/copied/promo.yaml': configMap('promo'),
    'teams/b/vault.yaml': configMap('vault'),
    ...chartFiles(web('1.0.0', settings()), 'charts/web'),
  });
  await cluster.apply(...fleet(git));
  const sourceRef = fleetIn(cluster.namespace);
  const building = (name: string, path: string) =>
    app(name, { sourceRef, path, serviceAccountName: 'deployer', targetNamespace: a }, { namespace: a });
  const of = { sourceRef, chart: './charts/web', valuesFiles: ['teams/a/values.yaml'] };
  const spec = {
    sources: [{ alias: 'fleet', ...sourceRef }],
    artifacts: [{ name: 'promo', copy: [{ from: '@fleet/teams/a/copied/*.yaml', to: '@artifact/' }] }],
  };

  await followAdvice(cluster, building('shop', './teams/a/shop'), /"teams\/a\/shop" in/, /"base" in/);
  await followAdvice(
    cluster,
    releaseOf('web', { serviceAccountName: 'deployer', of }, { namespace: a }),
    /"charts\/web" in/,
    /"teams\/a\/values.yaml" in/,
  );
  await followAdvice(
    cluster,
    manifest('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'promo', { spec }, { namespace: a }),
    /"teams\/a\/copied" in/,
  );
  expect(await sharedBy(cluster)).toEqual(
    ['base', 'charts/web', 'teams/a/copied', 'teams/a/shop', 'teams/a/values.yaml'].map((path) =>
      reading(path),
    ),
  );

  const [other, whole] = [building('other', 'teams/b'), building('whole', './')];
  await cluster.apply(other, whole);
  await cluster.untilFailed(other, 'AccessDenied');
  expect(await cluster.untilFailed(whole, 'AccessDenied')).toMatch(/may not use all of .* Keep to base, /);
  expect(JSON.stringify(await cluster.get(whole))).not.toContain('GrantSuggested');
  expect(await cluster.names('ConfigMap', a)).not.toContain('vault');
});

test("the advice for a team's automation opens its folder on its own branch, and not the branch that is deployed", async ({
  cluster,
  git,
  registry,
}) => {
  const a = await team(cluster, 'a');
  await git.push({ 'teams/a/web.yaml': marked('1.0.0', `${a}:web:tag`) });
  const deployed = await git.head();
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: a });
  await cluster.apply(...fleet(git));
  const pushing = (name: string, branch?: string) =>
    automation(
      {
        sourceRef: fleetIn(cluster.namespace),
        update: { path: './teams/a' },
        git: { commit: { author }, push: { branch } },
      },
      { name, namespace: a },
    );

  await followAdvice(cluster, pushing('first', 'bumps'), /"teams\/a" in .* on the branch bumps/);
  await followAdvice(cluster, pushing('second', 'more'), /"teams\/a" in .* on the branch more/);
  const writing = (branch: string) => ({ ...reading('teams/a'), access: 'write', branches: [branch] });
  expect(await sharedBy(cluster)).toHaveLength(2);
  expect(await sharedBy(cluster)).toEqual(expect.arrayContaining([writing('bumps'), writing('more')]));
  expect(await git.git(['show', 'bumps:teams/a/web.yaml'])).toContain('1.1.0');

  await cluster.apply(pushing('direct'));
  await cluster.untilFailed(pushing('direct'), 'AccessDenied', /on the branch main/);
  expect(await git.head()).toBe(deployed);
});

test('a team that has its folder is not offered the whole repository on another branch, or at another level', async ({
  cluster,
  git,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  await git.push({ 'teams/a/web.yaml': configMap('web') });
  const own = reading('teams/{namespace}');
  const readers = { ...grant(b, [own]), metadata: { name: 'readers' } };
  await cluster.apply(...fleet(git), grant(a, [{ ...own, access: 'write' }]), readers);
  for (const one of [grant(a, []), readers]) await cluster.untilReady(one);
  for (const namespace of [a, b]) {
    const spec = {
      sourceRef: fleetIn(cluster.namespace),
      git: { commit: { author }, push: { branch: 'bumps' } },
    };
    const bot = automation(spec, { namespace });
    await cluster.apply(bot);
    await cluster.untilFailed(
      bot,
      'AccessDenied',
      new RegExp(`write to all of .* Keep to teams/${namespace}`),
    );
    expect(JSON.stringify(await cluster.get(bot))).not.toContain('GrantSuggested');
  }
});

test("access prints the Grants of an Alert, and of each of a Receiver's resources", async ({ cluster }) => {
  const a = await team(cluster, 'a');
  const [source, shop, cart] = ['GitRepository/fleet', 'Kustomization/shop', 'Kustomization/cart'].map(
    (text) => {
      const [kind, name] = text.split('/');
      return { kind, name, namespace: cluster.namespace };
    },
  );
  const hook = inNamespace(receiver('hook', 'generic', [shop, cart]), a);
  const rule = inNamespace(alert('chat', [source]), a);
  await cluster.apply(secret('token', { token: 'a-token' }, { namespace: a }), hook, rule);
  await cluster.untilFailed(hook, 'AccessDenied');
  await cluster.until(ref('TenantReport', 'fairlead', a));
  const { stdout } = await fairlead(['access', '-n', a, '--kubeconfig', cluster.kubeconfig]);
  for (const { kind, name, namespace } of [source, shop, cart])
    expect(stdout).toContain(`# Lets ${a} see the status of ${kind}/${namespace}/${name}`);
});

test('a refusal is one line in a table or an event, and its Grant is in trace, access and JSON', async ({
  cluster,
}) => {
  const a = await team(cluster, 'a');
  const shop = app('shop', { sourceRef: fleetIn(cluster.namespace), path: 'teams/a' }, { namespace: a });
  await cluster.apply(shop);
  const grant = await cluster.untilGrantSuggested(shop);
  const line =
    `the namespace ${a} may not use "teams/a" in GitRepository/${cluster.namespace}/fleet. ` +
    `Ask the owner of ${cluster.namespace} for a Grant, which "fairlead access" prints`;
  expect(await cluster.untilFailed(shop)).toBe(line);
  expect(await cluster.untilEvent(shop, 'AccessDenied')).toMatchObject({ message: line });

  const run = async (command: string) =>
    (await fairlead([...command.split(' '), '-n', a, '--kubeconfig', cluster.kubeconfig])).stdout;
  expect((await run('get ks --no-header')).trimEnd().split('\n')).toEqual([expect.stringContaining(line)]);
  for (const command of ['trace ks/shop', 'access'])
    expect(await run(command)).toContain(grant.metadata.name);
  expect(JSON.parse(await run('access --json')).refused).toMatchObject([{ message: line, grant }]);
  expect(JSON.parse(await run('get ks --json')).items).toMatchObject([{ message: line, grants: [grant] }]);
});
