/** The Go templates of a ResourceSet, with the Flux Operator's delimiters and functions. */
import { Failure } from '../../../../base/failure.ts';
import { isRecord, stringifyJson } from '../../../../base/json.ts';
import { stepsSpent, withBudget } from '../../../../dialects/budget.ts';
import { executeTemplate } from '../../../../dialects/template/execute.ts';
import { lookUpTemplateFunction } from '../../../../dialects/template/functions.ts';
import { parseTemplate } from '../../../../dialects/template/parser.ts';
import { any, type Functions, fixed, string } from '../../../../dialects/template/signature.ts';
import {
  type TemplateData,
  templateError,
  toValue,
  type Value,
} from '../../../../dialects/template/values.ts';
import { compareKeysNaturally } from '../../../../engine/artifacts/generator/key-order.ts';
import { goYaml } from '../../../../engine/render/helm/values/go-yaml.ts';

const MAX_SLUG_LENGTH = 63;
/** Each rendering has limits of its own, but templates and inputs multiply. */
const MAX_TOTAL_STEPS = 20_000_000;
const MAX_TOTAL_MIB = 32;

/** The operator uses slim-sprig, which lacks these functions of Sprig. */
const NOT_IN_SLIM_SPRIG = new Set(
  `abbrev abbrevboth add1f addf camelcase deepCopy divf initials kebabcase merge mergeOverwrite mulf mustDeepCopy
  mustMerge mustMergeOverwrite nospace semver semverCompare sha512sum snakecase subf swapcase untitle wrap
  wrapWith`.split(/\s+/),
);

export type InputSet = Record<string, unknown>;

/** What the ResourceSets of one entry point have used so far. */
export interface RenderCost {
  steps: number;
  /** Of the templates, their inputs and their output. */
  characters: number;
}

export function renderResourceTemplate(text: string, inputs: InputSet, cost: RenderCost): string {
  if (cost.steps > MAX_TOTAL_STEPS || cost.characters > MAX_TOTAL_MIB * 2 ** 20) {
    const message = `the ResourceSets together pass the limit of ${MAX_TOTAL_STEPS} steps or ${MAX_TOTAL_MIB} MiB of text`;
    throw new Failure('LimitExceeded', message);
  }
  cost.characters += text.length;
  // Each rendering gets its own copy of the inputs, since a template can change them.
  cost.characters += stringifyJson(inputs).length;
  const data = toValue(inputs as TemplateData);
  const yaml = fixed([any], (value) => toYaml(plain(value)));
  const own: Functions = {
    inputs: fixed([], () => data),
    slugify: fixed([string], slugify),
    toYaml: yaml,
    mustToYaml: yaml,
  };
  const lookUpFunction = (name: string) => {
    if (NOT_IN_SLIM_SPRIG.has(name))
      throw templateError(
        `function "${name}" not defined`,
        'Use a function of slim-sprig, as the operator does',
      );
    return (Object.hasOwn(own, name) && own[name]) || lookUpTemplateFunction(name);
  };
  const dialect = { delimiters: '<< >>', lookUpFunction, refusesMissingKeys: true } as const;
  return withBudget(() => {
    try {
      const output = executeTemplate(parseTemplate(text, dialect), undefined);
      cost.characters += output.length;
      return output;
    } finally {
      cost.steps += stepsSpent();
    }
  });
}

/** As the operator writes it. Which strings get quotes decides the type of a value that a template fills in. */
export function toYaml(value: unknown): string {
  if (isRecord(value) && Object.keys(value).length > 0) return goYaml(value, compareKeysNaturally);
  if (typeof value !== 'string' && !(Array.isArray(value) && value.length > 0))
    return `${stringifyJson(value)}\n`;
  // Below a key, a list has no indentation of its own.
  return goYaml({ k: value }, compareKeysNaturally).slice('k: '.length);
}

export function plain(value: Value): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]));
  return typeof value === 'bigint' ? Number(value) : (value ?? null);
}

/** Letters lose their accents. The operator also transliterates other scripts, which this drops. */
function slugify(text: string): string {
  const slug = text
    .replace(/["'’]/g, '')
    .replaceAll('&', 'and')
    .replaceAll('@', 'at')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9_]+/g, '-')
    .replace(/^[-_]+|(?<![-_])[-_]+$/g, '');
  if (slug.length <= MAX_SLUG_LENGTH) return slug;
  const lastBreak = slug.lastIndexOf('-', MAX_SLUG_LENGTH);
  return slug.slice(0, lastBreak < 0 ? MAX_SLUG_LENGTH : lastBreak);
}
