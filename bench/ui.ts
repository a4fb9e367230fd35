/** The page with 1,000 applications in 100 namespaces. No controller runs: this writes each status itself. */
import type { Page } from 'playwright-core';
import { startBrowser } from '../lab/browser.ts';
import { startCluster } from '../lab/cluster.ts';
import { command } from '../lab/command.ts';
import { fairleadCrds, installCrds } from '../lab/controller.ts';
import { provideTools } from '../lab/tools.ts';
import { startUi } from '../lab/ui.ts';
import { mapLimited } from '../src/base/concurrency.ts';
import { type KubeObject, timestamp } from '../src/base/objects.ts';
import * as make from '../test/support/builders.ts';

const APPLICATIONS = 1000;
const PER_NAMESPACE = 10;
const ROUNDS = 5;
const LOAD = 'Load the page';
const platform = { namespace: 'flux-system' };
const rolledOut = [
  { type: 'Available', status: 'True' },
  { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
];

provideTools();
const cluster = await startCluster({ controllerManager: false });
const { kube } = cluster;

async function setStatus(object: KubeObject, status: object): Promise<void> {
  await kube.patch(object, { status }, { subresource: 'status' });
}

function readyWith(fields: object = {}) {
  const ready = { type: 'Ready', status: 'True', reason: 'Succeeded', message: 'done' };
  return { conditions: [{ ...ready, lastTransitionTime: timestamp() }], ...fields };
}

async function create(object: KubeObject, status?: object): Promise<void> {
  await kube.apply(object);
  if (status) await setStatus(object, status);
}

function application(index: number) {
  const [name, namespace] = [`app-${index}`, `team-${Math.floor(index / PER_NAMESPACE)}`];
  const image = `registry.example.com/${name}`;
  const labels = {
    'kustomize.toolkit.fluxcd.io/name': name,
    'kustomize.toolkit.fluxcd.io/namespace': namespace,
  };
  const sourceRef = { kind: 'GitRepository', name: 'fleet', ...platform };
  return {
    image,
    namespace,
    repository: make.imageRepository(name, image, {}, { namespace }),
    policy: make.imagePolicy(name, {}, { namespace }),
    sync: make.kustomization(name, { sourceRef }, { namespace }),
    workload: make.deployment(name, `${image}:1.0.0`, { replicas: 0 }, { namespace, labels }),
  };
}

async function fill(): Promise<void> {
  await installCrds(kube, await fairleadCrds());
  const applications = Array.from({ length: APPLICATIONS }, (_, index) => application(index));
  for (const name of new Set([platform, ...applications].map(({ namespace }) => namespace)))
    await create(make.namespace(name));
  const spec = { to: { namespaces: ['team-*'] }, resources: [{ kind: 'GitRepository', name: 'fleet' }] };
  const annotations = { 'fairlead.dev/policy-namespaces': 'team-*' };
  await create(make.manifest('fairlead.dev/v1', 'Grant', 'teams', { spec }, platform), readyWith());
  await create(make.gitRepository('fleet', 'https://git.example.com/fleet.git', {}, platform), readyWith());
  await create(make.imageUpdateAutomation('fleet', {}, { ...platform, annotations }), readyWith());
  await mapLimited(applications, 16, async ({ image, repository, policy, sync, workload }) => {
    await create(repository, readyWith());
    await create(policy, readyWith({ latestRef: { name: image, tag: '1.0.0' } }));
    await create(sync, readyWith());
    await create(workload, { observedGeneration: 1, conditions: rolledOut });
  });
}

/** Each step ends when its result is on the page, and leaves the page as the next one needs it. */
function steps(page: Page, round: number): Record<string, () => Promise<unknown>> {
  const shown = (text: string) => page.locator(`main a[href*="${text}"]`).first().waitFor();
  const after = (action: Promise<unknown>, text: string) => action.then(() => shown(text));
  const visit = (hash: string, selector: string) =>
    page.goto(new URL(hash, page.url()).href).then(() => page.locator(selector).first().waitFor());
  return {
    [LOAD]: () => after(page.reload(), 'team-0/app-0'),
    'A change reaches its card': async () => {
      const { policy, image } = application(0);
      await setStatus(policy, { latestRef: { name: image, tag: `2.${round}.0` } });
      await page.getByText(`2.${round}.0`).waitFor();
    },
    'Jump to the end': () => after(page.locator('main [tabindex="0"]').press('End'), 'team-99/app-999'),
    'Open a detail': async () => {
      await page.keyboard.press('Enter');
      await page.getByText('Conditions').waitFor();
    },
    Search: () => after(page.locator('input').fill('app-567'), 'team-56/app-567'),
    'List everything': () => visit('#view=list', 'li .row'),
    'Back to the graph': () => visit('#', '.lane'),
  };
}

async function measure(page: Page): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const cpuMs = async () => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return (metrics.find(({ name }) => name === 'ThreadTime')?.value ?? Number.NaN) * 1000;
  };
  const samples = new Map<string, { wall: number[]; cpu: number[] }>();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, step] of Object.entries(steps(page, round))) {
      const sample = samples.get(name) ?? { wall: [], cpu: [] };
      const [cpuBefore, started] = [await cpuMs(), performance.now()];
      await step();
      sample.wall.push(performance.now() - started);
      // The counter starts again when the page loads.
      const cpuAfter = await cpuMs();
      sample.cpu.push(name === LOAD ? cpuAfter : cpuAfter - cpuBefore);
      samples.set(name, sample);
    }
  }
  const median = (values: number[]) =>
    Math.round(values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN);
  const rows = [...samples].map(([step, { wall, cpu }]) => ({
    step,
    ms: median(wall),
    'page CPU ms': median(cpu),
  }));
  console.table(rows);
}

const running: { stop(): Promise<void> }[] = [cluster];
try {
  await fill();
  const ui = await startUi(cluster.address.kubeconfig);
  const browser = await startBrowser();
  running.unshift({ stop: () => browser.close() }, ui);
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  page.setDefaultTimeout(120_000);
  await page.goto(ui.link());
  console.log(await page.getByRole('button', { name: 'Ready' }).textContent());
  await measure(page);
  const kibibytes = Number(await command('ps', ['-o', 'rss=', '-p', `${ui.daemon.pid}`]));
  console.log(
    `${await page.locator('*').count()} elements; fairlead ui holds ${Math.round(kibibytes / 1024)} MiB`,
  );
} finally {
  for (const part of running) await part.stop();
}
