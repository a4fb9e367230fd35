import { describe, expect, test } from 'vitest';
import type { ControllerFlags } from '../../../src/inspect/checkout/walk/installation/flags.ts';
import { fairlead } from '../../support/cli.ts';
import {
  appended,
  checkoutOf,
  type Files,
  fleet,
  gitRepository,
  helmRelease,
  kustomization,
  manifest,
  OWN_SOURCE,
  ociRepository,
  ROUTINE,
} from '../fleet.ts';
import { checked, expectFindings } from './findings.ts';

const FLUX = 'clusters/prod/flux-system/gotk-components.yaml';
const INSTANCE = 'clusters/prod/flux.yaml';
const SHOP = 'clusters/prod/shop.yaml';
const LAX = '--feature-gates=StrictPostBuildSubstitutions=false';

const deployment = (name: string, labels: string, container: string) =>
  `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: ${name}, namespace: flux-system, labels: {${labels}}}
spec: {template: {spec: {serviceAccountName: ${name}, containers: [{name: manager, ${container}}]}}}\n`;
const controller = (name: string, args: string, version = 'v2.9.0', more = '') =>
  deployment(
    `${name}-controller`,
    `app.kubernetes.io/part-of: flux, app.kubernetes.io/version: ${version}`,
    `image: hub.test/${name}-controller, args: [${args}], ${more}`,
  );
const ownFairlead = (args: string) => ({
  'clusters/prod/fairlead.yaml': deployment(
    'fairlead',
    'app.kubernetes.io/name: fairlead',
    `args: [run, ${args}]`,
  ),
});
const instance = (spec: string, annotations = '') =>
  `apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance
metadata: {name: flux, namespace: flux-system, annotations: {${annotations}}}\nspec: {${spec}}\n`;
const PAUSED = 'fluxcd.controlplane.io/reconcile: disabled';
const patch = (target: string, path: string, value: string) =>
  `kustomize: {patches: [{target: {${target}}, patch: '- {op: add, path: ${path}, value: ${value}}'}]}`;
const laxPatch = patch('name: kustomize-controller', '/spec/template/spec/containers/0/args/-', `"${LAX}"`);
const chart = (name: string, ...spec: string[]) =>
  [
    ociRepository(`flux-system/${name}`, 'interval: 1h', `url: oci://hub.test/charts/${name}`),
    helmRelease(
      'flux-system/flux',
      'interval: 1h',
      `chartRef: {kind: OCIRepository, name: ${name}}`,
      ...spec,
    ),
  ].join('---\n');

/** The shop's build has a variable that nothing sets. */
const unsetVariable: Files = {
  ...appended(SHOP, '  postBuild: {substitute: {A: a}}\n'),
  'shop/base/charts.yaml': fleet['shop/base/charts.yaml'].replace('.test', `.test/\${UNSET}`),
};
const UNSET = 'shop/base/charts.yaml:5 error: HelmRepository/shop/charts: variable UNSET is not set';
const ADOPTS_LAX = `note: install will adopt ${LAX} from this Flux`;
const NOT_PAUSED = 'the Flux Operator would start Flux again';

