/** 92 Applications with 92 images, behind a registry that takes 50 ms for each request. */
import { application, argoCrds } from '../lab/argocd.ts';
import { installCrds } from '../lab/controller.ts';
import { StandInRegistry } from '../lab/stand-in-registry.ts';
import { valueAt } from '../src/base/json.ts';
import { allWithin, duration, type Figure, median, spread, upTo } from './figures.ts';
import { Rig } from './rig.ts';
import type { Session } from './session.ts';

const APPLICATIONS = 92;
const DELAY_MS = 50;
const TARGET_MS = 3000;

const names = upTo(APPLICATIONS).map((index) => `app-${index}`);
const tags = upTo(20).map((minor) => `1.${minor}.0`);

function isCurrent(app: unknown): boolean {
  const parameters = valueAt(app, 'spec', 'source', 'helm', 'parameters');
  return Array.isArray(parameters) && parameters.some((entry) => valueAt(entry, 'value') === tags.at(-1));
}

/** A new namespace and a new controller, so that nothing is cached. */
async function round(rig: Rig, registry: StandInRegistry, namespace: string) {
  await rig.create(
    names.map((name) => {
      const image = `${registry.host}/${name}`;
      return application(name, {
        namespace,
        annotations: { 'image-list': image },
        running: [`${image}:1.0.0`],
      });
    }),
  );
  const [requestsBefore, launchedAt] = [registry.requests.length, performance.now()];
  await rig.startController([
    '--controllers=argocd',
    `--argocd-namespace=${namespace}`,
    `--watch-namespaces=${namespace}`,
  ]);
  const readyAt = performance.now();
  await rig.untilMany({ kind: 'Application', namespace }, APPLICATIONS, isCurrent);
  const currentAt = performance.now();
  await rig.controller.daemon.stop('SIGTERM');
  const requests = registry.requests.length - requestsBefore;
  return { fromReady: currentAt - readyAt, fromLaunch: currentAt - launchedAt, requests };
}

export async function* argocd(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  await using rig = await Rig.start(session.options, { controllerManager: false });
  await using registry = await StandInRegistry.start({ auth: 'token', delayMs: DELAY_MS });
  for (const name of names) registry.push(name, tags);
  await installCrds(rig.kube, argoCrds);
  const results = [];
  for (const index of upTo(session.options.rounds))
    results.push(await round(rig, registry, `round-${index}`));
  const fromReady = results.map((result) => result.fromReady);
  const requests = median(results.map((result) => result.requests));
  yield {
    what: `${APPLICATIONS} Argo CD Applications, from a ready controller until all are current`,
    measured: spread(fromReady),
    baseline: `${duration(requests * DELAY_MS)} for the delays of its ${requests} requests in a row`,
    target: allWithin(TARGET_MS, fromReady),
  };
  yield { what: 'The same from its launch', measured: spread(results.map((result) => result.fromLaunch)) };
}
