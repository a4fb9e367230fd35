import { Failure } from './failure.ts';

/** Low enough for a schema, which makes an error for each value that does not fit. */
const MOST_VALUES = 200_000;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, OPEN_MAP] = Buffer.from('"\\,[{');

/** Call it before parsing: a few MiB of `{},{},…` take far more time and memory than their size suggests. */
export function requireFewValues(json: Buffer, what: string, fix: string, most = MOST_VALUES): void {
  if (json.length <= most) return;
  for (let at = 0, values = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if ((byte === COMMA || byte === OPEN_LIST || byte === OPEN_MAP) && ++values > most)
      throw new Failure('LimitExceeded', `${what} holds more than ${most} JSON values`, { fix });
  }
}

/** Where the string that opens at `start` closes. */
export function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
