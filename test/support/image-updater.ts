import { crdOf } from '../../src/api/crd.ts';
import { ImageUpdater } from '../../src/api/image-updater.ts';
import { isRecord, valueAt } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';

const DEFAULTS: Record<string, unknown> = { updateStrategy: 'semver', forceUpdate: false, method: 'argocd' };

/** Fairlead's CRD, changed in the ways in which that release of Image Updater differs from it. */
export function imageUpdaterCrd(release: '1.0.0' | '1.1.1' | '1.3.0'): KubeObject {
  const crd: KubeObject = JSON.parse(JSON.stringify(crdOf(ImageUpdater)), (key, value) =>
    Object.hasOwn(DEFAULTS, key) && isRecord(value) ? { ...value, default: DEFAULTS[key] } : value,
  );
  const [version] = valueAt(crd.spec, 'versions') as unknown[];
  const { spec, status } = valueAt(version, 'schema', 'openAPIV3Schema', 'properties') as Record<
    'spec' | 'status',
    { required: string[]; properties: Record<string, unknown> }
  >;
  if (release === '1.0.0') spec.required.push('namespace');
  if (release === '1.3.0') delete spec.properties.namespace;
  else status.properties = { conditions: status.properties.conditions };
  crd.metadata.annotations = { 'controller-gen.kubebuilder.io/version': 'v0.19.0' };
  return crd;
}
