/** Flux's `--snapshot-digest-algo` writes a status with other digests than ours. That is no change of the release. */
import type { HelmRelease } from '../../api/helm-release.ts';
import { computeDigest } from '../../engine/artifacts/digest.ts';
import type { Values } from '../../engine/render/helm/values/merge.ts';
import { digest, postRenderTexts, valuesText } from './digests.ts';

type Status = HelmRelease['status'];

/** The fields of the status whose digests describe the spec and `values` in another algorithm, with our digests. */
export async function convertedDigests({ spec, status }: HelmRelease, values: Values): Promise<Status> {
  const { renderers, metadata } = postRenderTexts(spec);
  const ofValues = () => valuesText(values);
  const converted: Status = {};
  for (const [field, text] of [
    ['lastAttemptedConfigDigest', ofValues],
    ['observedPostRenderersDigest', () => renderers],
    ['observedCommonMetadataDigest', () => metadata],
  ] as const) {
    const ours = await convert(status[field], text);
    if (ours) converted[field] = ours;
  }
  const [latest, ...older] = status.history ?? [];
  const configDigest = await convert(latest?.configDigest, ofValues);
  return latest && configDigest
    ? { ...converted, history: [{ ...latest, configDigest }, ...older] }
    : converted;
}

async function convert(stored: string | undefined, textOf: () => string | undefined) {
  const [, algorithm] = /^(?!sha256:)(\w+):/.exec(stored ?? '') ?? [];
  const text = algorithm && textOf();
  if (!algorithm || text === undefined) return undefined;
  return (await computeDigest(Buffer.from(text), algorithm)) === stored ? digest(text) : undefined;
}
