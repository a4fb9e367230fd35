/** The name and labels that link a generated HelmChart to its HelmRelease. */
import type { ObjectMeta } from '../base/objects.ts';

const NAME_LABEL = 'helm.toolkit.fluxcd.io/name';
const NAMESPACE_LABEL = 'helm.toolkit.fluxcd.io/namespace';

interface HelmReleaseName {
  namespace: string;
  name: string;
}

export function releaseLabels({ namespace, name }: HelmReleaseName): Record<string, string> {
  return { [NAME_LABEL]: name, [NAMESPACE_LABEL]: namespace };
}

export function releaseFromLabels({ labels = {} }: Pick<ObjectMeta, 'labels'>): HelmReleaseName | undefined {
  const [name, namespace] = [labels[NAME_LABEL], labels[NAMESPACE_LABEL]];
  return name && namespace ? { namespace, name } : undefined;
}

export function generatedChartName({ namespace, name }: HelmReleaseName): string {
  return `${namespace}-${name}`;
}

/** Checks the name too, because a HelmChart that a chart installed has the same labels. */
export function parentReleaseOf(chart: ObjectMeta): HelmReleaseName | undefined {
  const release = releaseFromLabels(chart);
  return release && generatedChartName(release) === chart.name ? release : undefined;
}
