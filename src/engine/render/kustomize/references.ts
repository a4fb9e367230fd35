import type { FieldPath } from '../../../base/field-path.ts';
import { isRecord } from '../../../base/json.ts';
import { closestMatch } from '../../../base/text.ts';
import { BuildFailure } from './failures.ts';

/** How kustomize interprets the string in a field. */
export type ReferenceRole =
  | 'resource'
  | 'component'
  | 'plugin'
  | 'file'
  | 'yaml'
  | 'patch'
  | 'patchOrInline'
  | 'inlinePatch'
  | 'keyedFile'
  | 'secretKeyedFile'
  | 'secretEnv';

/** Dotted paths, where `*` is each item of a list. */
type RolesByPath = Readonly<Record<string, ReferenceRole>>;

export interface KustomizeReference {
  role: ReferenceRole;
  value: string;
  at: FieldPath;
  replace(value: string): void;
}

/** Every field of a kustomization file in kustomize 5.8. One that is not here fails the build. */
const kustomizationFields: Readonly<Record<string, RolesByPath | 'runsHelm'>> = {
  resources: { '*': 'resource' },
  bases: { '*': 'resource' },
  components: { '*': 'component' },
  generators: { '*': 'plugin' },
  transformers: { '*': 'plugin' },
  validators: { '*': 'plugin' },
  crds: { '*': 'yaml' },
  configurations: { '*': 'yaml' },
  openapi: { path: 'file' },
  replacements: { '*.path': 'yaml' },
  patches: { '*.path': 'patch', '*.patch': 'inlinePatch' },
  patchesJson6902: { '*.path': 'patch', '*.patch': 'inlinePatch' },
  patchesStrategicMerge: { '*': 'patchOrInline' },
  configMapGenerator: { '*.files.*': 'keyedFile', '*.envs.*': 'file', '*.env': 'file' },
  secretGenerator: { '*.files.*': 'secretKeyedFile', '*.envs.*': 'secretEnv', '*.env': 'secretEnv' },
  helmCharts: 'runsHelm',
  helmChartInflationGenerator: 'runsHelm',
  helmGlobals: {},
  apiVersion: {},
  kind: {},
  metadata: {},
  namespace: {},
  namePrefix: {},
  nameSuffix: {},
  labels: {},
  commonLabels: {},
  commonAnnotations: {},
  images: {},
  imageTags: {},
  replicas: {},
  vars: {},
  sortOptions: {},
  generatorOptions: {},
  buildMetadata: {},
};

/** Every built-in generator and transformer but the one that runs Helm. */
const builtinPlugins: Readonly<Record<string, RolesByPath>> = {
  ConfigMapGenerator: { 'files.*': 'keyedFile', 'envs.*': 'file' },
  SecretGenerator: { 'files.*': 'secretKeyedFile', 'envs.*': 'secretEnv' },
  PatchTransformer: { path: 'patch', patch: 'inlinePatch' },
  PatchJson6902Transformer: { path: 'patch' },
  PatchStrategicMergeTransformer: { 'paths.*': 'patchOrInline', patches: 'inlinePatch' },
  ReplacementTransformer: { 'replacements.*.path': 'yaml' },
  ValueAddTransformer: { targetFilePath: 'yaml' },
  AnnotationsTransformer: {},
  HashTransformer: {},
  IAMPolicyGenerator: {},
  ImageTagTransformer: {},
  LabelTransformer: {},
  NamespaceTransformer: {},
  PrefixSuffixTransformer: {},
  PrefixTransformer: {},
  ReplicaCountTransformer: {},
  SuffixTransformer: {},
};

/** Go matches a JSON key to a field in any case, and takes `ſ` for an `s`. */
export function foldCase(key: string): string {
  return key.toUpperCase().toLowerCase();
}

const fieldsByFoldedName = new Map(Object.keys(kustomizationFields).map((field) => [foldCase(field), field]));

/** The canonical spelling of a kustomization field. Throws for an unknown field, or one that runs Helm. */
export function kustomizationField(key: string, value: unknown, allowsCharts = false): string {
  const field = fieldsByFoldedName.get(foldCase(key));
  if (key === 'spec') {
    throw new BuildFailure("kustomize reads a file of this name as its own, and this one holds Flux's kind", {
      fix: 'Give the file another name',
    });
  }
  if (field === undefined) {
    // The key is not quoted: if the file is not a kustomization at all, the key may be sensitive.
    throw new BuildFailure('a kustomization file has no such field', {
      fix: `Correct or remove it; the nearest is "${closestMatch(key.slice(0, 64), fieldsByFoldedName.values())}"`,
    });
  }
  const empty = value === null || (Array.isArray(value) && value.length === 0);
  if (kustomizationFields[field] === 'runsHelm' && !empty && !allowsCharts) {
    throw new BuildFailure(`${field} needs Helm, which a build may not run`, {
      fix: 'Install the chart with a HelmRelease',
    });
  }
  return field;
}

/** The kustomization's fields must have their canonical spelling. */
export function referencesOfKustomization(kustomization: Record<string, unknown>): KustomizeReference[] {
  return Object.keys(kustomization).flatMap((field) => {
    const roles = kustomizationFields[field];
    if (typeof roles !== 'object') return [];
    return Object.entries(roles).flatMap(([path, role]) => find(kustomization, `${field}.${path}`, role));
  });
}

export function referencesOfPlugin(config: Record<string, unknown>): KustomizeReference[] {
  const kind = String(config.kind);
  const roles = Object.hasOwn(builtinPlugins, kind) ? builtinPlugins[kind] : undefined;
  if (config.apiVersion !== 'builtin' || !roles) {
    throw new BuildFailure(
      `the kustomize plugin ${JSON.stringify(kind)} is a program, which a build may not run`,
      {
        code: 'NotRenderable',
        fix: 'Use the built-in generators and transformers, spec.decryption for secrets, and a HelmRelease for a chart',
      },
    );
  }
  return Object.entries(roles).flatMap(([path, role]) => find(config, path, role));
}

/**
 * kustomize has resolved the merge keys of a plugin's configuration by now, and it drops any other key named `<<`.
 * One that stayed could be taken for a merge key later, and bring in a path that was not staged.
 */
export function dropMergeKeys(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  Reflect.deleteProperty(value, '<<');
  Object.values(value).forEach(dropMergeKeys);
}

function find(root: Record<string, unknown>, path: string, role: ReferenceRole): KustomizeReference[] {
  let fields: KustomizeField[] = [{ value: root, at: [], replace: () => {} }];
  for (const step of path.split('.')) fields = fields.flatMap((field) => childFields(field, step));
  // A value of another type names no staged file, and is left for kustomize to reject.
  return fields.flatMap(({ value, ...field }) =>
    typeof value === 'string' && value !== '' ? [{ ...field, role, value }] : [],
  );
}

type KustomizeField = Pick<KustomizeReference, 'at' | 'replace'> & { value: unknown };

function childFields({ value: parent, at }: KustomizeField, step: string): KustomizeField[] {
  const field = (holder: object, key: string | number, value: unknown): KustomizeField => ({
    value,
    at: [...at, key],
    replace: (next) => void Reflect.set(holder, key, next),
  });
  if (step === '*')
    return Array.isArray(parent) ? parent.map((item, index) => field(parent, index, item)) : [];
  if (!isRecord(parent)) return [];
  return Object.entries(parent)
    .filter(([key]) => foldCase(key) === foldCase(step))
    .map(([key, value]) => field(parent, key, value));
}
