import { Failure } from '../../../../base/failure.ts';
import { isRecord, stringifyJson, valueAt } from '../../../../base/json.ts';
import { parseYamlDocuments } from '../../../../dialects/yaml.ts';
import { parseFirstDocument } from '../../../../dialects/yaml-values.ts';

/** A number is a double. A bigint is an integer, which only a `targetPath` gives. */
export type Values = Record<string, unknown>;

/** Helm's merge: maps are merged, all else is replaced. A map on only one side is shared, not copied. */
export function mergeValues(base: Values, over: Values): Values {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const under = merged.get(key);
    merged.set(key, isRecord(under) && isRecord(value) ? mergeValues(under, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Only for maps that nothing else references. Copying once for each of many documents takes minutes. */
export function mergeValuesInPlace(base: Values, over: Values): Values {
  for (const [key, value] of Object.entries(over)) {
    const under = valueAt(base, key);
    setOwnProperty(base, key, isRecord(under) && isRecord(value) ? mergeValuesInPlace(under, value) : value);
  }
  return base;
}

/** Plain assignment to the key __proto__ would set the prototype. */
export function setOwnProperty(map: Values, key: string, value: unknown): Values {
  return Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A chart's own values.yaml. Its documents are merged in order, as Helm does. */
export function parseValues(content: Uint8Array, fileName: string): Values {
  return parseYamlDocuments(content, fileName).reduce<Values>(
    (values, document) => mergeValuesInPlace(values, asValues(document, fileName)),
    {},
  );
}

/** A file that `valuesFrom` or `valuesFiles` names. As in Flux, only its first document counts. */
export function parseValuesFile(content: Uint8Array, fileName: string): Values {
  return asValues(parseFirstDocument(content, fileName) ?? {}, fileName);
}

function asValues(document: unknown, fileName: string): Values {
  if (isRecord(document)) return document;
  throw new Failure('InvalidYaml', `${fileName} holds something other than a map of values`, {
    fix: 'Write it as YAML with keys and values',
  });
}

/** A copy in which every number is a double, as in a values file that Helm has read, or in its record of a release. */
export function withDoubles(values: Values): Values {
  return JSON.parse(stringifyJson(values)) as Values;
}
