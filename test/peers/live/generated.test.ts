import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from '../../../lab/cluster.ts';
import { fairleadCrds, installCrds } from '../../../lab/controller.ts';
import type { LiveObject } from '../../../lab/kube-client.ts';
import { type RunningFlux, startFlux } from '../../../lab/peers/flux.ts';
import { Repository } from '../../../lab/repository.ts';
import { mapLimited } from '../../../src/base/concurrency.ts';
import { listAt, textAt, valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { CHART_LAYER } from '../../../src/engine/artifacts/oci.ts';
import * as build from '../../support/builders.ts';
import { labPart } from '../../support/lab-directory.ts';
import { type Chooser, gitTags, type RangeCase, type TagList } from '../generated/range-cases.ts';
import { FAILS, fluxAnswers, generated, recordAnswers, shortDigest } from '../generated/recording.ts';
import { type Remotes, serveTagLists } from '../generated/remotes.ts';
import type { ValuesCase } from '../generated/values-cases.ts';

const SOURCE = 'source.toolkit.fluxcd.io/v1';
const TIMEOUT_MS = 1_200_000;
const controllers = ['source-controller', 'helm-controller', 'image-reflector-controller'] as const;

let cluster: Awaited<ReturnType<typeof startCluster>>;
let flux: RunningFlux;

beforeAll(async () => {
  cluster = await startCluster();
  await installCrds(cluster.kube, await fairleadCrds());
  // Retrying thousands of objects that fail on purpose would take all the CPU.
  const once = [
    '--min-retry-delay=1h',
    '--max-retry-delay=1h',
    '--kube-api-qps=1000',
    '--kube-api-burst=1000',
  ];
  const args = Object.fromEntries(controllers.map((controller) => [controller, once]));
  flux = await startFlux({ kubeconfig: cluster.address.kubeconfig, controllers, args });
});

afterAll(async () => {
  await flux?.stop();
  await cluster?.stop();
});

const readyOf = ({ status }: LiveObject) =>
  listAt(status, 'conditions').find((one) => textAt(one, 'type') === 'Ready');

/** Creates the objects in `default`, and waits until `answerOf` finds an answer in each. */
async function answersFor(
  objects: readonly KubeObject[],
  answerOf: (object: LiveObject) => string | undefined,
): Promise<string[]> {
  await create(objects);
  const answers: string[] = [];
  for (const target of objects.map((object) => build.inNamespace(object, 'default'))) {
    let polls = 0;
    const poll = async () => {
      const live = await cluster.kube.get(target);
      const answer = answerOf(live);
      if (answer !== undefined) return void answers.push(answer);
      // A run that lost a race with Flux's own cache is otherwise repeated only after the retry delay.
      const annotations = { 'reconcile.fluxcd.io/requestedAt': String(polls) };
      if (++polls % 4 === 0) await cluster.kube.patch(target, { metadata: { annotations } });
      return live;
    };
    await expect.poll(poll, { timeout: TIMEOUT_MS / 4, interval: 500 }).toBeUndefined();
  }
  return answers;
}

const untilReady = (objects: readonly KubeObject[]) =>
  answersFor(objects, (object) => (textAt(readyOf(object), 'status') === 'True' ? 'ready' : undefined));

function create(objects: readonly KubeObject[]) {
  // Not an apply, for which the API server reads the body as YAML.
  return mapLimited(objects, 8, (object) => {
    const group = object.apiVersion === 'v1' ? 'api' : 'apis';
    const plural = `${object.kind.toLowerCase().replace(/y$/, 'ie')}s`;
    // Flux would add it, and come back only after the retry delay.
    const metadata = { ...object.metadata, finalizers: group === 'apis' ? ['finalizers.fluxcd.io'] : [] };
    return cluster.kube.request('POST', `/${group}/${object.apiVersion}/namespaces/default/${plural}`, {
      body: { ...object, metadata },
    });
  });
}

function compareOrRecord(topic: 'values' | 'ranges', cases: readonly object[], answers: readonly string[]) {
  if (process.env.RECORD) recordAnswers(topic, cases, answers, controllers);
  expect(answers).toEqual(fluxAnswers(topic, cases));
}

const helmChart = (name: string, repository: string, version: string) =>
  build.manifest(SOURCE, 'HelmChart', name, {
    spec: { interval: '1h', chart: 'web', version, sourceRef: { kind: 'HelmRepository', name: repository } },
  });

function inputsOf({ name, valuesFrom, data }: ValuesCase): KubeObject[] {
  const texts = Object.entries(data.ConfigMap).map(([key, encoded]) => [
    key,
    Buffer.from(encoded, 'base64').toString(),
  ]);
  return [
    build.manifest('v1', 'ConfigMap', name, { data: Object.fromEntries(texts) }),
    build.manifest('v1', 'Secret', name, { data: data.Secret }),
  ].filter(({ kind }) => valuesFrom.some((ref) => ref.kind === kind));
}

/** Its service account may not read Helm's records, so Flux stops right after it has noted the digest. */
function releaseOf({ name, values, valuesFrom }: ValuesCase): KubeObject {
  const chartRef = { kind: 'HelmChart', name: 'values' };
  return build.manifest('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { interval: '1h', serviceAccountName: 'no-rights', chartRef, values, valuesFrom },
  });
}

