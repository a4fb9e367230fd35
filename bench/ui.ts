/** The page with 1,000 applications in 100 namespaces. No controller runs: this writes each status itself. */
import type { Page } from 'playwright-core';
import { startBrowser } from '../lab/browser.ts';
import type { KubeClient } from '../lab/kube-client.ts';
import { startUi } from '../lab/ui.ts';
import { mapLimited } from '../src/base/concurrency.ts';
import { type KubeObject, timestamp } from '../src/base/objects.ts';
import * as make from '../test/support/builders.ts';
import { duration, type Figure, mebibytes, median, upTo } from './figures.ts';
import { memoryOf, pidOf } from './probes.ts';
import { platform, Rig } from './rig.ts';
import type { Session } from './session.ts';

const APPLICATIONS = 1000;
const PER_NAMESPACE = 10;
const LOAD = 'Load the page';
const rolledOut = [
  { type: 'Available', status: 'True' },
  { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
];

async function setStatus(kube: KubeClient, object: KubeObject, status: object): Promise<void> {
  await kube.patch(object, { status }, { subresource: 'status' });
}

function readyWith(fields: object = {}) {
  const ready = { type: 'Ready', status: 'True', reason: 'Succeeded', message: 'done' };
  return { conditions: [{ ...ready, lastTransitionTime: timestamp() }], ...fields };
}

async function create(kube: KubeClient, object: KubeObject, status?: object): Promise<void> {
  await kube.apply(object);
  if (status) await setStatus(kube, object, status);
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

async function fill(kube: KubeClient): Promise<void> {
  const applications = upTo(APPLICATIONS).map(application);
  for (const name of new Set(applications.map(({ namespace }) => namespace)))
    await create(kube, make.namespace(name));
  const spec = { to: { namespaces: ['team-*'] }, resources: [{ kind: 'GitRepository', name: 'fleet' }] };
  const annotations = { 'fairlead.dev/policy-namespaces': 'team-*' };
  await create(kube, make.manifest('fairlead.dev/v1', 'Grant', 'teams', { spec }, platform), readyWith());
  await create(
    kube,
    make.gitRepository('fleet', 'https://git.example.com/fleet.git', {}, platform),
    readyWith(),
  );
  await create(kube, make.imageUpdateAutomation('fleet', {}, { ...platform, annotations }), readyWith());
  await mapLimited(applications, 16, async ({ image, repository, policy, sync, workload }) => {
    await create(kube, repository, readyWith());
    await create(kube, policy, readyWith({ latestRef: { name: image, tag: '1.0.0' } }));
    await create(kube, sync, readyWith());
    await create(kube, workload, { observedGeneration: 1, conditions: rolledOut });
  });
}

/** Each step ends when its result is on the page, and leaves the page as the next one needs it. */
function steps(kube: KubeClient, page: Page, round: number): Record<string, () => Promise<unknown>> {
  const shown = (text: string) => page.locator(`main a[href*="${text}"]`).first().waitFor();
  const after = (action: Promise<unknown>, text: string) => action.then(() => shown(text));
  const visit = (hash: string, selector: string) =>
    page.goto(new URL(hash, page.url()).href).then(() => page.locator(selector).first().waitFor());
  return {
    [LOAD]: () => after(page.reload(), 'team-0/app-0'),
    'A change reaches its card': async () => {
      const { policy, image } = application(0);
      await setStatus(kube, policy, { latestRef: { name: image, tag: `2.${round}.0` } });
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

async function measure(kube: KubeClient, page: Page, rounds: number): Promise<Figure[]> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const cpuMs = async () => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return (metrics.find(({ name }) => name === 'ThreadTime')?.value ?? Number.NaN) * 1000;
  };
  const samples = new Map<string, { wall: number[]; cpu: number[] }>();
  for (const round of upTo(rounds)) {
    for (const [name, step] of Object.entries(steps(kube, page, round))) {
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
  return [...samples].map(([what, { wall, cpu }]) => ({
    what,
    measured: `median ${duration(median(wall))}, with ${duration(median(cpu))} on the page's main thread`,
  }));
}

export async function* ui(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  await using rig = await Rig.start(session.options, { controllerManager: false });
  await fill(rig.kube);
  const server = rig.own(await startUi(rig.cluster.address.kubeconfig));
  await using browser = await startBrowser();
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  page.setDefaultTimeout(120_000);
  await page.goto(server.link());
  await page.getByRole('button', { name: 'Ready' }).waitFor();
  yield* await measure(rig.kube, page, session.options.rounds);
  yield { what: 'Elements on the page', measured: `${await page.locator('*').count()}` };
  yield {
    what: 'Resident memory of fairlead ui',
    measured: mebibytes(memoryOf(pidOf(server.daemon)).residentMib),
  };
}
