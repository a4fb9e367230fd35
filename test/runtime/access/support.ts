import type { KubeObject } from '../../../src/base/objects.ts';
import { type Cluster, labTest, manifest, roleBinding, serviceAccount } from '../../support/index.ts';

/** The test's own namespace is the platform's. */
export const test = labTest({
  args: ({ prefix }) => ['--multi-tenant', `--admin-namespaces=/${prefix}-\\d+/,*-system`],
});

/** A namespace whose service account `deployer` is its admin. */
export async function team(cluster: Cluster, suffix: string): Promise<string> {
  const namespace = await cluster.addNamespace(suffix);
  await cluster.apply(
    serviceAccount('deployer', { namespace }),
    roleBinding({ name: 'deployer', namespace }, 'admin', { namespace }),
  );
  return namespace;
}

export function grant(to: string, resources: readonly object[], namespace?: string): KubeObject {
  const spec = { to: { namespaces: [to] }, resources };
  return manifest('fairlead.dev/v1', 'Grant', 'teams', { spec }, { namespace });
}