function digestOf(release: LiveObject): string | undefined {
  const digest = textAt(release.status, 'lastAttemptedConfigDigest');
  if (digest) return shortDigest(digest);
  return textAt(readyOf(release), 'reason') === 'ValuesError' ? FAILS : undefined;
}

/** Makes a HelmChart of this name, with a chart that has no templates. */
async function emptyChart(name: string): Promise<void> {
  const list = { name, versions: [{ version: '1.0.0' }] };
  await using remotes = await serveTagLists([list]);
  await untilReady([build.helmRepository(name, remotes.index(list).url)]);
  await untilReady([helmChart(name, name, '1.0.0')]);
}

test('Flux gives the recorded digests for the generated values', { timeout: TIMEOUT_MS }, async () => {
  const cases = generated.values();
  await emptyChart('values');
  await create(cases.flatMap(inputsOf));
  compareOrRecord('values', cases, await answersFor(cases.map(releaseOf), digestOf));
});

test('Flux upgrades a release at every run if a targetPath has an integer that a double would round', async () => {
  await emptyChart('long-integer');
  const release = build.helmRelease('long-integer', {
    chartRef: { kind: 'HelmChart', name: 'long-integer' },
    valuesFrom: [{ kind: 'ConfigMap', name: 'long-integer', valuesKey: 'id', targetPath: 'id' }],
  });
  await create([build.configMap('long-integer', { id: '1234567890123456789' })]);
  const fromThirdRevision = ({ status }: LiveObject) =>
    Number(valueAt(listAt(status, 'history')[0], 'version')) >= 3 ? 'upgraded' : undefined;
  expect(await answersFor([release], fromThirdRevision)).toEqual(['upgraded']);
  await cluster.kube.patch(build.inNamespace(release, 'default'), { spec: { suspend: true } });
});

type Sources = Remotes & { git: ReadonlyMap<TagList, string> };

const ociRepository = ({ name, range, list }: RangeCase, remotes: Remotes, more = {}) =>
  build.ociRepository(name, remotes.image(list), { insecure: true, ref: { semver: range }, ...more });

const choosers: Record<Chooser, (one: RangeCase, sources: Sources) => KubeObject> = {
  index: ({ name, range, list }) => helmChart(name, list.name, range),
  ociChart: ({ name, range, list }) => helmChart(name, `${list.name}-oci`, range),
  ociRepository,
  ociRepositoryOfChart: (one, sources) =>
    ociRepository(one, sources, { layerSelector: { mediaType: CHART_LAYER, operation: 'copy' } }),
  imagePolicy: ({ name, range, list }) =>
    build.manifest('image.toolkit.fluxcd.io/v1', 'ImagePolicy', name, {
      spec: { imageRepositoryRef: { name: list.name }, policy: { semver: { range } } },
    }),
  git: ({ name, range, list }, { git }) =>
    build.gitRepository(name, git.get(list) ?? '', { ref: { semver: range } }),
};

async function gitRepositoryWith(list: TagList): Promise<string> {
  const repository = await new Repository(await labPart('gitea'), `${list.name}-${Date.now()}`).create();
  const commit = await repository.commit({ 'file.txt': list.name });
  await repository.git(
    ['update-ref', '--stdin'],
    gitTags(list)
      .map((tag) => `create refs/tags/${tag} ${commit}\n`)
      .join(''),
  );
  return repository.url;
}

/** What Flux says if a range is wrong or nothing is in it, as opposed to a fault of the lab. */
const NO_CHOICE =
  /constraint|no match found|no 'web' chart with|could not locate a version|unable to (?:determine latest|locate any tags)|web:\S+: not found/;

function choiceOf(object: LiveObject): string | undefined {
  const { status } = object;
  const choice =
    textAt(status, 'latestRef', 'tag') || textAt(status, 'artifact', 'revision').replace(/@.*/, '');
  return choice || (NO_CHOICE.test(textAt(readyOf(object), 'message')) ? FAILS : undefined);
}

test('Flux makes the recorded choices for the generated ranges', { timeout: TIMEOUT_MS }, async () => {
  const cases = generated.ranges();
  const lists = [...new Set(cases.map(({ list }) => list))];
  await using remotes = await serveTagLists(lists);
  const git = new Map(
    await mapLimited(lists, 2, async (list) => [list, await gitRepositoryWith(list)] as const),
  );
  await create(
    lists.map((list) =>
      build.helmRepository(`${list.name}-oci`, remotes.ociCharts(list).url, remotes.ociCharts(list)),
    ),
  );
  await untilReady(
    lists.flatMap((list) => [
      build.helmRepository(list.name, remotes.index(list).url),
      build.imageRepository(list.name, remotes.image(list), { insecure: true }),
    ]),
  );
  const objects = cases.map((one) => choosers[one.chooser](one, { ...remotes, git }));
  compareOrRecord('ranges', cases, await answersFor(objects, choiceOf));
});
