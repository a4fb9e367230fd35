import { spend } from '../../budget.ts';
import { type Functions, fixed, type Parameter, string } from '../signature.ts';

/** `HTTPServer2xx` holds `HTTP`, `Server` and `2xx`; `Bld4Floor` holds `Bld4` and `Floor`. */
const WORD = /\d[\p{Ll}\d]*|(?:\p{Lu}\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Ll}+)(?:\d+(?![\p{Ll}\d]))?/gu;

/** Go changes case one character at a time, so `ß` stays as it is. */
const upper = (text: string) =>
  text.replace(/\p{Ll}/gu, (letter) =>
    letter.toUpperCase().length === letter.length ? letter.toUpperCase() : letter,
  );
const lower = (text: string) => text.toLowerCase();

/** A text that is worked on letter by letter, and paid for so. */
const spelled: Parameter<string> = (argument) => {
  const text = string(argument);
  spend(text.length / 4);
  return text;
};

export const casing: Functions = {
  upper: fixed([spelled], upper),
  lower: fixed([spelled], lower),
  title: fixed([spelled], (text) => text.replace(/(?<=^|\s|[^\w\P{ASCII}])\p{Ll}/gu, upper)),
  untitle: fixed([spelled], (text) => text.replace(/(?<=^|\s)\S/gu, lower)),
  initials: fixed([spelled], (text) => text.match(/(?<=^|\s)\S/gu)?.join('') ?? ''),
  swapcase: fixed([spelled], (text) =>
    text.replace(/\p{L}/gu, (letter) => (letter === lower(letter) ? upper(letter) : lower(letter))),
  ),
  snakecase: fixed([spelled], (text) => connectWords(text, '_')),
  kebabcase: fixed([spelled], (text) => connectWords(text, '-')),
  camelcase: fixed([spelled], (text) =>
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
