import type { ImagePolicy, ImageRef } from '../../../api/image-policy.ts';
import type { ImageRepository } from '../../../api/image-repository.ts';
import { Failure } from '../../../base/failure.ts';
import { isTag } from '../../../clients/oci/name.ts';
import { exclusionFilter } from './scan-tags.ts';
import { chooseTag, compilePolicy } from './tag-selector.ts';

export interface AvailableTags {
  source: Pick<ImageRepository['spec'], 'image' | 'exclusionList'>;
  tags: readonly string[];
  /** Undefined if the registry says that there is no such tag. Called only when needed. */
  digestOf(tag: string): Promise<string | undefined>;
}

export interface ResolvedImage {
  image: ImageRef;
  /** The scan lacks the chosen tag, but the registry still has it. */
  unlisted: boolean;
}

/** The image that a policy resolves to, given the one it chose before. */
export async function resolveImage(
  spec: ImagePolicy['spec'],
  available: AvailableTags,
  before?: ImageRef,
): Promise<ResolvedImage> {
  const name = available.source.image;
  const current = before?.name === name ? before : undefined;
  const unlisted = current !== undefined && (await keepsUnlistedTag(spec, available, current.tag));
  const tag = unlisted ? current.tag : await chooseTag(spec, available.tags);
  if (spec.digestReflectionPolicy === 'Never') return { image: { name, tag }, unlisted };

  const known = spec.digestReflectionPolicy === 'IfNotPresent' && current?.tag === tag && current.digest;
  const digest = known || (await available.digestOf(tag));
  if (digest) return { image: { name, tag, digest }, unlisted };
  throw new Failure('Failure', `${name}:${tag} is in the list of tags but has no manifest`, {
    fix: 'Push the tag again, or reconcile the ImageRepository so that it is scanned again',
  });
}

/** Registries and their caches sometimes list too few tags, and that must not roll a workload back. */
async function keepsUnlistedTag(
  spec: ImagePolicy['spec'],
  available: AvailableTags,
  tag: string,
): Promise<boolean> {
  if (available.tags.includes(tag) || !isTag(tag) || exclusionFilter(available.source)(tag)) return false;
  const policy = compilePolicy(spec);
  const listed = await policy.best(available.tags);
  // A numerical policy throws for a tag that an earlier policy chose.
  const winner = await policy.best(listed === undefined ? [tag] : [listed, tag]).catch(() => listed);
  return winner === tag && (await available.digestOf(tag)) !== undefined;
}
