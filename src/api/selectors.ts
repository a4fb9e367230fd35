import { z } from 'zod';
import { Failure } from '../base/failure.ts';
import { isDnsSubdomain } from '../base/objects.ts';
import { atomicList, list, object, text, textMap, texts } from './fields.ts';

const requirement = z.object({
  key: text('The label to test.'),
  operator: text('In, NotIn, Exists or DoesNotExist.'),
  values: texts('The values for In and NotIn.').meta(atomicList).optional(),
});
type Requirement = z.infer<typeof requirement>;

export const labelSelector = (description: string) =>
  object(description, {
    matchLabels: textMap('Labels that must all have these values.').optional(),
    matchExpressions: list('Tests that must all pass.', requirement).meta(atomicList).optional(),
  }).meta({ 'x-kubernetes-map-type': 'atomic' });
export type LabelSelector = z.infer<ReturnType<typeof labelSelector>>;

interface SelectorOperator {
  takesValues: boolean;
  test(label: string | undefined, values: readonly string[]): boolean;
}

const INTEGER = /^[+-]?\d+$/;

const isIn: SelectorOperator['test'] = (label, values) => label !== undefined && values.includes(label);

const comparison = (holds: (label: bigint, bound: bigint) => boolean): SelectorOperator => ({
  takesValues: true,
  test: (label = '', [bound = '']) =>
    INTEGER.test(label) && INTEGER.test(bound) && holds(BigInt(label), BigInt(bound)),
});

const operators = new Map<string, SelectorOperator>([
  ['In', { takesValues: true, test: isIn }],
  ['NotIn', { takesValues: true, test: (label, values) => !isIn(label, values) }],
  ['Exists', { takesValues: false, test: (label) => label !== undefined }],
  ['DoesNotExist', { takesValues: false, test: (label) => label === undefined }],
  // Gt and Lt represent the `>` and `<` of the string syntax.
  ['Gt', comparison((label, bound) => label > bound)],
  ['Lt', comparison((label, bound) => label < bound)],
]);

function invalid(message: string, fix: string): Failure {
  return new Failure('InvalidSelector', message, { fix, terminal: true });
}

function operatorOf({ key, operator: name, values = [] }: Requirement): SelectorOperator {
  const operator = operators.get(name);
  const subject = `the selector on ${JSON.stringify(key)} has the operator ${JSON.stringify(name)}`;
  if (!operator) throw invalid(subject, 'Use In, NotIn, Exists or DoesNotExist');
  if (operator.takesValues && values.length === 0)
    throw invalid(`${subject} and no values`, 'List at least one value');
  if (!operator.takesValues && values.length > 0) throw invalid(`${subject} and values`, 'Remove the values');
  return operator;
}

/** An empty selector matches everything. A malformed one throws, whatever the labels are. */
export function matchesSelector(
  labels: Readonly<Record<string, string>> | undefined,
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
): boolean {
  const label = (key: string) => (labels && Object.hasOwn(labels, key) ? labels[key] : undefined);
  const results = matchExpressions.map((entry) =>
    operatorOf(entry).test(label(entry.key), entry.values ?? []),
  );
  return results.every(Boolean) && Object.entries(matchLabels).every(([key, value]) => label(key) === value);
}

const WORD = '[^\\s!=<>(),]';

const forms: ReadonlyArray<readonly [operator: string, syntax: RegExp]> = [
  ['Exists', new RegExp(`^(${WORD}+)$`)],
  ['DoesNotExist', new RegExp(`^!\\s*(${WORD}+)$`)],
  ['In', new RegExp(`^(${WORD}+)\\s*==?\\s*(${WORD}*)$`)],
  ['NotIn', new RegExp(`^(${WORD}+)\\s*!=\\s*(${WORD}*)$`)],
  ['In', new RegExp(`^(${WORD}+)\\s+in\\s*\\(([^()]*)\\)$`)],
  ['NotIn', new RegExp(`^(${WORD}+)\\s+notin\\s*\\(([^()]*)\\)$`)],
  ['Gt', new RegExp(`^(${WORD}+)\\s*>\\s*(\\d+)$`)],
  ['Lt', new RegExp(`^(${WORD}+)\\s*<\\s*(\\d+)$`)],
];

/** A run of text up to the next comma that is outside brackets. */
const TERM = /(?:^|,)((?:[^,(]|\([^)]*\)?)*)/g;
const LABEL_NAME = /^[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?$/;

function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  return LABEL_NAME.test(key.slice(slash + 1)) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

function parseTerm(term: string): Requirement | undefined {
  for (const [operator, syntax] of forms) {
    const [, key, listed] = syntax.exec(term) ?? [];
    if (key === undefined) continue;
    const values = listed?.split(',').map((value) => value.trim());
    const valid = isLabelKey(key) && (values ?? []).every((value) => value === '' || LABEL_NAME.test(value));
    return valid ? { key, operator, ...(values && { values }) } : undefined;
  }
  return undefined;
}

/** Reads the syntax of `kubectl --selector`, such as `tier=web,env in (dev,test),!legacy`. */
export function parseSelector(selector: string): LabelSelector {
  if (selector.trim() === '') return {};
  const matchExpressions = [...selector.matchAll(TERM)].map(([, term = '']) => {
    const parsed = parseTerm(term.trim());
    if (parsed) return parsed;
    throw invalid(
      `${JSON.stringify(term.trim())} in the selector ${JSON.stringify(selector)} is not a test of a label`,
      'Write tests such as tier=web, tier!=web, tier in (web,api), tier or !tier, with commas between them',
    );
  });
  return { matchExpressions };
}

/** The selector for the objects that have all of these labels, as a list request takes it. */
export function selectorOf(labels: Readonly<Record<string, string>>): string {
  return Object.entries(labels)
    .map((label) => label.join('='))
    .join();
}
