/** What a controller refuses at run time because of another object or a flag, so that no schema shows it. */
import { featureGates } from '../../../api/flux-flags/gates.ts';
import { generatedChartName } from '../../../api/generated-chart.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { HelmRepository } from '../../../api/helm-repository.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { parseQualifiedName } from '../../../api/spec-references.ts';
import { Failure, failuresOf, orFailure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { textAt, valueAt } from '../../../base/json.ts';
import { formatRef, keyOf } from '../../../base/objects.ts';
import { lockdownFailure } from '../../../engine/apply/flux-installation.ts';
import { checkSourceGate } from '../../../engine/artifacts/open.ts';
import { parseClusterSettings } from '../../../engine/credentials/cloud/cluster-settings.ts';
import { composeValues } from '../../../engine/render/helm/values/compose.ts';
import { dataOf } from '../../../runtime/core-kinds.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { DeclaredObject, ParsedObject } from '../walk/cluster.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector, Problem } from './findings.ts';
import type { DeclaredReference } from './references.ts';

type Refusal = readonly [DeclaredObject, FieldPath, Problem];

export async function checkRefusals(
  links: readonly DeclaredReference[],
  index: CheckoutIndex,
  findings: FindingCollector,
): Promise<void> {
  const refusals = [
    ...links.flatMap((link) => (link.type === 'source' ? [...sourceRefusals(link, index)] : [])),
    ...chartConflicts(index),
    ...clusterSettingsFaults(index),
    ...lostLockdown(index),
  ];
  for (const release of index.cluster.all(HelmRelease))
    refusals.push(...(await valuesFaults(release, index)));
  for (const [declared, at, problem] of refusals) findings.addAtField(declared, at, 'error', problem);
}

function* sourceRefusals({ from, to, at }: DeclaredReference, index: CheckoutIndex): Generator<Refusal> {
  const { kind, spec } = from.object;
  if (kind === Kustomization.kind || kind === HelmRelease.kind) {
    const ctx = { self: from.id, settings: { gates: featureGates(index.flags.featureGates) } };
    for (const failure of failuresOf(() => checkSourceGate(to, ctx))) yield [from, at, failure];
  }
  const chart = kind === HelmChart.kind ? spec : valueAt(spec, 'chart', 'spec');
  const repository = to.kind === HelmRepository.kind ? index.get(HelmRepository, to) : undefined;
  if (valueAt(chart, 'verify') && repository && repository.spec.type !== 'oci')
    yield [
      from,
      [...at.slice(0, -1), 'verify'],
      {
        reason: 'ChartVerificationError',
        message: `only a chart in an OCI registry can have a cosign signature, and ${formatRef(to)} is none`,
        fix: 'Use a HelmRepository of the type oci, or remove verify',
      },
    ];
}

/** A release's HelmChart is named `<namespace>-<name>`, which two releases can share. */
function* chartConflicts({ cluster }: CheckoutIndex): Generator<Refusal> {
  const isLocal = ({ build, id }: DeclaredObject) => !build.self.spec.kubeConfig && !hasUnknownValue(id);
  const taken = new Map(
    cluster
      .ofType(HelmChart)
      .filter(isLocal)
      .map(({ id }) => [keyOf(id), id]),
  );
  for (const release of cluster.all(HelmRelease).filter(isLocal)) {
    const { metadata, spec } = release.resource;
    if (!spec.chart || !metadata.namespace) continue;
    const key = keyOf({
      namespace: spec.chart.spec.sourceRef.namespace || metadata.namespace,
      name: generatedChartName(metadata),
    });
    const other = taken.get(key);
    if (!other) taken.set(key, release.id);
    else
      yield [
        release,
        ['metadata', 'name'],
        {
          reason: 'HelmChartConflict',
          message: `it needs HelmChart/${key}, and ${formatRef(other)} has that name too`,
          fix: 'Rename this HelmRelease, and set spec.releaseName if its release must keep its name',
        },
      ];
  }
}

/** Undefined unless the checkout has all of the ConfigMap's data. An empty one is there for an operator to fill. */
function knownData(qualifiedName: string, { id }: DeclaredObject, { cluster }: CheckoutIndex) {
  const object = cluster.find(
    { group: '', kind: 'ConfigMap' },
    parseQualifiedName(qualifiedName, id.namespace),
  )?.object;
  const isKnown =
    object && Object.keys({ ...Object(object.data) }).length > 0 && !hasUnknownValue(object.data);
  return isKnown ? dataOf(object) : undefined;
}

function* clusterSettingsFaults(index: CheckoutIndex): Generator<Refusal> {
  for (const owner of [Kustomization, HelmRelease].flatMap((kind) => index.cluster.ofType(kind))) {
    const name = textAt(owner.object.spec, 'kubeConfig', 'configMapRef', 'name');
    const data = name && knownData(name, owner, index);
    for (const failure of data ? failuresOf(() => parseClusterSettings(data, `the ConfigMap ${name}`)) : [])
      yield [owner, ['spec', 'kubeConfig', 'configMapRef'], failure];
  }
}

/** Each entry alone, since one that only the cluster has may come between them. */
async function valuesFaults(release: ParsedObject<HelmRelease>, index: CheckoutIndex): Promise<Refusal[]> {
  const faults: Refusal[] = [];
  for (const [position, entry] of (release.resource.spec.valuesFrom ?? []).entries()) {
    const data =
      entry.kind === 'ConfigMap' && !hasUnknownValue(entry) && knownData(entry.name, release, index);
    if (!data) continue;
    const values = await orFailure(() =>
      composeValues({ valuesFrom: [entry] }, { sharedData: async () => data, conceal() {} }),
    );
    if (values instanceof Failure) faults.push([release, ['spec', 'valuesFrom', position], values]);
  }
  return faults;
}

/** The build that declares a stricter Flux fails, also when that Flux no longer runs. */
function* lostLockdown({
  installation: { flux, fairlead },
  flags,
  settings,
}: CheckoutIndex): Generator<Refusal> {
  if (!fairlead || flags.ignoreFluxLockdown) return;
  const failure = lockdownFailure(
    flux.map(({ declared }) => declared.object),
    settings,
  );
  if (failure) yield [fairlead, ['spec', 'template', 'spec', 'containers'], failure];
}
