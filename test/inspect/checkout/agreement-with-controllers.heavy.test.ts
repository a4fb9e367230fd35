import fc from 'fast-check';
import { ChartServer, pushChart } from '../../../lab/charts.ts';
import { KubeError } from '../../../lab/kube-client.ts';
import { conditionIn } from '../../../lab/objects.ts';
import { kindOf, kinds } from '../../../src/api/kinds.ts';
import { checkCheckout } from '../../../src/inspect/checkout/check/check.ts';
import {
  type Cluster,
  configMap,
  expect,
  gitRepository,
  helmRepository,
  imageRepository,
  inNamespace,
  manifest,
  ociRepository,
  ref,
  test,
} from '../../support/index.ts';
import { seeded } from '../../support/seeded.ts';
import { checkoutOf } from '../fleet.ts';
import { mutationsOf } from './spec-mutations.ts';

/** These depend on other objects, files or servers, so the spec alone is not at fault. */
const contextual = [
  'AccessDenied',
  'DefinedElsewhere',
  // As for a chart or a values file that the repository lacks.
  'InvalidChartReference',
  'ValuesFilesError',
  // The name of a Secret that can't exist, which counts as a missing one.
  'InvalidObject',
  'NotBuilt',
  'NotFollowed',
  'NotFound',
  'ProviderNotFound',
  'RetriesExceeded',
  'SecretNotFound',
  'SourceNotWatched',
  'UnusedPolicy',
];

const interval = '1h';
const source = { kind: 'GitRepository', name: 'base' };
const chart = { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'base' } };
const provider = { type: 'generic', address: 'http://127.0.0.1:1' };
const to = { namespaces: ['nobody'] };

/** For each kind, a spec that works. Its sources exist, so that the controller gets as far as it can. */
const validSpecs = (at: { git: string; artifact: string; image: string; charts: string }) => ({
  Alert: { providerRef: { name: 'base' }, eventSources: [{ kind: 'Bucket', name: 'quiet' }] },
  ArtifactGenerator: {
    sources: [{ alias: 'a', ...source }],
    artifacts: [{ name: 'out', copy: [{ from: '@a/**', to: '@artifact/' }] }],
  },
  // Its Secret has no keys, so no endpoint is ever contacted.
  Bucket: { interval, bucketName: 'b', endpoint: '127.0.0.1:1', secretRef: { name: 'base' } },
  GitRepository: { interval, url: at.git, ref: { branch: 'main' } },
  Grant: { to, resources: [{ ...source, access: 'write' }] },
  HelmChart: { interval, ...chart },
  HelmRelease: {
    interval,
    chart: { spec: chart },
    install: { disableWait: true },
    driftDetection: { mode: 'enabled' },
  },
  HelmRepository: { interval, url: at.charts },
  ImagePolicy: { imageRepositoryRef: { name: 'base' }, policy: { semver: { range: '*' } } },
  ImageRepository: { interval, image: at.image },
  ImageUpdateAutomation: {
    interval,
    sourceRef: source,
    git: { commit: { author: { email: 'a@example.com' } }, checkout: { ref: { branch: 'main' } } },
  },
  ImageUpdater: { applicationRefs: [{ namePattern: 'none', images: [{ alias: 'a', imageName: at.image }] }] },
  Kustomization: { interval, timeout: '1s', prune: false, path: 'app', sourceRef: source },
  NamespaceGrant: { to, names: ['never'] },
  OCIRepository: { interval, url: `oci://${at.artifact}`, ref: { tag: '1.0.0' } },
  Provider: provider,
  Receiver: { type: 'generic', secretRef: { name: 'base' }, resources: [source] },
});

/** The reason for which the controller refuses an object. Undefined if it works, or fails for another cause. */
async function refusalOf(cluster: Cluster, object, offline): Promise<string | undefined> {
  if (kindOf(object)?.hasStatus === false) {
    if (offline.length > 0) await cluster.untilEvent(object, /./);
    return (await cluster.events(object)).find(({ reason }) => !contextual.includes(reason))?.reason;
  }
  const live = await cluster.until(object, (it) =>
    ['True', 'False'].includes(conditionIn(it, 'Ready')?.status ?? ''),
  );
  const { reason = '', message = '' } = conditionIn(live, 'Ready') ?? {};
  // A HelmRelease with a bad chart waits for the HelmChart that was generated for it.
  if (reason === 'SourceNotReady') {
    const name = `${cluster.namespace}-${object.metadata.name}`;
    const chart = await cluster.find(ref('HelmChart', name));
    return chart && refusalOf(cluster, chart, offline);
  }
  // A source reports Flux's reason for the step that failed, so only its message shows the same fault.
  const same = offline.find((found) => found.reason === reason || message.includes(found.message));
  const stalled = conditionIn(live, 'Stalled');
  return same?.reason ?? (stalled && !contextual.includes(stalled.reason) ? reason : undefined);
}

