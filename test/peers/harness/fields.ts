import { crdOf } from '../../../src/api/crd.ts';
import type { Kind } from '../../../src/api/define-kind.ts';
import { isRecord, textAt, valueAt } from '../../../src/base/json.ts';
import { releaseOf } from './actions/helm.ts';
import type { Scenario } from './scenario.ts';
import { expandShorthand } from './shorthand.ts';

/** The innermost fields of a kind's spec, as in `Kustomization.dependsOn.name`. */
export function fieldsOf(kind: Kind): string[] {
  const below = (schema: unknown, path: string): string[] => {
    const [items, properties] = [valueAt(schema, 'items'), valueAt(schema, 'properties')];
    if (items) return below(items, path);
    if (!isRecord(properties)) return [path];
    return Object.entries(properties).flatMap(([name, child]) => below(child, `${path}.${name}`));
  };
  const [version] = [valueAt(crdOf(kind), 'spec', 'versions')].flat();
  return below(valueAt(version, 'schema', 'openAPIV3Schema', 'properties', 'spec'), kind.kind);
}

/** The fields that a scenario's manifests and merge patches set, in the same form, with their parents. */
export function fieldsSetIn({ steps }: Scenario): string[] {
  const below = (value: unknown, path: string): string[] => {
    if (Array.isArray(value)) return value.flatMap((item) => below(item, path));
    if (value === null || value === undefined) return [];
    const children = isRecord(value) ? Object.entries(value) : [];
    return [path, ...children.flatMap(([name, child]) => below(child, `${path}.${name}`))];
  };
  const within = (value: unknown): string[] => {
    if (typeof value !== 'object' || value === null) return [];
    const manifest = expandShorthand(value);
    return [
      ...below(valueAt(manifest, 'spec'), textAt(manifest, 'kind')),
      ...below(valueAt(value, 'with', 'spec'), textAt(value, 'object').replace(/\/.*/, '')),
      ...Object.values(value).flatMap(within),
    ];
  };
  return within([steps, steps.flatMap(({ release }) => [release ?? []].flat().map(releaseOf))]);
}
