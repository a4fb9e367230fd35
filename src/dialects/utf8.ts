import { isUtf8 } from 'node:buffer';

/** One valid character of several bytes, or else one byte that is not ASCII. */
const CHARACTER_OR_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** As Go reads text: each invalid byte becomes U+FFFD. Node makes one of a whole truncated character. */
export function decodeAsGo(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString('latin1')
    .replace(CHARACTER_OR_BYTE, (found) => Buffer.from(found, 'latin1').toString());
}
