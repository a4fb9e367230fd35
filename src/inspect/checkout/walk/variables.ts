import type { Kustomization } from '../../../api/kustomization.ts';
import { isRecord } from '../../../base/json.ts';
import { isVariableName } from '../../../dialects/substitute.ts';
import { sharedName } from '../../references.ts';
import type { Cluster } from './cluster.ts';
import { isUnknown, standInFor } from './unknown.ts';

export interface KnownVariables {
  values: Record<string, string>;
  /** The cluster may define others. */
  open: boolean;
  /** Names a ConfigMap that no build has given so far. */
  awaited: boolean;
}

/** What the checkout tells of `substituteFrom`. The values of a Secret are never used, so no report can show one. */
export function variablesFor({ metadata, spec }: Kustomization, cluster: Cluster): KnownVariables {
  const known: KnownVariables = { values: {}, open: false, awaited: false };
  for (const { kind, name } of spec.postBuild?.substituteFrom ?? []) {
    const object = cluster.find({ group: '', kind }, sharedName(name, metadata.namespace))?.object;
    known.awaited ||= !object && kind === 'ConfigMap';
    const entries = [object?.data, object?.stringData]
      .filter(isRecord)
      .flatMap((data) => Object.entries(data));
    // An empty ConfigMap in Git is there for an operator to fill.
    known.open ||= entries.length === 0 || kind === 'Secret';
    for (const [key, value] of entries) {
      if (kind === 'ConfigMap' && !isUnknown(value)) known.values[key] = String(value);
      else if (isVariableName(key)) known.values[key] = standInFor(key);
    }
  }
  return known;
}
