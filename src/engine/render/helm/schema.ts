/** Rejects external references in values.schema.json, which Helm would load from disk or the network. */
import { Failure, unlessThrows } from '../../../base/failure.ts';
import { isRecord } from '../../../base/json.ts';
import { checkJsonValueLimit } from '../../../base/json-size.ts';
import { truncateMiddle } from '../../../base/text.ts';
import type { Chart } from './charts/chart.ts';

const REFERENCES = new Set(['$ref', '$dynamicRef', '$recursiveRef', '$schema']);
/** Helm has these built in. */
const DIALECT = /^https?:\/\/json-schema\.org\/(?:draft-0[467]\/|draft\/(?:2019-09|2020-12)\/)?schema(?:#|$)/;
/** Helm can't fetch these: Go sends them to the HTTP proxy, which is set to an invalid address. */
const UNREACHABLE = /^https?:\/\/(?:[a-z\d-]+\.)+[a-z]{2,}\//;

export function checkValuesSchemas(chart: Chart): void {
  const file = chart.files.get('values.schema.json');
  const name = `values.schema.json of the chart ${chart.metadata.name}`;
  if (file) checkJsonValueLimit(file.content, name, 'Refer to shared parts with $ref');
  const problem = file && problemIn(file.content.toString().replace(/^\uFEFF/, ''));
  if (problem) {
    throw new Failure('InvalidChart', `${name} ${problem}`, {
      fix: 'Put the whole schema in that file, or set disableSchemaValidation under spec.install and spec.upgrade',
      terminal: true,
    });
  }
  for (const subchart of chart.subcharts) checkValuesSchemas(subchart);
}

function problemIn(text: string): string | undefined {
  const schema = unlessThrows((): unknown => JSON.parse(text));
  if (schema === undefined) return 'is not JSON';
  const references: string[] = [];
  const bundled = new Set<string>();
  // The list grows as it is read.
  const nodes = [schema];
  for (const node of nodes) {
    if (!isRecord(node) && !Array.isArray(node)) continue;
    for (const [key, value] of Object.entries(node)) {
      if (typeof value !== 'string') nodes.push(value);
      else if (REFERENCES.has(key)) references.push(value);
      else if (key === '$id' && UNREACHABLE.test(value)) bundled.add(documentOf(value));
    }
  }
  const outside = references.find(
    (reference) =>
      !/^(?:#|urn:|$)/.test(reference) && !DIALECT.test(reference) && !bundled.has(documentOf(reference)),
  );
  return outside && `refers to ${JSON.stringify(truncateMiddle(outside, 200))}, outside itself`;
}

function documentOf(reference: string): string {
  return reference.replace(/#.*/s, '');
}
