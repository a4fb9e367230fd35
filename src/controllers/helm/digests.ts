/** The digests in a HelmRelease's status, computed as in Flux so that a user can switch back to Flux. */
import type { HelmRelease } from '../../api/helm-release.ts';
import { sha256 } from '../../base/digest.ts';
import { compareBytes, goJson } from '../../engine/render/helm/go-json.ts';
import { goYaml } from '../../engine/render/helm/values/go-yaml.ts';
import type { Values } from '../../engine/render/helm/values/merge.ts';
import { isTestHook, type StoredRelease } from './release/record.ts';

export const digest = (text: string) => `sha256:${sha256(text)}`;

export function valuesText(values: Values): string {
  return Object.keys(values).length === 0 ? '' : goYaml(values);
}

export function valuesDigest(values: Values): string {
  return digest(valuesText(values));
}

export function releaseDigest(release: StoredRelease, ociDigest: string | undefined): string {
  const { name, version, info, chart, config, manifest, namespace } = release;
  const hooks = release.hooks
    .filter((hook) => !isTestHook(hook))
    .map((hook) => ({
      ...omitEmpty(hook, 'name', 'kind', 'path', 'manifest', 'events'),
      last_run: { ...omitEmpty(hook.last_run, 'started_at', 'completed_at'), phase: hook.last_run.phase },
      ...omitEmpty(hook, 'weight', 'delete_policies', 'output_log_policies'),
    }));
  return digest(
    goJson({
      name,
      version,
      info: omitEmpty(info, 'first_deployed', 'last_deployed', 'deleted', 'description', 'status', 'notes'),
      chartMetadata: chart.metadata,
      config: Object.keys(config).length > 0 ? config : null,
      manifest,
      hooks: hooks.length > 0 ? hooks : null,
      namespace,
      ociDigest,
    }),
  );
}

const TARGET_FIELDS = [
  'group',
  'version',
  'kind',
  'namespace',
  'name',
  'annotationSelector',
  'labelSelector',
] as const;

export type PostRenderDigests = Pick<
  HelmRelease['status'],
  'observedPostRenderersDigest' | 'observedCommonMetadataDigest'
>;

/** Digests of the spec fields that change the objects after Helm has rendered them. */
export function postRenderDigests(spec: HelmRelease['spec']): PostRenderDigests {
  const { renderers, metadata } = postRenderTexts(spec);
  return {
    observedPostRenderersDigest: renderers && digest(renderers),
    observedCommonMetadataDigest: metadata && digest(metadata),
  };
}

export function postRenderTexts({ postRenderers, commonMetadata }: HelmRelease['spec']) {
  const renderers = postRenderers?.map(({ kustomize }) => {
    const patches = kustomize?.patches?.map(({ patch, target }) => ({
      patch,
      target: target && omitEmpty(target, ...TARGET_FIELDS),
    }));
    const images = kustomize?.images?.map((image) => omitEmpty(image, 'name', 'newName', 'newTag', 'digest'));
    return { kustomize: kustomize && omitEmpty({ patches, images }, 'patches', 'images') };
  });
  const metadata = {
    annotations: sorted(commonMetadata?.annotations),
    labels: sorted(commonMetadata?.labels),
  };
  return {
    renderers: renderers && goJson(renderers),
    metadata: commonMetadata && goJson(omitEmpty(metadata, 'annotations', 'labels')),
  };
}

function sorted(map: Readonly<Record<string, string>> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => compareBytes(a, b)));
}

/** The fields in this order, as Go writes those marked `omitempty`. */
function omitEmpty<T extends object>(struct: T, ...fields: ReadonlyArray<keyof T>): Record<string, unknown> {
  const isEmpty = (value: unknown) =>
    !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return Object.fromEntries(
    fields.map((field) => [field, struct[field]]).filter(([, value]) => !isEmpty(value)),
  );
}

/** Matches no spec's digests, so recording it forces an upgrade. */
export const UNKNOWN_POST_RENDER_DIGESTS = {
  observedPostRenderersDigest: 'unknown',
  observedCommonMetadataDigest: undefined,
};
