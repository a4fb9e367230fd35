import { defaultGates, type FeatureGates } from '../../../api/flux-flags/gates.ts';
import { releaseLabels } from '../../../api/generated-chart.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import { UNGUARDED } from '../../../base/address-guard.ts';
import { asFailure } from '../../../base/failure.ts';
import { Mirrors } from '../../../base/mirrors.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { addCommonMetadata, dropAnnotation } from '../kustomize/objects.ts';
import type { Capabilities } from './capabilities.ts';
import type { Chart } from './charts/chart.ts';
import { crdPolicy, crdsOf } from './crds.ts';
import { withGateDefaults } from './gate-defaults.ts';
import { isHook, withHelmMetadata, withoutHooks } from './manifest.ts';
import { postRender } from './post-render.ts';
import { releasePlace } from './release-place.ts';
import { FILE_ANNOTATION } from './runner/exact-render.ts';
import { helmTemplate } from './runner/run-helm.ts';
import { withValuesSchemas } from './schema.ts';
import { composeValues, type ValuesSource } from './values/compose.ts';

export interface RenderRequest {
  release: HelmRelease;
  chart: Chart;
  values: ValuesSource;
  /** For what the chart's schema refers to. Default: none. */
  mirrors?: Mirrors;
  /** What `.Capabilities` holds. Default: Helm's own. */
  cluster?: Capabilities;
  /** Renders as an upgrade, for `.Release.IsUpgrade`. */
  upgrade?: boolean;
  gates?: FeatureGates;
}

export interface RenderedRelease {
  /** As Helm applies them, except that a missing namespace is not defaulted to the release's. */
  objects: KubeObject[];
  hooks: KubeObject[];
  /** From the crds folders, unless the policy is Skip. */
  crds: KubeObject[];
}

/** Renders a HelmRelease as the controller would, with no cluster: a template's `lookup` finds nothing. */
export async function renderRelease(request: RenderRequest, signal: AbortSignal): Promise<RenderedRelease> {
  const { chart, cluster, mirrors = new Mirrors(), gates = defaultGates } = request;
  const release = { ...request.release, spec: withGateDefaults(request.release.spec, gates) };
  const verb = request.upgrade ? 'upgrade' : 'install';
  const place = releasePlace(release);
  const values = await composeValues(release.spec, request.values);
  const validates = !release.spec[verb]?.disableSchemaValidation;
  const flags = [
    ...(validates ? [] : ['--skip-schema-validation']),
    ...(gates.AllowDNSLookups ? ['--enable-dns'] : []),
    ...(request.upgrade ? ['--is-upgrade'] : []),
    ...(cluster
      ? [`--kube-version=${cluster.kubeVersion}`, `--api-versions=${cluster.apiVersions.join(',')}`]
      : []),
  ];
  const command = { operands: [place.name], namespace: place.namespace, flags, signal };
  const template = (given: Chart) => helmTemplate(command, { chart: given, values });
  const rendered = await (validates
    ? withValuesSchemas(chart, { mirrors, guard: UNGUARDED, signal }, template)
    : template(chart)
  )
    .then((objects) => postRender(objects, release, signal))
    .catch((error: unknown) => {
      throw asFailure(error, 'BuildFailed');
    });
  for (const object of rendered) dropAnnotation(object, FILE_ANNOTATION);
  const crds = crdPolicy(release.spec, verb) === 'Skip' ? [] : await crdsOf(chart, values);
  for (const crd of crds) addCommonMetadata(crd, { labels: releaseLabels(release.metadata) });
  return {
    objects: withoutHooks(rendered).map((object) => withHelmMetadata(object, place)),
    hooks: rendered.filter(isHook),
    crds,
  };
}
