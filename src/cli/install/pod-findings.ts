/** Finds what the replaced controllers get from their Pods and service accounts, and the instance would lack. */
import { identityAnnotations, type PodSettings, podSettingsOf } from '../../api/flux-flags/pod.ts';
import { groupBy } from '../../base/collections.ts';
import { Failure } from '../../base/failure.ts';
import { textAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import type { ClusterReader } from './cluster.ts';
import type { Instance } from './instance.ts';

const PATCH = 'Install with --force, and patch it into the Deployment; see docs/migrating.md';

/** A Deployment that the instance replaces, and those of its settings that nothing else accounts for. */
export interface ReplacedPod {
  deployment: KubeObject;
  settings: PodSettings;
}

function extrasOf({ mounts, others }: PodSettings): string[] {
  return [...mounts.map((path) => `a volume at ${path}`), ...others];
}

/** `installed` is the instance's Deployment, into which someone may have patched such things. */
export async function podFindings(
  kube: ClusterReader,
  instance: Instance,
  product: string,
  replaced: readonly ReplacedPod[],
  installed: KubeObject | undefined,
): Promise<Failure[]> {
  if (replaced.length === 0) return [];
  const patched = installed && podSettingsOf(installed, 'fairlead');
  const ours = [
    ...Object.keys({ ...instance.env, ...instance.secretEnv, ...patched?.portable }),
    ...(patched?.variables ?? []),
    ...(patched ? extrasOf(patched) : []),
  ];
  const lost = replaced.flatMap(({ deployment, settings }) => {
    const { portable, variables } = settings;
    const { name } = deployment.metadata;
    const lacking = (some: readonly string[]) => some.filter((one) => !ours.includes(one));
    return [
      ...lacking([...Object.keys(portable), ...variables]).map((variable) => ({
        name,
        what: `the variable ${variable}`,
        fix: `Add --env=${variable}=VALUE, or --env-from-secret=${variable}=SECRET#KEY. If nothing needs it, use --force`,
      })),
      ...lacking(extrasOf(settings)).map((what) => ({ name, what, fix: PATCH })),
    ];
  });
  const settings = [...groupBy(lost, ({ what }) => what)].map(([what, group]) => {
    const message = `${product} has ${what} in ${shortList(group.map(({ name }) => name))}, and this instance would not`;
    return new Failure('PodSettingLost', message, { fix: group[0].fix });
  });
  return [...(await identityFindings(kube, instance, product, replaced)), ...settings];
}

/** An identity can't be adopted, because the cloud trusts a service account by its name. */
async function identityFindings(
  kube: ClusterReader,
  instance: Instance,
  product: string,
  replaced: readonly ReplacedPod[],
): Promise<Failure[]> {
  const annotationsOf = async (name: string, namespace = '') =>
    (await unlessForbidden(kube.get({ apiVersion: 'v1', kind: 'ServiceAccount', name, namespace })))?.metadata
      .annotations ?? {};
  const ours = {
    ...(await annotationsOf(instance.name, instance.namespace)),
    ...instance.accountAnnotations,
  };
  const theirs = await Promise.all(
    replaced.map(({ deployment: { metadata, spec } }) =>
      annotationsOf(textAt(spec, 'template', 'spec', 'serviceAccountName') || 'default', metadata.namespace),
    ),
  );
  return identityAnnotations.flatMap((key) => {
    const identities = [...new Set(theirs.flatMap((annotations) => annotations[key] ?? []))];
    if (identities.length === 0 || ours[key]) return [];
    const [only, second] = identities;
    const subject = `system:serviceaccount:${instance.namespace}:${instance.name}`;
    const fix = second
      ? `Let one identity with the rights of all these trust ${subject}, and add --service-account-annotation=${key}=IDENTITY`
      : `Let that identity trust ${subject}, and add --service-account-annotation=${key}=${only}`;
    const message = `${product} signs in to its cloud as ${shortList(identities)}, and this instance would have no such identity`;
    return new Failure('CloudIdentityLost', message, { fix });
  });
}
