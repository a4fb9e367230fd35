import { eraseFromEtcd } from '../../../lab/etcd.ts';
import { textAt } from '../../../src/base/json.ts';
import { namespace } from '../../support/builders.ts';
import { requestReconcile } from './actions/cluster.ts';
import { actions, placeholders } from './areas/index.ts';
import { allEventsAlert } from './outcome/events.ts';
import { fill } from './placeholders.ts';
import { actionsOf, type Scenario, type Step } from './scenario.ts';
import type { Stage } from './stage.ts';
import { World } from './world.ts';

/** Runs the steps, and calls `afterStep` after each one to wait for its outcome. */
export async function play(
  stage: Stage,
  scenario: Scenario,
  afterStep: (world: World, index: number) => Promise<void>,
): Promise<void> {
  const world = new World(stage, scenario.namespace, placeholders);
  try {
    stage.mirror.forget(world.namespace);
    for (const object of await fill(world, [namespace('<ns>'), ...allEventsAlert()]))
      await stage.kube.apply(object);
    for (const [index, step] of scenario.steps.entries()) {
      await runStep(world, step);
      await afterStep(world, index);
    }
  } finally {
    await eraseFromEtcd(stage.cluster.etcd, world.namespace);
    await world.stop();
  }
}

async function runStep(world: World, step: Step): Promise<void> {
  for (const [name, input] of actionsOf(step)) {
    const run = actions[name];
    if (!run) throw new Error(`${name} is none of the actions ${Object.keys(actions).join(', ')}`);
    await run(world, input);
    if (step.notify ?? true) await announcePushes(world);
    world.pushedTo.clear();
  }
}

/** As a webhook would. A chart in an OCI HelmRepository is looked up by its HelmChart. */
async function announcePushes(world: World): Promise<void> {
  const pushed = world.objects.filter(({ kind, spec }) => {
    const address = textAt(spec, 'url') || (kind === 'ImageRepository' ? textAt(spec, 'image') : '');
    return [...world.pushedTo].some((end) => address.endsWith(end));
  });
  const staticNames = pushed.filter(({ spec }) => spec?.type === 'oci').map(({ metadata }) => metadata.name);
  const charts = world.objects.filter(
    ({ kind, spec }) => kind === 'HelmChart' && staticNames.includes(textAt(spec, 'sourceRef', 'name')),
  );
  for (const source of [...pushed.filter(({ spec }) => spec?.type !== 'oci'), ...charts])
    await requestReconcile(world, source);
}
