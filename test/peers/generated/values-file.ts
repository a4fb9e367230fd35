/** Values files as people write them, and sometimes get them wrong. */
import type { Random } from './random.ts';
import { CONTROL_CHARACTERS, key, oddText, oddWord } from './scalars.ts';

const TAGS = ['!!str', '!!str', '!!int', '!!float', '!!bool', '!!null', '!!timestamp', '!', '!custom'];
const BINARY = ['aGk=', '/+7d', '4oI=', '"aG\\nk="', 'aGk', '""'];
const MISTAKES = [
  '\tx: 1',
  'x: [1',
  'x: "open',
  'x: a: b',
  'x: *gone',
  'x: .inf',
  '~: 1',
  '9223372036854775808: 1',
  '- x',
  'x: "\\q"',
  '<<: 1',
];
const STARTS = ['---\n', '# note\n\n--- # note\n', '%YAML 1.1\n---\n', '\ufeff', '\ufeff---\n', '\n'];
const SEPARATORS = ['---\n', '---\n', '--- # next\n', '...\n---\n', '...\n'];
const NOT_MAPS = ['', '# nothing\n', 'null\n', '{}\n', 'text\n', '[1]\n'];

export function valuesFile(random: Random): string {
  const document = () => (random.oneIn(20) ? random.pick(NOT_MAPS) : new DocumentWriter(random).text());
  // Whether Flux fails on a control character there depends on how far it has read ahead.
  const later = () => [...document()].filter((character) => !CONTROL_CHARACTERS.includes(character)).join('');
  const others = random.oneIn(4) ? random.list(1, 2, () => random.pick(SEPARATORS) + later()) : [];
  const text = (random.oneIn(4) ? random.pick(STARTS) : '') + document() + others.join('');
  const ended = random.oneIn(6) ? text.replace(/\n$/, '') : text;
  return random.oneIn(10) ? ended.replaceAll('\n', '\r\n') : ended;
}

class DocumentWriter {
  readonly #random: Random;
  /** The names of the anchors so far. Those of maps start with m. */
  readonly #anchors: string[] = [];

  constructor(random: Random) {
    this.#random = random;
  }

  text(): string {
    const random = this.#random;
    if (random.oneIn(12)) return `${this.#flowMap(0)}\n`;
    return this.#map('') + (random.oneIn(25) ? `${random.pick(MISTAKES)}\n` : '');
  }

  #map(indent: string): string {
    return this.#random.list(1, 4, () => indent + this.#entry(indent)).join('');
  }

  #entry(indent: string): string {
    const random = this.#random;
    const maps = this.#anchors.filter((name) => name.startsWith('m'));
    if (maps.length > 0 && random.oneIn(3)) {
      const aliases = random.list(1, 2, () => `*${random.pick(maps)}`);
      return `<<: ${aliases.length > 1 ? `[${aliases.join(', ')}]` : aliases[0]}\n`;
    }
    const texts = this.#anchors.filter((name) => name.startsWith('s'));
    const name = texts.length > 0 && random.oneIn(8) ? `*${random.pick(texts)}` : this.#key();
    return `${name}:${this.#value(indent)}`;
  }

  #key(): string {
    const name = this.#random.oneIn(12) ? oddWord(this.#random) : key(this.#random);
    // A key that JSON can't have is among the mistakes.
    return /^(?!null$|\d{19,}$)[\w.+-]+$/i.test(name) ? name : escaped(name);
  }

  /** What follows a colon or a dash, to the end of its last line. */
  #value(indent: string): string {
    const random = this.#random;
    const inner = `${indent}  `;
    const line = (text: string) => ` ${text}${random.oneIn(10) ? ' # note' : ''}\n`;
    const scalar = () => this.#anchored('s', () => line(this.#scalar()));
    if (indent.length > 4) return scalar();
    return random.either(
      scalar,
      scalar,
      scalar,
      () => this.#anchored('m', () => `\n${this.#map(inner)}`),
      () => this.#anchored('m', () => line(this.#flowMap(1))),
      () => `\n${random.list(1, 3, () => `${inner}-${this.#value(inner)}`).join('')}`,
      () => (this.#anchors.length > 0 ? line(`*${random.pick(this.#anchors)}`) : '\n'),
      () => this.#lines(inner),
    );
  }

  #anchored(kind: 'm' | 's', write: () => string): string {
    const text = write();
    if (!this.#random.oneIn(3)) return text;
    const name = kind + this.#anchors.length;
    this.#anchors.push(name);
    return ` &${name}${text}`;
  }

  /** A text of several lines, in one of YAML's styles. */
  #lines(indent: string): string {
    const random = this.#random;
    const lines = random.list(
      1,
      3,
      () => random.pick(['', '', '  ']) + random.pick(['', 'two words', 'end ', '# x', '---']),
    );
    const body = ['first', ...lines].map((line) => (line ? `${indent}${line}\n` : '\n')).join('');
    const style = random.pick(['|', '|-', '|+', '>', '>-', '>+', '|2', '"', "'"]);
    return /["']/.test(style) ? ` ${style}\n${body}${indent}${style}\n` : ` ${style}\n${body}`;
  }

  #flowMap(depth: number): string {
    const random = this.#random;
    const scalar = () => this.#scalar();
    const list = () => `[${random.list(0, 3, scalar).join(', ')}]`;
    const value = () =>
      depth > 1 ? scalar() : random.either(scalar, scalar, list, () => this.#flowMap(depth + 1));
    return `{${random.list(0, 3, () => `${this.#key()}: ${value()}`).join(', ')}}`;
  }

  #scalar(): string {
    const random = this.#random;
    if (random.oneIn(50)) return `${random.pick(TAGS)} ${random.oneIn(2) ? '12' : oddWord(random)}`;
    if (random.oneIn(100)) return `!!binary ${random.pick(BINARY)}`;
    return random.either(
      () => oddWord(random),
      () => oddWord(random),
      () => (random.oneIn(4) ? JSON.stringify : escaped)(oddText(random)),
      () =>
        `'${oddText(random)
          .replace(/[\r\n]/g, '')
          .replaceAll("'", "''")}'`,
    );
  }
}

/** In double quotes, and in ASCII. */
function escaped(text: string): string {
  const code = (character: string) => character.codePointAt(0)?.toString(16).padStart(8, '0');
  return JSON.stringify(text).replace(/[^ -~]/gu, (character) => `\\U${code(character)}`);
}
