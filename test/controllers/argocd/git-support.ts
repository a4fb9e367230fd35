import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type ApplicationOptions, application } from '../../../lab/argocd.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import type { ImageStatus, ReportStatus } from '../../../src/api/application-report.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { type Cluster, type Git, manifest, toYaml } from '../../support/index.ts';

export const KUSTOMIZATION = 'overlay/kustomization.yaml';

/** Another repository, of whose pushes Gitea is told. */
export async function forPullRequests(plain: Git): Promise<Git> {
  const git = await plain.another({ hooks: true });
  // Each hook starts Gitea once more, and only the last tells it of a push.
  for (const hook of ['pre-receive', 'update']) await rm(join(git.folder, 'hooks', hook));
  return git;
}

/** A registry with cart and web at 1.0.0, and a repository whose overlay deploys both. */
export async function overlayIn(git: Git) {
  const registry = await StandInRegistry.start();
  onTestFinished(() => registry[Symbol.asyncDispose]());
  const names = ['cart', 'web'];
  const imageOf = (name: string) => `${registry.host}/${name}`;
  for (const name of names) registry.push(name, '1.0.0');
  const containers = names.map((name) => ({ name, image: imageOf(name) }));
  const entries = names.map((name) => `- name: ${imageOf(name)}\n  newTag: 1.0.0\n`);
  const start = await git.commit({
    'overlay/pod.yaml': toYaml(manifest('v1', 'Pod', 'shop', { spec: { containers } })),
    [KUSTOMIZATION]: `resources: [pod.yaml]\nimages:\n${entries.join('')}`,
  });

  /** `follows` is such as `cart:1.x`. `own` are annotations below fairlead.dev/. */
  const app = (
    name: string,
    follows: string,
    options: ApplicationOptions & { own?: Record<string, string> } = {},
  ) => {
    const { annotations, own = {}, source, ...more } = options;
    const list = follows.split(',').map((entry) => `${entry.split(':')[0]}=${imageOf(entry)}`);
    const object = application(name, {
      source: { repoURL: git.url, path: 'overlay', ...source },
      types: ['Kustomize'],
      running: names.map((one) => `${imageOf(one)}:1.0.0`),
      annotations: {
        'image-list': list.join(),
        'write-back-method': 'git:secret:git',
        'write-back-target': 'kustomization',
        ...annotations,
      },
      ...more,
    });
    for (const [key, value] of Object.entries(own))
      Object.assign(object.metadata.annotations ?? {}, { [`fairlead.dev/${key}`]: value });
    return object;
  };
  /** Those of cart and web. */
  const tagsOn = async (revision = 'main') =>
    [...(await git.read(KUSTOMIZATION, revision)).matchAll(/newTag: (.*)/g)].map(([, tag]) => tag);
  return { registry, imageOf, start, app, tagsOn };
}

/** Waits until the Application's report has an image whose `name phase reasons message` matches. */
export async function untilImage(cluster: Cluster, app: KubeObject, wanted: RegExp): Promise<ImageStatus> {
  const { name, namespace } = app.metadata;
  const find = ({ status }: KubeObject) =>
    (status as ReportStatus | undefined)?.images?.find(({ name, phase, faults = [], message }) =>
      wanted.test([name, phase, ...faults.map(({ reason }) => reason), message].join(' ')),
    );
  const report = manifest('fairlead.dev/v1', 'ApplicationReport', name, {}, { namespace });
  return find(await cluster.until(report, (live) => find(live) !== undefined, String(wanted))) as ImageStatus;
}
