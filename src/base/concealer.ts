/**
 * Removes secrets from messages. A credential is only ever shown as it is. A value that goes into a manifest is
 * parsed, cut and converted on its way, so it comes back from the API server, Helm or kustomize in other forms.
 */
import { MASK, redact, spellingsOf } from './redact.ts';

/** A shorter part of a secret could be a part of anything. */
const MIN_QUOTED_PART = 4;

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"`;
/** Where validation repeats the value that it refuses. It may be any function of a secret, so none is shown. */
const ECHO =
  /\b(?:(?:Invalid|Unsupported|Duplicate) value: |Not found: |got:? (?!an? )|invalid character |invalid map key: )/g;
/** How Go starts to print a map, a struct or a slice. */
const COMPOSITE =
  /&?\b(?:map\[(?!string\]interface \{\}(?![{(]))|\w+\.[A-Z]\w*\{)|\[\][\w.]+(?: \{\})?\{|&\{/g;
/** As JSON Schema and Go's templates name them. */
const TYPE_NAME =
  /^"?(?:string|number|integer|boolean|object|array|null|bool|int|int64|float64|(?:map\[string\]|\[\])?interface \{\})"?$/;
/** Also where one message quotes another, or is cut short. */
const QUOTATIONS = [
  /(\\")(.*?)(\\")/g,
  /(")((?:[^"\\\n]|\\.)*)("|$)/gm,
  /(?<!\w)(')(.*?)('(?!\w)|$)/gm,
  /(`)([^`]*)(`|$)/g,
];
const NAMES_BEFORE = /\b(?:resource|namespace|group|field|kind|version|User|patch) $/;
const NAMES_AFTER = /^ (?:is invalid|is forbidden|not found|already exists)/;
/** `Kind/namespace/name`, of words that anyone could guess. */
const PLAIN_LABEL = /(\b[A-Z][A-Za-z]+(?:\/[a-z]{1,12}(?:-[a-z]{1,12})?){1,2}(?=[\s:,;]|$))/;

export class Concealer {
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

  /** `isPublic` spares the secrets that are no secret, such as one that is also the name of a release. */
  clean(text: string, isPublic: (secret: string) => boolean = () => false): string {
    this.#values ??= [...new Set([...this.#contents].flatMap(valuesIn))];
    const values = this.#values.filter((value) => !isPublic(value));
    const whole = [...this.#credentials, ...this.#contents].filter((secret) => !isPublic(secret));
    if (this.#contents.size === 0) return redact(text, whole);
    const secrets = [...whole, ...values, ...values.flatMap(otherSpellings)];
    const found = new Parts(values, [...this.#contents]);
    const unquoted = QUOTATIONS.reduce((rest, form) => withoutQuoted(rest, form, found), withoutEchoes(text));
    const decoded = unquoted.replace(/[A-Za-z\d+/]{8,}={0,2}/g, (word) =>
      found.isEncodedIn(word) ? MASK : word,
    );
    const present = secrets.filter((secret) =>
      spellingsOf(secret).some((spelling) => decoded.includes(spelling)),
    );
    // The label of an object stays, since masking a word in it would only tell what the secret is.
    return decoded
      .split(PLAIN_LABEL)
      .map((part, index) => (index % 2 === 1 ? part : redact(part, present)))
      .join('')
      .replace(/[\p{L}\d]{6,}/gu, (word) => (found.hasToken(word) ? MASK : word));
  }
}

/** The values in JSON, YAML or `key=value` lines, without their keys, which messages need. Else the text itself. */
export function valuesIn(secret: string): string[] {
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

/** In a URL, and as Go prints a number that has become a float. */
function otherSpellings(value: string): string[] {
  const asFloat = /^\d{7,}$/.test(value)
    ? [
        Number(value)
          .toExponential()
          .replace(/\+(?=\d$)/, '+0'),
      ]
    : [];
  return [encodeURIComponent(Buffer.from(value).toString()), ...asFloat];
}

/** Tells whether a piece of a message comes from a secret, in upper or lower case. */
class Parts {
  readonly #values: ReadonlySet<string>;
  readonly #text: string;
  /** With the keys of JSON, which may be as secret as its values. */
  readonly #withKeys: string;

  constructor(values: readonly string[], contents: readonly string[]) {
    this.#values = new Set(values.map((value) => value.toLowerCase()));
    this.#text = [...this.#values].join('\n');
    this.#withKeys = [this.#text, ...contents.filter((text) => /^\s*\{/.test(text))].join('\n').toLowerCase();
  }

  isValue(piece: string): boolean {
    return this.#values.has(piece.toLowerCase());
  }

  /** A short value counts also without the `*` or `!` that made YAML read it as a name. */
  hasPart(piece: string): boolean {
    const part = piece
      .trim()
      .replace(/\.\.\.$/, '')
      .toLowerCase();
    if (part.length >= MIN_QUOTED_PART) return this.#text.includes(part);
    return part !== '' && ['', '*', '&', '!'].some((sign) => this.#values.has(sign + part));
  }

  /** Only for what is no word of the language, or of the API: those would be masked all over a message. */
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

function withoutQuoted(text: string, form: RegExp, found: Parts): string {
  return text.replace(form, (all, open: string, inner: string, close: string, at: number) => {
    const piece = unescaped(inner);
    const isName =
      /^[A-Za-z./]*$/.test(piece) &&
      (NAMES_BEFORE.test(text.slice(Math.max(at - 12, 0), at)) ||
        NAMES_AFTER.test(text.slice(at + all.length, at + all.length + 20)));
    const isSecret = isName
      ? found.isValue(piece)
      : [inner, piece].some((spelling) => spelling.split('\n').some((line) => found.hasPart(line)));
    return isSecret ? `${open}${MASK}${close}` : all;
  });
}

function withoutEchoes(text: string): string {
  return withoutValuesAt(withoutValuesAt(text, ECHO, true), COMPOSITE, false);
}

function withoutValuesAt(text: string, starts: RegExp, isAfter: boolean): string {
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

/** Go prints the strings in a map bare, so a bracket in one can hide the end. Then it is that of the text. */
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
      return /[[{]/.test(text.slice(start, index)) && closesMore(text.slice(index), depth)
        ? text.length
        : index;
  }
  return text.length;
}

/** Whether the rest closes a brace that it didn't open, so that the value had not really ended. */
function closesMore(rest: string, depth: number): boolean {
  const count = (sign: string) => rest.split(sign).length;
  return count('}') > count('{') || count(']') > count('[') + (depth < 0 || rest.endsWith(']') ? 1 : 0);
}