describe('builds follow the flags of what the repository installs', () => {
  test.each<[string, Files, string[]]>([
    ["Flux's Deployments", { [FLUX]: controller('kustomize', LAX) }, [`${FLUX}:4 ${ADOPTS_LAX}`]],
    [
      'the default of an older Flux',
      { [FLUX]: controller('kustomize', '', 'v2.8.1') },
      [`${FLUX}:4 ${ADOPTS_LAX}; kustomize-controller is older than Flux 2.9`],
    ],
    ["a FluxInstance's patches", { [INSTANCE]: instance(laxPatch, PAUSED) }, [`${INSTANCE}:4 ${ADOPTS_LAX}`]],
    [
      "the operator's pinned manifests",
      {
        [INSTANCE]: instance(
          'distribution: {version: 2.x, artifact: "oci://hub.test/flux-operator-manifests:v0.52.0"}',
          PAUSED,
        ),
      },
      [`${INSTANCE}:4 ${ADOPTS_LAX}`],
    ],
    [
      'the chart flux-instance, with values from a ConfigMap',
      {
        [INSTANCE]: chart(
          'flux-instance',
          'valuesFrom: [{kind: ConfigMap, name: v}]',
          `values: {commonAnnotations: {${PAUSED}}}`,
        ),
        'clusters/prod/v.yaml': manifest(
          'v1',
          'ConfigMap',
          'flux-system/v',
          `data:\n  values.yaml: |\n    instance: {${laxPatch}}`,
        ),
      },
      [`${INSTANCE}:15 ${ADOPTS_LAX}`],
    ],
    [
      'the chart flux2',
      {
        [INSTANCE]: chart('flux2', `values: {kustomizeController: {container: {additionalArgs: [${LAX}]}}}`),
      },
      [`${INSTANCE}:14 warning: it installs Flux`, `${INSTANCE}:14 ${ADOPTS_LAX}`],
    ],
    [
      'Fairlead, rather than the Flux beside it',
      { ...ownFairlead(LAX), [FLUX]: controller('kustomize', '--odd') },
      [],
    ],
  ])('%s', (_, files, expected) => expectFindings({ ...unsetVariable, ...files }, expected));

  test.each<[string, Files, ControllerFlags?]>([
    ['a Flux with no such gate', { [FLUX]: controller('kustomize', '') }],
    ["a team's Fairlead", ownFairlead(`${LAX}, --watch-namespaces=team`)],
    [
      'a gate that the user overrides',
      ownFairlead(LAX),
      { featureGates: { StrictPostBuildSubstitutions: true } },
    ],
    [
      'a Flux for another cluster',
      {
        'clusters/prod/edge.yaml': kustomization(
          'flux-system/edge',
          'path: ./edge',
          OWN_SOURCE,
          'kubeConfig: {secretRef: {name: k}}',
          ...ROUTINE,
        ),
        'edge/flux.yaml': controller('kustomize', LAX),
      },
    ],
  ])('but not %s', async (_, files, flags) => {
    const { lines } = await checked({ ...fleet, ...unsetVariable, ...files }, flags);
    expect(lines.filter((line) => !line.includes(' note: '))).toEqual([expect.stringContaining(UNSET)]);
  });

  test('the failing build may be the one that declares Flux', () =>
    expectFindings(
      {
        ...unsetVariable,
        'shop/base/db.yaml': `${fleet['shop/base/db.yaml']}---\n${controller('kustomize', LAX)}`,
      },
      [`shop/base/db.yaml:11 ${ADOPTS_LAX}`],
    ));

  test("Flux's lockdown denies what it would deny in the cluster, unless the user declines it", async () => {
    const files = { ...fleet, [INSTANCE]: instance('cluster: {multitenant: true}', PAUSED) };
    const denial = expect.stringMatching(/^shop\/base\/automation.yaml:\d+ error: .*Grant/);
    expect((await checked(files)).lines).toContainEqual(denial);
    expect((await checked(files, { ignoreFluxLockdown: true })).lines).not.toContainEqual(denial);
  });

  test('the command takes gates for a Flux that the repository does not install', async () => {
    const folder = await checkoutOf({ ...fleet, ...unsetVariable });
    expect(await fairlead(['check', folder, LAX])).toMatchObject({ code: 0 });
  });
});

