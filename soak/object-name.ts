import type { LiveObject } from '../lab/kube-client.ts';

export function nameOf({ kind, metadata }: LiveObject): string {
  return `${kind}/${metadata.name}`;
}
