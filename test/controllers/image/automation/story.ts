import type { KubeObject, ObjectMeta } from '../../../../src/base/objects.ts';
import {
  type Cluster,
  type Git,
  gitRepository,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  secret,
  type TestRegistry,
} from '../../../support/index.ts';

export const author = { name: 'Fairlead', email: 'fairlead@example.com' };

export const marked = (value: string, setter: string) => `tag: ${value} # {"$imagepolicy": "${setter}"}\n`;

/** The GitRepository `fleet`, with its credentials. */
export function fleet(git: Git, meta?: Partial<ObjectMeta>, url = git.url): KubeObject[] {
  return [
    secret('fleet', git.credentials, meta),
    gitRepository('fleet', url, { secretRef: { name: 'fleet' } }, meta),
  ];
}

export function automation(spec: Record<string, unknown> = {}, meta: Partial<ObjectMeta> = {}): KubeObject {
  return imageUpdateAutomation('fleet', spec, meta);
}

/** Pushes an image, and waits until a policy of the same name has chosen it. */
export async function follow(
  { cluster, registry }: { cluster: Cluster; registry: TestRegistry },
  name: string,
  tag: string,
  meta?: Partial<ObjectMeta>,
): Promise<KubeObject> {
  await registry.push(name, tag, { notify: false });
  const policy = imagePolicy(name, {}, meta);
  await cluster.apply(imageRepository(name, registry.image(name), {}, meta), policy);
  await cluster.untilReady(policy, { revision: tag });
  return policy;
}

/** Resolves once a run has ended that knew of this tag. */
export function untilSeen(cluster: Cluster, target: KubeObject, tag: string) {
  const hasSeen = ({ status }: KubeObject) =>
    JSON.stringify(Object(status).observedPolicies ?? {}).includes(`"${tag}"`);
  return cluster.until(target, hasSeen, `a run that knows ${tag}`);
}
