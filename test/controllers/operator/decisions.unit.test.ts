import { expect, test } from 'vitest';
import { featureGates } from '../../../src/api/flux-flags/gates.ts';
import { fluxHomeOf } from '../../../src/cli/install/events-alias.ts';
import { parseRunArgs } from '../../../src/cli/install/settings.ts';
import { flagChanges } from '../../../src/controllers/operator/flag-changes.ts';
import { isFluxItself, isNeverPruned } from '../../../src/engine/apply/flux-installation.ts';
import {
  deletionUninstallsFlux,
  unpausableFailure,
  withFluxPaused,
} from '../../../src/engine/apply/flux-pause.ts';
import { configMap, manifest } from '../../support/builders.ts';
import { controllerOfFlux, partOfFlux } from '../kustomize/support.ts';
import { instanceOf, PAUSE, paused, resourceSet } from './support.ts';

test.each([
  ['equal flags', ['--sops-age-secret=keys'], ['--sops-age-secret=flux-system/keys'], undefined],
  ['tuning', ['--concurrent=40', '--min-retry-delay=5s'], [], undefined],
  [
    'a stricter Fairlead',
    [],
    ['--multi-tenant', '--feature-gates=ObjectLevelWorkloadIdentity=true'],
    undefined,
  ],
  [
    'lists in another order',
    ['--custom-apply-stage-kinds=a.io/A,/B'],
    ['--custom-apply-stage-kinds=B,a.io/A'],
    undefined,
  ],
  ['a new flag', ['--sops-age-secret=keys'], [], '-- --sops-age-secret=flux-system/keys'],
  ['a removed flag', [], ['--sops-age-secret=keys'], '--unset=sops-age-secret'],
  ['the last gate removed', [], ['--feature-gates=MigrateAPIVersion=true'], '--unset=feature-gates'],
  [
    "a new gate beside another controller's",
    ['--feature-gates=MigrateAPIVersion=true'],
    ['--feature-gates=ObjectLevelWorkloadIdentity=true'],
    '-- --feature-gates=MigrateAPIVersion=true,ObjectLevelWorkloadIdentity=true',
  ],
])("a FluxInstance's flags against Fairlead's: %s", (_, theirs, ours, advice) => {
  const { flags } = parseRunArgs(ours);
  const running = { flags, gates: featureGates(flags.featureGates) };
  const changes = flagChanges([controllerOfFlux('kustomize-controller', ...theirs)], '2.x', running);
  expect(changes.map(({ fix }) => fix)).toEqual(advice ? [`Run "fairlead install ${advice}"`] : []);
});

test.each([
  ['no pause', 'kind: FluxInstance\nmetadata: {name: flux}', true],
  ['quotes and CRLF', 'kind: "FluxInstance"\r\nmetadata:\r\n  name: flux\r\n', true],
  ['a pause in a comment', `kind: FluxInstance\n# ${PAUSE}: disabled`, true],
  ["another document's pause", `kind: ResourceSet\n  ${PAUSE}: disabled\n---\nkind: FluxInstance`, true],
  ['a pause', `kind: FluxInstance\nmetadata:\n  annotations:\n    "${PAUSE}": 'Disabled'`, false],
  [
    'only a dependency on one',
    'kind: ResourceSet\nspec:\n  dependsOn:\n    - name: flux\n      kind: FluxInstance',
    false,
  ],
])('a template with %s', (_, resourcesTemplate, isRefused) => {
  const sets = [
    resourceSet('a', { resourcesTemplate }),
    resourceSet('b', { steps: [{ resourcesTemplate }] }),
  ];
  expect(sets.map((set) => unpausableFailure(set) !== undefined)).toEqual([isRefused, isRefused]);
});

test('the pause reaches the steps of a nested ResourceSet, and nothing else', () => {
  const nested = (instance: object) =>
    resourceSet('outer', {
      resources: [resourceSet('inner', { steps: [{ resources: [instance, configMap('a'), null] }] })],
    });
  expect(withFluxPaused(nested(instanceOf()))).toEqual(nested(instanceOf({}, paused)));
});

test('a deletion that the operator would answer by uninstalling Flux is known', () => {
  const crd = (name: string) =>
    manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${name}.fluxcd.controlplane.io`);
  const objects = [instanceOf(), crd('fluxinstances'), instanceOf({}, paused), crd('fluxreports')];
  expect(objects.map(deletionUninstallsFlux)).toEqual([true, true, false, false]);
});

test.each([
  [['--events-addr=127.0.0.1:7'], { host: '127.0.0.1', port: 7 }],
  [['--events-addr=http://notification-controller.flux-system.svc/'], false],
  [['--events-addr='], false],
  [['--events-addr=:7', '--events-addr=http://events.test/'], { host: '', port: 7 }],
])('%j listens on %j', (args, address) => expect(parseRunArgs(args).flags.eventsAddr).toEqual(address));

test("with no FluxInstance, Flux's own Deployments show its namespace and the cluster's domain", () => {
  const posting = controllerOfFlux(
    'source-controller',
    '--events-addr=http://notification-controller.$(NS).svc.corp.test./',
  );
  const listener = controllerOfFlux('notification-controller');
  const moved = { ...listener, metadata: { ...listener.metadata, namespace: 'gitops' } };
  expect(fluxHomeOf([], [posting, moved])).toEqual({
    namespace: 'gitops',
    clusterDomain: 'corp.test',
    isServed: true,
  });
});

test.each([
  ['notification-controller', { withheld: true, kept: true }],
  ['webhook-receiver', { withheld: false, kept: true }],
  ['source-controller', { withheld: false, kept: false }],
])("Flux's Service %s in Git", (name, expected) => {
  const service = manifest('v1', 'Service', name, {}, partOfFlux);
  expect({ withheld: isFluxItself(service), kept: isNeverPruned(service) }).toEqual(expected);
});
