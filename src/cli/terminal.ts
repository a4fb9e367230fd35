import { styleText } from 'node:util';
import { stringifyJson, unicodeEscape } from '../base/json.ts';

export type TextStyle = Parameters<typeof styleText>[0];
export type Paint = (style: TextStyle, text: string) => string;

/** Colours on a terminal, unless NO_COLOR is set. */
export function painterFor(stream: NodeJS.WriteStream): Paint {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return (style, text) => (coloured ? styleText(style, text, { validateStream: false }) : text);
}

/** For text that goes to stdout. */
export const paint = painterFor(process.stdout);

/** Escapes control characters in untrusted text, so that a terminal or a CI log can't interpret them. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? unicodeEscape(character) : `\\x${code.padStart(2, '0')}`;
  });
}

/** Runs `task` with a signal that aborts on Ctrl-C or SIGTERM, so that it can remove its temporary files. */
export async function interruptible<T>(task: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const interrupt = () => controller.abort(new Error('interrupted'));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    return await task(controller.signal);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

export function printLines(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** Also escapes the control characters that `JSON.stringify` leaves raw. */
export function printJson(value: unknown, indent = 2): void {
  const json = stringifyJson(value, indent);
  printLines([json.replace(/[\u007f-\u009f\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, unicodeEscape)]);
}

/** Notes go to stderr, so that a pipe gets only the result. */
export function printNote(...sentences: readonly string[]): void {
  const label = painterFor(process.stderr)('cyan', 'note');
  for (const sentence of sentences) process.stderr.write(`${label}: ${printable(sentence)}\n`);
}
