import type { Resource } from '../../../api/define-kind.ts';
import { kinds } from '../../../api/kinds.ts';
import type { SpecReference } from '../../../api/spec-references.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { knownReferencesOf } from '../../references.ts';
import type { DeclaredCluster, ParsedObject } from '../walk/cluster.ts';

export interface DeclaredReference extends SpecReference {
  from: ParsedObject<Resource>;
}

export function declaredReferencesIn(cluster: DeclaredCluster): DeclaredReference[] {
  return kinds
    .flatMap((kind) => cluster.all(kind))
    .flatMap((from) => knownReferencesOf(from.object).map((reference) => ({ ...reference, from })));
}

export function objectIdOfParsed({ resource: { kind, metadata } }: ParsedObject<Resource>): ObjectId {
  return { kind, namespace: metadata.namespace, name: metadata.name };
}
