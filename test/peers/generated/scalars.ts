/** The words, numbers and characters on which YAML libraries disagree. */
import type { Random } from './random.ts';

const words = (text: string) => text.trim().split(/\s+/);

export const NUMBERS = words(`
  0 1 -1 +1 -0 42 5432 999999 1000000 1234567 -1234567 007 010 089 0o17 0O17 0x1F 0X1f -0x1f 0b101 -0b11 0b-1 0b2 0x 1_000 1__0 _1
  1.0 1.10 -1.5 .5 +.5 5. 0.1 0.0001 0.00001 1234567.5 3.14159265358979 .1_0 ._1 1e3 1E3 1e+06 1e-7 1.e2 e3 1e 1e19 1e20 1e21 1e400
  9007199254740993 1234567890123456789 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809
  18446744073709551615 18446744073709551616 +9223372036854775808 1:30 190:20:30.15 1:60 1.2.3 10.0.0.1 100m 1Gi 50%`);

const DATES = [
  ...words(`
    2023-02-28 2023-02-29 2024-02-29 1900-02-29 2000-02-29 0000-02-29 2023-04-31 2023-13-01 2023-00-10 2023-1-2 2023-01-002 12023-01-01
    2023-01-02T03:04:05Z 2023-01-02t3:4:5Z 2023-01-02T03:04:05 2023-01-02T24:00:00Z 2023-01-02T23:60:00Z 2023-01-02T23:59:60Z
    2023-01-02T03:04:05.678+01:00 2023-01-02T03:04:05,678Z 2023-01-02T03:04:05.Z 2023-01-02T03:04:05+24:60 2023-01-02T03:04:05-25:00
    2023-01-02T03:04:05+0100 2023-01-02T03:04:05.1234567890123Z`),
  ...['2023-01-02 03:04:05', '2023-01-02   3:04:05.5', '2023-01-02 03:04:05Z', '2023-02-30 03:04:05'],
];

export const KEYWORDS = words(
  'true True TRUE tRUE false FALSE y Y n N yes No on OFF oN null Null NULL nULL ~ nil = << .Inf2 inf NaN',
);

const PUNCTUATION = [
  ...words('- -- --- ... ? : # , [ ] { } & * ! | > \' " % @ ` \\ / . .inf -.inf .nan'),
  ...[': ', ' #', '- ', '? ', ' ', '  ', '\n', '\n\n', ' \n', '\n '],
];

/** Line breaks other than a newline, invisible characters, and the edges of what YAML calls printable. */
const CHARACTERS = [
  ...'\t\r\u0085\u00a0\u2028\u2029\ufeff\u200b\u3000\ud7ff\ue000\ufffd\uff5e\u00e9\u00ff\u0100\u65e5\u{1f600}',
];
export const CONTROL_CHARACTERS = [...'\0\x07\x1b\x7f\x80\x9f\ufffe\uffff'];

const PROSE = [
  ...words('web nginx a b registry.invalid/shop:v1 key=value'),
  'a few words that make the line long enough to fold ',
  'x'.repeat(70),
];

/** Text that may be read as another type if it has no quotes. */
export function oddWord(random: Random): string {
  return random.pick(random.pick([NUMBERS, NUMBERS, DATES, KEYWORDS, PROSE]));
}

export function oddText(random: Random): string {
  if (random.oneIn(3)) return oddWord(random);
  const piece = () =>
    random.pick(
      random.oneIn(120)
        ? CONTROL_CHARACTERS
        : random.pick([PROSE, PROSE, PROSE, PUNCTUATION, PUNCTUATION, CHARACTERS, KEYWORDS]),
    );
  return random.list(0, 6, piece).join('');
}

/** Mostly one of a few, so that merges and paths meet. */
export function key(random: Random): string {
  return random.oneIn(7) ? oddText(random) : random.pick(['a', 'b', 'c', 'a.b', 'B', 'a10', 'a9']);
}
