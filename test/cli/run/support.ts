import type { Controller } from '../../../lab/controller.ts';
import type { FaultProxy } from '../../../lab/fault-proxy.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { expect, manifest } from '../../support/index.ts';

/** The Lease of one of Flux's controllers. `name` is such as `helm-controller-leader-election`. */
export function fluxLease(name: string, spec: object = {}, namespace?: string): KubeObject {
  const held = { holderIdentity: 'flux-pod', leaseDurationSeconds: 3600, ...spec };
  return manifest('coordination.k8s.io/v1', 'Lease', name, { spec: held }, { namespace });
}

export const released = { holderIdentity: '', leaseDurationSeconds: 1 };

/** Waits until the controller says that it leaves so many objects of each kind to Flux. */
export async function untilStandingBy({ urls }: Controller, counts: Record<string, number>): Promise<void> {
  const reported = async () => {
    const text = await (await fetch(`${urls.metrics}/metrics`)).text();
    const series = [...text.matchAll(/^fairlead_standby_objects\{kind="(\w+)"\} ([1-9]\d*)$/gm)];
    return Object.fromEntries(series.map(([, kind, count]) => [kind, Number(count)]));
  };
  await expect.poll(reported).toEqual(counts);
}

/** Returns a function that lists the writes that have passed the proxy since this call. */
export function writesFromNow(api: FaultProxy): () => string[] {
  const start = api.requests.length;
  return () =>
    api.requests
      .slice(start)
      .filter(({ method }) => method !== 'GET')
      .map(({ method, path }) => `${method} ${path}`);
}
