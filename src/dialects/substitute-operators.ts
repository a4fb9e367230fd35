/** What each operator in `${name<operator>…}` does to a value. Flux's quirks are kept; they are not bash's. */
import { characterMatcher } from './glob-token.ts';

/** Calls `spend` for work or output that can far exceed the input. Returns undefined for bad arguments. */
type SubstitutionOperator = (
  value: string,
  args: string[],
  spend: (cost: number) => void,
) => string | undefined;

const orDefault: SubstitutionOperator = (value, args) => value || args.join('');
const unchanged: SubstitutionOperator = (value) => value;

export const OPERATORS: Record<string, SubstitutionOperator> = {
  '': unchanged,
  length: (value) => String(Buffer.byteLength(value)),
  '=': orDefault,
  ':=': orDefault,
  ':-': orDefault,
  ':?': orDefault,
  ':+': orDefault,
  '^': (value) => value.replace(/^./su, (first) => first.toUpperCase()),
  '^^': (value) => value.toUpperCase(),
  ',': (value) => value.replace(/^./su, (first) => first.toLowerCase()),
  ',,': (value) => value.toLowerCase(),
  ',^': unchanged,
  '^,': unchanged,
  ':': substring,
  '#': trimmer('shortest', 'prefix'),
  '##': trimmer('longest', 'prefix'),
  '%': trimmer('shortest', 'suffix'),
  '%%': trimmer('longest', 'suffix'),
  '/': (value, [from = '', to = '']) => value.replace(from, () => to),
  '//': (value, [from = '', to = ''], spend) => {
    const pieces = from ? value.split(from) : ['', ...value, ''];
    spend(pieces.length * to.length);
    return pieces.join(to);
  },
  '/#': (value, [from = '', to]) =>
    to !== undefined && value.startsWith(from) ? to + value.slice(from.length) : value,
  '/%': (value, [from = '', to]) =>
    to !== undefined && value.endsWith(from) ? value.slice(0, value.length - from.length) + to : value,
};

function substring(value: string, args: string[]): string | undefined {
  if (!args.every((arg) => /^[-+]?\d+$/.test(arg))) return value;
  const bytes = Buffer.from(value);
  const [offset = 0, length = bytes.length] = args.map(Number);
  if (length < 0) return undefined;
  const start = offset < 0 ? Math.max(bytes.length + offset, 0) : offset;
  return bytes.subarray(start, start + length).toString();
}

/** Flux trims a suffix by reversing value and pattern, so `[a-z]` doesn't work there. */
function trimmer(which: 'shortest' | 'longest', side: 'prefix' | 'suffix'): SubstitutionOperator {
  const oriented = (characters: string[]) => (side === 'prefix' ? characters : characters.toReversed());
  return (value, [pattern = ''], spend) => {
    spend(Math.max(value.length, pattern.length) * pattern.length);
    const characters = oriented([...value]);
    const lengths = matchingPrefixes(characters, oriented([...pattern]).join('')).filter(Boolean);
    return oriented(characters.slice(lengths.at(which === 'shortest' ? 0 : -1) ?? 0)).join('');
  };
}

const GLOB_TOKEN = /\[\^?(?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+\]|\\.|[^[\\]/gsuy;

/** The lengths of the prefixes that a glob matches, in order. A malformed glob matches none. */
function matchingPrefixes(characters: string[], glob: string): number[] {
  const tokens = glob.match(GLOB_TOKEN) ?? [];
  if (tokens.join('') !== glob) return [];
  let ends = [0];
  for (const token of tokens) {
    const [first] = ends;
    if (first === undefined) break;
    if (token === '*') {
      ends = Array.from({ length: characters.length - first + 1 }, (_, index) => first + index);
    } else {
      const accepts = characterMatcher(token);
      ends = ends
        .filter((end) => end < characters.length && accepts(characters[end] ?? ''))
        .map((end) => end + 1);
    }
  }
  return ends;
}
