import {
  DUMP_SCHEMA,
  defineScalarTag,
  floatYaml11Tag,
  intYaml11Tag,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  Schema,
  seqTag,
  strTag,
} from 'js-yaml';
import { parseGoFloat, parseGoInteger } from './numbers.ts';
import { decodeAsGo } from './utf8.ts';

const TAG = 'tag:yaml.org,2002:';
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
/** Matches anything that some YAML parser reads as a number. They disagree on `e3`, `0:30` and a lone dot. */
const LOOKS_NUMERIC = /^[-+]?(?:0[xob][\da-f_]+|[\d_:]*(?:\.[\d_]*)?(?:e[-+]?\d+)?)$/i;
export const NUMBER_STARTS = [...'0123456789+-.'];
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]?\d:[0-5]?\d(?:[.,]\d+)?`;
const ZONE = String.raw`Z|[-+](?:[01]\d|2[0-4]):(?:[0-5]\d|60)`;
const TIMESTAMP = new RegExp(String.raw`^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]${CLOCK}(?:${ZONE})| +${CLOCK})?$`);

function readInteger(source: string): number | bigint | typeof NOT_RESOLVED {
  const plain = source.replace(/(?!^)_/g, '');
  // go-yaml also takes a sign after this prefix.
  const value = parseGoInteger(plain.replace(/^0b([-+])/, '$10b'));
  if (value === undefined || value < -(2n ** 63n)) return NOT_RESOLVED;
  if (value >= 2n ** (plain.startsWith('+') ? 63n : 64n)) return NOT_RESOLVED;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function readFloat(source: string): number | typeof NOT_RESOLVED {
  if (NOT_FINITE.test(source)) return Number(source.replace(/\.inf/i, 'Infinity'));
  // An integer comes here only if it has the tag !!float.
  const integer = readInteger(source);
  if (integer !== NOT_RESOLVED) return integer < 2n ** 63n ? Number(integer) : NOT_RESOLVED;
  // After a leading dot, Go allows an underscore only between two digits.
  const plain = source.replace(source.startsWith('.') ? /(?<=\d)_(?=\d)/g : /(?!^)_/g, '');
  return parseGoFloat(plain) ?? NOT_RESOLVED;
}

function readBoolean(source: string): boolean | typeof NOT_RESOLVED {
  if (TRUE.test(source)) return true;
  return FALSE.test(source) ? false : NOT_RESOLVED;
}

function isTimestamp(source: string): boolean {
  const [year, month = 0, day] = TIMESTAMP.exec(source)?.slice(1).map(Number) ?? [];
  if (year === undefined) return false;
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1;
}

function readBinary(source: string): string | typeof NOT_RESOLVED {
  const encoded = source.replace(/[\r\n]/g, '');
  const isBase64 = encoded.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(encoded);
  return isBase64 ? decodeAsGo(Buffer.from(encoded, 'base64')) : NOT_RESOLVED;
}

export function scalarTag(name: string, resolve: (source: string) => unknown, implicitFirstChars?: string[]) {
  const implicit = implicitFirstChars !== undefined;
  return defineScalarTag(TAG + name, { resolve, implicit, implicitFirstChars, identify: () => false });
}

const NOT_JSON = 'JSON has no place for infinity or NaN';

const isNotFinite = (value: unknown) => typeof value === 'number' && !Number.isFinite(value);

export const sequence: typeof seqTag = {
  ...seqTag,
  addItem: (list, item, index) => (isNotFinite(item) ? NOT_JSON : seqTag.addItem(list, item, index)),
};

export const mapping: typeof mapTag = {
  ...mapTag,
  addPair(map, key, value) {
    if (typeof key === 'object') return 'a key is null, a list or a map';
    return isNotFinite(key) || isNotFinite(value) ? NOT_JSON : mapTag.addPair(map, key, value);
  },
};

/** Scalars as sigs.k8s.io/yaml reads them, which is neither YAML 1.1 nor 1.2. */
export const kubernetesSchema = new Schema([
  strTag,
  sequence,
  mapping,
  nullCoreTag,
  mergeTag,
  scalarTag('bool', readBoolean, [...'yYnNtTfFoO']),
  scalarTag('int', readInteger, NUMBER_STARTS),
  scalarTag('float', readFloat, NUMBER_STARTS),
  scalarTag('binary', readBinary),
  scalarTag('timestamp', (source) => (isTimestamp(source) ? source : NOT_RESOLVED)),
  // Kubernetes ignores unknown tags.
  ...[strTag, sequence, mapping].map((tag) => ({ ...tag, tagName: '', matchByTagPrefix: true })),
]);

/** Whether go-yaml would take this text without quotes for a string. It knows timestamps, which JSON turns back into text. */
export function readsAsText(text: string): boolean {
  return typeof kubernetesSchema.resolveImplicitScalarTag(text).value === 'string' && !isTimestamp(text);
}

/** Quotes every string that YAML 1.1, YAML 1.2 or Kubernetes would read as something else. */
export const portableSchema = DUMP_SCHEMA.withTags(
  {
    ...intYaml11Tag,
    implicitFirstChars: NUMBER_STARTS,
    identify: (value: unknown) => typeof value === 'bigint' || Number.isSafeInteger(value),
    represent: (value: unknown) => String(value),
    checkPattern: (source: string) =>
      DUMP_SCHEMA.checkImplicitScalarTag(source).tagName === intYaml11Tag.tagName ||
      readInteger(source) !== NOT_RESOLVED,
  },
  {
    ...floatYaml11Tag,
    implicitFirstChars: [...NUMBER_STARTS, 'e', 'E'],
    identify: (value: unknown) => typeof value === 'number' && !Number.isSafeInteger(value),
    represent: writeFloat,
    checkPattern: (source: string) => LOOKS_NUMERIC.test(source) || readFloat(source) !== NOT_RESOLVED,
  },
);

/** YAML 1.1 needs the dot, and without it a large whole double would read back as a bigint. */
function writeFloat(value: number): string {
  if (!Number.isFinite(value)) return floatYaml11Tag.represent(value);
  return String(value).replace(/^(-?\d+)(?=e|$)/, '$1.0');
}
