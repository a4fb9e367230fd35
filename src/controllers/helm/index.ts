import type { LoopDefinition } from '../../runtime/loop.ts';
import { helmReleases } from './loop.ts';

export function loops(services: Parameters<typeof helmReleases>[0]): LoopDefinition[] {
  return [helmReleases(services)];
}