describe('what stands in the way of a takeover', () => {
  test.each<[string, Files, string[], ControllerFlags?]>([
    [
      'a flag that Fairlead lacks',
      { [FLUX]: controller('helm', '--odd=1') },
      [`${FLUX}:4 error: helm-controller has --odd`],
    ],
    [
      'controllers that disagree',
      { [FLUX]: `${controller('kustomize', '--default-service-account=a')}---\n${controller('helm', '')}` },
      [`${FLUX}:4 error: Flux's controllers disagree on --default-service-account`],
    ],
    [
      'nothing, once the user decides between them',
      { [FLUX]: `${controller('kustomize', '--default-service-account=a')}---\n${controller('helm', '')}` },
      [],
      { defaultServiceAccount: 'a' },
    ],
    [
      'an old Flux',
      { [FLUX]: controller('image-reflector', '', 'v2.6.4') },
      [`${FLUX}:4 error: this Flux is older than 2.7`],
    ],
    [
      'a variable of a Pod',
      { [FLUX]: controller('source', '', 'v2.9.0', 'env: [{name: SSL_CERT_DIR, value: /ca}]') },
      [`${FLUX}:4 warning: Flux has the variable SSL_CERT_DIR in source-controller`],
    ],
    [
      "the identity of Flux's service account",
      {
        [FLUX]: `${controller('source', '')}---\napiVersion: v1\nkind: ServiceAccount
metadata: {name: source-controller, namespace: flux-system, annotations: {eks.amazonaws.com/role-arn: a}}\n`,
      },
      [`${FLUX}:4 warning: Flux gets a cloud identity from eks.amazonaws.com/role-arn`],
    ],
    [
      'a FluxInstance that Git leaves to be paused',
      { [INSTANCE]: instance('') },
      [`${INSTANCE}:4 note: ${NOT_PAUSED}`],
    ],
    [
      'a FluxInstance that Git keeps running',
      { [INSTANCE]: instance('', PAUSED.replace('dis', 'en')) },
      [`${INSTANCE}:4 warning: ${NOT_PAUSED}`],
    ],
    [
      'a text template that makes a FluxInstance',
      {
        [INSTANCE]: manifest(
          'fluxcd.controlplane.io/v1',
          'ResourceSet',
          'flux-system/flux',
          `spec:\n  resourcesTemplate: |\n${instance('').replace(/^/gm, '    ')}`,
        ),
      },
      [
        `${INSTANCE}:4 error: the resourcesTemplate of ResourceSet/flux-system/flux makes a FluxInstance`,
        `${INSTANCE}:5 note`,
      ],
    ],
    [
      'values that only the cluster has',
      {
        [INSTANCE]: chart(
          'flux-instance',
          'valuesFrom: [{kind: Secret, name: v}]',
          `values: {commonAnnotations: {${PAUSED}}}`,
        ),
      },
      [`${INSTANCE}:15 note: flux may give Flux flags that were not checked`],
    ],
  ])('%s', (_, files, expected, flags) => expectFindings(files, expected, flags));
});

test('an old API version is found even in a folder that needs a remote base to build', async () => {
  const folder = await checkoutOf({
    ...fleet,
    'shop/prod/kustomization.yaml':
      'resources: [old.yaml, "https://git.test/base.yaml"]\nvars: [{name: A, objref: {apiVersion: v1, kind: Service, name: a}}]\n',
    'shop/prod/old.yaml': helmRelease('old').replace('/v2', '/v2beta1'),
  });
  const { stdout } = await fairlead(['check', '.'], { cwd: folder });
  expect(stdout).toContain('shop/prod/old.yaml:1: warning: helm.toolkit.fluxcd.io/v2beta1 is not served');
  expect(stdout).toContain('1 build or ResourceSet could not be checked here');
});

