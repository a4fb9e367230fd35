import { countLineBreaks, truncateMiddle } from '../../base/text.ts';
import { templateError } from './values.ts';

const ACTION_TOKENS = [
  ['string', /"(?:[^"\\\n]|\\.)*"|`[^`]*`/y],
  ['character', /'(?:[^'\\\n]|\\.)*'/y],
  ['number', /(?:[-+]?\.?\d|[-+])(?:[eEpP][-+]|[\w.])*/y],
  ['field', /\.[\p{L}\p{Nd}_]+(?=[\s.,|:()]|\}\}|$)/uy],
  ['variable', /\$[\p{L}\p{Nd}_]*(?=[\s.,|:()]|\}\}|$)/uy],
  ['word', /[\p{L}_][\p{L}\p{Nd}_]*(?=[\s.,|:()]|\}\}|$)/uy],
  ['symbol', /:=|[=|(),]|\.(?=[\s.,|:()]|\}\}|$)/y],
] as const;

export interface Token {
  kind: (typeof ACTION_TOKENS)[number][0] | 'text' | 'open' | 'close' | 'end';
  text: string;
  line: number;
  /** Whether white space precedes the token, which distinguishes `.a .b` from `.a.b`. */
  spaced: boolean;
}

/** Splits a template into tokens, with comments dropped and trim markers applied. */
export class TemplateLexer {
  readonly #source: string;
  readonly #tokens: Token[] = [];
  #at = 0;
  #line = 1;

  constructor(source: string) {
    this.#source = source;
  }

  tokens(): Token[] {
    while (this.#at < this.#source.length) {
      const text = this.#take(/[\s\S]*?(?=\{\{|$)/y) ?? '';
      const open = this.#take(/\{\{(?:-[ \t\r\n])?/y);
      this.#emit('text', open?.includes('-') ? withoutTrailingSpace(text) : text);
      if (open) this.#commentOrAction();
    }
    return [...this.#tokens, { kind: 'end', text: '', line: this.#line, spaced: false }];
  }

  #commentOrAction(): void {
    if (this.#source.startsWith('/*', this.#at)) {
      if (!this.#take(/\/\*[\s\S]*?\*\//y)) throw this.#syntaxError('unclosed comment');
      if (!this.#close()) throw this.#syntaxError('comment ends before closing delimiter');
      return;
    }
    this.#emit('open', '{{');
    for (let spaced = false; !this.#close(); ) {
      if (this.#take(/[ \t\r\n]/y)) spaced = true;
      else {
        this.#actionToken(spaced);
        spaced = false;
      }
    }
    this.#emit('close', '}}');
  }

  #close(): boolean {
    return this.#take(/\}\}|[ \t\r\n]-\}\}[ \t\r\n]*/y) !== undefined;
  }

  #actionToken(spaced: boolean): void {
    for (const [kind, pattern] of ACTION_TOKENS) {
      const text = this.#take(pattern);
      if (text === undefined) continue;
      this.#emit(kind, text, spaced);
      return;
    }
    const rest = this.#take(/\S*/y);
    throw this.#syntaxError(
      rest ? `unexpected ${JSON.stringify(truncateMiddle(rest, 40))} in action` : 'unclosed action',
    );
  }

  #emit(kind: Token['kind'], text: string, spaced = false): void {
    if (text) this.#tokens.push({ kind, text, line: this.#line, spaced });
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const taken = pattern.exec(this.#source)?.[0];
    if (taken === undefined) return undefined;
    this.#at += taken.length;
    this.#line += countLineBreaks(taken);
    return taken;
  }

  #syntaxError(problem: string): Error {
    return templateError(`line ${this.#line}: ${problem}`);
  }
}

function withoutTrailingSpace(text: string): string {
  let end = text.length;
  while (end > 0 && ' \t\r\n'.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}
