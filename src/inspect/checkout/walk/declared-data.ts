import { parseQualifiedName } from '../../../api/spec-references.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef } from '../../../base/objects.ts';
import { isVariableName } from '../../../dialects/substitute.ts';
import { dataOf } from '../../../runtime/core-kinds.ts';
import type { DeclaredCluster } from './cluster.ts';
import { hasUnknownValue, placeholderFor } from './placeholders.ts';
import type { DataReader } from './walker.ts';

/** Reads variables from the checkout alone. Secret values are never used, so no report can leak one. */
export function declaredData(cluster: DeclaredCluster): DataReader {
  return {
    dataIn: (namespace, onUnreadable) => ({
      async sharedData(kind, qualifiedName, options) {
        const name = parseQualifiedName(qualifiedName, namespace);
        const declared = cluster.find({ group: '', kind }, name);
        const entries = Object.entries(declared ? dataOf(declared.object, options) : {});
        // An empty ConfigMap in Git is there for an operator to fill.
        if (entries.length === 0 || kind === 'Secret')
          onUnreadable(new Failure('NotFound', `only the cluster has ${formatRef({ kind, ...name })}`));
        const known = entries.flatMap(([key, value]) => {
          if (kind === 'ConfigMap' && !hasUnknownValue(value.toString())) return [[key, value] as const];
          return isVariableName(key) ? [[key, Buffer.from(placeholderFor(key))] as const] : [];
        });
        return Object.fromEntries(known);
      },
    }),
  };
}
