import { parse, stringify } from 'yaml';
import { type ApplicationOptions, application, UNREADABLE_REPOSITORY } from '../../../lab/argocd.ts';
import { readAnnotations } from '../../../src/api/application-annotations.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError, Failure } from '../../../src/base/failure.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { parseApplication } from '../../../src/engine/argocd/application.ts';
import { draftCommit } from '../../../src/engine/argocd/commit-draft.ts';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import { changeFor } from '../../../src/engine/argocd/image-location.ts';
import { gitDestination, specDestination } from '../../../src/engine/argocd/placement/destinations.ts';
import { placeImages } from '../../../src/engine/argocd/placement/place-images.ts';
import { jsonReaderOf } from '../../../src/engine/yaml-edit/json-path.ts';

import { snapshotOf } from '../artifacts/trees.ts';

export const cart = 'hub.test/shop/cart';
export const web = 'hub.test/shop/web';
export const OTHER_REPOSITORY = 'http://127.0.0.1:1/values.git';

type Files = Record<string, string | object>;

export interface Case extends ApplicationOptions {
  /** Those of the default repository, which can't be read without them. */
  files?: Files;
  otherFiles?: Files;
  /** By alias. Default: 2.0.0. */
  versions?: Record<string, { tag: string; digest?: string }>;
  /** Argo CD is known to deploy the versions. */
  isSettled?: boolean;
}

/** A Pod with these images, which may be templates. */
export function pod(...images: string[]): string {
  const containers = images.map((image, index) => `  - name: c${index}\n    image: "${image}"\n`);
  return `apiVersion: v1\nkind: Pod\nmetadata:\n  name: shop\nspec:\n  containers:\n${containers.join('')}`;
}

/** The image that a chart makes of the `repository` and `tag` under a key. */
export function fromValues(key: string): string {
  return `{{ .Values.${key}.repository }}:{{ .Values.${key}.tag }}`;
}

export function chartFiles(
  folder: string,
  values: string | object,
  template = pod(fromValues('image')),
): Files {
  return {
    [`${folder}/Chart.yaml`]: { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
    [`${folder}/values.yaml`]: values,
    [`${folder}/templates/pod.yaml`]: template,
  };
}

export function overlayFiles(folder: string, images: string[], more: object = {}): Files {
  return {
    [`${folder}/kustomization.yaml`]: { resources: ['pod.yaml'], ...more },
    [`${folder}/pod.yaml`]: pod(...images),
  };
}

function treeOf(files: Files) {
  const entries = Object.entries(files).map(([path, one]) => [
    path,
    typeof one === 'string' ? one : stringify(one),
  ]);
  return snapshotOf(Object.fromEntries(entries));
}

/** The values that would be set in each source, the files that would be committed, and the faults. */
export async function place({ files, otherFiles, versions = {}, isSettled, annotations, ...options }: Case) {
  const object = application('shop', {
    namespace: 'argocd',
    running: [`${cart}:1.0.0`],
    annotations: { 'image-list': `cart=${cart}`, ...annotations },
    ...options,
  });
  const app = parseApplication(object);
  const { images: entries, writeBack } = readAnnotations(object.metadata.annotations);
  const trees = {
    [UNREADABLE_REPOSITORY]: files && treeOf(files),
    [OTHER_REPOSITORY]: otherFiles && treeOf(otherFiles),
  };
  const refuse = () => Promise.reject(new Failure('NotFound', 'the server is down'));
  const request = {
    target: {
      app,
      argoNamespace: 'argocd',
      signal: new AbortController().signal,
      mirrors: new Mirrors(),
      guard: UNGUARDED,
      chartRepositoryAt: refuse,
      remotes: undefined,
    },
    read: async ({ repoURL }) =>
      trees[repoURL] ? { tree: trees[repoURL], id: crypto.randomUUID() } : refuse(),
    images: entries.map((entry) => ({
      followed: parseFollowedImage(entry),
      version: versions[entry.alias] ?? { tag: '2.0.0' },
      labels: async () => ({}),
      isSettled,
    })),
  };
  const destination = writeBack.method
    ? gitDestination({ config: writeBack.gitConfig ?? {}, argoNamespace: 'argocd' })
    : specDestination;
  const { placed, problems } = await placeImages({ ...request, destination });

  const written: Record<string, unknown> = {};
  const writes = placed.filter(({ needsWrite }) => needsWrite);
  for (const url of new Set(writes.flatMap((one) => one.url ?? []))) {
    const targets = writes.filter((one) => one.url === url);
    const draft = await draftCommit(trees[url] ?? treeOf({}), app, targets, () => false);
    if (draft.problems[0]) throw draft.problems[0].failure;
    for (const [path, content] of draft.files)
      written[url === OTHER_REPOSITORY ? `other:${path}` : path] = parse(content.toString());
  }
  for (const one of writes.filter(({ url }) => !url)) {
    const set = changeFor(one, jsonReaderOf(one.source), app)
      .assignments.filter(({ value }) => value !== true)
      .map(({ path, value }) => (typeof path[2] === 'object' ? `${path[2].value}=${value}` : value));
    written[one.document] = [...new Set([...(written[one.document] ?? []), ...set])];
  }
  const faults = problems.map(
    ({ followed, failure }) => `${followed.label} ${failure.reason}: ${describeError(failure)}`,
  );
  return { written, faults, rendered: placed.every(({ rendered }) => rendered) };
}
