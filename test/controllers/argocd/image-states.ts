import type { LiveObject } from '../../../lab/kube-client.ts';
import type { ImageStatus } from '../../../src/api/application-report.ts';
import { listAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { type Cluster, ref } from '../../support/index.ts';

/** Resolves with the state of an Application's first image, once `Phase chosen: message` or `Reason: cause` matches. */
export async function untilImage(cluster: Cluster, app: KubeObject, pattern: RegExp): Promise<ImageStatus> {
  const { name, namespace } = app.metadata;
  const stateIn = (report: LiveObject) => listAt(report, 'status', 'images')[0] as ImageStatus;
  const matches = (report: LiveObject) => {
    const { phase, chosen, message = '', faults = [] } = stateIn(report) ?? {};
    const texts = [`${phase} ${chosen}: ${message}`, ...faults.map((one) => `${one.reason}: ${one.message}`)];
    return texts.some((text) => pattern.test(text));
  };
  return stateIn(await cluster.until(ref('ApplicationReport', name, namespace), matches, String(pattern)));
}
