import { createHash } from 'node:crypto';
import { adler32 } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { isRecord, unicodeEscape } from '../../../base/json.ts';
import { chargeForValue, chargeSteps, checkTextLength, LimitExceeded, withDepthLimit } from '../../budget.ts';
import { any, type Functions, fixed, string, type TemplateFunction } from '../signature.ts';
import { isNil, Struct, sortedEntries, templateError, typeName, type Value } from '../values.ts';
import { invalidBase32At, invalidBase64At } from './padding.ts';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

const mustToJson = fixed([any], (value) => escapeHtml(toJson(value)));
const mustToPrettyJson = fixed([any], (value) => escapeHtml(toJson(value, '\n')));
const mustFromJson = fixed([string], fromJson);

export const encodings: Functions = {
  b64enc: fixed([string], (text) => Buffer.from(text).toString('base64')),
  b64dec: fixed([string], (text) => {
    const at = invalidBase64At(text);
    return at === undefined
      ? Buffer.from(text, 'base64').toString()
      : `illegal base64 data at input byte ${at}`;
  }),
  b32enc: fixed([string], (text) => {
    const digits = regroup([...Buffer.from(text)], 8, 5).map((digit) => BASE32[digit]);
    return digits.join('').padEnd(Math.ceil(digits.length / 8) * 8, '=');
  }),
  b32dec: fixed([string], (text) => {
    const plain = text.replace(/[\r\n]/g, '');
    const at = invalidBase32At(plain);
    if (at !== undefined) return `illegal base32 data at input byte ${at}`;
    const digits = [...plain.replace(/=.*/s, '')].map((digit) => BASE32.indexOf(digit));
    return Buffer.from(regroup(digits, 5, 8)).toString('utf8', 0, Math.floor((digits.length * 5) / 8));
  }),
  sha1sum: hash('sha1'),
  sha256sum: hash('sha256'),
  sha512sum: hash('sha512'),
  adler32sum: fixed([string], (text) => String(adler32(Buffer.from(text)))),
  mustToJson,
  mustToPrettyJson,
  mustFromJson,
  toJson: withFallback(mustToJson, ''),
  toPrettyJson: withFallback(mustToPrettyJson, ''),
  fromJson: withFallback(mustFromJson, null),
  toRawJson: fixed([any], (value) => toJson(value)),
};

/** Makes the plain variant of a Sprig `must…` function, which returns `fallback` on an error. */
export function withFallback(strict: TemplateFunction, fallback: Value): TemplateFunction {
  return {
    call(args) {
      try {
        return strict.call(args);
      } catch (error) {
        if (!(error instanceof Failure) || error instanceof LimitExceeded) throw error;
        chargeSteps(100);
        return fallback;
      }
    },
  };
}

function hash(algorithm: string): TemplateFunction {
  return fixed([string], (text) => createHash(algorithm).update(text).digest('hex'));
}

/** Cuts a stream of `from`-bit numbers into `to`-bit ones, filling the last with zeros. */
function regroup(numbers: number[], from: number, to: number): number[] {
  chargeSteps(numbers.length);
  const bits = numbers.map((number) => number.toString(2).padStart(from, '0')).join('');
  return (bits.match(new RegExp(`.{1,${to}}`, 'g')) ?? []).map((group) =>
    Number.parseInt(group.padEnd(to, '0'), 2),
  );
}

function escapeHtml(json: string): string {
  return json.replace(/[<>&\u2028\u2029]/g, unicodeEscape);
}

/** `margin` starts each line of indented output; it is empty for compact output. */
function toJson(value: Value, margin = ''): string {
  const json = withDepthLimit(() => {
    if (isNil(value)) return 'null';
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'number' && !Number.isFinite(value))
      throw templateError('JSON has no infinity or NaN');
    return typeof value === 'object' ? compositeToJson(value, margin) : String(value);
  });
  checkTextLength(json.length);
  chargeForValue(json);
  return json;
}

function compositeToJson(value: Value & object, margin: string): string {
  const inner = margin && `${margin}  `;
  const enclose = (open: string, items: string[], close: string) =>
    items.length === 0 ? open + close : `${open}${inner}${items.join(`,${inner}`)}${margin}${close}`;
  const member = ([key, item]: [Value, Value]) => {
    if (typeof key !== 'string') throw templateError(`a key of type ${typeName(key)} has no JSON form`);
    return `${toJson(key)}:${margin && ' '}${toJson(item, inner)}`;
  };
  const element = (item: Value) => toJson(item, inner);
  if (Array.isArray(value)) return enclose('[', value.map(element), ']');
  return enclose('{', (value instanceof Struct ? [...value.fields] : sortedEntries(value)).map(member), '}');
}

function fromJson(text: string): Value {
  const convert = (json: unknown): Value =>
    withDepthLimit(() => {
      if (Array.isArray(json)) return json.map(convert);
      if (isRecord(json)) return new Map(Object.entries(json).map(([key, item]) => [key, convert(item)]));
      return typeof json === 'string' || typeof json === 'number' || typeof json === 'boolean' ? json : null;
    });
  try {
    return convert(JSON.parse(text));
  } catch (error) {
    throw error instanceof SyntaxError ? templateError('the text is not JSON') : error;
  }
}
