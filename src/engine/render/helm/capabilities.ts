import { textAt } from '../../../base/json.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { readJson } from '../../../clients/kube/response.ts';

/** What a chart's `.Capabilities` holds. */
export interface Capabilities {
  kubeVersion: string;
  apiVersions: readonly string[];
}

export async function capabilitiesOf(kube: KubeClient): Promise<Capabilities> {
  const version = await readJson(await kube.send({ method: 'GET', path: '/version', repeatable: true }));
  const { resources: served } = await kube.discoverAvailable();
  const apiVersions = new Set(
    served.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]),
  );
  return { kubeVersion: textAt(version, 'gitVersion'), apiVersions: [...apiVersions] };
}
