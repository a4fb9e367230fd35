import type { HelmRelease, ValuesRef } from '../../../../api/helm-release.ts';
import { createYielder } from '../../../../base/concurrency.ts';
import { asFailure, Failure } from '../../../../base/failure.ts';
import { isRecord, stringifyJson } from '../../../../base/json.ts';
import { decodeAsGo } from '../../../../dialects/utf8.ts';
import { MAX_PARSE_COST, NODE_SIZE, yamlParseCost } from '../../../../dialects/yaml-size.ts';
import type { RunContext } from '../../../../runtime/context.ts';
import { mergeValues, parseValuesFile, type Values, withDoubles } from './merge.ts';
import { setValueAtPath } from './set.ts';

/** Reads `valuesFrom`, and registers its secret values for redaction. */
export type ValuesSource = Pick<RunContext, 'sharedData' | 'conceal'>;

/** `valuesFrom` in order, then `values`. */
export async function composeValues(
  spec: Pick<HelmRelease['spec'], 'values' | 'valuesFrom'>,
  source: ValuesSource,
): Promise<Values> {
  const inline = inlineValues(spec.values ?? {});
  let values: Values = {};
  let weight = 0;
  const pace = createYielder();
  for (const ref of spec.valuesFrom ?? []) {
    await pace();
    const content = await contentOf(ref, source);
    if (!content) continue;
    try {
      const { merged, own, cost } = withEntry(values, inline, ref, content);
      weight += cost;
      if (weight > MAX_PARSE_COST) throw tooManyValues();
      if (ref.kind === 'Secret') source.conceal(...textsIn(own));
      values = merged;
    } catch (error) {
      throw asFailure(error, 'ValuesError').wrap(unresolved(ref), 'ValuesError');
    }
  }
  return mergeValues(values, inline);
}

/** Registers the secrets in `valuesFrom` for redaction. Entries that can't be read are skipped. */
export async function concealValues(
  { valuesFrom = [] }: Pick<HelmRelease['spec'], 'valuesFrom'>,
  source: ValuesSource,
): Promise<void> {
  for (const ref of valuesFrom) await composeValues({ valuesFrom: [ref] }, source).catch(() => {});
}

/** Flux's words, which Alerts' filters may match. */
function unresolved({ kind, name, optional }: ValuesRef): string {
  return `could not resolve ${optional ? 'optional ' : ''}${kind} chart values reference '${name}'`;
}

function tooManyValues(): Failure {
  const message = `with it, spec.valuesFrom gives more than ${MAX_PARSE_COST / 2 ** 20} MiB of values`;
  return new Failure('LimitExceeded', message, {
    fix: 'Keep large data out of the values; a release must fit in one Secret',
  });
}

/** Same steps as Flux. `targetPath` overrides `inline` wherever the merge shares a map or list with it. */
function withEntry(values: Values, inline: Values, ref: ValuesRef, content: Buffer) {
  if (!ref.targetPath) {
    const own = withDoubles(parseValuesFile(content, ref.valuesKey ?? 'values.yaml'));
    return { merged: mergeValues(values, own), own, cost: yamlParseCost(stringifyJson(own)) };
  }
  const merged = mergeValues(values, inline);
  const { scalars, entries } = setValueAtPath(merged, ref.targetPath, decodeAsGo(content), ref.literal);
  return { merged, own: scalars, cost: Math.max(content.length, entries * NODE_SIZE) };
}

async function contentOf(ref: ValuesRef, source: ValuesSource): Promise<Buffer | undefined> {
  const { kind, name, valuesKey = 'values.yaml', optional } = ref;
  const data = await source.sharedData(kind, name);
  const content = data && Object.hasOwn(data, valuesKey) ? data[valuesKey] : undefined;
  if (content || optional) return content;
  const [problem, fix] = data ? [`has no key ${valuesKey}`, 'Add it'] : ["doesn't exist", 'Create it'];
  throw new Failure('ValuesError', `${unresolved(ref)}: the ${kind} ${name} ${problem}`, {
    fix: `${fix}, or correct spec.valuesFrom, or mark the entry optional`,
  });
}

/** Flux reads their JSON as YAML, in which U+0085 ends a line, and a line's end within quotes is a space. */
function inlineValues(values: Values): Values {
  const folded = stringifyJson(values).replace(/[ \u0085]+/g, (blanks) => {
    const breaks = blanks.replaceAll(' ', '').length;
    return breaks === 0 ? blanks : '\\n'.repeat(breaks - 1) || ' ';
  });
  return JSON.parse(folded) as Values;
}

/** An error may quote a value whole, or one line of it. */
function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (isRecord(value)) return Object.values(value).flatMap(textsIn);
  return [...new Set([String(value), ...String(value).split('\n')])];
}
