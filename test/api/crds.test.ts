import { Alert } from '../../src/api/alert.ts';
import { crdOf } from '../../src/api/crd.ts';
import type { Kind } from '../../src/api/define-kind.ts';
import { GitRepository } from '../../src/api/git-repository.ts';
import { Grant } from '../../src/api/grant.ts';
import { HelmRelease } from '../../src/api/helm-release.ts';
import { ImagePolicy } from '../../src/api/image-policy.ts';
import { ImageUpdateAutomation } from '../../src/api/image-update-automation.ts';
import { servedKinds } from '../../src/api/kinds.ts';
import { parseResource } from '../../src/api/parse.ts';
import { expect, labTest, manifest } from '../support/index.ts';

const test = labTest({ controller: false });

const objectOf = ({ apiVersion, kind }: Kind, spec: object) => manifest(apiVersion, kind, 'shop', { spec });

const repository = { url: 'https://git.test/shop', interval: '1m' };
const release = {
  interval: '1m',
  chart: { spec: { chart: 'shop', sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
};
const policy = { imageRepositoryRef: { name: 'shop' }, policy: { numerical: {} } };
const resources = [{ kind: 'GitRepository', name: 'fleet' }];

test('the API server establishes every CRD with its whole schema', async ({ cluster }) => {
  for (const crd of servedKinds.map(crdOf)) {
    const live = await cluster.kube.get(crd);
    expect(live.spec?.versions).toEqual((crd.spec as { versions: unknown }).versions);
    expect(live.status?.conditions).toContainEqual(
      expect.objectContaining({ type: 'Established', status: 'True' }),
    );
  }
});

test('the API server and the parser fill in the same defaults', async ({ cluster }) => {
  const samples: Array<[Kind, object]> = [
    [GitRepository, { ...repository, verify: { secretRef: { name: 'keys' } } }],
    [HelmRelease, { ...release, uninstall: {}, values: { any: { thing: [1, null] } } }],
    [ImagePolicy, policy],
    [ImageUpdateAutomation, { interval: '1m', sourceRef: { name: 'shop' } }],
    [Alert, { providerRef: { name: 'chat' }, eventSources: [], summary: '🚢'.repeat(255) }],
    [Grant, { to: { namespaces: ['team-*'] }, resources }],
  ];
  for (const [kind, spec] of samples) {
    const [live] = await cluster.apply(objectOf(kind, spec));
    expect(live?.spec).not.toEqual(spec);
    expect(live?.spec).toEqual(parseResource(kind, objectOf(kind, spec)).spec);
    expect(live?.status).toEqual(kind.hasStatus ? { observedGeneration: -1 } : undefined);
  }
});

test('the API server refuses what breaks a rule, a pattern or an enum, and says why', async ({ cluster }) => {
  const samples: Array<[Kind, object, string]> = [
    [HelmRelease, { interval: '1m' }, 'set exactly one of spec.chart and spec.chartRef'],
    [HelmRelease, { ...release, kubeConfig: {} }, 'set spec.kubeConfig.secretRef or'],
    [
      ImagePolicy,
      { ...policy, interval: '1m' },
      'spec.interval needs spec.digestReflectionPolicy to be Always',
    ],
    [Grant, { to: {}, resources }, 'set spec.to.namespaces or spec.to.namespaceSelector'],
    [GitRepository, { ...repository, interval: '1d' }, 'spec.interval in body should match'],
    [GitRepository, { ...repository, provider: 'gcp' }, 'Unsupported value'],
  ];
  for (const [kind, spec, message] of samples)
    await expect(cluster.apply(objectOf(kind, spec))).rejects.toThrow(message);
});
