import { Random } from './random.ts';

/** Each of these chooses by a range in its own way. `index` is a chart in an HTTP repository. */
export type Chooser = 'index' | 'ociChart' | 'ociRepository' | 'ociRepositoryOfChart' | 'imagePolicy' | 'git';

export interface TagList {
  name: string;
  /** `created` is for an index. */
  versions: Array<{ version: string; created?: string }>;
}

export interface RangeCase {
  name: string;
  chooser: Chooser;
  range: string;
  list: TagList;
}

const CHOOSERS: readonly Chooser[] = [
  ...['index', 'index', 'index', 'ociChart', 'ociChart', 'ociChart', 'imagePolicy', 'imagePolicy'],
  ...['ociRepository', 'ociRepositoryOfChart', 'git'],
] as Chooser[];
const CASES_PER_LIST = 2 * CHOOSERS.length;
/** Go's sort keeps the order of equal versions only up to this length. */
const MAX_STABLE_SORT = 12;

const PRERELEASES = [
  '-0',
  '-1',
  '-10',
  '-alpha',
  '-alpha.1',
  '-rc.2',
  '-rc.10',
  '-rc1',
  '-RC',
  '-01',
  '-a-b',
  '-x',
];
const BUILDS = ['+1', '+2', '+build.5', '+001'];
const NOT_VERSIONS = [
  'latest',
  'main',
  '1',
  '1.2',
  'v2',
  '1.2-rc.1',
  '1.2.3.4',
  'V1.0.0',
  '1.0.0-',
  '1.x.0',
  'app-1.0.0',
];
const LARGE = ['20240105', '9007199254740993', '18446744073709551615', '18446744073709551616'];
const TIMES = [
  '2024-01-01T00:00:00Z',
  '2024-01-01T02:00:00+03:00',
  '2024-01-01T00:00:00.0001Z',
  '2024-01-01T00:00:00.0002Z',
];
const OPERATORS = ['', '', '=', '!=', '>', '<', '>=', '>=', '<=', '=>', '=<', '~', '~>', '^', '^'];
const ODD_RANGES = [
  '*',
  '*',
  '*-0',
  '>=0.0.0-0',
  'x',
  ' ',
  '||',
  '1.x ||',
  '^*',
  '~*',
  '!=*',
  '<=*',
  '>*',
  'latest',
];
const MISTAKES = [...' ,|-=<>.vx*+_\t\n\v\u00a0', ' - ', '||', '&&'];

export function rangeCases(seed: string, count: number): RangeCase[] {
  const lists = Array.from({ length: Math.ceil(count / CASES_PER_LIST) }, (_, index) =>
    tagList(seed, `list-${index}`),
  );
  return lists
    .flatMap((list) => [...CHOOSERS, ...CHOOSERS].map((chooser) => ({ chooser, list })))
    .slice(0, count)
    .map(({ chooser, list }, index) => {
      const name = `range-${index}`;
      return { name, chooser, range: range(new Random(`${seed} ${name}`), list), list };
    });
}

/** A registry's tags can't hold a plus. */
export function registryTags({ versions }: TagList): string[] {
  return versions.map(({ version }) => version.replace('+', '_'));
}

/** Of two equal versions on one commit, Flux takes one at random. */
export function gitTags({ versions }: TagList): string[] {
  return withoutEqualVersions(versions.map(({ version }) => version));
}

function withoutEqualVersions(versions: readonly string[]): string[] {
  const plain = (version: string) => version.replace(/^v|\+.*/g, '').replace(/\b0+(?=\d)/g, '');
  return [...new Map(versions.map((version) => [plain(version), version])).values()];
}

function tagList(seed: string, name: string): TagList {
  const random = new Random(`${seed} ${name}`);
  const drawn = random.list(3, random.oneIn(3) ? 40 : 9, () =>
    random.oneIn(10) ? random.pick(NOT_VERSIONS) : version(random),
  );
  const twins = random.list(0, 3, () => random.pick(drawn).replace(/^v|\+.*/g, '') + random.pick(BUILDS));
  const all = [...new Set([...drawn, ...twins])];
  const versions = all.length > MAX_STABLE_SORT ? withoutEqualVersions(all) : all;
  const isDated = !random.oneIn(4);
  return {
    name,
    versions: versions.map((version) => ({ version, ...(isDated && { created: random.pick(TIMES) }) })),
  };
}

function version(random: Random): string {
  const part = () =>
    random.oneIn(40)
      ? random.pick(LARGE)
      : random.pick(['0', '0', '0', '1', '1', '1', '2', '2', '3', '10', '02']);
  const maybe = (times: number, choices: readonly string[]) =>
    random.oneIn(times) ? random.pick(choices) : '';
  return `${maybe(5, ['v'])}${part()}.${part()}.${part()}${maybe(4, PRERELEASES)}${maybe(8, BUILDS)}`;
}

function range(random: Random, list: TagList): string {
  if (random.oneIn(10)) return random.pick(ODD_RANGES);
  if (random.oneIn(12)) return random.pick(list.versions).version;
  const term = () => random.pick(OPERATORS) + random.pick(['', '', ' ']) + bound(random, list);
  const alternative = () =>
    random.oneIn(7)
      ? `${bound(random, list)} - ${bound(random, list)}`
      : random.list(1, random.pick([1, 1, 2, 3]), term).join(random.pick([' ', ', ', ',', ' , ']));
  const text = random.list(1, random.pick([1, 2, 3]), alternative).join(random.pick([' || ', '||']));
  if (!random.oneIn(10)) return text;
  const at = random.below(text.length + 1);
  return text.slice(0, at) + random.pick(MISTAKES) + text.slice(at);
}

/** Mostly near a version of the list, where the choice depends on the details. */
function bound(random: Random, list: TagList): string {
  const listed = list.versions.map(({ version }) => version).filter((text) => !NOT_VERSIONS.includes(text));
  const near = listed.length === 0 || random.oneIn(4) ? version(random) : random.pick(listed);
  const [, numbers = '', suffix = ''] = /^([^-+]*)(.*)$/.exec(near) ?? [];
  const parts = numbers.split('.').slice(0, random.pick([1, 2, 3, 3]));
  if (random.oneIn(4)) parts[random.below(Math.min(parts.length + 1, 3))] = random.pick(['x', 'X', '*']);
  return parts.join('.') + random.pick(['', '', suffix, suffix, '-0']);
}
