import type { ImagePolicy, ImageRef } from '../../../api/image-policy.ts';
import type { ImageRepository } from '../../../api/image-repository.ts';
import { Failure } from '../../../base/failure.ts';
import { chooseTag } from './policy-selector.ts';
import { exclusionFilter } from './scan-tags.ts';

export interface AvailableTags {
  source: Pick<ImageRepository['spec'], 'image' | 'exclusionList'>;
  tags: readonly string[];
  /** Undefined if the registry says that there is no such tag. Called only when needed. */
  digestOf(tag: string): Promise<string | undefined>;
}

/** The image that a policy resolves to, given the one before. `unlisted`: only the scan lacks its tag. */
export async function resolveImage(
  spec: ImagePolicy['spec'],
  available: AvailableTags,
  before?: ImageRef,
): Promise<{ image: ImageRef; unlisted: boolean }> {
  const { tags, source, digestOf } = available;
  const name = source.image;
  const current = before?.name === name ? before : undefined;
  const inUse =
    current && !exclusionFilter(source)(current.tag) ? { tags: [current.tag], digestOf } : undefined;
  const { tag, unlisted } = await chooseTag(spec, { tags, inUse });
  if (spec.digestReflectionPolicy === 'Never') return { image: { name, tag }, unlisted };

  const known = spec.digestReflectionPolicy === 'IfNotPresent' && current?.tag === tag && current.digest;
  const digest = known || (await requiredDigest(tag, available));
  return { image: { name, tag, digest }, unlisted };
}

async function requiredDigest(tag: string, { source, digestOf }: AvailableTags): Promise<string> {
  try {
    const digest = await digestOf(tag);
    if (digest) return digest;
    throw new Failure('Failed', 'it is in the list of tags but has no manifest', {
      fix: 'Push the tag again, or reconcile the ImageRepository so that it is scanned again',
    });
  } catch (error) {
    if (!(error instanceof Failure) || error.terminal) throw error;
    throw error.wrap(`failed fetching digest of ${source.image}:${tag}`, 'Failed');
  }
}
