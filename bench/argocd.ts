/** 92 Applications with 92 images, behind a registry that takes 50 ms for each request. */
import { application, argoCrds } from '../lab/argocd.ts';
import { startCluster } from '../lab/cluster.ts';
import { fairleadCrds, installCrds, startController } from '../lab/controller.ts';
import { StandInRegistry } from '../lab/stand-in-registry.ts';
import { provideTools } from '../lab/tools.ts';
import { valueAt } from '../src/base/json.ts';

const APPLICATIONS = 92;
const DELAY_MS = 50;
const TARGET_MS = 3000;
const ROUNDS = 5;
const NEWEST = '1.19.0';

const names = Array.from({ length: APPLICATIONS }, (_, index) => `app-${index}`);
const tags = Array.from({ length: 20 }, (_, minor) => `1.${minor}.0`);

provideTools();
await using registry = await StandInRegistry.start({ auth: 'token', delayMs: DELAY_MS });
for (const name of names) registry.push(name, tags);
const cluster = await startCluster({ controllerManager: false });

function isCurrent(app: unknown): boolean {
  const parameters = valueAt(app, 'spec', 'source', 'helm', 'parameters');
  return Array.isArray(parameters) && parameters.some((parameter) => valueAt(parameter, 'value') === NEWEST);
}

/** A new namespace and a new controller, so that nothing is cached. */
async function round(namespace: string) {
  const { kube, address } = cluster;
  await kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  for (const name of names) {
    const image = `${registry.host}/${name}`;
    await kube.apply(
      application(name, { namespace, annotations: { 'image-list': image }, running: [`${image}:1.0.0`] }),
    );
  }
  const finished = kube
    .waitFor(
      { kind: 'Application', namespace },
      (all) => all.filter(isCurrent).length === APPLICATIONS || undefined,
    )
    .then((done) => done && performance.now());

  const [requestsBefore, launchedAt] = [registry.requests.length, performance.now()];
  const args = ['--controllers=argocd', `--argocd-namespace=${namespace}`, `--watch-namespaces=${namespace}`];
  const controller = await startController({ kubeconfig: address.kubeconfig, args });
  const readyAt = performance.now();
  const currentAt = await finished.finally(() => controller.stop());
  if (!currentAt) throw new Error('some Applications were never updated');
  const requests = registry.requests.length - requestsBefore;
  return {
    'from ready (ms)': Math.round(currentAt - readyAt),
    'from launch (ms)': Math.round(currentAt - launchedAt),
    requests,
    'baseline: their delays in a row (ms)': requests * DELAY_MS,
  };
}

try {
  await installCrds(cluster.kube, [...argoCrds, ...(await fairleadCrds())]);
  const results = [];
  for (let index = 0; index < ROUNDS; index++) results.push(await round(`round-${index}`));
  console.table(results);
  const slowest = Math.max(...results.map((result) => result['from ready (ms)']));
  console.log(
    `${APPLICATIONS} Applications were current within ${slowest} ms of ready; the target is ${TARGET_MS} ms`,
  );
  if (slowest > TARGET_MS) process.exitCode = 1;
} finally {
  await cluster.stop();
}
