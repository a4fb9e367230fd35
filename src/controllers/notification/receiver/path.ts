import { sha256 } from '../../../base/digest.ts';
import { textAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';

type Named = Pick<KubeObject, 'metadata'>;

/** Flux joins these with no separator, so different Receivers can come to the same path. */
const joinedName = ({ metadata: { name, namespace } }: Named) => `${name}${namespace}`;

export function pathOf(receiver: Named, token: Buffer): string {
  return `/hook/${sha256(Buffer.concat([token, Buffer.from(joinedName(receiver))]))}`;
}

/**
 * The path of a generic-oidc Receiver has no token in it, so another team could choose a name that gives the same path,
 * and read its webhooks. Of two such Receivers the older keeps the path, and neither does if they are equally old.
 */
export function isPathTaken(self: Named, token: Buffer, receivers: readonly KubeObject[]): boolean {
  const joined = `${token}${joinedName(self)}`;
  const createdAt = (receiver: Named) => textAt(receiver, 'metadata', 'creationTimestamp');
  return receivers.some(
    (other) =>
      joinedName(other) === joined &&
      other.metadata.uid !== self.metadata.uid &&
      textAt(other, 'spec', 'type') === 'generic-oidc' &&
      (token.length > 0 || createdAt(other) <= createdAt(self)),
  );
}