describe('what a controller would refuse because of another object or a flag', () => {
  const MORE = 'clusters/prod/more.yaml';
  const more = (...documents: string[]) => ({ [MORE]: documents.join('---\n') });
  const release = (key: string, chartFields: string, ...spec: string[]) =>
    helmRelease(
      key,
      `chart: {spec: {chart: a, sourceRef: {kind: HelmRepository, name: charts, namespace: shop}, ${chartFields}}}`,
      'interval: 1h',
      ...spec,
    );
  const data = (entries: string) => manifest('v1', 'ConfigMap', 'shop/v', `data: {${entries}}`);
  const VALUES = 'valuesFrom: [{kind: ConfigMap, name: v}]';

  test.each<[string, Files, string[], ControllerFlags?]>([
    [
      'a signature in a plain chart repository',
      more(release('shop/a', 'verify: {provider: cosign}')),
      [`${MORE}:5 error: only a chart in an OCI registry`],
    ],
    [
      'two releases with one HelmChart',
      more(release('a-b/c', ''), release('a/b-c', '')),
      [`${MORE}:10 error: it needs HelmChart/shop/a-b-c`],
    ],
    [
      'values under another key',
      more(release('shop/a', '', VALUES), data('values.yml: "a: 1"')),
      [`${MORE}:7 error: could not resolve`],
    ],
    ['but not values that an operator fills in', more(release('shop/a', '', VALUES), data('')), []],
    [
      "a cluster's ConfigMap with no provider",
      more(release('shop/a', '', 'kubeConfig: {configMapRef: {name: v}}'), data('cluster: a')),
      [`${MORE}:7 error: the ConfigMap v has no provider`],
    ],
    [
      'a repository that includes itself',
      more(
        gitRepository(
          'shop/a',
          'include: [{repository: {name: a}}]',
          'interval: 1h',
          'url: https://git.test/a',
        ),
      ),
      [`${MORE}:5 error: include forms a cycle`],
    ],
    [
      'a gate that is off',
      more(
        helmRelease('shop/a', 'chartRef: {kind: ExternalArtifact, name: a}', 'interval: 1h'),
        manifest('source.toolkit.fluxcd.io/v1', 'ExternalArtifact', 'shop/a', 'spec: {}'),
      ),
      [`${MORE}:5 error: can't access 'ExternalArtifact/shop/a'`],
      { featureGates: { ExternalArtifact: false } },
    ],
    [
      'a Flux that is stricter than Fairlead',
      { ...ownFairlead(''), [FLUX]: controller('kustomize', '--no-remote-bases') },
      ['clusters/prod/fairlead.yaml:4 error: Flux is locked down with --no-remote-bases'],
    ],
  ])('%s', (_, files, expected, flags) => expectFindings(files, expected, flags));
});

describe('cloud identities and SOPS keys', () => {
  const flux = { [FLUX]: controller('kustomize', '') };
  const registry = (...spec: string[]) => ({
    'clusters/prod/oci.yaml': ociRepository(
      'shop/app',
      'provider: aws',
      'interval: 1h',
      'url: oci://123456789012.dkr.ecr.eu-west-1.amazonaws.com/app',
      ...spec,
    ),
  });
  const encrypted = (keys: string, decryption = ''): Files => ({
    ...appended(SHOP, `  decryption: {provider: sops, ${decryption}}\n`),
    'shop/base/db.yaml': manifest('v1', 'Secret', 'db', `sops: {mac: 'ENC[x]', kms: [], ${keys}}`),
  });
  const AGE = 'age: [{recipient: age1x}]';
  const AZURE = 'azure_kv: [{name: k}]';
  const OWN = "it uses the controller's own identity in";

  test.each<[string, Files, string[], ControllerFlags?]>([
    ["Fairlead's identity", registry(), [`clusters/prod/oci.yaml:5 note: ${OWN} AWS`]],
    [
      "a registry that is not the cloud's",
      { 'clusters/prod/oci.yaml': registry()['clusters/prod/oci.yaml'].replace(/\d{12}.*com/, 'hub.test') },
      [
        'clusters/prod/oci.yaml:5 warning: hub.test is not a registry of the provider aws',
        'clusters/prod/oci.yaml:5 note',
      ],
    ],
    ['a Secret in its place', registry('secretRef: {name: s}'), []],
    [
      'an account without the gate',
      { ...flux, ...encrypted(AZURE, 'serviceAccountName: s') },
      [`${SHOP}:10 error: a service account's identity needs the feature gate`],
    ],
    [
      'an account under unknown gates',
      encrypted(AZURE, 'serviceAccountName: s'),
      [`${SHOP}:10 note: a service`],
    ],
    [
      "a tenant that asks for Fairlead's identity",
      {
        ...ownFairlead('--multi-tenant, "--admin-namespaces=flux-system,shop"'),
        'clusters/prod/oci.yaml': registry()['clusters/prod/oci.yaml'].replace('shop', 'team'),
      },
      ["clusters/prod/oci.yaml:5 error: the namespace team may not use Fairlead's own cloud identity"],
    ],
    [
      'age with no key',
      { ...flux, ...encrypted(AGE) },
      [`${SHOP}:10 error: nothing gives it an age key, which it needs for Secret/shop/db`],
    ],
    ['age under unknown flags', encrypted(AGE), [`${SHOP}:10 note: nothing gives it an age key`]],
    ['age with a Secret', { ...flux, ...encrypted(AGE, 'secretRef: {name: k}') }, []],
    [
      'age with the shared Secret',
      { ...ownFairlead('--sops-age-secret=k'), ...encrypted(`${AGE}, ${AZURE}`) },
      [],
    ],
    [
      'PGP with the shared Secret',
      { ...ownFairlead('--sops-age-secret=k'), ...encrypted('pgp: [{fp: a}]') },
      [`${SHOP}:10 error: nothing gives it a PGP key`],
    ],
    ['a KMS', encrypted(`${AGE}, ${AZURE}`), [`${SHOP}:10 note: ${OWN} Azure`]],
    [
      'key groups that need both',
      { ...flux, ...encrypted(`key_groups: [{${AGE}}, {${AZURE}}]`) },
      [`${SHOP}:10 error: nothing gives it an age key`],
    ],
    [
      'a service that Fairlead lacks',
      encrypted('hckms: [{key_id: k}]', 'secretRef: {name: k}'),
      [`${SHOP}:10 error: nothing gives it a kind of key`],
    ],
    [
      "a generator's file",
      {
        ...appended(SHOP, '  decryption: {provider: sops}\n'),
        ...appended('shop/prod/kustomization.yaml', 'secretGenerator: [{name: db, envs: [db.env]}]\n'),
        'shop/prod/db.env': 'A=ENC[x]\nsops_pgp__list_0__map_fp=a\nsops_mac=ENC[x]\n',
      },
      [`${SHOP}:10 error: nothing gives it a PGP key, which it needs for shop/prod/db.env`],
    ],
  ])('%s', (_, files, expected, flags) => expectFindings(files, expected, flags));
});

