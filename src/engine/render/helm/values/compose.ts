import type { HelmRelease, ValuesRef } from '../../../../api/helm-release.ts';
import { createYielder } from '../../../../base/concurrency.ts';
import { asFailure, Failure } from '../../../../base/failure.ts';
import { isRecord, stringifyJson } from '../../../../base/json.ts';
import { MAX_PARSE_COST, yamlParseCost } from '../../../../dialects/yaml-size.ts';
import type { RunContext } from '../../../../runtime/context.ts';
import { mergeValues, parseValues, type Values } from './merge.ts';
import { setValueAtPath } from './set.ts';

/** Reads `valuesFrom`, and registers its secret values for redaction. */
export type ValuesSource = Pick<RunContext, 'sharedData' | 'conceal'>;

/** `valuesFrom` in order, then `values`. */
export async function composeValues(
  spec: Pick<HelmRelease['spec'], 'values' | 'valuesFrom'>,
  source: ValuesSource,
): Promise<Values> {
  const inline = asHelmReads(spec.values ?? {});
  let values: Values = {};
  let weight = 0;
  const pace = createYielder();
  for (const ref of spec.valuesFrom ?? []) {
    await pace();
    const content = await contentOf(ref, source);
    if (!content) continue;
    try {
      const own = valuesIn(ref, content, {});
      weight += yamlParseCost(stringifyJson(own));
      if (weight > MAX_PARSE_COST) throw tooManyValues();
      if (ref.kind === 'Secret') source.conceal(...textsIn(own));
      // Same steps as Flux. `targetPath` overrides `values` wherever the merge shares a map or list with them.
      values = ref.targetPath
        ? valuesIn(ref, content, mergeValues(values, inline))
        : mergeValues(values, own);
    } catch (error) {
      const failure = asFailure(error, 'ValuesError');
      throw failure.wrap(`${ref.kind} ${ref.name}`, failure.terminal ? failure.reason : 'ValuesError');
    }
  }
  return asHelmReads(mergeValues(values, inline));
}

/** Registers the secrets in `valuesFrom` for redaction. Entries that can't be read are skipped. */
export async function concealValues(
  { valuesFrom = [] }: Pick<HelmRelease['spec'], 'valuesFrom'>,
  source: ValuesSource,
): Promise<void> {
  for (const ref of valuesFrom) await composeValues({ valuesFrom: [ref] }, source).catch(() => {});
}

function tooManyValues(): Failure {
  const message = `with it, spec.valuesFrom gives more than ${MAX_PARSE_COST / 2 ** 20} MiB of values`;
  return new Failure('LimitExceeded', message, {
    fix: 'Keep large data out of the values; a release must fit in one Secret',
  });
}

function valuesIn({ targetPath, literal, valuesKey }: ValuesRef, content: Buffer, into: Values): Values {
  if (!targetPath) return parseValues(content, valuesKey ?? 'values.yaml');
  setValueAtPath(into, targetPath, content.toString(), literal);
  return into;
}

async function contentOf(ref: ValuesRef, source: ValuesSource): Promise<Buffer | undefined> {
  const { kind, name, valuesKey = 'values.yaml', optional } = ref;
  const data = await source.sharedData(kind, name);
  const content = data && Object.hasOwn(data, valuesKey) ? data[valuesKey] : undefined;
  if (content || optional) return content;
  const [problem, fix] = data ? [`has no key ${valuesKey}`, 'Add it'] : ["doesn't exist", 'Create it'];
  throw new Failure('ValuesError', `the ${kind} ${name} ${problem}`, {
    fix: `${fix}, or correct spec.valuesFrom, or mark the entry optional`,
  });
}

/** A copy in which every number is a double. */
function asHelmReads(values: Values): Values {
  return JSON.parse(stringifyJson(values)) as Values;
}

/** An error may quote a value whole, or one line of it. */
function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (isRecord(value)) return Object.values(value).flatMap(textsIn);
  return [...new Set([String(value), ...String(value).split('\n')])];
}
