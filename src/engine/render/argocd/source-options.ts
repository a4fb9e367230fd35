/** The blocks of a source that say how it is rendered, and how an override file changes them. */
import { z } from 'zod';
import { Failure } from '../../../base/failure.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { foldCase } from '../kustomize/references.ts';

const text = z.string().optional();
const flag = z.boolean().optional();
const texts = z.array(z.string()).optional();
const textMap = z.record(z.string(), z.string()).optional();
const map = z.record(z.string(), z.unknown());
const listOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.object(shape)).optional();

const helm = z.object({
  valueFiles: texts,
  ignoreMissingValueFiles: flag,
  values: text,
  valuesObject: z.unknown().optional(),
  parameters: listOf({ name: text, value: text, forceString: flag }),
  fileParameters: listOf({ name: text, path: text }),
  releaseName: text,
  namespace: text,
  kubeVersion: text,
  apiVersions: texts,
  skipTests: flag,
  skipSchemaValidation: flag,
  skipCrds: flag,
  passCredentials: flag,
  version: text,
});

const kustomize = z.object({
  images: texts,
  namePrefix: text,
  nameSuffix: text,
  namespace: text,
  replicas: listOf({ name: text, count: z.union([z.number(), z.string()]) }),
  commonLabels: textMap,
  forceCommonLabels: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotations: textMap,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: flag,
  patches: listOf({ path: text, patch: text, target: map.optional(), options: map.optional() }),
  components: texts,
  ignoreMissingComponents: flag,
  kubeVersion: text,
  apiVersions: texts,
  version: text,
});

const sourceOptions = z.object({
  helm: helm.optional(),
  kustomize: kustomize.optional(),
  directory: z.object({ recurse: flag, include: text, exclude: text, jsonnet: map.optional() }).optional(),
  plugin: z
    .object({ name: text, env: listOf({ name: text, value: text }), parameters: z.array(map).optional() })
    .optional(),
});

export type SourceOptions = z.infer<typeof sourceOptions>;
export type HelmOptions = z.infer<typeof helm>;
export type KustomizeOptions = z.infer<typeof kustomize>;

/** `under` with the blocks of `layer`, which is a source or an override file. `label` names it in an error. */
export function mergeOptions(under: SourceOptions, layer: unknown, label: string): SourceOptions {
  const { data, error } = sourceOptions.safeParse(decodeOver(under, layer, sourceOptions));
  if (data) return data;
  const [issue] = error.issues;
  const field = formatFieldPath(issue?.path ?? []) || 'its content';
  throw new Failure('InvalidSpec', `${label}: Argo CD can't read ${field}: ${issue?.message}`, {
    fix: 'Correct it. A value that looks like a number or a boolean needs quotes',
  });
}

/**
 * Argo CD applies a file as a JSON merge patch, and Go then decodes the result over the old value. So a field's name
 * may be in any case, a null removes nothing, and a list's item keeps what the old item at its position had set.
 */
function decodeOver(old: unknown, value: unknown, schema: z.core.$ZodType): unknown {
  if (value === null || value === undefined) return old;
  if (schema instanceof z.ZodOptional) return decodeOver(old, value, schema.unwrap());
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((item, index) =>
      decodeOver(Array.isArray(old) ? old[index] : undefined, item, schema.element),
    );
  if (schema instanceof z.ZodUnknown) return old === undefined ? value : mergePatch(old, value);
  if (!isRecord(value)) return value;
  const decoded = new Map(Object.entries(isRecord(old) ? old : {}));
  for (const [key, item] of Object.entries(value)) {
    const [name, field] = fieldNamed(key, schema) ?? [];
    const next = name !== undefined && field ? decodeOver(decoded.get(name), item, field) : undefined;
    if (name !== undefined && next !== undefined) decoded.set(name, next);
  }
  return schema instanceof z.ZodObject || schema instanceof z.ZodRecord ? Object.fromEntries(decoded) : value;
}

function fieldNamed(key: string, schema: z.core.$ZodType): [string, z.core.$ZodType] | undefined {
  if (schema instanceof z.ZodRecord) return [key, schema.valueType];
  if (!(schema instanceof z.ZodObject)) return undefined;
  return Object.entries<z.core.$ZodType>(schema.shape).find(([name]) => foldCase(name) === foldCase(key));
}

/** RFC 7386. */
function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const merged = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, mergePatch(valueAt(target, key), value));
  }
  return Object.fromEntries(merged);
}
