import { chargeSteps } from '../../budget.ts';
import { type Functions, fixed, type Parameter, string } from '../signature.ts';

/** Splits `HTTPServer2xx` into `HTTP`, `Server` and `2xx`, and `Bld4Floor` into `Bld4` and `Floor`. */
const WORD = /\d[\p{Ll}\d]*|(?:\p{Lu}\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Ll}+)(?:\d+(?![\p{Ll}\d]))?/gu;

/** Go changes case one character at a time, so `ß` stays as it is. */
const upper = (text: string) =>
  text.replace(/\p{Ll}/gu, (letter) =>
    letter.toUpperCase().length === letter.length ? letter.toUpperCase() : letter,
  );
const lower = (text: string) => text.toLowerCase();

/** A string argument that is processed letter by letter, so it costs more of the budget. */
const meteredString: Parameter<string> = (argument) => {
  const text = string(argument);
  chargeSteps(text.length / 4);
  return text;
};

export const casing: Functions = {
  upper: fixed([meteredString], upper),
  lower: fixed([meteredString], lower),
  title: fixed([meteredString], (text) => text.replace(/(?<=^|\s|[^\w\P{ASCII}])\p{Ll}/gu, upper)),
  untitle: fixed([meteredString], (text) => text.replace(/(?<=^|\s)\S/gu, lower)),
  initials: fixed([meteredString], (text) => text.match(/(?<=^|\s)\S/gu)?.join('') ?? ''),
  swapcase: fixed([meteredString], (text) =>
    text.replace(/\p{L}/gu, (letter) => (letter === lower(letter) ? upper(letter) : lower(letter))),
  ),
  snakecase: fixed([meteredString], (text) => connectWords(text, '_')),
  kebabcase: fixed([meteredString], (text) => connectWords(text, '-')),
  camelcase: fixed([meteredString], (text) =>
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
