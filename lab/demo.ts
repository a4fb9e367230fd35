/** The demo that `npm start` runs. All its output is read back from the registry, Git or the cluster. */
import { join } from 'node:path';
import { valueAt } from '../src/base/json.ts';
import { type KubeClient, type LiveObject, selectOne, type Target } from './kube-client.ts';
import { parseManifests, readFolder } from './manifests.ts';
import { currentReady, imageOf } from './objects.ts';
import type { Registry } from './registry.ts';
import type { Repository } from './repository.ts';
import { paint, printField, printHeading } from './terminal.ts';
import { projectRoot } from './tools.ts';

export const EXAMPLE = 'examples/main-job';
export const IMAGE = 'prometheus';
const OLD_TAG = 'v3.4.0';
const NEW_TAG = 'v3.5.0';
const FORBIDDEN_TAG = 'v4.0.0';

const named = (kind: string, namespace: string, name: string): Target => ({
  kind,
  metadata: { namespace, name },
});
const source = named('GitRepository', 'flux-system', 'fleet');
const sync = named('Kustomization', 'flux-system', 'monitoring');
const automation = named('ImageUpdateAutomation', 'flux-system', 'fleet');
const policy = named('ImagePolicy', 'monitoring', 'prometheus');
const workload = named('Deployment', 'monitoring', 'prometheus');

export interface DemoEnvironment {
  kube: KubeClient;
  git: Repository;
  registry: Registry;
}

/** The example names hosts that don't exist. These flags point them at the lab. */
export function mirrorFlags({ git, registry }: DemoEnvironment): string[] {
  const rules = [
    `https://git.example.com/platform/fleet.git=${git.url}`,
    `registry.example.com=${registry.prefix}`,
  ];
  return rules.flatMap((rule) => ['--mirror', rule]);
}

export async function runDemo(demo: DemoEnvironment): Promise<void> {
  await deployExample(demo);
  const pushedAt = await pushTags(demo);
  await showChoice(demo);
  await showCommit(demo);
  await showRollout(demo);
  console.log(
    `\nFrom the push to the finished rollout, with the wait for the next scan: ${((performance.now() - pushedAt) / 1000).toFixed(1)} s`,
  );
}

async function deployExample({ kube, git, registry }: DemoEnvironment): Promise<void> {
  printHeading(`1. Fairlead deploys ${EXAMPLE} from Git`);
  const files = await readFolder(join(projectRoot, EXAMPLE));
  await git.commit(files, { message: 'Add Prometheus' });
  await registry.push(IMAGE, OLD_TAG);

  const namespace = 'flux-system';
  const credentials = { metadata: { namespace, name: 'fleet-credentials' }, stringData: git.credentials };
  await kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await kube.apply({ apiVersion: 'v1', kind: 'Secret', ...credentials });
  const platform = Object.entries(files).filter(([path]) => path.startsWith(`${namespace}/`));
  for (const object of platform.flatMap(([, text]) => parseManifests(text.toString())))
    await kube.apply(object);

  for (const target of [source, sync, policy, automation]) await until(kube, target, isReady);
  for (const team of [namespace, 'monitoring']) printField(team, (await objectsIn(kube, team)).join(', '));
  const { annotations = {} } = (await kube.get(automation)).metadata;
  const key = 'fairlead.dev/policy-namespaces';
  printField('Joined by', `${key}: ${annotations[key]}, on the automation`);
  printField('Running', `${imageOf(await until(kube, workload, hasRolledOut))}`);
}

async function pushTags({ registry }: DemoEnvironment): Promise<number> {
  printHeading(`2. A build pushes ${NEW_TAG} and ${FORBIDDEN_TAG}`);
  await registry.push(IMAGE, [FORBIDDEN_TAG, NEW_TAG]);
  const pushedAt = performance.now();
  printField('Registry', (await registry.tags(IMAGE)).join(', '));
  return pushedAt;
}

async function showChoice({ kube }: DemoEnvironment): Promise<void> {
  printHeading("3. The team's policy, in monitoring, chooses a tag");
  const tagOf = (object: LiveObject) => valueAt(object.status, 'latestRef', 'tag');
  const chosen = await until(kube, policy, (object) => tagOf(object) !== OLD_TAG);
  printField('Range', `${valueAt(chosen.spec, 'policy', 'semver', 'range')}`);
  printField('Chosen', `${tagOf(chosen)}`);
}

async function showCommit({ kube, git }: DemoEnvironment): Promise<void> {
  printHeading("4. The platform's automation, in flux-system, commits it");
  await until(kube, automation, ({ status }) => status?.lastPushCommit !== undefined);
  const [commit] = await git.log();
  printField('Commit', `${commit?.sha.slice(0, 7)} ${commit?.message}`);
  printField('Author', `${commit?.author}`);
  for (const [file, lines] of Object.entries(await git.diff())) {
    printField('File', file);
    for (const line of lines) printField('', paint(line.startsWith('+') ? 'green' : 'red', line));
  }
}

async function showRollout({ kube, git }: DemoEnvironment): Promise<void> {
  printHeading('5. The cluster follows Git');
  const head = await git.head();
  const applied = await until(kube, sync, ({ status }) => `${status?.lastAppliedRevision}`.endsWith(head));
  printField('Applied', `${applied.status?.lastAppliedRevision}`);
  printField('Running', paint('green', `${imageOf(await until(kube, workload, hasRolledOut))}`));
}

async function objectsIn(kube: KubeClient, namespace: string): Promise<string[]> {
  const kinds = [
    'GitRepository',
    'Kustomization',
    'ImageUpdateAutomation',
    'Deployment',
    'ImageRepository',
    'ImagePolicy',
  ];
  const lists = await Promise.all(kinds.map((kind) => kube.list({ kind, namespace })));
  return lists.flat().map(({ kind }) => kind);
}

function isReady(object: LiveObject): boolean {
  return currentReady(object)?.status === 'True';
}

function hasRolledOut({ metadata, spec, status }: LiveObject): boolean {
  const counts = [status?.replicas, status?.updatedReplicas, status?.availableReplicas];
  return (
    status?.observedGeneration === metadata.generation && counts.every((count) => count === spec?.replicas)
  );
}

async function until(
  kube: KubeClient,
  target: Target,
  check: (object: LiveObject) => boolean,
): Promise<LiveObject> {
  const found = await kube.waitFor(selectOne(target), (all) => all.find(check));
  if (found) return found;
  const live = await kube.find(target);
  const state = live ? (currentReady(live)?.message ?? JSON.stringify(live.status)) : 'it does not exist';
  throw new Error(`gave up waiting for ${target.kind} ${target.metadata.name}: ${state}`);
}
