import { EVENT_ID, type Event, parseEvents, YAMLException } from 'js-yaml';
import { MAX_PARSE_COST, yamlParseCost } from './yaml-size.ts';

export const MAX_DEPTH = 200;
const MAX_REPAIRS = 1000;

/** A js-yaml syntax error, with the text before and after its position. */
interface YamlErrorContext {
  reason: string;
  before: string;
  after: string;
  column: number;
}

/** Repairs for invalid YAML that Kubernetes accepts. Each keeps the meaning and the line numbers. */
const REPAIRS: Array<(context: YamlErrorContext) => string | undefined> = [
  indentContinuation,
  indentBlockHeader,
  // `"text"# comment`, `[one,# comment` and `|# comment`
  ({ before, after }) =>
    after.startsWith('#') && /(?:["'\]}[{,]|[|>][\d+-]{0,2})$/.test(before.slice(-3))
      ? `${before} ${after}`
      : undefined,
  // `"it\'s"`
  ({ reason, before, after }) =>
    reason === 'unknown escape sequence' && after.startsWith("'") ? before.slice(0, -1) + after : undefined,
  // `[apply, -f, -]`
  ({ reason, before, after }) =>
    reason.startsWith('missed comma') && /^-[,\]}]/.test(after) ? `${before}"-"${after.slice(1)}` : undefined,
];

/** The parser's events, and the repaired text that their positions refer to. */
export interface YamlEvents {
  source: string;
  events: Event[];
}

/** In `*name: value`, YAML 1.2 takes the colon for a part of the name, unless a space comes first. */
const ALIAS_KEY = /\*[\w-]+(?= ?:(?:\s|$))/g;

export function readYamlEvents(text: string): YamlEvents {
  const source = text.replace(/^\uFEFF/, '');
  if (source.search(ALIAS_KEY) < 0) return parseWithRepairs(source);
  const spaced = (isAlias: (position: number) => boolean) => {
    let position = 0;
    return source.replace(ALIAS_KEY, (found, at: number) =>
      isAlias(position++) && source[at + found.length] === ':' ? `${found} ` : found,
    );
  };
  const trial = parseWithRepairs(spaced(() => true));
  // The same characters may be in a string, which has to stay as it is.
  const aliases = new Set(
    trial.events.flatMap((event) => (event.type === EVENT_ID.ALIAS ? event.anchorStart - 1 : [])),
  );
  const found = [...trial.source.matchAll(ALIAS_KEY)].map(({ index }) => aliases.has(index));
  return found.every(Boolean) ? trial : parseWithRepairs(spaced((position) => found[position] ?? false));
}

function parseWithRepairs(text: string): YamlEvents {
  let source = text;
  let maxRepairs: number | undefined;
  for (let repairs = 0; ; repairs++) {
    try {
      return { source, events: parseEvents(source, { maxDepth: MAX_DEPTH }) };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const repaired = repair(source, error);
      if (repaired === undefined) throw error;
      // Each repair starts the parser over.
      maxRepairs ??= Math.min(MAX_REPAIRS, Math.ceil(MAX_PARSE_COST / yamlParseCost(source)));
      if (repairs === maxRepairs) {
        const reason = `${error.reason}, after ${maxRepairs} such places, the most that are repaired in a text of this size`;
        throw new YAMLException(reason, error.mark);
      }
      source = repaired;
    }
  }
}

function repair(source: string, { reason, mark }: YAMLException): string | undefined {
  if (!mark) return undefined;
  const { position, column } = mark;
  const context = { reason, column, before: source.slice(0, position), after: source.slice(position) };
  return REPAIRS.map((attempt) => attempt(context)).find((repaired) => repaired !== undefined);
}

/** The later lines of a `[list]`, `{map}` or quoted string may start in any column. */
function indentContinuation({ reason, before, after, column }: YamlErrorContext): string | undefined {
  const endsDocument = after === '' || (column === 0 && /^(?:---|\.\.\.)(?:\s|$)/.test(after));
  if (reason !== 'deficient indentation' || endsDocument) return undefined;
  const earlier = before.slice(0, before.length - column);
  // Lines indented by an earlier repair have a tab after their spaces, and are not counted.
  const indents = earlier.match(/^[ ?:-]+(?![\t ?:-])/gm) ?? [];
  const deepest = indents.reduce((max, indent) => Math.max(max, indent.length), 0);
  return `${earlier}${' '.repeat(deepest + 1)}\t${before.slice(earlier.length)}${after}`;
}

/** A block scalar's `|` or `>` may be directly below its key, as a chart's `toYaml | indent` often emits. */
function indentBlockHeader({ before, after, column }: YamlErrorContext): string | undefined {
  if (!/^[|>][\d+-]{0,2}(?:\s|$)/.test(after)) return undefined;
  const earlier = before.slice(0, before.length - column);
  if (before.slice(earlier.length).trim() !== '') return undefined;
  const parent = earlier.split('\n').findLast((line) => !/^\s*(?:#|$)/.test(line)) ?? '';
  const parentExpectsValue =
    /[:-](?:\s+[#&!].*|\s*)$/.test(parent) &&
    parent.replace(/- +(?=[^\s#])/g, (dash) => ' '.repeat(dash.length)).search(/\S/) === column;
  return parentExpectsValue ? `${before} ${after}` : undefined;
}
