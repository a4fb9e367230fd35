import fc, { type Arbitrary } from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../src/base/failure.ts';
import { renderTemplate } from '../../src/dialects/template/index.ts';
import { parseYaml } from '../../src/dialects/yaml.ts';
import {
  controlFlow,
  damaged,
  extract,
  functionCall,
  gen,
  oneOf,
  quoted,
  range,
  roughRange,
  roughTemplate,
  sample,
  several,
  tag,
  tagPattern,
  version,
} from './generators.ts';
import { acceptedByHelm, renderInHelm } from './helm-oracle.ts';

/** Each refusal costs helm a chart of its own. */
const MAX_REFUSALS = 120;

function render(template: string): string | undefined {
  try {
    return renderTemplate(template, {});
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** What we render, helm renders alike; what we refuse, helm refuses. */
async function expectAgreement(
  templates: Arbitrary<string>,
  numRuns: number,
  leastRendered: number,
): Promise<void> {
  const samples = new Set(sample(templates, numRuns));
  const cases = [...samples].map((template) => ({ template, ours: render(template) }));
  const rendered = cases.filter(({ ours }) => ours !== undefined);
  const refused = cases.filter(({ ours }) => ours === undefined).map(({ template }) => template);
  expect(rendered.length).toBeGreaterThanOrEqual(leastRendered);

  const outputs = await renderInHelm(rendered.map(({ template }) => template));
  const compared = rendered.map((entry, index) => ({ ...entry, helm: outputs[index] }));
  expect.soft(compared.filter(({ ours, helm }) => ours !== helm)).toEqual([]);
  if (refused.length > 0) expect(await acceptedByHelm(refused.slice(0, MAX_REFUSALS))).toEqual([]);
}

test('the oracle tells a good template from a bad one', async () => {
  const [good, ...bad] = ['{{ semverCompare "1.x" "1.2.3" }}', '{{ semverCompare "y" "1" }}', '{{ if }}'];
  expect(await acceptedByHelm([...bad, good ?? ''])).toEqual([good]);
});

test('semver ranges take the same versions', async () => {
  const candidates = several(quoted(version), 12, ' ', 12);
  const check = gen`{{ range list ${candidates} }}{{ semverCompare ${quoted(range)} . }} {{ end }}`;
  await expectAgreement(check, 1500, 1400);
});

test('the same ranges and versions are malformed', async () => {
  const roughVersion = several(fc.oneof(version, oneOf('. - + 0 01 v x 18446744073709551616')), 3);
  const check = fc.oneof(
    gen`{{ semverCompare ${quoted(roughRange)} "1.0.0" }}`,
    gen`{{ semverCompare ${quoted(damaged(range))} "1.0.0" }}`,
    gen`{{ semver ${quoted(roughVersion)} }}`,
  );
  await expectAgreement(check, 800, 150);
});

test('tag patterns match, extract and split alike', async () => {
  const uses = gen`{{ regexMatch $p . }} {{ regexReplaceAll $p . ${quoted(extract)} }} {{ regexFindAll $p . -1 }}`;
  const split = gen`{{ regexSplit $p . ${oneOf('-1 1 2 3')} | toJson }}`;
  const listed = gen`{{ $p := ${quoted(tagPattern)} }}{{ range list ${several(quoted(tag), 4, ' ', 4)} }}`;
  await expectAgreement(gen`${listed}${uses}${split}{{ end }}`, 800, 750);
});

test('functions give the same results', () => expectAgreement(functionCall, 5000, 3000));

test('URLs are taken apart and joined alike', () => {
  const user = oneOf('|||ann@|ann:p%40ss@|a%20b:@', '|');
  const host = oneOf('Git.test git.test:443 [::1]:22 git.test:x é.test');
  const start = fc.oneof(
    gen`${oneOf('https: SSH: oci: ')}//${user}${host}`,
    oneOf('|mailto:|git@git.test:|file://', '|'),
  );
  const path = several(oneOf('/ / a .. %2F %C3%A9 é : @ ! + %z'), 4, '', 0);
  const url = quoted(
    gen`${start}${fc.oneof(gen`/${path}`, oneOf('|a', '|'))}${oneOf('||?|?a=b%20c', '|')}${oneOf('||#|#a%20b!', '|')}`,
  );
  return expectAgreement(gen`{{ $url := urlParse ${url} }}{{ toJson $url }} {{ urlJoin $url }}`, 800, 200);
});

test('branches, loops, variables and trim markers act alike', () => expectAgreement(controlFlow, 800, 600));

test('the same templates are malformed', () => {
  // Helm, unlike Flux, makes a field of a missing key an error. A definition can't stand inside the oracle's own.
  const comparable = roughTemplate.filter((text) => !/\.\w+\)?\.\w|(?:define|block) +["`]/.test(text));
  return expectAgreement(comparable, 1500, 30);
});

test('YAML scalars read as in sigs.k8s.io/yaml', async () => {
  const scalar = several(oneOf('0 0 1 7 8 30 _ . . : - + e E x X o b F y No on null ~ .inf 2031-03-09'), 4);
  const loose = oneOf('[-, -f, -]|"a"#c|[a]#c|[\na\nb,\n\t2\n]|"a\nb"|"a\n---\nb"|["a" -]', '|');
  const values = fc.oneof({ arbitrary: scalar, weight: 20 }, loose);
  const documents = sample(gen`key: ${values}`, 2000);
  const outputs = await renderInHelm(
    documents.map(
      (text) =>
        `{{ $read := fromYaml ${JSON.stringify(text)} }}{{ if $read.Error }}refused{{ else }}{{ toJson $read }}{{ end }}`,
    ),
  );
  const read = (text: string) => {
    try {
      return JSON.stringify(parseYaml(text));
    } catch {
      return 'refused';
    }
  };
  const compared = documents.map((text, index) => ({
    text,
    ours: read(text),
    helm: outputs[index]?.replace(':-0}', ':0}'),
  }));
  expect(compared.filter(({ ours, helm }) => ours !== helm)).toEqual([]);
});
