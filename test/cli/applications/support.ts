import { onTestFinished } from 'vitest';
import { type ApplicationOptions, application, reportAsArgo } from '../../../lab/argocd.ts';
import { schemalessCrd } from '../../../lab/manifests.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { storedCondition } from '../../../src/runtime/status.ts';
import { ARGO, inArgo, untilParameter } from '../../controllers/argocd/support.ts';
import { type Cluster, type Git, manifest, secret } from '../../support/index.ts';

export const applicationSetCrd = schemalessCrd('argoproj.io', 'v1alpha1', 'ApplicationSet');

/** A registry with `cart` at 1.0.0, 1.1.0 and 2.0.0, and Applications that follow its 1.x. */
export async function shop(cluster: Cluster) {
  const registry = await StandInRegistry.start();
  onTestFinished(() => registry[Symbol.asyncDispose]());
  registry.push('cart', ['1.0.0', '1.1.0', '2.0.0']);
  const image = `${registry.host}/cart`;
  const app = (name: string, annotations: Record<string, string> = {}, more: ApplicationOptions = {}) =>
    application(name, { annotations: { 'image-list': `cart=${image}:1.x`, ...annotations }, ...more });
  /** Applies an Application that Argo CD calls Synced and Healthy. */
  const deploy = async (one: KubeObject, running = [`${image}:1.0.0`]) => {
    await cluster.apply({ ...one, status: { sourceType: 'Helm' } });
    await reportAsArgo(cluster, one, { running });
  };
  /** Plays Argo CD, which syncs this tag once Fairlead has written it. */
  const sync = async (one: KubeObject, tag: string) => {
    await untilParameter(cluster, one, 'image.tag', tag);
    await reportAsArgo(cluster, one, { running: [`${image}:${tag}`] });
  };
  return { registry, image, app, deploy, sync };
}

export function reportOf({ metadata: { name, namespace } }: KubeObject): KubeObject {
  return manifest('fairlead.dev/v1', 'ApplicationReport', name, {}, { namespace });
}

export function withMetadata(object: KubeObject, { annotations, ...more }: Partial<KubeObject['metadata']>) {
  const { metadata } = object;
  return {
    ...object,
    metadata: { ...metadata, ...more, annotations: { ...metadata.annotations, ...annotations } },
  };
}

/** Four Applications that Argo CD calls Synced and Healthy, and whose updates fail, each in its own way. */
export async function failingApplications(cluster: Cluster, git: Git) {
  const store = await shop(cluster);
  const { registry, image, app, deploy } = store;
  const [vault, project] = [await cluster.addNamespace('vault'), cluster.name('team')];
  const repository = await git.another({ private: true });
  await repository.push({ 'shop/kustomization.yaml': 'resources: []\n' });
  const resources = [{ kind: 'AppProject', name: project, access: 'write' }];
  await inArgo(
    cluster,
    manifest('argoproj.io/v1alpha1', 'AppProject', project, {
      spec: { sourceNamespaces: [cluster.namespace], sourceRepos: [repository.url] },
    }),
    manifest(
      'fairlead.dev/v1',
      'Grant',
      project,
      { spec: { to: { namespaces: [cluster.namespace] }, resources } },
      { namespace: ARGO },
    ),
  );
  await cluster.apply(secret('login', { creds: 'ann:open-sesame' }, { namespace: vault }));
  const gone = `${registry.host}/gone`;
  const apps = {
    image: app('image', { 'image-list': `cart=${gone}` }),
    login: app('login', { 'write-back-method': 'git' }, { project, source: { repoURL: repository.url } }),
    secret: app('secret', { 'pull-secret': `secret:${vault}/login#creds` }),
    strategy: app('strategy', { 'update-strategy': '<b>newest</b>\x1b[2J' }),
  };
  for (const one of Object.values(apps)) await deploy(one, [`${one === apps.image ? gone : image}:1.0.0`]);
  for (const one of Object.values(apps)) await untilReport(cluster, one, 'False');
  return { ...store, apps };
}

export function untilReport(cluster: Cluster, app: KubeObject, ready: string, reason?: string) {
  return cluster.until(
    reportOf(app),
    (report) => {
      const condition = storedCondition(report, 'Ready');
      return condition?.status === ready && (!reason || condition.reason === reason);
    },
    `Ready=${ready} ${reason ?? ''}`,
  );
}
