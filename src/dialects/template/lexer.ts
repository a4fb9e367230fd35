import { countLineBreaks, truncateMiddle } from '../../base/text.ts';
import { templateError } from './values.ts';

/** The delimiters are regular expressions here. */
function syntaxOf(open: string, close: string) {
  const ended = (pattern: RegExp) => new RegExp(`${pattern.source}(?=[\\s.,|:()]|${close}|$)`, 'uy');
  return {
    text: new RegExp(`[\\s\\S]*?(?=${open}|$)`, 'y'),
    open: new RegExp(`${open}(?:-[ \\t\\r\\n])?`, 'y'),
    close: new RegExp(`${close}|[ \\t\\r\\n]-${close}[ \\t\\r\\n]*`, 'y'),
    actionTokens: [
      ['string', /"(?:[^"\\\n]|\\.)*"|`[^`]*`/y],
      ['character', /'(?:[^'\\\n]|\\.)*'/y],
      ['number', /(?:[-+]?\.?\d|[-+])(?:[eEpP][-+]|[\w.])*/y],
      ['field', ended(/\.[\p{L}\p{Nd}_]+/u)],
      ['variable', ended(/\$[\p{L}\p{Nd}_]*/u)],
      ['word', ended(/[\p{L}_][\p{L}\p{Nd}_]*/u)],
      ['symbol', /:=|[=|(),]/y],
      ['symbol', ended(/\./)],
    ] as const,
  };
}

const SYNTAXES = { '{{ }}': syntaxOf('\\{\\{', '\\}\\}'), '<< >>': syntaxOf('<<', '>>') };

export type Delimiters = keyof typeof SYNTAXES;
type Syntax = ReturnType<typeof syntaxOf>;

export interface Token {
  kind: Syntax['actionTokens'][number][0] | 'text' | 'open' | 'close' | 'end';
  text: string;
  line: number;
  /** Whether white space precedes the token, which distinguishes `.a .b` from `.a.b`. */
  spaced: boolean;
}

/** Splits a template into tokens, with comments dropped and trim markers applied. Any delimiters become `{{ }}`. */
export class TemplateLexer {
  readonly #source: string;
  readonly #syntax: Syntax;
  readonly #tokens: Token[] = [];
  #at = 0;
  #line = 1;

  constructor(source: string, delimiters: Delimiters) {
    this.#source = source;
    this.#syntax = SYNTAXES[delimiters];
  }

  tokens(): Token[] {
    while (this.#at < this.#source.length) {
      const text = this.#take(this.#syntax.text) ?? '';
      const open = this.#take(this.#syntax.open);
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
    return this.#take(this.#syntax.close) !== undefined;
  }

  #actionToken(spaced: boolean): void {
    for (const [kind, pattern] of this.#syntax.actionTokens) {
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
