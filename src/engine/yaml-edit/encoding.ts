import { isUtf8 } from 'node:buffer';

/** A way to read a file as text such that writing the same text back gives the same bytes. */
export interface Encoding {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

function encoding(name: BufferEncoding, bom: readonly number[] = [], bigEndian = false): Encoding {
  const ordered = (bytes: Buffer) => (bigEndian ? Buffer.from(bytes).swap16() : bytes);
  return {
    decode: (bytes) => ordered(bytes.subarray(bom.length)).toString(name),
    encode: (text) => Buffer.concat([Buffer.from(bom), ordered(Buffer.from(text, name))]),
  };
}

export function encodingOf(bytes: Buffer): Encoding {
  const startsWith = (bom: readonly number[]) => bom.every((byte, index) => bytes[index] === byte);
  if (bytes.length % 2 === 0) {
    if (startsWith([0xff, 0xfe])) return encoding('utf16le', [0xff, 0xfe]);
    if (startsWith([0xfe, 0xff])) return encoding('utf16le', [0xfe, 0xff], true);
  }
  const utf8Bom = [0xef, 0xbb, 0xbf];
  // Latin-1 gives every byte a character, so a legacy code page survives an edit.
  return encoding(isUtf8(bytes) ? 'utf8' : 'latin1', startsWith(utf8Bom) ? utf8Bom : []);
}

export function decodeFileText(bytes: Buffer): string {
  return encodingOf(bytes).decode(bytes);
}
