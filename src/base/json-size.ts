import { Failure } from './failure.ts';

/** Low enough for schema validation, which creates an error for each invalid value. */
const MAX_VALUES = 200_000;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, OPEN_MAP] = Buffer.from('"\\,[{');

/** Call it before parsing: a few MiB of `{},{},…` take far more time and memory than their size suggests. */
export function checkJsonValueLimit(json: Buffer, what: string, fix: string, max = MAX_VALUES): void {
  if (json.length <= max) return;
  for (let at = 0, values = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if ((byte === COMMA || byte === OPEN_LIST || byte === OPEN_MAP) && ++values > max)
      throw new Failure('LimitExceeded', `${what} holds more than ${max} JSON values`, { fix });
  }
}

/** The index of the closing quote of the string that opens at `start`. */
export function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
