/**
 * Flux reads the root kustomization file into kustomize's Go type and writes it out again. That drops unknown
 * fields, and turns numbers and booleans into text, so repositories that work with Flux contain both.
 */
import { getOrInsert } from '../../../base/collections.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { isRecord } from '../../../base/json.ts';
import { closestMatch, editDistance } from '../../../base/text.ts';
import { BuildFailure, formatPosition } from './failures.ts';
import { limits } from './limits.ts';
import { YamlPositions } from './positions.ts';
import { foldCase } from './references.ts';

/** `texts` is a map of strings. An `other` value is left for kustomize to judge. */
type Shape = 'text' | 'texts' | 'other' | readonly [Shape] | Struct;
interface Struct {
  readonly [field: string]: Shape;
}

const text = (...fields: string[]): Struct => Object.fromEntries(fields.map((field) => [field, 'text']));
const each = (shape: Shape, ...fields: string[]): Struct =>
  Object.fromEntries(fields.map((field) => [field, [shape] as const]));

const type = text('group', 'version', 'kind');
const id = { ...type, ...text('name', 'namespace') };
const selector = { ...id, ...text('labelSelector', 'annotationSelector') };
const fieldOptions: Struct = { ...text('delimiter', 'encoding'), index: 'other', create: 'other' };
const generatorOptions: Struct = {
  labels: 'texts',
  annotations: 'texts',
  disableNameSuffixHash: 'other',
  immutable: 'other',
};
const generator = {
  ...text('name', 'namespace', 'behavior', 'env'),
  ...each('text', 'literals', 'files', 'envs'),
  options: generatorOptions,
};

/** The fields that bring objects into a build. */
const objectFields: Struct = {
  ...each('text', 'resources', 'bases', 'components', 'generators'),
  configMapGenerator: [generator],
  secretGenerator: [{ ...generator, type: 'text' }],
};

const kustomization: Struct = {
  ...objectFields,
  ...text('apiVersion', 'kind', 'namespace', 'namePrefix', 'nameSuffix'),
  ...each('text', 'crds', 'configurations', 'transformers', 'validators', 'buildMetadata'),
  ...each('other', 'patchesStrategicMerge', 'helmCharts', 'helmChartInflationGenerator'),
  ...each({ ...text('path', 'patch'), target: selector, options: 'other' }, 'patches', 'patchesJson6902'),
  ...each(text('name', 'newName', 'newTag', 'tagSuffix', 'digest'), 'images', 'imageTags'),
  metadata: { ...text('name', 'namespace'), labels: 'texts', annotations: 'texts' },
  openapi: 'texts',
  commonLabels: 'texts',
  commonAnnotations: 'texts',
  labels: [
    {
      pairs: 'texts',
      includeSelectors: 'other',
      includeTemplates: 'other',
      fields: [{ ...type, path: 'text', create: 'other' }],
    },
  ],
  replicas: [{ name: 'text', count: 'other' }],
  replacements: [
    {
      ...text('path', 'sourceValue'),
      source: { ...id, fieldPath: 'text', options: fieldOptions },
      targets: [{ select: selector, reject: [selector], fieldPaths: ['text'], options: fieldOptions }],
    },
  ],
  vars: [{ name: 'text', objref: { ...id, apiVersion: 'text' }, fieldref: text('fieldPath') }],
  sortOptions: { order: 'text', legacySortOptions: each('text', 'orderFirst', 'orderLast') },
  generatorOptions,
  helmGlobals: 'other',
  // Flux's own kind under this file name, which has an error of its own.
  spec: 'other',
};

const OBJECT_FIELDS = Object.keys(objectFields).map(foldCase);
const MAX_TYPOS = 2;

const foldedStructs = new Map<Struct, ReadonlyMap<string, Shape>>();

/** The document as Flux passes it to kustomize, and a warning for each field that was dropped. */
export function asRootDocument(document: Record<string, unknown>, source: string, file: string) {
  const warnings: string[] = [];
  const listsObjects = Object.keys(document).some((key) => OBJECT_FIELDS.includes(foldCase(key)));
  let unknownFields = 0;
  let parsed: YamlPositions | undefined;
  const positions = () => {
    parsed ??= new YamlPositions(source);
    return parsed;
  };
  const placeOf = (at: FieldPath) => ({ file, line: positions().lineOf(at) });

  const asText = (value: unknown, at: FieldPath): unknown => {
    if (!['number', 'bigint', 'boolean'].includes(typeof value)) return value;
    const converted = String(value);
    if (typeof value === 'boolean') return converted;
    // Where its text is unknown, as behind an alias, only an integer is taken to have kept its digits.
    const written = positions().sourceOf(at);
    if (written === undefined ? /^-?\d+$/.test(converted) : written === converted) return converted;
    throw new BuildFailure(`this number would be read as ${converted}`, {
      place: placeOf(at),
      fix: 'Put it in quotes',
    });
  };

  const conformStruct = (value: Record<string, unknown>, struct: Struct, at: FieldPath) => {
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, child]) => {
        const shape = shapeOf(key, struct);
        if (shape) return [[key, conform(child, shape, [...at, key])]];
        if (++unknownFields > limits.unknownFields) throw tooManyUnknownFields(file);
        // Kept, so that it fails the build. Dropping it could prune all that it lists.
        if (at.length === 0 && (!listsObjects || resemblesObjectField(key))) return [[key, child]];
        // The key is not quoted, for the same reason as in a base.
        const nearest = closestMatch(key.slice(0, 64), Object.keys(struct));
        warnings.push(
          `${formatPosition(placeOf([...at, key]))} is ignored: there is no such field; the nearest is "${nearest}"`,
        );
        return [];
      }),
    );
  };

  const conform = (value: unknown, shape: Shape, at: FieldPath): unknown => {
    if (shape === 'text') return asText(value, at);
    if (shape === 'other') return value;
    if (isList(shape))
      return Array.isArray(value)
        ? value.map((item, index) => conform(item, shape[0], [...at, index]))
        : value;
    if (!isRecord(value)) return value;
    if (shape !== 'texts') return conformStruct(value, shape, at);
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key, asText(child, [...at, key])]),
    );
  };

  return { document: conformStruct(document, kustomization, []), warnings };
}

function isList(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

function shapeOf(key: string, struct: Struct): Shape | undefined {
  const fold = () => new Map(Object.entries(struct).map(([field, shape]) => [foldCase(field), shape]));
  return getOrInsert(foldedStructs, struct, fold).get(foldCase(key));
}

function resemblesObjectField(key: string): boolean {
  return OBJECT_FIELDS.some((field) => editDistance(foldCase(key.slice(0, 64)), field) <= MAX_TYPOS);
}

function tooManyUnknownFields(file: string): BuildFailure {
  return new BuildFailure(`the file has more than ${limits.unknownFields} unknown fields`, {
    place: { file },
    fix: 'Remove them',
  });
}
