/**
 * kustomize splits a file at each `\n---` and reads only the first document of each piece. It silently
 * drops the rest, and objects that are missing from a build get pruned.
 */

import { createYielder } from '../../../base/concurrency.ts';
import { unlessThrows } from '../../../base/failure.ts';
import { countLineBreaks } from '../../../base/text.ts';
import { decodeText, YamlBatchParser, YamlFailure, YamlTooLarge } from '../../../dialects/yaml.ts';

const CARRIAGE_RETURN = 0x0d;
const UTF16_MARKS = ['fffe', 'feff'];
/** Line breaks in YAML 1.1, which kustomize reads. */
const RARE_BREAKS = /[\u0085\u2028\u2029]/g;
const UNSEEN_MARKER = /(?:^|\n)\.\.\.\s|[\u0085\u2028\u2029](?:---|\.\.\.)/;
const FIRST_CONTENT = /^(?!---)( *)([^\s#])/m;
const CONTENT_AFTER_DASHES = /^---[ \t]+[^\s#]/;
/** Directives belong to the next document. */
const DIRECTIVES = /(?<=^|\n)%(?:YAML|TAG) .*/g;

/** Converts the YAML to the encoding and line endings in which kustomize recognises separators. */
export function withPlainSeparators(bytes: Buffer): Buffer {
  const isUtf16 = UTF16_MARKS.includes(bytes.toString('hex', 0, 2));
  // kustomize rejects invalid UTF-16 too, and that error is reported with the file's name.
  const utf8 = isUtf16 ? unlessThrows(() => Buffer.from(decodeText(bytes))) : bytes;
  if (!utf8?.includes(CARRIAGE_RETURN)) return utf8 ?? bytes;
  return Buffer.from(utf8.toString('latin1').replaceAll(/\r(?!\n)/g, '\n'), 'latin1');
}

/** The error for the first piece that contains text that kustomize would skip. */
export async function findUnreadText(bytes: Buffer): Promise<YamlFailure | undefined> {
  const text = bytes.toString().replace(/^\uFEFF/, '');
  const pace = createYielder();
  for (let start = 0, line = 1; start < text.length; ) {
    const end = text.indexOf('\n---', start) + 1 || text.length;
    const piece = text.slice(start, end);
    const failure = mayEndEarly(piece) ? failureOf(piece, line) : undefined;
    if (failure) return failure;
    start = end;
    line += countLineBreaks(piece);
    await pace();
  }
  return undefined;
}

/** Avoids a second parse of ordinary files: an unindented map ends only at `---` or `...`. */
function mayEndEarly(piece: string): boolean {
  const [, indent = '', first = ''] = FIRST_CONTENT.exec(piece) ?? [];
  if (UNSEEN_MARKER.test(piece) || CONTENT_AFTER_DASHES.test(piece) || /[{[&!]/.test(first)) return true;
  return indent !== '' && new RegExp(`^(?!---) {0,${indent.length - 1}}[^\\s#]`, 'm').test(piece);
}

function failureOf(piece: string, line: number): YamlFailure | undefined {
  try {
    const text = piece.replaceAll(RARE_BREAKS, '\n').replaceAll(DIRECTIVES, '');
    const documents = new YamlBatchParser().documents(text, undefined, line);
    if (documents.length <= 1) return undefined;
    const problem = 'kustomize would read only the first of the documents that follow';
    return new YamlFailure(problem, undefined, line, 'Put a line with --- between them');
  } catch (error) {
    // Size has its own checks.
    if (error instanceof YamlTooLarge) return undefined;
    if (error instanceof YamlFailure) return error;
    throw error;
  }
}
