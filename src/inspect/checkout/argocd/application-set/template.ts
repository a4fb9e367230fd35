/** An ApplicationSet's two template languages: Go's, and the default one, which only replaces `{{name}}`. */
import { Failure } from '../../../../base/failure.ts';
import { isRecord, listAt, valueAt } from '../../../../base/json.ts';
import { stepsSpent, withBudget } from '../../../../dialects/budget.ts';
import { executeTemplate } from '../../../../dialects/template/execute.ts';
import { lookUpTemplateFunction } from '../../../../dialects/template/functions.ts';
import { parseTemplate } from '../../../../dialects/template/parser.ts';
import { any, type Functions, fixed, string } from '../../../../dialects/template/signature.ts';
import { type TemplateData, toValue } from '../../../../dialects/template/values.ts';
import { parseYaml } from '../../../../dialects/yaml.ts';
import { mergeValues } from '../../../../engine/render/helm/values/merge.ts';
import { plain, toYaml } from '../../walk/operator/template.ts';
import { placeholderFor } from '../../walk/placeholders.ts';

const MAX_NAME_LENGTH = 253;
/** Each string has limits of its own, but strings and parameter sets multiply. */
const MAX_TOTAL_STEPS = 5_000_000;
const MAX_TOTAL_MIB = 32;

/** What a generator gives for one Application. */
export interface Parameters {
  values: Record<string, unknown>;
  /** Only the cluster has some of them, so a name that `values` lacks gets a placeholder. */
  isPartial: boolean;
}

const fromYaml = fixed([string], (text) => toValue(parseYaml(text) as TemplateData));
const ownFunctions: Functions = {
  normalize: fixed([string], normalizeName),
  toYaml: fixed([any], (value) => toYaml(plain(value)).replace(/\n$/, '')),
  fromYaml,
  fromYamlArray: fromYaml,
};

export function normalizeName(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/gu, '-')
    .slice(0, MAX_NAME_LENGTH)
    .replace(/^[-.]+|(?<![-.])[-.]+$/g, '');
}

/** Renders the strings of one ApplicationSet. */
export class SetTemplates {
  readonly isGo: boolean;
  readonly #refusesMissingKeys: boolean;
  readonly #cost = { steps: 0, characters: 0 };

  constructor(spec: unknown) {
    this.isGo = valueAt(spec, 'goTemplate') === true;
    this.#refusesMissingKeys = listAt(spec, 'goTemplateOptions').includes('missingkey=error');
  }

  /** A copy with each string and each key rendered. */
  renderAll(value: unknown, parameters: Parameters): unknown {
    if (typeof value === 'string') return this.render(value, parameters);
    if (Array.isArray(value)) return value.map((item) => this.renderAll(item, parameters));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        this.render(key, parameters),
        this.renderAll(item, parameters),
      ]),
    );
  }

  render(text: string, parameters: Parameters): string {
    if (this.#cost.steps > MAX_TOTAL_STEPS || this.#cost.characters > MAX_TOTAL_MIB * 2 ** 20) {
      const limit = `${MAX_TOTAL_STEPS} steps or ${MAX_TOTAL_MIB} MiB of text`;
      throw new Failure('LimitExceeded', `its templates pass the limit of ${limit}`);
    }
    const isTemplate = text.includes('{{');
    const output = !isTemplate
      ? text
      : this.isGo
        ? this.#go(text, parameters)
        : replaceNames(text, parameters);
    this.#cost.characters += output.length;
    return output;
  }

  #go(text: string, { values, isPartial }: Parameters): string {
    const dialect = {
      delimiters: '{{ }}',
      lookUpFunction: (name: string) =>
        (Object.hasOwn(ownFunctions, name) && ownFunctions[name]) || lookUpTemplateFunction(name),
      refusesMissingKeys: this.#refusesMissingKeys,
    } as const;
    // `index` reads a name that no placeholder was made for.
    const unknown = (output: string) => output.replaceAll('<no value>', placeholderFor('parameter'));
    return withBudget(() => {
      try {
        const data = toValue(
          (isPartial ? mergeValues(placeholdersIn(text), values) : values) as TemplateData,
        );
        const output = executeTemplate(parseTemplate(text, dialect), data);
        return isPartial ? unknown(output) : output;
      } finally {
        this.#cost.steps += stepsSpent();
      }
    });
  }
}

/** As in Argo CD, a name that is no parameter stays as it is written. */
function replaceNames(text: string, { values, isPartial }: Parameters): string {
  return text.replace(/\{\{([^{}]*)\}\}/g, (whole, written: string) => {
    const name = written.trim();
    const value = valueAt(values, name);
    if (typeof value === 'string') return value;
    // A name with a leading dot is for the template of a Git branch.
    return isPartial && /^\w/.test(name) ? placeholderFor(name) : whole;
  });
}

/** A placeholder for each field that a Go template names, such as `.metadata.labels.env`. */
function placeholdersIn(text: string): Record<string, unknown> {
  const chains = [...text.matchAll(/(?<![\w).])(?:\.\w+){1,10}/g)].map(([chain]) =>
    chain.slice(1).split('.'),
  );
  const nested = ([key = '', ...rest]: string[]): Record<string, unknown> => ({
    [key]: rest.length > 0 ? nested(rest) : placeholderFor(key),
  });
  const maps = [
    ['metadata', 'labels', 'parameter'],
    ['metadata', 'annotations', 'parameter'],
  ];
  return [...maps, ...chains]
    .sort((a, b) => a.length - b.length)
    .map(nested)
    .reduce(mergeValues);
}