test.for(kinds.filter(({ kind }) => kind !== 'ExternalArtifact'))(
  'check and the controller refuse the same specs of the kind $kind',
  async (kind, { cluster, git, registry, onTestFinished }) => {
    const charts = await ChartServer.start();
    onTestFinished(() => charts.stop());
    await charts.publish({
      name: 'web',
      version: '1.0.0',
      files: { 'templates/a.yaml': configMap('r-{{ .Release.Name }}', {}) },
    });
    await git.push({ 'app/a.yaml': configMap('a') });
    await registry.push('app', '1.0.0');
    await pushChart(registry, { name: 'files', version: '1.0.0', files: {} });
    const at = {
      git: git.url,
      artifact: registry.image('files'),
      image: registry.image('app'),
      charts: charts.url,
    };
    const sources = [
      gitRepository('base', at.git),
      ociRepository('base', at.artifact, { ref: { tag: '1.0.0' } }),
      helmRepository('base', at.charts),
      imageRepository('base', at.image),
    ];
    await cluster.apply(
      ...sources,
      manifest('v1', 'Secret', 'base', { stringData: { token: 'long-enough-token' } }),
      manifest('notification.toolkit.fluxcd.io/v1beta3', 'Provider', 'base', { spec: provider }),
    );
    for (const one of sources) await cluster.untilReady(one);

    const valid = validSpecs(at)[kind.kind];
    const all = mutationsOf(kind, valid);
    const { seed, numRuns } = seeded(40);
    const size = Math.min(numRuns, all.length);
    const [sample = []] = fc.sample(fc.subarray(all, { minLength: size, maxLength: size }), {
      seed,
      numRuns: 1,
    });
    const cases = [{ change: 'none', spec: valid }, ...sample].map(({ change, spec }, index) => {
      const name = cluster.name(`${index}`);
      // Two generators may not make the same artifact.
      const own = JSON.parse(JSON.stringify(spec).replace('"out"', `"out-${index}"`));
      return {
        change,
        object: inNamespace(manifest(kind.apiVersion, kind.kind, name, { spec: own }), cluster.namespace),
      };
    });

    const files = Object.fromEntries(
      cases.map(({ object }, index) => [`specs/${index}.yaml`, JSON.stringify(object)]),
    );
    const { findings } = await checkCheckout(
      await checkoutOf({
        ...files,
        'app/a.yaml': JSON.stringify(inNamespace(configMap('a'), cluster.namespace)),
      }),
      { paths: ['specs'], signal: new AbortController().signal },
    );
    const isStored = await Promise.all(
      cases.map(({ object }) =>
        cluster.apply(object).then(
          () => true,
          (error) => (error instanceof KubeError && error.status === 422 ? false : Promise.reject(error)),
        ),
      ),
    );

    if (!kind.hasStatus) {
      // An accepted object gives no sign. Runs start in order, so this refusal shows that the others have run.
      const annotations = { 'fairlead.dev/unknown': '' };
      const last = manifest(kind.apiVersion, kind.kind, 'last', { spec: valid }, { annotations });
      await cluster.apply(last);
      await cluster.untilEvent(last, /InvalidAnnotation/);
    }

    const disagreements: string[] = [];
    const verdicts = new Set();
    for (const [index, { change, object }] of cases.entries()) {
      const found = findings.filter(
        ({ file, reason }) => file === `specs/${index}.yaml` && !contextual.includes(reason),
      );
      const offline = found.map(({ reason }) => reason);
      const online = isStored[index] ? await refusalOf(cluster, object, found) : 'InvalidSpec';
      if (online ? !offline.includes(online) : offline.length > 0)
        disagreements.push(`${change}: check says [${offline}], and the cluster ${online ?? 'accepts it'}`);
      verdicts.add(online);
    }
    expect(disagreements).toEqual([]);
    expect(verdicts.size).toBeGreaterThan(1);
    // Otherwise a mutation might hide behind a fault that all the specs share.
    if (kind.hasStatus && kind.kind !== 'Bucket') await cluster.untilReady(cases[0].object);
  },
);
