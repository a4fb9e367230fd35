import type { Resource } from '../../../api/kind.ts';
import { kinds } from '../../../api/kinds.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import { referencesOf, type SpecReference } from '../../references.ts';
import type { Cluster, Parsed } from '../walk/cluster.ts';

export interface Link extends SpecReference {
  from: Parsed<Resource>;
}

export function linksIn(cluster: Cluster): Link[] {
  return kinds
    .flatMap((kind) => cluster.all(kind))
    .flatMap((from) => referencesOf(from.object).map((reference) => ({ ...reference, from })));
}

export function partyOf({ resource: { kind, metadata } }: Parsed<Resource>): Party {
  return { kind, namespace: metadata.namespace, name: metadata.name };
}