describe('a root that the repository does not declare', () => {
  const sync = (kind: string, more = '') =>
    instance(
      `sync: {kind: ${kind}, url: "${kind === 'OCIRepository' ? 'oci' : 'https'}://git.test/fleet", ref: main, path: clusters/prod}, ${more}`,
      PAUSED,
    );
  const app = (kind: string) =>
    kustomization(
      'flux-system/app',
      'path: ./app',
      `sourceRef: {kind: ${kind}, name: flux-system}`,
      ...ROUTINE,
    );
  const FAULT = 'kustomization.yaml:1 error: app/gone.yaml is not in the source';
  const faulty = 'resources: [gone.yaml]\n';

  test('the patches of a FluxInstance reach its root, whose source is checked too', async () => {
    const verify = patch('kind: OCIRepository', '/spec/verify', '{provider: notation}');
    const files = {
      [INSTANCE]: sync('OCIRepository', verify),
      'clusters/prod/db.yaml': manifest('v1', 'Secret', 'shop/db', "sops: {mac: 'ENC[x]'}"),
    };
    const { lines } = await checked(files, {}, ['clusters/prod']);
    expect(lines).toEqual([
      expect.stringMatching(
        /^clusters\/prod\/flux.yaml:4 error: .*SOPS encrypted, but decryption is not set up/,
      ),
      expect.stringMatching(/^clusters\/prod\/flux.yaml:4 error: .*notation/),
    ]);
  });

  test('an artifact that is published from a subfolder', async () => {
    const files = {
      [`k8s/${INSTANCE}`]: sync('OCIRepository'),
      'k8s/clusters/prod/app.yaml': app('OCIRepository'),
      'k8s/app/kustomization.yaml': faulty,
    };
    expect(await checked(files)).toEqual({
      entryPoints: ['k8s/clusters/prod'],
      lines: [expect.stringContaining(`k8s/app/${FAULT}`)],
    });
  });

  test.each(['GitRepository', 'OCIRepository'])(
    'a %s that Terraform made leaves test data alone',
    async (kind) => {
      const { entryPoints, lines } = await checked({
        'clusters/prod/app.yaml': app(kind),
        'app/kustomization.yaml': faulty,
        'tests/policy/pods.yaml': `${manifest('v1', 'Pod', 'a/a', '')}---\n${manifest('v1', 'Pod', 'a/a', '')}`,
      });
      expect(entryPoints).toEqual(['clusters/prod']);
      expect(lines.filter((line) => !line.includes(' note: '))).toEqual([
        expect.stringContaining(`app/${FAULT}`),
      ]);
    },
  );
});
