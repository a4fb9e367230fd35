/**
 * Removes secrets from messages. A credential only appears verbatim. A value that goes into a manifest gets
 * parsed, truncated and converted, so errors from the API server, Helm or kustomize show it in other forms.
 */
import { encodingsOf, MASK, redact } from './redact.ts';

/** A shorter fragment of a secret would match unrelated text. */
const MIN_QUOTED_PART = 4;

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"`;
/** Precedes a rejected value in a validation error. Any may derive from a secret, so all are masked. */
const ECHOED_VALUE_PREFIX =
  /\b(?:(?:Invalid|Unsupported|Duplicate) value: |Not found: |got:? (?!an? )|invalid character |invalid map key: )/g;
/** How Go starts to print a map, a struct or a slice. */
const GO_COMPOSITE_START =
  /&?\b(?:map\[(?!string\]interface \{\}(?![{(]))|\w+\.[A-Z]\w*\{)|\[\][\w.]+(?: \{\})?\{|&\{/g;
/** Type names in JSON Schema and Go templates. */
const TYPE_NAME =
  /^"?(?:string|number|integer|boolean|object|array|null|bool|int|int64|float64|(?:map\[string\]|\[\])?interface \{\})"?$/;
/** Quoted strings, including nested (escaped) and unterminated ones. */
const QUOTATIONS = [
  /(\\")(.*?)(\\")/g,
  /(")((?:[^"\\\n]|\\.)*)("|$)/gm,
  /(?<!\w)(')(.*?)('(?!\w)|$)/gm,
  /(`)([^`]*)(`|$)/g,
];
const NAMES_BEFORE = /\b(?:resource|namespace|group|field|kind|version|User|patch) $/;
const NAMES_AFTER = /^ (?:is invalid|is forbidden|not found|already exists)/;
/** `Kind/namespace/name` made of short lower-case words, which are too guessable to be secret. */
const PLAIN_OBJECT_REF = /(\b[A-Z][A-Za-z]+(?:\/[a-z]{1,12}(?:-[a-z]{1,12})?){1,2}(?=[\s:,;]|$))/;

export class SecretRedactor {
  readonly #credentials = new Set<string>();
  readonly #contents = new Set<string>();
  #values: string[] | undefined;

  addCredential(secret: string): void {
    this.#credentials.add(secret);
  }

  /** A value, or a file of values, that goes into manifests. */
  addContent(secret: string): void {
    this.#contents.add(secret);
    this.#values = undefined;
  }

  /** `isPublic` exempts values that are public anyway, such as one that is also the name of a release. */
  clean(text: string, isPublic: (secret: string) => boolean = () => false): string {
    this.#values ??= [...new Set([...this.#contents].flatMap(secretValuesIn))];
    const values = this.#values.filter((value) => !isPublic(value));
    const whole = [...this.#credentials, ...this.#contents].filter((secret) => !isPublic(secret));
    if (this.#contents.size === 0) return redact(text, whole);
    const secrets = [...whole, ...values, ...values.flatMap(otherEncodings)];
    const matcher = new SecretMatcher(values, [...this.#contents]);
    const unquoted = QUOTATIONS.reduce(
      (rest, form) => maskQuoted(rest, form, matcher),
      maskEchoedValues(text),
    );
    const decoded = unquoted.replace(/[A-Za-z\d+/]{8,}={0,2}/g, (word) =>
      matcher.isEncodedIn(word) ? MASK : word,
    );
    const present = secrets.filter((secret) =>
      encodingsOf(secret).some((encoding) => decoded.includes(encoding)),
    );
    // Object references stay unmasked: masking a guessable word in one would reveal the secret.
    return decoded
      .split(PLAIN_OBJECT_REF)
      .map((part, index) => (index % 2 === 1 ? part : redact(part, present)))
      .join('')
      .replace(/[\p{L}\d]{6,}/gu, (word) => (matcher.hasToken(word) ? MASK : word));
  }
}

/** The values in JSON, YAML or `key=value` lines (keys stay readable in messages). Other text is one value. */
export function secretValuesIn(secret: string): string[] {
  const text = secret.trim();
  if (!/^[[{]|\n/.test(text)) return text ? [text] : [];
  const items = new RegExp(String.raw`(${QUOTED}|'[^']*')(\s*:)?|[^\s,[\]{}"'][^,[\]{}]*`, 'g');
  const withoutKey = (entry: string) =>
    entry.trim().replace(/^(?:- +)*(?:[\w./-]+(?::(?:\s+|$)|=(?=[^=])))?/, '');
  return text
    .split('\n')
    .map(withoutKey)
    .flatMap((line) =>
      /^[[{"']/.test(line)
        ? [...line.matchAll(items)].map(([item, , colon]) => (colon ? '' : unquote(withoutKey(item))))
        : [line],
    )
    .flatMap((value) => value.split('\n').map((line) => line.trim()))
    .filter((value) => /[\p{L}\d]/u.test(value));
}

function unquote(item: string): string {
  return /^(["']).*\1$/.test(item) ? unescaped(item.slice(1, -1)) : item;
}

/** Undoes the quoting of JSON, and of Go's `%q`. */
function unescaped(text: string): string {
  return text.replace(/\\(x[\da-f]{2}|u[\da-fA-F]{4}|U000[\da-f]{5}|.)/g, (_, code: string) =>
    code.length > 1
      ? String.fromCodePoint(Number.parseInt(code.slice(1), 16))
      : ('\x07\b\f\n\r\t\v'['abfnrtv'.indexOf(code)] ?? code),
  );
}

/** The value URL-encoded and, for a long integer, as Go prints it after conversion to a float. */
function otherEncodings(value: string): string[] {
  const asFloat = /^\d{7,}$/.test(value)
    ? [
        Number(value)
          .toExponential()
          .replace(/\+(?=\d$)/, '+0'),
      ]
    : [];
  return [encodeURIComponent(Buffer.from(value).toString()), ...asFloat];
}

/** Tests whether a piece of a message comes from a secret, ignoring case. */
class SecretMatcher {
  readonly #values: ReadonlySet<string>;
  readonly #text: string;
  /** Also includes JSON keys, which may be as secret as the values. */
  readonly #withKeys: string;

  constructor(values: readonly string[], contents: readonly string[]) {
    this.#values = new Set(values.map((value) => value.toLowerCase()));
    this.#text = [...this.#values].join('\n');
    this.#withKeys = [this.#text, ...contents.filter((text) => /^\s*\{/.test(text))].join('\n').toLowerCase();
  }

  isValue(piece: string): boolean {
    return this.#values.has(piece.toLowerCase());
  }

  /** A short value also matches without a leading `*`, `&` or `!` (a YAML alias, anchor or tag). */
  hasPart(piece: string): boolean {
    const part = piece
      .trim()
      .replace(/\.\.\.$/, '')
      .toLowerCase();
    if (part.length >= MIN_QUOTED_PART) return this.#text.includes(part);
    return part !== '' && ['', '*', '&', '!'].some((sign) => this.#values.has(sign + part));
  }

  /** Matches only random-looking words. Ordinary words and API terms would be masked all over a message. */
  hasToken(word: string): boolean {
    const isToken =
      word.length >= 20 || (/\d/.test(word) && !/^(?:v\d(?:alpha|beta)\d|sha\d+|base64)$/.test(word));
    return isToken && this.#withKeys.includes(word.toLowerCase());
  }

  isEncodedIn(word: string): boolean {
    const decoded = Buffer.from(word, 'base64').toString();
    if (!/^[\s -~]{4,}$/.test(decoded)) return false;
    return [decoded, ...decoded.split(/[\s:=@"]/)].some((piece) => this.hasPart(piece));
  }
}

function maskQuoted(text: string, form: RegExp, matcher: SecretMatcher): string {
  return text.replace(form, (all, open: string, inner: string, close: string, at: number) => {
    const piece = unescaped(inner);
    const isName =
      /^[A-Za-z./]*$/.test(piece) &&
      (NAMES_BEFORE.test(text.slice(Math.max(at - 12, 0), at)) ||
        NAMES_AFTER.test(text.slice(at + all.length, at + all.length + 20)));
    const isSecret = isName
      ? matcher.isValue(piece)
      : [inner, piece].some((encoding) => encoding.split('\n').some((line) => matcher.hasPart(line)));
    return isSecret ? `${open}${MASK}${close}` : all;
  });
}

function maskEchoedValues(text: string): string {
  return maskValuesAt(maskValuesAt(text, ECHOED_VALUE_PREFIX, true), GO_COMPOSITE_START, false);
}

function maskValuesAt(text: string, starts: RegExp, isAfter: boolean): string {
  let clean = '';
  let done = 0;
  for (const match of text.matchAll(starts)) {
    if (match.index < done) continue;
    const start = match.index + (isAfter ? match[0].length : 0);
    const value = text.slice(start, endOfValue(text, start));
    clean += text.slice(done, start) + (value === '' || TYPE_NAME.test(value) ? value : MASK);
    done = start + value.length;
  }
  return clean + text.slice(done);
}

/** Go prints strings in a map unquoted, so a bracket in one can hide the end. Then all the rest counts. */
function endOfValue(text: string, start: number): number {
  const tokens = new RegExp(String.raw`\\".*?\\"|${QUOTED}|'\\?.'|interface \{\}|[^]`, 'gy');
  tokens.lastIndex = start;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token === '"' && depth === 0) break;
    if (/^[[{(]$/.test(token)) depth += 1;
    else if (/^[\]})]$/.test(token)) depth -= 1;
    const isEnd = depth < 0 || (depth === 0 && /^[\s,;:]$/.test(token));
    if (isEnd)
      return /[[{]/.test(text.slice(start, index)) && hasUnmatchedClose(text.slice(index), depth)
        ? text.length
        : index;
  }
  return text.length;
}

/** Whether `rest` closes a bracket that it didn't open, which means that the value has not ended yet. */
function hasUnmatchedClose(rest: string, depth: number): boolean {
  const count = (sign: string) => rest.split(sign).length;
  return count('}') > count('{') || count(']') > count('[') + (depth < 0 || rest.endsWith(']') ? 1 : 0);
}
