import { Application } from '../../api/application.ts';
import { findKind, kinds } from '../../api/kinds.ts';
import { usageError } from '../../base/failure.ts';
import { closestMatch } from '../../base/text.ts';
import type { ListedType } from '../../inspect/cluster/load.ts';

/** The two-word names of the `flux` command line. Each word may also be a plural. */
const families = new Map<string, Record<string, string>>([
  [
    'source',
    {
      git: 'GitRepository',
      oci: 'OCIRepository',
      bucket: 'Bucket',
      helm: 'HelmRepository',
      chart: 'HelmChart',
      external: 'ExternalArtifact',
    },
  ],
  ['image', { repository: 'ImageRepository', policy: 'ImagePolicy', update: 'ImageUpdateAutomation' }],
  ['artifact', { generator: 'ArtifactGenerator' }],
]);

export const allTypes: readonly ListedType[] = [...kinds, Application];

const aliases = new Map<string, readonly ListedType[]>([
  ['all', allTypes],
  ['alert-provider', kinds.filter(({ kind }) => kind === 'Provider')],
  ['application', [Application]],
  ['app', [Application]],
  ['applications.argoproj.io', [Application]],
  // A report is shown with its Application, and never alone.
  ['applicationreport', [Application]],
]);

export interface KindSelection {
  types: readonly ListedType[];
  names: string[];
}

function singular(word: string): string {
  return word.toLowerCase().replace(/ies$/, 'y').replace(/s$/, '');
}

/** Parses `ks x`, `ks/x`, `source git x`, `images all` or `all`. Undefined if the kind is unknown. */
export function findSelection([first = '', ...rest]: readonly string[]): KindSelection | undefined {
  const slash = first.indexOf('/');
  const [word, names] =
    slash < 0 ? [first, rest] : [first.slice(0, slash), [first.slice(slash + 1), ...rest]];
  const family = slash < 0 ? families.get(singular(word)) : undefined;
  if (family) return inFamily(word, family, rest);
  const kind = findKind(word);
  const types = kind ? [kind] : aliases.get(singular(word));
  return types && { types, names };
}

function inFamily(
  word: string,
  family: Record<string, string>,
  [member = 'all', ...names]: string[],
): KindSelection {
  const chosen = Object.entries(family).filter(([name]) => member === 'all' || name === singular(member));
  if (chosen.length > 0) return { types: chosen.flatMap(([, kind]) => findKind(kind) ?? []), names };
  throw usageError(
    `${JSON.stringify(member)} is no kind of ${singular(word)}`,
    `Write one of ${Object.keys(family).join(', ')}`,
  );
}

export function parseSelection(words: readonly string[]): KindSelection {
  const selection = findSelection(words);
  if (selection) return selection;
  const [word = ''] = (words[0] ?? '').split('/');
  if (['appset', 'applicationset'].includes(singular(word)))
    throw usageError(
      'Fairlead acts on the Applications that an ApplicationSet generates',
      'Name one as app/NAME',
    );
  const known = [
    ...kinds.flatMap(({ plural, shortNames = [] }) => [plural, ...shortNames]),
    ...families.keys(),
    ...aliases.keys(),
  ];
  throw usageError(
    `${JSON.stringify(word)} is not a kind that Fairlead has`,
    `Did you mean ${closestMatch(word.slice(0, 100), known)}?`,
  );
}

/** For a command that acts on exactly one kind. Throws unless that is one of `accepted`. */
export function parseOneKind<Type extends ListedType>(
  words: readonly string[],
  verb: string,
  accepted: readonly Type[],
): { kind: Type; names: string[] } {
  const { types, names } = parseSelection(words);
  const [only] = types.length === 1 ? types : [];
  const kind = accepted.find((it) => it === only);
  if (kind) return { kind, names };
  throw usageError(
    `cannot ${verb} ${JSON.stringify(only?.kind ?? words[0])}`,
    `Name one of ${accepted.map((it) => it.kind.toLowerCase()).join(', ')}`,
  );
}

export function parseOneObject<Type extends ListedType>(
  words: readonly string[],
  verb: string,
  accepted: readonly Type[],
) {
  const { kind, names } = parseOneKind(words, verb, accepted);
  const [name, ...others] = names;
  if (name && others.length === 0) return { kind, name };
  throw usageError(
    `this takes one ${kind.kind}, not ${name ? names.length : 'none'}`,
    'Write its name after the kind',
  );
}
