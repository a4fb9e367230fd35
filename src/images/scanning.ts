import type { Mirrors } from '../base/mirrors.ts';
import type { LoopDefinition } from '../runtime/loop.ts';
import { imagePolicies } from './image-policy.ts';
import { imageRepositories } from './image-repository.ts';
import { Scans } from './scans.ts';

/** The loops of ImageRepository and ImagePolicy, which share the tags. */
export function imageScanning({ mirrors }: { mirrors: Mirrors }): LoopDefinition[] {
  const scans = new Scans();
  return [imageRepositories(scans, mirrors), imagePolicies(scans, mirrors)];
}
