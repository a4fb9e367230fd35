import { unsupported } from '../../../base/failure.ts';
import { isRecord } from '../../../base/json.ts';
import { nearest } from '../../../base/text.ts';
import { BuildFault } from './faults.ts';
import type { FieldPath } from './positions.ts';

/** What kustomize takes the text at some place for. */
export type Role =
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
type Forms = Readonly<Record<string, Role>>;

export interface Reference {
  role: Role;
  value: string;
  at: FieldPath;
  replace(value: string): void;
}

/** Every field of a kustomization file in kustomize 5.8. One that is not here fails the build. */
const kustomizationFields: Readonly<Record<string, Forms | 'unsupported'>> = {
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
  helmCharts: 'unsupported',
  helmChartInflationGenerator: 'unsupported',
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
const builtinPlugins: Readonly<Record<string, Forms>> = {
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
function fold(key: string): string {
  return key.toUpperCase().toLowerCase();
}

const fieldsByFoldedName = new Map(Object.keys(kustomizationFields).map((field) => [fold(field), field]));

/** The usual spelling of a field of a kustomization file. Throws for one that we don't know or don't run. */
export function kustomizationField(key: string, value: unknown): string {
  const field = fieldsByFoldedName.get(fold(key));
  if (key === 'spec') {
    throw new BuildFault(
      "kustomize reads a file of this name as its own, and this one holds Flux's kind",
      undefined,
      {
        fix: 'Give the file another name',
      },
    );
  }
  if (field === undefined) {
    // The key stays out of the message: in a file that is no kustomization at all, it may be anything.
    throw new BuildFault('a kustomization file has no such field', undefined, {
      fix: `Correct or remove it; the nearest is "${nearest(key.slice(0, 64), fieldsByFoldedName.values())}"`,
    });
  }
  const empty = value === null || (Array.isArray(value) && value.length === 0);
  if (kustomizationFields[field] === 'unsupported' && !empty) {
    throw unsupported(field, 'Install the chart with a HelmRelease');
  }
  return field;
}

/** The references in a kustomization whose fields have their usual spelling. */
export function referencesOfKustomization(kustomization: Record<string, unknown>): Reference[] {
  return Object.keys(kustomization).flatMap((field) => {
    const forms = kustomizationFields[field];
    if (typeof forms !== 'object') return [];
    return Object.entries(forms).flatMap(([form, role]) => find(kustomization, `${field}.${form}`, role));
  });
}

export function referencesOfPlugin(config: Record<string, unknown>): Reference[] {
  const kind = String(config.kind);
  const forms = Object.hasOwn(builtinPlugins, kind) ? builtinPlugins[kind] : undefined;
  if (config.apiVersion !== 'builtin' || !forms) {
    throw unsupported(
      `the kustomize plugin ${JSON.stringify(kind)}`,
      'Use the built-in generators and transformers, spec.decryption for secrets, and a HelmRelease for a chart',
    );
  }
  if (holdsMergeKey(config)) throw unsupported('a key named << in a generator or transformer', 'Rename it');
  return Object.entries(forms).flatMap(([form, role]) => find(config, form, role));
}

/** kustomize writes a plugin's configuration out and reads it again, and could then take the key as a merge. */
function holdsMergeKey(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsMergeKey);
  return isRecord(value) && (Object.hasOwn(value, '<<') || Object.values(value).some(holdsMergeKey));
}

function find(root: Record<string, unknown>, form: string, role: Role): Reference[] {
  let slots: Slot[] = [{ value: root, at: [], replace: () => {} }];
  for (const step of form.split('.')) slots = slots.flatMap((slot) => slotsIn(slot, step));
  // Any other type is kustomize's to refuse, and names no staged file.
  return slots.flatMap(({ value, ...slot }) =>
    typeof value === 'string' && value !== '' ? [{ ...slot, role, value }] : [],
  );
}

type Slot = Pick<Reference, 'at' | 'replace'> & { value: unknown };

function slotsIn({ value: parent, at }: Slot, step: string): Slot[] {
  const slot = (holder: object, key: string | number, value: unknown): Slot => ({
    value,
    at: [...at, key],
    replace: (next) => void Reflect.set(holder, key, next),
  });
  if (step === '*')
    return Array.isArray(parent) ? parent.map((item, index) => slot(parent, index, item)) : [];
  if (!isRecord(parent)) return [];
  return Object.entries(parent)
    .filter(([key]) => fold(key) === fold(step))
    .map(([key, value]) => slot(parent, key, value));
}
