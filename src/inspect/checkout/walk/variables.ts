import type { Kustomization } from '../../../api/kustomization.ts';
import { isRecord } from '../../../base/json.ts';
import { isVariableName } from '../../../dialects/substitute.ts';
import { parseQualifiedName } from '../../references.ts';
import type { DeclaredCluster } from './cluster.ts';
import { hasUnknownValue, placeholderFor } from './placeholders.ts';

export interface KnownVariables {
  values: Record<string, string>;
  /** The cluster may define more variables. */
  mayHaveMore: boolean;
  /** `substituteFrom` names a ConfigMap that no build has declared yet. */
  awaitsConfigMap: boolean;
}

/** Resolves `substituteFrom` from the checkout. Secret values are never used, so no report can leak one. */
export function variablesFor({ metadata, spec }: Kustomization, cluster: DeclaredCluster): KnownVariables {
  const known: KnownVariables = { values: {}, mayHaveMore: false, awaitsConfigMap: false };
  for (const { kind, name } of spec.postBuild?.substituteFrom ?? []) {
    const object = cluster.find({ group: '', kind }, parseQualifiedName(name, metadata.namespace))?.object;
    known.awaitsConfigMap ||= !object && kind === 'ConfigMap';
    const entries = [object?.data, object?.stringData]
      .filter(isRecord)
      .flatMap((data) => Object.entries(data));
    // An empty ConfigMap in Git is there for an operator to fill.
    known.mayHaveMore ||= entries.length === 0 || kind === 'Secret';
    for (const [key, value] of entries) {
      if (kind === 'ConfigMap' && !hasUnknownValue(value)) known.values[key] = String(value);
      else if (isVariableName(key)) known.values[key] = placeholderFor(key);
    }
  }
  return known;
}
