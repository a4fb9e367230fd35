/** 92 Applications with 92 images, behind a registry that takes 50 ms for each request. */
import { application, argoCrds, UNREADABLE_REPOSITORY } from '../lab/argocd.ts';
import { installCrds } from '../lab/controller.ts';
import { Repository } from '../lab/repository.ts';
import { StandInRegistry } from '../lab/stand-in-registry.ts';
import { listAt, valueAt } from '../src/base/json.ts';
import { deployment } from '../test/support/builders.ts';
import { allWithin, duration, type Figure, median, spread, upTo } from './figures.ts';
import { Rig } from './rig.ts';
import type { Session } from './session.ts';

const APPLICATIONS = 92;
const DELAY_MS = 50;
const TARGET_MS = 3000;

const names = upTo(APPLICATIONS).map((index) => `app-${index}`);
const tags = upTo(20).map((minor) => `1.${minor}.0`);
const newest = tags.at(-1);

interface Shape {
  what: string;
  repoURL: string;
  /** How many of the Applications have an update. */
  updates: number;
}

function chartOf(name: string, repository: string): Record<string, string> {
  const image = '{{ .Values.image.repository }}:{{ .Values.image.tag }}';
  return {
    [`${name}/Chart.yaml`]: JSON.stringify({ apiVersion: 'v2', name, version: '1.0.0' }),
    [`${name}/values.yaml`]: JSON.stringify({ image: { repository, tag: '1.0.0' } }),
    [`${name}/templates/deployment.yaml`]: JSON.stringify(deployment(name, image)),
  };
}

function isUpdated(app: unknown): boolean {
  return listAt(app, 'spec', 'source', 'helm', 'parameters').some(
    (entry) => valueAt(entry, 'value') === newest,
  );
}

function isChecked(report: unknown): boolean {
  return listAt(report, 'status', 'images').some((image) => valueAt(image, 'chosen') === newest);
}

/** A new namespace and a new controller, so that nothing is cached. */
async function round(rig: Rig, registry: StandInRegistry, namespace: string, { repoURL, updates }: Shape) {
  await rig.create(
    names.map((name, index) => {
      const image = `${registry.host}/${name}`;
      return application(name, {
        namespace,
        source: { repoURL, path: name },
        annotations: { 'image-list': image },
        running: [`${image}:${index < updates ? '1.0.0' : newest}`],
      });
    }),
  );
  const requestsBefore = registry.requests.length;
  await rig.startController([
    '--controllers=argocd',
    `--argocd-namespace=${namespace}`,
    `--watch-namespaces=${namespace}`,
  ]);
  const readyAt = performance.now();
  await Promise.all([
    rig.untilMany({ kind: 'Application', namespace }, updates, isUpdated),
    updates < APPLICATIONS &&
      rig.untilMany({ kind: 'ApplicationReport', namespace }, APPLICATIONS, isChecked),
  ]);
  const ms = performance.now() - readyAt;
  const renders = (await rig.counts()).processes.get('helm');
  await rig.controller.daemon.stop('SIGTERM');
  return { ms, renders, requests: registry.requests.length - requestsBefore };
}

export async function* argocd(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  await using rig = await Rig.start(session.options, { controllerManager: false });
  await using registry = await StandInRegistry.start({ auth: 'token', delayMs: DELAY_MS });
  for (const name of names) registry.push(name, tags);
  await installCrds(rig.kube, argoCrds);
  const git = await new Repository(await rig.startGitea(), 'charts').create();
  await git.commit(Object.assign({}, ...names.map((name) => chartOf(name, `${registry.host}/${name}`))));

  const shapes: Shape[] = [
    {
      what: 'all have an update, and their charts are out of reach',
      repoURL: UNREADABLE_REPOSITORY,
      updates: APPLICATIONS,
    },
    { what: '10 have an update, which is rendered', repoURL: git.url, updates: 10 },
    { what: 'all have an update, which is rendered', repoURL: git.url, updates: APPLICATIONS },
  ];
  for (const [number, shape] of shapes.entries()) {
    const results = [];
    for (const index of upTo(session.options.rounds))
      results.push(await round(rig, registry, `round-${number}-${index}`, shape));
    const times = results.map(({ ms }) => ms);
    const requests = median(results.map((result) => result.requests));
    yield {
      what: `${APPLICATIONS} Argo CD Applications, from a ready controller until all are current: ${shape.what}`,
      measured: `${spread(times)}, with ${median(results.map(({ renders }) => renders))} runs of helm`,
      baseline: `${duration(requests * DELAY_MS)} for the delays of its ${requests} requests in a row`,
      target: allWithin(TARGET_MS, times),
    };
  }
}
