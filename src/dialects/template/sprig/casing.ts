import { type Functions, fixed, string } from '../signature.ts';

/** `HTTPServer2xx` holds `HTTP`, `Server` and `2xx`; `Bld4Floor` holds `Bld4` and `Floor`. */
const WORD = /\d[\p{Ll}\d]*|(?:\p{Lu}\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Ll}+)(?:\d+(?![\p{Ll}\d]))?/gu;

/** Go changes case one character at a time, so `ß` stays as it is. */
const upper = (text: string) =>
  text.replace(/\p{Ll}/gu, (letter) =>
    letter.toUpperCase().length === letter.length ? letter.toUpperCase() : letter,
  );
const lower = (text: string) => text.toLowerCase();

export const casing: Functions = {
  upper: fixed([string], upper),
  lower: fixed([string], lower),
  title: fixed([string], (text) => text.replace(/(?<=^|\s|[^\w\P{ASCII}])\p{Ll}/gu, upper)),
  untitle: fixed([string], (text) => text.replace(/(?<=^|\s)\S/gu, lower)),
  initials: fixed([string], (text) => text.match(/(?<=^|\s)\S/gu)?.join('') ?? ''),
  swapcase: fixed([string], (text) =>
    text.replace(/\p{L}/gu, (letter) => (letter === lower(letter) ? upper(letter) : lower(letter))),
  ),
  snakecase: fixed([string], (text) => connectWords(text, '_')),
  kebabcase: fixed([string], (text) => connectWords(text, '-')),
  camelcase: fixed([string], (text) =>
    text
      .replace(/(?<=^|[-_\s])(?:\p{Lu}+|\p{Ll})/gu, (start) => lower(start).replace(/^./u, upper))
      .replace(/([^-_\s][-_\s]*)[-_\s](?=[^-_\s])/g, '$1'),
  ),
};

function connectWords(text: string, connector: string): string {
  let previousEnd = -1;
  const connected = text.replace(WORD, (word, start: number) => {
    const touches = start === previousEnd;
    previousEnd = start + word.length;
    return (touches ? connector : '') + lower(word);
  });
  return connected.replace(/[-_\s]/g, connector);
}
