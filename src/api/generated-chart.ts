/** How a HelmRelease and the HelmChart that is generated for it know each other. */
import type { ObjectMeta } from '../base/objects.ts';

const NAME_LABEL = 'helm.toolkit.fluxcd.io/name';
const NAMESPACE_LABEL = 'helm.toolkit.fluxcd.io/namespace';

interface Named {
  namespace: string;
  name: string;
}

export function releaseLabels({ namespace, name }: Named): Record<string, string> {
  return { [NAME_LABEL]: name, [NAMESPACE_LABEL]: namespace };
}

export function labelledRelease({ labels = {} }: Pick<ObjectMeta, 'labels'>): Named | undefined {
  const [name, namespace] = [labels[NAME_LABEL], labels[NAMESPACE_LABEL]];
  return name && namespace ? { namespace, name } : undefined;
}

export function generatedChartName({ namespace, name }: Named): string {
  return `${namespace}-${name}`;
}

/** A HelmChart that a chart installed has the labels too, but not the name. */
export function generatorOf(chart: ObjectMeta): Named | undefined {
  const release = labelledRelease(chart);
  return release && generatedChartName(release) === chart.name ? release : undefined;
}
