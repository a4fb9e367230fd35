/** The keys that an Application's settings name in Helm's values. */
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { parseDottedPath } from '../../yaml-edit/dotted-path.ts';
import { missingListItem } from '../../yaml-edit/failure.ts';
import { assignmentsOf, jsonNodeAt } from '../../yaml-edit/json-path.ts';
import type { YamlPath } from '../../yaml-edit/yaml-file.ts';

/** What Helm accepts, but not as the writer means it. Each is looked for outside the escaped characters. */
const mistakes: ReadonlyArray<readonly [RegExp, string, string]> = [
  [
    /["']/,
    'Helm would take the quotes as a part of the key',
    'Leave them out, and write a dot inside a key as \\.',
  ],
  [/[=,]/, 'Helm ends a key at = and at a comma', 'Name one key, with no value'],
  [/(?:^|\.)\s|\s(?:[.[]|$)/, 'Helm would take the space as a part of the key', 'Leave it out'],
];

export function parseHelmKey(key: string): YamlPath {
  const unescaped = key.replace(/\\./gs, '_');
  const [, why, fix] = mistakes.find(([pattern]) => pattern.test(unescaped)) ?? [];
  if (why)
    throw new Failure('InvalidSpec', `${JSON.stringify(key)} is not a path: ${why}`, { fix, terminal: true });
  try {
    return parseDottedPath(key);
  } catch (error) {
    throw error instanceof Failure ? error.with({ reason: 'InvalidSpec', terminal: true }) : error;
  }
}

export interface HelmValueLayers {
  /** The chart's values.yaml. */
  defaults: unknown;
  /** The value files and the inline values, the lowest first. */
  supplied: readonly unknown[];
  /** The names of the parameters that are set already. */
  parameters: readonly string[];
  /** The names of those that are about to be. */
  written: readonly string[];
}

/**
 * Throws if a parameter would make up a list item. Helm pads a list that is too short, and starts a new one in
 * place of a list that only the chart has. Either way the right image may be rendered, for an item with no other field.
 */
export function checkListItems(
  key: string,
  { defaults, supplied, parameters, written }: HelmValueLayers,
): void {
  const path = parseHelmKey(key);
  const isSetBy = (keys: readonly string[], prefix: readonly unknown[]) =>
    keys.some((one) => {
      const other = unlessInvalid(() => parseDottedPath(one));
      return prefix.every((step, index) => other?.[index] === step);
    });
  for (const [depth, index] of path.entries()) {
    if (typeof index !== 'number' || isSetBy(parameters, path.slice(0, depth + 1))) continue;
    const at = path.slice(0, depth);
    const own = supplied.map((values) => jsonNodeAt(values, at)).findLast((node) => node !== undefined);
    const list = own === undefined ? jsonNodeAt(defaults, at) : own;
    const length = Array.isArray(list) ? list.length : 0;
    if (index >= length) throw missingListItem(at, index, length);
    if (own !== undefined || assignmentsOf(list, at).every((value) => isSetBy(written, value.path))) continue;
    throw new Failure(
      'UpdateFailed',
      `the parameter ${key} would replace the chart's whole list ${formatFieldPath(at)}, since Helm doesn't merge lists`,
      {
        fix: "Copy that list into the Application's values, or add the file that has it to helm.valueFiles",
        terminal: true,
      },
    );
  }
}
