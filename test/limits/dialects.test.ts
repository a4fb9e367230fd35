import { expect, test } from 'vitest';
import { ANNOTATION_PREFIX, readAnnotations } from '../../src/api/application-annotations.ts';
import { parseImage } from '../../src/clients/oci/name.ts';
import { compileCel } from '../../src/dialects/cel.ts';
import { Patterns } from '../../src/dialects/patterns.ts';
import { compileRegex } from '../../src/dialects/regex.ts';
import { parseRange, parseVersion } from '../../src/dialects/semver.ts';
import { substituteVariables } from '../../src/dialects/substitute.ts';
import { renderTemplate } from '../../src/dialects/template/index.ts';
import { parseYaml, readYamlDocuments, YamlBatchParser } from '../../src/dialects/yaml.ts';
import type { ArgoApp } from '../../src/engine/argocd/application.ts';
import { renderPushBranch } from '../../src/engine/argocd/git-templates.ts';
import { parseInterval } from '../../src/runtime/interval.ts';
import { expectRefusal, KIB, MIB, testAtAndPast, testPast, times } from './support.ts';

const a = (length: number) => 'a'.repeat(length);
const render = (text: string) => renderTemplate(text, {});
const cel = (text: string) => compileCel(text).evaluateBoolean({});
const withA = (text: string, value: string) => substituteVariables(text, new Map([['a', value]]));
const imageList = (list: string) => readAnnotations({ [`${ANNOTATION_PREFIX}image-list`]: list });
const thousandKeys = `a: &a {${times(1000, (n) => `k${n}: 1`)}}\n`;

testAtAndPast([
  ['a template', 64 * KIB, (n) => render(a(n)), 'longer than 64 KiB'],
  ["a template's output", MIB, (n) => render(`{{ repeat ${n} "a" }}`), '1 MiB of text'],
  ['a width', 1000, (n) => render(`{{ printf "%${n}d" 1 }}`), /1,?000/],
  ['an expression', 16 * KIB, (n) => cel('true'.padEnd(n)), 'longer than 16 KiB'],
  ['a converted text', 100, (n) => cel(`double('${'0'.repeat(n)}') == 0.0`), '100 characters'],
  ['a regex', 4096, (n) => compileRegex(a(n)), 'longer than 4096 characters'],
  ['repeats', 10_000, (n) => compileRegex('a{1000}'.repeat(9) + a(n - 9000)), 'more than 10000 characters'],
  ['a name pattern', 1024, (n) => new Patterns([`${a(n - 1)}*`]), 'over 1024 characters'],
  ["a name pattern's repeats", 1024, (n) => new Patterns([`/a{1000}${a(n - 1002)}/`]), 'repeats written out'],
  ['a list of names', 1000, (n) => Patterns.parse(times(n, (i) => `n${i}`).join()), 'more than 1000 names'],
  ['a range', 512, (n) => parseRange('1.x'.padEnd(n)), 'longer than 512 characters'],
  ['alternatives', 32, (n) => parseRange(times(n, String).join('||')), 'more than 32 alternatives'],
  ['an image name', 512, (n) => parseImage(a(n)), 'longer than 512 characters'],
  ['an image-list', 200, (n) => imageList(times(n, (i) => `i${i}=app${i}`).join()), 'over 200 images'],
  ['an alias of an image', 63, (n) => imageList(`${a(n)}=app`), 'over 63 characters'],
  [
    'nested variables',
    32,
    (n) => withA(`${'${a:='.repeat(n)}x${'}'.repeat(n)}`, ''),
    'deeper than 32 levels',
  ],
  ['inserted text', 16 * MIB, (n) => withA('${a}', a(n)), 'limit of 16 MiB'],
  ['a glob in a variable', 4096, (n) => withA(`\${a#[${a(n - 1)}}`, ''), 'limit of 16 MiB'],
  [
    'nested YAML',
    200,
    (n) => parseYaml(times(n - 1, (level) => `${' '.repeat(level)}a:\n`).join('')),
    'deeper than 200 levels',
  ],
  ['a YAML document', 16 * MIB, (n) => parseYaml(`#${a(n - 1)}`), 'more than 16 MiB'],
  ['lines of YAML', MIB, (n) => parseYaml('\n'.repeat(n)), '1048576 lines and values'],
  ['maps in one merge', 100, (n) => parseYaml(`a: &a {}\n<<: [${'*a,'.repeat(n)}]`), 'more than 100 maps'],
  ['loose YAML', 1000, (n) => parseYaml(`[${'-,'.repeat(n)}]`), 'after 1000 such places'],
  ['loose YAML of 4 MiB', 4, (n) => parseYaml(`[${'-,'.repeat(n)}] #${a(4 * MIB)}`), 'after 4 such places'],
]);

testPast([
  ['dense YAML', () => parseYaml(`[${'1,'.repeat(2 * MIB)}]`), '1048576 lines and values'],
  ['merging many keys', () => parseYaml(thousandKeys + '<<: *a\n'.repeat(501)), 'more than 500000 keys'],
]);

test('a longer text than 256 characters is no version', () => {
  expect([256, 257].map((n) => parseVersion('1.0.0-'.padEnd(n, 'a'))?.major)).toEqual([1n, undefined]);
});

test('an interval and a branch name are brought within their bounds', () => {
  expect(['1ms', '10000h'].map(parseInterval)).toEqual([100, 2 ** 31 - 1]);
  const app = { name: 'shop', namespace: 'argocd' } as ArgoApp;
  expect(renderPushBranch(a(256), app, [], { url: '', base: '', path: '' })).toBe(a(255));
});

test('texts that belong together share their limits', async () => {
  const inSeries = (amount: number, text: string) => () => {
    const series = new YamlBatchParser();
    return times(amount, () => series.document(text));
  };
  const threeMebibytes = `- &a ${a(64 * KIB)}\n${'- *a\n'.repeat(48)}`;
  inSeries(2, threeMebibytes)();
  await expectRefusal(inSeries(3, threeMebibytes), 'aliases expand to more than 8 MiB');
  await expectRefusal(inSeries(9, `#${','.repeat(MIB)}`), 'all documents hold more than 128 MiB');
});

test('a bundle may be larger than one document, and a fault in it has its line', async () => {
  const bundle = times(70, (n) => `${n % 2 ? '%YAML 1.1\n' : ''}---\nat: ${n} #${a(256 * KIB)}\n...\n`).join(
    '',
  );
  const read: unknown[] = [];
  await expectRefusal(async () => {
    for await (const document of readYamlDocuments(`${bundle}---\na: b: c\n`)) read.push(document);
  }, 'line 247: invalid YAML');
  expect(read).toEqual(times(70, (n) => ({ at: n })));
});
